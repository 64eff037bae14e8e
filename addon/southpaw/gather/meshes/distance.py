"""Measures how far points lie from a surface, with Blender's bounding volume hierarchy."""

from mathutils.bvhtree import BVHTree

from ...arrays import Floats, Ints


def farthest(points: Floats, positions: Floats, triangles: Ints) -> float:
    """The greatest distance from any of `points` (n, 3) to the nearest of `triangles` (m, 3)."""
    tree = BVHTree.FromPolygons(positions.tolist(), triangles.tolist(), all_triangles=True)
    return max(tree.find_nearest(point)[3] or 0.0 for point in points.tolist())

"""Finds the nearest points on a surface, with Blender's bounding volume hierarchy."""

import numpy as np
from mathutils.bvhtree import BVHTree

from ...arrays import Floats, Ints


def farthest(points: Floats, positions: Floats, triangles: Ints) -> float:
    """Returns the greatest distance from any of `points` (n, 3) to the nearest of `triangles`."""
    tree = BVHTree.FromPolygons(positions.tolist(), triangles.tolist(), all_triangles=True)
    return max(tree.find_nearest(point)[3] or 0.0 for point in points.tolist())


def nearest_on_surface(points: Floats, positions: Floats, triangles: Ints) -> tuple[Ints, Floats]:
    """Returns the vertices (n, 3) of the triangle nearest to each point, and the share of each."""
    tree = BVHTree.FromPolygons(positions.tolist(), triangles.tolist(), all_triangles=True)
    hits = [tree.find_nearest(point) for point in points.tolist()]
    vertices = triangles[[hit[2] or 0 for hit in hits]]
    places = np.array([hit[0][:] if hit[0] else (0, 0, 0) for hit in hits])
    first, *others = positions[vertices.T]
    # The pseudoinverse also copes with triangles that are only an edge or a point.
    to_shares = np.linalg.pinv(np.stack(others, axis=1) - first[:, None], 1e-5)
    shares = np.einsum("ni,nij->nj", places - first, to_shares)
    return vertices, np.hstack([1 - shares.sum(axis=1, keepdims=True), shares]).clip(0, 1)

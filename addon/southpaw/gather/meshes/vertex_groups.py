"""Reads the weights of vertex groups."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Floats, Ints, Mask, ranges
from ..buffers import read
from .arrays import read_corner_vertices, read_positions
from .distance import nearest_on_surface


@dataclass(frozen=True)
class Weights:
    """A sparse table: vertex `vertices[i]` has weight `values[i]` in group or joint `keys[i]`."""

    vertices: Ints
    keys: Ints
    values: Floats

    def of(self, key: int, vertex_count: int) -> Floats:
        """Returns the weight of every vertex in one group."""
        dense = np.zeros(vertex_count, np.float32)
        chosen = self.keys == key
        dense[self.vertices[chosen]] = self.values[chosen]
        return dense

    def where(self, chosen: Mask | Ints) -> "Weights":
        return Weights(self.vertices[chosen], self.keys[chosen], self.values[chosen])

    def summed(self) -> "Weights":
        """Returns the table with one entry for each vertex and key."""
        key_count = int(self.keys.max(initial=0)) + 1
        distinct, places = np.unique(self.vertices * key_count + self.keys, return_inverse=True)
        return Weights(*np.divmod(distinct, key_count), np.bincount(places, self.values))

    def plus(self, keys: int | Ints, vertices: Ints, values: Floats) -> "Weights":
        """Returns the table with those of these entries that have any weight."""
        held = values > 0
        return Weights(
            np.concatenate([self.vertices, vertices[held]]),
            np.concatenate([self.keys, np.broadcast_to(keys, values.shape)[held]]),
            np.concatenate([self.values, values[held]]),
        )


def read_groups(mesh: bpy.types.Mesh) -> Weights:
    """Blender offers no array of vertex groups, so this has to loop over the vertices."""
    counts, groups, weights = [], [], []
    for vertex in mesh.vertices:
        members = vertex.groups[:]
        counts.append(len(members))
        for member in members:
            groups.append(member.group)
            weights.append(member.weight)
    vertices = np.arange(len(counts)).repeat(counts)
    return Weights(vertices, np.array(groups, np.intp), np.array(weights, np.float32))


def transfer_groups(source: bpy.types.Mesh, target: bpy.types.Mesh) -> Weights:
    """Returns the vertex groups of `source` for the vertices of a mesh that was made from it."""
    groups, count = read_groups(source), len(target.vertices)
    same_faces = np.array_equal(read_corner_vertices(source), read_corner_vertices(target))
    if not len(groups.values) or (same_faces and len(source.vertices) == count):
        return groups
    triangles = read(source.loop_triangles, "vertices", np.int32, 3)
    if not len(triangles):  # A Skin modifier starts from edges, and nodes may start from points.
        edges = read(source.edges, "vertices", np.int32, 2)
        points = np.arange(len(source.vertices))[:, None].repeat(3, axis=1)
        triangles = edges[:, [0, 1, 1]] if len(edges) else points
    nearest, shares = nearest_on_surface(read_positions(target), read_positions(source), triangles)

    sizes = np.bincount(groups.vertices, minlength=len(source.vertices))
    counts = sizes[nearest.ravel()]
    taken = groups.where(ranges((sizes.cumsum() - sizes)[nearest.ravel()], counts))
    vertices = np.arange(count).repeat(3).repeat(counts)
    return Weights(vertices, taken.keys, taken.values * shares.ravel().repeat(counts)).summed()

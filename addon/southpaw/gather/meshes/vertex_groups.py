"""Reads the weights of vertex groups."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Floats, Ints, Mask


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
    memberships = [vertex.groups[:] for vertex in mesh.vertices]
    members = [member for of_vertex in memberships for member in of_vertex]
    return Weights(
        np.arange(len(memberships)).repeat(list(map(len, memberships))),
        np.array([member.group for member in members], np.intp),
        np.array([member.weight for member in members], np.float32),
    )

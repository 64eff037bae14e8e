"""Reads a shape that has the faces of a mesh, but in which other vertices are merged.

A shape key gives one when it pulls a vertex off the plane of a Mirror modifier, or onto it.
"""

from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Floats, Ints, longest, normalized
from ...snapshot.meshes import CornerMesh
from .arrays import read_corner_vertices, read_normals, read_positions


@dataclass(frozen=True, slots=True)
class Remerged:
    """The shape on the vertices of the mesh. Each lies at the mean of its face corners."""

    positions: Floats
    normals: Floats
    error: float
    """How far a face corner is from its vertex, at most."""


def read_remerged(shaped: bpy.types.Mesh, mesh: CornerMesh) -> Remerged | None:
    """Returns None if `shaped` has other faces, which shows in most vertices coming apart."""
    vertices = mesh.corner_vertices
    if len(shaped.loops) != len(vertices):
        return None
    corners = read_positions(shaped).take(read_corner_vertices(shaped), axis=0)
    positions = _means(corners, vertices, mesh.positions)
    gaps = corners - positions.take(vertices, axis=0)
    if gaps.any(axis=1).mean() > 0.5:
        return None
    normals = read_normals(shaped, on_corners=True)
    if not mesh.normals.on_corners:
        normals = normalized(_means(normals, vertices, mesh.normals.data))
    return Remerged(positions, normals, longest(gaps))


def _means(values: Floats, vertices: Ints, of_loose: Floats) -> Floats:
    """Averages the values (corners, 3) at each vertex. One without corners keeps its own."""
    sums = np.zeros(of_loose.shape)
    np.add.at(sums, vertices, values)
    counts = np.bincount(vertices, minlength=len(sums))[:, None]
    return np.where(counts > 0, sums / counts.clip(1), of_loose).astype(np.float32)

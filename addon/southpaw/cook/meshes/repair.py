"""Replaces the values in a mesh that would reach a shader as NaN."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats, squared_lengths, zeroed
from ...report import Code, Warnings
from ...snapshot.meshes import CornerMesh
from ...threads import chunks, in_parallel

_LENGTH_TOLERANCE = 0.001


def is_finite(mesh: CornerMesh) -> bool:
    arrays = (mesh.positions, mesh.normals.data, *(layer.data for layer in mesh.layers))
    return all(np.isfinite(array[part]).all() for array in arrays for part in chunks(len(array)))


def with_finite_values(mesh: CornerMesh, warnings: Warnings) -> CornerMesh:
    """Returns the mesh with 0 in place of whatever is not a number."""
    if is_finite(mesh):
        return mesh
    text = "its mesh holds values that are not numbers. They are written as 0."
    warnings.add(Code.INVALID_NUMBER, mesh.owner, text)
    normals, *layers = (
        replace(layer, data=zeroed(layer.data.copy())) for layer in (mesh.normals, *mesh.layers)
    )
    positions = zeroed(mesh.positions.copy())
    return replace(mesh, positions=positions, normals=normals, layers=tuple(layers))


def with_unit_normals(mesh: CornerMesh) -> CornerMesh:
    """Near a fold, Blender's normals can be short. For one of zero, a render takes the face's."""
    parts = [mesh.normals.data[part] for part in chunks(len(mesh.normals.data))]
    if all(in_parallel(_are_unit, parts, fewest=4)):
        return mesh
    normals = mesh.normals.data.copy()
    squares = squared_lengths(normals)
    wrong, zero = np.abs(squares - 1) > _LENGTH_TOLERANCE, squares < 1e-12
    normals[wrong] /= np.sqrt(squares[wrong])[:, None]

    vertices = mesh.corner_vertices[mesh.triangles]
    rows = mesh.triangles if mesh.normals.on_corners else vertices
    triangles, corners = np.nonzero(zero[rows])
    a, b, c = mesh.positions[vertices[triangles].T].astype(float)
    crosses = np.cross(b - a, c - a)
    lengths = np.linalg.norm(crosses, axis=1)
    has_area = lengths > 0
    normals[zero] = (0, 0, 1)
    normals[rows[triangles, corners][has_area]] = crosses[has_area] / lengths[has_area, None]
    return replace(mesh, normals=replace(mesh.normals, data=normals))


def _are_unit(vectors: Floats) -> bool:
    return bool(np.abs(squared_lengths(vectors) - 1).max() <= _LENGTH_TOLERANCE)

"""Replaces the values in a mesh that would reach a shader as NaN."""

from dataclasses import replace
from math import isfinite

import numpy as np

from ...arrays import zeroed
from ...report import Code, Warnings
from ...snapshot.meshes import CornerMesh


def is_finite(mesh: CornerMesh) -> bool:
    arrays = (mesh.positions, mesh.normals.data, *(layer.data for layer in mesh.layers))
    return all(isfinite(array.min()) and isfinite(array.max()) for array in arrays)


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
    squares = np.einsum("ij,ij->i", mesh.normals.data, mesh.normals.data)
    if squares.min() >= 0.999 and squares.max() <= 1.001:
        return mesh
    normals, wrong, zero = mesh.normals.data.copy(), np.abs(squares - 1) > 0.001, squares < 1e-12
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

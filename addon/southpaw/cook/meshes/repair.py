"""Replaces the values in a mesh that would reach a shader as NaN."""

from math import isfinite

import numpy as np

from ...arrays import Mask, zeroed
from ...report import Code, Warnings
from ...snapshot.meshes import CornerMesh


def is_finite(mesh: CornerMesh) -> bool:
    """Whether all of its layers are."""
    return all(isfinite(each.data.min()) and isfinite(each.data.max()) for each in mesh.layers)


def make_finite(mesh: CornerMesh, warnings: Warnings) -> None:
    """Sets to 0 whatever is not a number."""
    if is_finite(mesh):
        return
    text = "its mesh holds values that are not numbers. They are written as 0."
    warnings.add(Code.INVALID_NUMBER, mesh.owner, text)
    for layer in mesh.layers:
        zeroed(layer.data)


def fill_normals(mesh: CornerMesh) -> None:
    """Gives all normals unit length. Near a fold, Blender's own can be short or even zero."""
    normals = mesh.layers[1].data
    squares = np.einsum("ij,ij->i", normals, normals)
    if squares.min() < 0.999 or squares.max() > 1.001:
        odd, lost = np.abs(squares - 1) > 0.001, squares < 1e-12
        normals[odd] /= np.sqrt(squares[odd])[:, None]
        _take_face_normals(mesh, lost)


def _take_face_normals(mesh: CornerMesh, lost: Mask) -> None:
    """As a render does where a normal is zero."""
    positions, normals = mesh.layers[:2]
    vertices = mesh.corner_vertices[mesh.triangles]
    rows = mesh.triangles if normals.on_corners else vertices
    triangles, corners = np.nonzero(lost[rows])
    a, b, c = positions.data[vertices[triangles].T].astype(float)
    crosses = np.cross(b - a, c - a)
    lengths = np.linalg.norm(crosses, axis=1)
    sound = lengths > 0
    normals.data[lost] = (0, 0, 1)
    normals.data[rows[triangles, corners][sound]] = crosses[sound] / lengths[sound, None]

"""Makes colliders in the file's space from shapes in Blender's."""

from collections.abc import Sequence
from operator import mul

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats, Ints, zeroed
from ...paw import model
from ...paw.enums import ColliderShape
from ...space.basis import Basis, clockwise
from ..buffers import read, read_cache, read_values
from ..rna import numbers

Triple = Sequence[float]
"""It has a number for each of Blender's axes."""

_IDENTITY = np.identity(4, np.float32)


def scale_of(matrix: Matrix) -> Triple:
    """Returns the lengths of a matrix's axes, with 1 for a flattened one."""
    return [abs(length) or 1 for length in numbers(matrix.to_scale())]


def is_sheared(matrix: Matrix) -> bool:
    """Returns whether a matrix's axes are not at right angles."""
    x, y, z = matrix.to_3x3().normalized().transposed()
    return max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) > 1e-4


class ColliderMaker:
    """Shares the meshes of equal colliders.

    A `matrix` takes a shape into the space of its node, and None stands for the identity.
    """

    def __init__(self, basis: Basis) -> None:
        self._basis = basis
        self._meshes: dict[tuple[bytes, ...], tuple[model.CollisionMesh, Triple]] = {}

    def primitive(
        self, shape: ColliderShape, half_extents: Triple, matrix: Matrix | None, margin: float = 0
    ) -> model.Collider:
        """The shape stands on Blender's Z. The scale of the matrix goes into its extents."""
        local, unit = _IDENTITY, self._basis.unit
        if matrix is not None:
            scale = scale_of(matrix)
            half_extents = tuple(map(mul, half_extents, scale))
            unscaled = matrix @ Matrix.Diagonal([*(1 / length for length in scale), 1])
            local = self._basis.matrices(zeroed(np.array(unscaled, np.float32).T[None]))[0]
        sizes = self._basis.scales([extent * unit for extent in half_extents], False)
        return model.Collider(shape, sizes, local, margin * unit)

    def meshed(
        self, shape: ColliderShape, mesh: bpy.types.Mesh, matrix: Matrix | None, margin: float = 0
    ) -> model.Collider | None:
        """Makes a HULL or a MESH, or returns None if the mesh is too empty for that."""
        if not len(mesh.polygons if shape is ColliderShape.MESH else mesh.vertices):
            return None
        positions = read_values(mesh.attributes["position"], "vector", np.float32, 3)
        triangles = _triangles(mesh) if shape is ColliderShape.MESH else None
        moved: Floats | None = None if matrix is None else np.array(matrix, np.float32)
        key = tuple(
            b"" if part is None else part.tobytes() for part in (positions, triangles, moved)
        )
        if key not in self._meshes:
            if triangles is None:
                positions, triangles = _own_hull(mesh, positions) or _hull(positions)
            if moved is not None:
                positions = positions @ moved[:3, :3].T + moved[:3, 3]
            is_mirrored = matrix is not None and matrix.is_negative
            positions = self._basis.points(zeroed(positions))
            made = model.CollisionMesh(
                positions, triangles if is_mirrored else clockwise(triangles)
            )
            self._meshes[key] = made, np.abs(positions).max(axis=0).tolist()
        made, half_extents = self._meshes[key]
        return model.Collider(shape, half_extents, _IDENTITY, margin * self._basis.unit, made)


def _triangles(mesh: bpy.types.Mesh) -> Ints:
    corners = read_cache(mesh.loop_triangles, "loops", np.int32, 3)
    return read_values(mesh.attributes[".corner_vert"], "value", np.int32)[corners]


def _own_hull(mesh: bpy.types.Mesh, positions: Floats) -> tuple[Floats, Ints] | None:
    """Returns a small mesh as it is if it is closed and convex, which is quick to tell."""
    if (
        len(positions) > 64
        or len(mesh.loop_triangles) != 2 * len(positions) - 4
        or not mesh.polygons
    ):
        return None
    triangles = _triangles(mesh)
    heights = read(mesh.loop_triangles, "normal", np.float32, 3) @ positions.T
    rises = heights.max(axis=1) - heights[np.arange(len(triangles)), triangles[:, 0]]
    is_closed = 2 * len(mesh.edges) == len(mesh.loops)
    return (positions, triangles) if is_closed and rises.max() <= 1e-6 * heights.max() else None


def _hull(positions: Floats) -> tuple[Floats, Ints]:
    """Returns the corners and triangles of Blender's convex hull. A line or a point has none."""
    editable = bmesh.new()
    try:
        vertices = [editable.verts.new(position) for position in zeroed(positions).tolist()]
        editable.verts.index_update()
        if len(vertices) >= 3:
            bmesh.ops.convex_hull(editable, input=[*vertices])
        corners = [vertex.index for face in editable.faces for vertex in face.verts]
    finally:
        editable.free()
    if not corners:
        return positions, np.zeros((0, 3), np.int32)
    used = sorted(set(corners))
    return positions[used], np.searchsorted(used, corners).reshape(-1, 3)

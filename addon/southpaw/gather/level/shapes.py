"""Makes colliders in the file's space from shapes in Blender's."""

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...arrays import Floats, Ints, zeroed
from ...paw import model
from ...paw.enums import ColliderShape
from ...space.basis import Basis, clockwise
from ..buffers import read_cache, read_values, stack_matrices

_IDENTITY = np.identity(4, np.float32)


class ColliderMaker:
    """Shares the meshes of equal colliders.

    A `matrix` takes a shape into the space of its node, and None stands for the identity.
    """

    def __init__(self, basis: Basis) -> None:
        self._basis = basis
        self._meshes: dict[tuple[bytes, ...], tuple[model.CollisionMesh, Floats]] = {}

    def primitive(
        self, shape: ColliderShape, half_extents: Vector, matrix: Matrix | None, margin: float = 0
    ) -> model.Collider:
        """The shape stands on Blender's Z. The scale of the matrix goes into its extents."""
        local = _IDENTITY
        if matrix is not None:
            scale = Vector([length or 1 for length in map(abs, matrix.to_scale())])
            half_extents = half_extents * scale
            unscaled = matrix @ Matrix.Diagonal([1 / length for length in scale]).to_4x4()
            local = self._basis.matrices(zeroed(stack_matrices([unscaled.transposed()])))[0]
        sizes = self._basis.scales(half_extents * self._basis.unit, False)
        return model.Collider(shape, np.array(sizes, np.float32), local, margin * self._basis.unit)

    def meshed(
        self, shape: ColliderShape, mesh: bpy.types.Mesh, matrix: Matrix | None, margin: float = 0
    ) -> model.Collider | None:
        """Makes a HULL or a MESH, or returns None if the mesh is too empty for that."""
        if not len(mesh.polygons if shape is ColliderShape.MESH else mesh.vertices):
            return None
        positions = read_values(mesh.attributes["position"], "vector", np.float32, 3)
        triangles = _triangles(mesh) if shape is ColliderShape.MESH else None
        moved = None if matrix is None else stack_matrices([matrix])[0]
        key = tuple(
            b"" if part is None else part.tobytes() for part in (positions, triangles, moved)
        )
        if key not in self._meshes:
            if triangles is None:
                positions, triangles = _hull(positions)
            if moved is not None:
                positions = positions @ moved[:3, :3].T + moved[:3, 3]
            is_mirrored = matrix is not None and matrix.is_negative
            positions = self._basis.points(zeroed(positions))
            made = model.CollisionMesh(
                positions, triangles if is_mirrored else clockwise(triangles)
            )
            self._meshes[key] = made, np.abs(positions).max(axis=0)
        made, half_extents = self._meshes[key]
        return model.Collider(shape, half_extents, _IDENTITY, margin * self._basis.unit, made)


def _triangles(mesh: bpy.types.Mesh) -> Ints:
    corners = read_cache(mesh.loop_triangles, "loops", np.int32, 3)
    return read_values(mesh.attributes[".corner_vert"], "value", np.int32)[corners]


def _hull(positions: Floats) -> tuple[Floats, Ints]:
    """Returns the corners and triangles of Blender's convex hull. A line or a point has none."""
    editable = bmesh.new()
    try:
        vertices = [editable.verts.new(position) for position in zeroed(positions).tolist()]
        editable.verts.index_update()
        if len(vertices) >= 3:
            bmesh.ops.convex_hull(editable, input=vertices)
        corners = [vertex.index for face in editable.faces for vertex in face.verts]
    finally:
        editable.free()
    if not corners:
        return positions, np.zeros((0, 3), np.int32)
    used = sorted(set(corners))
    return positions[used], np.searchsorted(used, corners).reshape(-1, 3)

"""Fits the colliders that objects become by their names."""

import math
from operator import mul

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...arrays import Floats, zeroed
from ...paw import model
from ...paw.enums import ColliderShape
from ..buffers import read_values
from ..rna import numbers
from .curves import evaluated_mesh
from .shapes import ColliderMaker, Triple, is_sheared, scale_of

_AXES: Floats = np.identity(3)


def named_collider(
    maker: ColliderMaker, shape: ColliderShape, source: bpy.types.Object, owner: bpy.types.Object
) -> model.Collider | None:
    """Returns the collider that the evaluated object `source` gives to `owner`, or to itself."""
    matrix = None if source == owner else owner.matrix_world.inverted_safe() @ source.matrix_world
    if source.type == "EMPTY":
        return _fitted(maker, shape, [source.empty_display_size] * 3, source.matrix_world, matrix)
    with evaluated_mesh(source) as mesh:
        if not mesh or not len(mesh.vertices):
            return None
        if shape is not ColliderShape.MESH and is_sheared(source.matrix_world):
            shape = ColliderShape.HULL  # No primitive can be sheared.
        if shape in {ColliderShape.HULL, ColliderShape.MESH}:
            return maker.meshed(shape, mesh, matrix)
        inside, half_extents = _box_around(mesh, shape, source.matrix_world)
    return _fitted(
        maker, shape, half_extents, source.matrix_world @ inside, (matrix or Matrix()) @ inside
    )


def _fitted(
    maker: ColliderMaker,
    shape: ColliderShape,
    half_extents: Triple,
    world: Matrix,
    matrix: Matrix | None,
) -> model.Collider:
    """Makes a sphere or capsule round in the world, and large enough to hold the box."""
    if shape is not ColliderShape.BOX:
        scale = scale_of(world)
        x, y, z = (extent * length for extent, length in zip(half_extents, scale, strict=True))
        radius = max(x, y, z) if shape is ColliderShape.SPHERE else max(x, y)
        half_extents = radius / scale[0], radius / scale[1], max(z, radius) / scale[2]
    return maker.primitive(shape, half_extents, matrix)


def _box_around(mesh: bpy.types.Mesh, shape: ColliderShape, world: Matrix) -> tuple[Matrix, Triple]:
    """Returns the place and half extents of a tight box, also after a rotation was applied."""
    positions = zeroed(read_values(mesh.attributes["position"], "vector", np.float32, 3))
    axes, (middle, half) = _AXES, _middle_and_half(positions)
    turned, scale = _own_axes(mesh, shape, positions), scale_of(world)
    # An uneven scale would shear a turned box.
    if turned is not None and not is_sheared(world.to_3x3() @ Matrix(turned.T.tolist())):
        turned_middle, turned_half = _middle_and_half(positions @ turned.T)
        if math.prod(turned_half) < 0.999 * math.prod(half):
            axes, middle, half = turned, turned_middle, turned_half
    centre, rows = middle @ axes, axes.tolist()
    if shape is ColliderShape.CAPSULE:  # Its long side becomes Z.
        up = max((2, 1, 0), key=lambda axis: half[axis] * math.hypot(*map(mul, rows[axis], scale)))
        order = (up + 1) % 3, (up + 2) % 3, up
        rows, half = [rows[axis] for axis in order], [half[axis] for axis in order]
    matrix = Matrix(rows).transposed().to_4x4()
    matrix.translation = Vector(centre.tolist())
    return matrix, half


def _own_axes(mesh: bpy.types.Mesh, shape: ColliderShape, positions: Floats) -> Floats | None:
    """Returns as rows the axes that a capsule's spread or a box's faces suggest."""
    if shape is ColliderShape.CAPSULE:
        spread = positions - positions.sum(axis=0) / len(positions)
        axes: Floats = np.linalg.eigh(spread.T @ spread)[1].T
        return -axes if Matrix(axes.tolist()).is_negative else axes
    if shape is ColliderShape.BOX and mesh.polygons:
        first = mesh.polygons[0].normal
        normals = (face.normal for face in mesh.polygons)
        across = next((other for other in normals if abs(other.dot(first)) < 1e-3), None)
        if across and across.length and first.length:
            rows = [numbers(axis) for axis in (first, across, first.cross(across))]
            return None if all(1 in map(abs, row) for row in rows) else np.array(rows)
    return None


def _middle_and_half(positions: Floats) -> tuple[Floats, Triple]:
    least, greatest = positions.min(axis=0), positions.max(axis=0)
    return (greatest + least) / 2, ((greatest - least) / 2).tolist()

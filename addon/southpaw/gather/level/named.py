"""Fits the colliders that objects become by their names."""

import math

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...arrays import Floats, zeroed
from ...paw import model
from ...paw.enums import ColliderShape
from ..buffers import read_values
from .curves import evaluated_mesh
from .shapes import ColliderMaker


def named_collider(
    maker: ColliderMaker, shape: ColliderShape, source: bpy.types.Object, owner: bpy.types.Object
) -> model.Collider | None:
    """Returns the collider that the evaluated object `source` gives to `owner`, or to itself."""
    matrix = None if source == owner else owner.matrix_world.inverted_safe() @ source.matrix_world
    if source.type == "EMPTY":
        half_extents = Vector.Fill(3, source.empty_display_size)
        return _fitted(maker, shape, half_extents, source.matrix_world, matrix)
    with evaluated_mesh(source) as mesh:
        if not mesh or not len(mesh.vertices):
            return None
        if shape in {ColliderShape.HULL, ColliderShape.MESH}:
            return maker.meshed(shape, mesh, matrix)
        inside, half_extents = _box_around(mesh, shape, source.matrix_world.to_scale())
    return _fitted(
        maker, shape, half_extents, source.matrix_world @ inside, (matrix or Matrix()) @ inside
    )


def _fitted(
    maker: ColliderMaker,
    shape: ColliderShape,
    half_extents: Vector,
    world: Matrix,
    matrix: Matrix | None,
) -> model.Collider:
    """Makes a sphere or capsule round in the world, and large enough to hold the box."""
    if shape is not ColliderShape.BOX:
        scale = [abs(length) or 1 for length in world.to_scale()]
        x, y, z = (extent * length for extent, length in zip(half_extents, scale, strict=True))
        radius = max(x, y, z) if shape is ColliderShape.SPHERE else max(x, y)
        half_extents = Vector((radius / scale[0], radius / scale[1], max(z, radius) / scale[2]))
    return maker.primitive(shape, half_extents, matrix)


def _box_around(mesh: bpy.types.Mesh, shape: ColliderShape, scale: Vector) -> tuple[Matrix, Vector]:
    """Returns the place and half extents of a tight box, also after a rotation was applied."""
    positions = zeroed(read_values(mesh.attributes["position"], "vector", np.float32, 3))
    axes, (middle, half) = Matrix.Identity(3), _middle_and_half(positions)
    if (turned := _own_axes(mesh, shape, positions)) is not None:
        turned_middle, turned_half = _middle_and_half(positions @ turned.T)
        if math.prod(turned_half) < 0.999 * math.prod(half):
            axes, middle, half = Matrix(turned.tolist()), turned_middle, turned_half
    centre = middle @ axes
    if shape is ColliderShape.CAPSULE:  # Its long side becomes Z.
        up = max((2, 1, 0), key=lambda axis: half[axis] * (axes[axis] * scale).length)
        order = (up + 1) % 3, (up + 2) % 3, up
        axes = Matrix([axes[order[1]].cross(axes[up]), axes[order[1]], axes[up]])
        half = Vector([half[axis] for axis in order])
    matrix = axes.transposed().to_4x4()
    matrix.translation = centre
    return matrix, half


def _own_axes(mesh: bpy.types.Mesh, shape: ColliderShape, positions: Floats) -> Floats | None:
    """Returns as rows the axes that a capsule's spread or a box's faces suggest."""
    axes: Floats | None = None
    if shape is ColliderShape.CAPSULE:
        spread = positions - positions.sum(axis=0) / len(positions)
        axes = np.linalg.eigh(spread.T @ spread)[1].T
    elif shape is ColliderShape.BOX and mesh.polygons:
        first = mesh.polygons[0].normal
        normals = (face.normal for face in mesh.polygons)
        across = next((n for n in normals if n.length and abs(n.dot(first)) < 1e-3), None)
        if first.length and across and max(map(abs, first)) * max(map(abs, across)) < 1:
            axes = np.array([first, across, first.cross(across)])
    return axes


def _middle_and_half(positions: Floats) -> tuple[Vector, Vector]:
    least, greatest = Vector(positions.min(axis=0).tolist()), Vector(positions.max(axis=0).tolist())
    return (greatest + least) / 2, (greatest - least) / 2

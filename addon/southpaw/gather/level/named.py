"""Fits the colliders that objects become by their names."""

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...arrays import Floats, zeroed
from ...paw import model
from ...paw.enums import ColliderShape
from ..buffers import read_cache, read_values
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
    candidates = [np.identity(3, np.float32)]
    if shape is ColliderShape.CAPSULE:
        candidates.append(np.linalg.eigh(np.cov(positions.T, bias=True))[1].T)
    elif shape is ColliderShape.BOX and len(np.unique(positions)) > 6 and len(mesh.polygons):
        normals = read_cache(mesh.polygon_normals, "vector", np.float32, 3)
        across = normals[np.abs(normals @ normals[0]).argmin()]
        if abs(across @ normals[0]) < 1e-3 and across.any() and normals[0].any():
            candidates.append(np.array([normals[0], across, np.cross(normals[0], across)]))
    boxes = [(axes, *_middle_and_half(positions @ axes.T)) for axes in candidates]
    axes, middle, half = boxes[-1] if boxes[-1][2].prod() < 0.999 * boxes[0][2].prod() else boxes[0]
    centre = middle @ axes
    if shape is ColliderShape.CAPSULE:  # Its long side becomes Z.
        longest = int((half * np.linalg.norm(axes * scale, axis=1))[::-1].argmax())
        axes, half = np.roll(axes, longest, axis=0), np.roll(half, longest)
        axes[0] = np.cross(axes[1], axes[2])
    matrix = Matrix(axes.T.tolist()).to_4x4()
    matrix.translation = centre.tolist()
    return matrix, Vector(half.tolist())


def _middle_and_half(positions: Floats) -> tuple[Floats, Floats]:
    least, greatest = positions.min(axis=0), positions.max(axis=0)
    return (greatest + least) / 2, (greatest - least) / 2

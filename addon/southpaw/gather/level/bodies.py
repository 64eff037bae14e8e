"""Rigid bodies, with their colliders placed and sized as Blender's simulation has them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import compress, takewhile

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...paw import model
from ...paw.enums import BodyKind, ColliderShape
from ...report import Code
from ..borrow.changes import Changes
from ..borrow.copies import Copies
from ..job import Job
from ..links import active_modifiers
from ..rna import data_of, numbers
from .shapes import ColliderMaker, Triple, is_sheared, scale_of

_SHAPES = {"CONVEX_HULL": ColliderShape.HULL, **ColliderShape.__members__}
_DEFORMING = {
    *("ARMATURE", "CAST", "CLOTH", "COLLISION", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK"),
    *("LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE", "MESH_CACHE", "MESH_DEFORM", "SHRINKWRAP"),
    *("PARTICLE_SYSTEM", "SIMPLE_DEFORM", "SMOOTH", "SOFT_BODY", "SURFACE", "SURFACE_DEFORM"),
    *("WARP", "WAVE"),
}
"""A body whose Source is Deform takes these modifiers, up to the first of another type."""

_GROUP_BITS = [1 << group for group in range(20)]
_FREE: tuple[tuple[float, ...], ...] = ((1.0, 1.0, 1.0), (1.0, 1.0, 1.0))


def is_compound_part(owner: bpy.types.Object) -> bool:
    """Returns whether a rigid body only adds its shape to that of its parent."""
    parent = owner.parent
    return bool(parent and parent.rigid_body and parent.rigid_body.collision_shape == "COMPOUND")


def is_deforming(owner: bpy.types.Object) -> bool:
    """Returns whether Blender's simulation has a body's shape follow its mesh."""
    return owner.rigid_body.use_deform and owner.rigid_body.collision_shape == "MESH"


def without_scale(matrix: Matrix) -> Matrix:
    """Returns the place of a body or joint. Blender takes a mirror for one through the origin."""
    location, rotation, _ = matrix.decompose()
    return Matrix.LocRotScale(numbers(location), rotation, None)


def read_body(job: Job, owner: bpy.types.Object) -> model.Body:
    """Reads the settings of an evaluated object."""
    body, freedom = owner.rigid_body, _FREE
    is_active = body.type == "ACTIVE"
    kind = BodyKind.DYNAMIC if is_active and body.enabled else BodyKind.STATIC
    if is_active:
        locks = numbers(owner.lock_location), numbers(owner.lock_rotation)
        freedom = tuple(
            tuple(job.basis.scales([1.0 - lock for lock in row], False)) for row in locks
        )
    groups = compress(_GROUP_BITS, body.collision_collections[:])
    return model.Body(
        kind=BodyKind.KINEMATIC if body.kinematic else kind,
        mass=body.mass * is_active,
        friction=body.friction,
        restitution=body.restitution,
        linear_damping=body.linear_damping,
        angular_damping=body.angular_damping,
        groups=sum(groups),
        freedom=freedom,
        sleeps=body.use_deactivation,
        starts_asleep=body.use_deactivation and body.use_start_deactivated,
    )


class BodyShapes:
    """Reads the colliders of rigid bodies, for as long as `changes` lasts."""

    def __init__(
        self, job: Job, changes: Changes, maker: ColliderMaker, bodies: Collection[bpy.types.Object]
    ) -> None:
        self._job, self._maker = job, maker
        self._parts: dict[bpy.types.Object | None, list[bpy.types.Object]] = defaultdict(list)
        self._deformed: dict[bpy.types.Object, bpy.types.Object] = {}
        self._unmodified: set[bpy.types.Object] = set()
        copies = Copies(job, changes)
        for owner in bodies:
            if is_compound_part(owner):
                self._parts[owner.parent].append(owner)
            if not owner.modifiers or (taken := _modifiers_taken(owner)) is None:
                continue
            if not taken and not owner.data.shape_keys:
                self._unmodified.add(owner)
            else:
                copy = self._deformed[owner] = copies.object(owner, taken)
                copy.hide_viewport = False
        changes.link(job, self._deformed.values())
        self._depsgraph = job.evaluate()

    def colliders(self, owner: bpy.types.Object) -> tuple[model.Collider, ...]:
        """Returns the colliders of an original object, in its own space."""
        world = owner.evaluated_get(self._depsgraph).matrix_world
        matrix, scale = None, scale_of(world)
        if world.is_negative or is_sheared(world):
            matrix = world.inverted_safe() @ without_scale(world) @ Matrix.Diagonal([*scale, 1])
        colliders = tuple(self._colliders(owner, matrix, scale))
        if world.is_negative and not _is_symmetric(colliders):
            text = (
                "it is mirrored, so Blender's simulation flips its collision shape through its "
                "origin, and so does the file. Apply its scale."
            )
            self._job.warnings.add(Code.MIRRORED_COLLIDER, owner.name, text)
        return colliders

    def _colliders(
        self, owner: bpy.types.Object, matrix: Matrix | None, scale: Triple
    ) -> Iterator[model.Collider]:
        """`matrix` takes the shape into the node's space, and `scale` is the whole body's."""
        evaluated = owner.evaluated_get(self._depsgraph)
        body = evaluated.rigid_body
        if (kind := body.collision_shape) == "COMPOUND":
            # A part takes the scale of the compound along its own axes, and never its own scale.
            stretch = Matrix.Diagonal([*scale, 1])
            for part in self._parts[owner]:
                place = without_scale(part.evaluated_get(self._depsgraph).matrix_local)
                place.translation *= Vector(scale)
                inside = (matrix or Matrix()) @ stretch.inverted_safe() @ place @ stretch
                yield from self._colliders(part, inside, scale)
            return
        shape = _SHAPES[kind]
        is_outside = kind in {"MESH", "CONE"} or (kind == "CONVEX_HULL" and body.use_margin)
        margin = body.collision_margin * is_outside
        if shape in {ColliderShape.HULL, ColliderShape.MESH}:
            if collider := self._maker.meshed(shape, self._mesh(owner, evaluated), matrix, margin):
                yield collider
                return
            shape, margin = ColliderShape.BOX, 0
        corners = numbers(evaluated.bound_box)
        half_extents = [(high - low) / 2 for low, high in zip(corners[0], corners[6], strict=True)]
        yield self._maker.primitive(shape, _sized(shape, half_extents, scale), matrix, margin)

    def _mesh(self, owner: bpy.types.Object, evaluated: bpy.types.Object) -> bpy.types.Mesh:
        if copy := self._deformed.get(owner):
            evaluated = copy.evaluated_get(self._depsgraph)
        is_base = owner in self._unmodified or owner.rigid_body.mesh_source == "BASE"
        return data_of(owner if is_base else evaluated, bpy.types.Mesh)


def _modifiers_taken(owner: bpy.types.Object) -> list[bpy.types.Modifier] | None:
    """Returns the modifiers that shape a body, unless it takes the original or the final mesh."""
    body = owner.rigid_body
    if body.mesh_source != "DEFORM" or body.collision_shape not in {"CONVEX_HULL", "MESH"}:
        return None
    enabled = active_modifiers(owner)
    taken = list(takewhile(lambda modifier: modifier.type in _DEFORMING, enabled))
    return None if taken == enabled else taken


def _sized(shape: ColliderShape, half_extents: Triple, scale: Triple) -> Triple:
    """Returns half extents that the scale makes round. Bullet scales each radius in its own way."""
    x, y, z = half_extents
    if shape is ColliderShape.BOX:
        return half_extents
    across, along, up = scale
    if shape is ColliderShape.SPHERE:
        radius = height = max(x, y, z) * across
    elif shape is ColliderShape.CAPSULE:
        radius = max(x, y) * along
        height = max(z - max(x, y), 0) * up + radius
    else:
        radius = max(x, y) * (across if shape is ColliderShape.CYLINDER else (across + along) / 2)
        height = z * up
    return radius / across, radius / along, height / up


def _is_symmetric(colliders: tuple[model.Collider, ...]) -> bool:
    """Returns whether flipping the shape through the origin leaves it as it is."""
    for collider in colliders:
        points = collider.mesh.positions if collider.mesh else collider.local[3:, :3]
        direction = np.array([1, 2**0.5, 3**0.5])  # No two corners of a real shape lie alike on it.
        along = np.sort(points @ direction)
        if collider.shape is ColliderShape.CONE or not np.allclose(along, -along[::-1], atol=1e-4):
            return False
    return True

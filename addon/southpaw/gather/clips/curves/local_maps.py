"""Objects and bones whose local matrix is their own channels times a fixed offset matrix."""

from collections.abc import Iterator, Sequence
from functools import cache

import bpy
import numpy as np
from mathutils import Matrix

from ....arrays import Floats, Matrices
from ....snapshot.clips import HUMAN_SIZES, stretches
from ....space.transform import decompose
from ...links import has_effect
from ...objects.placements import Placement
from ...objects.transforms import looks_along_z, parent_offset
from ..nodes import AnimatedNodes
from . import rotations

_NO_DELTAS = ((0, 0, 0), (0, 0, 0), (1, 0, 0, 0), (1, 1, 1))
_UNEVEN = 2e-5
"""Rounding leaves the axes of a short bone's rest matrix this different in length."""


def unconstrained_nodes(nodes: AnimatedNodes, owner: bpy.types.Object) -> list[int]:
    """Returns the object's nodes that have no constraints, delta transforms or odd inheritance."""
    names = {""} if _is_unconstrained(owner) else set()
    posed = owner.pose and (owner.data.pose_position == "POSE" or owner in nodes.reset_channels)
    if posed and not owner.data.animation_data:
        names |= {bone.name for bone in owner.data.bones if _inherits_fully(bone)}
        names -= {bone.name for bone in _constrained_bones(owner)}
    named = (node for node in nodes.showing[owner] if nodes.placements[node].bone in names)
    return list(filter(nodes.follows_its_parent, named))


def channel_maps(nodes: AnimatedNodes, chosen: Sequence[int]) -> list[Floats | None]:
    """Returns each node's `ChannelBinding.map` of translation, rotation and scale, as (3, 5, 4).

    It is None where the offset matrix stretches, for then the three parts depend on each other.
    """
    if not chosen:
        return []
    basis, placements = nodes.job.basis, [nodes.placements[node] for node in chosen]
    matrices = _offset_matrices(nodes, chosen)
    offsets = decompose(matrices)
    uneven = stretches(matrices) >= _stretch_limits(nodes, chosen)
    uneven |= offsets.scale.min(axis=1) <= 0
    scales = np.where(np.abs(offsets.scale - 1) < 2e-6, 1, offsets.scale)
    axes = np.array([basis.directions(np.identity(3)), np.diag([1, 1, -1])])
    axes = axes[[int(looks_along_z(placement.object)) for placement in placements]]
    movable = np.array([not _is_connected(placement) for placement in placements])[:, None, None]

    maps = np.zeros((len(chosen), 3, 5, 4))
    maps[:, 0, :3, :3] = axes @ matrices[:, :3, :3] * basis.unit * movable
    maps[:, 0, 4, :3] = offsets.translation
    maps[:, 1, :4] = rotations.followed_by(offsets.rotation)
    maps[:, 1, :3] = -axes @ maps[:, 1, :3]  # A mirror reverses the sense of a rotation.
    maps[:, 2, :3, :3] = np.abs(axes) * scales[:, None]
    return [None if is_uneven else own for own, is_uneven in zip(maps, uneven, strict=True)]


def _stretch_limits(nodes: AnimatedNodes, chosen: Sequence[int]) -> Floats:
    """Returns how much each node's offset matrix may stretch.

    Blender's rest matrix of a bone that points almost straight back from its parent, as a thigh
    does, is stretched a little. Leaving that out is an error of up to 0.6 of `clip_error` for a
    limb half as long as its rig, and the key fitter leaves room for it.
    """

    @cache
    def limit(rig: bpy.types.Object) -> float:
        heads = nodes.transforms.world[nodes.showing[rig], 3, :3]
        size = np.ptp(heads, axis=0).max().clip(*HUMAN_SIZES)
        return max(float(1.2 * nodes.job.options.clip_error / size), _UNEVEN)

    placements = (nodes.placements[node] for node in chosen)
    return np.array([limit(own.object) if own.bone else _UNEVEN for own in placements])


def _offset_matrices(nodes: AnimatedNodes, chosen: Sequence[int]) -> Matrices:
    """Returns a bone's rest matrix, and what lies between an object's channels and its parent."""
    matrices = nodes.transforms.rest[chosen].astype(float)
    if rows := [row for row, node in enumerate(chosen) if not nodes.placements[node].bone]:
        placements = [nodes.placements[chosen[row]] for row in rows]
        offsets = np.array([_object_offset(placement).transposed() for placement in placements])
        pairs = ((placement.object, placement.object.parent) for placement in placements)
        looks = np.array(
            [[bool(owner and looks_along_z(owner)) for owner in pair] for pair in pairs]
        )
        matrices[rows] = nodes.job.basis.matrices(offsets, *looks.T)
    return matrices


def _object_offset(placement: Placement) -> Matrix:
    if placement.object.parent:
        return parent_offset(placement.object)
    return Matrix.Translation([-distance for distance in placement.offset])


def _is_connected(placement: Placement) -> bool:
    """Blender ignores the location of a connected bone."""
    return bool(placement.bone) and placement.object.data.bones[placement.bone].use_connect


def _is_unconstrained(owner: bpy.types.Object) -> bool:
    deltas = owner.delta_location, owner.delta_rotation_euler, owner.delta_rotation_quaternion
    has_deltas = tuple(delta[:] for delta in (*deltas, owner.delta_scale)) != _NO_DELTAS
    return not (has_deltas or owner.constraints)


def _inherits_fully(bone: bpy.types.Bone) -> bool:
    return bone.use_inherit_rotation and bone.inherit_scale == "FULL" and bone.use_local_location


def _constrained_bones(rig: bpy.types.Object) -> Iterator[bpy.types.PoseBone]:
    """Yields the bones that have a constraint, and those in the chain of one."""
    for bone in rig.pose.bones:
        for constraint in filter(has_effect, bone.constraints):
            if not hasattr(constraint, "chain_count"):
                yield bone
                continue
            chain, count = [bone, *bone.parent_recursive], constraint.chain_count
            skipped = not getattr(constraint, "use_tail", True)
            yield from chain[: count + skipped] if count else chain

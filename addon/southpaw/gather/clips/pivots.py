"""Objects and bones whose local matrix is their own channels and then a fixed pivot."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats, Matrices
from ...cook.clips import rotations
from ...space.transform import decompose
from ..objects.transforms import looks_along_z, parent_pivot
from .cast import Cast
from .dependencies import acts

_NO_DELTAS = ((0, 0, 0), (0, 0, 0), (1, 0, 0, 0), (1, 1, 1))
_UNEVEN = 2e-5
"""Rounding leaves the axes of a short bone's rest matrix this different in length."""


def plain_nodes(cast: Cast, owner: bpy.types.Object) -> list[int]:
    """Those that nothing but their parents and their channels places, drivers aside."""
    plain = {""} if _is_plain(cast, owner) else set()
    posed = owner.pose and (owner.data.pose_position == "POSE" or owner in cast.rested)
    if posed and not owner.data.animation_data:
        plain |= {each.name for each in owner.data.bones if _inherits(each)}
        plain -= {each.name for each in _constrained(owner)}
    nodes = (node for node in cast.shown_by[owner] if cast.placements[node].bone in plain)
    return list(filter(cast.follows_its_parent, nodes))


def channel_maps(cast: Cast, nodes: Sequence[int]) -> list[Floats | None]:
    """For each node, the `Feed.map` of its translation, rotation and scale as (3, 5, 4).

    None where the pivot stretches, for then the three parts depend on each other.
    """
    if not nodes:
        return []
    basis, placements = cast.job.basis, [cast.placements[node] for node in nodes]
    matrices = _pivots(cast, nodes)
    pivots = decompose(matrices)
    sizes = pivots.scale[:, :1]
    uneven = pivots.sheared | (np.abs(pivots.scale - sizes) >= _UNEVEN * sizes).any(axis=1)
    changes = np.array([basis.directions(np.identity(3)), np.diag([1, 1, -1])])
    changes = changes[[int(looks_along_z(each.object)) for each in placements]]
    # Blender ignores the location of a connected bone.
    free = [[[not (e.bone and e.object.data.bones[e.bone].use_connect)]] for e in placements]

    maps = np.zeros((len(nodes), 3, 5, 4))
    maps[:, 0, :3, :3] = changes @ matrices[:, :3, :3] * basis.unit * free
    maps[:, 0, 4, :3] = pivots.translation
    maps[:, 1, :4] = rotations.followed_by(pivots.rotation)
    maps[:, 1, :3] = -changes @ maps[:, 1, :3]  # A mirror reverses the sense of a rotation.
    maps[:, 2, :3, :3] = np.abs(changes) * np.where(np.abs(sizes - 1) < 2e-6, 1, sizes)[:, None]
    return [None if bad else each for each, bad in zip(maps, uneven.tolist(), strict=True)]


def _pivots(cast: Cast, nodes: Sequence[int]) -> Matrices:
    matrices = cast.transforms.rest[nodes].astype(float)
    if rows := [row for row, node in enumerate(nodes) if not cast.placements[node].bone]:
        chosen = [cast.placements[nodes[row]] for row in rows]
        own = np.array([_pivot(each.object, each.offset).transposed() for each in chosen])
        pairs = ((each.object, each.object.parent) for each in chosen)
        looks = np.array([[bool(e and looks_along_z(e)) for e in pair] for pair in pairs])
        matrices[rows] = cast.job.basis.matrices(own, *looks.T)
    return matrices


def _pivot(owner: bpy.types.Object, offset: tuple[float, ...]) -> Matrix:
    return parent_pivot(owner) if owner.parent else Matrix.Translation([-each for each in offset])


def _is_plain(cast: Cast, owner: bpy.types.Object) -> bool:
    deltas = owner.delta_location, owner.delta_rotation_euler, owner.delta_rotation_quaternion
    if tuple(each[:] for each in (*deltas, owner.delta_scale)) != _NO_DELTAS:
        return False
    return not (owner.constraints or (owner.rigid_body and cast.job.options.clips == "scene"))


def _inherits(bone: bpy.types.Bone) -> bool:
    return bone.use_inherit_rotation and bone.inherit_scale == "FULL" and bone.use_local_location


def _constrained(rig: bpy.types.Object) -> Iterator[bpy.types.PoseBone]:
    """The bones that have a constraint, and those in the chain of one."""
    for bone in rig.pose.bones:
        for each in filter(acts, bone.constraints):
            count = getattr(each, "chain_count", 1)
            chain = [bone, *bone.parent_recursive] if hasattr(each, "chain_count") else [bone]
            yield from chain[: count + (not getattr(each, "use_tail", True))] if count else chain

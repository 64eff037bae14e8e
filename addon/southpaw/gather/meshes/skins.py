"""Which rig deforms a mesh, and how the mesh is bound to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ...arrays import Matrices
from ...paw import model
from ...paw.enums import Motion
from ...space.transform import inverses
from ..buffers import read
from ..job import Job

if TYPE_CHECKING:
    from ..objects.hierarchy import Placement

_MOVES = {Motion.TRANSLATION, Motion.ROTATION, Motion.SCALE, Motion.MATRIX}


@dataclass(frozen=True, slots=True)
class Binding:
    """What a mesh's joint numbers stand for: bones of its rig, or "" for the armature itself."""

    joints: tuple[str, ...]


def armature_modifier(owner: bpy.types.Object) -> bpy.types.ArmatureModifier | None:
    """The first one that does anything."""
    for modifier in owner.modifiers[:]:
        if modifier.type == "ARMATURE" and modifier.show_viewport and _is_rig(modifier.object):
            return modifier
    return None


def binding_modifier(owner: bpy.types.Object) -> bpy.types.ArmatureModifier | None:
    """The one whose settings bind a skinned mesh. None where its parent deforms it."""
    return None if owner.parent_type == "ARMATURE" else armature_modifier(owner)


def deforming_rig(owner: bpy.types.Object) -> bpy.types.Object | None:
    """The armature object that deforms a mesh object, as its parent or through a modifier."""
    if owner.type != "MESH":
        return None
    if owner.parent_type == "ARMATURE" and _is_rig(owner.parent):
        return owner.parent
    modifier = armature_modifier(owner)
    return modifier.object if modifier else None


def _is_rig(owner: bpy.types.Object | None) -> bool:
    return owner is not None and owner.type == "ARMATURE"


def bind_skins(
    job: Job,
    nodes: list[model.Node],
    placements: Sequence["Placement"],
    bindings: Mapping[bpy.types.Object, Binding],
    transforms: model.Transforms,
    clips: Sequence[model.Clip],
) -> list[model.Node]:
    """The nodes, with a skin on each one whose object has a binding."""
    if not bindings:
        return nodes
    bones = {(each.frame, each.bone): index for index, each in enumerate(placements) if each.bone}
    moving = {track.node for clip in clips for track in clip.tracks if track.motion in _MOVES}
    moving.update(bones.values())
    nodes = list(nodes)
    for index, each in enumerate(placements):
        if each.rig is None or (binding := bindings.get(each.object)) is None:
            continue
        binds = inverses(_rest_matrices(job, placements[each.rig].object, binding.joints))
        up, down = _paths_to_common_ancestor(nodes, index, each.rig)
        floating = not moving.isdisjoint([*up, *down])
        if not floating:
            to_rig = _chained(transforms.local[up]) @ inverses(_chained(transforms.local[down]))
            binds = to_rig @ binds
        joints = [bones[each.rig, name] if name else each.rig for name in binding.joints]
        nodes[index] = replace(nodes[index], skin=model.Skin(each.rig, joints, binds, floating))
    return nodes


def _rest_matrices(job: Job, rig: bpy.types.Object, joints: Sequence[str]) -> Matrices:
    """Of the unposed joints, in the armature's space."""
    bones = rig.data.bones
    rows = {name: row for row, name in enumerate(["", *bones.keys()])}
    matrices = np.concatenate([np.identity(4)[None], read(bones, "matrix_local", np.float32, 4, 4)])
    return job.basis.matrices(matrices[[rows[name] for name in joints]])


def _paths_to_common_ancestor(
    nodes: Sequence[model.Node], first: int, second: int
) -> tuple[list[int], list[int]]:
    """Each path starts at its node, and stops short of the ancestor."""
    ends, paths = [first, second], (list[int](), list[int]())
    while ends[0] != ends[1]:
        later = int(ends[1] > ends[0])  # Parents come first, so this is not the ancestor.
        paths[later].append(ends[later])
        parent = nodes[ends[later]].parent
        ends[later] = -1 if parent is None else parent
    return paths


def _chained(matrices: Matrices) -> Matrices:
    product = np.identity(4)[None]
    for matrix in matrices:
        product = product @ matrix
    return product

"""The joints of a rig: which bones become nodes, under which parents, and their matrices.

Blender skins a bendy bone with one matrix for each end of its segments, so each is a joint.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import bpy
import numpy as np

from ..arrays import Matrices
from ..options import Options, matches
from .buffers import read, stack_matrices

_SOCKET_PREFIX = "SOCKET_"
_LAYER_PREFIX = re.compile(r"^(DEF|MCH|ORG)[-_]")
"""Rig generators name the deforming, mechanical and original versions of one bone like this."""


class Joint(NamedTuple):
    """A bone, or one end of a segment of a bendy bone."""

    bone: str
    segment: int | None = None

    @property
    def name(self) -> str:
        return self.bone if self.segment is None else f"{self.bone}.segment{self.segment}"


def segment_joints(bone: bpy.types.Bone) -> list[Joint]:
    """Returns the joints along a bendy bone that deforms, and none for any other bone."""
    if bone.bbone_segments == 1 or not bone.use_deform:
        return []
    return [Joint(bone.name, segment) for segment in range(bone.bbone_segments + 1)]


def joint_names(bone: bpy.types.Bone) -> list[str]:
    """Returns the names of the nodes that move the vertices of a deform bone."""
    return [joint.name for joint in segment_joints(bone)] or [bone.name]


def segment_matrices(bone: bpy.types.PoseBone, rest: bool) -> Matrices:
    """Returns the joints (segments + 1, 4, 4) of an evaluated bendy bone, in the bone's space."""
    ends = range(bone.bone.bbone_segments + 1)
    return stack_matrices(bone.bbone_segment_matrix(end, rest=rest).transposed() for end in ends)


class JointMatrices:
    """Reads the matrices of all of a rig's bones, and then of the segments of the `bendy` ones."""

    def __init__(self, evaluated: bpy.types.Object, bendy: Iterable[str]) -> None:
        bones = evaluated.pose.bones
        self.joints = list(map(Joint, bones.keys()))
        segments = [
            joint for name in dict.fromkeys(bendy) for joint in segment_joints(bones[name].bone)
        ]
        self.joints += segments
        self._bones = [bones.find(joint.bone) for joint in segments]
        self._ends = [joint.segment or 0 for joint in segments]

    def read(self, evaluated: bpy.types.Object, posed: bool = True) -> Matrices:
        """Returns (joints, 4, 4) in the armature's space, transposed as Blender stores them."""
        bones = evaluated.pose.bones
        if posed:
            matrices = read(bones, "matrix", np.float32, 4, 4)
        else:
            matrices = stack_matrices(bone.bone.matrix_local.transposed() for bone in bones)
        if not self._bones:
            return matrices
        listed = bones[:]
        segments = stack_matrices(
            listed[bone].bbone_segment_matrix(end, rest=not posed).transposed()
            for bone, end in zip(self._bones, self._ends, strict=True)
        )
        return np.concatenate([matrices, segments @ matrices[self._bones]])


def root_bone(armature: bpy.types.Armature) -> bpy.types.Bone | None:
    """Returns the bone without a parent that is named as the root, or carries most deform bones."""
    tops: dict[str, bpy.types.Bone] = {}
    for bone in armature.bones:  # Blender lists parents first.
        tops[bone.name] = tops[bone.parent.name] if bone.parent else bone
    carried = Counter(tops[bone.name].name for bone in armature.bones if bone.use_deform)
    candidates = (bone for bone in armature.bones if not bone.parent)
    return max(
        candidates, key=lambda bone: (_is_named_root(bone), carried[bone.name]), default=None
    )


def kept_joints(
    armature: bpy.types.Armature, options: Options, sockets: Container[str]
) -> Iterator[tuple[Joint, str]]:
    """Yields the joints that become nodes, depth first, each with its parent bone or else "".

    `sockets` are the bones that objects are parented to.
    """
    if options.bones == "all":
        parents = {bone.name: bone.parent.name if bone.parent else "" for bone in armature.bones}
    else:
        parents = _game_skeleton(armature, options.keep_bones, sockets)
    children = defaultdict(list)
    for name, parent in parents.items():
        children[parent].append(name)
    bendy = {bone.name: joints for bone in armature.bones if (joints := segment_joints(bone))}
    waiting = children[""][::-1]
    while waiting:
        name = waiting.pop()
        yield Joint(name), parents[name]
        yield from ((joint, name) for joint in bendy.get(name, ()))
        waiting += children[name][::-1]


def _game_skeleton(
    armature: bpy.types.Armature, patterns: str, sockets: Container[str]
) -> dict[str, str]:
    """Returns the parent of each bone that `bones="deform"` keeps.

    A bone hangs from its nearest ancestor that is kept or has a kept twin, or else from the root.
    """
    root = root_bone(armature)
    kept = [
        bone
        for bone in armature.bones
        if bone.use_deform
        or bone == root
        or bone.name in sockets
        or bone.name.startswith(_SOCKET_PREFIX)
        or matches(patterns, bone.name)
    ]
    parents = {bone.name: "" for bone in kept}
    twins: dict[object, str] = {}
    for bone in sorted(kept, key=lambda bone: not bone.use_deform):
        for likeness in _likenesses(bone):
            twins.setdefault(likeness, bone.name)
    has_true_root = root is not None and (_is_named_root(root) or not root.use_deform)
    for bone in kept:
        candidates = (
            name
            for ancestor in bone.parent_recursive
            for name in _stand_ins(ancestor, parents, twins)
        )
        for name in (*candidates, *([root.name] if root and has_true_root else ())):
            if bone != root and not _hangs_from(name, bone.name, parents):
                parents[bone.name] = name
                break
    return parents


def _stand_ins(bone: bpy.types.Bone, kept: Container[str], twins: dict[object, str]) -> list[str]:
    if bone.name in kept:
        return [bone.name]
    return [twins[likeness] for likeness in _likenesses(bone) if likeness in twins]


def _likenesses(bone: bpy.types.Bone) -> tuple[object, ...]:
    """Two bones are twins if their names differ only by a layer's prefix, or if they lie alike."""
    place = tuple(round(number, 5) for number in (*bone.head_local[:], *bone.tail_local[:]))
    return _LAYER_PREFIX.sub("", bone.name), place


def _hangs_from(name: str, ancestor: str, parents: dict[str, str]) -> bool:
    while name and name != ancestor:
        name = parents[name]
    return name == ancestor


def _is_named_root(bone: bpy.types.Bone) -> bool:
    return "root" in re.split(r"[^a-z]+", bone.name.lower())

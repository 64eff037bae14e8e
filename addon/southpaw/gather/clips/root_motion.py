"""Takes a rig's travel on the ground, and its turning about the up axis, out of its matrices."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Floats, Matrices
from ...snapshot.signals import RootSubject
from ...space.transform import inverses, row_lengths
from ..skeleton import root_bone
from .nodes import AnimatedNodes

_GROUND = [0, 2]
"""The axes that span the ground, in the file's space."""


@dataclass(frozen=True)
class Rig:
    """The nodes of one copy of a rig that root motion reads and changes."""

    armature: int
    root: int
    """The root bone, or else the hips."""
    tops: Sequence[int]
    """All bones that have no parent bone."""
    ancestors: Sequence[int]
    """The nodes above the armature."""


def rigs_of(nodes: AnimatedNodes, owner: bpy.types.Object) -> Iterator[Rig]:
    """Yields a rig for each time that the scene repeats an armature object."""
    if not (isinstance(owner.data, bpy.types.Armature) and (root := root_bone(owner.data))):
        return
    tops: dict[int, list[int]] = {}
    for node in nodes.showing[owner]:
        placement = nodes.placements[node]
        if placement.bone and placement.frame is not None and placement.parent == placement.frame:
            tops.setdefault(placement.frame, []).append(node)
    for armature, bones in tops.items():
        root_node = next(node for node in bones if nodes.placements[node].bone == root.name)
        yield Rig(armature, root_node, bones, nodes.ancestors(armature))


class RootMotionSplitter:
    """Splits one rig's motion in one clip. The first call must start at the clip's first frame."""

    def __init__(self, clip: int, rig: Rig, columns: dict[int, int]) -> None:
        """`columns` says where each node lies in the arrays that `split` takes."""
        self.rig, self._clip = rig, clip
        self._armature, self._root = columns[rig.armature], columns[rig.root]
        self._tops = [columns[node] for node in rig.tops]
        self._first_angles: tuple[Floats, Floats] | None = None
        self.carriers: Sequence[int] = ()
        """The nodes that `split` takes some travel out of, and so out of all that hangs on them."""

    def split(
        self, frames: Floats, local: Matrices, armature_world: Matrices
    ) -> tuple[RootSubject, Floats]:
        """Returns x, z and the angle (frames, 3), and takes them out of `local` (frames, nodes)."""
        world = local[:, self._root] @ armature_world
        if is_first := self._first_angles is None:
            self._start = world[0]
            self._object_moves = not np.allclose(
                local[:, self._armature], local[0, self._armature], atol=1e-6
            )
        pivot, places = self._start[3, _GROUND], world[:, 3, _GROUND]
        angles = self._angles(frames, world)
        travel = _turns(angles)
        travel[:, 3, _GROUND] = places - pivot @ travel[:, _GROUND][..., _GROUND]
        if is_first and not np.allclose(travel, np.identity(4), atol=1e-5):
            self.carriers = [self.rig.armature] if self._object_moves else self.rig.tops
        undo = armature_world @ inverses(travel) @ inverses(armature_world)
        if self._object_moves:
            local[:, self._armature] = undo @ local[:, self._armature]
        else:
            local[:, self._tops] = local[:, self._tops] @ undo[:, None]
        subject = RootSubject(self._clip, self.rig.armature, (float(pivot[0]), float(pivot[1])))
        return subject, np.column_stack([places - pivot, angles])

    def _angles(self, frames: Floats, world: Matrices) -> Floats:
        """Returns the twist about the up axis since the start, counting whole turns."""
        axes = np.concatenate([self._start[None], world])[:, :3, :3]
        axes /= row_lengths(axes).clip(min=1e-30)[..., None]
        turns = axes[0].T @ axes[1:]
        angles: Floats = np.arctan2(
            turns[:, 2, 0] - turns[:, 0, 2], turns[:, 0, 0] + turns[:, 2, 2]
        )
        if self._first_angles is None:
            self._first_angles = frames, np.unwrap(angles)
        nearby = np.interp(frames, *self._first_angles)
        return angles + math.tau * np.rint((nearby - angles) / math.tau)


def _turns(angles: Floats) -> Matrices:
    """Returns the matrices that turn +Z towards +X."""
    matrices = np.tile(np.identity(4), (len(angles), 1, 1))
    matrices[:, 0, 0] = matrices[:, 2, 2] = np.cos(angles)
    matrices[:, 2, 0], matrices[:, 0, 2] = np.sin(angles), -np.sin(angles)
    return matrices

"""A clip of the file together with Blender's plan for it, and the poses that such clips give."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...arrays import Array, Floats, Matrices
from ...paw.enums import NodeFlag
from ...paw.read.clips import Clip, RootMotion, sample
from ...paw.read.pose import Pose, tracked_pose
from ...paw.read.scene import Scene
from ...paw.read.tables import indices
from ...paw.read.values import ValueKey
from ..comparison import Comparison
from ..reference.clips import Plan, curves_of

_SAMPLES = ((0.23, 0.5), (0.52, 0.25), (0.81, 0.75))
"""How far into a clip a whole frame is compared, and how long after that another."""


@dataclass(frozen=True)
class ClipPair:
    plan: Plan
    clip: Clip | None
    """None where the file has no clip, so that nothing in it may move."""
    frames: list[float]
    """The frames to compare, from the clip's first."""
    tracks: Array
    """The clip's track records."""

    @property
    def nodes(self) -> list[int]:
        """The nodes that the clip changes itself."""
        if not self.clip:
            return []
        owners = [motion.node for motion in self.clip.root_motions]
        owners += [track.record for track in self.clip.value_tracks]
        others = (owner.index for owner in owners if owner.table == "nodes")
        return [*self.tracks["node"].tolist(), *others]


def sample_frames(first: float, last: float) -> list[float]:
    """Picks both ends, three whole frames between them, and a moment after each of those."""
    frames = {first, last}
    for share, fraction in _SAMPLES:
        whole = math.floor(first + share * (last - first))
        frames |= {frame for frame in (whole, whole + fraction) if first < frame < last}
    return sorted(frames)


def independent_groups(pairs: Sequence[ClipPair]) -> Iterator[list[ClipPair]]:
    """Groups the clips of actions that share neither a data-block nor a node."""
    groups: list[list[ClipPair]] = []
    next_group: dict[bpy.types.ID | int, int] = {}
    for pair in pairs:
        if not pair.plan.players or curves_of(pair.plan) is None:
            yield [pair]
            continue
        used: list[bpy.types.ID | int] = [*pair.plan.players, *pair.nodes]
        number = max(next_group.get(key, 0) for key in used)
        next_group.update((key, number + 1) for key in used)
        if number == len(groups):
            groups.append([])
        groups[number].append(pair)
    yield from groups


def pose_of(file: Scene, pairs: Sequence[ClipPair], times: Sequence[float]) -> Pose:
    """Applies all these clips, each at its own time in seconds."""
    if not any(pair.clip for pair in pairs):
        return file.pose()
    tracks = np.concatenate([pair.tracks for pair in pairs])
    pose = tracked_pose(file.tables, tracks, np.repeat(times, [len(pair.tracks) for pair in pairs]))
    values: dict[ValueKey, Floats] = {}
    for pair, time in zip(pairs, times, strict=True):
        if pair.clip and pair.clip.value_tracks:
            values.update(file.pose(pair.clip, time).values)
    return replace(pose, values=values)


def put_back_root_motion(comparison: Comparison, clip: Clip, time: float) -> None:
    """Moves the rigs of the comparison's pose as an engine would, by their root motion."""
    nodes, world = comparison.file.tables["nodes"], comparison.pose.world
    parents = indices(nodes["parent"])
    for motion in sorted(clip.root_motions, key=lambda motion: motion.node.index):
        travel, top = _travel(motion, time), motion.node.index
        source = comparison.objects[top]
        copies = [drawn.matrices for drawn in comparison.drawn if drawn.source == source]
        if source:  # A parent that repeats the armature draws it only elsewhere.
            evaluated = source.evaluated_get(comparison.depsgraph)
            copies.append(comparison.scope.space.matrices(evaluated.matrix_world))
        # The travel was taken off the armature's own node if that moves, and else off its bones.
        gaps = np.abs(np.concatenate(copies)[:, None] - [world[top], world[top] @ travel])
        carried = (parents == top) & (nodes["flags"] & NodeFlag.BONE.value > 0)
        carried[top] = gaps.max(axis=(2, 3)).min(axis=0).argmin()
        while (below := carried[parents] & (parents >= 0) & ~carried).any():
            carried |= below
        world[carried] = world[carried] @ travel


def _travel(motion: RootMotion, time: float) -> Matrices:
    """Turns about the pivot, and then moves along the ground."""
    record = motion.tables["root_motions"][[motion.index]]
    x, z, turn = sample(motion.tables, record, 3, time)[0]
    travel = np.identity(4)
    travel[:3:2, :3:2] = [[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]
    travel[3, ::2] = motion.pivot + np.array([x, z]) - motion.pivot @ travel[:3:2, :3:2]
    return travel

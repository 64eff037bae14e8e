"""Plays each clip in Blender, and compares the file with it on a few frames."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ..arrays import Array
from ..gather.borrow.caches import locked_caches
from ..gather.borrow.changes import Changes
from ..gather.borrow.quiet import Address, Value, value_at
from ..paw.read.clips import Clip
from ..paw.read.pose import Pose, tracked_pose
from ..report import Code
from .checks import EVERY_POSE_CHECKS
from .checks.events import event_faults
from .checks.meshes import Meshes
from .comparison import Comparison
from .findings import Excuse, Fault, Findings
from .matching.motion import Motion
from .matching.tolerances import Tolerances
from .reference.clips import Plan, Plans
from .reference.drawn import read_drawn
from .reference.render import Render
from .reference.simulations import unbaked_bodies
from .reference.stage import assign_all

_IK_FACTOR = 20
"""Between frames, Blender's IK solver hops whenever it takes another number of steps."""
_SAMPLES = ((0.23, 0.5), (0.52, 0.25), (0.81, 0.75))
"""How far into a clip a whole frame is compared, and how long after that another."""


@dataclass(frozen=True)
class Take:
    """A clip of the file with the plan that plays it in Blender."""

    plan: Plan
    clip: Clip | None
    """None stands for the stored pose, held for as long as the plan lasts."""
    tracks: Array
    frames: list[float]


def sample_frames(first: float, last: float) -> list[float]:
    """Picks both ends, three whole frames between them, and a moment after each of those."""
    frames = {first, last}
    for share, fraction in _SAMPLES:
        whole = math.floor(first + share * (last - first))
        frames |= {frame for frame in (whole, whole + fraction) if first < frame < last}
    return sorted(frames)


class Playback:
    """Make it from the stored pose. Whatever Blender evaluates after that counts as moving."""

    def __init__(self, stored: Comparison, meshes: Meshes) -> None:
        self._stored, self._meshes, self._findings = stored, meshes, stored.findings
        self._rate = stored.scope.scene.render.fps / stored.scope.scene.render.fps_base
        self._motion = Motion(stored)
        self._tolerances = Tolerances(stored.file, stored.options.clip_error)
        self._ignored: set[str] = set()
        if stored.options.clips != "scene":
            self._ignored = {body.name for body in unbaked_bodies(stored.scope.scene)}
        self._updated: set[bpy.types.ID] = set()

    def play_clips(self, render: Render, plans: Plans) -> Take | None:
        """Plays the actions or NLA tracks. Returns the timeline's clip, which is played later."""
        file, scope, timeline = self._stored.file, self._stored.scope, plans.timeline
        unplayed, whole = {clip.name: clip for clip in file.clips}, None
        takes = [self._take(plan, unplayed.pop(plan.name, None)) for plan in plans.clips]
        clip = unplayed.pop(timeline.name, None) or unplayed.pop(f"{timeline.name} timeline", None)
        if clip or self._stored.options.clips == "scene":
            whole = self._take(replace(timeline, name=clip.name) if clip else timeline, clip)
        elif not file.clips and timeline.frames:
            # Whatever time alone moves needs a clip or a warning.
            frames = sample_frames(*timeline.frames)[1::3] or [timeline.frames[0]]
            takes.append(Take(timeline, None, file.tables["tracks"], frames))
        for name in unplayed:
            self._findings.add(name, Fault("the file has a clip that Blender does not"))
        if whole and plans.clips:  # What time alone moves stands still in the other clips.
            self._updated |= render.seek(scope.frame).keys()
            timed = render.seek(scope.frame + 1)
            self._ignored |= {block.name for block in timed if isinstance(block, bpy.types.Object)}
        self.play(render, list(filter(None, takes)))
        return whole

    def _take(self, plan: Plan, clip: Clip | None) -> Take | None:
        """Compares a clip's length and events, and returns what is left to play."""
        if clip is None:
            if plan.frames:
                excuse = Excuse(Code.UNSUPPORTED_ANIMATION, plan.name, "action")
                self._findings.add(plan.name, Fault("the file lacks this clip"), [excuse])
            return None
        self._findings.checked.update({"clip": 1, "event": len(clip.events)})
        first, last = clip.first_frame, round(clip.first_frame + clip.duration * self._rate, 3)
        if plan.frames and abs(plan.frames[1] - last) <= 0.001:
            last = plan.frames[1]  # Just past its end, a strip may no longer play.
        if plan.frames and (gap := max(first - plan.frames[0], plan.frames[1] - last)) > 0.01:
            self._findings.add(plan.name, Fault("the clip is too short", gap, "frames"))
        for fault in event_faults(clip, plan.markers, (first, last), self._rate):
            self._findings.add(plan.name, fault)
        tracks = clip.tables.span("tracks", clip.raw["tracks"])
        return Take(plan, clip, tracks, sample_frames(first, last))

    def play(self, render: Render, takes: Sequence[Take]) -> None:
        with locked_caches():
            for group in _independent_groups(takes):
                self._play_group(render, group)

    def _play_group(self, render: Render, takes: Sequence[Take]) -> None:
        """Plays clips at once, and takes them apart only if something differs."""
        trial = self._findings.trial()
        self._play_together(render, takes, trial)
        if len(takes) == 1 or not len(trial):
            self._findings.merge(trial)
        else:
            self._play_group(render, takes[: len(takes) // 2])
            self._play_group(render, takes[len(takes) // 2 :])

    def _play_together(self, render: Render, takes: Sequence[Take], findings: Findings) -> None:
        """Blender plays the first clip, and the values of the others' curves are assigned."""
        first, steps = takes[0], range(max(len(take.frames) for take in takes))
        # Each is at another of its frames than its neighbour, so that no mix-up can cancel out.
        schedule = [
            [take.frames[(step + turn) % len(take.frames)] for turn, take in enumerate(takes)]
            for step in steps
        ]
        tracks = np.concatenate([take.tracks for take in takes])
        poses = [self._pose(takes, tracks, frames) for frames in schedule]
        moved = self._motion.moved_by(tracks)
        slack = self._tolerances.slack([self._stored.pose, *poses], moved)
        solves_ik = self._solves_ik(tracks)
        loose = {name: size * _IK_FACTOR for name, size in slack.items()} if solves_ik else slack
        curves = [_curves(take.plan) or {} for take in takes[1:]]
        updated, self._updated = self._updated, set()
        with Changes() as changes:
            changes.callback(assign_all, {at: value_at(at) for own in curves for at in own})
            first.plan.start(changes)
            for step, frames, pose in zip(steps, schedule, poses, strict=True):
                for own, frame in zip(curves, frames[1:], strict=True):
                    assign_all({at: _value(at, curve, frame) for at, curve in own.items()})
                evaluated = render.seek(frames[0])
                updated |= evaluated.keys()
                self._meshes.revisions.update(block for block in evaluated if evaluated[block])
                comparison = replace(
                    self._stored,
                    findings=findings,
                    depsgraph=render.depsgraph,
                    pose=pose,
                    clip=first.plan.name,
                    frame=frames[0],
                    slack=loose if any(frame % 1 for frame in frames) else slack,
                    ignored=self._ignored,
                )
                self._compare(
                    comparison, self._motion.objects(moved, updated), step == len(steps) // 2
                )
        findings.checked["clip frame"] += sum(len(take.frames) for take in takes if take.clip)

    def _pose(self, takes: Sequence[Take], tracks: Array, frames: list[float]) -> Pose:
        if takes[0].clip is None:
            return self._stored.pose
        starts = [take.frames[0] for take in takes]
        times = (
            np.subtract(frames, starts).repeat([len(take.tracks) for take in takes]) / self._rate
        )
        return tracked_pose(self._stored.file.tables, tracks, times)

    def _compare(
        self, comparison: Comparison, moving: Set[bpy.types.Object], surfaces: bool
    ) -> None:
        """A failure among the moving objects is confirmed on the whole scene."""
        trial = comparison.findings.trial()
        self._run_checks(
            self._motion.narrowed(replace(comparison, findings=trial), moving), surfaces
        )
        if trial.failed and not comparison.findings.failed:
            drawn = read_drawn(comparison.depsgraph, comparison.scope)
            self._run_checks(replace(comparison, drawn=drawn), surfaces)
        else:
            comparison.findings.merge(trial)

    def _run_checks(self, comparison: Comparison, surfaces: bool) -> None:
        self._meshes.check(comparison, surfaces)
        for check in EVERY_POSE_CHECKS:
            check(comparison)

    def _solves_ik(self, tracks: Array) -> bool:
        rigs = {self._stored.objects[node] for node in tracks["node"].tolist()}
        bones = (bone for rig in rigs if rig and rig.pose for bone in rig.pose.bones)
        solvers = bpy.types.KinematicConstraint | bpy.types.SplineIKConstraint
        return any(isinstance(solver, solvers) for bone in bones for solver in bone.constraints)


def _independent_groups(takes: Sequence[Take]) -> Iterator[list[Take]]:
    """Groups the clips of actions that share neither a data-block nor a node."""
    groups: list[list[Take]] = []
    next_group: dict[bpy.types.ID | int, int] = {}
    for take in takes:
        if not take.plan.players or _curves(take.plan) is None:
            yield [take]
            continue
        used = [*take.plan.players, *take.tracks["node"].tolist()]
        number = max(next_group.get(key, 0) for key in used)
        next_group |= dict.fromkeys(used, number + 1)
        groups += [[]] * (number == len(groups))
        groups[number].append(take)
    yield from groups


def _curves(plan: Plan) -> Mapping[Address, bpy.types.FCurve] | None:
    """Finds the property of each curve. None means that only Blender can play one of them."""
    curves = {}
    for block, played in plan.players.items():
        for curve in played.playing:
            address = block, curve.data_path, curve.array_index
            with suppress(ValueError, IndexError):  # An action can name what is gone.
                if not isinstance(value_at(address), float | bool):
                    return None
                curves[address] = curve
    return curves


def _value(address: Address, curve: bpy.types.FCurve, frame: float) -> Value:
    value = curve.evaluate(frame)
    return value >= 1 if isinstance(value_at(address), bool) else value

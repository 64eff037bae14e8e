"""Plays each clip in Blender, and compares the file with it on a few frames."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

import bpy
import numpy as np

from ..gather.borrow.caches import locked_caches
from ..gather.borrow.changes import Changes
from ..gather.borrow.quiet import value_at
from ..paw.read.clips import Clip
from ..report import Code
from .checks import EVERY_POSE_CHECKS
from .checks.clips import clip_faults, clip_span
from .checks.materials import Materials
from .checks.meshes import Meshes
from .comparison import Comparison
from .findings import Excuse, Fault, Findings
from .matching.clips import (
    ClipPair,
    independent_groups,
    pose_of,
    put_back_root_motion,
    sample_frames,
)
from .matching.motion import Motion
from .matching.tolerances import Tolerances
from .reference.clips import Plan, Plans, curves_of, values_on
from .reference.drawn import read_drawn
from .reference.render import Render
from .reference.simulations import has_simulation
from .reference.stage import Stage, assign_all

_IK_FACTOR = 20
"""Between frames, Blender's IK solver hops whenever it takes another number of steps."""


class Playback:
    """Plays clips from the stored pose. Whatever Blender then evaluates counts as moving."""

    def __init__(
        self,
        stored: Comparison,
        meshes: Meshes,
        materials: Materials,
        tolerances: Tolerances,
        stage: Stage,
    ) -> None:
        self._stored, self._meshes, self._materials = stored, meshes, materials
        self._findings, scene = stored.findings, stored.scope.scene
        self._rate = scene.render.fps / scene.render.fps_base
        self._motion, self._tolerances = Motion(stored), tolerances
        self._ignored = {body.name for body in stage.bodies}
        self._updated: set[bpy.types.ID] = set()

    def play_clips(self, render: Render, plans: Plans) -> ClipPair | None:
        """Plays the actions or NLA tracks. Returns the timeline's clip, which is played later."""
        file, frame, timeline = self._stored.file, self._stored.scope.frame, plans.timeline
        unplayed, whole = {clip.name: clip for clip in file.clips}, None
        pairs = [self._pair(plan, unplayed.pop(plan.name, None)) for plan in plans.clips]
        clip = unplayed.pop(timeline.name, None) or unplayed.pop(f"{timeline.name} timeline", None)
        if clip or self._stored.options.clips == "scene":
            whole = self._pair(replace(timeline, name=clip.name) if clip else timeline, clip)
        elif not file.clips:  # Whatever time alone moves needs a clip or a warning.
            pairs.append(self._pair(replace(timeline, is_required=False), None))
        if whole and any(map(has_simulation, filter(None, set(self._stored.objects)))):
            # A simulation has a state only for whole frames.
            whole = replace(whole, frames=[frame for frame in whole.frames if frame % 1 == 0])
        for name in unplayed:
            self._findings.add(name, Fault("the file has a clip that Blender does not"))
        if whole and plans.clips:  # What time alone moves stands still in the other clips.
            self._updated |= render.seek(frame).keys()
            self._ignored |= {block.name for block in render.seek(frame + 1)}
        # An action that is no clip must change nothing. Those come first, on the stored bones.
        self.play(render, [pair for pair in pairs if pair and not pair.clip])
        with Changes() as changes:
            plans.rest_bones(changes)
            self.play(render, [pair for pair in pairs if pair and pair.clip])
        return whole

    def _pair(self, plan: Plan, clip: Clip | None) -> ClipPair | None:
        """Compares what a clip says of itself, and returns what is left to play."""
        tracks = self._stored.file.tables["tracks"]
        if clip:
            self._findings.checked.update({"clip": 1, "event": len(clip.events)})
            for fault in clip_faults(clip, plan, self._rate):
                self._findings.add(plan.name, fault)
            frames = sample_frames(*clip_span(clip, plan, self._rate))
            return ClipPair(plan, clip, frames, clip.tables.span("tracks", clip.raw["tracks"]))
        if plan.is_required:
            excuse = Excuse(Code.UNSUPPORTED_ANIMATION, plan.name, "action")
            self._findings.add(plan.name, Fault("the file lacks this clip"), [excuse])
        elif plan.frames and curves_of(plan) is not None:
            return ClipPair(plan, None, sample_frames(*plan.frames)[::3], tracks[:0])
        return None

    def play(self, render: Render, pairs: Sequence[ClipPair]) -> None:
        with locked_caches():
            for group in independent_groups(pairs):
                self._play_group(render, group)

    def _play_group(self, render: Render, pairs: Sequence[ClipPair]) -> None:
        """Plays clips at once, and takes them apart only if something differs."""
        trial = self._findings.trial()
        self._play_together(render, pairs, trial)
        if len(pairs) == 1 or not len(trial):
            self._findings.merge(trial)
        else:
            self._play_group(render, pairs[: len(pairs) // 2])
            self._play_group(render, pairs[len(pairs) // 2 :])

    def _play_together(self, render: Render, pairs: Sequence[ClipPair], findings: Findings) -> None:
        """Blender plays the first clip, and the values of the others' curves are assigned.

        Actions that are no clips are all assigned, on the stored frame, as time must stand still.
        """
        stored, first = self._stored, pairs[0]
        is_played = bool(first.clip or not first.plan.players)
        # Neighbours are on different frames, so that two clips that were swapped cannot pass.
        schedule = [
            [pair.frames[(step + turn) % len(pair.frames)] for turn, pair in enumerate(pairs)]
            for step in range(max(len(pair.frames) for pair in pairs))
        ]
        seconds = (np.array(schedule) - [pair.frames[0] for pair in pairs]) / self._rate
        poses = [pose_of(stored.file, pairs, times) for times in seconds]
        nodes = [node for pair in pairs for node in pair.nodes]
        moved = self._motion.moved_with(nodes)
        slack = self._tolerances.slack([stored.pose, *poses], moved)
        factor = _IK_FACTOR if self._solves_ik(nodes) else 1
        loose = {name: size * factor for name, size in slack.items()}
        curves = [curves_of(pair.plan) or {} for pair in pairs[is_played:]]
        updated, self._updated = self._updated, set()
        start = replace(
            stored, findings=findings, depsgraph=render.depsgraph, ignored=self._ignored
        )
        with Changes() as changes:
            changes.callback(
                assign_all,
                {address: value_at(address) for clip_curves in curves for address in clip_curves},
            )
            if is_played:
                first.plan.start(changes)
            for frames, times, pose in zip(schedule, seconds, poses, strict=True):
                for clip_curves, frame in zip(curves, frames[is_played:], strict=True):
                    assign_all(values_on(clip_curves, frame))
                updated |= self._seek(render, frames[0] if is_played else stored.scope.frame)
                allowed = loose if any(frame % 1 for frame in frames) else slack
                whole = replace(
                    start,
                    pose=pose,
                    clip=first.plan.name,
                    frame=frames[0],
                    slack=allowed,
                    updated=updated,
                )
                narrowed = self._motion.narrowed(whole, self._motion.objects(moved, updated))
                for pair, time in zip(pairs, times, strict=True):
                    if pair.clip and stored.options.root_motion:
                        put_back_root_motion(narrowed, pair.clip, time)
                self._compare(whole, narrowed, surfaces=frames is schedule[len(schedule) // 2])
        findings.checked["clip frame"] += sum(len(pair.frames) for pair in pairs if pair.clip)

    def _seek(self, render: Render, frame: float) -> Set[bpy.types.ID]:
        updated = render.seek(frame)
        self._meshes.revisions.update(block for block, geometry in updated.items() if geometry)
        return updated.keys()

    def _compare(self, whole: Comparison, narrowed: Comparison, surfaces: bool) -> None:
        """The first failure among the moving objects is confirmed on the whole scene."""
        trial = whole.findings.trial()
        self._run_checks(replace(narrowed, findings=trial), surfaces)
        if trial.failed and not whole.findings.failed:
            self._run_checks(
                replace(whole, drawn=read_drawn(whole.depsgraph, whole.scope)), surfaces
            )
        else:
            whole.findings.merge(trial)

    def _run_checks(self, comparison: Comparison, surfaces: bool) -> None:
        self._meshes.check(comparison, surfaces)
        self._materials.check_animated(comparison)
        for check in EVERY_POSE_CHECKS:
            check(comparison)

    def _solves_ik(self, nodes: Iterable[int]) -> bool:
        rigs = {self._stored.objects[node] for node in nodes}
        bones = (bone for rig in rigs if rig and rig.pose for bone in rig.pose.bones)
        solvers = bpy.types.KinematicConstraint | bpy.types.SplineIKConstraint
        return any(isinstance(solver, solvers) for bone in bones for solver in bone.constraints)

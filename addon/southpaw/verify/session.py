"""Takes Blender through the stored pose and every clip, and compares the file with each."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import bpy

from ..gather.borrow.animation import animated_values
from ..gather.borrow.changes import Changes
from ..gather.borrow.quiet import set_quietly
from ..gather.job import Job
from ..paw.read.scene import Scene
from ..paw.read.views import Node
from .checks import EVERY_POSE_CHECKS, STORED_POSE_CHECKS
from .checks.materials import check_materials
from .checks.meshes import Meshes
from .comparison import Comparison
from .findings import Fault, Findings
from .matching.objects import match_objects
from .playback import Playback, Take, sample_frames
from .reference import clips
from .reference.actions import stop_all
from .reference.drawn import read_drawn
from .reference.render import Render, render
from .reference.scope import Scope
from .reference.simulations import simulate
from .reference.stage import Stage, staged


class Session:
    """One verification. All but `run_simulated_timeline` leave Blender's data as it was."""

    def __init__(self, file: Scene, job: Job, findings: Findings) -> None:
        self._file, self._job, self._findings = file, job, findings
        self._options, self._scope = job.options, Scope.of(job)
        self._unplayed = {clip.name: clip for clip in file.clips}
        self._timeline: Take | None = None
        self.prefabs: list[tuple[bpy.types.Collection, Node]] = []
        """Each node that places a prefab, after the collection that its object instances."""

    def run(self, play_timeline: bool) -> None:
        with staged(self._job, self._scope) as stage:
            with Changes() as stopped:
                self._render(partial(self._check_stopped, stage, stopped))
                check_materials(self._stored, self._meshes.pairs)
            if play_timeline:
                self._play_timeline()
        for name in self._unplayed:
            self._findings.add(name, Fault("the file has a clip that Blender does not"))

    def run_simulated_timeline(self) -> None:
        """Reports only on the timeline, after playing every simulation into the scene's caches."""
        findings, self._findings = self._findings, self._findings.trial()
        with staged(self._job, self._scope) as stage, Changes() as stopped:
            self._render(partial(self._check_stopped, stage, stopped))
        self._stored = replace(self._stored, findings=findings)
        simulate(self._scope.scene, self._scope.scene.frame_end)
        with staged(self._job, self._scope):
            self._play_timeline()

    def _render(self, look: Callable[[Render], None]) -> None:
        render(self._job.evaluated_scene, self._job.view_layer, look)

    def _play_timeline(self) -> None:
        if self._timeline:
            playback = Playback(self._stored, self._meshes)
            self._render(partial(playback.play, takes=[self._timeline]))

    def _check_stopped(self, stage: Stage, stopped: Changes, render: Render) -> None:
        """Holds all animation on the stored frame until `stopped` ends, and plays the clips."""
        scope, file = self._scope, self._file
        render.seek(scope.frame)
        objects = match_objects(file, scope, render.depsgraph)
        scope = replace(scope, prefab_instancers=self._note_prefabs(objects))
        exported = clips.exported_blocks(objects).keys()
        make_plans = {"actions": clips.action_plans, "nla": clips.track_plans}.get(
            self._options.clips
        )
        plans = list(make_plans(scope.scene, exported)) if make_plans else []
        channels, timeline = (
            clips.keyed_bone_channels(plans),
            clips.timeline_plan(scope.scene, exported),
        )
        set_quietly(stopped, animated_values(stage.stale, render.depsgraph))
        stop_all(stopped)
        stored = Comparison(
            file, self._options, scope, self._findings, objects, render.depsgraph, [], file.pose()
        )

        def look(only: Collection[bpy.types.Object] | None) -> Comparison:
            render.seek(scope.frame)
            return replace(stored, drawn=read_drawn(render.depsgraph, scope, only))

        self._meshes = Meshes(stored)
        self._meshes.check_unposed(stored, look, partial(render.seek, scope.frame))
        self._stored = replace(stored, drawn=stage.with_particles(look(None).drawn))
        self._meshes.check(self._stored)
        for check in (*EVERY_POSE_CHECKS, *STORED_POSE_CHECKS):
            check(self._stored)
        if self._options.clips != "none":
            with Changes() as changes:
                clips.rest_bones(changes, channels if file.clips and plans else {})
                rendered = self._job.evaluated_scene.render
                changes.set(rendered, "frame_map_new", rendered.frame_map_old)
                self._check_clips(render, plans, timeline)

    def _note_prefabs(self, objects: list[bpy.types.Object | None]) -> frozenset[bpy.types.Object]:
        instancers = set()
        for node, source in zip(self._file.nodes, objects, strict=True):
            if node.prefab and source and source.instance_collection:
                self.prefabs.append((source.instance_collection, node))
                instancers.add(source)
            elif node.prefab:
                self._findings.add(node.name, Fault("the file has a prefab that Blender does not"))
        return frozenset(instancers)

    def _check_clips(self, render: Render, plans: list[clips.Plan], timeline: clips.Plan) -> None:
        playback = Playback(self._stored, self._meshes)
        takes = [playback.take(plan, self._unplayed.pop(plan.name, None)) for plan in plans]
        if self._options.clips == "scene" or timeline.name in self._unplayed:
            self._timeline = playback.take(timeline, self._unplayed.pop(timeline.name, None))
        elif not self._file.clips and timeline.frames:
            # Whatever time alone moves needs a clip or a warning.
            frames = sample_frames(*timeline.frames)[1::3]
            takes.append(Take(timeline, None, self._file.tables["tracks"], frames))
        if self._timeline and plans:
            playback.leave_to_timeline(render)
        playback.play(render, list(filter(None, takes)))

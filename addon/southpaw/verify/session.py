"""Takes Blender through the stored pose and every clip, and compares the file with each."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import bpy

from ..gather.borrow.animation import animated_blocks, animated_values
from ..gather.borrow.changes import Changes
from ..gather.borrow.quiet import Address, Value, set_quietly
from ..gather.job import Job
from ..paw.read.scene import Scene
from ..paw.read.views import Node
from .checks import EVERY_POSE_CHECKS, STORED_POSE_CHECKS
from .checks.looks import check_looks
from .checks.materials import Materials
from .checks.meshes import Meshes
from .checks.world import check_world
from .comparison import Comparison
from .findings import Fault, Findings
from .matching.clips import ClipPair
from .matching.objects import match_objects
from .matching.tolerances import Tolerances
from .playback import Playback
from .reference import clips
from .reference.actions import stop
from .reference.drawn import read_drawn
from .reference.render import Render, render
from .reference.scope import Scope
from .reference.simulations import has_unbaked_simulations, simulate
from .reference.stage import Stage, show_render_settings, staged


class Session:
    """One verification: either `run`, or `run_stored_pose` here and `run_on_copy` elsewhere."""

    def __init__(self, file: Scene, job: Job, findings: Findings) -> None:
        self._file, self._job, self._findings = file, job, findings
        self._options, self._scope = job.options, Scope.of(job)
        self._timeline: ClipPair | None = None
        self.prefabs: list[tuple[bpy.types.Collection, Node]] = []
        """Each node that places a prefab, after the collection that its object instances."""

    def run(self) -> None:
        """Compares everything, and leaves Blender's data as it was."""
        with staged(self._job, self._scope) as stage:
            with Changes() as stopped:
                render(stage.layer, partial(self._check_stopped, stage, stopped, self._findings))
                self._check_materials(may_unpose=True)
            self._play_timeline(stage)

    def run_stored_pose(self) -> dict[Address, Value]:
        """Compares the stored pose alone, which outdates no cache. Returns the unkeyed edits."""

        def check(render: Render) -> None:
            render.seek(self._scope.frame)
            blocks = {
                key: block for key, block in animated_blocks().items() if key not in stage.stale
            }
            played = animated_values(blocks, render.depsgraph)
            edits.update(animated_values(blocks).items() - played.items())
            edited = {block for block, _, _ in edits}
            set_quietly(stopped, animated_values(stage.stale, render.depsgraph))
            stop(stopped, [key for key, block in blocks.items() if block in edited])
            self._check_stored(stage, render, self._start(render), self._findings)

        edits: dict[Address, Value] = {}
        with staged(self._job, self._scope) as stage, Changes() as stopped:
            render(stage.layer, check)
            self._check_materials(may_unpose=False)
        return edits

    def run_on_copy(self) -> None:
        """Compares all but the stored pose. This plays simulations, and so spoils the scene."""
        with staged(self._job, self._scope) as stage, Changes() as stopped:
            render(
                stage.layer, partial(self._check_stopped, stage, stopped, self._findings.trial())
            )
        if self._options.clips == "scene" and has_unbaked_simulations(self._scope.scene):
            if self._options.modifiers == "render":
                show_render_settings()
            simulate(self._scope)
        with staged(self._job, self._scope) as stage:
            self._play_timeline(stage)

    def _start(self, render: Render) -> Comparison:
        file, depsgraph = self._file, render.depsgraph
        objects = match_objects(file, self._scope, depsgraph)
        scope = self._scope = replace(self._scope, prefab_instancers=self._note_prefabs(objects))
        empty = Comparison(
            file, self._options, scope, self._findings, objects, depsgraph, [], file.pose()
        )
        self._meshes = Meshes(empty)
        self._materials = Materials(self._meshes)
        return empty

    def _note_prefabs(self, objects: list[bpy.types.Object | None]) -> frozenset[bpy.types.Object]:
        instancers = set()
        for node, source in zip(self._file.nodes, objects, strict=True):
            if node.prefab and source and source.instance_collection:
                self.prefabs.append((source.instance_collection, node))
                instancers.add(source)
            elif node.prefab:
                self._findings.add(node.name, Fault("the file has a prefab that Blender does not"))
        return frozenset(instancers)

    def _read(
        self, render: Render, empty: Comparison, only: Collection[bpy.types.Object] | None
    ) -> Comparison:
        render.seek(self._scope.frame)
        return replace(empty, drawn=read_drawn(render.depsgraph, self._scope, only))

    def _check_stopped(
        self, stage: Stage, stopped: Changes, stored_findings: Findings, render: Render
    ) -> None:
        """Holds all animation on the stored frame until `stopped` ends, and plays the clips."""
        scene, frame = self._scope.scene, self._scope.frame
        render.seek(frame)
        empty = self._start(render)
        plans = clips.plan_clips(
            scene, self._options.clips, empty.objects, partial(_moved_by, empty)
        )
        set_quietly(stopped, animated_values(stage.stale, render.depsgraph))
        stop(stopped, animated_blocks())
        self._meshes.check_unposed(
            empty, partial(self._read, render, empty), partial(render.seek, frame)
        )
        self._check_stored(stage, render, empty, stored_findings)
        if self._options.clips != "none":
            with Changes() as changes:
                rendered = stage.layer.id_data.render
                changes.set(rendered, "frame_map_new", rendered.frame_map_old)
                self._tolerances = Tolerances(self._stored)
                self._timeline = self._playback(stage).play_clips(render, plans)

    def _check_stored(
        self, stage: Stage, render: Render, empty: Comparison, findings: Findings
    ) -> None:
        self._stored = replace(
            empty, drawn=stage.with_particles(self._read(render, empty, None).drawn)
        )
        stored = replace(self._stored, findings=findings)
        if self._options.frame is not None:
            # Unbaked bodies have no defined place on that frame, as a warning says.
            stored = replace(stored, ignored={body.name for body in stage.bodies})
        self._meshes.check(stored)
        for check in (*EVERY_POSE_CHECKS, *(STORED_POSE_CHECKS if stored.options.meshes else ())):
            check(stored)

    def _check_materials(self, may_unpose: bool) -> None:
        """Cycles cannot start until the render that gave the dependency graph has ended."""
        check_looks(self._stored, self._meshes.pairs, self._materials.images, self._job, may_unpose)
        check_world(self._stored, self._materials.images, self._job)
        self._materials.check(self._stored)

    def _play_timeline(self, stage: Stage) -> None:
        if self._timeline:
            render(stage.layer, partial(self._playback(stage).play, pairs=[self._timeline]))

    def _playback(self, stage: Stage) -> Playback:
        return Playback(self._stored, self._meshes, self._materials, self._tolerances, stage)


def _moved_by(stored: Comparison, name: str) -> list[bpy.types.Object]:
    """Lists the objects that the file's clip of this name changes."""
    if name not in stored.file.tables.names("clips"):
        return []
    clip = stored.file.clip(name)
    owners = (track.record for track in clip.value_tracks)
    nodes = [track.node for track in clip.tracks] + [
        node for node in owners if isinstance(node, Node)
    ]
    return list(dict.fromkeys(filter(None, (stored.objects[node.index] for node in nodes))))

"""Plans the clips of an export, and hands them to `cook` with the means to sample them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import bpy

from ...paw import model
from ...snapshot.clips import Animation, ClipOutline, Keep
from ..borrow.animation import animated_blocks
from ..borrow.changes import Changes
from ..job import Job
from ..materials import Shading
from ..objects.placements import Placement
from .dependencies import DependencyGraph, Geometry, Part, follows_time
from .drivers import drivers
from .frames import check_length
from .losses import (
    warn_of_camera_markers,
    warn_of_lost_values,
    warn_of_unbaked,
    warn_of_unplayed_actions,
)
from .nodes import AnimatedNodes, ChannelSet
from .outlines import clip_without_tracks
from .plans import ActionUse, ClipPlan, Planner
from .playback.pool import PlaybackScenes
from .signals import ClipSignals
from .simulations import Simulations
from .spare_actions import spare_object_actions
from .values import shaded_blocks, value_sources

_MOVING_KINDS = {"OBJECT", "KEY", "ARMATURE", "CAMERA", "LIGHT", "MESH", "CURVE", "LATTICE", "META"}
"""An action that only other kinds of data-block play is a clip only if it has tracks."""


class SceneAnimation:
    """The clips that the options ask for. Nothing is sampled until `play` or `cook` asks."""

    def __init__(
        self,
        job: Job,
        placements: Sequence[Placement],
        scene_graph: model.SceneGraph,
        shading: Shading,
        changes: Changes,
        may_move: bool,
    ) -> None:
        """Playback scenes are removed when `changes` ends. A still scene gets no plans."""
        self.plans: list[ClipPlan] = []
        self._objects = dict.fromkeys(placement.object for placement in placements)
        if not may_move:
            return
        animated, simulations = animated_blocks(), Simulations(job)
        self._job, self._animated, self._shading = job, animated, shading
        self._deformable = dict.fromkeys(filter(_may_deform, self._objects))
        lit = (scatter for scatter in scene_graph.scatters if scatter.light is not None)
        self._light_scatters = {placements[scatter.node].object for scatter in lit}
        warn_of_camera_markers(job)
        spares = spare_object_actions(self._objects) if job.options.clips == "actions" else {}
        nodes = AnimatedNodes(
            job, placements, scene_graph.nodes, scene_graph.transforms, spare_actions=spares
        )
        self._shaded = shaded_blocks(job, shading, animated)
        self._graph = graph = DependencyGraph(job, simulations, self._roots(nodes))
        self._timed = [part for part in graph.inputs if follows_time(part, simulations)]
        warn_of_unbaked(job, graph, self._objects)
        planner = Planner(job.scene, [block for block in animated if block in graph.inputs])
        if job.options.clips == "nla":
            self.plans, uses = planner.by_track(), planner.every_use()
        elif job.options.clips == "actions":
            self.plans = planner.by_action(
                [block for block in nodes.showing if _is_posable(block)], spares
            )
            uses = [use for plan in self.plans for use in plan.uses]
        else:
            uses = []
        self._nodes = replace(nodes, reset_channels=_bone_channels(uses))
        self._scenes = PlaybackScenes(self._nodes, graph, changes)
        if job.options.clips != "scene":
            warn_of_unplayed_actions(job, graph, planner, self.plans, animated)
        self._keep_timeline = self._timeline_rule()
        if self._keep_timeline:
            self.plans.append(planner.timeline(self.plans))

    @cached_property
    def changing_geometry(self) -> dict[bpy.types.Object, list[ClipPlan]]:
        """The exported objects whose geometry may change, with the clips in which it may."""
        found = defaultdict(list)
        for plan in self.plans:
            on_timeline = plan.mode == "scene"
            causes = [
                *(use.owner for use in plan.uses),
                *(self._timed if on_timeline else self._nodes.reset_channels),
            ]
            parts = self._graph.downstream(causes)
            for owner in (part.object for part in parts if isinstance(part, Geometry)):
                if owner in self._deformable and not self._graph.simulations.is_frozen(
                    owner, on_timeline
                ):
                    found[owner].append(plan)
        return dict(found)

    def can_play(self, owner: bpy.types.Object) -> bool:
        """Tells whether `play` takes the object, as it does every one that a clip may move."""
        return owner in self._graph.inputs

    def play(
        self, plan: ClipPlan, objects: Collection[bpy.types.Object], frames: Iterable[float]
    ) -> Iterator[dict[bpy.types.Object, bpy.types.Object]]:
        """Yields the evaluated stand-in of each object, with its geometry, at each of the frames.

        Asking for many objects at once is cheaper than asking for each. Meanwhile `depsgraph` holds
        their instances.
        """
        check_length(plan)
        parts = [
            Geometry(owner) if Geometry(owner) in self._graph.inputs else owner for owner in objects
        ]
        scene = self._scenes.holding(parts, plan.mode)
        scene.set_up(plan, parts)
        self.depsgraph = scene.depsgraph
        for frame in frames:
            scene.go_to(frame)
            yield {owner: scene.evaluated(owner) for owner in objects}

    def snapshot(self) -> Animation | None:
        """Returns the clips for `cook`, and warns of any animation that is in none of them."""
        if not self.plans:
            return None
        graph, nodes = self._graph, self._nodes
        keyed = (
            (use.owner, path)
            for plan in self.plans
            for use in plan.uses
            for path in use.curves.paths
        )
        blocks = (block for block in self._animated if block in graph.inputs)
        driven = ((block, curve.data_path) for block in blocks for curve in drivers(block))
        addresses = dict.fromkeys(
            address for address in chain(keyed, driven) if address[1].endswith("]")
        )
        sources = list(value_sources(nodes, self._shading, self._shaded, addresses))
        signals = ClipSignals(nodes, graph, self.plans, self._timed, sources, self._scenes)
        warn_of_lost_values(nodes, graph, self.plans, self._timed, sources, self._light_scatters)
        outlines = [
            ClipOutline(
                clip_without_tracks(self._job, plan), self._keep(plan), signals.idle_holders(plan)
            )
            for plan in self.plans
        ]
        return Animation(outlines, signals)

    def _roots(self, nodes: AnimatedNodes) -> Iterator[Part]:
        """Yields the parts whose changes would show in the file, even if no track can hold them."""
        for block, own_nodes in nodes.showing.items():
            yield block
            if not isinstance(block, bpy.types.Object):
                yield from (nodes.placements[node].object for node in own_nodes)
            elif block.pose and self._job.options.root_motion:  # Travel is measured in the world.
                armatures = (node for node in own_nodes if not nodes.placements[node].bone)
                above = chain.from_iterable(map(nodes.ancestors, armatures))
                yield from (nodes.placements[node].object for node in above)
        yield from map(Geometry, self._deformable)
        if self._job.scene.animation_data:
            yield self._job.scene
        yield from self._shaded
        yield from (block for block in self._animated if block in nodes.using)

    def _timeline_rule(self) -> Keep | None:
        """Tells when the timeline is a clip. Beside other clips, it holds what they cannot."""
        if self._job.options.clips == "scene":
            return Keep.ALWAYS
        # What a driver moves by the frame is in every other clip, if there is one.
        timeline_only = [part for part in self._timed if not isinstance(part, bpy.types.ID)]
        moved = self._graph.downstream(timeline_only if self.plans else self._timed)
        if any(part in self._nodes.showing or part in self._animated for part in moved):
            return Keep.IF_IT_HAS_TRACKS
        deforms = any(isinstance(part, Geometry) for part in self._graph.downstream(self._timed))
        return Keep.IF_IT_DEFORMS if deforms else None

    def _keep(self, plan: ClipPlan) -> Keep:
        if plan.mode == "scene" and self._keep_timeline:
            return self._keep_timeline
        moves = any(use.owner.id_type in _MOVING_KINDS for use in plan.uses)
        return Keep.ALWAYS if moves else Keep.IF_IT_HAS_TRACKS


def _may_deform(owner: bpy.types.Object) -> bool:
    """Tells whether the object can change by more than relative shape keys on a mesh of faces."""
    if owner.type != "MESH":
        return owner.type not in {"ARMATURE", "CAMERA", "EMPTY", "LATTICE", "LIGHT"}
    if owner.modifiers or owner.instance_type != "NONE" or owner.parent_type == "ARMATURE":
        return True
    keys = owner.data.shape_keys
    has_other_keys = keys and not (keys.use_relative and owner.data.polygons)
    return bool(owner.data.animation_data or has_other_keys)


def _is_posable(block: bpy.types.ID) -> bool:
    return isinstance(block, bpy.types.Key) or bool(getattr(block, "pose", None))


def _bone_channels(uses: Iterable[ActionUse]) -> dict[bpy.types.ID, ChannelSet]:
    """Returns the channels that the actions key on each rig."""
    rigs: dict[bpy.types.ID, ChannelSet] = {}
    for use in uses:
        if getattr(use.owner, "pose", None):
            channels = rigs.setdefault(use.owner, {})
            for path, curves in use.curves.paths.items():
                channels.setdefault(path, set()).update(curves)
    return rigs

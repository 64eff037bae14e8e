"""Samples each clip in the cheapest way that is exact, as the key fitter asks for it."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain
from typing import TypeVar

import bpy
import numpy as np

from ...paw.track_kinds import Holder
from ...snapshot.clips import IDLE
from ...snapshot.signals import Signal, Source
from ..links import constraints
from .curves.bindings import brightens_with_size, read_bindings
from .curves.sampler import CurveSampler
from .dependencies import DependencyGraph, Part, RigidBodyWorld
from .drivers import drivers
from .frames import check_length, playback_frames, shared_key_frames
from .nodes import AnimatedNodes
from .plans import ClipPlan, Mode
from .playback.needed_curves import with_needed_curves
from .playback.pool import PlaybackScenes
from .playback.recording import MatrixSplitter, Recording
from .playback.sampler import PlaybackSampler
from .playback.scene import PlaybackScene
from .root_motion import Rig, rigs_of
from .sampling_plan import SamplingPlan, SamplingPlanner
from .values import ValueSource

_BATCH = 1 << 14
"""So many frames times rows are fitted together. More would only take memory."""

_PLAYED_ROWS = 30
"""A played node counts as so many rows in a batch, since going back to its clip takes time too."""

Item = TypeVar("Item")


class ClipSignals:
    """The `SignalSource` of an export."""

    def __init__(
        self,
        nodes: AnimatedNodes,
        graph: DependencyGraph,
        plans: Sequence[ClipPlan],
        timed: Sequence[Part],
        sources: Iterable[ValueSource],
        scenes: PlaybackScenes,
    ) -> None:
        """`timed` is what follows the time without an action."""
        self._nodes, self._graph, self._scenes, self._timed = nodes, graph, scenes, set(timed)
        self._is_solved, self._scene = cache(_is_solved), cache(self._open_scene)
        # Geometry and rigid bodies follow the time only in the timeline's clip.
        driven = [part for part in timed if isinstance(part, bpy.types.ID)]
        changed = [
            graph.downstream(
                [*(use.owner for use in plan.uses), *(timed if plan.mode == "scene" else driven)]
            )
            for plan in plans
        ]
        shown = list(map(self._shown, changed))
        reset = self._shown(graph.downstream(nodes.reset_channels))
        self._bindings = read_bindings(nodes, dict.fromkeys(chain(reset, *shown)))
        self._sources: dict[Part, list[ValueSource]] = {}
        for source in sources:
            self._sources.setdefault(source.block, []).append(source)
        self._samplings = [
            self._sampling_plan(plan, parts, blocks + reset if plan.mode == "scene" else blocks)
            for plan, parts, blocks in zip(plans, changed, shown, strict=True)
        ]
        frame = nodes.job.frame
        idle = ClipPlan(IDLE, "", plans[0].mode, frame, frame)
        left = [block for block in reset if not all(block in own.blocks for own in self._samplings)]
        self._idle = SamplingPlanner(nodes, self._bindings, idle, {}).sampling_plan(left)

    def idle_holders(self, plan: ClipPlan) -> frozenset[tuple[int, Holder]]:
        """Returns the values of the idle clip that this clip leaves alone."""
        sampled = self._samplings[plan.index].blocks
        return frozenset().union(
            *(holders for block, holders in self._idle_holders.items() if block not in sampled)
        )

    def signals(self, clips: Container[int]) -> Iterator[list[Signal]]:
        samplings = [sampling for sampling in self._samplings if sampling.plan.index in clips]
        for batch in _batches([*samplings, self._idle], _size):
            signals = []
            for sampling in batch:
                self._report(sampling)
                signals += self._played(sampling) if sampling.played or sampling.sources else []
                signals += self._still_poses() if sampling is self._idle else []
            rows = [row for sampling in batch for row in sampling.rows]
            parts = _batches(rows, lambda row: row.plan.frame_count)
            yield signals + [CurveSampler(part).signal() for part in parts]
        self._scenes.close()

    def _sampling_plan(
        self, plan: ClipPlan, changed: Iterable[Part], shown: Iterable[bpy.types.ID]
    ) -> SamplingPlan:
        nodes, blocks = self._nodes, dict.fromkeys(shown)
        forced = defaultdict[bpy.types.ID, list[int]](list)
        if plan.mode == "scene":  # Curves know nothing of bodies, and put bones at rest.
            for block in (*nodes.reset_channels, *self._graph.simulations.bodies):
                forced[block] += nodes.showing.get(block, ())
        rigs = list(_travelling_rigs(nodes, plan, blocks)) if nodes.job.options.root_motion else []
        for rig in rigs:
            forced[nodes.placements[rig.armature].object] += rig.armature, *rig.tops
        sources = [
            source
            for part in changed
            for source in self._sources.get(part, ())
            if source.changes_in(plan)
        ]
        sampling = SamplingPlanner(nodes, self._bindings, plan, forced).sampling_plan(blocks)
        if sampling.blocks or sources:
            check_length(plan)
        return replace(sampling, sources=sources, rigs=rigs)

    def _shown(self, changed: Iterable[Part]) -> list[bpy.types.ID]:
        """Returns the data-blocks with nodes that change along with these parts."""
        blocks = [part for part in changed if isinstance(part, bpy.types.ID)]
        data = (block.data for block in blocks if isinstance(block, bpy.types.Object))
        lights = list(filter(brightens_with_size, data))
        return [block for block in dict.fromkeys(blocks + lights) if block in self._nodes.showing]

    def _report(self, sampling: SamplingPlan) -> None:
        if sampling is not self._idle:
            share = 0.4 + 0.3 * sampling.plan.index / len(self._samplings)
            self._nodes.job.progress(share, f"Sampling {sampling.plan.name}")

    def _played(self, sampling: SamplingPlan) -> list[Signal]:
        causes = set(self._graph.upstream(self._played_blocks([sampling])))
        plan = with_needed_curves(self._nodes, self._graph, sampling, causes)
        scene, report = self._scene(plan.mode), partial(self._report, sampling)
        sampler = PlaybackSampler(self._nodes, scene, replace(sampling, plan=plan), report)
        if plan.mode != "scene":
            causes.discard(RigidBodyWorld())
        solved = any(map(self._is_solved, self._graph.upstream(sampling.played)))
        frames = playback_frames(plan, not causes.isdisjoint(self._timed), solved)
        recording = Recording(sampler.play, frames)
        return recording.signals(
            shared_key_frames(plan), Source.SOLVED if solved else Source.PLAYED
        )

    def _played_blocks(self, samplings: Iterable[SamplingPlan]) -> list[Part]:
        """Returns the played data-blocks, and the objects through which they are evaluated."""
        nodes, blocks = self._nodes, list[Part]()
        for sampling in samplings:
            shown = [node for block in sampling.played for node in nodes.showing[block]]
            shown += (node for rig in sampling.rigs for node in rig.ancestors)
            blocks += *sampling.played, *(nodes.placements[node].object for node in shown)
            blocks += (source.block for source in sampling.sources)
        return list(dict.fromkeys(blocks))

    def _open_scene(self, mode: Mode) -> PlaybackScene:
        samplings = (own for own in (*self._samplings, self._idle) if own.plan.mode == mode)
        return self._scenes.holding(self._played_blocks(samplings), mode)

    @cached_property
    def _still_bones(self) -> list[int]:
        """The bones that are away from rest, on rigs that have no actions."""
        nodes, transforms = self._nodes, self._nodes.transforms
        posed = (transforms.local != transforms.rest).any(axis=(1, 2)).nonzero()[0].tolist()
        owners = ((node, nodes.placements[node].object) for node in posed)
        return [
            node
            for node, owner in owners
            if owner not in self._idle.blocks and owner not in nodes.reset_channels
        ]

    def _still_poses(self) -> list[Signal]:
        if not len(bones := np.array(self._still_bones, np.intp)):
            return []
        transforms = self._nodes.transforms
        splitter = MatrixSplitter(IDLE, bones, transforms.rest[bones], transforms.signs[bones])
        recording = Recording(lambda _: splitter.split(transforms.local[None, bones]), np.zeros(1))
        return recording.signals(np.zeros(0), Source.PLAYED)

    @cached_property
    def _idle_holders(self) -> dict[bpy.types.ID, frozenset[tuple[int, Holder]]]:
        nodes = self._nodes
        rigs = (nodes.placements[node].object for node in self._still_bones)
        return {
            block: frozenset((node, _holder(block)) for node in nodes.showing[block])
            for block in {*self._idle.blocks, *rigs}
        }


def _travelling_rigs(
    nodes: AnimatedNodes, plan: ClipPlan, changed: Iterable[bpy.types.ID]
) -> Iterator[Rig]:
    """Yields the rigs that the clip moves by more than their parents."""
    keyed = {use.owner for use in plan.uses}
    for owner in (block for block in changed if isinstance(block, bpy.types.Object)):
        if owner.pose and (owner in keyed or constraints(owner) or drivers(owner)):
            yield from rigs_of(nodes, owner)


def _holder(block: bpy.types.ID) -> Holder:
    if isinstance(block, bpy.types.Object):
        return Holder.OBJECT
    return Holder.SHAPE_KEYS if isinstance(block, bpy.types.Key) else Holder.DATA


def _batches(items: Iterable[Item], size: Callable[[Item], float]) -> Iterator[list[Item]]:
    batch, total = list[Item](), 0.0
    for item in items:
        if batch and total + size(item) > _BATCH:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch


def _size(sampling: SamplingPlan) -> float:
    played = sum(map(len, sampling.played.values())) + len(sampling.sources)
    rows = len(sampling.rows) + _PLAYED_ROWS * played
    return rows * sampling.plan.frame_count


def _is_solved(part: Part) -> bool:
    """Tells whether an iterative solver poses it."""
    active = constraints(part) if isinstance(part, bpy.types.Object) else ()
    return any(
        constraint.type in {"IK", "SPLINE_IK"} and not constraint.mute for constraint in active
    )

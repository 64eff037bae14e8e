"""Samples each plan in the cheapest way that is exact, and has its keys cooked."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain
from typing import TypeVar

import bpy
import numpy as np

from ...cook.clips import Cooked, TrackCook
from ...cook.clips.recording import MatrixSplitter, Recording
from ...cook.clips.shapes import Shapes
from ...cook.clips.signals import Signal, Source
from ...paw import model
from ...paw.enums import Motion
from ...report import Code
from ..borrow.changes import Changes
from .cast import Cast
from .dependencies import Graph, Part, acts, constraints
from .direct import Direct
from .feeds import read_feeds
from .plans import Plan
from .played import Played
from .routes import Route, Router
from .studio import Studio
from .timing import check_length, events, first_frames, main_keys

_PROPS = {"MATERIAL", "NODETREE", "PARTICLE", "SCENE", "TEXTURE", "WORLD"}
"""An action that only these kinds of data-block play is a clip only if it moves something."""

_BATCH = 1 << 14
"""Frames times rows that are worked on together. More would only take memory."""

_PLAYED_ROWS = 30
"""What a played node counts for in a batch, since going back to its clip takes time too."""

Item = TypeVar("Item")


class ClipReader:
    def __init__(
        self,
        cast: Cast,
        graph: Graph,
        shapes: Callable[[], Shapes],
        plans: Sequence[Plan],
        timed: list[Part],
    ) -> None:
        """`timed` is what follows the time in every clip, without an action."""
        self._cast, self._graph, self._shapes, self._timed = cast, graph, shapes, timed
        self._changes, self._solves = Changes(), cache(_solves)
        self._rate = cast.job.scene.render.fps / cast.job.scene.render.fps_base
        changed = [self._shown([*(cue.owner for cue in e.cues), *timed]) for e in plans]
        rested = self._shown(cast.rested)
        feeds = read_feeds(cast, dict.fromkeys(chain(rested, *changed)))
        self._routes = [Router(cast, feeds, n, e).route(changed[n]) for n, e in enumerate(plans)]
        for each in self._routes:
            if each.blocks:
                check_length(each.plan)
        # Nothing plays in this one. It samples what some clip leaves alone, whose rest may differ.
        frame = cast.job.frame // 1
        left = [e for e in rested if not all(e in route.blocks for route in self._routes)]
        self._idle = Router(cast, feeds, len(plans), Plan("", frame, frame)).route(left)

    def read(self) -> list[model.Clip]:
        cooked: dict[int, Cooked] = {}
        with self._changes:
            for batch in _batches([*self._routes, self._idle], _size):
                if signals := self._signals(batch):
                    cooked |= self._cook.cook(signals)
        held = cooked.get(self._idle.clip, Cooked()).tracks
        clips = (self._clip(e, cooked.get(e.clip, Cooked()), held) for e in self._routes)
        return [clip for clip in clips if clip]

    def _shown(self, changed: Iterable[Part]) -> list[bpy.types.ID]:
        parts = self._graph.downstream(changed)
        parts += [each.data for each in parts if _brightens_with_scale(each)]
        return [each for each in dict.fromkeys(parts) if each in self._cast.shown_by]

    def _signals(self, routes: Sequence[Route]) -> list[Signal]:
        signals = []
        for route in routes:
            self._report(route)
            signals += self._recorded(route) if route.played else []
            signals += self._posed() if route is self._idle else []
        rows = [row for route in routes for row in route.direct]
        parts = _batches(rows, lambda each: each.plan.frame_count)
        return signals + [Direct(each).signal() for each in parts]

    def _report(self, route: Route) -> None:
        if route is not self._idle:
            share = 0.4 + 0.3 * route.clip / len(self._routes)
            self._cast.job.progress(share, f"Sampling {route.plan.name}")

    def _recorded(self, route: Route) -> list[Signal]:
        sheared, report = self._cook.parts.sheared, partial(self._report, route)
        played = Played(self._cast, self._studio, route, sheared, report)
        causes = set(self._causes(route.played))
        plan = replace(route.plan, cues=[each for each in route.plan.cues if each.owner in causes])
        recording = Recording(played, first_frames(plan, not causes.isdisjoint(self._timed)))
        solved = any(map(self._solves, self._graph.upstream(route.played)))
        source = Source.SOLVED if solved else Source.PLAYED
        return recording.signals(route.clip, main_keys(plan), source)

    def _causes(self, blocks: Iterable[bpy.types.ID]) -> list[Part]:
        """All that Blender needs to play these."""
        cast, blocks = self._cast, list(blocks)
        owners = [cast.placements[node].object for each in blocks for node in cast.shown_by[each]]
        return self._graph.upstream([*blocks, *owners])

    def _posed(self) -> list[Signal]:
        """The bones that are away from rest on rigs that no clip changes."""
        cast, transforms = self._cast, self._cast.transforms
        known = {*self._idle.blocks, *cast.rested}
        posed = (transforms.local != transforms.rest).any(axis=(1, 2)).nonzero()[0].tolist()
        if not (posed := [node for node in posed if cast.placements[node].object not in known]):
            return []
        nodes = np.array(posed)
        split = MatrixSplitter(nodes, transforms.signs[nodes], self._cook.parts.sheared[nodes])
        recording = Recording(lambda _: split(transforms.local[None, nodes]), np.zeros(1))
        return recording.signals(self._idle.clip, np.zeros(0), Source.PLAYED)

    def _clip(self, route: Route, cooked: Cooked, held: list[model.Track]) -> model.Clip | None:
        """`held` has the keys of all that is away from rest when nothing plays."""
        job, plan = self._cast.job, route.plan
        acted = any(cue.owner.id_type not in _PROPS for cue in plan.cues)
        if not (acted or cooked.tracks or job.options.clips == "scene"):
            return None
        if cooked.unproven:
            text = (
                "something in it shakes between frames, so the clip is exact only on them. "
                "Smooth the noise or the constraint that causes it, or bake the action."
            )
            job.warnings.add(Code.APPROXIMATE_CLIP, plan.name, text, "action")
        left = [each for each in held if self._block_of(each) not in route.blocks]
        # An instancer's visibility reaches the nodes of other blocks, so both may have a track.
        tracks = {(each.node, each.motion, each.morph): each for each in left + cooked.tracks}
        duration, marks = (plan.end - plan.start) / self._rate, events(job.scene, plan, self._rate)
        ordered = [tracks[key] for key in sorted(tracks)]
        return model.Clip(plan.name, duration, self._rate, plan.start, ordered, marks)

    def _block_of(self, track: model.Track) -> bpy.types.ID:
        owner = self._cast.placements[track.node].object
        if track.motion is Motion.WEIGHT:
            return owner.data.shape_keys
        return owner.data if track.motion >= Motion.LENS else owner

    @cached_property
    def _cook(self) -> TrackCook:
        return TrackCook(self._shapes(), self._rate)

    @cached_property
    def _studio(self) -> Studio:
        blocks = dict.fromkeys(e for route in (*self._routes, self._idle) for e in route.played)
        return Studio(self._cast, self._graph, self._causes(blocks), self._changes)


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


def _size(route: Route) -> float:
    rows = len(route.direct) + _PLAYED_ROWS * sum(map(len, route.played.values()))
    return rows * route.plan.frame_count


def _brightens_with_scale(part: Part) -> bool:
    is_light = isinstance(part, bpy.types.Object) and part.type == "LIGHT"
    return is_light and not getattr(part.data, "normalize", True)


def _solves(part: Part) -> bool:
    found = constraints(part) if isinstance(part, bpy.types.Object) else ()
    return any(each.type in {"IK", "SPLINE_IK"} and not each.mute for each in filter(acts, found))

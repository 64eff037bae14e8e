"""Decides, node by node, whether a clip is read from its curves or played by Blender."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import bpy

from .cast import Cast
from .curves import Paths
from .direct import Row
from .feeds import Feeds, Relay
from .plans import Cue, Plan


@dataclass(frozen=True)
class Route:
    """How the data-blocks that a plan changes are sampled."""

    clip: int
    plan: Plan
    blocks: set[bpy.types.ID] = field(default_factory=set)
    """Whatever of these is neither direct nor played is at rest."""
    direct: list[Row] = field(default_factory=list)
    played: dict[bpy.types.ID, set[int]] = field(default_factory=dict)
    """The nodes of each."""
    blinking: list[bpy.types.Object] = field(default_factory=list)
    """The played objects whose visibility changes."""


class Router:
    """For one plan."""

    def __init__(
        self, cast: Cast, feeds: Mapping[bpy.types.ID, Feeds], clip: int, plan: Plan
    ) -> None:
        self._cast, self._feeds, self._clip, self._plan = cast, feeds, clip, plan
        self._cues: dict[bpy.types.ID, list[Cue]] = {}
        for cue in plan.cues:
            self._cues.setdefault(cue.owner, []).append(cue)
        self._played: dict[bpy.types.ID, set[int]] = {}

    def route(self, blocks: Iterable[bpy.types.ID]) -> Route:
        """`blocks` are those that the plan may change."""
        route = Route(self._clip, self._plan)
        for block in blocks:
            feeds = self._feeds[block]
            if block in self._cues or block in self._cast.rested or feeds.played or feeds.driven:
                route.blocks.add(block)
                route.direct.extend(self._rows(block))
                keyed = (cue.curves.paths for cue in self._cues.get(block, ()))
                if blinks := any("hide_render" in paths for paths in (feeds.driven, *keyed)):
                    route.blinking.append(block)
                if (played := self._played_nodes(block)) or blinks:
                    route.played[block] = played
        return route

    def _rows(self, block: bpy.types.ID) -> Iterator[Row]:
        feeds, paths, played = self._feeds[block], self._paths(block), self._played_nodes(block)
        for path in dict.fromkeys([*paths, *feeds.posed]):
            for feed in feeds.paths.get(path, ()):
                if feed.node not in played:
                    yield Row(self._clip, self._plan, feed, paths.get(path, {}))
        for each in () if played else feeds.relays:
            kept = self._feeds[each.rig].paths[each.path][0].kept[each.index]
            curve = self._paths(each.rig).get(each.path, {}).get(each.index)
            feed = replace(each.feed, kept=[kept])
            yield Row(self._clip, self._plan, feed, {0: curve} if curve else {})

    def _paths(self, block: bpy.types.ID) -> Paths:
        return self._cues[block][0].curves.paths if block in self._cues else {}

    def _played_nodes(self, block: bpy.types.ID) -> set[int]:
        if block not in self._played:
            feeds, cues = self._feeds[block], self._cues.get(block, [])
            mixed = len(cues) > 1 or not all(each.alone for each in cues)
            if mixed or not all(map(self._is_direct, feeds.relays)):
                self._played[block] = set(self._cast.shown_by[block])
            else:
                others = (each for each in self._paths(block) if each not in feeds.paths)
                self._played[block] = feeds.played.union(feeds.upset_by(others))
        return self._played[block]

    def _is_direct(self, relay: Relay) -> bool:
        found = self._feeds[relay.rig].paths.get(relay.path) if relay.rig in self._feeds else None
        return found is not None and found[0].node not in self._played_nodes(relay.rig)

"""Decides which clips there are, and what plays in each."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import bpy

from ..versions import Slot, action_slots, assigned, slot_curves, suits
from .curves import Curves, plays_in_strips

_MEMBER = re.compile(r'(pose\.bones|key_blocks)\["(?:[^"\\]|\\.)*"\]')


@dataclass(frozen=True)
class Cue:
    """One slot of an action on one data-block. A frame of the action is at `shift + scale * it`."""

    owner: bpy.types.ID
    action: bpy.types.Action
    slot: Slot
    curves: Curves
    alone: bool = True
    """Its curves give the values as they are: no strip, blend or remapping lies between."""
    scale: float = 1.0
    shift: float = 0.0
    span: tuple[float, float] = (-math.inf, math.inf)
    """Where it plays, in the clip's frames."""


@dataclass(frozen=True)
class Plan:
    name: str
    start: float
    end: float
    cues: Sequence[Cue] = ()
    on_timeline: bool = True
    """Its frames are the timeline's, so the timeline's markers belong to it."""

    @property
    def frame_count(self) -> float:
        return self.end - self.start + 1


class Planner:
    """Plans the clips of `owners`, the data-blocks with animation data that matter to the file."""

    def __init__(self, scene: bpy.types.Scene, owners: Sequence[bpy.types.ID]) -> None:
        self._scene, self._owners = scene, owners
        self.curves = cache(lambda action, slot: Curves(slot_curves(action, slot)))

    def by_action(self, wearers: Sequence[bpy.types.ID]) -> list[Plan]:
        """`wearers` are the rigs and shape keys that an action may fit without being assigned."""
        users: dict[bpy.types.Action, dict[bpy.types.ID, Slot]] = defaultdict(dict)
        for owner in self._owners:
            for action, slot in uses(owner):
                users[action].setdefault(owner, slot)
        active = {action for each in self._owners for action, _ in assigned(each.animation_data)}
        members = cache(_members)
        plans = []
        for action in bpy.data.actions:
            playing = users[action]
            for slot in action_slots(action):
                if slot not in playing.values():
                    free = [e for e in wearers if e not in playing and suits(action, slot, e)]
                    fitting = _fitting(self.curves(action, slot), {e: members(e) for e in free})
                    playing |= dict.fromkeys(fitting, slot)
            if cues := [self._cue(owner, action, slot) for owner, slot in playing.items()]:
                taken = action.library and bpy.data.actions[action.name] != action
                name = action.name_full if taken else action.name
                plans.append(Plan(name, *self._range(action, cues), cues, action in active))
        return plans

    def by_track(self) -> list[Plan]:
        cues: dict[str, list[Cue]] = defaultdict(list)
        spans: dict[str, list[float]] = defaultdict(list)
        for owner in self._owners:
            for track in owner.animation_data.nla_tracks:
                for strip in (each for each in track.strips if not each.mute):
                    spans[track.name] += strip.frame_start, strip.frame_end
                    found, lone = self._strip_cues(owner, [strip]), len(track.strips) == 1
                    cues[track.name] += [replace(e, alone=lone and _as_is(e, strip)) for e in found]
        return [_track_plan(name, (min(e), max(e)), cues[name]) for name, e in spans.items()]

    def timeline(self) -> Plan:
        scene, cues = self._scene, []
        for owner in self._owners:
            animation = owner.animation_data
            tracks = animation.nla_tracks[:] if animation.use_nla else []
            solo = [each for each in tracks if each.is_solo]
            for track in solo or (each for each in tracks if not each.mute):
                cues += self._strip_cues(owner, track.strips)
            alone = not tracks
            cues += [replace(self._cue(owner, *e), alone=alone) for e in assigned(animation)]
        stretch = scene.render.frame_map_new / scene.render.frame_map_old
        if stretch != 1:
            cues = [_stretched(cue, stretch) for cue in cues]
        return Plan(scene.name, scene.frame_start, scene.frame_end, cues)

    def every_use(self) -> list[Cue]:
        """Each action that is assigned anywhere, whether or not it plays."""
        return [self._cue(owner, *each) for owner in self._owners for each in uses(owner)]

    def _cue(self, owner: bpy.types.ID, action: bpy.types.Action, slot: Slot) -> Cue:
        return Cue(owner, action, slot, self.curves(action, slot))

    def _range(self, action: bpy.types.Action, cues: Sequence[Cue]) -> tuple[float, float]:
        start, end = action.frame_range
        keyless = start == end and not action.use_frame_range
        if keyless and any(each.modifiers for cue in cues for each in cue.curves.curves):
            return self._scene.frame_start, self._scene.frame_end  # Such a curve has no end.
        return start, max(start, end)

    def _strip_cues(self, owner: bpy.types.ID, strips: Iterable[bpy.types.NlaStrip]) -> list[Cue]:
        """One for each time that a strip repeats its action."""
        cues = []
        for strip in _flattened(strips, False):
            length = (strip.action_frame_end - strip.action_frame_start) * strip.scale
            scale = -strip.scale if strip.use_reverse else strip.scale
            origin = strip.action_frame_end if strip.use_reverse else strip.action_frame_start
            for played in assigned(strip):
                cue = replace(self._cue(owner, *played), alone=False, scale=scale)
                for start in (
                    strip.frame_start + length * n for n in range(math.ceil(strip.repeat))
                ):
                    span = start, min(start + length, strip.frame_end)
                    cues.append(replace(cue, shift=start - origin * scale, span=span))
        return cues


def uses(owner: bpy.types.ID) -> Iterator[tuple[bpy.types.Action, Slot]]:
    """The active action, then those of the strips from the lowest track up."""
    animation = owner.animation_data
    yield from assigned(animation)
    for track in animation.nla_tracks:
        for strip in _flattened(track.strips, True):
            yield from assigned(strip)


def _flattened(
    strips: Iterable[bpy.types.NlaStrip], muted_too: bool
) -> Iterator[bpy.types.NlaStrip]:
    for strip in strips:
        if muted_too or not strip.mute:
            yield from _flattened(strip.strips, muted_too) if strip.type == "META" else [strip]


def _as_is(cue: Cue, strip: bpy.types.NlaStrip) -> bool:
    """Whether a strip with nothing below it gives its curves' own values, while it lasts."""
    faded = strip.blend_in or strip.blend_out or strip.use_animated_influence
    retimed = (cue.scale, cue.shift, strip.repeat) != (1, 0, 1) or strip.use_animated_time
    # A strip resets the parts of a quaternion that it does not key.
    whole = all(len(e) == 4 for path, e in cue.curves.paths.items() if path.endswith("quaternion"))
    whole = whole and all(map(plays_in_strips, cue.curves.curves))
    replacing = strip.type == "CLIP" and strip.blend_type == "REPLACE"
    return replacing and whole and not (faded or retimed or strip.modifiers)


def _track_plan(name: str, span: tuple[float, float], cues: Iterable[Cue]) -> Plan:
    return Plan(name, *span, [replace(e, alone=e.alone and e.span == span) for e in cues])


def _stretched(cue: Cue, by: float) -> Cue:
    span = cue.span[0] * by, cue.span[1] * by
    return replace(cue, alone=False, scale=cue.scale * by, shift=cue.shift * by, span=span)


def member_path(collection: str, name: str) -> str:
    """How a curve's path names a bone or a shape key."""
    return f'{collection}["{bpy.utils.escape_identifier(name)}"]'


def _members(wearer: bpy.types.ID) -> set[str]:
    if isinstance(wearer, bpy.types.Key):
        return {member_path("key_blocks", each.name) for each in wearer.key_blocks}
    return {member_path("pose.bones", each.name) for each in wearer.data.bones}


def fits_any(curves: Curves, wearers: Iterable[bpy.types.ID]) -> bool:
    return bool(_fitting(curves, {each: _members(each) for each in wearers}))


def _fitting(curves: Curves, members: dict[bpy.types.ID, set[str]]) -> list[bpy.types.ID]:
    """Those that have the most of the bones or shape keys that the curves name, and over half."""
    named = {match[0] for path in curves.paths if (match := _MEMBER.match(path))}
    counts = {wearer: len(named & own) for wearer, own in members.items()}
    most = max(counts.values(), default=0)
    return [wearer for wearer, count in counts.items() if count == most > len(named) / 2]

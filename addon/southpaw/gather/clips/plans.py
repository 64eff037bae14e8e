"""Decides which clips there are, and what plays in each."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, cast

import bpy

from ..versions import Slot, action_slots, assigned, slot_curves, suits
from .curves.keys import SlotCurves, plays_in_strips
from .drivers import QUOTED_KEY

_MEMBER = re.compile(rf"(pose\.bones|key_blocks){QUOTED_KEY}")

Mode = Literal["actions", "nla", "scene"]

SpareActions = dict[bpy.types.Object, list[tuple[bpy.types.Action, Slot]]]
"""Actions that nothing plays, by the object to play them on."""


@dataclass(frozen=True)
class ActionUse:
    """One slot of an action on one data-block. Its frame f plays at `shift + scale * f`."""

    owner: bpy.types.ID
    action: bpy.types.Action
    slot: Slot
    curves: SlotCurves
    unmixed: bool = True
    """Whether its curves give the values as they are, with no strip, blend or remapping between."""
    scale: float = 1.0
    shift: float = 0.0
    span: tuple[float, float] = (-math.inf, math.inf)
    """Where it plays, in the clip's frames."""


@dataclass(frozen=True, eq=False)
class ClipPlan:
    """What plays in one clip, and between which of Blender's frames."""

    index: int
    name: str
    mode: Mode
    """Whether it plays one action, the NLA tracks of one name, or the timeline."""
    start: float
    end: float
    uses: Sequence[ActionUse] = ()
    on_timeline: bool = True
    """Whether its frames are the timeline's, so that the timeline's markers belong to it."""

    @property
    def frame_count(self) -> float:
        return self.end - self.start + 1


class Planner:
    """Plans the clips of `owners`, the data-blocks with animation data that matter to the file."""

    def __init__(self, scene: bpy.types.Scene, owners: Sequence[bpy.types.ID]) -> None:
        self._scene, self._owners = scene, owners
        self.curves = cache(
            lambda action, slot: SlotCurves.evaluated_among(slot_curves(action, slot))
        )

    def by_action(self, posables: Sequence[bpy.types.ID], spares: SpareActions) -> list[ClipPlan]:
        """`posables` are the rigs and shape keys that an action may fit without being assigned."""
        players: dict[bpy.types.Action, dict[bpy.types.ID, Slot]] = defaultdict(dict)
        own_actions = ((owner, assigned_actions(owner)) for owner in self._owners)
        for owner, pairs in (*own_actions, *spares.items()):
            for action, slot in pairs:
                players[action].setdefault(owner, slot)
        active = {action for owner in self._owners for action, _ in assigned(animation_of(owner))}
        members = cache(_members)
        plans: list[ClipPlan] = []
        for action in bpy.data.actions:
            playing = players[action]
            for slot in action_slots(action):
                if slot not in playing.values():
                    free = (block for block in posables if block not in playing)
                    suited = {block: members(block) for block in free if suits(action, slot, block)}
                    playing |= dict.fromkeys(_fitting(self.curves(action, slot), suited), slot)
            if uses := [self._use(owner, action, slot) for owner, slot in playing.items()]:
                taken = action.library and bpy.data.actions[action.name] != action
                name = action.name_full if taken else action.name
                start, end = self._range(action, uses)
                plans.append(
                    ClipPlan(len(plans), name, "actions", start, end, uses, action in active)
                )
        return plans

    def by_track(self) -> list[ClipPlan]:
        uses: dict[str, list[ActionUse]] = defaultdict(list)
        edges: dict[str, list[float]] = defaultdict(list)
        for owner in self._owners:
            for track in animation_of(owner).nla_tracks:
                for strip in (strip for strip in track.strips if not strip.mute):
                    edges[track.name] += strip.frame_start, strip.frame_end
                    uses[track.name] += [
                        replace(use, unmixed=len(track.strips) == 1 and _plays_as_is(use, strip))
                        for use in self._strip_uses(owner, [strip])
                    ]
        plans: list[ClipPlan] = []
        for name, frames in edges.items():
            span = min(frames), max(frames)
            own = [replace(use, unmixed=use.unmixed and use.span == span) for use in uses[name]]
            plans.append(ClipPlan(len(plans), name, "nla", *span, own))
        return plans

    def timeline(self, others: Sequence[ClipPlan]) -> ClipPlan:
        """Plans the timeline as it plays, as the clip after `others`."""
        scene, uses = self._scene, []
        for owner in self._owners:
            animation = animation_of(owner)
            tracks = animation.nla_tracks[:] if animation.use_nla else []
            solo = [track for track in tracks if track.is_solo]
            for track in solo or (track for track in tracks if not track.mute):
                uses += self._strip_uses(owner, track.strips)
            if animation.use_tweak_mode:  # The tweaked strip plays even on a muted track.
                strips = (strip for track in tracks for strip in track.strips)
                uses += self._strip_uses(owner, (strip for strip in strips if strip.active))
            for action, slot in assigned(animation):
                uses.append(replace(self._use(owner, action, slot), unmixed=not tracks))
        stretch = scene.render.frame_map_new / scene.render.frame_map_old
        if stretch != 1:
            uses = [_stretched(use, stretch) for use in uses]
        name, taken = scene.name, {plan.name for plan in others}
        while name in taken:
            name += " timeline"
        return ClipPlan(len(others), name, "scene", scene.frame_start, scene.frame_end, uses)

    def every_use(self) -> list[ActionUse]:
        """Returns each action that is assigned anywhere, whether or not it plays."""
        return [
            self._use(owner, *pair) for owner in self._owners for pair in assigned_actions(owner)
        ]

    def _use(self, owner: bpy.types.ID, action: bpy.types.Action, slot: Slot) -> ActionUse:
        return ActionUse(owner, action, slot, self.curves(action, slot))

    def _range(self, action: bpy.types.Action, uses: Sequence[ActionUse]) -> tuple[float, float]:
        start, end = action.frame_range[:]
        keyless = start == end and not action.use_frame_range
        if keyless and any(curve.modifiers for use in uses for curve in use.curves.curves):
            return self._scene.frame_start, self._scene.frame_end  # Such a curve has no end.
        return start, max(start, end)

    def _strip_uses(
        self, owner: bpy.types.ID, strips: Iterable[bpy.types.NlaStrip]
    ) -> list[ActionUse]:
        """Returns one use for each time that a strip repeats its action."""
        uses = []
        for strip in _flattened(strips, muted_too=False):
            length = (strip.action_frame_end - strip.action_frame_start) * strip.scale
            scale = -strip.scale if strip.use_reverse else strip.scale
            origin = strip.action_frame_end if strip.use_reverse else strip.action_frame_start
            for action, slot in assigned(strip):
                use = replace(self._use(owner, action, slot), unmixed=False, scale=scale)
                for repeat in range(math.ceil(strip.repeat)):
                    start = strip.frame_start + length * repeat
                    span = start, min(start + length, strip.frame_end)
                    uses.append(replace(use, shift=start - origin * scale, span=span))
        return uses


def animation_of(owner: bpy.types.ID) -> bpy.types.AnimData:
    """Every kind of data-block that can be animated has this, though their common class has not."""
    return cast(bpy.types.AnimData, cast(bpy.types.Object, owner).animation_data)


def assigned_actions(owner: bpy.types.ID) -> Iterator[tuple[bpy.types.Action, Slot]]:
    """Yields the active action, and then those of the strips from the lowest track up."""
    animation = animation_of(owner)
    yield from assigned(animation)
    for track in animation.nla_tracks:
        for strip in _flattened(track.strips, muted_too=True):
            yield from assigned(strip)


def _flattened(
    strips: Iterable[bpy.types.NlaStrip], muted_too: bool
) -> Iterator[bpy.types.NlaStrip]:
    for strip in strips:
        if muted_too or not strip.mute:
            yield from _flattened(strip.strips, muted_too) if strip.type == "META" else [strip]


def _plays_as_is(use: ActionUse, strip: bpy.types.NlaStrip) -> bool:
    """Tells whether a strip with nothing below it gives its curves' own values, while it lasts."""
    faded = strip.blend_in or strip.blend_out or strip.use_animated_influence
    retimed = (use.scale, use.shift, strip.repeat) != (1, 0, 1) or strip.use_animated_time
    # A strip resets the parts of a quaternion that it does not key.
    quaternions = (
        curves for path, curves in use.curves.paths.items() if path.endswith("quaternion")
    )
    whole = all(len(curves) == 4 for curves in quaternions)
    whole = whole and all(map(plays_in_strips, use.curves.curves))
    replacing = strip.type == "CLIP" and strip.blend_type == "REPLACE"
    return replacing and whole and not (faded or retimed or strip.modifiers)


def _stretched(use: ActionUse, factor: float) -> ActionUse:
    span = use.span[0] * factor, use.span[1] * factor
    return replace(
        use, unmixed=False, scale=use.scale * factor, shift=use.shift * factor, span=span
    )


def member_path(collection: str, name: str) -> str:
    """Returns the data path of a bone or a shape key."""
    return f'{collection}["{bpy.utils.escape_identifier(name)}"]'


def _members(posable: bpy.types.ID) -> set[str]:
    if isinstance(posable, bpy.types.Key):
        return {member_path("key_blocks", key.name) for key in posable.key_blocks}
    assert isinstance(posable, bpy.types.Object)
    return {member_path("pose.bones", bone.name) for bone in posable.data.bones}


def fits_any(curves: SlotCurves, posables: Iterable[bpy.types.ID]) -> bool:
    return bool(_fitting(curves, {block: _members(block) for block in posables}))


def _fitting(curves: SlotCurves, members: dict[bpy.types.ID, set[str]]) -> list[bpy.types.ID]:
    """Returns the blocks with the most of the bones or shape keys that are keyed, if over half."""
    named = {match[0] for path in curves.paths if (match := _MEMBER.match(path))}
    counts = {block: len(named & own) for block, own in members.items()}
    most = max(counts.values(), default=0)
    return [block for block, count in counts.items() if count == most > len(named) / 2]

"""Starts and stops actions, the same with slots (from Blender 4.4) and without."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import cast

import bpy

from ...gather import versions
from ...gather.borrow.changes import Changes


@dataclass(frozen=True)
class SlottedAction:
    """What one data-block plays of an action."""

    action: bpy.types.Action
    slot: versions.Slot

    @property
    def curves(self) -> list[bpy.types.FCurve]:
        return versions.slot_curves(self.action, self.slot)

    @property
    def playing(self) -> list[bpy.types.FCurve]:
        """The curves that have an effect. Before slots, a muted group also silences a curve."""
        unmuted = [curve for curve in self.curves if not curve.mute and not curve.is_empty]
        if versions.HAS_SLOTS:
            return unmuted
        return [
            curve for curve in unmuted if curve.is_valid and not (curve.group and curve.group.mute)
        ]


def animation_of(block: bpy.types.ID) -> bpy.types.AnimData:
    """The stubs of bpy give animation data only to each kind of data-block, and not to `ID`."""
    return cast(bpy.types.AnimData, cast(bpy.types.Object, block).animation_data)


def slots_of(action: bpy.types.Action) -> list[SlottedAction]:
    return [SlottedAction(action, slot) for slot in versions.action_slots(action)]


def played_by(block: bpy.types.ID) -> list[SlottedAction]:
    """Lists its active action and then those of its strips, lowest track first."""
    animation = animation_of(block)
    strips = (strip for track in animation.nla_tracks for strip in _leaves(track.strips))
    return [
        SlottedAction(*found) for user in (animation, *strips) for found in versions.assigned(user)
    ]


def _leaves(strips: Iterable[bpy.types.NlaStrip]) -> Iterator[bpy.types.NlaStrip]:
    for strip in strips:
        yield from _leaves(strip.strips) if strip.type == "META" else [strip]


def stop(changes: Changes, blocks: Iterable[bpy.types.ID]) -> None:
    """Their keyed values stay as they are now, on any frame. Drivers still run."""
    for block in blocks:
        animation = animation_of(block)
        if animation.action or animation.nla_tracks:
            changes.set(animation, "use_tweak_mode", False)
            changes.set(animation, "use_nla", False)
            activate(changes, block, None)


def activate(changes: Changes, block: bpy.types.ID, played: SlottedAction | None) -> None:
    """Makes this the active action."""
    if not animation_of(block):
        changes.callback(block.animation_data_clear)
    block.animation_data_create()
    animation = animation_of(block)
    if versions.HAS_SLOTS:
        changes.keep(animation, "last_slot_identifier")
    action, slot = animation.action, getattr(animation, "action_slot", None)
    changes.callback(_set_action, animation, SlottedAction(action, slot) if action else None)
    _set_action(animation, played)


def _set_action(animation: bpy.types.AnimData, played: SlottedAction | None) -> None:
    if played:
        versions.assign(animation, played.action, played.slot)
    else:
        animation.action = None

"""Actions on data-blocks, the same with slots (from Blender 4.4) and without."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from .changes import Changes, data_blocks
from .scope import Scope

HAS_SLOTS = bpy.app.version >= (4, 4)


@dataclass(frozen=True)
class Part:
    """What one data-block plays of an action."""

    action: bpy.types.Action
    slot: Any = None

    @property
    def curves(self) -> list[bpy.types.FCurve]:
        if not HAS_SLOTS:
            return self.action.fcurves[:]
        strips = (strip for layer in self.action.layers for strip in layer.strips)
        bags = (strip.channelbag(self.slot) for strip in strips)
        return [curve for bag in bags if bag for curve in bag.fcurves]

    @property
    def playing(self) -> list[bpy.types.FCurve]:
        """Before slots, a muted group or a missing property also silences a curve."""
        unmuted = [each for each in self.curves if not each.mute]
        return [e for e in unmuted if HAS_SLOTS or (e.is_valid and not (e.group and e.group.mute))]


def parts_of(action: bpy.types.Action) -> list[Part]:
    return [Part(action, slot) for slot in action.slots] if HAS_SLOTS else [Part(action)]


def animated() -> list[bpy.types.ID]:
    return [block for block in data_blocks() if getattr(block, "animation_data", None)]


def played_by(block: bpy.types.ID) -> list[Part]:
    """Its active action and then those of its strips, lowest track first."""
    animation = block.animation_data
    strips = (strip for track in animation.nla_tracks for strip in _leaves(track.strips))
    return [
        Part(each.action, getattr(each, "action_slot", None))
        for each in (animation, *strips)
        if each.action and (not HAS_SLOTS or each.action_slot)
    ]


def _leaves(strips: Iterable[bpy.types.NlaStrip]) -> Iterator[bpy.types.NlaStrip]:
    for strip in strips:
        yield from _leaves(strip.strips) if strip.type == "META" else [strip]


def catch_up(changes: Changes, scope: Scope) -> None:
    """Brings what viewports leave out to the current frame. Edits since the last key stay."""
    scene, layer, blocks = scope.scene, scope.layer, animated()
    _keep_keyed_values(changes, blocks)
    changes.callback(layer.update)
    with Changes() as edits:
        _keep_keyed_values(edits, [each for each in blocks if _is_evaluated(each, layer)])
        scope.bring_into_view(changes)
        for block in (*bpy.data.collections, *bpy.data.objects):
            changes.set(block, "hide_viewport", False)
        layer.update()
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


def _keep_keyed_values(changes: Changes, blocks: Iterable[bpy.types.ID]) -> None:
    for block in blocks:
        changes.keep_keyed(block, (curve for part in played_by(block) for curve in part.curves))


def _is_evaluated(block: bpy.types.ID, layer: bpy.types.ViewLayer) -> bool:
    return block.evaluated_get(layer.depsgraph).is_evaluated


def leave_tweak_mode(changes: Changes) -> None:
    for block in animated():
        changes.set(block.animation_data, "use_tweak_mode", False)


def stop_all(changes: Changes) -> None:
    """Every keyed value stays as it is now, on any frame. Drivers still run."""
    leave_tweak_mode(changes)
    for block in animated():
        changes.set(block.animation_data, "use_nla", False)
        assign(changes, block, None)


def assign(changes: Changes, block: bpy.types.ID, part: Part | None) -> None:
    """Makes this the active action."""
    if block.animation_data is None:
        changes.callback(block.animation_data_clear)
    animation = block.animation_data_create()
    if HAS_SLOTS:
        changes.keep(animation, "last_slot_identifier")
        changes.keep(animation, "action_slot")
    changes.callback(_set_action, animation, animation.action)
    _set_action(animation, part and part.action)
    if HAS_SLOTS and part:
        animation.action_slot = part.slot


def _set_action(animation: bpy.types.AnimData, action: bpy.types.Action | None) -> None:
    """Without slots an action is for one type of data-block, but a newer file can mix them."""
    with Changes() as changes:
        if action and not HAS_SLOTS and action.id_root:
            changes.set(action, "id_root", animation.id_data.id_type)
        animation.action = action

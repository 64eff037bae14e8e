"""Has the copies in a playback scene play one action, or the NLA tracks of one name, alone."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import compress

import bpy

from ...borrow.copies import Copies
from ...versions import Slot, action_slots, assign, slot_curves
from ..curves.keys import SlotCurves
from ..nodes import REST, ChannelSet
from ..plans import ActionUse, ClipPlan
from .copying import CopiedParts

_FEW_CURVES = 50
"""Muting so few curves does not pay for copying their action."""


class ActionSwitcher:
    """Assigns the actions or tracks of one clip after another to the copies."""

    def __init__(
        self, parts: CopiedParts, copies: Copies, reset_channels: Mapping[bpy.types.ID, ChannelSet]
    ) -> None:
        """Takes all actions and strips off the copies, and puts the bones that they key at rest."""
        self._parts, self._copies = parts, copies
        self._playing: list[bpy.types.ID] = []
        self._lean_actions: dict[SlotCurves, tuple[bpy.types.Action, Slot]] = {}
        for original, copy in parts.copies.items():
            _stop(copy)
            if isinstance(copy, bpy.types.Object) and original in reset_channels:
                _put_at_rest(copy, reset_channels[original])

    def switch_to(self, plan: ClipPlan) -> None:
        for copy in self._playing:
            _stop(copy)
            copy.update_tag()  # Its evaluated values go back to those of the copy.
        uses = {self._parts[use.owner]: use for use in plan.uses if use.owner in self._parts.copies}
        self._playing = list(uses)
        for copy, use in uses.items():
            animation = copy.animation_data_create()
            assert animation
            if plan.mode == "actions":
                assign(animation, *self._lean_action(use))
            else:
                # Setting the action has Blender notice the tracks, which unmuting them does not.
                animation.use_nla, animation.action = True, None
                for track in animation.nla_tracks:
                    if track.is_solo:
                        track.is_solo = False
                    track.mute = track.name != plan.name
            copy.update_tag()

    def _lean_action(self, use: ActionUse) -> tuple[bpy.types.Action, Slot]:
        """Mutes, in a copy, the curves that are not needed or only hold a bone at rest."""
        if use.curves not in self._lean_actions:
            action, slot = use.action, use.slot
            moving = set(_channels(use)).difference(_resting_channels(use))
            if len(slot_curves(action, slot)) - len(moving) > _FEW_CURVES:
                action = self._copies.block(use.action)
                slot = action_slots(action)[action_slots(use.action).index(use.slot)]
                for curve in slot_curves(action, slot):
                    if (curve.data_path, curve.array_index) not in moving:
                        curve.mute = True
            self._lean_actions[use.curves] = action, slot
        return self._lean_actions[use.curves]


def _channels(use: ActionUse) -> Iterator[tuple[str, int]]:
    return ((path, index) for path, curves in use.curves.paths.items() for index in curves)


def _resting_channels(use: ActionUse) -> Iterator[tuple[str, int]]:
    keys, paths = use.curves.keys, use.curves.paths
    is_level = keys.level
    channels = compress(_channels(use), is_level)
    values = keys.values[keys.curves.searchsorted(is_level.nonzero()[0])].tolist()
    for (path, index), value in zip(channels, values, strict=True):
        bone_path, _, name = path.rpartition(".")
        # A change of rotation mode writes to the channels, which their curves must undo.
        is_plain_bone = bone_path.startswith("pose.") and f"{bone_path}.rotation_mode" not in paths
        if is_plain_bone and REST.get(name, ())[index : index + 1] == (value,):
            yield path, index


def _stop(copy: bpy.types.ID) -> None:
    if animation := getattr(copy, "animation_data", None):
        animation.use_tweak_mode = animation.use_nla = False
        animation.action = None


def _put_at_rest(rig: bpy.types.Object, channels: ChannelSet) -> None:
    rig.data.pose_position = "POSE"
    for path, indices in channels.items():
        bone_path, _, name = path.rpartition(".")
        if name in REST and bone_path.startswith("pose."):
            with suppress(ValueError, IndexError):  # The action may name bones that are gone.
                values = getattr(rig.path_resolve(bone_path), name)
                for index in sorted(indices):
                    values[index] = REST[name][index]

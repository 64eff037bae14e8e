"""Finds the object that a spare action was made for, such as a door's Open beside its Close."""

from collections.abc import Container, Sequence

import bpy

from ..versions import Slot, action_slots, slot_curves, suits
from .drivers import path_exists
from .plans import SpareActions, assigned_actions


def spare_object_actions(exported: Container[bpy.types.Object]) -> SpareActions:
    """Returns each slot that only a fake user keeps, and that only one object can be meant by."""
    found: SpareActions = {}
    for action in bpy.data.actions:
        for slot in action_slots(action) if action.use_fake_user and action.users == 1 else ():
            paths = {curve.data_path for curve in slot_curves(action, slot)}
            if paths and not any(path.startswith("pose.") for path in paths):
                objects = [owner for owner in bpy.data.objects if suits(action, slot, owner)]
                meant = _narrowed(objects, action, slot, paths) if len(objects) > 1 else objects
                if len(meant) == 1 and all(path_exists(meant[0], path) for path in paths):
                    found.setdefault(meant[0], []).append((action, slot))
    return {owner: spares for owner, spares in found.items() if owner in exported}


def _narrowed(
    objects: Sequence[bpy.types.Object], action: bpy.types.Action, slot: Slot, paths: set[str]
) -> list[bpy.types.Object]:
    """Blender names a new slot, or before 4.4 a new action, after the object that it animates."""
    name = slot.name_display if slot else action.name.rpartition("Action")[0]
    if named := [owner for owner in objects if owner.name == name]:
        return named
    alike = []
    for owner in (owner for owner in objects if owner.animation_data):
        own = (pair for pair in assigned_actions(owner) if not slot or pair[1].name_display == name)
        if any(curve.data_path in paths for pair in own for curve in slot_curves(*pair)):
            alike.append(owner)
    return alike

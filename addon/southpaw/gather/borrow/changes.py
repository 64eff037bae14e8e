"""Temporary changes to Blender's data, undone in reverse order however the export ends."""

from collections.abc import Container, Iterable
from contextlib import ExitStack
from typing import Any

import bpy

from ..job import Job


class Changes(ExitStack[None]):
    """A context that undoes what was done through it."""

    def set(self, owner: Any, name: str, value: Any) -> None:
        """Sets a scalar or pointer property. An equal value is left, so nothing is re-evaluated."""
        if (before := getattr(owner, name)) != value:
            self.callback(setattr, owner, name, before)
            setattr(owner, name, value)

    def link(self, job: Job, objects: Iterable[bpy.types.Object]) -> None:
        """Puts objects into the view layer, in a collection of their own."""
        if not (objects := list(objects)):
            return
        collection = bpy.data.collections.new("Southpaw")
        self.callback(bpy.data.collections.remove, collection)
        job.scene.collection.children.link(collection)
        for each in objects:
            collection.objects.link(each)

    def keep_selection(self) -> None:
        """Selects again whatever is selected now. Hiding an object deselects it."""
        for scene in bpy.data.scenes:
            for layer in scene.view_layers:
                self.callback(_select, layer, list(layer.objects.selected))


def detached_copy(
    job: Job, owner: bpy.types.Object, modifiers: Container[bpy.types.Modifier]
) -> bpy.types.Object:
    """A copy with only these of the owner's modifiers. Remove no others from it.

    A plain copy of a rigid body would join the user's simulation and clear its cache, so its
    evaluated object is copied. That crashes Blender if the owner is in Edit Mode.
    """
    simulated = owner.rigid_body or owner.rigid_body_constraint
    copy = (owner.evaluated_get(job.evaluate()) if simulated else owner).copy()
    for original, copied in zip(owner.modifiers[:], copy.modifiers[:], strict=True):
        if original not in modifiers:
            copy.modifiers.remove(copied)
    if simulated and owner.data:  # Last, as removing a modifier brings back the evaluated data.
        copy.data = owner.data
    return copy


def _select(layer: bpy.types.ViewLayer, objects: list[bpy.types.Object]) -> None:
    for each in objects:
        if not each.select_get(view_layer=layer):
            each.select_set(True, view_layer=layer)

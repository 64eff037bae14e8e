"""Temporary changes to Blender's data, undone in reverse order however the export ends."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import bpy

from ..job import Job

_EVALUATION_HANDLERS = ("frame_change", "render", "depsgraph_update")


class Changes(ExitStack[bool | None]):
    """A context that undoes what was done through it."""

    def set(self, owner: object, name: str, value: object) -> None:
        """Assigns a property, unless it has this value. That tags the owner as edited."""
        if plain_value(getattr(owner, name)) != value:
            self.keep(owner, name)
            setattr(owner, name, value)

    def keep(self, owner: object, name: str) -> None:
        """Gives a property back the value that it has now, if it then has another."""
        self.callback(_restore, owner, name, plain_value(getattr(owner, name)))

    def link(self, job: Job, objects: Iterable[bpy.types.Object]) -> None:
        """Puts objects into the job's view layer, in a collection of their own."""
        if objects := list(objects):
            job.evaluated_scene.collection.children.link(self.collection(objects))

    def collection(self, objects: Iterable[bpy.types.Object]) -> bpy.types.Collection:
        """Returns a new collection of these objects, which is in no scene."""
        collection = bpy.data.collections.new("Southpaw")
        self.callback(sync_view_layers)
        self.callback(bpy.data.collections.remove, collection)
        for member in objects:
            collection.objects.link(member)
        return collection

    def keep_selection(self) -> None:
        """Selects again whatever is selected now. Hiding an object deselects it."""
        for scene in bpy.data.scenes:
            for layer in scene.view_layers:
                self.callback(_select, layer, list(layer.objects.selected))


def without_handlers(changes: Changes) -> None:
    """Keeps scripts from hearing of frames, renders and evaluations until `changes` ends."""
    for name in dir(bpy.app.handlers):
        if name.startswith(_EVALUATION_HANDLERS):
            handlers = getattr(bpy.app.handlers, name)
            changes.callback(handlers.extend, handlers[:])
            handlers.clear()


def sync_view_layers() -> None:
    """Has each view layer drop the objects that are gone, as asking for its active one does."""
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            _ = layer.objects.active


def plain_value(value: Any) -> Any:
    """Returns a property's value with arrays copied, as Blender's own go on changing with it."""
    is_array = hasattr(value, "__len__") and not isinstance(value, str | set | bpy.types.bpy_struct)
    return [plain_value(member) for member in value] if is_array else value


def _restore(owner: object, name: str, value: object) -> None:
    if plain_value(getattr(owner, name)) != value:
        setattr(owner, name, value)


def _select(layer: bpy.types.ViewLayer, objects: list[bpy.types.Object]) -> None:
    for selected in objects:
        if not selected.select_get(view_layer=layer):
            selected.select_set(True, view_layer=layer)

"""The part of Blender's data that the options ask for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from ...errors import UsageError, not_found
from ...options import Options
from .changes import Changes
from .space import Space


@dataclass(frozen=True)
class Scope:
    scene: bpy.types.Scene
    layer: bpy.types.ViewLayer
    space: Space
    collection: bpy.types.Collection | None
    objects: set[bpy.types.Object] | None
    """Those whose rendering counts, with their instances; None for all."""

    @staticmethod
    def of(options: Options) -> "Scope":
        scene, layer = bpy.context.scene, bpy.context.view_layer
        if options.scene and options.scene != scene.name:
            scene = _named(bpy.data.scenes, "scene", options.scene)
            layer = next((each for each in scene.view_layers if each.use), scene.view_layers[0])
        collection, objects, origin = None, None, (0, 0, 0)
        if options.collection:
            collection = _named(bpy.data.collections, "collection", options.collection)
            root = _branch(layer.layer_collection, collection) or collection
            objects, origin = set(_rendered(root)), collection.instance_offset
        if options.selection:
            selected = set(layer.objects.selected)
            objects = selected if objects is None else objects & selected
        return Scope(scene, layer, Space.of(scene, options, origin), collection, objects)

    def bring_into_view(self, changes: Changes) -> None:
        """The collection is rendered even if it is excluded, or in no scene at all."""
        if self.collection:
            holder = bpy.data.collections.new("Southpaw")
            changes.callback(bpy.data.collections.remove, holder)
            self.scene.collection.children.link(holder)
            for each in self.objects or ():
                holder.objects.link(each)


def _named(blocks: Any, what: str, name: str) -> Any:
    if name not in blocks:
        raise UsageError(not_found(what, name, blocks.keys()))
    return blocks[name]


def _branch(layer: bpy.types.LayerCollection, collection: bpy.types.Collection) -> Any:
    if layer.collection == collection and not layer.exclude:
        return layer
    return next(filter(None, (_branch(child, collection) for child in layer.children)), None)


def _rendered(branch: Any) -> Iterator[bpy.types.Object]:
    """Of a collection, or of its layer, which knows what is excluded."""
    collection = getattr(branch, "collection", branch)
    if not collection.hide_render:
        if not getattr(branch, "exclude", False):
            yield from collection.objects
        for child in branch.children:
            yield from _rendered(child)

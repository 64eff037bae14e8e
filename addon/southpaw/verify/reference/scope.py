"""The part of Blender's data that the options ask for."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Literal

import bpy

from ...gather.job import Job, named
from .space import Space

Renderer = Literal["CYCLES", "EEVEE"]


@dataclass(frozen=True)
class Scope:
    scene: bpy.types.Scene
    layer: bpy.types.ViewLayer
    frame: float
    """The frame of the stored pose."""
    renderer: Renderer
    """The renderer whose output nodes count."""
    space: Space
    objects: set[bpy.types.Object] | None
    """The objects whose rendering counts, with their instances; None for all."""
    attributes: str
    """The patterns of the attributes and vertex groups that the file keeps."""
    is_prefab: bool = False
    """The file is a prefab, which has neither the scene's world nor its properties."""
    prefab_instancers: frozenset[bpy.types.Object] = frozenset()
    """The objects whose instances are in other files, which are verified by themselves."""

    @staticmethod
    def of(job: Job) -> "Scope":
        scene, layer, options = job.scene, job.view_layer, job.options
        objects, origin = None, (0, 0, 0)
        if job.prefab:
            objects, origin = set(_rendered(job.prefab)), job.prefab.instance_offset
        elif options.collection:
            collection = named(bpy.data.collections, "collection", options.collection)
            root = _branch(layer.layer_collection, collection) or collection
            objects, origin = set(_rendered(root)), collection.instance_offset
        if options.selection:
            selected = set(layer.objects.selected)
            objects = selected if objects is None else objects & selected
        space = Space.of(scene, options, origin)
        renderer: Renderer = "CYCLES" if scene.render.engine == "CYCLES" else "EEVEE"
        is_prefab = bool(job.prefab)
        return Scope(
            scene, layer, job.frame, renderer, space, objects, options.attributes, is_prefab
        )


def is_below(owner: bpy.types.Object | None, ancestors: Container[object]) -> bool:
    """Whether an object is one of these, or hangs on one."""
    while owner and owner not in ancestors:
        owner = owner.parent
    return owner is not None


def _branch(
    layer: bpy.types.LayerCollection, collection: bpy.types.Collection
) -> bpy.types.LayerCollection | None:
    if layer.collection == collection and not layer.exclude:
        return layer
    return next(filter(None, (_branch(child, collection) for child in layer.children)), None)


def _rendered(
    branch: bpy.types.Collection | bpy.types.LayerCollection,
) -> Iterator[bpy.types.Object]:
    """Yields the objects of a collection, or of its layer, which knows what is excluded."""
    collection = branch.collection if isinstance(branch, bpy.types.LayerCollection) else branch
    if not collection.hide_render:
        if not getattr(branch, "exclude", False):
            yield from collection.objects
        for child in branch.children:
            yield from _rendered(child)

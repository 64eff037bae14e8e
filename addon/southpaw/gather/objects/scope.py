"""Finds the objects that an export takes, and what their collections say about them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy

from ...errors import Error
from ...paw import model
from ..borrow.animation import disabled_members
from ..job import Job, default_view_layer, named
from ..links import repeats_children
from ..rna import numbers
from .properties import read_properties

_SCATTERING = {"NODES", "PARTICLE_SYSTEM"}


@dataclass(frozen=True)
class Members:
    """The objects of the scene or of one collection, at any depth."""

    rendered: dict[bpy.types.Object, bool]
    """It says of each whether any collection that is enabled for rendering leads to it."""
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)


class Scope:
    """Walks collections, and numbers each one that it meets."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.collections: dict[bpy.types.Collection, int] = {}
        self.records: list[model.Collection] = []
        self.memberships: dict[bpy.types.Object, tuple[int, ...]] = {}
        self.top = self._chosen()

    def members(self, collection: bpy.types.Collection) -> Members:
        """Returns what an instance of this collection repeats."""
        return Members(self._walk([collection]), numbers(collection.instance_offset))

    def hidden(self, objects: Collection[bpy.types.Object]) -> list[bpy.types.Object]:
        """Returns those of the objects that the viewport may not evaluate."""
        skipped = disabled_members()
        if self._job.options.collection or self._job.prefab:
            skipped |= self.top.rendered.keys() - self._job.view_layer.objects[:]
        return [owner for owner in objects if owner.hide_viewport or owner in skipped]

    def indirect_only(self) -> set[bpy.types.Object]:
        """Returns the objects that Indirect Only hides from the camera, as it does in Cycles."""
        job = self._job
        if job.prefab or job.scene.render.engine != "CYCLES":
            return set()
        layers = (layer for layer in _layers(job.view_layer) if layer.indirect_only)
        return {member for layer in layers for member in layer.collection.objects}

    def repeated(
        self, collection: bpy.types.Collection | None, with_unrendered: bool = False
    ) -> tuple[bpy.types.Object, ...]:
        """Returns the objects that vertex and face instancers repeat in an instance or the scene.

        Blender looks for their descendants only there, however deeply the instancers are nested.
        """
        if not (below := self._below_repeaters):
            return ()
        if collection:
            rendered = self.members(collection).rendered
        else:
            rendered = dict.fromkeys(self._job.view_layer.objects, True) | self.top.rendered
        members = (member for member in rendered if member in below)
        return tuple(member for member in members if rendered[member] or with_unrendered)

    @cached_property
    def _below_repeaters(self) -> set[bpy.types.Object]:
        repeaters = (owner for owner in bpy.data.objects if repeats_children(owner))
        return {child for owner in repeaters for child in owner.children_recursive}

    def _chosen(self) -> Members:
        job, options = self._job, self._job.options
        if job.prefab:
            return self.members(job.prefab)
        job.evaluate()  # Until then, a view layer may not have caught up with its collections.
        if options.collection:
            collection = named(bpy.data.collections, "collection", options.collection)
            layers = (layer for layer in _layers(job.view_layer) if layer.collection == collection)
            root = next(layers, collection)
            members = Members(self._walk([root]), numbers(collection.instance_offset))
        else:
            roots, backdrop = [job.view_layer.layer_collection], job.scene.background_set
            while backdrop:
                roots.append(default_view_layer(backdrop).layer_collection)
                backdrop = backdrop.background_set
            members = Members(self._walk(roots))
        if not options.selection:
            return members
        selected = set(job.view_layer.objects.selected)
        if selected.isdisjoint(members.rendered):
            raise Error("Only the selection is to be exported, but nothing is selected.")
        rendered = {owner: flag for owner, flag in members.rendered.items() if owner in selected}
        return Members(rendered, members.offset)

    def _walk(self, roots: list[Any]) -> dict[bpy.types.Object, bool]:
        """Takes collections or layer collections; only the latter can be excluded."""
        found: dict[bpy.types.Object, bool] = {}
        seen = set()
        stack: list[tuple[Any, int | None, bool]] = [(root, None, True) for root in roots[::-1]]
        while stack:
            branch, parent, rendered = stack.pop()
            collection = getattr(branch, "collection", branch)
            rendered = rendered and not collection.hide_render
            if (branch, rendered) in seen:
                continue
            seen.add((branch, rendered))
            if not getattr(branch, "exclude", False):
                parent = self._number(collection, parent)
                for member in collection.objects:
                    found[member] = rendered or found.get(member, False)
            stack += [(child, parent, rendered) for child in branch.children[:][::-1]]
        return found

    def _number(self, collection: bpy.types.Collection, parent: int | None) -> int | None:
        if collection.is_embedded_data:  # A scene's own root.
            return None
        if collection not in self.collections:
            index = self.collections[collection] = len(self.records)
            properties = read_properties(collection, self._job.warnings, "scene")
            self.records.append(model.Collection(collection.name, parent, properties))
            for member in collection.objects:
                self.memberships[member] = (*self.memberships.get(member, ()), index)
        return self.collections[collection]


def has_scattering_modifier(owner: bpy.types.Object) -> bool:
    """Returns whether the object has Geometry Nodes or particles that are not switched off."""
    for modifier in owner.modifiers[:]:
        if modifier.type in _SCATTERING and (modifier.show_viewport or modifier.show_render):
            return True
    return False


def instanced_collection(owner: bpy.types.Object) -> bpy.types.Collection | None:
    """Returns the collection that the object draws as it is, which a modifier would prevent."""
    is_plain = owner.instance_type == "COLLECTION" and not has_scattering_modifier(owner)
    return owner.instance_collection if is_plain else None


def _layers(view_layer: bpy.types.ViewLayer) -> Iterator[bpy.types.LayerCollection]:
    """Yields the layer collections that are not excluded."""
    stack = [view_layer.layer_collection]
    while stack:
        layer = stack.pop()
        stack += layer.children
        if not layer.exclude:
            yield layer

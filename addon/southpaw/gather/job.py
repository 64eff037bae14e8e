"""What every part of `gather` needs to know about the export in hand."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import bpy

from ..arrays import Floats
from ..errors import UsageError, not_found
from ..options import Options
from ..report import Progress, Warnings
from ..space.basis import Basis


class CopiesDiffer(Exception):
    """The instances of a collection do not all look the same, so it cannot be a prefab."""


@dataclass(frozen=True)
class Prefab:
    """An instanced collection that has been written as a file of its own."""

    path: str
    """The path from the file that refers to it."""
    bounds: Floats | None
    """The box (2, 3) of all that it draws, if it draws anything."""


@dataclass(frozen=True)
class Job:
    scene: bpy.types.Scene
    view_layer: bpy.types.ViewLayer
    options: Options
    basis: Basis
    warnings: Warnings
    progress: Progress
    prefab: bpy.types.Collection | None = None
    """The collection that this job writes as a prefab, which takes nothing from the scene."""
    prefabs: Mapping[bpy.types.Collection, Prefab] = field(default_factory=dict)
    """The collections that the job's own objects refer to, in place of repeating their members."""

    @classmethod
    def start(cls, options: Options, warnings: Warnings, progress: Progress) -> Self:
        """Makes the job for the scene that `options` names."""
        scene, view_layer = bpy.context.scene, bpy.context.view_layer
        assert scene and view_layer
        if options.scene and options.scene != scene.name:
            scene = named(bpy.data.scenes, "scene", options.scene)
            view_layer = default_view_layer(scene)
        units = scene.unit_settings
        unit = options.scale * (1.0 if units.system == "NONE" else units.scale_length)
        return cls(scene, view_layer, options, Basis(options.forward, unit), warnings, progress)

    def for_prefab(self, collection: bpy.types.Collection) -> Self:
        """Makes the job for a collection that one of this job's objects instances."""
        options = replace(self.options, collection=collection.name, selection=False)
        return replace(self, options=options, prefab=collection, prefabs={})

    def evaluate(self) -> bpy.types.Depsgraph:
        """Brings the view layer's dependency graph up to date, and returns it."""
        if self.view_layer == bpy.context.view_layer:
            return bpy.context.evaluated_depsgraph_get()  # This does nothing if nothing changed.
        if self.evaluated_scene == self.scene:
            self.view_layer.update()
        else:
            self.depsgraph.update()  # Unlike the layer's own update, this leaves it inactive.
        return self.depsgraph

    @property
    def evaluated_scene(self) -> bpy.types.Scene:
        """The scene of `view_layer`: `scene` itself, or a private one that stands in for it."""
        scene = self.view_layer.id_data
        assert isinstance(scene, bpy.types.Scene)
        return scene

    @property
    def world(self) -> bpy.types.World | None:
        return None if self.prefab else self.scene.world

    @property
    def frame(self) -> float:
        """The frame of the stored pose."""
        chosen = self.options.frame
        return self.scene.frame_current + self.scene.frame_subframe if chosen is None else chosen

    @property
    def depsgraph(self) -> bpy.types.Depsgraph:
        """The view layer's dependency graph as it was last evaluated."""
        depsgraph = self.view_layer.depsgraph
        assert depsgraph
        return depsgraph


def named(blocks: Any, what: str, name: str) -> Any:
    """Returns the data-block of this name, and prefers a local one to a linked one."""
    if (block := blocks.get(name)) is None:
        raise UsageError(not_found(what, name, blocks.keys()))
    return block


def default_view_layer(scene: bpy.types.Scene) -> bpy.types.ViewLayer:
    """Returns the first view layer that a render uses."""
    return next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])


@cache
def blender_folder() -> Path:
    """Returns where Blender, or the bpy module, keeps its files and libraries."""
    return Path(bpy.utils.resource_path("LOCAL")).parent

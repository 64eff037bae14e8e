"""Reads a material or world by following the links of its node tree."""

from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np

from ...cache import digest
from ...paw.material_inputs import INPUTS
from ...paw.model import Material
from ...report import Code
from ...snapshot.formulas import Constant
from ...snapshot.images import ImageRecipe
from ..job import Job, default_view_layer
from ..versions import uses_nodes
from .factoring import Factoring
from .images import Images
from .material import read_material, read_world
from .nodes import HANDLERS
from .object_inputs import ObjectValues
from .plain import read_without_nodes
from .reader import Reader, Settings
from .readings import Reading, kind_of
from .tree import AnimatedPaths, Source, renderer


class TreeReader:
    def __init__(self, job: Job) -> None:
        bakes = job.options.bake == "auto" and job.options.textures != "none"
        holders = (default_view_layer(job.scene), job.scene, job.scene.world)
        images = Images(int(job.frame), job.warnings)
        self._settings = Settings(images, renderer(job.scene), job.basis.unit, bakes, holders)

    def read(
        self,
        source: Source,
        images: list[ImageRecipe],
        object_values: ObjectValues,
        animated_paths: AnimatedPaths | None,
    ) -> Reading:
        """Appends to `images` those that the textures index."""
        settings, kind = self._settings, kind_of(source)
        # A chain of nodes that is too long to follow is left to Cycles whole.
        for handlers in (HANDLERS, {}):
            reader = Reader(settings, kind, handlers, animated_paths, dict(object_values))
            with suppress(RecursionError):
                return _read(source, reader, images)
        text = "its chain of shaders or reroutes is too long to export. Shorten it."
        return Reading(source, Material(source.name), losses={Code.UNSUPPORTED_SHADER: text})

    def read_again(self, first: Reading, played: Source) -> dict[str, Constant]:
        """Returns the numbers that can be animated, from a copy of the source at any frame.

        Each input's factor has its name, and its texture's transform is `<name>_transform`. The
        number `frozen` changes with whatever else the file stores, such as an image's texels.
        """
        images: list[ImageRecipe] = []
        again = self.read(played, images, first.object_values, first.animated_paths)
        values = {name: again.material.factor(name) for name in INPUTS}
        animated = {
            name: factor for recipe in again.recipes for name, factor in recipe.factors.items()
        }
        for name, factor in first.baked_factors.items():
            values[name] = INPUTS[name].clamped(tuple(np.multiply(factor, animated.get(name, 1))))
        for name, texture in again.material.maps.items():
            values[f"{name}_transform"] = sum(texture.transform, ())
        # The transform of the world's image, and of an extra one, has no track.
        maps = again.material.maps
        if kind_of(played) == "material":
            maps = {name: replace(texture, transform=()) for name, texture in maps.items()}
        frozen = digest(
            replace(again.material, name="", factors={}, maps=maps),
            [image.key(lambda source: id(source.pixels)) for image in images],
            [recipe.digest for recipe in again.recipes],
        )
        return values | {"frozen": (float(int(frozen[:6], 16)),)}


def _read(source: Source, reader: Reader, images: list[ImageRecipe]) -> Reading:
    if not uses_nodes(source):
        return Reading(source, read_without_nodes(source))
    parts, recipes = Factoring(reader, images), []
    material = (
        read_world(source, parts)
        if isinstance(source, bpy.types.World)
        else read_material(source, parts)
    )
    if parts.to_bake and (output := replace(reader, for_cycles=True, known={}).output(source)):
        from .baking.recipe import read_recipes  # A scene without bakes need not import it.

        recipes = read_recipes(source, output, parts.to_bake, parts.tangent_set)
    losses = reader.texts()
    return Reading(source, material, recipes, reader.object_values, reader.animated_paths, losses)

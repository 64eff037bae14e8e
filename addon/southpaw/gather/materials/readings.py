"""Reads one material or world, as it is on one object and on one frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import bpy
import numpy as np

from ...cache import digest
from ...paw.material_inputs import INPUTS, Factor
from ...paw.model import Material
from ...report import Code
from ...snapshot.formulas import Constant
from ...snapshot.images import ComputedImage, SnapshotImage
from .baking.recipe import BakeRecipe, read_recipes, signature
from .material import read_material
from .nodes import HANDLERS
from .object_inputs import ObjectInput
from .reader import Reader, Settings, Source
from .tree import AnimatedPaths
from .world import read_world


@dataclass(frozen=True, eq=False)
class Reading:
    source: Source | None
    """None stands for the surface of faces without a material."""
    material: Material
    recipes: Sequence[BakeRecipe] = ()
    """These bake the inputs that factors and images cannot hold."""
    object_values: Mapping[ObjectInput, Constant] = field(default_factory=dict)
    animated_paths: AnimatedPaths | None = None
    losses: Mapping[Code, str] = field(default_factory=dict)
    """The texts of its warnings."""
    baked_factors: Mapping[str, Factor] = field(default_factory=dict)
    """The factors that the bakes gave, before any animated factor multiplies them."""


def kind_of(source: Source | None) -> Literal["material", "world"]:
    return "world" if isinstance(source, bpy.types.World) else "material"


def read(
    source: Source,
    settings: Settings,
    images: list[SnapshotImage],
    object_values: Mapping[ObjectInput, Constant],
    animated_paths: AnimatedPaths | None,
) -> Reading:
    """Appends to `images` those that the textures index."""
    # A chain of nodes that is too long to follow is left to Cycles whole.
    for handlers in (HANDLERS, {}):
        reader = Reader(settings, kind_of(source), handlers, animated_paths, dict(object_values))
        try:
            return _read(source, reader, images)
        except RecursionError:
            continue
    text = "its chain of shaders or reroutes is too long to export. Shorten it."
    return Reading(source, Material(source.name), losses={Code.UNSUPPORTED_SHADER: text})


def _read(source: Source, reader: Reader, images: list[SnapshotImage]) -> Reading:
    if isinstance(source, bpy.types.World):
        factored = read_world(source, reader, images)
    else:
        factored = read_material(source, reader, images)
    material, recipes = factored.material, []
    if factored.to_bake and (output := replace(reader, for_cycles=True, known={}).output(source)):
        recipes = read_recipes(source, output, factored.to_bake, factored.tangent_set)
    losses = reader.texts()
    return Reading(source, material, recipes, reader.object_values, reader.animated_paths, losses)


def read_again(first: Reading, played: Source, settings: Settings) -> dict[str, Constant]:
    """Returns the numbers that can be animated, from a copy of the source at any frame.

    Each input's factor has its name, and its texture's transform is `<name>_transform`. The number
    `frozen` changes with whatever else the file stores, such as what went into an image.
    """
    images: list[SnapshotImage] = []
    again = read(played, settings, images, first.object_values, first.animated_paths)
    values = {name: again.material.factor(name) for name in INPUTS}
    animated = {name: factor for recipe in again.recipes for name, factor in recipe.factors.items()}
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
        [
            signature(image.color) if isinstance(image, ComputedImage) else id(image)
            for image in images
        ],
        [recipe.digest for recipe in again.recipes],
    )
    return values | {"frozen": (float(int(frozen[:6], 16)),)}

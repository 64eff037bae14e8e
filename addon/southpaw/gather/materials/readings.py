"""One material or world, as it is on one object and on one frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import bpy
import numpy as np

from ...paw.material_inputs import Factor
from ...paw.model import Material, World
from ...report import Code
from ...snapshot.formulas import as_tuples
from ...space.basis import Basis
from .object_inputs import ObjectValues
from .tree import AnimatedPaths, Source

if TYPE_CHECKING:
    from .baking.recipe import BakeRecipe


@dataclass(frozen=True, eq=False)
class Reading:
    source: Source | None
    """None stands for the surface of faces without a material."""
    material: Material
    recipes: Sequence["BakeRecipe"] = ()
    """These bake the inputs that factors and images cannot hold."""
    object_values: ObjectValues = field(default_factory=dict)
    animated_paths: AnimatedPaths | None = None
    losses: Mapping[Code, str] = field(default_factory=dict)
    """The texts of its warnings."""
    baked_factors: Mapping[str, Factor] = field(default_factory=dict)
    """The factors that the bakes gave, before any animated factor multiplies them."""


def kind_of(source: Source | None) -> Literal["material", "world"]:
    return "world" if isinstance(source, bpy.types.World) else "material"


def as_world(material: Material, basis: Basis) -> World:
    """The transform of a world's texture is (3, 3), from Blender's directions to the image's."""
    red, green, blue = material.factor("emission")
    if (texture := material.maps.get("emission")) is None:
        return World((red, green, blue))
    # The image's own space is the file's as it is with forward="+y".
    axes = basis.directions(np.identity(3)).T @ np.array(texture.transform)
    matrix = Basis("+y", 1.0).directions(axes)
    return World((red, green, blue), texture.image, as_tuples(matrix))

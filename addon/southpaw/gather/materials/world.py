"""The background, which is read like a material that only emits."""

from dataclasses import replace

import bpy

from ...paw.material_inputs import INPUTS
from ...paw.model import Material
from ...report import Code
from ...snapshot.images import ImageRecipe
from .factoring import Factoring
from .material import Factored
from .reader import Reader
from .surface import read_surface

_EMISSION = INPUTS["emission"]
_DEFAULT_SKY = (0.05, 0.05, 0.05)
"""This colour of a new world replaces one that is wholly lost."""


def read_world(world: bpy.types.World, reader: Reader, images: list[ImageRecipe]) -> Factored:
    """The texture's transform is (3, 3), and takes Blender's directions to the image's."""
    material = Material(world.name)
    if (output := reader.output(world)) is None:
        return Factored(material)
    if output.origin("Volume"):
        reader.lose(Code.UNSUPPORTED_SHADER, "its volume")
    parts = Factoring(reader, images, {"emission": _DEFAULT_SKY})
    parts.add(_EMISSION, read_surface(output, "Surface")["emission"])
    return Factored(replace(material, factors=parts.factors, maps=parts.maps), parts.to_bake)

"""The background, which is read like a material that only emits."""

from dataclasses import replace

import bpy
import numpy as np

from ...paw.material_inputs import INPUTS
from ...paw.model import Material, World
from ...report import Code
from ...snapshot.images import SnapshotImage
from ...space.basis import Basis
from ..colors import rec709
from ..versions import uses_nodes
from .factoring import Factoring
from .material import Factored
from .reader import Reader
from .sampling import as_tuples
from .surface import read_surface

_EMISSION = INPUTS["emission"]
_DEFAULT_SKY = (0.05, 0.05, 0.05)
"""This colour of a new world replaces one that is wholly lost."""


def read_world(world: bpy.types.World, reader: Reader, images: list[SnapshotImage]) -> Factored:
    """The texture's transform is (3, 3), and takes Blender's directions to the image's."""
    material = Material(world.name)
    if not uses_nodes(world):
        color = _EMISSION.clamped(rec709(world.color[:]))
        return Factored(replace(material, factors={"emission": color}))
    if (output := reader.output(world)) is None:
        return Factored(material)
    if output.origin("Volume"):
        reader.lose(Code.UNSUPPORTED_SHADER, "its volume")
    parts = Factoring(reader, images, {"emission": _DEFAULT_SKY})
    parts.add(_EMISSION, read_surface(output, "Surface")["emission"])
    return Factored(replace(material, factors=parts.factors, maps=parts.maps), parts.to_bake)


def as_world(material: Material, basis: Basis) -> World:
    red, green, blue = material.factor("emission")
    if (texture := material.maps.get("emission")) is None:
        return World((red, green, blue))
    # The image's own space is the file's as it is with forward="+y".
    axes = basis.directions(np.identity(3)).T @ np.array(texture.transform)
    matrix = Basis("+y", 1.0).directions(axes)
    return World((red, green, blue), texture.image, as_tuples(matrix))

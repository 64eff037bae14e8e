"""Puts the results of a bake into a material."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ....arrays import Floats
from ....imaging.headers import read_header
from ....paw.enums import AlphaMode, Channel, ColorSpace, Filter, MaterialFlag, Wrap
from ....paw.material_inputs import DIRECTIONS, INPUTS, Usage
from ....paw.model import Texture
from ....snapshot.formulas import as_tuples
from ....snapshot.image_source import ImageSource
from ....snapshot.images import ImageRecipe
from .. import pixels
from ..readings import Reading
from .passes import BakedInput
from .recipe import BakeRecipe


@dataclass(frozen=True, eq=False)
class Baked:
    recipe: BakeRecipe
    inputs: Mapping[str, BakedInput]
    sampler: Texture
    """Where the images lie on the mesh. Its `image` and `channel` are not set yet."""


def sampler_for(uv_set: str, box: Floats) -> Texture:
    """The image spans `box` of Blender's UVs, whose V runs the other way than the file's."""
    (left, _), (_, top), (width, height) = *box, box[1] - box[0]
    transform = np.array([[1, 0], [0, 1], [-left, top - 1]]) / (width, height)
    return Texture(0, uv_set=uv_set, transform=as_tuples(transform), wrap=Wrap.CLAMP)


def with_baked(reading: Reading, baked: Baked, images: list[ImageRecipe]) -> Reading:
    """Appends the new images to `images`."""
    material = reading.material
    factors, maps, recipe = dict(material.factors), dict(material.maps), baked.recipe
    for name, (factor, file, _) in baked.inputs.items():
        row = INPUTS[name]
        factors[name] = row.clamped(
            tuple(np.multiply(factor, recipe.factors.get(name, 1)).tolist())
        )
        if file:
            channel = Channel.RED if row.usage is Usage.NUMBER else Channel.RGB
            # An angle jumps from 1 to 0, and blending across that would turn it right round.
            kind = Filter.NEAREST if name == "anisotropy_rotation" else Filter.LINEAR
            maps[name] = replace(baked.sampler, image=len(images), channel=channel, filter=kind)
            images.append(ImageRecipe.of(_image(f"{material.name} {name}", file, row.usage)))
    material = replace(
        material, factors=factors, maps=maps, flags=material.flags | MaterialFlag.BAKED
    )
    if alpha := baked.inputs.get("alpha"):
        opaque = not alpha.file and factors["alpha"] == (1,) and "alpha" not in recipe.factors
        mode = (
            AlphaMode.MASK if alpha.is_cutout else AlphaMode.OPAQUE if opaque else AlphaMode.BLEND
        )
        material = replace(material, alpha_mode=mode, alpha_cutoff=0.5)
    if recipe.tangent_set is None and any(name in DIRECTIONS for name in baked.inputs):
        material = replace(material, tangent_set=baked.sampler.uv_set * material.needs_tangents)
    found = {name: result.factor for name, result in baked.inputs.items()}
    return replace(reading, material=material, baked_factors={**reading.baked_factors, **found})


def _image(name: str, file: bytes, usage: Usage) -> ImageSource:
    header = read_header(io.BytesIO(file))
    assert header
    space = ColorSpace.LINEAR if header.hdr else ColorSpace.SRGB
    space = space if usage is Usage.COLOR else ColorSpace.DATA
    decode = partial(
        pixels.decode,
        file,
        pixels.Decoding(pixels.SPACE_NAMES[space], "NONE", space == ColorSpace.DATA),
    )
    return ImageSource(name, header, space, lambda: file, len(file), f"baked {space.name}", decode)

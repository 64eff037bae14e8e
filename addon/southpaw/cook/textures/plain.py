"""Images as PNG, JPEG or EXR files."""

import numpy as np

from ...arrays import Array
from ...imaging import encode
from ...imaging.raster import Raster, quantized
from ...paw.enums import ColorSpace, Container
from ...paw.model import Image
from ...snapshot.images import ImageRecipe
from .filters import Filter
from .texels import Pixels, compute

_ROUNDING = 1e-3
"""Colour conversion can carry a value this far past 0 or 1."""


def passed_through(recipe: ImageRecipe, size: tuple[int, int]) -> Image | None:
    """Returns the source's own file, if that is what `recipe` asks for."""
    source = recipe.original
    if source is None or source.header.container is None or size != recipe.size:
        return None
    return Image(source.name, source.header.container, *size, source.color_space, source.content())


def encoded(recipe: ImageRecipe, size: tuple[int, int], pixels: Pixels) -> Image:
    """Makes a PNG as deep as the sources, or an EXR if the values need one."""
    texels = pixels[recipe.original] if recipe.original and size == recipe.size else None
    if texels is not None and texels.dtype == np.uint8:
        data = _png(texels[..., : recipe.channels])
        return Image(recipe.name, Container.PNG, *size, recipe.color_space, data)
    raster = compute(recipe, pixels)
    if size != recipe.size:
        raster = Filter(recipe, raster).at(*size)
    color = recipe.color_space != ColorSpace.DATA
    if recipe.hdr:
        texels = raster.collect()
        if texels.max() > 1 + _ROUNDING or texels.min() < -_ROUNDING:
            space = ColorSpace.LINEAR if color else ColorSpace.DATA
            data = encode.exr(np.broadcast_to(texels, (*raster.shape, max(raster.channels, 3))))
            return Image(recipe.name, Container.EXR, *size, space, data)
        raster = Raster.of(texels)
    dtype = np.uint16 if any(source.header.deep for source in recipe.sources) else np.uint8
    data = _png(raster.map(lambda rows: quantized(rows, color, dtype)).collect(dtype))
    space = ColorSpace.SRGB if color else ColorSpace.DATA
    return Image(recipe.name, Container.PNG, *size, space, data)


def _png(texels: Array) -> bytes:
    """The file has one channel if `texels` are grey and have no alpha."""
    grey = texels.shape[2] == 3 and all(
        np.array_equal(part[..., 0], part[..., channel])
        for part in (texels[::16], texels)  # A few rows rule out most images.
        for channel in (1, 2)
    )
    return encode.png(texels[..., :1] if grey else texels)

"""Where nothing reads an image node's Alpha, Blender multiplies its Color by that alpha."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array, Floats
from ...imaging.opacity import is_opaque_png
from ...imaging.raster import Raster, from_srgb, quantized, to_srgb
from ...paw.enums import ColorSpace, Container
from ...snapshot.image_source import ImageSource
from .tree import Renderer


def premultiplied(source: ImageSource, target: Renderer) -> ImageSource | None:
    """Returns a straight image as that Color shows it, with its alpha, or None if it is opaque."""
    if _is_opaque(source):
        return None
    # Cycles multiplies the numbers in the file, and EEVEE linear light.
    in_srgb = target == "CYCLES" and source.color_space == ColorSpace.SRGB and not source.header.hdr
    return replace(
        source,
        header=replace(source.header, container=None),
        settings=f"{source.settings} premultiplied {in_srgb}",
        pixels=partial(_premultiplied_pixels, source, in_srgb),
    )


def _is_opaque(source: ImageSource) -> bool:
    is_png = source.header.container == Container.PNG
    if is_png and (is_opaque := is_opaque_png(source.content())) is not None:
        return is_opaque
    pixels = source.pixels()
    return pixels is None or pixels[..., 3].min() >= (255 if pixels.dtype == np.uint8 else 1)


def _premultiplied_pixels(source: ImageSource, in_srgb: bool) -> Array | None:
    def multiplied(texels: Floats) -> Floats:
        color, alpha = texels[..., :3], texels[..., 3:]
        color = from_srgb(to_srgb(color.clip(0, 1)) * alpha) if in_srgb else color * alpha
        return np.concatenate([color, alpha], axis=2)

    if (pixels := source.pixels()) is None:
        return None
    raster = Raster.decoded(pixels, source.color_space).map(multiplied)
    if pixels.dtype == np.uint8:
        is_srgb = source.color_space == ColorSpace.SRGB
        raster = raster.map(partial(quantized, srgb=is_srgb, dtype=np.uint8))
    return raster.collect(pixels.dtype.type)

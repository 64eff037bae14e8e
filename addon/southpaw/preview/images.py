"""A file's images as texels for the GPU, and a drawn picture as a PNG."""

from io import BytesIO
from typing import BinaryIO

import numpy as np
import OpenEXR
import PIL.Image

from ..arrays import Array, Floats
from ..errors import Error
from ..paw.enums import ColorSpace, Compression, Container
from ..paw.read.materials import Image
from .frame import Level, Map, Texels
from .shaders import PALETTE_WIDTH

_LARGEST = 4096
"""An uncompressed image starts at its first mip level with no more pixels on a side."""

_BLOCKS = {
    Compression.BC4: "bc4-r-unorm",
    Compression.BC5: "bc5-rg-unorm",
    Compression.BC6H: "bc6h-rgb-ufloat",
    Compression.BC7: "bc7-rgba-unorm",
}
_UNREADABLE = (OSError, RuntimeError, SyntaxError, ValueError, PIL.Image.DecompressionBombError)
_CODES = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_CODES <= 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4)
"""The light that each sRGB byte stands for."""

WHITE = Map(Texels("rgba8unorm", [Level(1, 1, np.full((1, 4), 255, np.uint8))]))


def texels(image: Image) -> Texels:
    """Returns an image's compressed levels, or else decodes it and makes its mip levels."""
    suffix = "-srgb" if image.color_space == ColorSpace.SRGB else ""
    if image.levels:
        name = _BLOCKS[image.compression] + suffix * (image.compression == Compression.BC7)
        return Texels(name, _stored_levels(image))
    chain = [_decoded(image)]
    while max(chain[-1].shape[:2]) > 1:
        chain.append(_halved(chain[-1]))
    name = "rgba8unorm" + suffix if chain[0].dtype == np.uint8 else "rgba16float"
    return Texels(name, [_level(pixels) for pixels in chain if max(pixels.shape[:2]) <= _LARGEST])


def palette(entries: Floats) -> Texels:
    """Returns lights and matrices (n, 4, 4) as a texture."""
    rows = np.zeros((len(entries) * 4 // PALETTE_WIDTH + 1, PALETTE_WIDTH, 4), np.float32)
    rows.reshape(-1, 4, 4)[: len(entries)] = entries
    return Texels("rgba32float", [_level(rows)])


def _level(pixels: Array) -> Level:
    height, width = pixels.shape[:2]
    return Level(width, height, np.ascontiguousarray(pixels).view(np.uint8).reshape(height, -1))


def write_png(file: BinaryIO, pixels: Array, samples: int) -> None:
    """Writes sRGB pixels (height, width, 4), averaging squares of `samples` a side as light."""
    corners = np.ndindex(samples, samples)
    light = sum(_LINEAR[pixels[y::samples, x::samples, :3]] for y, x in corners) / samples**2
    codes = np.searchsorted((_LINEAR[:-1] + _LINEAR[1:]) / 2, light).astype(np.uint8)
    PIL.Image.fromarray(codes).save(file, "PNG")


def _stored_levels(image: Image) -> list[Level]:
    data = np.frombuffer(image.read(), np.uint8)
    return [
        Level(level.width, level.height, data[level.offset :][: level.size].reshape(level.rows, -1))
        for level in image.levels
    ]


def _decoded(image: Image) -> Array:
    """Returns (height, width, 4) bytes or half floats."""
    try:
        file = BytesIO(image.read())
        return _decoded_floats(file) if image.container == Container.EXR else _decoded_bytes(file)
    except _UNREADABLE as error:
        raise Error(f"Cannot decode the image {image.name}: {error}") from error


def _decoded_bytes(file: BinaryIO) -> Array:
    picture: PIL.Image.Image = PIL.Image.open(file, formats=("PNG", "JPEG"))
    if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255.
        picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return np.asarray(picture.convert("RGBA"))


def _decoded_floats(file: BinaryIO) -> Array:
    channels = OpenEXR.File(file, separate_channels=True).channels()
    grey = next(channel for name, channel in channels.items() if name != "A").pixels
    planes = [channels[name].pixels if name in channels else grey for name in "RGB"]
    alpha = channels["A"].pixels if "A" in channels else np.ones_like(grey)
    return np.dstack([*planes, alpha]).clip(0, np.finfo(np.float16).max).astype(np.float16)


def _halved(pixels: Array) -> Array:
    """Returns the next mip level. The stored numbers are averaged, as most drivers do."""
    for _ in range(2):
        if (size := len(pixels) // 2 * 2) > 0:
            first, second = pixels[0:size:2], pixels[1:size:2]
            if pixels.dtype == np.uint8:
                pixels = (first & second) + ((first ^ second) >> 1)
            else:
                pixels = first / 2 + second / 2
        pixels = pixels.swapaxes(0, 1)
    return pixels

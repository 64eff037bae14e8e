"""A file's images as texels for the GPU, and a drawn picture as a PNG."""

from io import BytesIO
from typing import BinaryIO

import numpy as np
import OpenEXR
import PIL.Image

from ..arrays import Array
from ..errors import Error
from ..paw import enums as e
from ..paw.read.materials import Image
from .frame import Level, Texels

_LARGEST = 4096
"""Pixels a side. An uncompressed image starts at its first mip level that fits."""

_BLOCKS = {
    e.Compression.BC4: "bc4-r-unorm",
    e.Compression.BC5: "bc5-rg-unorm",
    e.Compression.BC6H: "bc6h-rgb-ufloat",
    e.Compression.BC7: "bc7-rgba-unorm",
}
_UNREADABLE = (OSError, RuntimeError, SyntaxError, ValueError, PIL.Image.DecompressionBombError)
_CODES = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_CODES <= 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4)
"""The light that each sRGB byte stands for."""


def texels(image: Image) -> Texels:
    """Compressed levels as they lie in the file; any other image decoded, with mipmaps."""
    suffix = "-srgb" if image.color_space == e.ColorSpace.SRGB else ""
    if image.levels:
        name = _BLOCKS[image.compression] + suffix * (image.compression == e.Compression.BC7)
        return Texels(name, _stored_levels(image))
    chain = [_decoded(image)]
    while max(chain[-1].shape[:2]) > 1:
        chain.append(_halved(chain[-1]))
    name = "rgba8unorm" + suffix if chain[0].dtype == np.uint8 else "rgba16float"
    return Texels(name, [level(each) for each in chain if max(each.shape[:2]) <= _LARGEST])


def level(pixels: Array) -> Level:
    """Of pixels (height, width, 4)."""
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
        Level(each.width, each.height, data[each.offset :][: each.size].reshape(each.rows, -1))
        for each in image.levels
    ]


def _decoded(image: Image) -> Array:
    """(height, width, 4), uint8 or float16."""
    try:
        file = BytesIO(image.read())
        return _decoded_floats(file) if image.container == e.Container.EXR else _decoded_bytes(file)
    except _UNREADABLE as error:
        raise Error(f"Cannot decode the image {image.name}: {error}") from error


def _decoded_bytes(file: BinaryIO) -> Array:
    picture: PIL.Image.Image = PIL.Image.open(file, formats=("PNG", "JPEG"))
    if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255.
        picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return np.asarray(picture.convert("RGBA"))


def _decoded_floats(file: BinaryIO) -> Array:
    channels = OpenEXR.File(file, separate_channels=True).channels()
    grey = next(each for name, each in channels.items() if name != "A").pixels
    planes = [channels[name].pixels if name in channels else grey for name in "RGB"]
    alpha = channels["A"].pixels if "A" in channels else np.ones_like(grey)
    return np.dstack([*planes, alpha]).clip(0, np.finfo(np.float16).max).astype(np.float16)


def _halved(pixels: Array) -> Array:
    """The next mip level. The stored numbers are averaged, as most drivers do."""
    for _ in range(2):
        if (size := len(pixels) // 2 * 2) > 0:
            first, second = pixels[0:size:2], pixels[1:size:2]
            if pixels.dtype == np.uint8:
                pixels = (first & second) + ((first ^ second) >> 1)
            else:
                pixels = first / 2 + second / 2
        pixels = pixels.swapaxes(0, 1)
    return pixels

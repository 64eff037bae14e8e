"""Pixels through Blender's own decoders and colour management, in images that are then removed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import bpy
import numpy as np

from ...arrays import Array, Floats
from ...imaging import encode
from ...imaging.headers import Header
from ...paw.enums import ColorSpace
from ..colors import convert_to_rec709

SPACE_NAMES = {
    ColorSpace.SRGB: "sRGB",
    ColorSpace.LINEAR: "Linear Rec.709",
    ColorSpace.DATA: "Non-Color",
}
_SPACES = {name: space for space, name in SPACE_NAMES.items()}
_DEPTHS_WITH_ALPHA = (16, 32, 64, 128)


@dataclass(frozen=True)
class Decoding:
    """An image's settings, by Blender's names."""

    color_space: str
    alpha_mode: Literal["STRAIGHT", "PREMUL", "CHANNEL_PACKED", "NONE"]
    is_data: bool = False

    @classmethod
    def of(cls, image: bpy.types.Image, alpha: bool = True) -> "Decoding":
        settings, mode = image.colorspace_settings, image.alpha_mode if alpha else "NONE"
        is_data = settings.is_data
        # Blender premultiplies a straight float image, which loses its transparent colours.
        if mode == "STRAIGHT" or (mode == "PREMUL" and is_data):
            mode = "CHANNEL_PACKED"
        return cls(settings.name or "sRGB", mode, is_data)

    @property
    def file_space(self) -> ColorSpace | None:
        """This is None if the file format has no name for the colour space."""
        return ColorSpace.DATA if self.is_data else _SPACES.get(self.color_space)


@dataclass(frozen=True)
class Pattern:
    """What a generated image or tile is made from."""

    width: int
    height: int
    deep: bool
    kind: Literal["BLANK", "UV_GRID", "COLOR_GRID"]
    color: tuple[float, ...]

    @classmethod
    def of(cls, made: Any) -> "Pattern":
        size = made.generated_width, made.generated_height
        return cls(*size, made.use_generated_float, made.generated_type, made.generated_color[:])


def decoded_header(file: bytes, decoding: Decoding) -> Header | None:
    with _temporary(decoding, file) as image:
        if not all(image.size):
            return None
        width, height = image.size
        alpha, deep = image.depth in _DEPTHS_WITH_ALPHA, image.is_float
        return Header(width, height, alpha, deep, hdr=deep)


def decode(file: bytes, decoding: Decoding) -> Array | None:
    """Decodes a file as `ImageSource.pixels` does."""
    with _temporary(decoding, file) as image:
        return read(image) if all(image.size) else None


def generate(pattern: Pattern, decoding: Decoding) -> Array:
    with _temporary(decoding) as image:
        image.generated_width, image.generated_height = pattern.width, pattern.height
        image.generated_type, image.generated_color[:] = pattern.kind, pattern.color
        image.use_generated_float = pattern.deep
        image.colorspace_settings.name = decoding.color_space
        return read(image)


@contextmanager
def _temporary(decoding: Decoding, file: bytes | None = None) -> Iterator[bpy.types.Image]:
    """Makes an image outside the user's data, where removing one rebuilds the scene's graph."""
    data: bpy.types.BlendData
    with bpy.data.temp_data() as data:
        # So would setting `source`. Loading is lazy, so any file will do until `file` is packed.
        image: bpy.types.Image = (
            data.images.new("", 1, 1, alpha=True) if file is None else data.images.load(__file__)
        )
        try:
            if file is not None:
                image.pack(data=file or b"\0", data_len=len(file) or 1)
            image.colorspace_settings.name = decoding.color_space
            image.alpha_mode = decoding.alpha_mode
            yield image
        finally:
            data.images.remove(image)  # Unlike the end of `data`, this also tells the interface.


def read(image: bpy.types.Image) -> Array:
    """Reads pixels as `ImageSource.pixels` does, and loads the image if it is not loaded."""
    decoding, pixels = Decoding.of(image), rgba(image)[::-1]
    if image.is_float:
        if not decoding.is_data:
            _straighten(pixels, image.alpha_mode)
            convert_to_rec709(pixels)
        return pixels
    pixels *= 255.001  # Blender divides by 255, which can fall just short of the whole number.
    pixels = pixels.astype(np.uint8)
    if decoding.file_space is not None:
        return pixels
    # Blender converts only float images to linear, and a 16-bit file loads as one.
    decoding = Decoding(decoding.color_space, "CHANNEL_PACKED")
    with _temporary(decoding, encode.png(pixels * np.uint16(257))) as deep:
        return read(deep)


def rgba(image: bpy.types.Image) -> Array:
    """Returns floats (height, width, 4) as Blender holds them, bottom row first."""
    width, height = image.size
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.reshape(-1))
    if image.channels == 4:
        return pixels
    return np.dstack((np.broadcast_to(pixels, (height, width, 3)), np.ones_like(pixels[..., 0])))


def _straighten(pixels: Floats, alpha_mode: str) -> None:
    alpha = pixels[..., 3:]
    if alpha_mode in ("STRAIGHT", "PREMUL") and alpha.min() < 1:
        np.divide(pixels[..., :3], alpha, out=pixels[..., :3], where=alpha > 0)

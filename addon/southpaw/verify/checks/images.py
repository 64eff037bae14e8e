"""The texels of the file's images against those of Blender's."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Floats
from ...errors import Error
from ...paw.enums import Channel, ColorSpace, Compression
from ...paw.read.materials import Image
from ..reference.space import from_srgb, rec709

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_CELLS = 128
_EXACT = 0.01
"""The most that any patch may differ: one step of 8-bit sRGB near white."""
_LOSSY = 0.04
"""The most that the patches of a compressed or resized image may differ on average."""
_PLAIN_SPACES = ("Non-Color", "Linear Rec.709", "sRGB")


@dataclass(frozen=True)
class Texels:
    """An image in linear light, shrunk so that many can be kept."""

    cells: Floats
    """(rows, columns, 4), bottom row first."""
    size: tuple[int, int]
    peak: float

    def channel(self, channel: Channel) -> Floats:
        """(rows, columns, 3 or 1)."""
        if channel == Channel.RGB:
            return self.cells[..., :3]
        if channel == Channel.LUMINANCE:
            return self.cells[..., :3] @ _LUMINANCE[:, None]
        return self.cells[..., channel - 1, None]


def blender_texels(image: bpy.types.Image) -> Texels | None:
    """None if Blender cannot load it, or if it is more than one picture in a common space."""
    space = image.colorspace_settings
    if image.source not in ("FILE", "GENERATED") or space.name not in _PLAIN_SPACES:
        return None
    loaded = image.has_data
    try:
        if (pixels := _pixels(image)) is None:
            return None
        if image.alpha_mode == "NONE":
            pixels[..., 3] = 1
        if not image.is_float:
            return _shrunk(pixels, space.name == "sRGB")
        if not space.is_data:
            pixels[..., :3] = rec709(pixels[..., :3])
        return _shrunk(pixels, False)
    finally:
        if not loaded:
            image.buffers_free()


def file_texels(image: Image) -> Texels:
    """Decoded by Blender. A compressed image is read as an engine does, from its levels."""
    with _loaded(_as_dds(image) if image.levels else image.read()) as decoded:
        pixels = _pixels(decoded)
    if pixels is None or pixels.shape[:2] != (image.height, image.width):
        raise Error(f"it is not a readable picture of {image.width} by {image.height} pixels")
    if image.compression == Compression.BC5:
        across = np.square(2 * pixels[..., :2] - 1).sum(axis=2)
        pixels[..., 2] = np.sqrt((1 - across).clip(0)) / 2 + 0.5
    return _shrunk(pixels, image.color_space == ColorSpace.SRGB)


def departure(
    ours: Texels, channel: Channel, gain: Floats, found: Floats, lossy: bool, normals: bool
) -> float:
    """How far `found` is from a channel of Blender's image times `gain`; 0 if near enough."""
    wanted = (ours.channel(channel) * gain).clip(0)
    rows, columns = wanted.shape[:2]
    if lossy:
        rows, columns = (max(1, min(32, wanted.shape[i], found.shape[i]) // 4) for i in (0, 1))
    wanted, found = _averaged(wanted, rows, columns), _averaged(found, rows, columns)
    # The colour of a transparent texel is open.
    fixed = (_averaged(ours.cells, rows, columns)[..., 3] > 0.999) | (channel == Channel.ALPHA)
    if lossy and normals:  # So is what filtering makes of normals that cancel out or point inward.
        vectors = 2 * wanted * np.ones(3) - 1
        lengths = np.linalg.norm(vectors, axis=2, keepdims=True)
        fixed &= (np.abs(lengths[..., 0] - 1) < 0.3) & (vectors[..., 2] > 0.5)
        wanted = vectors / lengths / 2 + 0.5
    gaps = np.abs(found - wanted)[fixed] / max(1, float(wanted[fixed].max(initial=0)))
    gap = float(gaps.mean() if lossy else gaps.max()) if gaps.size else 0.0
    return gap if gap > (_LOSSY if lossy else _EXACT) else 0.0


def _averaged(values: Floats, rows: int, columns: int) -> Floats:
    """(rows, columns, k): the mean of the part of `values` that each cell covers."""
    for count in (rows, columns):
        edges = np.linspace(0, len(values), count + 1)
        if count != len(values):
            starts = np.arange(len(values))
            shares = np.minimum(edges[1:, None], starts + 1) - np.maximum(edges[:-1, None], starts)
            values = np.tensordot((shares.clip(0) / edges[1]).astype(np.float32), values, 1)
        values = values.swapaxes(0, 1)
    return values


def _shrunk(pixels: Floats, srgb: bool) -> Texels:
    height, width = pixels.shape[:2]
    np.nan_to_num(pixels, copy=False)
    if srgb:
        for band in np.array_split(pixels, height // 64 + 1):
            band[..., :3] = from_srgb(band[..., :3])
    cells = _averaged(pixels, min(height, _CELLS), min(width, _CELLS))
    return Texels(cells, (width, height), float(pixels.max()))


def _pixels(image: bpy.types.Image) -> Floats | None:
    width, height = image.size
    if not width or not height:
        return None
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    if image.channels == 4:
        return pixels
    return np.dstack([np.broadcast_to(pixels, (height, width, 3)), np.ones_like(pixels[..., 0])])


@contextmanager
def _loaded(data: bytes) -> Iterator[bpy.types.Image]:
    image = bpy.data.images.new("Southpaw", 1, 1)
    try:
        image.pack(data=data, data_len=len(data))
        image.source = "FILE"
        image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
        yield image
    finally:
        bpy.data.images.remove(image)


def _as_dds(image: Image) -> bytes:
    """The largest level behind a minimal header, since Blender does not read KTX2."""
    level = image.levels[0]
    header = struct.pack(
        "<4s7I44x2I4s20xI16x5I",
        *(b"DDS ", 124, 0x81007, level.height, level.width, level.size, 0, 1),
        *(32, 4, b"DX10", 0x1000),
        *(image.dxgi_format, 3, 0, 1, 0),
    )
    return header + image.read()[level.offset : level.offset + level.size]

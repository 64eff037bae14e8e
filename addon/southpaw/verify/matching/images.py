"""The texels of Blender's images and of the file's, in forms that can be compared."""

import struct
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

import bpy
import numpy as np

from ...arrays import Floats
from ...errors import Error
from ...gather.borrow.changes import Changes
from ...paw.enums import Channel, ColorSpace, Compression
from ...paw.read.materials import Image
from ..reference.space import from_srgb, rec709

MOST_TEXELS = 1 << 25
"""A larger image is shrunk before it is read, since Blender gives 16 bytes for each texel."""
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_CELLS = 128
_SAMPLES = 512
"""The least number of texels along a side that go into the cells."""
_EXACT = 0.01
"""The most that any patch may differ: one step of 8-bit sRGB near white."""
_LOSSY = 0.04
"""The most that the patches of a compressed or resized image may differ on average."""
_PLAIN_SPACES = ("Non-Color", "Linear Rec.709", "sRGB")


@dataclass(frozen=True)
class Patches:
    """An image in linear light, shrunk so that many can be kept."""

    cells: Floats
    """(rows, columns, 4), bottom row first."""
    size: tuple[int, int]
    exceeds_one: bool


def channel_of(texels: Floats, channel: Channel) -> Floats:
    """Takes (..., 3 or 1) from linear texels (..., 4)."""
    if channel == Channel.RGB:
        return texels[..., :3]
    if channel == Channel.LUMINANCE:
        return texels[..., :3] @ _LUMINANCE[:, None]
    return texels[..., channel - 1, None]


class Images:
    """Decodes images into one buffer, since fresh memory for each takes longer than decoding."""

    def __init__(self) -> None:
        self._patches: dict[Image, Patches] = {}
        self._by_content: dict[tuple[bytes, bool], Patches] = {}
        """The patches of the file's 8-bit images, by their digest and whether they are sRGB."""
        self._buffer = np.empty(0, np.float32)
        self.blender_patches = cache(self._blender_patches)

    def file_patches(self, image: Image) -> Patches:
        if image not in self._patches:
            self.file_pixels(image)
        return self._patches[image]

    def file_pixels(self, image: Image) -> Floats:
        """Decodes (height, width, 4), bottom row first and still in the image's colour space.

        The array is valid until the next image is decoded.
        """
        data = _as_dds(image) if image.levels else image.read()
        with Changes() as changes:
            decoded = bpy.data.images.new("Southpaw", 1, 1)
            changes.callback(bpy.data.images.remove, decoded)
            decoded.pack(data=data, data_len=len(data))
            decoded.source = "FILE"
            decoded.colorspace_settings.name, decoded.alpha_mode = "Non-Color", "CHANNEL_PACKED"
            if (size := decoded.size[:]) != (image.width, image.height):
                raise Error(
                    f"it is not a readable picture of {image.width} by {image.height} pixels"
                )
            pixels, is_float = self._pixels(decoded), decoded.is_float
        if image.compression == Compression.BC5:
            across = np.square(2 * pixels[..., :2] - 1).sum(axis=2)
            pixels[..., 2] = np.sqrt((1 - across).clip(0)) / 2 + 0.5
        is_srgb = image.color_space == ColorSpace.SRGB
        self._patches[image] = _shrunk(pixels, size, is_srgb, is_float)
        if not (is_float or image.levels):
            self._by_content[sha256(data).digest(), is_srgb] = self._patches[image]
        return pixels

    def _blender_patches(self, image: bpy.types.Image) -> Patches | None:
        """Gives None unless Blender can load it as one picture in a common colour space."""
        space = image.colorspace_settings
        if image.source not in ("FILE", "GENERATED") or space.name not in _PLAIN_SPACES:
            return None
        # A file that the export has passed through need not be decoded a second time.
        known = self._by_content.get((_digest(image), space.name == "sRGB"))
        if known and image.alpha_mode != "NONE":
            return known
        with Changes() as changes:
            if not image.has_data or (_is_huge(image) and not image.is_dirty):
                image = image.copy()
                changes.callback(bpy.data.images.remove, image)
            elif _is_huge(image):
                return None  # Its unsaved texels could be shrunk only in place.
            if not all(size := image.size[:]):
                return None
            pixels = self._pixels(image)
            if image.alpha_mode == "NONE":
                pixels[..., 3] = 1
            if image.is_float and not space.is_data:
                pixels[..., :3] = rec709(pixels[..., :3])
            is_srgb = space.name == "sRGB" and not image.is_float
            return _shrunk(pixels, size, is_srgb, image.is_float)

    def _pixels(self, image: bpy.types.Image) -> Floats:
        """Reads (height, width, 4). A huge image is shrunk in place."""
        if _is_huge(image):
            image.scale(*(min(side, 2048) for side in image.size))
        (width, height), channels = image.size, image.channels
        if len(self._buffer) < (count := height * width * channels):
            self._buffer = np.empty(count, np.float32)
        image.pixels.foreach_get(self._buffer[:count])
        pixels = self._buffer[:count].reshape(height, width, channels)
        if channels == 4:
            return pixels
        return np.dstack([np.broadcast_to(pixels, (height, width, 3)), np.ones((height, width))])


def _digest(image: bpy.types.Image) -> bytes:
    """Hashes the file that holds the image's texels. The result is empty if there is none."""
    if image.source != "FILE" or image.is_dirty:
        return b""
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    try:
        return sha256(image.packed_file.data if image.packed_file else path.read_bytes()).digest()
    except OSError:
        return b""


def departure(
    expected: Patches, channel: Channel, gain: Floats, found: Floats, lossy: bool, normals: bool
) -> float:
    """Measures how far `found` is from a channel of Blender's image times `gain`; 0 if near."""
    wanted = (channel_of(expected.cells, channel) * gain).clip(0)
    rows, columns = wanted.shape[:2]
    if lossy:
        rows, columns = (max(1, min(32, wanted.shape[i], found.shape[i]) // 4) for i in (0, 1))
    wanted, found = _averaged(wanted, rows, columns), _averaged(found, rows, columns)
    # The colour of a transparent texel is undefined.
    fixed = (_averaged(expected.cells, rows, columns)[..., 3] > 0.999) | (channel == Channel.ALPHA)
    if lossy and normals:  # So is what filtering makes of normals that cancel out or point inward.
        vectors = 2 * wanted * np.ones(3) - 1
        lengths = np.linalg.norm(vectors, axis=2, keepdims=True)
        fixed &= (np.abs(lengths[..., 0] - 1) < 0.3) & (vectors[..., 2] > 0.5)
        wanted = vectors / lengths / 2 + 0.5
    gaps = np.abs(found - wanted)[fixed] / max(1, float(wanted[fixed].max(initial=0)))
    gap = float(gaps.mean() if lossy else gaps.max()) if gaps.size else 0.0
    return gap if gap > (_LOSSY if lossy else _EXACT) else 0.0


def _averaged(values: Floats, rows: int, columns: int) -> Floats:
    """Gives (rows, columns, k): the mean of the part of `values` that each cell covers."""
    for count in (rows, columns):
        edges = np.linspace(0, len(values), count + 1)
        if count != len(values):
            starts = np.arange(len(values))
            shares = np.minimum(edges[1:, None], starts + 1) - np.maximum(edges[:-1, None], starts)
            values = np.tensordot((shares.clip(0) / edges[1]).astype(np.float32), values, 1)
        values = values.swapaxes(0, 1)
    return values


def _shrunk(pixels: Floats, size: tuple[int, int], is_srgb: bool, is_float: bool) -> Patches:
    # An odd step meets both colours of the finest checker.
    down, across = (max(1, side // _SAMPLES - 1) | 1 for side in pixels.shape[:2])
    sample = np.nan_to_num(pixels[down // 2 :: down, across // 2 :: across])
    if is_srgb:
        sample[..., :3] = from_srgb(sample[..., :3])
    cells = _averaged(sample, *(min(side, _CELLS) for side in sample.shape[:2]))
    return Patches(cells, size, is_float and bool(np.nanmax(pixels) > 1.0001))


def _is_huge(image: bpy.types.Image) -> bool:
    return image.size[0] * image.size[1] > MOST_TEXELS


def _as_dds(image: Image) -> bytes:
    """Puts the largest level behind a minimal header, since Blender does not read KTX2."""
    level = image.levels[0]
    header = struct.pack(
        "<4s7I44x2I4s20xI16x5I",
        *(b"DDS ", 124, 0x81007, level.height, level.width, level.size, 0, 1),
        *(32, 4, b"DX10", 0x1000),
        *(image.dxgi_format, 3, 0, 1, 0),
    )
    return header + image.read()[level.offset : level.offset + level.size]

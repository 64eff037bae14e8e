"""UDIM tiles as one image."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from ...arrays import Array, Floats
from ...paw import enums as e
from .bake import linear
from .raster import quantized
from .sources import Header, Source

_LARGEST = 16384
"""Pixels a side that desktop GPUs take. Tiles shrink to fit."""


def tile_size(tiles: Mapping[tuple[int, int], Source], most: float = _LARGEST) -> tuple[int, int]:
    """That of the largest tile, unless a side of the whole would then exceed `most`."""
    size = np.max([(each.header.width, each.header.height) for each in tiles.values()], axis=0)
    counts = np.ptp(list(tiles), axis=0) + 1
    width, height = np.where(counts > 1, np.minimum(size, most / counts), size)
    return int(width), int(height)


def stitch(tiles: Mapping[tuple[int, int], Source]) -> tuple[Source, Floats]:
    """The image, and the matrix (3, 3) that takes Blender's (u, v, 1) into it."""
    low = np.min(list(tiles), axis=0)
    columns, rows = (np.max(list(tiles), axis=0) - low + 1).tolist()
    matrix = np.array([[1, 0, 0], [0, 1, 0], [*-low, 1]]) / (columns, rows, 1)
    first = next(iter(tiles.values()))
    if len(tiles) == 1:
        return first, matrix
    headers = [each.header for each in tiles.values()]
    width, height = tile_size(tiles)
    alpha, deep, hdr = np.any([(each.alpha, each.deep, each.hdr) for each in headers], 0).tolist()
    header = Header(width * columns, height * rows, alpha, deep, hdr)
    places = {
        source: np.s_[y : y + height, x : x + width]
        for (u, v), source in tiles.items()
        for x, y in [((u - low[0]) * width, (rows - 1 - v + low[1]) * height)]
    }

    def content() -> bytes:
        return repr([(place, source.digest) for place, source in tiles.items()]).encode()

    size, read = sum(each.size for each in tiles.values()), partial(_pixels, header, places)
    return Source(first.name, header, first.color_space, content, size, "tiles", read), matrix


def _pixels(header: Header, places: Mapping[Source, tuple[slice, slice]]) -> Array | None:
    result = np.zeros((header.height, header.width, 4), np.float32 if header.deep else np.uint8)
    for source, place in places.items():
        if (pixels := source.pixels()) is None:
            return None
        result[place] = _fitted(pixels, source.color_space, result[place])
    return result


def _fitted(pixels: Array, color_space: e.ColorSpace, place: Array) -> Array:
    """`pixels` with the size and type of `place`."""
    if pixels.shape == place.shape and pixels.dtype == place.dtype:
        return pixels
    if pixels.dtype == place.dtype and pixels.size < place.size:
        color_space = e.ColorSpace.DATA  # Cycles, too, interpolates bytes before it decodes them.
    tile = linear(pixels, color_space).resized(*place.shape[1::-1])
    if place.dtype == np.uint8:
        tile = tile.map(partial(quantized, srgb=color_space == e.ColorSpace.SRGB, dtype=np.uint8))
    return tile.collect(place.dtype.type)

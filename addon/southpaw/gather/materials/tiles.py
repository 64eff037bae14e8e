"""UDIM tiles as one image."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array
from ...imaging.headers import Header
from ...imaging.raster import Raster, quantized
from ...paw.enums import ColorSpace
from ...snapshot.image_source import ImageSource
from ...snapshot.images import LARGEST_TILED

Tiles = Mapping[tuple[int, int], ImageSource]
"""The key of a tile is the U and V at which it starts."""


def tile_size(tiles: Tiles, most: float = LARGEST_TILED) -> tuple[int, int]:
    """Returns the size of the largest tile, unless a side of the whole would then exceed `most`."""

    def side(largest: int, count: int) -> int:
        return largest if count == 1 else int(min(largest, most / count))

    headers, (columns, rows) = [tile.header for tile in tiles.values()], _grid(tiles)
    width = max(header.width for header in headers)
    height = max(header.height for header in headers)
    return side(width, len(columns)), side(height, len(rows))


def _grid(tiles: Tiles) -> tuple[range, range]:
    """Returns the U and the V of every place that the whole covers."""
    us, vs = zip(*tiles, strict=True)
    return range(min(us), max(us) + 1), range(min(vs), max(vs) + 1)


def stitch(tiles: Tiles) -> ImageSource:
    columns, rows = _grid(tiles)
    first = replace(next(iter(tiles.values())), first_tile=(columns.start, rows.start))
    if len(tiles) == 1:
        return first
    headers = [tile.header for tile in tiles.values()]
    width, height = tile_size(tiles)
    header = Header(
        width * len(columns),
        height * len(rows),
        alpha=any(tile.alpha for tile in headers),
        deep=any(tile.deep for tile in headers),
        hdr=any(tile.hdr for tile in headers),
        grid=(len(columns), len(rows)),
    )
    places = {
        source: np.s_[y : y + height, x : x + width]
        for (u, v), source in tiles.items()
        for x, y in [((u - columns.start) * width, (rows[-1] - v) * height)]
    }

    def content() -> bytes:
        return repr([(place, source.digest) for place, source in tiles.items()]).encode()

    size, read = sum(tile.file_size for tile in tiles.values()), partial(_pixels, header, places)
    return replace(first, header=header, content=content, file_size=size, pixels=read)


def _pixels(header: Header, places: Mapping[ImageSource, tuple[slice, slice]]) -> Array | None:
    result = np.zeros((header.height, header.width, 4), np.float32 if header.deep else np.uint8)
    for source, place in places.items():
        if (pixels := source.pixels()) is None:
            return None
        result[place] = _fitted(pixels, source.color_space, result[place])
    return result


def _fitted(pixels: Array, color_space: ColorSpace, place: Array) -> Array:
    """Gives `pixels` the size and type of `place`."""
    if pixels.shape == place.shape and pixels.dtype == place.dtype:
        return pixels
    if pixels.dtype == place.dtype and pixels.size < place.size:
        color_space = ColorSpace.DATA  # Cycles, too, interpolates bytes before it decodes them.
    tile = Raster.decoded(pixels, color_space).resized(*place.shape[1::-1])
    if place.dtype == np.uint8:
        tile = tile.map(partial(quantized, srgb=color_space == ColorSpace.SRGB, dtype=np.uint8))
    return tile.collect(place.dtype.type)

"""Images that are computed a band of rows at a time, so that no whole one is held as floats."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Floats, Ints
from ..paw.enums import ColorSpace
from .bands import map_bands


@dataclass(frozen=True)
class Raster:
    width: int
    height: int
    channels: int
    rows: Callable[[slice], Floats]
    """Gives linear float32 (rows, width, channels). The caller does not write to them."""
    cost: int
    """Texels that are read to make one row."""

    @classmethod
    def of(cls, texels: Floats) -> "Raster":
        height, width, channels = texels.shape
        return cls(width, height, channels, texels.__getitem__, width)

    @classmethod
    def decoded(cls, pixels: Array, color_space: ColorSpace) -> "Raster":
        """Takes RGBA pixels that are either bytes in `color_space` or linear floats."""

        def decode(texels: Array) -> Floats:
            if color_space != ColorSpace.SRGB:
                return texels / np.float32(255)
            result = _SRGB_BYTES.take(texels)
            result[..., 3] = texels[..., 3] / np.float32(255)
            return result

        return cls.of(pixels).map(decode) if pixels.dtype == np.uint8 else cls.of(pixels)

    def map(self, function: Callable[[Floats], Floats]) -> "Raster":
        return replace(self, rows=lambda band: function(self.rows(band)))

    def collect(self, dtype: type = np.float32) -> Array:
        """Computes all of the texels (height, width, channels)."""
        result: Array = np.empty((self.height, self.width, self.channels), dtype)
        map_bands(lambda band: np.copyto(result[band], self.rows(band)), self.height, self.cost)
        return result

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def resized(self, width: int, height: int, nearest: bool = False) -> "Raster":
        """Averages areas where it shrinks, and interpolates where it grows unless `nearest`."""
        if (height, width) == self.shape:
            return self
        across, down = _taps(self.width, width, nearest), _taps(self.height, height, nearest)

        def rows(band: slice) -> Floats:
            indices, weights = down[0][:, band], down[1][:, band]
            first = int(indices.min())
            block = self.rows(slice(first, int(indices.max()) + 1))
            if (self.height, self.width) == (2 * height, 2 * width):
                block = block[::2] + block[1::2]
                return (block[:, ::2] + block[:, 1::2]) * np.float32(0.25)
            return _weighted(_weighted(block, indices - first, weights, 0), *across, 1)

        return Raster(
            width, height, self.channels, rows, max(width, self.cost * self.height // height)
        )

    def padded(self, border: int) -> "Raster":
        """Adds that many zero texels all round."""
        if not border:
            return self
        width, height = self.width + 2 * border, self.height + 2 * border

        def rows(band: slice) -> Floats:
            result = np.zeros((band.stop - band.start, width, self.channels), np.float32)
            first, last = max(band.start - border, 0), min(band.stop - border, self.height)
            if first < last:
                inner = result[first + border - band.start :][: last - first]
                inner[:, border:-border] = self.rows(slice(first, last))
            return result

        return Raster(width, height, self.channels, rows, self.cost)

    def with_gutters(self, grid: tuple[int, int], gutter: tuple[int, int]) -> "Raster":
        """Repeats the edge of each of a grid of tiles, for that many texels across and down."""
        if not any(gutter):
            return self
        across, down = map(_padded_tiles, (self.width, self.height), grid, gutter)

        def rows(band: slice) -> Floats:
            wanted = down[band]
            block = self.rows(slice(wanted[0], wanted[-1] + 1))
            return block.take(wanted - wanted[0], axis=0).take(across, axis=1)

        return Raster(len(across), len(down), self.channels, rows, self.cost)


def _padded_tiles(length: int, tiles: int, gutter: int) -> Ints:
    """Returns the old texel for each new one along a side."""
    return np.pad(np.arange(length).reshape(tiles, -1), ((0, 0), (gutter, gutter)), "edge").ravel()


def _taps(old: int, new: int, nearest: bool) -> tuple[Ints, Floats]:
    """Finds the old texels (taps, new) that a box around each new one covers, and by how much."""
    scale = old / new
    box = scale if nearest else max(scale, 1.0)
    low = (np.arange(new) + 0.5) * scale - box / 2
    indices = np.floor(low) + np.arange(int(np.ceil(box)) + 1)[:, None]
    weights = np.maximum(np.minimum(indices + 1, low + box) - np.maximum(indices, low), 0) / box
    used = weights.any(axis=1)
    return np.clip(indices[used], 0, old - 1).astype(np.intp), weights[used].astype(np.float32)


def _weighted(texels: Floats, indices: Ints, weights: Floats, axis: int) -> Floats:
    weights = weights[:, :, None] if axis else weights[:, :, None, None]
    result = texels.take(indices[0], axis) * weights[0]
    for index, weight in zip(indices[1:], weights[1:], strict=True):
        result += texels.take(index, axis) * weight
    return result


def from_srgb(encoded: Floats) -> Floats:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


_SRGB_BYTES = from_srgb(np.arange(256) / 255).astype(np.float32)


def to_srgb(linear: Floats) -> Floats:
    """Encodes values from 0 to 1."""
    return np.where(linear <= 0.0031308, linear * 12.92, linear ** (1 / 2.4) * 1.055 - 0.055)


def quantized(texels: Floats, srgb: bool, dtype: type) -> Array:
    """Turns linear `texels` (..., channels) into unsigned integers. Alpha is never encoded."""
    result = np.clip(texels, 0, 1)
    if srgb:
        encoded = to_srgb(result)
        encoded[..., 3:] = result[..., 3:]
        result = encoded
    result *= np.iinfo(dtype).max
    result += 0.5
    return result.astype(dtype)

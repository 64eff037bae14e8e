"""Smaller versions of an image, filtered in linear light and according to its use."""

from functools import cached_property, partial

import numpy as np

from ...arrays import Floats
from ...imaging.bands import map_bands
from ...imaging.raster import Raster
from ...snapshot.images import ImageRecipe

_LEAST_WEIGHT = np.float32(1 / 1024)
"""The weight of a transparent texel's colour, so that wholly transparent regions keep theirs."""
_MARGIN = 0.02
"""Alpha stays this clear of the cutoff, so that compression does not carry it across."""


class Filter:
    """Gives an image at any size, and each size from the one before."""

    def __init__(self, recipe: ImageRecipe, full: Raster) -> None:
        self._recipe, self._full = recipe, full
        self._weighted = recipe.opacity and full.channels == 4
        self._last = full.map(_premultiplied) if self._weighted else full

    def at(self, width: int, height: int) -> Raster:
        if (height, width) == self._full.shape:
            return self._full.map(_unit) if self._recipe.normal else self._full
        texels = self._last.resized(width, height, self._recipe.nearest).collect()
        level = self._last = Raster.of(texels)
        if self._weighted:
            level = level.map(_straight)
        if self._recipe.normal:
            level = level.map(_unit)
        if cutoff := self._recipe.cutoff:
            level = level.map(partial(_cut, _edge(texels[..., -1], cutoff, self._coverage), cutoff))
        return level

    @cached_property
    def _coverage(self) -> float:
        """The share of texels that are drawn at full size."""
        full, cutoff = self._full, self._recipe.cutoff or 0

        def count(band: slice) -> int:
            return int(np.count_nonzero(full.rows(band)[..., -1] >= cutoff))

        return sum(map_bands(count, full.height, full.cost)) / (full.width * full.height)


def _edge(alpha: Floats, cutoff: float, coverage: float) -> float:
    """Finds the value nearest `cutoff` that about that share of `alpha` exceeds."""
    wanted = round(coverage * alpha.size)
    if wanted == 0:
        return cutoff
    # Equal texels pass or fail together, so the edge lies just below or above the last wanted one.
    last = np.partition(alpha, -wanted, axis=None)[-wanted]
    more, fewer = np.count_nonzero(alpha >= last), np.count_nonzero(alpha > last)
    if fewer and (last == 0 or wanted - fewer < more - wanted):
        drawn, dropped = alpha[alpha > last].min(), last
    else:
        drawn, dropped = last, alpha[alpha < last].max(initial=0)
    return max(min(cutoff, float(drawn) * (1 - 1e-6)), float(dropped), 1e-9)


def _cut(edge: float, cutoff: float, texels: Floats) -> Floats:
    """Scales the last channel so that what exceeds `edge` clearly exceeds `cutoff`."""
    result, alpha = texels.copy(), texels[..., -1]
    scaled = alpha * (cutoff / edge)
    drawn, dropped = np.maximum(scaled, cutoff + _MARGIN), np.minimum(scaled, cutoff - _MARGIN)
    result[..., -1] = np.where(alpha > edge, drawn, dropped)
    return result


def _premultiplied(texels: Floats) -> Floats:
    result = texels * (texels[..., 3:] + _LEAST_WEIGHT)
    result[..., 3] = texels[..., 3]
    return result


def _straight(texels: Floats) -> Floats:
    result = texels / (texels[..., 3:] + _LEAST_WEIGHT)
    result[..., 3] = texels[..., 3]
    return result


def _unit(texels: Floats) -> Floats:
    """Gives normal-map texels unit length. Those of no length become flat."""
    vectors = texels[..., :3] * 2 - 1
    vectors[..., 2] += 1e-6
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    result = texels.copy()
    result[..., :3] = vectors / (2 * np.maximum(lengths, 1e-12)) + 0.5
    return result

"""Computes the texels of a recipe at full size."""

from collections.abc import Mapping

import numpy as np

from ...arrays import Array, Floats
from ...imaging.raster import Raster
from ...snapshot.formulas import Leaf, Sample, evaluate
from ...snapshot.image_source import ImageSource
from ...snapshot.images import ImageRecipe

Pixels = Mapping[ImageSource, Array | None]
"""The decoded sources of a recipe, with None for a file that turned out to be damaged."""


def compute(recipe: ImageRecipe, pixels: Pixels) -> Raster:
    width, height = recipe.size
    border, channels = recipe.border, recipe.channels
    blank = np.array([[(0.5, 0.5, 1, 1) if recipe.normal else (1, 1, 1, 1)]], np.float32)
    inputs = {
        source: Raster.decoded(blank if texels is None else texels, source.color_space)
        .resized(*recipe.inner_size, recipe.nearest)
        .with_gutters(recipe.grid, recipe.gutter)
        .padded(border)
        for source, texels in pixels.items()
    }

    def rows(band: slice) -> Floats:
        bands = {source: raster.rows(band) for source, raster in inputs.items()}

        def read(sample: Leaf) -> Floats:
            assert isinstance(sample, Sample)
            return bands[sample.source][..., 3:] if sample.alpha else bands[sample.source][..., :3]

        result = np.empty((band.stop - band.start, width, channels), np.float32)
        result[..., :3] = evaluate(recipe.color, read)
        if recipe.alpha:
            result[..., 3:] = evaluate(recipe.alpha, read)
        if not np.isfinite(result).all():
            largest = np.finfo(np.float16).max
            np.nan_to_num(result, copy=False, posinf=largest, neginf=-largest)
        return result if recipe.hdr else np.clip(result, 0, 1, out=result)

    return Raster(width, height, channels, rows, width)

"""From the colour space that Blender works in to the file's."""

import numpy as np
from mathutils import Color

from ..arrays import Floats


def _is_rec709() -> bool:
    return abs(Color((1, 0, 0)).from_scene_linear_to_rec709_linear().r - 1) < 1e-3


def rec709(color: tuple[float, ...]) -> tuple[float, ...]:
    return color if _is_rec709() else tuple(Color(color).from_scene_linear_to_rec709_linear())


def convert_to_rec709(pixels: Floats) -> None:
    """Converts `pixels` (height, width, 4) in place."""
    if not _is_rec709():
        matrix = np.array([rec709(tuple(axis)) for axis in np.identity(3)], np.float32)
        for row in pixels:
            row[:, :3] = row[:, :3] @ matrix

"""From the colour space that Blender works in to the file's."""

import numpy as np
from mathutils import Color

from ..arrays import Floats


def _is_rec709() -> bool:
    return abs(Color((1, 0, 0)).from_scene_linear_to_rec709_linear().r - 1) < 1e-3


def rec709(color: tuple[float, ...]) -> tuple[float, ...]:
    return color if _is_rec709() else Color(color).from_scene_linear_to_rec709_linear()[:]


def to_rec709_matrix() -> Floats | None:
    """Returns the matrix (3, 3) that rows of colours are multiplied by, unless none is needed."""
    if _is_rec709():
        return None
    return np.array([rec709(tuple(axis)) for axis in np.identity(3)], np.float32)


def convert_to_rec709(pixels: Floats) -> None:
    """Converts `pixels` (height, width, 4) in place."""
    if (matrix := to_rec709_matrix()) is not None:
        for row in pixels:
            row[:, :3] = row[:, :3] @ matrix

"""The control points of curves, before they are evaluated."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, Mask

POSITION, LEFT, RIGHT, TILT, RADIUS, WEIGHT = slice(0, 3), slice(3, 6), slice(6, 9), 9, 10, 11
"""The columns of `Splines.controls`."""

SETTINGS = np.dtype(
    [
        (name, np.int32)
        for name in ("count", "kind", "closed", "resolution", "order", "knots", "tilt", "radius")
    ]
)
"""What Blender holds for each spline. In `knots`, 1 is Endpoint and 2 is Bezier."""

INTERPOLATIONS = ("LINEAR", "CARDINAL", "BSPLINE", "EASE")
"""The `tilt` and `radius` of a Bezier spline's settings are indices into this."""


@dataclass(frozen=True, slots=True, eq=False)
class Splines:
    """Any number of splines, with their control points end to end."""

    settings: Array
    """One record of `SETTINGS` for each."""
    controls: Floats
    """(points, 12) float32. A point without handles has its position in their place."""
    vector_handles: Mask
    """(points, 2): whether the left and the right handle point straight at their neighbours."""

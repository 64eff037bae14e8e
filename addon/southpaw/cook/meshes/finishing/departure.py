"""The geometric error of a level of detail."""

from collections.abc import Callable

import numpy as np

from ....arrays import Floats, Ints

Farthest = Callable[[Floats, Floats, Ints], float]
"""`gather.distance.farthest`, which is handed in because it needs Blender."""

_MOST_SAMPLES = 50_000


def departure(positions: Floats, start: Ints, end: Ints, farthest: Farthest) -> float:
    """How far the corners and middles of the triangles `start` get from the triangles `end`."""
    corners = _spread(np.flatnonzero(np.bincount(start.ravel())))
    points = np.concatenate([positions[corners], positions[_spread(start)].mean(axis=1)])
    used = np.bincount(end.ravel()) > 0
    return farthest(points, positions[: len(used)][used], (used.cumsum() - 1)[end])


def _spread(items: Ints) -> Ints:
    """All of them, or an even sample of a long list."""
    return items[:: -(-len(items) // _MOST_SAMPLES)]

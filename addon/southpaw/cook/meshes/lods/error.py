"""Measures the geometric error of a level of detail."""

import numpy as np

from ....arrays import Floats, Ints
from ....snapshot.meshes import Farthest

_MOST_SAMPLES = 50_000


def surface_distance(positions: Floats, start: Ints, end: Ints, farthest: Farthest) -> float:
    """Returns how far the corners and centres of the triangles `start` get from those of `end`."""
    corners = _sampled(np.flatnonzero(np.bincount(start.ravel())))
    points = np.concatenate([positions[corners], positions[_sampled(start)].mean(axis=1)])
    used = np.bincount(end.ravel()) > 0
    return farthest(points, positions[: len(used)][used], (used.cumsum() - 1)[end])


def _sampled(items: Ints) -> Ints:
    """Returns all of a short list, or an even sample of a long one."""
    return items[:: -(-len(items) // _MOST_SAMPLES)]

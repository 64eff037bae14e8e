"""Estimates how close morphs can come to a motion, before all of it has been sampled."""

from collections.abc import Sequence

import numpy as np

from ...arrays import longest
from ...snapshot.deformation import MAX_MORPHS, Sample

_MOST_SAMPLES, _MOST_VERTICES = 256, 1024


def unavoidable_error(samples: Sequence[Sample], tolerance: float) -> float:
    """Returns about how far morphs must be from these samples, or 0 if they may be near enough.

    No morphs leave a smaller average error than the principal components of the samples do.
    """
    if len(samples) <= MAX_MORPHS:
        return 0.0
    vertices = slice(None, None, len(samples[0].positions) // _MOST_VERTICES + 1)
    chosen = samples[:: len(samples) // _MOST_SAMPLES + 1]
    rows = np.array([sample.positions[vertices].ravel() for sample in chosen], float)
    smallest = np.linalg.eigh(rows @ rows.T)[1][:, :-MAX_MORPHS]
    misses = (smallest @ (smallest.T @ rows)).reshape(-1, 3)
    return longest(misses) if np.square(misses).sum() > len(misses) * tolerance**2 else 0.0

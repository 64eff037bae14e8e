"""Evaluates many F-curves at once, each at frames of its own."""

from collections.abc import Sequence

import bpy
import numpy as np

from ....arrays import Floats, Ints, Mask, run_starts, zeroed
from ....snapshot.signals import MAX_FRAME, as_frames, sort_keys
from .keys import BEZIER, CONSTANT, Keys

_THIRDS = np.array([[1 / 3], [2 / 3]])
_PROBE = 0.382
"""The share of a span at which a curve is compared with Blender's value."""


class Channels:
    """A table (width, rows) of values, some of which are keyed.

    Blender takes six times as long for a value as numpy does. So a span that is a plain cubic in
    time, as with automatic handles, is evaluated here, and Blender is asked for all others.
    """

    def __init__(self, unkeyed: Floats, curves: Sequence[bpy.types.FCurve], cells: Ints) -> None:
        """`unkeyed` has the values without curves. `cells` are the curves' rising indices in it."""
        self.keys = keys = Keys(curves)
        self.curves, self._width = curves, len(unkeyed)
        # Each cell has a level piece before its first key, and then one piece for each key.
        key_cells, firsts = cells[keys.curves], run_starts(keys.curves)
        key_pieces = np.arange(len(key_cells)) + key_cells + 1
        level_pieces = np.arange(unkeyed.size) + key_cells.searchsorted(np.arange(unkeyed.size))
        self._cubics = cubics = np.zeros((6, unkeyed.size + len(key_cells)))
        cubics[0, level_pieces], cubics[2, level_pieces] = -MAX_FRAME, unkeyed.ravel()
        cubics[2, key_pieces[firsts] - 1] = keys.values[firsts]
        cubics[:, key_pieces] = _cubics(keys)

        sizes = np.bincount(key_cells, minlength=unkeyed.size) + 1
        self._components, rows = np.divmod(np.arange(unkeyed.size).repeat(sizes), unkeyed.shape[1])
        self._starts = sort_keys(rows, cubics[0])

        irregular = _is_irregular(keys)
        opaque = keys.modified.copy()
        opaque[keys.curves[keys.has_next & (keys.lengths <= 0)]] = True
        opaque[self._disagreeing(key_pieces, irregular)] = True
        self.endless: Mask = opaque | keys.extrapolated
        """Which curves may change where their keys do not."""
        asked = np.where(keys.has_next, opaque[keys.curves] | irregular, self.endless[keys.curves])
        self._fallback_curve = np.full(len(rows), -1, np.int32)
        """The curve that Blender evaluates for each piece, or -1."""
        self._fallback_curve[key_pieces[asked]] = keys.curves[asked]
        self._fallback_curve[level_pieces[cells[self.endless]]] = self.endless.nonzero()[0]

    def at(self, rows: Ints, frames: Floats) -> Floats:
        """Returns (width, n) float32, for pairs that are sorted by row and frame."""
        count = len(rows)
        starts = sort_keys(rows, frames).searchsorted(self._starts) + self._components * count
        starts = np.maximum.accumulate(starts)  # A script can leave keys out of order.
        begun = np.bincount(starts, minlength=self._width * count)[: self._width * count]
        pieces: Ints = (begun.cumsum() - 1).reshape(-1, count)
        values = np.array([self._evaluate(row, frames) for row in pieces], np.float32)
        if self._fallback_curve.max() >= 0:
            curves = self._fallback_curve.take(pieces)
            asked = (curves >= 0).nonzero()
            values[asked] = self._ask_blender(curves[asked], frames[asked[1]])
        return zeroed(values)

    def _evaluate(self, pieces: Ints, frames: Floats) -> Floats:
        start, rate, *factors = self._cubics.take(pieces, axis=1)
        share = (frames - start) * rate
        return ((factors[3] * share + factors[2]) * share + factors[1]) * share + factors[0]

    def _ask_blender(self, curves: Ints, frames: Floats) -> list[float]:
        pairs = zip(curves.tolist(), frames.tolist(), strict=True)
        return [self.curves[curve].evaluate(frame) for curve, frame in pairs]

    def _disagreeing(self, key_pieces: Ints, irregular: Mask) -> Ints:
        """Returns the curves whose steepest cubic Blender does not follow.

        A curve that was made for a switch or an integer still steps after it is given a new path.
        """
        keys = self.keys
        steepness = np.where(irregular, -1, np.abs(keys.rises) * (keys.interpolations != CONSTANT))
        steepest = np.full(len(self.curves), -1.0)
        np.maximum.at(steepest, keys.curves, steepness)
        probed = (steepness == steepest[keys.curves]).nonzero()[0]
        probed = probed[run_starts(keys.curves[probed])]
        frames = as_frames(keys.frames[probed] + _PROBE * keys.lengths[probed])
        gaps = self._evaluate(key_pieces[probed], frames) - self._ask_blender(
            keys.curves[probed], frames
        )
        rounding = 1e-5 * (
            np.abs(keys.values[probed])
            + np.abs(keys.handles[:, 1, probed]).sum(axis=0)
            + steepness[probed]
        )
        return keys.curves[probed][np.abs(gaps) > rounding + 1e-7]


def _is_irregular(keys: Keys) -> Mask:
    """Tells which spans are eased, or have handles away from the thirds of their time."""
    skew = np.abs(keys.handles[:, 0] - keys.lengths * _THIRDS).max(axis=0, initial=0)
    rounding = 2 * np.spacing((np.abs(keys.frames) + keys.lengths).astype(np.float32))
    skewed = keys.bezier & keys.changing & (skew > np.maximum(rounding, 1e-6 * keys.lengths))
    return skewed | (keys.has_next & (keys.interpolations > BEZIER))


def _cubics(keys: Keys) -> list[Floats]:
    """Returns each key's frame, 1 over its span's length, and the factors of 1, t, t² and t³."""
    rises = keys.rises * (keys.interpolations != CONSTANT)
    early, late = np.where(keys.bezier, keys.handles[:, 1], rises * _THIRDS)
    rates = keys.has_next / np.maximum(keys.lengths, 1e-9)
    factors = keys.values, 3 * early, 3 * (late - 2 * early), rises + 3 * (early - late)
    return [keys.frames, rates, *factors]

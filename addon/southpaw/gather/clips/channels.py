"""Evaluates many F-curves at once, each at frames of its own."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...arrays import Floats, Ints, Mask, run_starts, zeroed
from ...cook.clips.signals import FARTHEST, places
from ...threads import chunks
from .curves import BEZIER, CONSTANT, Keys

_TAME_HANDLES = (0.1, 0.7)
"""Of the time between two keys. With such handles Newton's method finds a frame's place."""
_CHUNK = 1 << 12


class Channels:
    """A table (width, rows) of values, some of them keyed.

    Each is a level piece before its first key, and then one cubic for each of its keys. Pieces
    that are no cubic are left to Blender, one value at a time.
    """

    def __init__(self, kept: Floats, curves: Sequence[bpy.types.FCurve], slots: Ints) -> None:
        """`kept` has the values where there is no curve. `slots` are rising flat indices in it."""
        self.keys = keys = Keys(curves)
        self._curves, self._width = curves, len(kept)
        owners, firsts = slots[keys.curves], run_starts(keys.curves)
        # The columns of the table that hold the keys' pieces, and the level ones.
        own = np.arange(len(owners)) + owners + 1
        levels = np.arange(kept.size) + owners.searchsorted(np.arange(kept.size))
        self._table = table = np.zeros((9, kept.size + len(owners)))
        table[0, levels], table[2, levels], table[6, levels] = -FARTHEST, kept.ravel(), 1
        table[2, own[firsts] - 1] = keys.values[firsts]
        wild = _is_wild(keys)
        for row, values in zip(table, _pieces(keys, keys.bezier & ~wild), strict=True):
            row[own] = values

        sizes = np.bincount(owners, minlength=kept.size) + 1
        self._components, rows = np.divmod(np.arange(kept.size).repeat(sizes), kept.shape[1])
        self._starts = places(rows, table[0])
        # Automatic handles lie at the thirds, where a span's parameter is its share of the time.
        skew = np.abs(table[7:]).max()
        self._newton_steps = 0 if skew < 1e-5 else 1 if skew < 1e-3 else 5

        opaque = keys.modified.copy()
        opaque[keys.curves[keys.leads_on & (keys.lengths <= 0)]] = True
        extended = np.array([each.extrapolation != "CONSTANT" for each in curves], bool)
        self.endless: Mask = opaque | extended
        """Which curves may change where their keys do not."""
        inner = opaque[keys.curves] | (wild & keys.changing) | (keys.kinds > BEZIER)
        odd = np.where(keys.leads_on, inner, self.endless[keys.curves])
        self._askers = np.zeros(len(rows), np.int32)
        """For each piece, 1 more than the number of the curve to ask, or 0."""
        self._askers[own] = (keys.curves + 1) * odd
        self._askers[levels[slots]] = (np.arange(len(curves)) + 1) * self.endless
        self._asks = self._askers.any()

    def at(self, rows: Ints, frames: Floats) -> Floats:
        """(width, n) float32, for rows and frames in order."""
        count = len(rows)
        starts = places(rows, frames).searchsorted(self._starts) + self._components * count
        starts = np.maximum.accumulate(starts)  # A script can leave keys out of order.
        begun = np.bincount(starts, minlength=self._width * count)[: self._width * count]
        pieces: Ints = (begun.cumsum() - 1).reshape(-1, count)
        values = np.empty(pieces.shape, np.float32)
        for part in chunks(count, _CHUNK):
            values[:, part] = self._cubics(pieces[:, part], frames[part])
        if self._asks:
            askers = self._askers.take(pieces)
            asked = askers.nonzero()
            pairs = zip(askers[asked].tolist(), frames[asked[1]].tolist(), strict=True)
            values[asked] = [self._curves[number - 1].evaluate(frame) for number, frame in pairs]
        return zeroed(values)

    def _cubics(self, pieces: Ints, frames: Floats) -> Floats:
        start, rate, *value = self._table[:6].take(pieces, axis=1)
        share = place = (frames - start) * rate
        if self._newton_steps:
            a, b, c = self._table[6:].take(pieces, axis=1)
            twice, thrice = 2 * b, 3 * c
            for _ in range(self._newton_steps):
                error = ((c * place + b) * place + a) * place - share
                place = (place - error / ((thrice * place + twice) * place + a)).clip(0, 1)
        result: Floats = ((value[3] * place + value[2]) * place + value[1]) * place + value[0]
        return result


def _is_wild(keys: Keys) -> Mask:
    low, high = (share * keys.lengths for share in _TAME_HANDLES)
    early, late = keys.handles[0, 0], keys.lengths - keys.handles[1, 0]
    wild = (np.minimum(early, late) <= low) | (np.maximum(early, late) > high)
    return wild & keys.bezier


def _pieces(keys: Keys, tame: Mask) -> list[Floats]:
    """For each key: its frame, 1 over its span, and the factors of its value and of its time."""
    rises, lengths = keys.rises * (keys.kinds != CONSTANT), np.maximum(keys.lengths, 1e-9)
    thirds = np.array([[1 / 3], [2 / 3]])
    early, late = np.where(tame, keys.handles[:, 1], rises * thirds)
    soon, later = np.where(tame & keys.changing, keys.handles[:, 0] / lengths, thirds)
    first = [keys.frames, keys.leads_on / lengths, keys.values]
    return [*first, *_powers(early, late, rises), *_powers(soon, later, 1)]


def _powers(early: Floats, late: Floats, end: Floats | float) -> list[Floats]:
    """The factors of t, t² and t³ in the Bézier curve 0, `early`, `late`, `end`."""
    return [3 * early, 3 * (late - 2 * early), end + 3 * (early - late)]

"""Clips as a reader sees them, and the values of their tracks at a time."""

from itertools import pairwise

import numpy as np

from ...arrays import Array, Floats, Ints
from .. import schema
from ..enums import Interpolation
from .records import Record
from .tables import Tables, row_counts


class Clip(Record, table="clips"):
    """An animation."""


class Event(Record, table="events"):
    """A marker in a clip."""


class Track(Record, table="tracks"):
    """The keys of one value."""

    @property
    def rows(self) -> Floats:
        """The decoded values (rows, width): the keys, and if CUBIC the controls between them."""
        track = self.tables["tracks"][self.index : self.index + 1]
        rows = np.arange(row_counts(track)[0])
        return _rows(self.tables, track, rows, schema.WIDTHS[self.motion])

    @property
    def keys(self) -> Floats:
        """The decoded values (keys, width), one for each of `times`."""
        return self.rows[:: 3 if self.interpolation == Interpolation.CUBIC else 1]


def sample(tables: Tables, tracks: Array, width: int, time: float | Floats) -> Floats:
    """The values (tracks, width) of track records that have one width."""
    times, first = tables["times"], tracks["times"]["first"].astype(np.int64)
    last = tracks["times"]["count"].astype(np.int64) - 1
    # Keys are float32, so a time that stands for a key's must be rounded as the key was.
    now = np.float32(time)
    low, high = np.zeros_like(last), last
    while (low < high).any():
        middle = (low + high + 1) // 2
        reached = (times[first + middle] <= now) | (low == high)
        low, high = np.where(reached, middle, low), np.where(reached, high, middle - 1)
    high = np.minimum(low + 1, last)
    start, end = times[first + low].astype(float), times[first + high].astype(float)
    between = (start < now) & (now < end) & (tracks["interpolation"] != Interpolation.STEP)
    share = np.divide(now - start, end - start, out=np.zeros_like(start), where=between)
    cubic = tracks["interpolation"] == Interpolation.CUBIC
    row, more = np.where(cubic, 3 * low, low), high - low
    # De Casteljau's steps. A straight track has its next key in all three later places.
    points = [
        _rows(tables, tracks, row + more * np.where(cubic, n, n > 0), width) for n in range(4)
    ]
    lines = _mixed(points, share)
    [curve] = _mixed(_mixed(lines, share), share)
    return np.where(cubic[:, None], curve, lines[0])


def _mixed(points: list[Floats], share: Floats) -> list[Floats]:
    return [before + (after - before) * share[:, None] for before, after in pairwise(points)]


def _rows(tables: Tables, tracks: Array, rows: Ints, width: int) -> Floats:
    """Row `rows[i]` of `tracks[i]`, or of the only track."""
    tracks = np.broadcast_to(tracks, rows.shape)
    coded, across = tracks["codes"]["count"] > 0, np.arange(width)
    places = (tracks["values"]["first"] + np.where(coded, 0, rows * width))[:, None] + across
    values = tables["values"][places].astype(float)
    codes = tables["codes"][(tracks["codes"]["first"] + rows * width)[coded, None] + across]
    values[coded] += tables["values"][places[coded] + width].astype(float) * codes
    return values

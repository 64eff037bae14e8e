"""Clips as a reader sees them, and the values of their tracks at a time."""

import math
from itertools import pairwise

import numpy as np

from ...arrays import Array, Floats, Ints, Matrices
from ...errors import UsageError
from ..enums import Interpolation
from ..schema.clips import OWNER_TABLES, ROOT_MOTION_WIDTH
from ..track_kinds import WIDTHS
from .records import Record, view
from .tables import Tables, row_counts
from .views import Node

MAX_EVENT_LOOPS = 1 << 16
"""`Clip.events_between` refuses to list the events of more loops than this."""


class Event(Record, table="events"):
    """A marker in a clip."""


class Clip(Record, table="clips"):
    """An animation.

    The times that its methods take count on from its start. With `loop` it repeats, and otherwise
    it holds its last pose. By default it repeats if it `loops`.
    """

    def time(self, seconds: float, loop: bool | None = None) -> float:
        """Returns the time in the clip to sample."""
        return float(np.clip(self._split_time(seconds, loop)[1], 0, self.duration))

    def events_between(self, start: float, end: float, loop: bool | None = None) -> list[Event]:
        """Lists the events from `start` up to but not including `end`, in order, backwards too."""
        first, last = sorted(self._split_time(seconds, loop)[0] for seconds in (start, end))
        if last - first > MAX_EVENT_LOOPS:
            raise UsageError(f"{self.name} loops more than {MAX_EVENT_LOOPS:,} times in that time.")
        # An event at either end of the clip can belong to a neighbouring loop.
        period, events = self._period(loop), [(event.time, event) for event in self.events]
        laps = range(first - 1, last + 2) if period else [0]
        passed = [(lap * period + time, event) for lap in laps for time, event in events]
        if end < start:
            return [event for time, event in reversed(passed) if end < time <= start]
        return [event for time, event in passed if start <= time < end]

    def root_motion(
        self,
        start: float,
        end: float,
        rig: str | Node | None = None,
        *,
        loop: bool | None = None,
        weight: float = 1.0,
    ) -> Matrices:
        """Returns `weight` of the travel (4, 4) between two times, to go before a placement.

        `rig` is the armature or a node above it. It is needed only if several rigs travel.
        """
        (first_lap, first), (last_lap, last) = (
            self._split_time(time, loop) for time in (start, end)
        )
        motions = [motion for motion in self.root_motions if _belongs_to(motion.node, rig)]
        if len(motions) > 1:
            paths = ", ".join(motion.node.path for motion in motions[:8])
            raise UsageError(f"Several rigs travel in {self.name}. Choose one: {paths}.")
        if not motions:
            return np.identity(4)
        tracks = self.tables["root_motions"][[motions[0].index] * 3]
        times = np.array([first, last, self.duration])
        before, after, lap = sample(self.tables, tracks, ROOT_MOTION_WIDTH, times)
        laps = last_lap - first_lap
        repeated = _ground_move(*lap) if laps >= 0 else _undone(*lap)
        move = _ground_move(*after) @ np.linalg.matrix_power(repeated, abs(laps)) @ _undone(*before)
        turn = after[2] + laps * lap[2] - before[2]
        weighted = _ground_move(*(weight * np.array([move[3, 0], move[3, 2], turn])))
        x, z = motions[0].pivot
        return _ground_move(-x, -z, 0) @ weighted @ _ground_move(x, z, 0)

    def _period(self, loop: bool | None) -> float:
        """Returns the seconds after which the clip repeats, or 0 if it does not."""
        repeats = self.loops if loop is None else loop
        return self.duration if repeats and 0 < self.duration < math.inf else 0.0

    def _split_time(self, seconds: float, loop: bool | None) -> tuple[int, float]:
        """Returns the whole loops before a time, and the seconds after them."""
        if not (period := self._period(loop)):
            return 0, seconds
        if not math.isfinite(seconds / period):
            raise UsageError(f"A looping clip has no time {seconds}.")
        lap = math.floor(seconds / period)
        return lap, seconds - lap * period


class Track(Record, table="tracks"):
    """The keys of one value of a node."""

    @property
    def rows(self) -> Floats:
        """The decoded values (rows, width): the keys, and if CUBIC the controls between them."""
        track = self.tables[self.table][self.index : self.index + 1]
        width = WIDTHS[self.motion] if self.table == "tracks" else self.width
        return _rows(self.tables, track, np.arange(row_counts(track)[0]), width)

    @property
    def keys(self) -> Floats:
        """The decoded values (keys, width), one for each of `times`."""
        return self.rows[:: 3 if self.interpolation == Interpolation.CUBIC else 1]


class ValueTrack(Track, table="value_tracks"):
    """The keys of a material input, of the world's colour or of a custom property."""

    @property
    def record(self) -> Record:
        """The record that has the value."""
        owner: Record = view(self.tables, OWNER_TABLES[self.owner_kind], self.owner)
        return owner


class RootMotion(Track, table="root_motions"):
    """The keys of a rig's travel."""

    width = ROOT_MOTION_WIDTH


def _belongs_to(node: Node, rig: str | Node | None) -> bool:
    """Tells whether `rig` is None, or else is or names the node or one of its ancestors."""
    ancestor: Node | None = node
    while ancestor and rig not in (None, ancestor, ancestor.name, ancestor.path):
        ancestor = ancestor.parent
    return ancestor is not None


def _ground_move(x: float, z: float, turn: float) -> Matrices:
    """Returns the matrix that turns about +Y and then moves along the ground."""
    cosine, sine = np.cos(turn), np.sin(turn)
    return np.array(
        [[cosine, 0, -sine, 0], [0, 1, 0, 0], [sine, 0, cosine, 0], [x, 0, z, 1]], float
    )


def _undone(x: float, z: float, turn: float) -> Matrices:
    """Returns the inverse of a `_ground_move`."""
    return _ground_move(-x, -z, 0) @ _ground_move(0, 0, -turn)


def sample(tables: Tables, tracks: Array, width: int, time: float | Floats) -> Floats:
    """Returns the values (tracks, width) of track records that all have one width."""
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
    """Decodes row `rows[i]` of `tracks[i]`, or of the only track."""
    tracks = np.broadcast_to(tracks, rows.shape)
    coded, across = tracks["codes"]["count"] > 0, np.arange(width)
    places = (tracks["values"]["first"] + np.where(coded, 0, rows * width))[:, None] + across
    values = tables["values"][places].astype(float)
    codes = tables["codes"][(tracks["codes"]["first"] + rows * width)[coded, None] + across]
    values[coded] += tables["values"][places[coded] + width].astype(float) * codes
    return values

"""Interpolates between the frames that Blender has played, since playing takes most of the time."""

import math

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...snapshot.signals import Signal, as_frames

_STENCIL = 6
"""So many frames around a smooth gap give its values."""
_SMOOTH = 0.05
"""A gap is smooth if shifting its stencil changes the values by less than this share of their
tolerance. A kink in the gap would be up to 15 times as large as that change."""

_NARROWEST_GAP = 1 / 32
"""Frames. A solver's hop is a true jump, which no number of probes would smooth."""
_PROBE = 0.4
"""The share of a gap at which it is probed. An ease in and out would not show at its middle."""
_CENTRE_BIAS = 4
"""The cubic through two samples on each side is used, unless another is this much smoother."""


def probe_slack(clip_error: float) -> float:
    """Returns by how many of its tolerances a track may surprise before it is probed further.

    A larger error leaves less room, since a chain that snaps straight hides more than it shows.
    """
    return 20 * math.sqrt(1e-4 / clip_error)


class _PlayedFrames:
    """The values (width, rows, frames) of the moving rows, on the frames that were played."""

    def __init__(self, signal: Signal, moves: Mask, gains: Floats, is_rotation: Mask) -> None:
        """All rows of `signal` must have the same frames. `gains` is (1 or width, rows)."""
        count = len(signal.frames) // len(moves)
        self._signal, self._rows, self._frames = signal, moves.nonzero()[0], signal.frames[:count]
        self._values = signal.values.reshape(-1, len(moves), count).compress(moves, axis=1)
        self._gains, self._is_rotation = gains[:, moves, None], is_rotation[moves, None]

    def _play(self, frames: Floats) -> Floats:
        """Adds new frames, which must rise, and returns their values."""
        rows, places = self._rows, self._frames.searchsorted(frames)
        found = self._signal.sampler.sample(rows.repeat(len(frames)), np.tile(frames, len(rows)))
        found = found.reshape(-1, len(rows), len(frames))
        opposed = (found * self._values.take(places - 1, axis=2)).sum(axis=0) < 0
        found[:, self._is_rotation & opposed] *= -1
        self._frames = np.insert(self._frames, places, frames)
        self._values = np.insert(self._values, places, found, axis=2)
        return found

    def _interpolated(self, rows: Ints, frames: Floats, firsts: Ints, size: int) -> Floats:
        """Evaluates for each row and frame the polynomial through `size` samples from `firsts`."""
        columns = firsts + np.arange(size)[:, None]
        cells = rows * len(self._frames) + columns
        terms = self._values.reshape(len(self._values), -1).take(cells, axis=1)
        offsets = self._frames[columns] - frames
        for order in range(1, size):  # Neville's scheme.
            shares = offsets[:-order] / (offsets[:-order] - offsets[order:])
            terms = terms[:, :-1] + (terms[:, 1:] - terms[:, :-1]) * shares
        return terms[:, 0]


class SparingSampler(_PlayedFrames):
    """A `Sampler` that plays a frame only if the frames around it leave its values in doubt."""

    def sample(self, rows: Ints, frames: Floats) -> Floats:
        rows, last = self._rows.searchsorted(rows), len(self._frames) - _STENCIL
        firsts = self._frames.searchsorted(frames) - _STENCIL // 2
        doubtful = (firsts < 1) | (firsts >= last)
        values, inner = np.empty((len(self._values), len(rows)), np.float32), ~doubtful
        early, centred, late = (
            self._interpolated(rows[inner], frames[inner], firsts[inner] + shift, _STENCIL)
            for shift in (-1, 0, 1)
        )
        changes = np.maximum(np.abs(early - centred), np.abs(late - centred))
        values[:, inner] = centred
        doubtful[inner] = (changes * self._gains[:, rows[inner], 0]).max(axis=0) > _SMOOTH
        if len(new := np.setdiff1d(frames[doubtful], self._frames)):
            self._play(new)
        places = self._frames.searchsorted(frames)
        return np.where(self._frames[places] == frames, self._values[:, rows, places], values)


class ProbedSampler(_PlayedFrames):
    """A `Sampler` that follows an IK solver, whose hops are too many to follow exactly.

    Blender is asked for a frame in a gap only where cubics through the samples on either side of it
    disagree. If the answer is not what they predict, the two new gaps are treated likewise.
    """

    def __init__(self, signal: Signal, moves: Mask, gains: Floats, is_rotation: Mask) -> None:
        super().__init__(signal, moves, gains, is_rotation)
        self._kept = np.ones(self._values.shape[1:], bool)
        open_gaps = np.ones(len(self._frames) - 1, bool)
        while (probed := open_gaps & self._choose_cubics()).any():
            open_gaps = self._probe(probed.nonzero()[0])

    def samples(self) -> tuple[Ints, Floats, Floats]:
        """Returns the rows, frames and values of the first samples and the surprising probes."""
        rows, columns = self._kept.nonzero()
        return self._rows[rows], self._frames[columns], self._values[:, rows, columns]

    def sample(self, rows: Ints, frames: Floats) -> Floats:
        gaps = (self._frames.searchsorted(frames, "right") - 1).clip(0, len(self._frames) - 2)
        rows = self._rows.searchsorted(rows)
        values = self._interpolated(rows, frames, self._firsts[rows, gaps], self._size)
        return values.astype(np.float32)

    def _probe(self, gaps: Ints) -> Mask:
        """Plays a frame in each of these gaps. Returns which of all gaps then need another look."""
        rows, missed = self._rows, np.zeros(len(self._frames) - 1, bool)
        frames = as_frames(self._frames[gaps] + _PROBE * np.diff(self._frames)[gaps])
        expected = self.sample(rows.repeat(len(gaps)), np.tile(frames, len(rows)))
        found = self._play(frames)
        surprises = self._exceeds(found - expected.reshape(found.shape))
        missed[gaps] = surprises.any(axis=0)
        self._kept = np.insert(self._kept, gaps + 1, surprises, axis=1)
        return np.insert(missed, gaps + 1, missed[gaps])

    def _choose_cubics(self) -> Mask:
        """Picks the smoothest cubic for each row and gap, and tells which gaps are in doubt."""
        frames, gaps = self._frames, np.arange(len(self._frames) - 1)
        widths, doubtful = np.diff(frames), np.ones(len(gaps), bool)
        if len(frames) < 5:
            self._firsts, self._size = np.tile(gaps, (len(self._rows), 1)), 2
            return widths > _NARROWEST_GAP
        thirds = self._values  # The factors of t³, by the first of four samples.
        for order in (1, 2, 3):
            thirds = np.diff(thirds) / (frames[order:] - frames[:-order]).astype(np.float32)
        firsts = (gaps - np.arange(3)[:, None]).clip(0, len(frames) - 4)
        late, centred, early = np.abs(thirds).max(axis=0)[:, firsts].swapaxes(0, 1)
        sides = np.where(late <= early, firsts[0], firsts[2])
        self._firsts = np.where(np.minimum(late, early) < centred / _CENTRE_BIAS, sides, firsts[1])
        self._size = 4

        # Two cubics that share three samples differ by their factors times the distances to these.
        steps = np.abs(np.diff(thirds, prepend=thirds[..., :1], append=thirds[..., -1:]))
        inner = widths[1:-1]
        before, after = (inner**2 / 4 * (inner / 2 + [widths[:-2], widths[2:]])).astype(np.float32)
        spreads = np.maximum(steps[..., :-1] * before, steps[..., 1:] * after)
        doubtful[1:-1] = self._exceeds(spreads).any(axis=0)
        return doubtful & (widths > _NARROWEST_GAP)

    def _exceeds(self, errors: Floats) -> Mask:
        """Tells which of the errors (width, rows, gaps) are too large."""
        exceeds: Mask = np.square(errors * self._gains).sum(axis=0) > 1
        return exceeds

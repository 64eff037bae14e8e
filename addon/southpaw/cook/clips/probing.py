"""Answers for Blender between the frames that it has played, since those take most of the time."""

import math

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...snapshot.signals import Signal, as_frames

_NARROWEST_GAP = 1 / 32
"""Frames. A solver's hop is a true jump, which no number of probes would smooth."""
_PROBE = 0.4
"""The share of a gap at which it is probed. An ease in and out would not show at its middle."""
_CENTRE_BIAS = 4
"""The cubic through two samples on each side is used, unless another is this much smoother."""


_STENCIL = 6
"""So many frames around a smooth gap give its values."""
_SMOOTH = 0.05
"""A gap is smooth if shifting its stencil changes the values by less than this share of their
tolerance. A kink in the gap would be up to 15 times as large as that change."""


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
        self._values = signal.values.reshape(-1, len(moves), count)[:, moves]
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


class SparingSampler(_PlayedFrames):
    """A `Sampler` that plays a frame only if the frames around it leave its values in doubt."""

    def sample(self, rows: Ints, frames: Floats) -> Floats:
        wanted, columns = np.unique(frames, return_inverse=True)
        rows = self._rows.searchsorted(rows)
        firsts = self._frames.searchsorted(wanted) - _STENCIL // 2 - 1
        stencils = firsts + np.arange(_STENCIL + 2)[:, None]
        doubtful = (stencils[0] < 0) | (stencils[-1] >= len(self._frames))
        weights = np.zeros((3, *stencils.shape), np.float32)
        for shift, own in enumerate(weights):
            part = slice(shift, shift + _STENCIL), ~doubtful
            own[part] = _lagrange_weights(self._frames[stencils[part]], wanted[~doubtful])
        cells = rows * len(self._frames) + stencils.clip(0, len(self._frames) - 1)[:, columns]
        around = self._values.reshape(len(self._values), -1).take(cells, axis=1)
        nearest = around[:, _STENCIL // 2]
        early, centred, late = np.einsum(
            "asn,wsn->awn", weights.take(columns, axis=2), around - nearest[:, None]
        )
        changes = np.maximum(np.abs(early - centred), np.abs(late - centred))
        doubtful[columns[(changes * self._gains[:, rows, 0]).max(axis=0) > _SMOOTH]] = True
        if len(new := np.setdiff1d(wanted[doubtful], self._frames)):
            self._play(new)
        places = self._frames.searchsorted(wanted)
        played = self._values[:, rows, places[columns]]
        return np.where((self._frames[places] == wanted)[columns], played, nearest + centred)


class ProbedSampler(_PlayedFrames):
    """A `Sampler` that follows an IK solver, whose hops are too many to follow exactly.

    Blender is asked for a frame in a gap only where cubics through the samples on either side of it
    disagree. If the answer is not what they predict, the two new gaps are treated likewise.
    """

    def __init__(self, signal: Signal, moves: Mask, gains: Floats, is_rotation: Mask) -> None:
        super().__init__(signal, moves, gains, is_rotation)
        self._kept = np.ones(self._values.shape[1:], bool)
        open_gaps = np.ones(len(self._frames) - 1, bool)
        self._fit_cubics()
        while (
            probed := open_gaps & self._doubtful & (np.diff(self._frames) > _NARROWEST_GAP)
        ).any():
            open_gaps = self._probe(probed.nonzero()[0])
            self._fit_cubics()

    def samples(self) -> tuple[Ints, Floats, Floats]:
        """Returns the rows, frames and values of the first samples and the surprising probes."""
        rows, columns = self._kept.nonzero()
        return self._rows[rows], self._frames[columns], self._values[:, rows, columns]

    def sample(self, rows: Ints, frames: Floats) -> Floats:
        gaps = (self._frames.searchsorted(frames, "right") - 1).clip(0, len(self._frames) - 2)
        return self._interpolated(self._rows.searchsorted(rows), gaps, frames)

    def _interpolated(self, rows: Ints, gaps: Ints, frames: Floats) -> Floats:
        starts, ends = self._frames[gaps], self._frames[gaps + 1]
        share = ((frames - starts) / (ends - starts)).astype(np.float32)
        first, last = self._values[:, rows, gaps], self._values[:, rows, gaps + 1]
        bow = self._bows[:, rows, gaps] + self._sways[:, rows, gaps] * (share - 0.5)
        return first + (last - first) * share + bow * 4 * share * (1 - share)

    def _probe(self, gaps: Ints) -> Mask:
        """Plays a frame in each of these gaps. Returns which of all gaps then need another look."""
        frames = as_frames(self._frames[gaps] + _PROBE * np.diff(self._frames)[gaps])
        expected = self._interpolated(np.arange(len(self._rows))[:, None], gaps, frames)
        missed = np.zeros(len(self._frames) - 1, bool)
        missed[gaps] = (surprises := self._exceeds(self._play(frames) - expected)).any(axis=0)
        self._kept = np.insert(self._kept, gaps + 1, surprises, axis=1)
        return np.insert(missed, gaps + 1, missed[gaps])

    def _fit_cubics(self) -> None:
        """Sets how far each gap's cubic bows out at its middle, and how that changes across it."""
        frames, count = self._frames, len(self._frames)
        if count < 5:
            self._bows = self._sways = np.zeros_like(self._values)
            self._doubtful = np.ones(count - 1, bool)
            return
        differences = [self._values]
        for order in (1, 2, 3):
            spans = (frames[order:] - frames[:-order]).astype(np.float32)
            differences.append(np.diff(differences[-1]) / spans)
        widths, middles = np.diff(frames), (frames[1:] + frames[:-1]) / 2
        bows, sways = [], []
        for before in (1, 0, 2):  # The cubic starts so many samples before the gap.
            gaps = np.arange(count - 1)
            firsts = (gaps - before).clip(0, count - 4)
            # Newton's form takes the gap's ends first, and then one neighbour at a time.
            seconds = np.maximum(firsts, gaps - 1)
            neighbours = frames[np.where(seconds < gaps, seconds, seconds + 2)]
            third, scale = differences[3][..., firsts], (-(widths**2) / 4).astype(np.float32)
            bows.append(
                scale
                * (differences[2][..., seconds] + third * (middles - neighbours).astype(np.float32))
            )
            sways.append(scale * third * widths.astype(np.float32))
        centred, late, early = (np.abs(sway).max(axis=0) for sway in sways)
        sides = late <= early, np.minimum(late, early) < centred / _CENTRE_BIAS
        self._bows, self._sways = (
            np.where(sides[1], np.where(sides[0], terms[1], terms[2]), terms[0])
            for terms in (bows, sways)
        )
        spread = np.maximum(np.abs(bows[1] - bows[0]), np.abs(bows[2] - bows[0]))
        self._doubtful = self._exceeds(spread).any(axis=0)
        self._doubtful[[0, -1]] = True  # Only one cubic reaches these.

    def _exceeds(self, errors: Floats) -> Mask:
        """Tells which of the errors (width, rows, gaps) are too large."""
        exceeds: Mask = np.square(errors * self._gains).sum(axis=0) > 1
        return exceeds


def _lagrange_weights(stencils: Floats, frames: Floats) -> Floats:
    """Returns how much each frame of the stencils (size, n) adds to the value at `frames`."""
    is_self = np.identity(len(stencils), bool)[..., None]
    above = np.where(is_self, 1, frames - stencils)
    weights: Floats = (above / np.where(is_self, 1, stencils[:, None] - stencils)).prod(axis=1)
    return weights

"""Follows an IK solver between frames with few evaluations, which are most of an export's time.

Blender is asked for a frame in a gap only where cubics through the samples on either side of it
disagree. If the answer is not what they predict, the two new gaps are looked at in the same way.
"""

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


def probe_slack(clip_error: float) -> float:
    """Returns by how many of its tolerances a track may surprise before it is probed further.

    Tolerances are shared out as if all bones of a chain were off at once, which here they are not.
    A larger error leaves less room, since a chain that snaps straight hides more than it shows.
    """
    return 48 * math.pow(1e-4 / clip_error, 0.2)


class ProbedSampler:
    """A `Sampler` that interpolates between the frames that it had Blender play."""

    def __init__(self, signal: Signal, moves: Mask, gains: Floats, is_rotation: Mask) -> None:
        """All rows of `signal` must have the same frames. `gains` is (1 or width, rows)."""
        count = len(signal.frames) // len(moves)
        self._signal, self._rows, self._frames = signal, moves.nonzero()[0], signal.frames[:count]
        self._values = signal.values.reshape(-1, len(moves), count)[:, moves]
        self._gains, self._is_rotation = gains[:, moves, None], is_rotation[moves, None]
        self._kept = np.ones(self._values.shape[1:], bool)
        open_gaps = np.ones(count - 1, bool)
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
        found = self._signal.sampler.sample(
            self._rows.repeat(len(gaps)), np.tile(frames, len(self._rows))
        )
        found = found.reshape(expected.shape)
        found[:, self._is_rotation & ((found * expected).sum(axis=0) < 0)] *= -1
        missed = np.zeros(len(self._frames) - 1, bool)
        missed[gaps] = (surprises := self._exceeds(found - expected)).any(axis=0)
        self._kept = np.insert(self._kept, gaps + 1, surprises, axis=1)
        self._frames = np.insert(self._frames, gaps + 1, frames)
        self._values = np.insert(self._values, gaps + 1, found, axis=2)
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
        roughness = np.abs(sways).max(axis=1)
        roughness[0] /= _CENTRE_BIAS
        best = roughness.argmin(axis=0)
        self._bows, self._sways = np.choose(best, bows), np.choose(best, sways)
        self._doubtful = self._exceeds(np.abs(np.array(bows[1:]) - bows[0]).max(axis=0)).any(axis=0)
        self._doubtful[[0, -1]] = True  # Only one cubic reaches these.

    def _exceeds(self, errors: Floats) -> Mask:
        """Tells which of the errors (width, rows, gaps) are too large."""
        exceeds: Mask = np.square(errors * self._gains).sum(axis=0) > 1
        return exceeds

"""Cuts a signal into pieces that fit, and asks for samples where they prove too little."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints, Mask, ranges, run_starts
from ...snapshot.signals import (
    Sampler,
    Signal,
    Source,
    as_frames,
    distinct,
    instants,
    is_instant,
    sort_keys,
)
from .cutting import cut
from .probing import ProbedSampler, SparingSampler, probe_slack
from .segments import Runs, Samples, Segments, fit
from .tolerances import Allowance

_WIDEST_GAP = 0.3
"""The widest gap between samples, as a share of their segment. That leaves three samples inside,
which is one more than a cubic can be bent to meet."""

_CLOSER_GAP = 0.21
"""Sample more densely when the fit barely passes or is strongly S-shaped."""
_BARELY_PASSING, _STRONG_S = 0.4, 20

_SLACK = 4
"""Between frames an IK solver hops, so there a fit may be off by so many of its tolerances for
independent errors."""

_MANY_ROWS = 40
"""With fewer rows, Blender plays a frame in less time than it takes to tell whether it must."""

_MOST_SAMPLES_A_FRAME = 16
_SPARE_SAMPLES = 512
_NOISE_GROWTH, _CORNER_COST = 1.8, 0.1
"""Noise asks for at least twice the samples in each round. Corners, as along a path, ask for fewer
and come to an end, so only this share of their samples counts against the budget."""


class Fitter:
    """Fits segments to the rows of a signal that move."""

    def __init__(
        self, signal: Signal, allowance: Allowance, is_rotation: Mask, clip_error: float
    ) -> None:
        """`is_rotation` goes by row."""
        self._signal, self._allowance, self._is_rotation = signal, allowance, is_rotation
        self._sampler: Sampler = signal.sampler
        moves, self._gains = allowance.moves, allowance.gains
        if signal.source is Source.PLAYED and moves.sum() >= _MANY_ROWS:
            self._sampler = SparingSampler(signal, moves, allowance.gains, is_rotation)
        if signal.source is Source.SOLVED:
            gains = allowance.independent_gains / probe_slack(clip_error)
            self._sampler = probed = ProbedSampler(signal, moves, gains, is_rotation)
            self.samples = self._weighed(*probed.samples())
            self._on_key = np.isin(self.samples.frames, signal.frames[signal.on_key])
        else:
            kept = moves[signal.rows]
            values = signal.values.compress(kept, axis=1)
            self.samples = self._weighed(signal.rows[kept], signal.frames[kept], values)
            self._on_key = signal.on_key[kept]
        self.unproven = np.zeros(len(moves), bool)
        """The rows that change so wildly between frames that sampling was cut short."""

    def curves(self) -> Segments:
        """Returns lines and cubics that cover every row, in order."""
        runs, done = self._first_runs(), list[Segments]()
        budgets = self._budgets(runs)
        last_costs: Ints | int = 0
        while True:
            found, runs, most_gaps = self._cut_to_fit(runs, curved=True)
            done += found
            if not len(runs):
                return Segments.merge(done)
            rows, frames = _missing(self.samples, runs, most_gaps)
            costs = self._costs(rows, frames)
            budgets -= np.where(costs < _NOISE_GROWTH * last_costs, _CORNER_COST * costs, costs)
            last_costs = costs
            self.unproven[rows] |= budgets[rows] < 0
            if (stopped := self.unproven[self.samples.rows[runs.starts]]).any():
                done += self._cut_to_fit(runs[stopped], curved=True, needs_proof=False)[0]
                runs, paid = runs[~stopped], ~self.unproven[rows]
                rows, frames = rows[paid], frames[paid]
            if len(rows):
                runs, done = self._add(rows, frames, runs, done)

    def lines(self, runs: Runs) -> tuple[list[Segments], Runs]:
        """Returns lines that cover the runs, and the runs where the samples are too few to tell."""
        return self._cut_to_fit(runs, curved=False)[:2]

    def _weighed(self, rows: Ints, frames: Floats, values: Floats) -> Samples:
        gains, is_rotation = self._gains.take(rows, axis=1), self._is_rotation[rows]
        squares = np.where(is_rotation, np.einsum("ij,ij->j", values, values), 1)
        if self._signal.source is Source.SOLVED:
            slack = self._allowance.independent_gains.take(rows, axis=1) / _SLACK
            gains = np.where(frames % 1 > 0, np.minimum(slack, gains), gains)
        gains /= np.sqrt(squares)
        return Samples(rows, frames, sort_keys(rows, frames), values, gains, is_rotation / squares)

    def _first_runs(self) -> Runs:
        """Returns whole rows, but cut at Blender's keys and on both sides of each jump."""
        samples, firsts = self.samples, run_starts(self.samples.rows)
        cuts = self._on_key | firsts
        cuts[:-1] |= firsts[1:]
        cuts[-1] = True
        if len(brief := (_gaps(samples)[:-1] == 0).nonzero()[0]):
            changes = samples.values[:, brief + 1] - samples.values[:, brief]
            jumps = brief[np.abs(changes * samples.gains[:, brief]).max(axis=0) > 1]
            cuts[jumps] = cuts[jumps + 1] = True
        columns = cuts.nonzero()[0]
        return Runs(columns[:-1], columns[1:])[~firsts[columns[1:]]]

    def _budgets(self, runs: Runs) -> Floats:
        """Returns how many more samples each row may have."""
        frames, rows = self.samples.frames, self.samples.rows[runs.starts]
        lengths = frames[runs.ends] - frames[runs.starts]
        costs = _MOST_SAMPLES_A_FRAME * lengths + 4 * (runs.ends - runs.starts)
        return np.bincount(rows, costs, len(self._is_rotation)) + _SPARE_SAMPLES

    def _costs(self, rows: Ints, frames: Floats) -> Ints | int:
        """A played frame counts against all rows, since Blender evaluates them together."""
        if self._signal.source is not Source.PLAYED:
            return np.bincount(rows, minlength=len(self._is_rotation))
        return len(distinct(frames))

    def _add(
        self, rows: Ints, frames: Floats, runs: Runs, done: list[Segments]
    ) -> tuple[Runs, list[Segments]]:
        """Takes more samples. Returns the runs and segments as they lie among those."""
        old = self.samples
        new = self._weighed(rows, frames, self._sampler.sample(rows, frames))
        joined = Samples.join([old, new])
        order = joined.sort_keys.argsort(kind="stable")
        self.samples = joined.take(order)
        moved = (order < len(old.rows)).nonzero()[0]
        kept = Segments.join(done)
        kept = replace(kept, starts=moved[kept.starts], ends=moved[kept.ends])
        flipped = align_quaternions(self.samples.rows, self.samples.values, self._is_rotation)
        kept.bulges[..., flipped[kept.starts]] *= -1
        return Runs(moved[runs.starts], moved[runs.ends]), [kept]

    def _cut_to_fit(
        self, runs: Runs, curved: bool, needs_proof: bool = True
    ) -> tuple[list[Segments], Runs, Floats]:
        """Returns the segments that fit, the runs with too few samples, and the gaps they need.

        With `needs_proof`, a segment counts only once it has enough samples.
        """
        samples, gaps = self.samples, _gaps(self.samples)
        done, waiting, needs = [], [Runs(runs.starts[:0], runs.ends[:0])], [gaps[:0]]
        parents, played = runs.starts, self._signal.source is not Source.CURVES
        while len(runs):
            segments = fit(samples, runs, curved)
            widths = samples.frames[runs.ends] - samples.frames[runs.starts]
            most_gaps = self._proving_gaps(segments, widths) if needs_proof else widths
            sparse = (widest := _widest(gaps, runs)) > most_gaps
            fits = (segments.errors <= 1) & ((widest > 0) | ~segments.bent)  # A jump is no curve.
            # One sample inside cannot show that a cubic fails, and with none there is no cut.
            fits |= runs.ends - runs.starts <= 1 + sparse
            done.append(segments[fits & ~sparse])
            if (waits := fits & sparse).any():
                waiting.append(runs[waits])
                needs.append(most_gaps[waits])
            if fits.all():
                break
            failed = segments[~fits]
            runs = cut(samples, failed, 4 if curved else 2, parents, played)
            parents = failed.starts
        runs = Runs.join(waiting)
        order = runs.starts.argsort()
        return done, runs.take(order), np.concatenate(needs)[order]

    def _proving_gaps(self, segments: Segments, widths: Floats) -> Floats:
        """Returns how far apart the samples of each segment may be, to prove that it fits."""
        early, late = segments.bulges * self._gains[:, self.samples.rows[segments.starts]]
        doubtful = (segments.errors > _BARELY_PASSING) & (widths > 1)
        doubtful |= np.abs(early - late).max(axis=0) > _STRONG_S
        doubtful &= self._signal.source is not Source.SOLVED  # Its samples are interpolated.
        return widths * np.where(doubtful, _CLOSER_GAP, _WIDEST_GAP)


def align_quaternions(rows: Ints, values: Floats, is_rotation: Mask) -> Mask:
    """Gives each quaternion the sign that is nearer to the one before. Returns those changed."""
    firsts, opposed = run_starts(rows), np.zeros(len(rows), bool)
    opposed[1:] = np.einsum("ij,ij->j", values[:, 1:], values[:, :-1]) < 0
    opposed &= is_rotation[rows] & ~firsts
    if not opposed.any():
        return opposed
    flips = opposed.cumsum()
    flipped: Mask = (flips - np.maximum.accumulate(flips * firsts)) % 2 == 1
    values[:, flipped] *= -1
    return flipped


def _gaps(samples: Samples) -> Floats:
    """Returns the frames from each sample to the next, or 0 where no other fits in."""
    frames, gaps = samples.frames, np.zeros(len(samples.frames))
    gaps[:-1] = (frames[1:] - frames[:-1]) * ~is_instant(frames[:-1], frames[1:])
    return gaps


def _widest(gaps: Floats, runs: Runs) -> Floats:
    """Returns the widest gap in each run. The runs must be in order."""
    return np.maximum.reduceat(gaps, np.array([runs.starts, runs.ends]).ravel(order="F"))[::2]


def _missing(samples: Samples, runs: Runs, most_gaps: Floats) -> tuple[Ints, Floats]:
    """Returns the rows and frames, in order, that halve or quarter the gaps that are too wide."""
    counts = runs.ends - runs.starts
    columns = ranges(runs.starts, counts)
    frames, gaps, most = samples.frames[columns], _gaps(samples)[columns], most_gaps.repeat(counts)
    twice = (gaps > 2 * most) & (gaps >= 4 * instants(frames + gaps))
    chosen, quarters = np.array([twice, gaps > most, twice]).T.nonzero()
    wanted = as_frames(frames[chosen] + gaps[chosen] * (quarters + 1) / 4)
    return samples.rows[columns[chosen]], wanted

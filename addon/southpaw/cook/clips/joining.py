"""Drops the keys that interpolation reproduces, and chooses between lines and cubics."""

import numpy as np

from .fitting import Fitter
from .segments import Runs, Samples, Segments, fit, may_join

_LINES_A_CURVE = 2.5
"""A cubic takes as many numbers as this many lines."""
_FREE_GAPS = 3
"""A cubic can pass through the samples of so few gaps, even where they are jumps."""


def fewest_segments(fitter: Fitter) -> Segments:
    """Returns the segments in order. A row is all lines if that takes fewer numbers than cubics."""
    pieces, samples = fitter.curves(), fitter.samples
    rows, count = samples.rows, len(fitter.unproven)
    owners = rows[pieces.starts]
    bent = np.bincount(owners, pieces.bent, count) > 0
    curves = _joined(samples, pieces[bent[owners]], True)
    most = _LINES_A_CURVE * np.bincount(rows[curves.starts], minlength=count)
    # Halving a line quarters its error, so the root of that is how many lines a piece takes.
    needed = np.bincount(owners, np.sqrt(pieces.line_errors) * pieces.bent, count)
    if not len(tried := pieces[(needed <= most)[owners]]):
        return curves

    more, unproven = fitter.lines(Runs(tried.starts, tried.ends)[tried.bent])
    lines = _joined(samples, Segments.merge([tried[~tried.bent], *more]), False)
    counts = np.bincount(rows[lines.starts], minlength=count)
    straight = ~bent | ((counts > 0) & (counts <= most))
    straight[rows[unproven.starts]] = False
    chosen = [lines[straight[rows[lines.starts]]], curves[~straight[rows[curves.starts]]]]
    return Segments.merge(chosen)


def _joined(samples: Samples, segments: Segments, curved: bool) -> Segments:
    """Joins neighbours while they fit as one."""
    changed = np.ones(len(segments), bool)
    while True:
        touching = segments.ends[:-1] == segments.starts[1:]
        seams = (touching & (changed[:-1] | changed[1:])).nonzero()[0]
        runs = Runs(segments.starts[seams], segments.ends[seams + 1])
        if curved and len(runs):
            likely = may_join(samples, runs, segments.ends[seams])
            likely &= runs.ends - runs.starts > _FREE_GAPS
            seams, runs = seams[likely], runs[likely]
        if not len(runs):
            return segments
        pairs = fit(samples, runs, curved)
        if not len(fitting := (pairs.errors <= 1).nonzero()[0]):
            return segments
        # Neighbouring pairs share a segment, so of each stretch every other one is taken.
        seams, follows = seams[fitting], np.zeros(len(fitting), bool)
        follows[1:] = seams[1:] == seams[:-1] + 1
        taken = (seams - np.maximum.accumulate(seams * ~follows)) % 2 == 0
        sources = np.arange(len(segments))
        sources[seams[taken]], sources[seams[taken] + 1] = len(segments) + fitting[taken], -1
        sources = sources[sources >= 0]
        segments, changed = Segments.join([segments, pairs]).take(sources), sources >= len(segments)

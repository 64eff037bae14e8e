"""Chooses where to cut the runs that do not fit."""

import numpy as np

from ...arrays import Ints, ranges, run_starts
from ...snapshot.signals import distinct
from .segments import Runs, Samples, Segments

_MARGIN = 1.1
"""Pieces are this much shorter than might just fit."""
_MOST_PIECES = 5
"""A run is cut into no more, since the error of a long one says little about where to cut."""
_GAPS_A_PIECE = 5


def cut(samples: Samples, failed: Segments, power: int, parents: Ints, on_frames: bool) -> Runs:
    """Cuts into as many pieces as the errors call for, which go by this `power` of a length.

    Neighbours that were cut from the same run are cut anew as one, since their errors now show
    where its pieces are needed. `parents` has the first samples of those runs. With `on_frames`,
    pieces longer than a frame end on whole ones.
    """
    starts, ends = failed.starts, failed.ends
    most = ((ends - starts) // _GAPS_A_PIECE).clip(2, _MOST_PIECES)
    needs = np.minimum(_MARGIN * np.fmax(failed.errors, 1) ** (1 / power), most)
    apart = run_starts(parents.searchsorted(starts, "right"))
    apart[1:] |= starts[1:] != ends[:-1]
    firsts = apart.nonzero()[0]
    lows, highs = starts[firsts], np.maximum.reduceat(ends, firsts)

    # With the needs laid end to end, the cuts of a group are evenly spaced.
    totals, afters = np.add.reduceat(needs, firsts), needs.cumsum()
    befores, counts = afters - needs, np.ceil(totals).astype(np.intp)
    groups = np.arange(len(firsts)).repeat(counts - 1)
    marks = ranges(np.ones_like(counts), counts - 1) * (totals / counts)[groups]
    marks += befores[firsts][groups]
    owners, positions = afters.searchsorted(marks), samples.sort_keys
    steps = ((positions[ends] - positions[starts]) / needs)[owners]
    wanted = positions[starts[owners]] + (marks - befores[owners]) * steps
    if on_frames:
        wanted = np.where(steps >= 1, np.rint(wanted), wanted)

    cuts = positions.searchsorted(wanted).clip(max=len(positions) - 1)
    cuts -= positions[cuts] - wanted > wanted - positions[cuts - 1]
    cuts = cuts.clip(lows[groups] + 1, highs[groups] - 1)
    return Runs(distinct(lows, cuts), distinct(cuts, highs))

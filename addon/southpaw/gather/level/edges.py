"""Joins loose edges into chains."""

import numpy as np

from ...arrays import Ints, Mask, run_starts


def chains(edges: Ints) -> tuple[Ints, Ints, Mask]:
    """Returns the vertices of all chains end to end, how many each has, and which are loops.

    A chain ends wherever there are not exactly two of the edges (n, 2).
    """
    # Half-edge h leaves vertex `tails[h]`, and h ^ 1 is the same edge the other way round.
    tails, own = edges.ravel(), np.arange(edges.size)
    by_tail = np.argsort(tails, kind="stable")
    is_passage = np.bincount(tails) == 2
    pairs = by_tail[is_passage[tails[by_tail]]].reshape(-1, 2)
    following = own.copy()
    following[pairs ^ 1] = pairs[:, ::-1]

    last, _, lowest = _walk(following, tails)
    is_looped = following[last] != last
    closing = is_looped & (tails[own ^ 1] == lowest)
    following[closing] = own[closing]

    last, remaining, _ = _walk(following, tails)
    kept = own[last[own ^ 1] ^ 1 < last ^ 1]  # Each chain runs from its lower first half-edge.
    kept = kept[np.lexsort((-remaining[kept], last[kept]))]
    firsts = run_starts(last[kept]).nonzero()[0]
    ends = np.append(firsts[1:], len(kept))
    closed = is_looped[kept[firsts]]
    vertices = np.insert(tails[kept], ends[~closed], tails[kept[ends[~closed] - 1] ^ 1])
    return vertices, ends - firsts + ~closed, closed


def _walk(following: Ints, tails: Ints) -> tuple[Ints, Ints, Ints]:
    """Returns for each half-edge the last of its chain, the steps to that, and the lowest vertex.

    Each round doubles the length of the jumps.
    """
    jumps, lowest = following, tails
    steps = (following != np.arange(len(following))).astype(np.int64)
    for _ in range(len(following).bit_length()):
        steps, lowest, jumps = steps + steps[jumps], np.minimum(lowest, lowest[jumps]), jumps[jumps]
    return jumps, steps, lowest

"""The array types in signatures, and what numpy lacks. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Matrices = Floats
"""(4, 4) or (n, 4, 4)."""


def ranges(firsts: Array, counts: Ints) -> Array:
    """Returns `counts[i]` numbers that count up from `firsts[i]`, for every `i`, end to end."""
    return np.arange(counts.sum()) + (firsts - (counts.cumsum() - counts)).repeat(counts)


def run_starts(values: Array) -> Mask:
    """Marks the values that differ from the one before them."""
    result = np.empty(len(values), bool)
    result[:1] = True
    np.not_equal(values[1:], values[:-1], out=result[1:])
    return result


def zeroed(array: Array) -> Array:
    """Sets to 0, in place, whatever is not finite. `np.nan_to_num` is slower on small arrays."""
    array[~np.isfinite(array)] = 0
    return array


def squared_lengths(vectors: Floats) -> Floats:
    """Takes vectors (..., 3). Adding their columns is quicker than a sum along each."""
    squares = np.square(vectors).reshape(-1, 3)
    return squares[:, 0] + squares[:, 1] + squares[:, 2]


def normalized(vectors: Floats) -> Floats:
    """Returns vectors (..., n) at unit length. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def longest(vectors: Floats) -> float:
    """Returns the length of the longest finite one of these vectors (..., 3)."""
    return float(np.sqrt(zeroed(squared_lengths(vectors)).max(initial=0)))


def largest_move(before: Floats, after: Floats) -> float:
    """Returns how far any of the points (n, 3) has moved, or infinity if their number differs."""
    return longest(after - before) if after.shape == before.shape else np.inf


def spread_indices(count: int, among: int) -> Ints:
    """Returns `count` indices below `among`, from 0 on, in steps that no cycle or grid shares."""
    golden_section = (5**0.5 - 1) / 2
    return (np.arange(count) * golden_section % 1 * among).astype(np.intp)

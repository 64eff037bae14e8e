"""Splits numpy work into chunks that stay in the cache, and spreads it over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np

from .arrays import Array, Ints

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK = 1 << 16

_MOST_THREADS = 4
"""Any more threads would only wait for the interpreter lock and for memory."""


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    fewest: int = 2,
    most_threads: int = _MOST_THREADS,
) -> list[Result]:
    """Runs `work` on every item, under the caller's `np.errstate`. The results keep their order.

    Starting threads for less than `fewest` items would take longer than it saves.
    """
    if len(items) < fewest:
        return list(map(work, items))
    threads = min(os.cpu_count() or 1, most_threads)
    with ThreadPoolExecutor(threads, initializer=partial(np.seterr, **np.geterr())) as pool:
        return list(pool.map(work, items))


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    """Returns slices that together cover `count` items."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_chunks(work: Callable[[slice], None], count: int, size: int = CHUNK) -> None:
    """Runs `work` on slices that together cover `count` items."""
    in_parallel(work, chunks(count, size), fewest=4)


def taken(rows: Array, indices: Ints, convert: Callable[[Array], Array] | None = None) -> Array:
    """Returns `convert(rows[indices])`, without a large temporary array for either step."""
    if len(indices) <= CHUNK:
        whole = rows.take(indices, axis=0)
        return convert(whole) if convert else whole
    result = np.empty(indices.shape + rows.shape[1:], rows.dtype)

    def fill(part: slice) -> None:
        if convert:
            result[part] = convert(rows.take(indices[part], axis=0))
        else:
            rows.take(indices[part], axis=0, out=result[part], mode="clip")

    in_chunks(fill, len(indices))
    return result

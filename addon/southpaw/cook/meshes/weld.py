"""Finds the corners of each vertex that agree, sorting as few of them as it can."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Ints, run_starts
from ...threads import CHUNK, chunks, in_chunks, in_parallel, taken

_ROUNDS = 6
"""Few vertices split more ways than this; their corners are sorted instead."""
_FEW = 1000
"""Sorting this many corners is quicker than another round."""

_ROUNDING_OFFSET = 24
"""Adding this to a small float32 rounds it to a multiple of 0.000002."""

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@dataclass(frozen=True)
class Welded:
    sources: Ints
    """For each new vertex, one of its corners. They rise."""
    vertices: Ints
    """For each corner, its new vertex."""


def weld(vertices: Ints, vertex_count: int, keys: Ints | None) -> Welded:
    """Gives corners one new vertex where they have the same old vertex and the same key."""
    leaders = _leaders(vertices, vertex_count, keys)
    numbers = np.arange(len(vertices), dtype=np.int32)
    if (is_leader := leaders == numbers).all():
        return Welded(numbers, numbers)
    sources = numbers.compress(is_leader)
    numbers[sources] = np.arange(len(sources), dtype=np.int32)
    return Welded(sources, taken(numbers, leaders))


def _leaders(vertices: Ints, vertex_count: int, keys: Ints | None) -> Ints:
    """Returns, for each corner, the last one that has its vertex and key.

    Each round picks one corner of each vertex, and settles all the others that agree with it.
    """
    if keys is not None and len(keys) <= _FEW:
        return _sorted_leaders(vertices, keys)
    picked = np.empty(vertex_count, np.int32)
    for part in chunks(len(vertices)):
        picked[vertices[part].astype(np.intp)] = np.arange(part.start, part.stop, dtype=np.int32)
    leaders = taken(picked, vertices)
    if keys is None:
        return leaders

    def disagreeing(corners: Ints) -> Ints:
        leaders[corners] = theirs = picked.take(vertices.take(corners))
        return corners.compress(keys.take(theirs) != keys.take(corners))

    def disagreeing_at_first(part: slice) -> Ints:
        return np.flatnonzero(keys.take(leaders[part]) != keys[part]) + part.start

    waiting = in_parallel(disagreeing_at_first, chunks(len(vertices)), fewest=4)
    for _ in range(_ROUNDS):
        if (count := sum(map(len, waiting))) <= _FEW:
            break
        for corners in waiting:
            picked[vertices.take(corners).astype(np.intp)] = corners.astype(np.int32)
        waiting = in_parallel(disagreeing, waiting, fewest=4 if count > CHUNK else len(waiting) + 1)
    if len(left := np.concatenate(waiting)):
        leaders[left] = left.take(_sorted_leaders(vertices.take(left), keys.take(left)))
    return leaders


def _sorted_leaders(vertices: Ints, keys: Ints) -> Ints:
    return last_equal(vertices.astype(np.uint64) * _ODD + keys.astype(np.uint64, copy=False))


def last_equal(keys: Ints) -> Ints:
    """Returns, for each key, where it last occurs."""
    order = keys.argsort()
    is_first = run_starts(keys.take(order))
    lasts, found = np.maximum.reduceat(order, is_first.nonzero()[0]), np.empty_like(order)
    found[order] = lasts.take(is_first.cumsum() - 1)
    return found


def all_differ(keys: Ints) -> bool:
    """This is several times faster than `last_equal`."""
    ordered = np.sort(keys)
    return bool((ordered[1:] != ordered[:-1]).all())


def fingerprints(arrays: Iterable[Array], exact: bool = True) -> Ints:
    """Returns a 64-bit hash of each row, across arrays of equal length. Zero equals negative zero.

    Unless `exact`, floats that differ only by rounding mostly count as equal.
    """
    offset = 0 if exact else _ROUNDING_OFFSET
    tables = [array.reshape(len(array), -1) for array in arrays]
    keys = np.empty(len(tables[0]), np.uint64)

    def mix(part: slice) -> None:
        key = keys[part]
        key[:], *words = [word for table in tables for word in _words(table[part] + offset)]
        for word in words:
            key ^= key >> _HALF
            key *= _ODD
            key ^= key >> _HALF
            key += word

    in_chunks(mix, len(keys))
    return keys


def _words(rows: Array) -> Array:
    """Returns the columns, packed into as few unsigned integers as hold them."""
    return rows.view(np.uint32 if rows.itemsize * rows.shape[1] % 8 else np.uint64).T

"""Finds the rows of one array in another, within a tolerance and whatever their order."""

from typing import Any

import numpy as np
from mathutils import Euler
from mathutils.kdtree import KDTree

from ...arrays import Floats, Ints

_MOST_SAMPLES = 20_000
_ASKEW = np.array(Euler((0.5, 0.7, 0.9)).to_matrix())


def find(rows: Floats, among: Floats, tolerance: Any) -> Ints:
    """Gives each of `rows` (n, d) the index of one of `among` (m, d) that equals it, or -1.

    `tolerance` broadcasts to `rows`. Both arrays are sorted along one oblique direction, so that a
    row need only be compared with the few that lie beside it there.
    """
    found = np.full(len(rows), -1)
    if not len(rows) or not len(among):
        return found
    tolerance = np.atleast_2d(tolerance) * np.ones(rows.shape[1])
    direction = _direction(tolerance)
    keys, firsts = np.unique(_along(among, direction), return_index=True)
    wanted = _along(rows, direction)
    reach = np.broadcast_to(tolerance @ direction, wanted.shape)
    tolerance = np.broadcast_to(tolerance, rows.shape)
    keys = np.concatenate([[-np.inf], keys[~np.isnan(keys)], [np.inf]])
    pending = np.flatnonzero(np.isfinite(wanted))
    above = np.searchsorted(keys, wanted[pending])
    below = above - 1
    while len(pending):
        up = keys[above] - wanted[pending] < wanted[pending] - keys[below]
        place = np.where(up, above, below)
        going = np.abs(keys[place] - wanted[pending]) <= reach[pending]
        pending, above, below = pending[going], (above + up)[going], (below - ~up)[going]
        other = firsts[place[going] - 1]
        equal = (np.abs(rows[pending] - among[other]) <= tolerance[pending]).all(axis=1)
        found[pending[equal]] = other[equal]
        pending, above, below = pending[~equal], above[~equal], below[~equal]
    return found


def pair(rows: Floats, among: Floats, tolerance: Any) -> Ints:
    """Works as `find` does, but gives no row of `among` twice."""
    if rows.shape == among.shape and (np.abs(rows - among) <= tolerance).all():
        return np.arange(len(rows))
    tolerance = np.broadcast_to(tolerance, rows.shape)
    found, pending = np.full(len(rows), -1), np.arange(len(rows))
    free = np.argsort(_along(among, _direction(tolerance)), kind="stable")
    while True:
        places = find(rows[pending], among[free], tolerance[pending])
        order = np.argsort(places, kind="stable")[np.count_nonzero(places < 0) :]
        pending, places = pending[order], places[order]
        if not len(pending):
            return found
        # Rows that claim the same partner try those after it, where its duplicates lie.
        tried = np.minimum(
            places + np.arange(len(places)) - places.searchsorted(places), len(free) - 1
        )
        equal = (np.abs(rows[pending] - among[free[tried]]) <= tolerance[pending]).all(axis=1)
        taken, firsts = np.unique(tried[equal], return_index=True)
        winners = np.flatnonzero(equal)[firsts]
        found[pending[winners]] = free[taken]
        pending, free = np.delete(pending, winners), np.delete(free, taken)


def distance(first: Floats, second: Floats) -> float:
    """Measures how far any point (n, 3) of one set lies from the nearest of the other."""
    first, second = _distinct(first), _distinct(second)
    return max(_farthest(first, second), _farthest(second, first))


def _distinct(points: Floats) -> Floats:
    """Keeps each point once, and turns all askew, as equal coordinates slow a k-d tree down."""
    points = np.nan_to_num(points)
    firsts = np.unique(_along(points, _direction(np.ones((1, 3)))), return_index=True)[1]
    return np.random.default_rng(0).permutation(points[firsts]) @ _ASKEW


def tree_of(points: Floats) -> KDTree:
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return tree


def _farthest(points: Floats, among: Floats) -> float:
    tree = tree_of(among)
    points = points[find(points, among, 1e-7 * np.abs(among).max() + 1e-30) < 0]
    return max(
        (tree.find(point)[2] or 0.0 for point in points[:_MOST_SAMPLES].tolist()), default=0.0
    )


def _direction(tolerance: Floats) -> Floats:
    """Weights each column by the inverse of its tolerance, in ratios that no grid has."""
    weights = 1 + np.sqrt(np.arange(2.0, 2 + tolerance.shape[1]) * np.pi) % 1
    return weights / np.nan_to_num(tolerance).max(axis=0, initial=1e-30)


def _along(rows: Floats, direction: Floats) -> Floats:
    """Projects column by column, since a matrix product can round equal rows differently."""
    keys = np.zeros(len(rows))
    for column, weight in zip(rows.T, direction, strict=True):
        keys += np.multiply(column, weight, dtype=float)
    return keys

"""Finds which texels the triangles of a UV layout cover, and fills the gaps between them."""

import numpy as np

from ....arrays import Floats, Ints, Mask, ranges


class Coverage:
    """A triangle covers the texels whose centres it holds. Neighbours never share one."""

    def __init__(self, triangles: Floats, size: int) -> None:
        """`triangles` (n, 3, 2) lie in the unit square, which has `size` texels a side."""
        points = triangles.astype(float).clip(0, 1) * size - 0.5
        order = points[..., 1].argsort(axis=1)
        x, y = np.take_along_axis(points, order[..., None], axis=1).T
        heights = (np.ceil(y[2]) - np.ceil(y[0])).astype(np.intp)
        owners = np.arange(len(points)).repeat(heights)
        rows = ranges(np.ceil(y[0]).astype(np.intp), heights)

        def crossing(low: Ints | int, high: Ints | int) -> Floats:
            slope = (x[high, owners] - x[low, owners]) / (y[high, owners] - y[low, owners])
            return np.ceil(x[low, owners] + (rows - y[low, owners]) * slope)

        upper = (rows >= y[1, owners]).astype(np.intp)
        ends = np.sort([crossing(0, 2), crossing(upper, upper + 1)], axis=0).clip(0, size)
        self._starts, self._ends = ends.astype(np.intp) + rows * size
        self._owners, self._count = owners, len(points)
        entered, left = (
            np.bincount(at, minlength=size * size + 1) for at in (self._starts, self._ends)
        )
        self.layers: Ints = (entered - left)[:-1].cumsum().reshape(size, size)
        """How many triangles cover each texel, by row and column."""

    def count(self, texels: Mask) -> Floats:
        """Returns how many of these texels each triangle covers."""
        before = np.append(0, texels.cumsum())
        return np.bincount(self._owners, before[self._ends] - before[self._starts], self._count)


def nearest_covered(covered: Mask) -> Ints:
    """Returns for every texel the flat index of a covered one close by, or -1 if there is none.

    Filling all gaps this way keeps the background out of every mip level.
    """
    indices = np.arange(covered.size, dtype=np.int32).reshape(covered.shape)
    return indices if covered.all() else _spread(np.where(covered, indices, np.int32(-1)))


def _spread(indices: Ints) -> Ints:
    """Grows the islands by two texels, and takes the rest from the same at half the size."""
    for lines in (indices, indices.T) * 2:
        before = lines.copy(order="K")
        np.copyto(lines[1:], before[:-1], where=lines[1:] < 0)
        np.copyto(lines[:-1], before[1:], where=lines[:-1] < 0)
    if min(indices.shape) > 2:
        even = np.pad(indices, [(0, side % 2) for side in indices.shape], "edge")
        rows = np.maximum(even[::2], even[1::2])
        coarse = (
            _spread(np.maximum(rows[:, ::2], rows[:, 1::2])).repeat(2, axis=0).repeat(2, axis=1)
        )
        np.copyto(indices, coarse[: len(indices), : indices.shape[1]], where=indices < 0)
    return indices

"""Fits a line or a cubic to each of many runs of samples at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Floats, Ints, Mask

_CHUNK = 1 << 13
"""So many samples are fitted in one pass, which is few enough for the processor's cache."""
_HOPELESS = 1e30


class _Columns:
    """The base of a dataclass of arrays that all have their items along the last axis."""

    def __getitem__(self, chosen: Mask) -> Self:
        return self.take(chosen.nonzero()[0])

    def take(self, indices: Ints) -> Self:
        return type(self)(*[array.take(indices, axis=-1) for array in vars(self).values()])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        columns = zip(*[vars(part).values() for part in parts], strict=True)
        return cls(*[np.concatenate(column, axis=-1) for column in columns])


@dataclass(frozen=True)
class Samples(_Columns):
    """The samples of the rows that move, laid out as in a `Signal`."""

    rows: Ints
    frames: Floats
    sort_keys: Floats
    values: Floats
    gains: Floats
    """(1 or width, samples) float32. An error times these must have a length of at most 1."""
    inverse_squares: Floats
    """1 over a quaternion's squared length, along which errors do not matter. Otherwise 0."""


@dataclass(frozen=True)
class Runs(_Columns):
    """Run `i` is the samples `starts[i]` to `ends[i]`, both included."""

    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.starts)

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        """Joins them in the order of their samples."""
        joined = cls.join(parts)
        return joined.take(joined.starts.argsort(kind="stable"))


@dataclass(frozen=True)
class Segments(Runs):
    """Runs with their curves, which pass through the first and the last sample."""

    bulges: Floats
    """(2, width, n): how far the Bézier control points lie from those of the straight line."""
    errors: Floats
    """The largest error of each, where 1 is the most allowed."""
    line_errors: Floats
    """The largest error that the straight line would have."""

    @property
    def bent(self) -> Mask:
        return self.line_errors > 1


def fit(samples: Samples, runs: Runs, curved: bool) -> Segments:
    """Fits lines, and with `curved` least-squares cubics where a line will not do."""
    counts = runs.ends - runs.starts + 1
    if (longest := int(counts.max())) * len(runs) <= _CHUNK:
        return _fit(samples, runs, longest, curved)
    order = counts.argsort(kind="stable")
    counts, parts, end = counts[order], [], len(runs)
    while end:  # Each pass takes runs of about the same length.
        longest = int(counts[end - 1])
        start = max(end - max(_CHUNK // longest, 1), 0)
        parts.append(_fit(samples, runs.take(order[start:end]), longest, curved))
        end = start
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return Segments.join(parts[::-1]).take(back)


def _fit(samples: Samples, runs: Runs, longest: int, curved: bool) -> Segments:
    """Arrays are (..., samples, runs). A short run repeats its last sample, which adds no error."""
    columns = np.minimum(np.arange(longest)[:, None] + runs.starts, runs.ends)
    frames, values = samples.frames.take(columns), samples.values.take(columns, axis=1)
    gains = samples.gains.take(columns, axis=1)
    inverse_squares = samples.inverse_squares.take(columns)
    share = ((frames - frames[0]) / (frames[-1] - frames[0])).astype(np.float32)
    gaps, has_rotations = values - values[:, :1], inverse_squares[0].any()
    gaps -= gaps[:, -1:] * share

    def largest_errors() -> Floats:
        left = (_across(gaps, values, inverse_squares) if has_rotations else gaps) * gains
        return np.sqrt(_dot(left, left).max(axis=0).clip(max=_HOPELESS))

    errors = line_errors = largest_errors()
    bulges = np.zeros((2, len(values), len(runs)), np.float32)
    if curved and (bent := line_errors > 1).any():
        # A cubic is the line plus an arch and an S. One sample inside gets only the arch.
        arch = 3 * share * (1 - share)
        swing = arch * (1 - 2 * share) * (runs.ends - runs.starts > 2)
        height, sway = _least_squares(gaps, arch, swing, gains[0]) * bent
        gaps -= height[:, None] * arch
        gaps -= sway[:, None] * swing
        bulges[0], bulges[1], errors = height + sway, height - sway, largest_errors()
    if has_rotations:
        opposed = _dot(values[:, 0], values[:, -1]) * inverse_squares[0] < 0
        errors[opposed] = line_errors[opposed] = _HOPELESS
    return Segments(runs.starts, runs.ends, bulges, errors, line_errors)


def may_join(samples: Samples, runs: Runs, seams: Ints) -> Mask:
    """Rules out most runs that no cubic fits, from five samples with `seams` in the middle.

    Their fourth divided difference is 0 for any cubic, so the errors at the inner three make it up.
    """
    starts, ends = runs.starts, runs.ends
    columns = np.array([starts, (starts + seams) // 2, seams, (seams + ends) // 2, ends])
    frames = samples.frames.take(columns)
    shares = ((frames - frames[0]) / (frames[4] - frames[0])).astype(np.float32)
    # For each sample but the first, the product of its distances to the others.
    products = (shares[1:, None] - shares + np.eye(4, 5, 1, np.float32)[..., None]).prod(axis=1)
    apart = products.all(axis=0)
    weights = 1 / np.where(apart, products, 1)
    values = samples.values.take(columns, axis=1)
    least = np.einsum("ijk,jk->ik", values[:, 1:] - values[:, :1], weights)
    least = _across(
        least / np.abs(weights[:3]).sum(axis=0), values[:, 2], samples.inverse_squares[seams]
    )
    least *= samples.gains.take(columns[1:4], axis=1).min(axis=1)
    result: Mask = ~apart | (_dot(least, least) <= 1)
    return result


def _across(errors: Floats, values: Floats, inverse_squares: Floats) -> Floats:
    """Drops a small error along a quaternion, which normalising removes."""
    return errors - values * (_dot(errors, values) * inverse_squares).clip(-0.1, 0.1)


def _dot(first: Floats, second: Floats) -> Floats:
    """Returns the dot product along the first axis."""
    result: Floats = np.einsum("i...,i...->...", first, second)
    return result


def _least_squares(gaps: Floats, first: Floats, second: Floats, gains: Floats) -> Floats:
    """Returns how much (2, width, runs) of two shapes comes closest to the gaps."""
    shapes = np.array([first, second])
    weighted = shapes * np.square(gains / gains[0].clip(min=1e-30))
    (a, b), (_, c) = np.einsum("ajk,bjk->abk", weighted, shapes)
    p, q = np.einsum("ajk,ijk->aik", weighted, gaps)
    a, c = a + 1e-12, c + 1e-12
    return np.array([c * p - b * q, a * q - b * p]) / np.maximum(a * c - b * b, 1e-5 * a * c)

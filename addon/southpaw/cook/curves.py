"""Evaluates splines to lines, as Blender does."""

from functools import lru_cache

import numpy as np

from ..arrays import Floats, Ints, ranges
from ..errors import Error
from ..paw import model
from ..paw.enums import CurveKind
from ..paw.schema import MAX_RECORDS
from ..snapshot.curves import INTERPOLATIONS, LEFT, POSITION, RADIUS, RIGHT, TILT, WEIGHT, Splines

_INTERPOLATED = [*range(POSITION.stop), TILT, RADIUS]
_SLOPES = np.array([0, 0.71 / 3, 1 / 6, 0])
"""For each of `INTERPOLATIONS`, a handle's length as a share of the step between its neighbours."""


def cook_curves(splines: Splines) -> model.Curves:
    """Every spline must have a control point."""
    settings = splines.settings
    counts, closed = settings["count"].astype(np.int64), settings["closed"] > 0
    if (total := int((counts * settings["resolution"]).sum())) > MAX_RECORDS:
        raise Error(f"The curves have {total:,} points, and a file holds at most {MAX_RECORDS:,}.")
    lines, line_counts = _cubic_lines(splines)
    is_nurbs = settings["kind"] == CurveKind.NURBS
    if is_nurbs.any():
        parts, ends = np.split(lines, line_counts.cumsum()[:-1]), counts.cumsum()
        for index in is_nurbs.nonzero()[0].tolist():
            count, *rules = settings[["count", "closed", "resolution", "order", "knots"]][
                index
            ].item()
            if basis := _nurbs_basis(count, *rules):
                controls = splines.controls[ends[index] - count : ends[index]]
                parts[index] = _nurbs_line(controls, *basis)
        lines, line_counts = np.concatenate(parts), np.array([len(part) for part in parts])
    lines = np.column_stack([lines, _distances(lines[:, POSITION], line_counts)]).astype(np.float32)
    orders = np.minimum(settings["order"], counts) * is_nurbs
    return model.Curves(
        settings["kind"], closed, orders, counts, splines.controls, line_counts, lines
    )


def _distances(positions: Floats, counts: Ints) -> Floats:
    steps = np.diff(positions, axis=0, prepend=positions[:1])
    along = np.sqrt(np.einsum("ij,ij->i", steps, steps)).cumsum(dtype=float)
    distances: Floats = along - along[counts.cumsum() - counts].repeat(counts)
    return distances


def _cubic_lines(splines: Splines) -> tuple[Floats, Ints]:
    """Returns rows of position, tilt and radius, and how many each spline has.

    Each pair of control points becomes a Bezier segment; a straight one for poly and NURBS splines.
    """
    settings, controls = splines.settings, splines.controls
    counts, closed = settings["count"].astype(np.int64), settings["closed"] > 0
    lasts = counts.cumsum() - 1
    firsts = lasts + 1 - counts
    after, before = np.arange(len(controls)) + 1, np.arange(len(controls)) - 1
    after[lasts], before[firsts] = np.where(closed, firsts, lasts), np.where(closed, lasts, firsts)

    start = controls[:, _INTERPOLATED]
    end, kinds = start[after], settings["kind"].repeat(counts)
    is_bezier, is_smooth = kinds == CurveKind.BEZIER, kinds == CurveKind.CATMULL_ROM
    outward, inward = (end - start) / 3, (end - start) / 3
    outward[is_bezier, POSITION] = (controls[:, RIGHT] - start[:, POSITION])[is_bezier]
    inward[is_bezier, POSITION] = (end[:, POSITION] - controls[after, LEFT])[is_bezier]
    tangents = (end - start[before]) / 6
    outward[is_smooth], inward[is_smooth] = tangents[is_smooth], tangents[after[is_smooth]]

    is_straight = splines.vector_handles[:, 1] & splines.vector_handles[after, 0]
    is_curved = is_smooth | (is_bezier & ~is_straight)
    steps = np.where(is_curved, settings["resolution"].clip(1).repeat(counts), 1)
    steps[lasts[~closed]] = 0
    for column, name in ((-2, "tilt"), (-1, "radius")):
        modes = settings[name].repeat(counts) * (is_bezier & is_curved & (steps > 0))
        values, rows = start[:, column].copy(), modes.nonzero()[0]
        rounding = (modes[rows] == INTERPOLATIONS.index("BSPLINE")) / 6
        for ends, handles, points in ((start, outward, rows), (end, inward, after[rows])):
            own, previous, following = values[points], values[before[points]], values[after[points]]
            ends[rows, column] = own + (previous + following - 2 * own) * rounding
            handles[rows, column] = (following - previous) * _SLOPES[modes[rows]]
    samples = steps.copy()
    samples[lasts] += 1  # The last segment of a spline also gives its end.
    segments = np.arange(len(controls)).repeat(samples)
    along = ranges(np.zeros_like(samples), samples) / steps.clip(1)[segments]
    along = along.astype(np.float32)[:, None]
    back = 1 - along
    lines = start[segments] * (back * back * (1 + 2 * along))
    lines += end[segments] * (along * along * (1 + 2 * back))
    lines += (outward[segments] * back - inward[segments] * along) * (3 * along * back)
    return lines, np.add.reduceat(samples, firsts)


def _nurbs_line(controls: Floats, indices: Ints, weights: Floats) -> Floats:
    weights = weights * controls[:, WEIGHT][indices]
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    line: Floats = np.einsum("so,soc->sc", weights, controls[:, _INTERPOLATED][indices])
    return line


@lru_cache(64)
def _nurbs_basis(
    count: int, closed: int, resolution: int, order: int, mode: int
) -> tuple[Ints, Floats] | None:
    """Returns which control points (samples, order) make each sample, and their weights."""
    order = min(order, count)
    if order < 2:
        return None
    knots = _knots(count, closed, order, mode)
    spans = np.arange(order - 1, len(knots) - order)
    spans = spans[knots[spans + 1] > knots[spans]]
    if not len(spans):
        return None
    steps = max(resolution, 1)
    shares = np.append(np.tile(np.arange(steps) / steps, len(spans)), 1)
    spans = np.append(spans.repeat(steps), spans[-1])
    along = (knots[spans] + shares * (knots[spans + 1] - knots[spans]))[:, None]
    weights = np.ones((len(spans), 1))
    for degree in range(1, order):  # The recurrence of Cox and de Boor.
        lows = spans[:, None] + np.arange(1 - degree, 1)
        rising = (along - knots[lows]) / (knots[lows + degree] - knots[lows]) * weights
        weights = np.pad(weights - rising, ((0, 0), (0, 1))) + np.pad(rising, ((0, 0), (1, 0)))
    return (spans[:, None] + np.arange(1 - order, 1)) % count, weights


def _knots(count: int, closed: int, order: int, mode: int) -> Floats:
    """Returns whole numbers that rise, and repeat as the Endpoint and Bezier switches ask."""
    reaches_ends, size = mode & 1, count + order + closed * (order - 1)
    inner = order - 1 if mode & 2 else 1
    head = order - closed if reaches_ends else min(2, inner)
    tail = 2 * order - 1 if closed else order * reaches_ends
    lead = closed * reaches_ends
    places = np.arange(size - tail + 1) - lead
    knots = np.where(places < 0, 0, lead + ((places - head) // inner + 1).clip(0))
    result = np.concatenate([knots[:-1], np.zeros(tail)])
    for index in range(tail):  # The end repeats the steps of the start.
        result[size - tail + index] = knots[-1] + result[index]
    return result

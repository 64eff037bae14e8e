"""How two shapes differ, whatever the order of their triangles and corners."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Ints, Mask, ranges
from ..findings import Fault
from ..reference.space import ROUNDING
from .nearest import distance, find
from .shapes import MATERIALS, NAMED, NORMALS, POSITIONS, Shape

MISPLACED = "its triangles are out of place"
_NORMAL_TOLERANCE = 1e-4
_WELDING = 2e-6
"""Corners whose values differ by less may share a vertex."""
_CHUNK = 1 << 16
"""Triangles whose corners are in memory at once."""
_OBLIQUE = np.array([0.41, 0.33, 0.26]) + np.sqrt([2, 3, 5]) / 1000
_TURNS = np.array([[0, 1, 2], [1, 2, 0], [2, 0, 1]], np.int8)

_Tolerances = dict[str, float]


@dataclass(frozen=True)
class Difference:
    faults: list[Fault]
    partners: Ints | None = None
    """If there are no faults, the expected triangle for each one of the file."""
    turns: Ints | None = None
    """For each triangle of the file, the expected corner that is its first."""

    def in_file_order(self, rows: Ints) -> Ints:
        """Reorders (t, 3) numbers for the expected corners, so that they are for the file's."""
        assert self.partners is not None and self.turns is not None
        return rows[self.partners[:, None], _TURNS[self.turns]]


def compare(expected: Shape, found: Shape, spare_streams: bool = False) -> Difference:
    """With `spare_streams`, the file may hold attributes that Blender's mesh lacks."""
    if (count := len(found.triangles)) != len(expected.triangles):
        detail = f"{count:,} for Blender's {len(expected.triangles):,}"
        return Difference([Fault("it has the wrong number of triangles", detail=detail)])
    if faults := list(_layout_faults(expected, found, spare_streams)):
        return Difference(faults)
    tolerances = {name: tolerance_of(name, expected, found) for name in expected.attributes}
    in_order = _equal_in_order(expected, found, tolerances)
    if in_order.all():
        return Difference([], np.arange(count), np.zeros(count, np.int8))
    if NORMALS in tolerances:
        expected, found = _without_undefined_normals(expected, found, tolerances[POSITIONS])
    tolerances = _without_unsteady(expected, found, tolerances, in_order)
    partners, turns = _partners(expected, found, tolerances, in_order)
    if partners.min() >= 0:
        unused = np.flatnonzero(np.bincount(partners, minlength=count) == 0)
        if not len(unused) or _partners(found, expected.part(unused), tolerances)[0].min() >= 0:
            return Difference([], partners, turns)
    return Difference(list(_explained(expected, found, tolerances, in_order)))


def tolerance_of(name: str, expected: Shape, found: Shape) -> float:
    """Returns how far each number of an attribute may be off."""
    if name == MATERIALS:
        return 0.5
    if name == NORMALS:
        return _NORMAL_TOLERANCE + found.attributes[name].error
    values = expected.attributes[name].values
    largest = max(float(values.max()), -float(values.min()), 1e-30 if name == POSITIONS else 1)
    rounding = max(ROUNDING / 4 * largest, 0 if name == POSITIONS else _WELDING)
    return rounding + found.attributes[name].error + expected.attributes[name].error


def _without_undefined_normals(expected: Shape, found: Shape, tolerance: float) -> list[Shape]:
    """Where Blender has no normal, as on a fold, any will do. Both shapes get zeros there."""
    positions, normals = expected.attributes[POSITIONS], expected.attributes[NORMALS]
    places = positions.values[positions.rows[~normals.values.any(axis=1)[normals.rows]]]
    shapes = [expected, found]
    for index, shape in enumerate(shapes if len(places) else ()):
        positions, normals = shape.attributes[POSITIONS], shape.attributes[NORMALS]
        is_undefined = find(positions.values, places, 2 * tolerance) >= 0
        values = np.vstack([normals.values, np.zeros(3, np.float32)])
        rows = np.where(is_undefined[positions.rows], np.int32(-1), normals.rows.astype(np.int32))
        shapes[index] = shape.replaced(NORMALS, replace(normals, values=values, rows=rows))
    return shapes


def _without_unsteady(
    expected: Shape, found: Shape, tolerances: _Tolerances, in_order: Mask
) -> _Tolerances:
    """Leaves out each attribute that differs on no more triangles than Blender's own do."""
    kept = dict(tolerances)
    for name, attribute in expected.attributes.items():
        if attribute.unsteady_share:
            alone = {POSITIONS: tolerances[POSITIONS], name: tolerances[name]}
            partners, _ = _partners(expected, found, alone, in_order)
            if np.mean(partners < 0) <= attribute.unsteady_share:
                del kept[name]
    return kept


def _layout_faults(expected: Shape, found: Shape, spare_streams: bool) -> Iterator[Fault]:
    for name in expected.attributes:
        if name not in found.attributes:
            yield Fault(f"the file lacks its {name}")
    if spare_streams:
        return
    for name, attribute in found.attributes.items():
        if name not in expected.attributes and not attribute.optional:
            yield Fault(f"the file gives it a {name} that it does not have")
    for kind in NAMED.values():
        wanted, stored = (
            next((name for name in shape.attributes if name.startswith(kind)), None)
            for shape in (expected, found)
        )
        if wanted and stored and wanted != stored:
            yield Fault(f"its default should be {wanted}, not {stored}")


def _equal_in_order(expected: Shape, found: Shape, tolerances: _Tolerances) -> Mask:
    """Whether each triangle equals the one of the same number, as most do in most files."""
    equal = np.ones(len(found.triangles), bool)
    for start in range(0, len(equal), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        for name, tolerance in tolerances.items():
            gaps = np.abs(expected.attributes[name].at(chunk) - found.attributes[name].at(chunk))
            if not gaps.max() <= tolerance:
                equal[chunk] &= (gaps <= tolerance).all(axis=(1, 2))
    return equal


def _partners(
    expected: Shape, found: Shape, tolerances: _Tolerances, in_order: Mask | None = None
) -> tuple[Ints, Ints]:
    """Gives each triangle found an expected one or -1, and the corner of that which comes first.

    Both shapes are cut into slabs along one direction, and each slab is searched alone.
    """
    count = len(found.triangles)
    partners, turns = np.full(count, -1), np.zeros(count, np.int8)
    if in_order is not None:
        partners[in_order] = np.flatnonzero(in_order)
    depths, wanted = _depths(expected), _depths(found)
    order, waiting = np.argsort(depths), np.flatnonzero(partners < 0)
    depths, waiting = depths[order], waiting[np.argsort(wanted[waiting])]
    margin = 3 * _OBLIQUE.sum() * tolerances[POSITIONS]
    widths = [expected.attributes[name].values.shape[1] for name in tolerances]
    tolerance = np.tile(np.repeat(list(tolerances.values()), widths), 3)
    for start in range(0, len(waiting), _CHUNK):
        slab = waiting[start : start + _CHUNK]
        lows = depths.searchsorted(wanted[slab] - margin)
        highs = depths.searchsorted(wanted[slab] + margin, side="right")
        lows[1:] = np.maximum(lows[1:], highs[:-1])  # Ranges that overlap are taken once.
        nearby = order[ranges(lows, highs - lows)]
        for candidates in np.array_split(nearby, len(nearby) // (4 * _CHUNK) + 1):
            among = _corners(expected, candidates, tolerances).reshape(-1, len(tolerance))
            for turn in range(3):
                pending = slab[partners[slab] < 0]
                rows = np.roll(_corners(found, pending, tolerances), turn, axis=1)
                places = find(rows.reshape(-1, len(tolerance)), among, tolerance)
                paired = pending[places >= 0]
                partners[paired], turns[paired] = candidates[places[places >= 0]], turn
    return partners, turns


def _depths(shape: Shape) -> Floats:
    """Returns the sum of each triangle's corners along the oblique direction."""
    positions = shape.attributes[POSITIONS]
    along = positions.values @ _OBLIQUE
    return along[positions.rows[:, 0]] + along[positions.rows[:, 1]] + along[positions.rows[:, 2]]


def _corners(shape: Shape, triangles: Ints, tolerances: _Tolerances) -> Floats:
    parts = [shape.attributes[name].at(triangles) for name in tolerances]
    return np.concatenate(parts, axis=2, dtype=np.float32)


def _explained(
    expected: Shape, found: Shape, tolerances: _Tolerances, in_order: Mask
) -> Iterator[Fault]:
    """Finds out in which attribute the shapes differ."""
    place = {POSITIONS: tolerances[POSITIONS]}
    partners, turns = _partners(expected, found, place, in_order)
    unused = np.bincount(partners[partners >= 0], minlength=len(partners)) == 0

    def share(wrong: Mask) -> str:
        return f"{np.count_nonzero(wrong):,} of {len(partners):,} triangles"

    if (lost := partners < 0).any():
        flipped = lost & (_partners(expected.flipped(), found, place, ~lost)[0] >= 0)
        if flipped.any():
            yield Fault("it faces the wrong way", detail=share(flipped))
        if (lost := lost & ~flipped).any():
            size = distance(_points(expected, unused), _points(found, partners < 0))
            yield Fault(MISPLACED, size, detail=share(lost))
        return
    explained = False
    for name, tolerance in tolerances.items():
        if (wrong := _partners(expected, found, place | {name: tolerance}, in_order)[0] < 0).any():
            attribute, chosen = expected.attributes[name], np.flatnonzero(wrong)[:_CHUNK]
            rows = attribute.rows[partners[chosen, None], _TURNS[turns[chosen]]]
            gaps = np.abs(attribute.values[rows] - found.attributes[name].at(chosen))
            explained = True
            size = 0 if name == MATERIALS else float(gaps.max())
            yield Fault(f"it differs in its {name}", size, "", share(wrong))
    if not explained:
        yield Fault("it repeats some triangles in place of others", detail=share(unused))


def _points(shape: Shape, triangles: Mask) -> Floats:
    positions = shape.attributes[POSITIONS]
    return positions.values[np.flatnonzero(np.bincount(positions.rows[triangles].ravel()))]

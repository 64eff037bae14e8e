"""How two shapes differ, whatever the order of their triangles and corners."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ..findings import Fault
from ..reference.space import ROUNDING
from .nearest import distance, find
from .shapes import MATERIALS, NAMED, NORMALS, POSITIONS, Shape

_NORMAL_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Comparison:
    faults: list[Fault]
    corners: Ints | None = None
    """If all is equal, (t, 3): Blender's face corner at each corner of the file's triangles."""


def compare(expected: Shape, found: Shape, spare_streams: bool = False) -> Comparison:
    """With `spare_streams`, the file may hold attributes that Blender's mesh lacks."""
    if (count := len(found.triangles)) != len(expected.triangles):
        detail = f"{count:,} for Blender's {len(expected.triangles):,}"
        return Comparison([Fault("it has the wrong number of triangles", detail=detail)])
    if faults := list(_layout_faults(expected, found, spare_streams)):
        return Comparison(faults)
    tolerances = {name: _tolerance(name, expected, found) for name in expected.corners}
    lengths = np.linalg.norm(expected.corners[NORMALS], axis=2)
    if len(open_places := expected.corners[POSITIONS][lengths < 0.5]):
        expected, found = (_without_normals(e, open_places, tolerances) for e in (expected, found))
    partners, turns = _partners(expected, found, tolerances)
    if partners.min() >= 0:
        unused = np.bincount(partners, minlength=count) == 0
        rest = Shape(
            expected.triangles[unused], {k: v[unused] for k, v in expected.corners.items()}
        )
        if not unused.any() or _partners(found, rest, tolerances)[0].min() >= 0:
            return Comparison([], expected.triangles[partners[:, None], turns])
    return Comparison(list(_explained(expected, found, tolerances)))


def _without_normals(shape: Shape, places: Floats, tolerances: dict[str, float]) -> Shape:
    """Where Blender has no normal, as on a fold, any will do."""
    positions = shape.corners[POSITIONS]
    kept = find(positions.reshape(-1, 3), places, 2 * tolerances[POSITIONS]) < 0
    normals = shape.corners[NORMALS] * kept.reshape(-1, 3, 1)
    return replace(shape, corners=shape.corners | {NORMALS: normals})


def _layout_faults(expected: Shape, found: Shape, spare_streams: bool) -> Iterator[Fault]:
    for name in expected.corners:
        if name not in found.corners:
            yield Fault(f"the file lacks its {name}")
    for name in () if spare_streams else found.corners:
        if name not in expected.corners:
            yield Fault(f"the file gives it a {name} that it does not have")
    for kind in () if spare_streams else NAMED.values():
        ours, theirs = (
            [n for n in each.corners if n.startswith(kind)] for each in (expected, found)
        )
        if ours and theirs and ours[0] != theirs[0]:
            yield Fault(f"its default should be {ours[0]}, not {theirs[0]}")


def _tolerance(name: str, expected: Shape, found: Shape) -> float:
    if name == MATERIALS:
        return 0.5
    largest = max(float(np.abs(expected.corners[name]).max()), 1e-30 if name == POSITIONS else 1)
    rounding = _NORMAL_TOLERANCE if name == NORMALS else ROUNDING / 4 * largest
    return rounding + found.errors.get(name, 0)


def _partners(expected: Shape, found: Shape, tolerances: dict[str, float]) -> tuple[Ints, Ints]:
    """For each triangle found, an expected one or -1, and (t, 3) which corner is which."""
    among, rows = (
        np.concatenate([shape.corners[name] for name in tolerances], axis=2, dtype=np.float32)
        for shape in (expected, found)
    )
    widths = [expected.corners[name].shape[2] for name in tolerances]
    tolerance = np.tile(np.repeat(list(tolerances.values()), widths), 3)
    among = among.reshape(len(among), -1)
    partners, turns = np.full(len(rows), -1), np.zeros((len(rows), 3), np.int8)
    for turn in range(3):
        if len(pending := np.flatnonzero(partners < 0)):
            turned = np.roll(rows[pending], turn, axis=1).reshape(len(pending), -1)
            partners[pending] = find(turned, among, tolerance)
            turns[pending] = (np.arange(3) + turn) % 3
    return partners, turns


def _explained(expected: Shape, found: Shape, tolerances: dict[str, float]) -> Iterator[Fault]:
    """Finds out in which attribute the shapes differ."""
    place = {POSITIONS: tolerances[POSITIONS]}
    partners, turns = _partners(expected, found, place)

    def share(wrong: Any) -> str:
        return f"{np.count_nonzero(wrong):,} of {len(partners):,} triangles"

    if (lost := partners < 0).any():
        flipped = lost & (_partners(expected.reordered([2, 1, 0]), found, place)[0] >= 0)
        if flipped.any():
            yield Fault("it faces the wrong way", detail=share(flipped))
        if (lost := lost & ~flipped).any():
            points = (shape.corners[POSITIONS].reshape(-1, 3) for shape in (expected, found))
            yield Fault("its triangles are out of place", distance(*points), detail=share(lost))
        return
    explained = False
    for name, tolerance in tolerances.items():
        if (wrong := _partners(expected, found, place | {name: tolerance})[0] < 0).any():
            gaps = expected.corners[name][partners[:, None], turns] - found.corners[name]
            size = 0 if name == MATERIALS else float(np.abs(gaps[wrong]).max())
            explained = True
            yield Fault(f"it differs in its {name}", size, "", share(wrong))
    if not explained:
        unused = np.bincount(partners, minlength=len(partners)) == 0
        yield Fault("it repeats some triangles in place of others", detail=share(unused))

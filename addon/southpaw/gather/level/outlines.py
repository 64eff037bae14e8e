"""Collects the curves and points of all nodes, to convert them to the file's space at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Matrices, zeroed
from ...errors import Error
from ...paw.schema import MAX_RECORDS
from ...report import Code
from ...snapshot.curves import LEFT, POSITION, RADIUS, RIGHT, TILT, Splines
from ...space.transform import determinants
from ..job import Job
from .curves import Outline


class OutlineLibrary:
    """Keeps the outlines in the order of the file."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._named: list[tuple[str, Outline]] = []
        self._curve_count = self._point_count = 0

    def add(self, name: str, outlines: Iterable[Outline]) -> tuple[range, range]:
        """Returns the curves and the points that an object's outlines are in the file."""
        first_curve, first_point = self._curve_count, self._point_count
        for outline in outlines:
            self._named.append((name, outline))
            self._curve_count += len(outline.splines.settings) if outline.splines else 0
            self._point_count += 0 if outline.points is None else len(outline.points)
        return range(first_curve, self._curve_count), range(first_point, self._point_count)

    def splines(self) -> Splines | None:
        """Returns all splines in the file's space."""
        named = [(name, outline.splines) for name, outline in self._named if outline.splines]
        if not named:
            return None
        controls = self._joined([(name, splines.controls) for name, splines in named])
        for columns in (POSITION, LEFT, RIGHT):
            controls[:, columns] = self._job.basis.points(controls[:, columns])
        controls[:, TILT] = 0 - controls[:, TILT]  # A mirrored space reverses every turn.
        return Splines(
            np.concatenate([splines.settings.view(np.int32) for _, splines in named]).view(
                named[0][1].settings.dtype
            ),
            controls,
            np.concatenate([splines.vector_handles for _, splines in named]),
        )

    def points(self) -> Floats | None:
        """Returns all points in the file's space."""
        named = [(name, found.points) for name, found in self._named if found.points is not None]
        if not named:
            return None
        points = self._joined(named)
        points[:, POSITION] = self._job.basis.points(points[:, POSITION])
        return points

    def _joined(self, named: Sequence[tuple[str, Floats]]) -> Floats:
        joined = np.concatenate([rows for _, rows in named])
        if not np.isfinite(joined).all():
            text = "some of its points are not numbers, so those are set to 0."
            for name in (name for name, rows in named if not np.isfinite(rows).all()):
                self._job.warnings.add(Code.INVALID_NUMBER, name, text)
        return zeroed(joined)


def placed(name: str, outline: Outline, matrices: Matrices) -> Outline:
    """Returns a copy of the outline at each of these transposed matrices."""
    if (count := outline.size * len(matrices)) > MAX_RECORDS:
        raise Error(f"{name} instances {count:,} points, and a file holds at most {MAX_RECORDS:,}.")
    splines, points = outline.splines, outline.points
    if splines:
        controls = _copies(splines.controls, matrices, (POSITION, LEFT, RIGHT), RADIUS)
        controls[:, TILT] *= np.copysign(1, determinants(matrices)).repeat(len(splines.controls))
        handles = np.tile(splines.vector_handles, (len(matrices), 1))
        splines = Splines(np.tile(splines.settings, len(matrices)), controls, handles)
    if points is not None:
        points = _copies(points, matrices, (POSITION,), -1)
    return replace(outline, splines=splines, points=points)


def _copies(rows: Floats, matrices: Matrices, places: Iterable[slice], radius: int) -> Floats:
    copies = np.tile(rows, (len(matrices), 1, 1))
    for columns in places:
        copies[..., columns] = rows[:, columns] @ matrices[:, :3, :3] + matrices[:, 3:, :3]
    copies[..., radius] *= np.cbrt(np.abs(determinants(matrices)))[:, None]
    return copies.reshape(-1, rows.shape[1])

"""Curves and the meshes of colliders as a reader sees them."""

import numpy as np

from ...arrays import Array, Floats, Ints
from .records import Record


class CollisionMesh(Record, table="collision_meshes"):
    """The triangles of a collider."""

    @property
    def vertex_count(self) -> int:
        return len(self.positions)

    def triangles(self) -> Ints:
        """Returns the indices (n, 3) into `positions`."""
        return self.indices.reshape(-1, 3)


class Curve(Record, table="curves"):
    """One spline. A distance past an end stays there, or goes round if the curve is closed."""

    @property
    def controls(self) -> Array:
        """The control points, as a structured array."""
        return self.tables.span("curve_controls", self.raw["controls"])

    @property
    def line(self) -> Array:
        """The corners of the evaluated line, as a structured array."""
        return self.tables.span("curve_points", self.raw["line"])

    def point(self, distance: float | Floats) -> Floats:
        """Returns the position at a distance along the line, or at each of many."""
        return self._interpolated("position", distance)

    def tilt(self, distance: float | Floats) -> Floats:
        """Returns the tilt at a distance, in radians."""
        return self._interpolated("tilt", distance)

    def radius(self, distance: float | Floats) -> Floats:
        """Returns the radius at a distance."""
        return self._interpolated("radius", distance)

    def direction(self, distance: float | Floats) -> Floats:
        """Returns the unit direction of the segment at a distance, or zeros if there is none."""
        start, end, _ = self._segment(distance)
        step = end["position"].astype(float) - start["position"]
        length = np.linalg.norm(step, axis=-1, keepdims=True)
        return step / np.where(length > 0, length, 1)

    def _interpolated(self, name: str, distance: float | Floats) -> Floats:
        start, end, share = self._segment(distance)
        share = share[..., None] if name == "position" else share
        return start[name] * (1 - share) + end[name] * share

    def _segment(self, distance: float | Floats) -> tuple[Array, Array, Floats]:
        """Returns the corners before and after a distance, and how far between them it lies."""
        line, length = self.line, self.length
        along = np.asarray(distance, float)
        along = (along % length if self.closed and length > 0 else along).clip(0, length)
        distances = line["distance"]
        last = min(np.searchsorted(distances, length), len(line) - 1)
        after = np.minimum(np.searchsorted(distances, along, "right"), last)
        start, end = line[np.maximum(after - 1, 0)], line[after]
        span = end["distance"].astype(float) - start["distance"]
        return start, end, np.asarray((along - start["distance"]) / np.where(span > 0, span, 1))

"""Left-handed view and projection matrices for row vectors, as (4, 4) float32."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Matrices
from ..errors import UsageError
from .targets import Target, find_target
from .transform import inverses, row_lengths

_TINY = 1e-300


@dataclass(frozen=True)
class Frustum:
    """What a camera sees. A perspective one is measured at distance 1."""

    orthographic: bool
    width: float
    height: float
    near: float
    far: float
    centre: tuple[float, float] = (0.0, 0.0)

    def projection(
        self, target: str | Target, reversed_z: bool = False, infinite_far: bool = False
    ) -> Matrices:
        """Returns the matrix that takes this frustum to the target's clip space."""
        return self.projections([find_target(target)], reversed_z, infinite_far)[0]

    def projections(
        self, targets: Iterable[Target], reversed_z: bool = False, infinite_far: bool = False
    ) -> Matrices:
        """Returns one projection (n, 4, 4) for each of several targets."""
        near, far = self.near, math.inf if infinite_far else self.far
        self._check(near, far)
        rows: list[tuple[float, ...]] = []
        for target in targets:
            at_near, at_far = target.depth_range[:: -1 if reversed_z else 1]
            x, y = 2 / self.width, (-2 if target.flip_y else 2) / self.height
            left, down = 0.0 - self.centre[0] * x, 0.0 - self.centre[1] * y
            rows += (x, 0, 0, 0), (0, y, 0, 0)
            if self.orthographic:
                slope = (at_far - at_near) / (far - near)
                rows += (0, 0, slope, 0), (left, down, at_near - near * slope, 1)
            else:
                bias = (at_near - at_far) * near / (1 - near / far)
                rows += (left, down, at_far - bias / far, 1), (0, 0, bias, 0)
        return np.array(rows, np.float32).reshape(-1, 4, 4)

    def _check(self, near: float, far: float) -> None:
        if not (0 < self.width < math.inf and 0 < self.height < math.inf):
            raise UsageError("A projection needs a positive width and height.")
        if not near < far:
            raise UsageError(f"The near plane ({near:g}) must come before the far plane ({far:g}).")
        if self.orthographic and math.isinf(far - near):
            raise UsageError("An orthographic projection cannot have an infinite far plane.")
        if not self.orthographic and near <= 0:
            raise UsageError(f"A perspective projection needs a near plane above 0, not {near:g}.")


@dataclass(frozen=True)
class Optics:
    """A camera as the file holds it, which gives a frustum at any aspect ratio."""

    orthographic: bool
    fit: str
    """The axis whose extent is fixed: "horizontal", "vertical", or "auto" for the longer one."""
    lens: float
    """Focal length in millimetres; for an orthographic camera, the fitted extent in metres."""
    sensor: float
    """Millimetres along the fitted axis."""
    shift: tuple[float, float]
    """In units of the fitted extent."""
    aspect: float
    near: float
    far: float

    def frustum(self, aspect: float | None = None) -> Frustum:
        """Returns the frustum for a picture's width over height, by default the scene's."""
        aspect = self.aspect if aspect is None else aspect
        if not (aspect > 0 and self.lens > 0):
            raise UsageError("A camera needs a positive aspect ratio and lens.")
        extent = self.lens if self.orthographic else self.sensor / self.lens
        horizontal = aspect >= 1 if self.fit == "auto" else self.fit == "horizontal"
        width, height = (extent, extent / aspect) if horizontal else (extent * aspect, extent)
        centre = (self.shift[0] * extent, self.shift[1] * extent)
        return Frustum(self.orthographic, width, height, self.near, self.far, centre)


def perspective(
    target: str | Target,
    fov_y: float,
    aspect: float,
    near: float,
    far: float,
    *,
    reversed_z: bool = False,
    infinite_far: bool = False,
) -> Matrices:
    """Returns a centred perspective projection. `fov_y` is the whole vertical angle in radians."""
    if not 0 < fov_y < math.pi:
        raise UsageError(f"fov_y is in radians and must lie between 0 and pi, not {fov_y:g}.")
    height = 2 * math.tan(fov_y / 2)
    frustum = Frustum(False, height * aspect, height, near, far)
    return frustum.projection(target, reversed_z, infinite_far)


def orthographic(
    target: str | Target,
    width: float,
    height: float,
    near: float,
    far: float,
    *,
    reversed_z: bool = False,
) -> Matrices:
    """Returns a centred orthographic projection."""
    return Frustum(True, width, height, near, far).projection(target, reversed_z)


def look_at(eye: ArrayLike, point: ArrayLike, up: ArrayLike = (0, 1, 0)) -> Matrices:
    """Returns the view matrix of a camera at `eye` that looks at `point`."""
    forward = np.asarray(point, np.float64) - np.asarray(eye, np.float64)
    right = np.cross(np.asarray(up, np.float64), forward)
    if not right.any():
        raise UsageError("look_at needs a point apart from the eye, in a direction other than up.")
    world = np.identity(4)
    world[:, :3] = right, np.cross(forward, right), forward, np.asarray(eye, np.float64)
    return view_matrix(world)


def view_matrix(world: Matrices) -> Matrices:
    """Returns the view matrix of one camera node or several: the inverse, without the scale."""
    placed = world.reshape(-1, 4, 4).astype(float)
    placed[:, :3, :3] /= np.maximum(row_lengths(placed), _TINY)[..., None]
    return (inverses(placed) + 0.0).astype(np.float32).reshape(world.shape)

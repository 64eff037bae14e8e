"""Where the picture is taken from: a camera of the file, or one that frames the scene."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Floats, Matrices
from ..errors import Error
from ..paw.enums import Forward
from ..paw.read.draws import Draw
from ..paw.read.pose import Pose
from ..paw.read.scene import Scene
from ..paw.read.views import Camera
from ..space.projection import look_at, perspective
from ..space.transform import moved_boxes

_FIELD = math.radians(30)
"""The field of view that frames a scene, across the shorter side of the picture."""

_MARGIN = 1.1


@dataclass(frozen=True)
class Viewpoint:
    """The view and projection matrices of one picture."""

    view: Matrices
    projection: Matrices

    def __post_init__(self) -> None:
        with np.errstate(all="ignore"):
            if not np.isfinite(self.view @ self.projection).all():
                raise Error("The camera's view or projection is not finite.")

    @property
    def world(self) -> Matrices:
        return np.linalg.pinv(self.view)


def chosen_camera(scene: Scene, name: str | None) -> Camera | None:
    """Returns the camera of this name, or else the active one, or else the first."""
    if name is not None:
        return scene.camera(name)
    return scene.info.camera or next(iter(scene.cameras), None)


def through(camera: Camera, pose: Pose, target: str, aspect: float, reversed_z: bool) -> Viewpoint:
    """Looks through a camera, with the file's own projection wherever that fits the picture."""
    fits = math.isclose(aspect, camera.aspect, rel_tol=1e-6)
    if fits and not reversed_z and pose.lens[camera.node.index] == camera.lens:
        return Viewpoint(pose.view(camera), camera.projection(target))
    projection = pose.projection(camera, target, aspect, reversed_z=reversed_z)
    return Viewpoint(pose.view(camera), projection)


def framing(
    scene: Scene, drawn: Sequence[Draw], target: str, aspect: float, reversed_z: bool
) -> Viewpoint:
    """Looks at all that is drawn from above Blender's front right."""
    least, greatest = _bounds(drawn)
    centre, radius = (least + greatest) / 2, float(np.linalg.norm(greatest - least)) / 2 or 1.0
    turn = 1 if scene.forward == Forward.POSITIVE_Y else -1
    direction = np.array([0.48 * turn, 0.36, -0.8 * turn])
    slopes = math.tan(_FIELD / 2) * np.array([aspect, 1]) / min(aspect, 1)
    corners = np.array(list(product(*zip(least, greatest, strict=True)))) - centre
    seen = corners @ look_at(direction, (0, 0, 0))[:3, :3]
    distance = max((_MARGIN * np.abs(seen[:, :2]) / slopes - seen[:, 2:]).max(), 1.2 * radius)
    fov_y, near, far = 2 * math.atan(slopes[1]), distance - 1.1 * radius, distance + 1.1 * radius
    projection = perspective(scene.target(target), fov_y, aspect, near, far, reversed_z=reversed_z)
    return Viewpoint(look_at(centre + direction * distance, centre), projection)


def _bounds(drawn: Sequence[Draw]) -> Floats:
    parts = [
        draw.positions()
        if draw.skinning is not None or draw.weights.any()
        else moved_boxes(draw.mesh.bounds[None], draw.matrices)
        for draw in drawn
    ]
    points = np.concatenate([np.zeros((0, 3)), *(part.reshape(-1, 3) for part in parts)])
    points = points[np.isfinite(points).all(axis=1)]
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))

"""The scene's light, as the preview's shaders take it.

A light is four rows: its position, then 0 for a sun; its +Z, then 1 for an area light; its
radiant intensity, then its radius squared; and the cosines between which its cone fades in.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Matrices
from ..paw import enums as e
from ..paw.read.meshes import normalized
from ..paw.read.pose import Pose
from ..paw.read.scene import Scene
from ..paw.read.views import Light
from .camera import Viewpoint

MAX_LIGHTS = 64
"""Those that are brightest at the camera are kept."""

_ALL_AROUND = (-2.0, -1.0)
_LEAST_AMBIENT = 0.2
"""In a file without lights."""


@dataclass(frozen=True)
class Lighting:
    ambient: Floats
    """Multiplies the environment, if there is one."""
    lights: Floats
    """(lights, 4, 4)."""


def lighting(scene: Scene, pose: Pose, viewpoint: Viewpoint) -> Lighting:
    """The file's world and lights. If nothing shines, a sun stands at the camera's shoulder."""
    lights = np.concatenate([np.zeros((0, 4, 4)), *_shining(scene, pose)])
    if not len(lights) and not scene.environment:
        ambient = np.maximum(scene.world_color, _LEAST_AMBIENT)
        return Lighting(ambient, _stand_in(viewpoint, 1 - min(ambient.mean(), 1)))
    distances = np.linalg.norm(lights[:, 0, :3] - viewpoint.world[3, :3], axis=1)
    brightness = np.abs(lights[:, 2, :3]).sum(axis=1) / (1 + lights[:, 0, 3] * distances**2)
    return Lighting(scene.world_color, lights[np.argsort(-brightness)[:MAX_LIGHTS]])


def _shining(scene: Scene, pose: Pose) -> Iterator[Floats]:
    for node in scene.nodes:
        if node.light and not pose.hidden[node.index]:
            power = pose.color[node.index] * pose.power[node.index]
            yield _rows(node.light, power, pose.world[[node.index]])
    for scatter in scene.scatters:
        if (light := scatter.light) and not pose.hidden[scatter.node.index]:
            worlds = scatter.instances @ pose.world[scatter.node.index]
            yield _rows(light, light.color * light.power, worlds)


def _rows(light: Light, power: Floats, worlds: Matrices) -> Floats:
    rows = np.zeros((len(worlds), 4, 4))
    rows[:, 0], rows[:, 1, :3] = worlds[:, 3], normalized(worlds[:, 2, :3])
    rows[:, 2], rows[:, 3, :2] = (*power / (4 * math.pi), light.radius**2), _ALL_AROUND
    if light.kind == e.LightKind.SUN:
        rows[:, 0, 3], rows[:, 2] = 0, (*power, 0)
    elif light.kind == e.LightKind.SPOT:
        edge = math.cos(light.angle / 2)
        rows[:, 3, :2] = edge, edge + max((1 - edge) * light.blend, 1e-4)
    elif light.kind != e.LightKind.POINT:
        rows[:, 1, 3], rows[:, 3, :2] = 1, (0, 1e-4)
        rows[:, 2] = (*power / math.pi, light.size.prod() / math.pi)
    return rows


def _stand_in(viewpoint: Viewpoint, white: float) -> Floats:
    """A sun that gives a white surface, facing it, this radiance."""
    rows = np.zeros((1, 4, 4))
    rows[0, 1, :3] = normalized(np.array([0.4, -0.5, 0.75]) @ viewpoint.world[:3, :3])
    rows[0, 2, :3], rows[0, 3, :2] = math.pi * white, _ALL_AROUND
    return rows

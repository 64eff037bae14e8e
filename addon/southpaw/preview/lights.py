"""The scene's light, as the preview's shaders take it.

A light is four rows of four floats:

1. Its position, and then 0 for a sun or else 1.
2. Its +Z, and then 1 for an area light.
3. Its radiant intensity, and then its radius squared.
4. The two cosines between which its cone fades in, and then 1 over its range squared, or 0.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Matrices, normalized
from ..paw.enums import LightKind
from ..paw.read.pose import Pose
from ..paw.read.scene import Scene
from ..paw.read.views import Light
from .camera import Viewpoint

MAX_LIGHTS = 64
"""Of more lights than this, the brightest at the camera are kept."""

_ALL_AROUND = (-2.0, -1.0)
_LEAST_AMBIENT = 0.2
"""A file without lights gets at least this much even light."""


@dataclass(frozen=True)
class Lighting:
    ambient: Floats
    """Multiplies the environment, if there is one."""
    lights: Floats
    """(lights, 4, 4)."""


def lighting(scene: Scene, pose: Pose, viewpoint: Viewpoint) -> Lighting:
    """Returns the file's light. If nothing shines, it puts a sun at the camera's shoulder."""
    lights = np.concatenate([np.zeros((0, 4, 4)), *_shining(scene, pose)])
    world_color = np.asarray(pose.value(scene.info, "world_color"))
    if not len(lights) and not scene.environment:
        ambient = np.maximum(world_color, _LEAST_AMBIENT)
        return Lighting(ambient, _added_sun(viewpoint, 1 - min(ambient.mean(), 1)))
    distances = np.linalg.norm(lights[:, 0, :3] - viewpoint.world[3, :3], axis=1)
    brightness = np.abs(lights[:, 2, :3]).sum(axis=1) / (1 + lights[:, 0, 3] * distances**2)
    return Lighting(world_color, lights[np.argsort(-brightness)[:MAX_LIGHTS]])


def _shining(level: Scene, level_pose: Pose) -> Iterator[Floats]:
    for scene, pose in level.with_prefabs(level_pose):
        yield from _shining_in_one_file(scene, pose)


def _shining_in_one_file(scene: Scene, pose: Pose) -> Iterator[Floats]:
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
    rows[:, 3, 2] = light.range**-2 if light.range > 0 else 0
    if light.kind == LightKind.SUN:
        rows[:, 0, 3], rows[:, 2], rows[:, 3, 2] = 0, (*power, 0), 0
    elif light.kind == LightKind.SPOT:
        edge = math.cos(light.angle / 2)
        rows[:, 3, :2] = edge, edge + max((1 - edge) * light.blend, 1e-4)
    elif light.kind != LightKind.POINT:
        rows[:, 1, 3], rows[:, 3, :2] = 1, (0, 1e-4)
        rows[:, 2] = (*power / math.pi, light.size.prod() / math.pi)
    return rows


def _added_sun(viewpoint: Viewpoint, white: float) -> Floats:
    """Returns a sun that gives a white surface, facing it, this radiance."""
    rows = np.zeros((1, 4, 4))
    rows[0, 1, :3] = normalized(np.array([0.4, -0.5, 0.75]) @ viewpoint.world[:3, :3])
    rows[0, 2, :3], rows[0, 3, :2] = math.pi * white, _ALL_AROUND
    return rows

"""The file's conventions, stated a second time so that no fault of the exporter is repeated."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from mathutils import Color

from ...arrays import Array, Floats, Matrices
from ...options import Options

ROUNDING = 32 * float(np.finfo(np.float32).eps)
"""What a few products of float32 matrices can lose, as a share of the largest number in them."""

_AXES = {"+y": [[1, 0, 0], [0, 0, 1], [0, 1, 0]], "-y": [[-1, 0, 0], [0, 0, -1], [0, 1, 0]]}
_LOOKING = np.diag([1.0, 1.0, -1.0])


@dataclass(frozen=True)
class Space:
    """Takes Blender's coordinates to those that the options ask for."""

    axes: Floats
    """(3, 3): a direction in the file is Blender's times this."""
    unit: float
    origin: Floats

    @staticmethod
    def of(scene: bpy.types.Scene, options: Options, origin: Any) -> "Space":
        units = scene.unit_settings
        unit = options.scale * (1 if units.system == "NONE" else units.scale_length)
        return Space(np.array(_AXES[options.forward], np.float32), unit, np.array(origin, float))

    def vectors(self, vectors: Floats) -> Floats:
        """Converts offsets (..., 3), or points in an object's own space."""
        return vectors @ self.axes * self.unit

    def places(self, points: Floats) -> Floats:
        """Converts points (..., 3) of Blender's world."""
        return self.vectors(points - self.origin)

    def matrices(self, matrices: Any) -> Matrices:
        """Converts one or many of Blender's world matrices to (n, 4, 4)."""
        return self.from_columns(np.array(matrices, float).reshape(-1, 4, 4).swapaxes(1, 2))

    def from_columns(self, columns: Floats) -> Matrices:
        """Converts world matrices (n, 4, 4) as `foreach_get` gives them, column by column."""
        rows: Matrices = (columns.reshape(-1, 16) @ self._conversion).reshape(-1, 4, 4)
        rows[:, 3, :3] -= self.vectors(self.origin)
        return rows

    @cached_property
    def _conversion(self) -> Floats:
        """(16, 16): converts a flattened matrix. One number that is not finite spoils them all."""
        to_file = np.identity(4)
        to_file[:3, :3] = self.axes.astype(float) * self.unit
        return np.kron(np.linalg.inv(to_file).T, to_file)

    def looking(self, matrices: Matrices) -> Matrices:
        """Turns converted matrices into those of cameras and lights, which look along +Z."""
        return np.concatenate([_LOOKING @ self.axes @ matrices[:, :3], matrices[:, 3:]], axis=1)


def moved(points: Floats, matrices: Matrices) -> Floats:
    """Transforms points (k, 3) by a matrix to (k, 3), or by n matrices to (n, k, 3)."""
    return points @ matrices[..., :3, :3] + matrices[..., 3:, :3]


def from_srgb(values: Floats) -> Floats:
    return np.where(values <= 0.04045, values / 12.92, ((values.clip(0) + 0.055) / 1.055) ** 2.4)


def rec709(colors: Any) -> Floats:
    """Converts linear colours (..., 3) from Blender's working space, which 5.0 made a choice."""
    if not hasattr(bpy.data, "colorspace") or bpy.data.colorspace.working_space == "Linear Rec.709":
        return np.asarray(colors)
    primaries = [
        Color(axis).from_scene_linear_to_rec709_linear() for axis in np.identity(3).tolist()
    ]
    return np.asarray(colors) @ np.array(primaries, np.float32)


def array_of(items: Any, name: str, width: int, dtype: type[np.generic] = np.float32) -> Array:
    """Reads one property of a Blender collection as (items, width)."""
    values = np.empty((len(items), width), dtype)
    items.foreach_get(name, values.ravel())
    return values

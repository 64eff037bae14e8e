"""How far a deformed mesh may be from Blender's before an export warns of it."""

import bpy
import numpy as np

from ...arrays import Floats, zeroed
from ...snapshot.deformation import Tolerance
from ..job import Job

_SHARE_OF_SIZE = 5e-4
"""This is 1 mm on an object of 2 m."""
_ROUNDING = 1e-6
"""Blender's float32 arithmetic leaves this share of a coordinate."""


def tolerance_of(job: Job, owner: bpy.types.Object, positions: Floats) -> Tolerance:
    """Goes by the longest side that a mesh with these positions has in the world."""
    world = zeroed(np.array(owner.evaluated_get(job.depsgraph).matrix_world))
    scales = np.linalg.norm(world[:3, :3], axis=0)
    scales = scales if scales.any() else np.ones(3)
    size = (zeroed(np.ptp(positions, axis=0)) * scales).max()
    distance = max(_SHARE_OF_SIZE * size, _ROUNDING * (1 + np.abs(world[:3, 3]).max()))
    return Tolerance(float(distance / scales.max()), float(scales.max()) * job.basis.unit * 1000)

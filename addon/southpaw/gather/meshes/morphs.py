"""Which shape keys become morph targets, and their weights."""

import bpy
import numpy as np

from ...arrays import Floats
from ..buffers import read


def morph_keys(owner: bpy.types.Object) -> list[bpy.types.ShapeKey]:
    """Returns the keys that become a mesh object's morph targets, in their order."""
    key = owner.data.shape_keys if owner.type == "MESH" else None
    return key.key_blocks[1:] if key and key.use_relative else []


def morph_weights(owner: bpy.types.Object) -> tuple[float, ...]:
    """Returns the weight of each of `morph_keys`. Blender copies driven values to them."""
    keys = morph_keys(owner)
    if owner.show_only_shape_key:
        return tuple(float(key == owner.active_shape_key and not key.mute) for key in keys)
    return tuple(0.0 if key.mute else key.value for key in keys)


def key_positions(key: bpy.types.ShapeKey) -> Floats:
    """Returns (vertices, 3)."""
    return read(key.points, "co", np.float32, 3)

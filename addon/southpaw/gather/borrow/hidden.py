"""Spares Blender the evaluation of hidden objects that it would leave as they are.

Adding even one object to a dependency graph has Blender build all of that graph again.
"""

from collections.abc import Collection

import bpy
import numpy as np

from ..buffers import read
from .quiet import set_editable


def place_plain_objects(
    depsgraph: bpy.types.Depsgraph, hidden: Collection[bpy.types.Object]
) -> list[bpy.types.Object]:
    """Brings the world matrix of each plain object up to date, and returns the other objects."""
    # The graph can hold a copy that it never evaluates, as when a custom property points at it.
    plain = {
        owner for owner in hidden if _is_plain(owner) and owner.evaluated_get(depsgraph) == owner
    }
    if any(owner.matrix_world != owner.matrix_basis for owner in plain):
        objects = bpy.data.objects
        world, basis = (
            read(objects, f"matrix_{kind}", np.float32, 16) for kind in ("world", "basis")
        )
        chosen = [owner in plain for owner in objects]
        world[chosen] = basis[chosen]
        set_editable(objects, "matrix_world", world)
    return [owner for owner in hidden if owner not in plain]


def _is_plain(owner: bpy.types.Object) -> bool:
    """Returns whether this is a local mesh or empty that nothing moves, deforms or repeats."""
    if owner.type not in {"MESH", "EMPTY"} or owner.library or owner.override_library:
        return False
    is_moved = owner.parent or owner.constraints or owner.animation_data or owner.rigid_body
    if is_moved or owner.modifiers or owner.instance_type != "NONE" or owner.mode != "OBJECT":
        return False
    mesh = owner.data if owner.type == "MESH" else None
    return not (mesh and (mesh.shape_keys or mesh.animation_data or mesh.is_editmode))

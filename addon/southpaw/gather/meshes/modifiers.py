"""Sorts a mesh's modifiers by what they read, and by what they do to a skin or to shape keys."""

from collections.abc import Callable, Hashable, Iterable
from functools import cache
from operator import attrgetter
from typing import Any

import bpy

from ..links import active_modifiers, modifier_links
from .skins import binding_modifier

SIMULATIONS = {"CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "EXPLODE"}

KEEP_THE_POSE = {
    *("COLLISION", "EDGE_SPLIT", "MASK", "PARTICLE_SYSTEM", "TRIANGULATE", "WEIGHTED_NORMAL"),
}
"""These give the same surface after an armature as before it."""
LINEAR = {*KEEP_THE_POSE, "MIRROR", "SUBSURF"}
"""Shape keys blend the same after these as before them."""
SELF_CONTAINED = {
    *LINEAR,
    *("ARRAY", "BEVEL", "DECIMATE", "MULTIRES", "REMESH", "SCREW", "SKIN", "SMOOTH", "SOLIDIFY"),
    *("WELD", "WIREFRAME"),
}
"""These read nothing but the mesh, unless they point at an object."""

_KEEP_POSITIONS = {*KEEP_THE_POSE, "DATA_TRANSFER", "NORMAL_EDIT", "UV_PROJECT", "UV_WARP"}
_ONLY_MOVE_VERTICES = {
    *("CAST", "CURVE", "DISPLACE", "HOOK", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"),
    *("SIMPLE_DEFORM", "SURFACE_DEFORM", "WARP", "WAVE"),
}
_CHANGE_WEIGHTS = {
    *("BOOLEAN", "DATA_TRANSFER", "MESH_SEQUENCE_CACHE", "NODES", "OCEAN", "REMESH", "SKIN"),
    *("VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY"),
}
_SHADING_GROUPS = ("Smooth by Angle", "Auto Smooth")
_WITH_HIDDEN_SETTINGS = {"COLLISION", "MULTIRES", "NODES", "PARTICLE_SYSTEM"}


def after_armature(owner: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Returns the modifiers of a skinned mesh that see it posed."""
    stack, armature = active_modifiers(owner), binding_modifier(owner)
    return stack[stack.index(armature) + 1 :] if armature else stack


def only_shades(modifier: bpy.types.Modifier) -> bool:
    """Tells whether it is the node group that Blender's Shade Auto Smooth adds, or has no nodes."""
    if not isinstance(modifier, bpy.types.NodesModifier):
        return False
    return not modifier.node_group or modifier.node_group.name.startswith(_SHADING_GROUPS)


def moves_vertices(modifier: bpy.types.Modifier) -> bool:
    """This is false for a modifier that only changes shading, or drops and splits faces."""
    return modifier.type not in _KEEP_POSITIONS and not only_shades(modifier)


def may_crease(owner: bpy.types.Object, mesh: bpy.types.Mesh) -> bool:
    """Tells whether nodes, such as Smooth by Angle, may sharpen other edges as the mesh moves."""
    is_marked = "sharp_edge" in mesh.attributes or "sharp_face" in mesh.attributes
    return is_marked and any(modifier.type == "NODES" for modifier in active_modifiers(owner))


def changes_weights(modifier: bpy.types.Modifier) -> bool:
    """Tells whether it may edit or lose vertex groups, where others hand them on."""
    return modifier.type in _CHANGE_WEIGHTS and not only_shades(modifier)


def writes_layers(modifier: bpy.types.Modifier) -> bool:
    """Tells whether it may make UVs or colours that depend on where the vertices are."""
    return modifier.type in {"DATA_TRANSFER", "NODES", "UV_PROJECT"} and not only_shades(modifier)


def reads_other_objects(modifier: bpy.types.Modifier) -> bool:
    """Any other node group than those that only shade is taken to."""
    return any(modifier_links(modifier)) and not only_shades(modifier)


def deforms_by_other_objects(modifier: bpy.types.Modifier) -> bool:
    return modifier.type in _ONLY_MOVE_VERTICES and reads_other_objects(modifier)


def are_among(modifiers: Iterable[bpy.types.Modifier], types: set[str]) -> bool:
    """Tells whether each changes no shape, or is of these types and reads no other object."""
    return all(
        only_shades(modifier)
        or modifier.type == "PARTICLE_SYSTEM"
        or (modifier.type in types and not reads_other_objects(modifier))
        for modifier in modifiers
    )


def stack_identity(owner: bpy.types.Object, without_armature: bool = False) -> Hashable:
    """Returns what is equal for linked duplicates whose modifiers give the same mesh.

    That is None for an evaluated object of which this cannot be told.
    """
    if not owner.modifiers:
        return None
    data, stack = owner.original.data, active_modifiers(owner)
    order = tuple(modifier.type for modifier in stack)
    if without_armature:
        stack = [modifier for modifier in stack if modifier.type != "ARMATURE"]
    if not isinstance(data, bpy.types.Mesh) or data.users < 2 or data.shape_keys:
        return None
    if owner.mode != "OBJECT" or owner.parent_type in {"ARMATURE", "LATTICE"}:
        return None
    for modifier in stack:
        if (
            modifier.type in _WITH_HIDDEN_SETTINGS
            or getattr(modifier, "profile_type", "") == "CUSTOM"
        ):
            return None
    if not are_among(stack, SELF_CONTAINED):
        return None
    values = (value for modifier in stack for value in _settings(type(modifier).__name__)(modifier))
    settings = [value if isinstance(value, int | float | str) else (*value,) for value in values]
    return data, order, len(owner.material_slots), owner.add_rest_position_attribute, *settings


@cache
def _settings(type_name: str) -> Callable[[bpy.types.Modifier], tuple[Any, ...]]:
    """Returns a function that reads the values that are particular to this type of modifier."""
    common = bpy.types.Modifier.bl_rna.properties
    properties = getattr(bpy.types, type_name).bl_rna.properties
    own = (item for item in properties if item.identifier not in common)
    names = [item.identifier for item in own if item.type != "POINTER" and not item.is_readonly]
    return attrgetter("type", *names)

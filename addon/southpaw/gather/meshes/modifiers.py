"""Sorts a mesh's modifiers by how they get along with a skin and with shape keys."""

import bpy

from ..links import active_modifiers, modifier_links
from .skins import binding_modifier

SIMULATIONS = {"CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "EXPLODE"}

_KEEP_POSITIONS = {
    *("COLLISION", "DATA_TRANSFER", "EDGE_SPLIT", "MASK", "NORMAL_EDIT", "PARTICLE_SYSTEM"),
    *("TRIANGULATE", "UV_PROJECT", "UV_WARP", "WEIGHTED_NORMAL"),
}
_ONLY_MOVE_VERTICES = {
    *("CAST", "CURVE", "DISPLACE", "HOOK", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"),
    *("SIMPLE_DEFORM", "SURFACE_DEFORM", "WARP", "WAVE"),
}
_CHANGE_WEIGHTS = {
    *("BOOLEAN", "DATA_TRANSFER", "MESH_SEQUENCE_CACHE", "NODES", "OCEAN", "REMESH", "SKIN"),
    *("VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY"),
}
_SHADING_GROUPS = ("Smooth by Angle", "Auto Smooth")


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

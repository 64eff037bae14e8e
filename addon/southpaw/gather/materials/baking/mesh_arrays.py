"""Reads the parts of a Blender mesh that only a bake needs, while that mesh is at hand."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ....paw.enums import Semantic
from ....snapshot.meshes import CornerMesh
from ...buffers import read
from ...meshes.attributes import read_attribute
from .dependencies import Need
from .recipe import BakeRecipe

TEXTURE_SPACE, EDGES, CORNER_EDGES = ".texture_space", ".edges", ".corner_edges"
_ORIGINAL = ".original_positions"
"""Any other name in `CornerMesh.bake_arrays` is that of an attribute, as colours on corners."""

DEFORMING = {
    *("ARMATURE", "CAST", "CLOTH", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LATTICE"),
    *("LAPLACIANDEFORM", "LAPLACIANSMOOTH", "MESH_CACHE", "MESH_DEFORM", "SHRINKWRAP"),
    *("SIMPLE_DEFORM", "SMOOTH", "SOFT_BODY", "SURFACE_DEFORM", "WARP", "WAVE"),
}
"""These modifiers move vertices, and leave Generated coordinates as they were."""
DEFORMING_PARENTS = {"ARMATURE", "LATTICE"}


def is_deformed(owner: bpy.types.Object) -> bool:
    """Shape keys and a skin count too, since a scatter repeats the mesh as it is posed."""
    if owner.type != "MESH":
        return False
    has_modifier = any(modifier.type in DEFORMING for modifier in owner.modifiers)
    return has_modifier or owner.parent_type in DEFORMING_PARENTS or bool(owner.data.shape_keys)


def with_bake_arrays(
    mesh: CornerMesh, owner: bpy.types.Object, source: bpy.types.Mesh, recipes: Sequence[BakeRecipe]
) -> CornerMesh:
    arrays, present = {}, {layer.name for layer in mesh.layers}
    for found in (recipe.dependencies for recipe in recipes):
        for name in sorted((found.attributes | found.uv_sets) - present):
            if layer := read_attribute(owner, source, name, Semantic.COLOR):
                arrays[name] = layer.data if layer.on_corners else layer.data[mesh.corner_vertices]
        if Need.GENERATED in found.needs:
            arrays[TEXTURE_SPACE] = np.array([source.texspace_location, source.texspace_size])
            if is_deformed(original := owner.original or owner):
                # A copy with the modifiers applied has other coordinates, so it is another mesh.
                arrays[_ORIGINAL] = read(original.data.vertices, "co", np.float32, 3)
        if Need.EDGES in found.needs:
            arrays[EDGES] = read(source.edges, "vertices", np.int32, 2)
            arrays[CORNER_EDGES] = read(source.loops, "edge_index", np.int32)
    return replace(mesh, bake_arrays={**mesh.bake_arrays, **arrays}) if arrays else mesh

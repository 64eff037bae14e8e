"""Gives a mesh the UV sets, colours and tangents that its materials read."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...paw.enums import ColorSpace, Format, MaterialFlag, Semantic
from ...paw.model import Material
from ...report import Code, Warnings
from ...snapshot.meshes import CornerMesh, Layer
from ..job import Job
from ..materials.readings import Reading
from .attributes import read_attribute

_READS_COLORS = MaterialFlag.VERTEX_COLOR | MaterialFlag.VERTEX_ALPHA | MaterialFlag.VERTEX_EMISSION


def with_named_attributes(
    mesh: CornerMesh, owner: bpy.types.Object, source: bpy.types.Mesh, reading: Reading
) -> CornerMesh:
    """An Attribute node reads UVs or colours from any attribute or vertex group of `source`."""
    material = reading.material
    wanted = [(Semantic.UV, texture.uv_set) for texture in material.textures]
    for semantic, name in (*wanted, (Semantic.COLOR, material.color_set)):
        absent = name and name not in _names(mesh, semantic)
        if absent and (layer := read_attribute(owner, source, name, semantic)):
            mesh = replace(mesh, layers=(*mesh.layers, layer))
    if not reading.recipes:
        return mesh
    from ..materials.baking.mesh_arrays import with_bake_arrays  # Most scenes need not import it.

    return with_bake_arrays(mesh, owner, source, reading.recipes)


def with_layers_for_materials(
    job: Job, mesh: CornerMesh, shown_with: Sequence[tuple[Material, str]]
) -> CornerMesh:
    """`shown_with` has the mesh's materials, each with the name of an object that shows it."""
    for material, owner in shown_with:
        _warn_of_missing_uvs(job.warnings, mesh, material, owner)
        mesh = _with_missing_color(job.warnings, mesh, material, owner)
    return with_tangents_for(job, mesh, [material for material, _ in shown_with])


def with_tangents_for(job: Job, mesh: CornerMesh, materials: Sequence[Material]) -> CornerMesh:
    tangent_sets = _tangent_sets(job.options.tangents, mesh, materials)
    return replace(mesh, tangent_sets=tangent_sets) if tangent_sets else mesh


def _tangent_sets(mode: str, mesh: CornerMesh, materials: Sequence[Material]) -> tuple[str, ...]:
    """Returns the UV sets that get tangents, under this value of the `tangents` option."""
    asked = [material.tangent_set for material in materials if material.needs_tangents]
    if mode == "always":
        asked.append("")
    if mode == "never" or not asked:
        return ()
    present = _names(mesh, Semantic.UV) or [""]
    wanted = {name if name in present else present[0] for name in asked}
    return tuple(name for name in present if name in wanted)


def _warn_of_missing_uvs(
    warnings: Warnings, mesh: CornerMesh, material: Material, owner: str
) -> None:
    """Blender then samples one texel, which is rarely what the artist meant."""
    for name in (texture.uv_set for texture in material.textures):
        if _lacks(mesh, Semantic.UV, name):
            missing = f"the UV map {name!r}" if name else "a UV map"
            text = f"it lacks {missing}, which material {material.name!r} reads."
            warnings.add(Code.MISSING_UV, owner, text)


def _with_missing_color(
    warnings: Warnings, mesh: CornerMesh, material: Material, owner: str
) -> CornerMesh:
    """Blender reads a colour attribute that is not there as black."""
    name = material.color_set
    if not (material.flags & _READS_COLORS and _lacks(mesh, Semantic.COLOR, name)):
        return mesh
    missing = f"the colour attribute {name!r}" if name else "a colour attribute"
    text = f"it lacks {missing}, which material {material.name!r} reads, so that is black."
    warnings.add(Code.MISSING_COLOR, owner, text)
    black = np.tile(np.array([0, 0, 0, 255], np.uint8), (len(mesh.positions), 1))
    layer = Layer(Semantic.COLOR, Format.UNORM8X4, black, False, name, ColorSpace.SRGB)
    return replace(mesh, layers=(*mesh.layers, layer))


def _lacks(mesh: CornerMesh, semantic: Semantic, name: str) -> bool:
    """An empty name asks for the default layer."""
    present = _names(mesh, semantic)
    return name not in present if name else not present


def _names(mesh: CornerMesh, semantic: Semantic) -> list[str]:
    return [layer.name for layer in mesh.layers_of(semantic)]

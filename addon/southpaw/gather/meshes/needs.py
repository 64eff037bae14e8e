"""What materials need of the meshes that they are on."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...paw.enums import ColorSpace, Format, MaterialFlag, Semantic
from ...paw.model import Material
from ...report import Code, Warnings
from ...snapshot.meshes import CornerMesh, Layer
from .arrays import read_attribute

Needs = Sequence[tuple[Material, str]]
"""A mesh's materials, each with the name of an object that shows it there."""

_READS_COLORS = MaterialFlag.VERTEX_COLOR | MaterialFlag.VERTEX_ALPHA


def add_named_attributes(mesh: CornerMesh, source: bpy.types.Mesh, material: Material) -> None:
    """An Attribute node reads UVs or colours from any attribute, such as Geometry Nodes store."""
    wanted = [(Semantic.UV, texture.uv_set) for texture in material.maps.values()]
    for semantic, name in (*wanted, (Semantic.COLOR, material.color_set)):
        absent = name and name not in _names(mesh, semantic)
        if absent and (layer := read_attribute(source, name, semantic)):
            mesh.layers.append(layer)


def tangent_sets_for(mode: str, mesh: CornerMesh, needs: Needs) -> tuple[str, ...]:
    """The UV sets that get tangents, under this value of the `tangents` option."""
    asked = [material.tangent_set for material, _ in needs if "normal" in material.maps]
    if mode == "always":
        asked.append("")
    if mode == "never" or not asked:
        return ()
    present = _names(mesh, Semantic.UV) or [""]
    wanted = {name if name in present else present[0] for name in asked}
    return tuple(name for name in present if name in wanted)


def warn_of_missing_uvs(warnings: Warnings, mesh: CornerMesh, needs: Needs) -> None:
    """Blender then samples one texel, which is rarely what the artist meant."""
    for material, owner in needs:
        for name in (texture.uv_set for texture in material.maps.values()):
            present = _names(mesh, Semantic.UV)
            if not present or (name and name not in present):
                lacks = f"the UV map {name!r}" if name else "a UV map"
                text = f"it lacks {lacks}, which material {material.name!r} reads."
                warnings.add(Code.MISSING_UV, owner, text)


def fill_missing_colors(warnings: Warnings, mesh: CornerMesh, needs: Needs) -> None:
    """Blender reads a colour attribute that is not there as black."""
    for material, owner in needs:
        if not material.flags & _READS_COLORS:
            continue
        present, name = _names(mesh, Semantic.COLOR), material.color_set
        if not present or (name and name not in present):
            black = np.tile(np.array([0, 0, 0, 255], np.uint8), (len(mesh.layers[0].data), 1))
            layer = Layer(Semantic.COLOR, Format.UNORM8X4, black, False, name, ColorSpace.SRGB)
            mesh.layers.append(layer)
            lacks = f"the colour attribute {name!r}" if name else "a colour attribute"
            text = f"it lacks {lacks}, which material {material.name!r} reads, so that is black."
            warnings.add(Code.MISSING_COLOR, owner, text)


def _names(mesh: CornerMesh, semantic: Semantic) -> list[str]:
    return [layer.name for layer in mesh.layers if layer.semantic is semantic]

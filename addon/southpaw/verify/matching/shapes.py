"""A mesh of Blender's or of the file's as a plain list of triangles."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Ints, Matrices
from ...paw.enums import ColorSpace, Semantic
from ...paw.read.materials import Material
from ...paw.read.meshes import Mesh
from ..reference.drawn import Drawn
from ..reference.space import Space, array_of, from_srgb, moved, rec709

POSITIONS, NORMALS, MATERIALS = "positions", "normals", "materials"
NAMED = {Semantic.UV: "UV map", Semantic.COLOR: "colour attribute"}
_KINDS = {Semantic.POSITION: POSITIONS, Semantic.NORMAL: NORMALS, **NAMED}
_BLACK = np.array([0, 0, 0, 1], np.float32)
_MEMBERS = {
    **dict.fromkeys(("FLOAT", "INT", "INT8", "BOOLEAN"), ("value", 1)),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}


@dataclass(frozen=True)
class Shape:
    triangles: Ints
    """(t, 3), clockwise: the numbers of Blender's face corners, or of the file's vertices."""
    corners: dict[str, Floats]
    """(t, 3, k) for each attribute. The default UV map and colour come before the others."""
    errors: dict[str, float] = field(default_factory=dict)
    """What the file says that quantising changed."""

    def moved(self, matrix: Matrices) -> "Shape":
        normals = self.corners[NORMALS] @ np.linalg.pinv(matrix[:3, :3]).T
        normals /= np.linalg.norm(normals, axis=2, keepdims=True).clip(1e-30)
        corners = {POSITIONS: moved(self.corners[POSITIONS], matrix), NORMALS: normals}
        shape = replace(self, corners=self.corners | corners)
        return shape.reordered([2, 1, 0]) if np.linalg.det(matrix) < 0 else shape

    def reordered(self, order: Sequence[int]) -> "Shape":
        corners = {name: values[:, order] for name, values in self.corners.items()}
        return replace(self, triangles=self.triangles[:, order], corners=corners)


def read_positions(mesh: Any, space: Space) -> Floats:
    """(vertices, 3) of an evaluated mesh, in file space."""
    positions = _finite(array_of(mesh.attributes["position"].data, "vector", 3))
    return positions @ space.axes * np.float32(space.unit)


def read_normals(mesh: Any, space: Space) -> Floats:
    """(corners, 3) of an evaluated mesh, in file space. Zero where Blender has none."""
    for vertex in mesh.vertices[:1]:
        vertex.co = vertex.co  # Drops the rougher normals that Sculpt Mode leaves in the cache.
    normals = array_of(mesh.corner_normals, "vector", 3)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    return np.where(lengths >= 0.5, normals / lengths, np.float32(0)) @ space.axes


def corner_vertices(mesh: Any) -> Ints:
    return array_of(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)[:, 0]


def blender_shape(drawn: Drawn, space: Space, stored: Mesh) -> Shape:
    """With every UV map and colour attribute, and any other attribute that `stored` names."""
    mesh = drawn.data
    loops = array_of(mesh.loop_triangles, "loops", 3, np.int32)[:, ::-1]
    triangles = corner_vertices(mesh)[loops]
    faces = array_of(mesh.loop_triangle_polygons, "value", 1, np.int32)[:, 0]
    slots = array_of(mesh.polygons, "material_index", 1, np.int32)[faces, 0]
    names = [material.name if material else "" for material in drawn.materials]
    corners = {
        POSITIONS: read_positions(mesh, space)[triangles],
        NORMALS: read_normals(mesh, space)[loops],
        MATERIALS: _material_codes(names, slots.clip(0, len(names) - 1)),
    }
    rows = {"POINT": triangles, "CORNER": loops, "FACE": faces.repeat(3).reshape(-1, 3)}
    default = mesh.color_attributes.default_color_name
    uv_maps = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    colors = sorted(mesh.color_attributes, key=lambda layer: layer.name != default)
    for semantic, layers in ((Semantic.UV, uv_maps), (Semantic.COLOR, colors)):
        streams = [stream for stream in stored.streams if stream.semantic == semantic]
        for name in dict.fromkeys(each.name for each in (*layers, *streams)):
            layer = mesh.attributes.get(name)
            if layer and layer.domain in rows and layer.data_type in _MEMBERS:
                corners[_label(semantic, name)] = _values(layer, semantic)[rows[layer.domain]]
            elif semantic == Semantic.COLOR and _is_shown(name, stored):
                corners[_label(semantic, name)] = np.broadcast_to(_BLACK, (*loops.shape, 4))
    return Shape(loops, corners)


def _is_shown(color_set: str, stored: Mesh) -> bool:
    """Whether a material of the file reads it, as black where a mesh has no such attribute."""
    tables = stored.tables
    materials = (Material(tables, index) for index in range(len(tables["materials"])))
    return any(e.color_set == color_set and (e.vertex_color or e.vertex_alpha) for e in materials)


def _values(layer: Any, semantic: Semantic) -> Floats:
    """An attribute as UVs (n, 2) from the top left, or as linear colours (n, 4)."""
    member, width = _MEMBERS[layer.data_type]
    values = np.tile(_BLACK, (len(layer.data), 1))
    values[:, : width if width > 1 else 3] = _finite(array_of(layer.data, member, width))
    if semantic == Semantic.UV:
        return np.stack([values[:, 0], 1 - values[:, 1]], axis=1)
    if member == "color":
        values[:, :3] = rec709(values[:, :3])
    return values


def _label(semantic: Semantic, name: str) -> str:
    return f"{_KINDS[semantic]} {name!r}" if semantic in NAMED else _KINDS[semantic]


def file_shape(mesh: Mesh, materials: Sequence[Any], lod: int = 0) -> Shape:
    triangles = mesh.triangles(lod=lod)
    counts = [len(mesh.triangles(submesh, lod)) for submesh in range(len(materials))]
    slots = np.arange(len(counts)).repeat(counts)
    corners = {MATERIALS: _material_codes([each.name for each in materials], slots)}
    errors = {}
    for stream in mesh.streams:
        if stream.semantic in _KINDS:
            name, values = _label(stream.semantic, stream.name), stream.values
            if stream.color_space == ColorSpace.SRGB:
                values[:, :3] = from_srgb(values[:, :3])
            corners[name], errors[name] = values[triangles], stream.error
    return Shape(triangles, corners, errors)


def _material_codes(names: list[str], slots: Ints) -> Floats:
    """A whole number for each name, small enough for float32."""
    codes = np.array([zlib.crc32(name.encode(errors="replace")) >> 8 for name in names], np.float32)
    return np.broadcast_to(codes[slots, None, None], (len(slots), 3, 1))


def _finite(values: Floats) -> Floats:
    return np.nan_to_num(values, copy=False, posinf=0, neginf=0)

"""A mesh of Blender's or of the file's as a plain list of triangles."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...arrays import Floats, Ints, Matrices, normalized
from ...paw.enums import ColorSpace, Semantic
from ...paw.read.materials import Material
from ...paw.read.meshes import Mesh
from ..reference.drawn import Drawn
from ..reference.meshes import (
    corner_vertices,
    drop_sculpted_normals,
    read_attribute,
    read_engine_attributes,
    read_normals,
    read_positions,
)
from ..reference.scope import Scope
from ..reference.space import array_of, from_srgb, moved

POSITIONS, NORMALS, MATERIALS = "positions", "normals", "materials"
NAMED = {Semantic.UV: "UV map", Semantic.COLOR: "colour attribute"}
_KINDS = {Semantic.POSITION: POSITIONS, Semantic.NORMAL: NORMALS, **NAMED}
_ADDED_UV_SETS = ("Bake", "Tiles")
"""An export adds these for images that it makes. The look of the material tests them."""
_SUBDIVISION_UV_ERROR = 5e-5
_BEVEL_UV_SHARE = 0.25
_BLACK = np.array([[0, 0, 0, 1]], np.float32)


@dataclass(frozen=True)
class Attribute:
    """Values for the corners of triangles. They stay indexed, since a mesh can be huge."""

    values: Floats
    """(n, k)."""
    rows: Ints
    """(triangles, 3): the row of `values` at each corner."""
    error: float = 0.0
    """What the file says that quantising changed, or by how much Blender's own values vary."""
    optional: bool = False
    """Whether the file may have it although Blender's mesh does not."""
    unsteady_share: float = 0.0
    """The share of triangles on which Blender's own values may vary between two evaluations."""

    def at(self, triangles: Ints | slice) -> Floats:
        """Returns the values (triangles, 3, k) at the corners of these triangles."""
        return self.values.take(self.rows[triangles], axis=0)


@dataclass(frozen=True)
class Shape:
    triangles: Ints
    """(t, 3), clockwise: the numbers of Blender's face corners, or of the file's vertices."""
    attributes: dict[str, Attribute]
    """The default UV map and colour attribute come before the others."""

    def moved(self, matrix: Matrices) -> "Shape":
        positions, normals = self.attributes[POSITIONS], self.attributes[NORMALS]
        turned = normalized(normals.values @ np.linalg.pinv(matrix[:3, :3]).T)
        shape = self.replaced(POSITIONS, replace(positions, values=moved(positions.values, matrix)))
        shape = shape.replaced(NORMALS, replace(normals, values=turned))
        return shape.flipped() if np.linalg.det(matrix) < 0 else shape

    def replaced(self, name: str, attribute: Attribute) -> "Shape":
        return replace(self, attributes=self.attributes | {name: attribute})

    def flipped(self) -> "Shape":
        return self.part(np.s_[:, ::-1])

    def part(self, chosen: Ints | tuple[slice, slice]) -> "Shape":
        """Returns the shape whose arrays of triangles are indexed with `chosen`."""
        attributes = {
            name: replace(attribute, rows=attribute.rows[chosen])
            for name, attribute in self.attributes.items()
        }
        return Shape(self.triangles[chosen], attributes)


def blender_shape(drawn: Drawn, scope: Scope, stored: Mesh) -> Shape:
    """Reads every UV map and colour attribute, and any other attribute that `stored` names."""
    mesh, space = drawn.data, scope.space
    drop_sculpted_normals(drawn, scope.layer)
    corners = array_of(mesh.loop_triangles, "loops", 3, np.int32)
    faces = array_of(mesh.loop_triangle_polygons, "value", 1, np.int32)[:, 0]
    slots = np.zeros(len(faces), np.uint8)
    if len(drawn.materials) > 1:
        slots = array_of(mesh.polygons, "material_index", 1, np.int32)[faces, 0]
        # The order is free, but a comparison is quickest where it is the file's.
        order = np.argsort(slots := slots.clip(0, len(drawn.materials) - 1), kind="stable")
        corners, faces, slots = corners[order], faces[order], slots[order]
    corners = np.ascontiguousarray(corners[:, ::-1])
    rows = {"POINT": corner_vertices(mesh)[corners], "CORNER": corners, "FACE": _thrice(faces)}
    names = [material.name if material else "" for material in drawn.materials]
    attributes = {
        POSITIONS: Attribute(read_positions(mesh, space), rows["POINT"]),
        NORMALS: Attribute(read_normals(mesh, space), corners),
        MATERIALS: _material_codes(names, slots),
    }
    for semantic, name in _layer_names(mesh, stored):
        layer = mesh.attributes.get(name)
        values = read_attribute(layer, semantic) if layer and layer.domain in rows else None
        if values is not None:
            attribute = Attribute(values, rows[layer.domain])
            if semantic == Semantic.UV:
                attribute = _with_uv_noise(attribute, drawn.source)
            attributes[_label(semantic, name)] = attribute
        elif semantic == Semantic.COLOR and _is_shown(name, stored):
            attributes[_label(semantic, name)] = Attribute(_BLACK, _thrice(np.zeros_like(slots)))
    for name, domain, values in read_engine_attributes(drawn, scope.attributes):
        if domain in rows:
            attributes[f"attribute {name!r}"] = Attribute(values, rows[domain])
    return Shape(corners, attributes)


def _with_uv_noise(uvs: Attribute, source: bpy.types.Object) -> Attribute:
    """States how much the UVs that modifiers make can differ from one evaluation to the next."""
    kinds = {modifier.type for modifier in source.modifiers}
    error = _SUBDIVISION_UV_ERROR if "SUBSURF" in kinds else 0.0
    return replace(uvs, error=error, unsteady_share=_BEVEL_UV_SHARE if "BEVEL" in kinds else 0.0)


def _layer_names(mesh: bpy.types.Mesh, stored: Mesh) -> list[tuple[Semantic, str]]:
    default = mesh.color_attributes.default_color_name
    uv_maps = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    colors = sorted(mesh.color_attributes, key=lambda layer: layer.name != default)
    names = [(Semantic.UV, layer.name) for layer in uv_maps]
    names += [(Semantic.COLOR, layer.name) for layer in colors]
    names += [(stream.semantic, stream.name) for stream in stored.streams]
    return [(semantic, name) for semantic, name in dict.fromkeys(names) if semantic in NAMED]


def _is_shown(color_set: str, stored: Mesh) -> bool:
    """Whether a material of the file reads it, as black where a mesh has no such attribute."""
    tables = stored.tables
    materials = (Material(tables, index) for index in range(len(tables["materials"])))
    return any(material.color_set == color_set for material in materials)


def _label(semantic: Semantic, name: str) -> str:
    return f"{_KINDS[semantic]} {name!r}" if semantic in NAMED else _KINDS[semantic]


def file_shape(mesh: Mesh, materials: Sequence[Material], lod: int = 0) -> Shape:
    triangles = mesh.triangles(lod=lod)
    counts = [len(mesh.triangles(submesh, lod)) for submesh in range(len(materials))]
    slots = np.arange(len(counts), dtype=np.uint16).repeat(counts)
    attributes = {MATERIALS: _material_codes([material.name for material in materials], slots)}
    for stream in mesh.streams:
        if (semantic := stream.semantic) in _KINDS:
            values = stream.values
            if stream.color_space == ColorSpace.SRGB:
                values[:, :3] = from_srgb(values[:, :3])
            is_added = semantic == Semantic.UV and stream.name.startswith(_ADDED_UV_SETS)
            attributes[_label(semantic, stream.name)] = Attribute(
                values, triangles, stream.error, is_added
            )
    for record in mesh.attributes:
        values = np.nan_to_num(record.values.astype(np.float32), posinf=0, neginf=0)
        attributes[f"attribute {record.name!r}"] = Attribute(values, triangles, optional=True)
    return Shape(triangles, attributes)


def _material_codes(names: list[str], slots: Ints) -> Attribute:
    """Gives each name a whole number that is small enough for float32."""
    codes = [[zlib.crc32(name.encode(errors="replace")) >> 8] for name in names]
    return Attribute(np.array(codes, np.float32), _thrice(slots))


def _thrice(rows: Ints) -> Ints:
    return np.broadcast_to(rows[:, None], (len(rows), 3))

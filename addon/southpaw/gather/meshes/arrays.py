"""Copies the arrays out of one evaluated mesh."""

from collections.abc import Iterator

import bpy
import numpy as np

from ...arrays import Floats, Ints
from ...paw.enums import ColorSpace, Format, Semantic
from ...snapshot.meshes import CornerMesh, Layer
from ...threads import taken
from ..buffers import read, read_byte_colors, read_cache
from ..colors import convert_to_rec709

_MANY_FACES = 4096
"""Below this, the number of calls decides the cost of a mesh; above it, the size of its arrays."""

_READABLE = {
    **dict.fromkeys(("FLOAT", "INT", "INT8", "BOOLEAN"), ("value", 1)),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}


def disposable_mesh(owner: bpy.types.Object) -> bpy.types.Mesh | None:
    """An evaluated object's mesh, until `to_mesh_clear` frees all that reading it has allocated.

    It shares its caches with the scene. That would keep them once they are filled, and Sculpt Mode
    leaves rough vertex normals in them.
    """
    mesh = owner.to_mesh()
    faces = len(mesh.polygons) if mesh else 0
    if faces and (faces <= _MANY_FACES or mesh.normals_domain == "POINT"):
        _drop_caches(mesh)
    return mesh


def move_vertices(mesh: bpy.types.Mesh, positions: Floats) -> bpy.types.Mesh:
    """Gives a temporary mesh new positions, and so new normals."""
    if len(positions):
        mesh.attributes["position"].data.foreach_set("vector", positions.ravel())
        _drop_caches(mesh)
    return mesh


def _drop_caches(mesh: bpy.types.Mesh) -> None:
    """Setting one vertex is the cheapest way to tell Blender that positions have changed."""
    vertex = mesh.vertices[0]
    vertex.co = vertex.co


def read_mesh(mesh: bpy.types.Mesh, name: str, owner: str) -> CornerMesh | None:
    """None for a mesh without faces. Its `parts` are material slots, and may have gaps."""
    triangles = read_cache(mesh.loop_triangles, "loops", np.int32, 3)
    if not len(triangles):
        return None
    on_corners = mesh.normals_domain != "POINT"
    layers = [
        Layer(Semantic.POSITION, Format.FLOAT32X3, read_positions(mesh)),
        Layer(Semantic.NORMAL, Format.FLOAT32X3, read_normals(mesh, on_corners), on_corners),
        *_uv_layers(mesh),
        *_color_layers(mesh),
    ]
    vertices = read_corner_vertices(mesh)
    if max(len(vertices), len(layers[0].data)) <= _MANY_FACES:  # Thousands of these add up.
        vertices, triangles = vertices.astype(np.int16), triangles.astype(np.int16)
    return CornerMesh(name, owner, layers, vertices, triangles, _slots(mesh))


def read_positions(mesh: bpy.types.Mesh) -> Floats:
    """(vertices, 3)."""
    return read(mesh.attributes["position"].data, "vector", np.float32, 3)


def read_normals(mesh: bpy.types.Mesh, on_corners: bool) -> Floats:
    """(corners, 3) or (vertices, 3)."""
    if on_corners and len(mesh.polygons) > _MANY_FACES and mesh.normals_domain == "FACE":
        return _on_corners(mesh, read_cache(mesh.polygon_normals, "vector", np.float32, 3))
    normals = mesh.corner_normals if on_corners else mesh.vertex_normals
    return read_cache(normals, "vector", np.float32, 3)


def read_corner_vertices(mesh: bpy.types.Mesh) -> Ints:
    """(corners,)."""
    return read(mesh.attributes[".corner_vert"].data, "value", np.int32)


def read_attribute(mesh: bpy.types.Mesh, name: str, semantic: Semantic) -> Layer | None:
    """Any attribute of vertices, faces or corners, as a shader would read it for a UV or colour."""
    attribute = mesh.attributes.get(name)
    if not attribute or attribute.domain == "EDGE" or attribute.data_type not in _READABLE:
        return None
    member, width = _READABLE[attribute.data_type]
    values = read(attribute.data, member, np.float32, width)
    padded: Floats = np.tile(np.array([0, 0, 0, 1], np.float32), (len(values), 1))
    padded[:, : 3 if width == 1 else width] = values
    if attribute.domain == "FACE":
        padded = _on_corners(mesh, padded)
    on_corners = attribute.domain != "POINT"
    if semantic is Semantic.UV:
        return Layer(semantic, Format.FLOAT32X2, padded[:, :2].copy(), on_corners, name)
    if width == 4:
        convert_to_rec709(padded[None])
    return Layer(semantic, Format.FLOAT32X4, padded, on_corners, name, ColorSpace.LINEAR)


def _on_corners(mesh: bpy.types.Mesh, of_faces: Floats) -> Floats:
    starts = read_cache(mesh.polygons, "loop_start", np.int32)
    return of_faces.repeat(np.diff(starts, append=len(mesh.loops)), axis=0)


def _uv_layers(mesh: bpy.types.Mesh) -> Iterator[Layer]:
    layers = mesh.uv_layers[:]
    if len(layers) > 1:
        layers.sort(key=lambda layer: not layer.active_render)
    for layer in layers:
        uvs = read(mesh.attributes[layer.name].data, "vector", np.float32, 2)
        yield Layer(Semantic.UV, Format.FLOAT32X2, uvs, True, layer.name)


def _color_layers(mesh: bpy.types.Mesh) -> Iterator[Layer]:
    colors = mesh.color_attributes
    for color in sorted(colors, key=lambda color: color.name != colors.default_color_name):
        if color.data_type == "BYTE_COLOR":
            data, form, space = read_byte_colors(color.data), Format.UNORM8X4, ColorSpace.SRGB
        else:
            data = read(color.data, "color", np.float32, 4)
            convert_to_rec709(data[None])
            form, space = Format.FLOAT32X4, ColorSpace.LINEAR
        yield Layer(Semantic.COLOR, form, data, color.domain == "CORNER", color.name, space)


def _slots(mesh: bpy.types.Mesh) -> Ints | None:
    """The material slot of each triangle. Like a render, it takes the nearest one that exists."""
    count = len(mesh.materials)
    if count < 2 or (attribute := mesh.attributes.get("material_index")) is None:
        return None
    slots = read(attribute.data, "value", np.int32)
    slots = np.minimum(np.maximum(slots, 0), count - 1).astype(np.uint16)  # Quicker than `clip`.
    return taken(slots, read_cache(mesh.loop_triangle_polygons, "value", np.int32))

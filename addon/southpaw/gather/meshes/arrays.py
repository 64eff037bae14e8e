"""Copies the arrays out of one evaluated mesh."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import bpy
import numpy as np

from ...arrays import Array, Floats, Ints
from ...paw.enums import ColorSpace, Format, Semantic
from ...snapshot.meshes import CornerMesh, Layer
from ...threads import chunks, taken
from ..buffers import attribute_items, read_byte_colors, read_cache, read_values
from ..colors import convert_to_rec709

_MANY_FACES = 4096
"""Below this, the number of calls decides the cost of a mesh; above it, the size of its arrays."""


def mesh_data(owner: bpy.types.Object) -> bpy.types.Mesh:
    """Returns the data of an object that is known to be a mesh."""
    return cast("bpy.types.Mesh", owner.data)


@contextmanager
def temporary_mesh(owner: bpy.types.Object) -> Iterator[bpy.types.Mesh | None]:
    """Yields a copy of an evaluated object's mesh, and then frees all that reading it allocated.

    The copy shares its caches with the scene, which would keep them once they are filled. Sculpt
    Mode also leaves rough vertex normals in them.
    """
    try:
        mesh = owner.to_mesh()
        faces = len(mesh.polygons) if mesh else 0
        if faces and (faces <= _MANY_FACES or mesh.normals_domain == "POINT"):
            _drop_caches(mesh)
        yield mesh
    finally:
        owner.to_mesh_clear()


def move_vertices(mesh: bpy.types.Mesh, positions: Floats) -> bpy.types.Mesh:
    """Gives a temporary mesh new positions, and so new normals."""
    if len(positions):
        attribute_items(mesh.attributes["position"]).foreach_set("vector", positions.ravel())
        _drop_caches(mesh)
    return mesh


def _drop_caches(mesh: bpy.types.Mesh) -> None:
    """Setting one vertex is the cheapest way to tell Blender that positions have changed."""
    vertex = mesh.vertices[0]
    vertex.co = vertex.co


def read_mesh(mesh: bpy.types.Mesh, name: str, owner: str, own_slots: int = 0) -> CornerMesh | None:
    """Returns None for a mesh without faces. `own_slots` counts its object's material slots."""
    triangles = read_cache(mesh.loop_triangles, "loops", np.int32, 3)
    if not len(triangles):
        return None
    on_corners = mesh.normals_domain != "POINT"
    normals = Layer(Semantic.NORMAL, Format.FLOAT32X3, read_normals(mesh, on_corners), on_corners)
    positions, vertices = read_positions(mesh), read_corner_vertices(mesh)
    if max(len(vertices), len(positions)) <= _MANY_FACES:  # Thousands of small meshes add up.
        vertices, triangles = vertices.astype(np.int16), triangles.astype(np.int16)
    layers, slots = (
        read_layers(mesh),
        read_triangle_slots(mesh, max(len(mesh.materials), own_slots)),
    )
    return CornerMesh(name, owner, positions, normals, layers, vertices, triangles, slots)


def read_positions(mesh: bpy.types.Mesh) -> Floats:
    """Returns (vertices, 3)."""
    return read_values(mesh.attributes["position"], "vector", np.float32, 3)


def read_normals(mesh: bpy.types.Mesh, on_corners: bool) -> Floats:
    """Returns (corners, 3) or (vertices, 3)."""
    if on_corners and len(mesh.polygons) > _MANY_FACES and mesh.normals_domain == "FACE":
        return faces_to_corners(mesh, read_cache(mesh.polygon_normals, "vector", np.float32, 3))
    normals = mesh.corner_normals if on_corners else mesh.vertex_normals
    return read_cache(normals, "vector", np.float32, 3)


def read_corner_vertices(mesh: bpy.types.Mesh) -> Ints:
    """Returns the vertex of each corner."""
    attribute = mesh.attributes.get(".corner_vert")  # A mesh without faces may lack it.
    return read_values(attribute, "value", np.int32) if attribute else np.zeros(0, np.int32)


def has_loose_parts(mesh: bpy.types.Mesh, corner_vertices: Ints) -> bool:
    """Tells whether any edge or vertex of a mesh that has faces is in none of them."""
    corner_edges = read_values(mesh.attributes[".corner_edge"], "value", np.int32)
    return not (
        _covers(corner_edges, len(mesh.edges)) and _covers(corner_vertices, len(mesh.vertices))
    )


def _covers(indices: Ints, count: int) -> bool:
    """Tells whether every number below `count` occurs."""
    if len(indices) <= _MANY_FACES:
        return np.count_nonzero(np.bincount(indices)) == count
    found = np.zeros(count, bool)
    for part in chunks(len(indices)):
        found[indices[part].astype(np.intp)] = True
    return np.count_nonzero(found) == count


def faces_to_corners(mesh: bpy.types.Mesh, of_faces: Array) -> Array:
    """Repeats each face's value for all of its corners."""
    starts = read_cache(mesh.polygons, "loop_start", np.int32)
    return of_faces.repeat(np.diff(starts, append=len(mesh.loops)), axis=0)


def read_layers(mesh: bpy.types.Mesh) -> tuple[Layer, ...]:
    """Returns the UV sets and the colours, each with its default first."""
    return (*_uv_layers(mesh), *_color_layers(mesh))


def _uv_layers(mesh: bpy.types.Mesh) -> Iterator[Layer]:
    layers = mesh.uv_layers[:]
    if len(layers) > 1:
        layers.sort(key=lambda layer: not layer.active_render)
    for layer in layers:
        uvs = read_values(mesh.attributes[layer.name], "vector", np.float32, 2)
        yield Layer(Semantic.UV, Format.FLOAT32X2, uvs, True, layer.name)


def _color_layers(mesh: bpy.types.Mesh) -> Iterator[Layer]:
    colors = mesh.color_attributes
    for color in sorted(colors[:], key=lambda color: color.name != colors.default_color_name):
        if color.data_type == "BYTE_COLOR":
            data = read_byte_colors(attribute_items(color))
            form, space = Format.UNORM8X4, ColorSpace.SRGB
        else:
            data = read_values(color, "color", np.float32, 4)
            convert_to_rec709(data[None])
            form, space = Format.FLOAT32X4, ColorSpace.LINEAR
        yield Layer(Semantic.COLOR, form, data, color.domain == "CORNER", color.name, space)


def read_triangle_slots(mesh: bpy.types.Mesh, count: int) -> Ints | None:
    """Returns each triangle's material slot. Like a render, it takes the nearest that exists."""
    if count < 2 or (attribute := mesh.attributes.get("material_index")) is None:
        return None
    slots = read_values(attribute, "value", np.int32)
    slots = np.minimum(np.maximum(slots, 0), count - 1).astype(np.uint16)  # Quicker than `clip`.
    return taken(slots, read_cache(mesh.loop_triangle_polygons, "value", np.int32))

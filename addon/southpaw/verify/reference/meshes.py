"""The arrays of an evaluated mesh, in file space."""

from collections.abc import Iterator
from typing import Any, cast

import bpy
import numpy as np

from ...arrays import Floats, Ints
from ...options import matches
from ...paw.enums import Semantic
from .drawn import Drawn
from .space import Space, array_of, rec709

_MEMBERS = {
    **dict.fromkeys(("FLOAT", "INT", "INT8", "BOOLEAN"), ("value", 1)),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}
"""For each type of attribute, the property that holds its numbers and how many they are."""


def read_positions(mesh: bpy.types.Mesh, space: Space) -> Floats:
    """Reads (vertices, 3) in the object's own space."""
    positions = _finite(array_of(_items(mesh.attributes["position"]), "vector", 3))
    return positions @ (space.axes * np.float32(space.unit))


def read_normals(mesh: bpy.types.Mesh, space: Space) -> Floats:
    """Reads (corners, 3), with zeros where Blender has no normal."""
    normals = array_of(mesh.corner_normals, "vector", 3) @ space.axes
    lengths = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    normals /= lengths[:, None]
    normals[~(lengths >= 0.5)] = 0
    return normals


def drop_sculpted_normals(drawn: Drawn, layer: bpy.types.ViewLayer) -> None:
    """Sculpt Mode leaves rougher normals in a cache, which most modifiers drop by themselves."""
    if not drawn.source.modifiers or drawn.source == layer.objects.active:
        for vertex in drawn.data.vertices[:1]:
            vertex.co = vertex.co


def corner_vertices(mesh: bpy.types.Mesh) -> Ints:
    return array_of(_items(mesh.attributes[".corner_vert"]), "value", 1, np.int32)[:, 0]


def read_attribute(layer: Any, semantic: Semantic) -> Floats | None:
    """Reads UVs (n, 2) from the top left, or linear colours (n, 4). Text and the like give None."""
    if layer.data_type not in _MEMBERS:
        return None
    member, width = _MEMBERS[layer.data_type]
    numbers = _finite(array_of(layer.data, member, width))
    numbers = numbers.repeat(3, axis=1) if width == 1 else numbers
    if semantic == Semantic.UV:
        numbers[:, 1] = 1 - numbers[:, 1]
        return np.ascontiguousarray(numbers[:, :2])
    if member == "color":
        numbers[:, :3] = rec709(numbers[:, :3])
        return numbers
    colors = np.tile(np.array([0, 0, 0, 1], np.float32), (len(numbers), 1))
    colors[:, : numbers.shape[1]] = numbers
    return colors


def read_engine_attributes(drawn: Drawn, patterns: str) -> Iterator[tuple[str, str, Floats]]:
    """Yields the name, domain and values of each attribute and vertex group that matches."""
    mesh = drawn.data
    for layer in mesh.attributes if patterns else ():
        is_own = not (layer.is_internal or layer.is_required) and layer.data_type in _MEMBERS
        if is_own and matches(patterns, layer.name):
            member, width = _MEMBERS[layer.data_type]
            yield layer.name, layer.domain, _finite(array_of(layer.data, member, width))
    # Nodes can renumber the groups, and only the object knows their names.
    is_numbered = drawn.direct and all(
        modifier.type != "NODES" for modifier in drawn.source.modifiers
    )
    for group in drawn.source.vertex_groups if is_numbered else ():
        if matches(patterns, group.name) and group.name not in mesh.attributes:
            weights = np.zeros((len(mesh.vertices), 1), np.float32)
            for vertex in mesh.vertices:
                weights[vertex.index] = sum(
                    share.weight for share in vertex.groups if share.group == group.index
                )
            if weights.any():
                yield group.name, "POINT", weights


def _items(attribute: bpy.types.Attribute) -> object:
    return cast(bpy.types.FloatAttribute, attribute).data


def _finite(values: Floats) -> Floats:
    finite = np.isfinite(values)
    return values if finite.all() else np.where(finite, values, np.float32(0))

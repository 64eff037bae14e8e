"""Reads attributes and vertex groups by name, for materials and for the engine."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import bpy
import numpy as np

from ...arrays import Array, Floats
from ...options import matches
from ...paw.enums import ColorSpace, Format, Semantic
from ...report import Code
from ...snapshot.meshes import CornerAttribute, Layer
from ..buffers import read_values
from ..colors import convert_to_rec709
from ..job import Job
from .arrays import faces_to_corners
from .vertex_groups import read_groups

_TYPES: dict[str, tuple[str, int, type[np.generic]]] = {
    "FLOAT": ("value", 1, np.float32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT4": ("vector", 4, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
    "QUATERNION": ("value", 4, np.float32),
    "FLOAT4X4": ("value", 16, np.float32),
    **dict.fromkeys(("INT", "INT8", "BOOLEAN"), ("value", 1, np.int32)),
    **dict.fromkeys(("INT16_2D", "INT32_2D"), ("value", 2, np.int32)),
}
"""For each type of attribute: the member that holds a value, its components and their type."""


def read_attribute(
    owner: bpy.types.Object, mesh: bpy.types.Mesh, name: str, semantic: Semantic
) -> Layer | None:
    """Reads an attribute, or a vertex group of `owner`, as a shader would for a UV or a colour."""
    attribute = mesh.attributes.get(name)
    if attribute and _is_readable(attribute):
        found = _on_corners(mesh, name, attribute.domain, _values(attribute))
    elif name in owner.vertex_groups:
        [found] = _vertex_groups(owner, mesh, [name])
    else:
        return None
    width = min(found.data.shape[1], 4)
    padded: Floats = np.tile(np.array([0, 0, 0, 1], np.float32), (len(found.data), 1))
    padded[:, : 3 if width == 1 else width] = found.data[:, :width]
    if semantic is Semantic.UV:
        return Layer(semantic, Format.FLOAT32X2, padded[:, :2].copy(), found.on_corners, name)
    return Layer(semantic, Format.FLOAT32X4, padded, found.on_corners, name, ColorSpace.LINEAR)


def read_engine_attributes(
    job: Job, owner: bpy.types.Object, mesh: bpy.types.Mesh
) -> tuple[CornerAttribute, ...]:
    """Reads the attributes, and the vertex groups of `owner`, that the option names."""
    chosen = read_chosen(job, owner.name, mesh.attributes)
    found = [_on_corners(mesh, *attribute) for attribute in chosen]
    if groups := _chosen(job.options.attributes, tuple(owner.vertex_groups.keys())):
        taken = {attribute.name for attribute in found}
        found += _vertex_groups(owner, mesh, [name for name in groups if name not in taken])
    return tuple(found)


def read_chosen(
    job: Job, owner: str, attributes: "bpy.types.bpy_prop_collection[bpy.types.Attribute]"
) -> Iterator[tuple[str, str, Array]]:
    """Yields the name, domain and values (n, components) of each that the option names."""
    for name in _chosen(job.options.attributes, tuple(attributes.keys())):
        if _is_readable(attribute := attributes[name]):
            yield name, attribute.domain, _values(attribute)
        elif name != "sharp_edge":  # The normals hold that one.
            text = (
                f"its attribute {name!r} is left out, since the file holds only numbers on "
                "vertices, faces and face corners. Convert the attribute."
            )
            job.warnings.add(Code.UNSUPPORTED_PROPERTY, owner, text)


@lru_cache(256)
def _chosen(patterns: str, names: tuple[str, ...]) -> list[str]:
    """Most meshes of a scene have the same names. Those that start with a dot are Blender's own."""
    public = (name for name in names if not name.startswith(".") and name != "position")
    return [name for name in public if matches(patterns, name)]


def _is_readable(attribute: bpy.types.Attribute) -> bool:
    return attribute.domain != "EDGE" and attribute.data_type in _TYPES


def _values(attribute: bpy.types.Attribute) -> Array:
    member, width, dtype = _TYPES[attribute.data_type]
    values = read_values(attribute, member, dtype, width)
    if member == "color":
        convert_to_rec709(values[None])
    return values


def _on_corners(mesh: bpy.types.Mesh, name: str, domain: str, values: Array) -> CornerAttribute:
    """Moves the values of faces to their corners."""
    data = faces_to_corners(mesh, values) if domain == "FACE" else values
    return CornerAttribute(name, data, domain != "POINT")


def _vertex_groups(
    owner: bpy.types.Object, mesh: bpy.types.Mesh, names: Iterable[str]
) -> Iterator[CornerAttribute]:
    groups, count = read_groups(mesh), len(mesh.vertices)
    for name in names:
        yield CornerAttribute(name, groups.of(owner.vertex_groups[name].index, count)[:, None])

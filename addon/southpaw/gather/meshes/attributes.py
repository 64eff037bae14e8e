"""Reads attributes and vertex groups by name."""

import bpy
import numpy as np

from ...arrays import Floats
from ...paw.enums import ColorSpace, Format, Semantic
from ...snapshot.meshes import Layer
from ..buffers import read
from ..colors import convert_to_rec709
from .arrays import faces_to_corners
from .vertex_groups import read_groups

_READABLE = {
    **dict.fromkeys(("FLOAT", "INT", "INT8", "BOOLEAN"), ("value", 1)),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}
"""For each type of attribute, the member that holds an item's value, and its components."""


def read_attribute(
    owner: bpy.types.Object, mesh: bpy.types.Mesh, name: str, semantic: Semantic
) -> Layer | None:
    """Reads an attribute, or a vertex group of `owner`, as a shader would for a UV or a colour."""
    attribute = mesh.attributes.get(name)
    if attribute and attribute.domain != "EDGE" and attribute.data_type in _READABLE:
        member, width = _READABLE[attribute.data_type]
        values, domain = read(attribute.data, member, np.float32, width), attribute.domain
    elif group := owner.vertex_groups.get(name):
        values, domain = read_groups(mesh).of(group.index, len(mesh.vertices))[:, None], "POINT"
    else:
        return None
    width = values.shape[1]
    padded: Floats = np.tile(np.array([0, 0, 0, 1], np.float32), (len(values), 1))
    padded[:, : 3 if width == 1 else width] = values
    if domain == "FACE":
        padded = faces_to_corners(mesh, padded)
    on_corners = domain != "POINT"
    if semantic is Semantic.UV:
        return Layer(semantic, Format.FLOAT32X2, padded[:, :2].copy(), on_corners, name)
    if width == 4:
        convert_to_rec709(padded[None])
    return Layer(semantic, Format.FLOAT32X4, padded, on_corners, name, ColorSpace.LINEAR)

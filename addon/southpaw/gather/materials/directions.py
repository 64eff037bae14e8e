"""Normals and the direction of anisotropy, which the file measures from the mesh's tangents."""

from dataclasses import dataclass

from ...snapshot.formulas import ONE, Constant, Procedural, Value, call
from . import algebra, functions
from .reader import NeedsBake, Node

MESH_NORMAL = Procedural(scalar=False)
"""The normal of a shader that has none plugged in. Displacement tilts it."""

_FLAT = (0.5, 0.5, 1.0)


@dataclass(frozen=True)
class InTangentSpace(Procedural):
    """A direction that the file holds as it is: a normal map, or the turns from a UV tangent."""

    value: Value
    uv_set: str
    strength: Constant = ONE


@dataclass(frozen=True, eq=False)
class TangentAngle(Procedural):
    """The turns from the mesh's UV tangent to a shader's, which by default circles around Z."""

    tangent: Value | None


def read_normal(node: Node, socket: str) -> Value:
    if (origin := node.origin(socket)) is None:
        return MESH_NORMAL
    if not node.reader.for_cycles:
        try:
            return _normal_map(*origin) or MESH_NORMAL
        except NeedsBake:
            pass
    linked = node.linked(socket)
    return MESH_NORMAL if linked is None or algebra.equals(linked, 0) else linked


def _normal_map(node: Node, output: object) -> Value | None:
    data = node.data
    if data.type in ("BUMP", "BEVEL"):
        if data.type == "BEVEL" or node.origin("Height"):
            node.needs_bake()
        return read_normal(node, "Normal")
    if data.type == "NEW_GEOMETRY" and output == data.outputs["Normal"]:
        return None
    if data.type != "NORMAL_MAP":
        return node.needs_bake()
    if data.space != "TANGENT":
        return node.needs_bake("object or world space")
    color, strength = node["Color"], node["Strength"]
    if isinstance(color, tuple):
        return None if color == _FLAT else node.needs_bake("constant tilt")
    if not isinstance(strength, tuple):
        strength = node.needs_bake("varying Strength") or ONE
    if getattr(data, "convention", "OPENGL") == "DIRECTX":
        color = call(functions.lerp, color, algebra.complement(color), (0.0, 1.0, 0.0))
    return InTangentSpace(False, color, data.uv_map, strength)


def read_rotation(node: Node, turns: Value) -> Value:
    """Returns the direction of anisotropy, which is `turns` from the shader's Tangent input."""
    origin = node.origin("Tangent")
    is_uv = origin and getattr(origin[0].data, "direction_type", "") == "UV_MAP"
    if origin and is_uv and not node.reader.for_cycles:
        return InTangentSpace(True, turns, origin[0].data.uv_map)
    try:
        node.needs_bake("Tangent")
    except NeedsBake:
        return algebra.total(TangentAngle(True, node.linked("Tangent")), turns)
    return InTangentSpace(True, turns, "")

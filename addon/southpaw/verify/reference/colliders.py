"""Which objects are colliders by name, and how far Blender's simulation takes a body to reach."""

import re
from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats
from .space import array_of

_NAMED = re.compile(r"(UCX|UBX|USP|UCP)_.*|.*-(?i:((?:conv)?col(?:only)?))(?:\.\d+)?", re.DOTALL)
_SHAPES = {"UCX": "HULL", "UBX": "BOX", "USP": "SPHERE", "UCP": "CAPSULE", "con": "HULL"}


def named_shape(source: bpy.types.Object) -> tuple[str, bool] | None:
    """Returns the shape that an object's name asks for, and whether it is drawn too."""
    if not (found := _NAMED.fullmatch(source.name)):
        return None
    suffix = (found[2] or "only").lower()
    shape = _SHAPES.get(found[1] or suffix[:3], "MESH")
    if source.type not in {"MESH", "CURVE", "FONT", "SURFACE"}:
        kind = source.empty_display_type if source.type == "EMPTY" else ""
        shape = {"CUBE": "BOX", "SPHERE": "SPHERE"}.get(kind, "")
    return (shape, not suffix.endswith("only")) if shape else None


def owner_names(name: str) -> set[str]:
    """Returns a collider's name without its mark, with and without each of its numbers."""
    stem = re.sub(r"^U(CX|BX|SP|CP)_|-(?i:(conv)?col(only)?)(?=(\.\d+)?$)", "", name, count=1)
    stems = {stem, re.sub(r"_\d+(?=(\.\d+)?$)", "", stem)}
    return stems | {re.sub(r"\.\d+$", "", numbered) for numbered in stems}


def is_undrawn_collider(source: bpy.types.Object) -> bool:
    """Returns whether the file leaves undrawn an object that a render would draw."""
    return bool((named := named_shape(source)) and not named[1])


def primitive_reach(shape: str, half_extents: Floats, directions: Floats, up: int) -> Floats:
    """Returns how far a centred shape that stands on the axis `up` reaches in unit directions."""
    upward, height = directions[:, up], half_extents[up]
    radius = np.delete(half_extents, up).max()
    sideways = radius * np.linalg.norm(np.delete(directions, up, axis=1), axis=1)
    reaches: dict[str, Floats] = {
        "BOX": np.abs(directions) @ half_extents,
        "SPHERE": np.full(len(directions), half_extents.max()),
        "CAPSULE": radius + np.abs(upward) * (height - radius),
        "CYLINDER": sideways + np.abs(upward) * height,
        "CONE": np.maximum(upward * height, sideways - upward * height),
    }
    return reaches[shape]


def simulated_reaches(
    body: bpy.types.Object, place: Matrix, scale: Floats, directions: Floats
) -> Iterator[tuple[str, Floats | None]]:
    """Yields each shape of an evaluated body at a place, with how far it reaches if that is known.

    Only Blender's simulation sees the mesh between two modifiers.
    """
    shape, source = body.rigid_body.collision_shape, body.rigid_body.mesh_source
    inside, offsets = directions @ np.array(place.to_3x3()), directions @ np.array(place)[:3, 3]
    if shape in {"CONVEX_HULL", "MESH"}:
        is_final = not body.modifiers or (source == "FINAL" and body.is_evaluated)
        mesh = body.data if is_final and source != "BASE" else body.original.data
        is_known = is_final or source == "BASE"
        reaches = (array_of(mesh.vertices, "co", 3) * scale @ inside.T).max(axis=0, initial=-np.inf)
        if len(mesh.polygons if shape == "MESH" else mesh.vertices):
            yield shape.removeprefix("CONVEX_"), reaches + offsets if is_known else None
            return
        shape = "BOX"
    half = np.ptp(np.array(body.bound_box), axis=0) / 2
    radius, height = half[:2].max(), half[2] * scale[2]
    if shape == "CAPSULE":
        height = max(half[2] - radius, 0) * scale[2] + radius * scale[1]
    radius *= {"CAPSULE": scale[1], "CONE": scale[:2].mean()}.get(shape, scale[0])
    sizes = {"BOX": half * scale, "SPHERE": np.full(3, half.max() * scale[0])}
    extents = sizes.get(shape, np.array([radius, radius, height]))
    yield shape, primitive_reach(shape, extents, inside, 2) + offsets

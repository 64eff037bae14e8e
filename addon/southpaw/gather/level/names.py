"""The names that make an object a collider, as Unreal and Godot know them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import bpy

from ...paw.enums import ColliderShape

_PREFIXES = {
    "UCX_": ColliderShape.HULL,
    "UBX_": ColliderShape.BOX,
    "USP_": ColliderShape.SPHERE,
    "UCP_": ColliderShape.CAPSULE,
}
_EMPTIES = {"CUBE": ColliderShape.BOX, "SPHERE": ColliderShape.SPHERE}
_NUMBER = re.compile(r"\.\d+$")
_NAME = re.compile(
    r"(?P<prefix>UCX_|UBX_|USP_|UCP_)(?P<owner>.*?)(?P<copy>\.\d+)?"
    r"|(?P<stem>.*)-(?i:(?P<convex>conv)?col(?P<only>only)?)(?P<number>\.\d+)?",
    re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class ColliderName:
    shape: ColliderShape
    is_drawn: bool
    stem: str
    """What its name has of its owner's."""
    number: str
    """Such as `.001`, which Blender gives to a copy."""

    def owner_names(self) -> Iterator[str]:
        """Yields the names that its owner may have, the likeliest first."""
        for number in dict.fromkeys((self.number, "")):
            yield self.stem + number
            yield re.sub(r"_\d+$", "", self.stem) + number


def collider_name(owner: bpy.types.Object) -> ColliderName | None:
    """Returns what the name of a mesh, or of a cube or sphere empty, says of it."""
    name = owner.name
    if not (name[:4] in _PREFIXES or "-" in name) or not (found := _NAME.fullmatch(name)):
        return None
    shape = _PREFIXES.get(
        found["prefix"], ColliderShape.HULL if found["convex"] else ColliderShape.MESH
    )
    if owner.type == "EMPTY" and owner.empty_display_type in _EMPTIES:
        shape = _EMPTIES[owner.empty_display_type]
    elif owner.type not in {"MESH", "CURVE", "FONT", "SURFACE"}:
        return None
    if found["prefix"]:
        return ColliderName(shape, False, found["owner"], found["copy"] or "")
    return ColliderName(shape, not found["only"], found["stem"], found["number"] or "")


def is_only_collider(owner: bpy.types.Object) -> bool:
    """Returns whether the object's name says that it is a collider, and is not drawn."""
    return bool((name := collider_name(owner)) and not name.is_drawn)


def collider_owner(
    collider: bpy.types.Object, name: ColliderName, neighbours: dict[str, bpy.types.Object]
) -> bpy.types.Object:
    """Returns the neighbour that the collider is named after, or else its parent, or itself."""
    if name.is_drawn:
        return collider
    parent = collider.parent
    if not (parent and neighbours.get(parent.name) == parent and collider.parent_type != "BONE"):
        parent = None
    # The copies of an object and of its child are numbered apart.
    if parent and _NUMBER.sub("", parent.name) in name.owner_names():
        return parent
    owner = next(filter(None, map(neighbours.get, name.owner_names())), parent or collider)
    # One that hangs on a bone has to follow that, which only its own node or a fellow child does.
    is_fellow = (owner.parent, owner.parent_bone) == (collider.parent, collider.parent_bone)
    return (
        owner if is_fellow or not (collider.parent and collider.parent_type == "BONE") else collider
    )

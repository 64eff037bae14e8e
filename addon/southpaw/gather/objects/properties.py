"""Custom properties as plain Python values."""

from typing import Any

import bpy

from ...paw.model import Properties, Reference
from ...paw.schema import MAX_PROPERTY_DEPTH
from ...report import Code, SubjectKind, Warnings

_BOOKKEEPING = frozenset({"_RNA_UI", "cycles", "cycles_visibility", "cycles_curves", "southpaw"})
"""Left in old files, or by add-ons that may not be enabled now. Never the user's own."""

_SCALARS = bool | int | float | str


def read_properties(owner: Any, warnings: Warnings, kind: SubjectKind = "object") -> Properties:
    """Those of a data-block or bone that Blender's Custom Properties panel shows."""
    properties = {}
    for key in owner.keys():  # noqa: SIM118 (a data-block cannot be iterated)
        if key in _BOOKKEEPING or _is_registered(owner, key):
            continue
        try:
            properties[key] = _plain(owner[key], 0)
        except ValueError as reason:
            text = f"custom property {key!r} is left out, because {reason}."
            warnings.add(Code.UNSUPPORTED_PROPERTY, owner.name, text, kind)
    return properties


def _is_registered(owner: Any, key: str) -> bool:
    """Whether an add-on has declared it. Looking for a name that is not declared is slow."""
    declared = owner.bl_rna.properties.get(key) if hasattr(owner, key) else None
    return declared is not None and declared.is_runtime


def _plain(value: Any, depth: int) -> Any:
    if depth >= MAX_PROPERTY_DEPTH:
        raise ValueError(f"it is nested more than {MAX_PROPERTY_DEPTH} deep")
    if isinstance(value, _SCALARS):
        return value
    if value is None or isinstance(value, bpy.types.ID):
        return Reference(value.name if value else "")
    if isinstance(value, bytes):
        return list(value)
    if hasattr(value, "items"):
        return {key: _plain(member, depth + 1) for key, member in value.items()}
    if hasattr(value, "to_list"):
        return value.to_list()
    return [_plain(member, depth + 1) for member in value]

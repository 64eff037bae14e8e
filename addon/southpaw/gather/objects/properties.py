"""Custom properties, and the settings that add-ons register, as plain Python values."""

from typing import Any, cast

import bpy

from ...paw.model import Properties, Property, Reference
from ...paw.schema import MAX_PROPERTY_DEPTH
from ...report import Code, SubjectKind, Warnings
from ..versions import stored_settings

_BOOKKEEPING = frozenset({"_RNA_UI", "cycles", "cycles_visibility", "cycles_curves", "southpaw"})
"""Old files, and add-ons that are not enabled now, leave these among the custom properties."""

_BUNDLED = (
    *("cycles", "hydra_storm", "rigify_", "active_feature_set", "gltf2_", "glTF2", "southpaw"),
    *("selection_sets", "active_selection_set", "addon_copy_global_transform_", "NW"),
    *("vr_actions_", "vr_captures", "vr_landmarks"),
)
"""The settings of the add-ons that come with Blender, and Southpaw's own, start so."""

_NO_ADDON = (
    "the add-on that declares {!r} is not enabled, so any enumeration in it is a number. "
    "Enable the add-on, or name it with --addon."
)

Owner = bpy.types.ID | bpy.types.Bone | bpy.types.PoseBone


def read_properties(owner: Owner, warnings: Warnings, kind: SubjectKind = "object") -> Properties:
    """Returns the custom properties, and each add-on setting that has been set on this owner."""
    keys, settings = owner.keys(), stored_settings(owner)
    if not keys and not settings:
        return {}
    properties = {}
    for key in dict.fromkeys((*keys, *settings)):
        # Looking for a name that is not declared is slow.
        declared = owner.bl_rna.properties.get(key) if hasattr(owner, key) else None
        try:
            if declared and declared.is_runtime and key in settings:
                if not key.startswith(_BUNDLED) and _is_set(settings[key]):
                    properties[key] = _plain(getattr(owner, key), 0)
            elif key in settings and _is_add_on_setting(owner, key, settings[key]):
                properties[key] = _plain(settings[key], 0)
                if _holds_integers(properties[key]):
                    warnings.add(Code.UNSUPPORTED_PROPERTY, owner.name, _NO_ADDON.format(key), kind)
            elif key in keys and key not in _BOOKKEEPING:
                properties[key] = _plain(owner[key], 0)
        except ValueError as reason:
            text = f"custom property {key!r} is left out, because {reason}."
            warnings.add(Code.UNSUPPORTED_PROPERTY, owner.name, text, kind)
    return properties


def _is_add_on_setting(owner: Owner, key: str, stored: Any) -> bool:
    """Returns whether an add-on stored this value among the settings, which Blender 5 keeps apart.

    It copies each custom property of an older file there too, and keeps the copy for good. Only an
    add-on's value refuses another type, so that is tried on a copy. A list never refuses.
    """
    if bpy.app.version < (5, 0) or key.startswith((*_BUNDLED, "_")) or not _is_set(stored):
        return False
    if isinstance(stored, list):
        return owner.get(key) is None
    scratch: Any = bpy.context.window_manager
    scratch["Southpaw"] = {}
    try:
        scratch["Southpaw"].update(
            cast(Any, owner).bl_system_properties_get().id_properties_ensure()
        )
        scratch["Southpaw"][key] = 0 if isinstance(stored, str) else ""
    except TypeError:
        return True
    finally:
        del scratch["Southpaw"]
    return False


def _holds_integers(value: Property) -> bool:
    """A .blend stores an enumeration's choice as an integer, and only the add-on has its name."""
    if isinstance(value, dict | list):
        return any(map(_holds_integers, value.values() if isinstance(value, dict) else value))
    return type(value) is int


def _is_set(stored: Any) -> bool:
    """Merely showing a group of settings in a panel stores it, empty."""
    return any(map(_is_set, stored.values())) if hasattr(stored, "items") else stored != []


def _plain(value: Any, depth: int) -> Property:
    if depth >= MAX_PROPERTY_DEPTH:
        raise ValueError(f"it is nested more than {MAX_PROPERTY_DEPTH} deep")
    if isinstance(value, str) and "\0" in value:
        raise ValueError("it has a null character")
    if isinstance(value, bool | int | float | str):
        return value
    if value is None or isinstance(value, bpy.types.ID):
        reference = Reference(value.name if value else "")
        if isinstance(value, bpy.types.Object):
            reference.target = value.session_uid
        return reference
    if isinstance(value, bpy.types.PropertyGroup):
        names = [member.identifier for member in value.bl_rna.properties if member.is_runtime]
        names += ["name"] * bool(value.name)
        return {name: _plain(getattr(value, name), depth + 1) for name in names}
    if hasattr(value, "to_dict"):
        return {key: _plain(member, depth + 1) for key, member in value.items()}
    if hasattr(value, "to_list"):
        return list(value.to_list())
    members = sorted(value) if isinstance(value, set) else value
    return [_plain(member, depth + 1) for member in members]

"""What a scene remembers of its last export from the menu, as `scene.southpaw`."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty

from ..paths import stored_path
from .properties import OPTIONS, assign, chosen_options, value_of, with_export_properties
from .stored import SUFFIX, StoredExport
from .trust import noting_no_choices

_REMEMBERED = [name for name in OPTIONS if name != "scene"] + ["export_on_save"]


def export_on_save_property(**keywords: Any) -> Any:
    return BoolProperty(
        name="Export on Save",
        description="Export this scene, and its collections with a Southpaw exporter, on each save",
        **keywords,
    )


@with_export_properties
class SouthpawSettings(bpy.types.PropertyGroup):
    export_on_save: export_on_save_property(options=set())


def remembered_export(scene: bpy.types.Scene) -> StoredExport:
    """Returns the scene's last export. The first is named after the .blend and lies beside it."""
    settings = scene.southpaw
    filepath = settings.filepath or f"//{Path(bpy.data.filepath).stem or 'untitled'}{SUFFIX}"
    return StoredExport(filepath, {**chosen_options(settings), "scene": scene.name})


def recall(scene: bpy.types.Scene, properties: bpy.types.OperatorProperties) -> None:
    """Sets the operator's properties from the scene, except those that its caller gave."""
    path = remembered_export(scene).filepath
    if path.startswith("//"):  # Without a folder, the file browser opens in the user's usual one.
        path = stored_path(path) if bpy.data.filepath else path[2:]
    values = {name: value_of(scene.southpaw, name) for name in _REMEMBERED} | {"filepath": path}
    with noting_no_choices():
        for name, value in values.items():
            if not properties.is_property_set(name):
                assign(properties, name, value)


def remember(scene: bpy.types.Scene, properties: bpy.types.OperatorProperties, path: Path) -> None:
    """Keeps the operator's properties in the scene, the path relative where it can be."""
    if scene.library:
        return
    on_same_drive = Path(bpy.data.filepath).anchor == path.anchor
    values = {name: value_of(properties, name) for name in _REMEMBERED}
    values["filepath"] = bpy.path.relpath(str(path)) if on_same_drive else str(path)
    changed = [name for name, value in values.items() if value_of(scene.southpaw, name) != value]
    for name in changed:
        assign(scene.southpaw, name, values[name])
    if changed:  # Otherwise Blender would not ask to save them, and the next undo would drop them.
        bpy.ops.ed.undo_push(message="Southpaw Settings")

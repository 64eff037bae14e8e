"""The list of warnings and failures, kept in `window_manager.southpaw` and not saved."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

from ..report import ExportWarning, grouped

_DATA = {"object": "objects", "material": "materials", "image": "images", "action": "actions"}
"""Objects can use these kinds of subject. Each is given with its list in `bpy.data`."""


class SouthpawMessage(bpy.types.PropertyGroup):
    """One row of the list. Its `name` is the text, and a failure has no `kind`."""

    file: StringProperty()
    kind: StringProperty()
    subjects: StringProperty(description="The names that the warning is about, as a JSON list")


class SouthpawMessages(bpy.types.PropertyGroup):
    entries: CollectionProperty(type=SouthpawMessage)
    active: IntProperty(name="Warning")


def record(file: Path, warnings: Iterable[ExportWarning] = (), failure: str = "") -> None:
    """Replaces what the list says about one file, so that several exports can share it."""
    messages = bpy.context.window_manager.southpaw
    for index in reversed(range(len(messages.entries))):
        if messages.entries[index].file == str(file):
            messages.entries.remove(index)
    rows = [(str(group), group.kind, json.dumps(group.subjects)) for group in grouped(warnings)]
    messages.active = len(messages.entries) if rows or failure else 0
    for row in [(failure, "", "")] if failure else rows:
        entry = messages.entries.add()
        entry.file = str(file)
        entry.name, entry.kind, entry.subjects = row
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PROPERTIES":
                area.tag_redraw()


@bpy.app.handlers.persistent
def forget(*_: object) -> None:
    """Empties the list."""
    bpy.context.window_manager.southpaw.entries.clear()


def concerned_objects(
    kind: str, subjects: Iterable[str], scene: bpy.types.Scene
) -> set[bpy.types.Object]:
    """Finds each data-block's nearest users in the scene, such as the meshes of an image."""
    users, in_scene, names = bpy.data.user_map(), set(scene.objects), set(subjects)
    concerned = set()
    for block in getattr(bpy.data, _DATA[kind]):
        found = {block} if block.name in names else set()
        frontier = set(found)
        while frontier and not found & in_scene:
            frontier = {user for used in frontier for user in users[used]} - found
            frontier = {user for user in frontier if not isinstance(user, bpy.types.Scene)}
            found |= frontier
        concerned |= found & in_scene
    return concerned


class SOUTHPAW_OT_select(bpy.types.Operator):
    """Select the objects that this warning is about"""

    bl_idname = "southpaw.select"
    bl_label = "Select"
    bl_options = {"INTERNAL", "UNDO"}

    index: IntProperty()

    def execute(self, context: bpy.types.Context) -> set[str]:
        assert context.scene
        entry = context.window_manager.southpaw.entries[self.index]
        concerned = concerned_objects(entry.kind, json.loads(entry.subjects), context.scene)
        objects = context.view_layer.objects
        chosen = [
            owner
            for owner in objects
            if owner in concerned and owner.visible_get() and not owner.hide_select
        ]
        if not chosen:
            self.report({"WARNING"}, "Its objects are hidden, unselectable or not in use here.")
            return {"CANCELLED"}
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.object.select_all(action="DESELECT")
        for owner in chosen:
            owner.select_set(True)
        objects.active = chosen[0]
        return {"FINISHED"}


class SOUTHPAW_UL_messages(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: SouthpawMessages,
        item: SouthpawMessage,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int,
    ) -> None:
        layout.label(text=item.name, icon="ERROR" if item.kind else "CANCEL", translate=False)
        if item.kind in _DATA:
            select = layout.operator("southpaw.select", text="", icon="RESTRICT_SELECT_OFF")
            select.index = index

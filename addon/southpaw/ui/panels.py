"""The options as the file browser and a collection show them, and the scene's panels."""

import textwrap
from pathlib import Path

import bpy

from .properties import OPTIONS, shown_as

_CHARACTER_WIDTH = 6.5
"""This is in pixels at an interface scale of 1, a little above the average of Blender's font."""
_SCOPE = ("scene", "collection", "selection")
"""These options say what is exported, which a collection's exporter has settled already."""


def draw_options(
    layout: bpy.types.UILayout, properties: bpy.types.bpy_struct, for_scene: bool
) -> None:
    """Draws the common options, and then a closed panel for each section of the others."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    if for_scene:
        column = layout.column()
        column.prop_search(properties, "collection", bpy.data, "collections")
        column.prop(properties, "selection")
        row = column.row()
        row.active = not properties.selection
        row.prop(properties, "export_on_save")
    for section in dict.fromkeys(spec.section for spec in OPTIONS.values()):
        body = layout
        if section:
            header, body = layout.panel(f"SOUTHPAW_{section}", default_closed=True)
            header.label(text=section)
        if body:
            column = body.column()
            for name, spec in OPTIONS.items():
                if spec.section == section and name not in _SCOPE:
                    _draw_option(column, properties, name)


def _draw_option(layout: bpy.types.UILayout, properties: bpy.types.bpy_struct, name: str) -> None:
    spec = OPTIONS[name]
    if spec.default is None:
        row = layout.row(heading=spec.label)
        row.prop(properties, f"use_{name}", text="")
        value = row.row()
        value.active = properties.is_property_set(name)
        value.prop(properties, name, text="")
    else:
        layout.row().prop(properties, shown_as(name), expand=len(spec.choices) == 2)


class _ScenePanel(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "scene"


class SOUTHPAW_PT_scene(_ScenePanel):
    bl_label = "Southpaw"

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        settings, messages = context.scene.southpaw, context.window_manager.southpaw
        self.layout.prop(settings, "filepath", text="", placeholder="Beside the .blend")
        buttons = self.layout.row(align=True)
        buttons.operator("southpaw.export_again", icon="EXPORT")
        buttons.operator("southpaw.preview", icon="HIDE_OFF")
        self.layout.prop(settings, "export_on_save")
        if messages.entries:
            self.layout.template_list(
                "SOUTHPAW_UL_messages", "", messages, "entries", messages, "active", rows=3
            )
        if 0 <= messages.active < len(messages.entries):
            _draw_in_full(self.layout, context, messages.entries[messages.active])


class SOUTHPAW_PT_options(_ScenePanel):
    bl_label = "Options"
    bl_parent_id = "SOUTHPAW_PT_scene"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        draw_options(self.layout, context.scene.southpaw, for_scene=True)


def _draw_in_full(
    layout: bpy.types.UILayout, context: bpy.types.Context, message: bpy.types.PropertyGroup
) -> None:
    """Draws a message on several lines, as labels do not wrap and a row of the list cuts it."""
    width = context.region.width / context.preferences.system.ui_scale
    column = layout.box().column(align=True)
    column.label(text=Path(message.file).name, icon="FILE", translate=False)
    for line in textwrap.wrap(message.name, max(10, int(width / _CHARACTER_WIDTH) - 6)):
        column.label(text=line, translate=False)

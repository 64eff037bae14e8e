"""File > Export > Southpaw, and the button that repeats it."""

import bpy
from bpy.props import BoolProperty, StringProperty

from ..errors import Error
from ..report import Report, grouped
from . import preview
from .messages import forget
from .panels import draw_options
from .properties import chosen_options, with_export_properties
from .running import run
from .settings import export_on_save_property, recall, remember, remembered_export
from .stored import SUFFIX, StoredExport
from .trust import note_choice


@with_export_properties
class EXPORT_SCENE_OT_southpaw(bpy.types.Operator):
    """Export the scene, left-handed and row-major, as one file for every graphics API"""

    bl_idname = "export_scene.southpaw"
    bl_label = "Export Southpaw"
    bl_options = {"PRESET"}

    export_on_save: export_on_save_property(options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(default=f"*{SUFFIX}", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        assert context.scene
        recall(context.scene, self.properties)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """Completes the name as it is typed, so that the file browser can warn of overwriting."""
        typed = self.properties.filepath
        if bpy.path.basename(typed):
            self.properties.filepath = bpy.path.ensure_ext(typed, SUFFIX)
        return self.properties.filepath != typed

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        draw_options(self.layout, self.properties, context.space_data.type == "FILE_BROWSER")

    def execute(self, context: bpy.types.Context) -> set[str]:
        assert context.scene
        filepath = self.properties.filepath if self.properties.is_property_set("filepath") else ""
        stored, is_dialog = (
            StoredExport(filepath, chosen_options(self.properties)),
            self.options.is_invoke,
        )
        if is_dialog:
            forget()
            note_choice("filepath", filepath)
        # Export All calls this as a script does, but with what a collection has stored.
        name = stored.options.get("collection")
        may_be_stored = any(
            collection.exporters for collection in bpy.data.collections if collection.name == name
        )
        report = _run_and_report(self, stored, is_scripted=not (is_dialog or may_be_stored))
        if report and is_dialog:
            remember(context.scene, self.properties, report.path)
        return {"FINISHED" if report else "CANCELLED"}


class SOUTHPAW_OT_export_again(bpy.types.Operator):
    """Export the scene with its remembered path and options"""

    bl_idname = "southpaw.export_again"
    bl_label = "Export Again"

    def execute(self, context: bpy.types.Context) -> set[str]:
        assert context.scene
        forget()
        report = _run_and_report(self, remembered_export(context.scene))
        return {"FINISHED" if report else "CANCELLED"}


class SOUTHPAW_OT_preview(bpy.types.Operator):
    """Export the scene with its remembered path and options, and show the file in the browser"""

    bl_idname = "southpaw.preview"
    bl_label = "Preview"

    def execute(self, context: bpy.types.Context) -> set[str]:
        assert context.scene
        forget()
        stored = remembered_export(context.scene)
        if not (bpy.data.filepath or context.scene.southpaw.filepath):
            stored = StoredExport(f"{bpy.app.tempdir}untitled{SUFFIX}", stored.options)
            note_choice("filepath", stored.filepath)
        if report := _run_and_report(self, stored):
            preview.show(report)
        return {"FINISHED" if report else "CANCELLED"}


def draw_menu_entry(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator(EXPORT_SCENE_OT_southpaw.bl_idname, text=f"Southpaw ({SUFFIX})")


def _run_and_report(
    operator: bpy.types.Operator, stored: StoredExport, is_scripted: bool = False
) -> Report | None:
    try:
        report = run(stored, is_scripted)
    except Error as error:
        operator.report({"ERROR"}, str(error))
        return None
    for group in grouped(report.warnings):
        operator.report({"WARNING"}, str(group))
    # The status bar shows the last report only.
    if count := len(report.warnings):
        listed = f"{count} warning{'s' * (count > 1)}: see Scene Properties > Southpaw"
        operator.report({"WARNING"}, f"Exported {report.path.name} with {listed}")
    else:
        operator.report({"INFO"}, f"Exported {report.path.name}")
    return report

"""Southpaw inside Blender: the operator, the panels, the handlers and the command."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy

from . import collection_exporters, messages, on_save, operators, panels, preview, settings, trust

_CLASSES = (
    settings.SouthpawSettings,
    messages.SouthpawMessage,
    messages.SouthpawMessages,
    messages.SOUTHPAW_OT_select,
    messages.SOUTHPAW_UL_messages,
    operators.EXPORT_SCENE_OT_southpaw,
    operators.SOUTHPAW_OT_export_again,
    operators.SOUTHPAW_OT_preview,
    collection_exporters.IO_FH_southpaw,
    panels.SOUTHPAW_PT_scene,
    panels.SOUTHPAW_PT_options,
)
_undo = ExitStack()


def register(run_command: Callable[[list[str]], int]) -> None:
    """Adds Southpaw to Blender, with `run_command` as `blender --command southpaw`.

    Each step notes how it is undone, so that `unregister` cannot miss one.
    """
    for blender_class in _CLASSES:
        bpy.utils.register_class(blender_class)
        _undo.callback(bpy.utils.unregister_class, blender_class)

    for owner, group in (
        (bpy.types.Scene, settings.SouthpawSettings),
        (bpy.types.WindowManager, messages.SouthpawMessages),
    ):
        owner.southpaw = bpy.props.PointerProperty(type=group)
        _undo.callback(delattr, owner, "southpaw")
    _undo.callback(lambda: bpy.context.window_manager.property_unset("southpaw"))

    hooks: list[tuple[Any, Callable[..., None]]] = [
        (bpy.types.TOPBAR_MT_file_export, operators.draw_menu_entry),
        (bpy.app.handlers.save_post, on_save.export_on_save),
        (bpy.app.handlers.load_post, messages.forget),
        (bpy.app.handlers.load_post, trust.forget_choices),
    ]
    for entries, function in hooks:
        entries.append(function)
        _undo.callback(entries.remove, function)

    _undo.callback(preview.close_all)
    command = bpy.utils.register_cli_command("southpaw", run_command)
    _undo.callback(bpy.utils.unregister_cli_command, command)


def unregister() -> None:
    _undo.close()

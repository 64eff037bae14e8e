"""Export on save."""

import os
from collections import Counter

import bpy

from ..errors import Error
from ..paths import folded
from . import messages
from .collection_exporters import collection_exports
from .running import run
from .settings import remembered_export
from .stored import StoredExport


@bpy.app.handlers.persistent
def export_on_save(saved_path: str, *_: object) -> None:
    """This runs once the .blend is written, so nothing here can cost the user a save."""
    is_the_open_file = saved_path and saved_path == bpy.data.filepath  # not a copy or the startup
    exports = _exports() if is_the_open_file else []
    if not exports:
        return
    messages.forget()
    writers = Counter(map(_identity, exports))
    failures = [_attempt(stored, writers[_identity(stored)]) for stored in exports]
    if any(failures):
        _show(list(dict.fromkeys(filter(None, failures))))


def _exports() -> list[StoredExport]:
    """Lists the collections of each scene that opts in, and itself if it has a path or no other."""
    exports: list[StoredExport] = []
    seen: set[bpy.types.Collection] = set()
    for scene in bpy.data.scenes:
        if scene.library or not scene.southpaw.export_on_save:
            continue
        collections = dict.fromkeys(scene.collection.children_recursive)
        unseen = [collection for collection in collections if collection not in seen]
        exports += [
            StoredExport(stored.filepath, {**stored.options, "scene": scene.name})
            for stored in collection_exports(unseen)
        ]
        seen.update(collections)
        if scene.southpaw.filepath or not collection_exports(collections):
            exports.append(remembered_export(scene))
    return exports


def _identity(stored: StoredExport) -> str:
    return folded(os.path.realpath(stored.path()))


def _attempt(stored: StoredExport, writers: int) -> str:
    """Exports, and returns why that failed, if it did."""
    path = stored.path()
    if writers > 1:  # A copied scene or collection brings its path along.
        refusal = (
            f"{writers} scenes or collections would write {path.name}. Give each its own path."
        )
    elif stored.options.get("selection"):
        refusal = f"{path.name} would become whatever is selected. Turn off Selection Only."
    else:
        try:
            run(stored)
        except Error as error:
            return str(error)
        return ""
    messages.record(path, failure=refusal)
    return refusal


def _show(failures: list[str]) -> None:
    title = "Southpaw: saved, but not exported"
    print(title, *failures, sep="\n")

    def draw(menu: bpy.types.UIPopupMenu, context: bpy.types.Context) -> None:
        for failure in failures:
            menu.layout.label(text=failure, translate=False)

    if bpy.context.window and not bpy.app.background:
        bpy.context.window_manager.popup_menu(draw, title=title, icon="ERROR")

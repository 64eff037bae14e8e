import importlib
import sys

import bpy
import pytest

import southpaw
from support.ui import listed, position


def traces():
    """Everything in Blender that an add-on can hook into."""
    handlers = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    menu = bpy.types.TOPBAR_MT_file_export
    return {
        "types": set(dir(bpy.types)),
        "groups": {
            group for group in bpy.types.PropertyGroup.__subclasses__() if group.is_registered
        },
        "scene": set(bpy.types.Scene.bl_rna.properties.keys()),
        "window manager": set(bpy.types.WindowManager.bl_rna.properties.keys()),
        "stored": set(bpy.context.window_manager.keys()),
        "handlers": {
            name: list(found) for name, found in handlers.items() if isinstance(found, list)
        },
        "menu": list(menu._dyn_ui_initialize()),
    }


def test_disabling_leaves_nothing_behind(scene):
    before = traces()
    southpaw.register()
    try:
        with pytest.raises(RuntimeError, match="no file name"):
            bpy.ops.export_scene.southpaw()
        assert traces() != before
    finally:
        southpaw.unregister()
    assert traces() == before
    southpaw.register()
    try:
        assert listed() == []
    finally:
        southpaw.unregister()


def test_a_reloaded_addon_works_and_starts_without_the_exporter(scene, tmp_path, monkeypatch):
    bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3))
    before = traces()
    ours = [name for name in sys.modules if name.partition(".")[0] == "southpaw"]
    with monkeypatch.context() as patch:
        for name in ours:
            patch.delitem(sys.modules, name)
        fresh = importlib.import_module("southpaw")
        try:
            fresh.register()
            loaded = {name.split(".")[1] for name in sys.modules if name.startswith("southpaw.")}
            assert loaded == {"errors", "options", "output", "paths", "report", "ui"}
            bpy.ops.export_scene.southpaw(filepath=str(tmp_path / "a.paw"))
        finally:
            fresh.unregister()
            for name in [name for name in sys.modules if name.partition(".")[0] == "southpaw"]:
                del sys.modules[name]
    assert position(tmp_path / "a.paw") == [1, 3, 2]
    assert traces() == before

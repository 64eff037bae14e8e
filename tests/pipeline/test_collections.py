import sys
from pathlib import Path

import bpy
import pytest

import southpaw
from support.pipeline import files, new_scene, position, save
from support.ui import add_exported_collection

pytestmark = pytest.mark.usefixtures("warm")


def with_exporters(path, **collections):
    """Each collection has an object of its name at (10, 0, 0), and is excluded."""
    new_scene().data.name = "Cube"
    southpaw.register()
    try:
        for name, settings in collections.items():
            add_exported_collection(name, **settings)
            bpy.context.view_layer.layer_collection.children[name].exclude = True
        save(path)
    finally:
        southpaw.unregister()


def test_each_exporter_keeps_its_path_and_options(command):
    with_exporters("art/a.blend", Box={}, Barrel={"filepath": "//../game/b.paw", "scale": 2})
    Path("southpaw.toml").write_text("scale = 3")
    assert command("export", "art/a.blend", "--collections", "--verify").status == 0
    assert position("art/Box.paw", "Box") == [30, 0, 0]
    assert position("game/b.paw", "Barrel") == [20, 0, 0]
    assert southpaw.export_files("art/a.blend", collections=True).skipped
    Path("game/b.paw").unlink()
    assert southpaw.export_files("art/a.blend", collections=True).exported
    southpaw.export_files("art/a.blend", collections=True, collection="Barrel", scale=5)
    assert (position("art/Box.paw", "Box")[0], position("game/b.paw", "Barrel")[0]) == (30, 50)


def test_an_output_folder_confines_the_exporters():
    box, barrel = {"filepath": "//out/box.paw"}, {"filepath": "//../../../b.paw"}
    with_exporters("art/props/a.blend", Box=box, Barrel=barrel)
    assert southpaw.export_files("art", "build", collections=True).ok
    assert files(".") == ["art/props/a.blend", "build/props/b.paw", "build/props/out/box.paw"]


def test_exporters_of_two_files_cannot_share_an_output():
    with_exporters("art/a.blend", Box={}, Barrel={})
    with_exporters("art/b.blend", Box={})
    with pytest.raises(southpaw.UsageError, match="would both write"):
        southpaw.export_files("art", collections=True)
    assert files("art") == ["a.blend", "b.blend"]


def test_two_exporters_of_one_file_cannot_share_an_output():
    with_exporters("a.blend", Box={"filepath": "//x.paw"}, Barrel={"filepath": "//X.paw"})
    assert "Two of its" in southpaw.export_files("a.blend", collections=True).failed[0].error
    assert files(".") == ["a.blend"]


def test_a_collection_without_an_exporter_is_named():
    with_exporters("a.blend", Box={})
    (file,) = southpaw.export_files("a.blend", collections=True, collection="Boz").failed
    assert "Did you mean 'Box'?" in file.error


def test_paths_that_were_saved_on_windows():
    box, barrel = {"filepath": "//out\\box.paw"}, {"filepath": "C:\\game\\barrel.paw"}
    with_exporters("a.blend", Box=box, Barrel=barrel)
    assert southpaw.export_files("a.blend", "build", collections=True).ok
    assert files("build") == ["barrel.paw", "out/box.paw"]
    if sys.platform != "win32":
        assert (
            "path on Windows" in southpaw.export_files("a.blend", collections=True).failed[0].error
        )

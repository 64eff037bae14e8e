import bpy
import pytest

import southpaw
from southpaw.ui.collection_exporters import collection_exports
from support.ui import add_exported_collection, position, save

pytestmark = pytest.mark.usefixtures("addon")


def test_export_all_gives_each_collection_its_own_path_options_and_origin(tmp_path):
    save(tmp_path / "props.blend")
    add_exported_collection("Crate").instance_offset = (9, 0, -2)
    add_exported_collection("Barrel", filepath="//out/barrel.paw", scale=2)
    assert bpy.ops.wm.collection_export_all() == {"FINISHED"}
    assert position(tmp_path / "Crate.paw", "Crate") == [1, 2, 0]
    assert position(tmp_path / "out" / "barrel.paw", "Barrel") == [20, 0, 0]
    assert len(southpaw.load(tmp_path / "Crate.paw").world_triangles()) == 12


def test_an_exporter_inherits_neither_the_last_export_nor_the_scenes_settings(scene, tmp_path):
    scene.southpaw.scale = 3
    add_exported_collection("Crate", filepath=str(tmp_path / "crate.paw"))
    bpy.ops.export_scene.southpaw("EXEC_DEFAULT", True, filepath=str(tmp_path / "a.paw"), scale=5)
    bpy.ops.wm.collection_export_all("EXEC_DEFAULT", True)
    assert position(tmp_path / "crate.paw", "Crate") == [10, 0, 0]


def test_an_exporter_aimed_at_another_kind_of_file_leaves_it_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    add_exported_collection("Crate", filepath=str(tmp_path / "notes.txt"))
    bpy.ops.wm.collection_export_all()
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert position(tmp_path / "notes.txt.paw", "Crate") == [10, 0, 0]


def test_exporters_are_read_without_the_addon_and_when_excluded(tmp_path):
    add_exported_collection("Crate", forward="-y", influences=4)
    add_exported_collection("Other", exporter="IO_FH_obj")
    bpy.context.view_layer.layer_collection.children["Crate"].exclude = True
    save(tmp_path / "props.blend")
    southpaw.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "props.blend"))
    (stored,) = collection_exports()
    assert stored.destination() == tmp_path / "Crate.paw"
    assert stored.options == {"collection": "Crate", "forward": "-y", "influences": 4}
    assert not hasattr(bpy.types, "EXPORT_SCENE_OT_southpaw")


@pytest.mark.parametrize("name", ["../Up/Down", 'What? "A:B"', "상자 v1.2"])
def test_the_default_name_is_the_one_that_blender_picks(tmp_path, name):
    (tmp_path / "props").mkdir()
    save(tmp_path / "props" / "props.blend")
    add_exported_collection(name)
    bpy.ops.wm.collection_export_all()
    assert [stored.destination() for stored in collection_exports()] == list(
        tmp_path.rglob("*.paw")
    )

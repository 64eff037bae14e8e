import bpy
import pytest

from support.pipeline import link
from support.ui import add_exported_collection, add_volume, listed, position, save

pytestmark = pytest.mark.usefixtures("addon")


@pytest.fixture
def settings(addon, scene):
    scene.southpaw.export_on_save = True
    return scene.southpaw


def written(folder):
    return sorted(path.name for path in folder.rglob("*.paw"))


def test_saving_exports_nothing_unless_the_file_opts_in(scene, tmp_path):
    scene.southpaw.filepath = "//level.paw"
    add_exported_collection("Crate")
    save(tmp_path / "level.blend")
    assert written(tmp_path) == []


def test_each_save_exports_beside_the_blend_also_after_reopening(settings, tmp_path):
    save(tmp_path / "level.blend")
    assert position(tmp_path / "level.paw") == [1, 3, 2]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.data.objects["Cube"].location.x = 7
    bpy.ops.wm.save_mainfile()
    assert position(tmp_path / "level.paw") == [7, 3, 2]


def test_saving_a_copy_exports_nothing(scene, tmp_path):
    save(tmp_path / "level.blend")
    scene.southpaw.export_on_save = True
    save(tmp_path / "copy.blend", copy=True)
    assert written(tmp_path) == []


def test_collections_export_instead_of_a_scene_that_has_no_path(settings, tmp_path):
    add_exported_collection("Crate")
    save(tmp_path / "props.blend")
    assert written(tmp_path) == ["Crate.paw"]
    settings.filepath = "//all.paw"
    save(tmp_path / "props.blend")
    assert written(tmp_path) == ["Crate.paw", "all.paw"]


def test_a_scene_that_is_not_on_screen_exports_too(tmp_path):
    other = bpy.data.scenes.new("Other")
    other.collection.objects.link(bpy.data.objects.new("Marker", None))
    other.objects["Marker"].location.z = 4
    other.southpaw.export_on_save = True
    save(tmp_path / "level.blend")
    assert position(tmp_path / "level.paw", "Marker") == [0, 4, 0]


def test_two_scenes_with_one_path_are_both_refused(settings, scene, tmp_path):
    scene.copy()
    save(tmp_path / "level.blend")
    assert written(tmp_path) == []
    assert listed() == ["2 scenes or collections would write level.paw. Give each its own path."]


def test_a_collection_in_two_scenes_exports_once(settings, scene, tmp_path):
    add_exported_collection("Crate")
    scene.copy()
    save(tmp_path / "level.blend")
    assert written(tmp_path) == ["Crate.paw"]


def test_a_failure_stops_neither_the_save_nor_the_other_exports(settings, tmp_path):
    add_exported_collection("Foggy", strict=True).objects.link(add_volume())
    add_exported_collection("Crate")
    save(tmp_path / "props.blend")
    assert written(tmp_path) == ["Crate.paw"]
    assert any("Fog" in text for text in listed())
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "props.blend"))
    assert "Foggy" in bpy.data.collections


def test_a_save_does_not_replace_an_export_with_whatever_is_selected(settings, tmp_path):
    settings.selection = True
    save(tmp_path / "level.blend")
    assert written(tmp_path) == []
    assert "Selection Only" in listed()[0]


@pytest.mark.parametrize("filepath", ["//notes.txt", "//notes.txt/", "//x.paw/../notes.txt"])
def test_a_received_file_cannot_name_another_kind_of_file(settings, tmp_path, filepath):
    (tmp_path / "notes.txt").write_text("mine")
    settings.filepath = filepath
    add_exported_collection("Crate", filepath=filepath)
    save(tmp_path / "level.blend")
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("target", ["notes.txt", "absent.txt"])
def test_a_received_link_cannot_lead_to_another_kind_of_file(settings, tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    link(tmp_path / "level.paw", target)
    save(tmp_path / "level.blend")
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert not (tmp_path / "absent.txt").exists()
    assert "is a link to" in listed()[0]


def test_a_link_to_a_paw_is_followed(settings, tmp_path):
    link(tmp_path / "level.paw", "game.paw")
    save(tmp_path / "level.blend")
    assert position(tmp_path / "game.paw") == [1, 3, 2]


@pytest.fixture
def textured(settings):
    """The cube has the image `photo.png`, which is exported as a file beside the .paw."""
    material = bpy.data.materials.new("Paint")
    if material.node_tree is None:
        material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("photo.png", 4, 4)
    base_color = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    material.node_tree.links.new(texture.outputs["Color"], base_color)
    bpy.data.meshes["Cube"].materials.append(material)
    settings.texture_dir = "."


def test_a_received_image_cannot_replace_the_file_of_its_name(textured, tmp_path):
    (tmp_path / "photo.png").write_text("mine")
    save(tmp_path / "level.blend")
    assert (tmp_path / "photo.png").read_text() == "mine"
    assert len(list(tmp_path.glob("*.png"))) == 2


@pytest.mark.parametrize("target", ["notes.txt", "absent.txt"])
def test_a_received_link_in_the_texture_folder_is_not_written_through(textured, tmp_path, target):
    save(tmp_path / "level.blend")
    (texture,) = tmp_path.glob("*.png")
    texture.unlink()
    link(texture, target)
    (tmp_path / "notes.txt").write_text("mine")
    save(tmp_path / "level.blend")
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert not (tmp_path / "absent.txt").exists()

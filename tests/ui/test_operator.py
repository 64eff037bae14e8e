from unittest.mock import MagicMock

import bpy
import pytest

import southpaw
from southpaw.options import SPECS
from southpaw.ui import messages, panels, settings
from support.ui import add_volume, listed, position, save

pytestmark = pytest.mark.usefixtures("addon")


def export(path, *arguments, **options):
    return bpy.ops.export_scene.southpaw(*arguments, filepath=str(path), **options)


def test_the_operator_writes_the_bytes_of_the_python_call(tmp_path):
    options = {"scale": 0.01, "forward": "-y", "influences": 4, "tangents": "always"}
    assert export(tmp_path / "operator.paw", **options) == {"FINISHED"}
    southpaw.export(tmp_path / "python.paw", **options)
    assert (tmp_path / "operator.paw").read_bytes() == (tmp_path / "python.paw").read_bytes()
    assert position(tmp_path / "operator.paw") == pytest.approx([-0.01, 0.03, -0.02])


def test_every_option_but_allow_scripts_is_a_property_with_its_default():
    properties = bpy.ops.export_scene.southpaw.get_rna_type().properties
    assert set(SPECS) - set(properties.keys()) == {"allow_scripts"}
    for name, spec in SPECS.items():
        if name in properties and spec.default is not None:
            assert properties[name].default == pytest.approx(spec.default)


def test_every_option_has_a_place_in_the_panel(scene):
    layout = MagicMock()
    for method in (layout.row, layout.column):
        method.return_value = layout
    layout.panel.return_value = layout, layout
    panels.draw_options(layout, scene.southpaw, for_scene=True)
    calls = layout.prop.call_args_list + layout.prop_search.call_args_list
    drawn = {call.args[1].removesuffix("_choice") for call in calls}
    assert set(SPECS) - drawn == {"scene", "allow_scripts"}
    assert all(hasattr(scene.southpaw, call.args[1]) for call in calls)


def test_a_preset_holds_the_options_but_no_path_or_names():
    properties = bpy.ops.export_scene.southpaw.get_rna_type().properties
    kept = {name for name, found in properties.items() if not found.is_skip_preset} - {"rna_type"}
    assert kept == set(SPECS) - {"scene", "collection", "frame", "allow_scripts"}


def test_the_buttons_of_a_numbered_choice_set_the_number(scene):
    scene.southpaw.influences_choice = "4"
    assert scene.southpaw.influences == 4


def test_an_option_without_a_default_counts_only_while_it_is_set(scene, tmp_path):
    cube = bpy.data.objects["Cube"]
    for frame in (0, 5):
        cube.location.x = frame
        cube.keyframe_insert("location", frame=frame)
    scene.frame_set(5)
    save(tmp_path / "level.blend")

    def exported_x():
        bpy.ops.southpaw.export_again()
        return position(tmp_path / "level.paw")[0]

    export(tmp_path / "a.paw", frame=0)
    assert [position(tmp_path / "a.paw")[0], exported_x()] == [0, 5]
    scene.southpaw.use_frame = True
    assert exported_x() == 0
    dialog = bpy.context.window_manager.operator_properties_last("export_scene.southpaw")
    dialog.property_unset("frame")
    settings.recall(scene, dialog)
    assert dialog.use_frame
    dialog.use_frame = False
    settings.remember(scene, dialog, tmp_path / "level.paw")
    assert exported_x() == 5


def test_a_script_inherits_neither_the_last_call_nor_the_scenes_settings(scene, tmp_path):
    scene.southpaw.forward = "-y"
    # With undo on, Blender treats a call as the user's, and carries its properties over.
    export(tmp_path / "first.paw", "EXEC_DEFAULT", True, scale=2)
    export(tmp_path / "second.paw", "EXEC_DEFAULT", True)
    assert position(tmp_path / "second.paw") == [1, 3, 2]


def test_a_script_leaves_no_settings_in_the_scene(scene, tmp_path):
    export(tmp_path / "a.paw", scale=2)
    assert not scene.is_property_set("southpaw")


@pytest.mark.parametrize(
    ("typed", "written"), [("a", "a.paw"), ("a.v2", "a.v2.paw"), ("A.PAW", "A.PAW")]
)
def test_the_name_ends_in_paw(tmp_path, typed, written):
    export(tmp_path / typed)
    assert [path.name for path in tmp_path.iterdir()] == [written]


def test_a_path_can_be_relative_to_the_blend(tmp_path):
    save(tmp_path / "level.blend")
    export("//출력 폴더/level.paw")
    assert position(tmp_path / "출력 폴더" / "level.paw") == [1, 3, 2]


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [
        ("", {}, "no file name"),
        ("{}/", {}, "no file name"),
        ("//a.paw", {}, "has not been saved"),
        ("{}/a.paw", {"scale": 0}, "scale must be between"),
        ("{}/a.paw", {"influences": 5}, "influences"),
        ("{}/a.paw", {"collection": "Nowhere"}, "Nowhere"),
    ],
)
def test_a_failure_is_reported_and_listed(tmp_path, path, options, cause):
    with pytest.raises(RuntimeError, match=cause) as caught:
        export(path.format(tmp_path), **options)
    assert "Traceback" not in str(caught.value)
    assert len(listed()) == 1
    assert cause in listed()[0]
    assert list(tmp_path.iterdir()) == []


def test_warnings_are_reported_and_listed_until_they_are_mended(tmp_path, capfd):
    fog = add_volume()
    export(tmp_path / "a.paw")
    export(tmp_path / "a.paw")
    (warning,) = listed()
    assert warning.startswith("Fog: ")
    assert f"Warning: {warning}" in capfd.readouterr().out
    bpy.data.objects.remove(fog)
    export(tmp_path / "a.paw")
    assert listed() == []


def test_the_list_is_emptied_when_another_file_opens(tmp_path):
    add_volume()
    export(tmp_path / "a.paw")
    save(tmp_path / "level.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    assert listed() == []


def test_a_warning_selects_its_object_even_from_edit_mode(tmp_path):
    fog = add_volume()
    bpy.ops.mesh.primitive_plane_add(enter_editmode=True)
    export(tmp_path / "a.paw")
    assert bpy.ops.southpaw.select(index=0) == {"FINISHED"}
    assert bpy.context.selected_objects == [fog]
    assert bpy.context.view_layer.objects.active == fog


def test_repeats_of_a_warning_share_one_row_that_selects_them_all(tmp_path):
    volumes = {add_volume(f"Fog {number}") for number in range(5)}
    export(tmp_path / "a.paw")
    (row,) = listed()
    assert row.startswith("Fog 0, Fog 1, Fog 2 and 2 more: ")
    bpy.ops.southpaw.select(index=0)
    assert set(bpy.context.selected_objects) == volumes


def test_selecting_a_hidden_object_keeps_the_selection(tmp_path):
    add_volume().hide_set(True)
    bpy.data.objects["Cube"].select_set(True)
    export(tmp_path / "a.paw")
    assert bpy.ops.southpaw.select(index=0) == {"CANCELLED"}
    assert [owner.name for owner in bpy.context.selected_objects] == ["Cube"]


def test_a_material_leads_to_its_objects_and_not_to_their_children(scene):
    cube = bpy.data.objects["Cube"]
    cube.data.materials.append(bpy.data.materials.new("Paint"))
    add_volume().parent = cube
    assert messages.concerned_objects("material", ["Paint"], scene) == {cube}


def test_a_prefabs_member_leads_to_its_instances(scene):
    prefab = bpy.data.collections.new("Prefab")
    prefab.objects.link(bpy.data.objects.new("Member", None))
    bpy.ops.object.collection_instance_add(collection="Prefab")
    assert messages.concerned_objects("object", ["Member"], scene) == {bpy.context.object}


def test_remembered_settings_survive_in_the_blend_and_export_again(scene, tmp_path):
    save(tmp_path / "level.blend")
    chosen = bpy.context.window_manager.operator_properties_last("export_scene.southpaw")
    chosen.scale = 2
    settings.remember(scene, chosen, tmp_path / "out" / "level.paw")
    (tmp_path / "moved").mkdir()
    save(tmp_path / "moved" / "level.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved" / "level.blend"))
    assert bpy.ops.southpaw.export_again() == {"FINISHED"}
    assert position(tmp_path / "moved" / "out" / "level.paw") == [2, 6, 4]


def test_remembered_settings_are_not_exported_as_custom_properties(scene, tmp_path):
    export(tmp_path / "before.paw")
    scene.southpaw.filepath = "/home/someone/secret.paw"
    export(tmp_path / "after.paw")
    assert (tmp_path / "before.paw").read_bytes() == (tmp_path / "after.paw").read_bytes()

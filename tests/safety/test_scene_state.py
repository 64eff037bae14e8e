import os
import stat

import bpy
import numpy as np
import pytest

import southpaw
from southpaw.output import cannot_write
from support import clips
from support.dump import leaves_no_trace
from support.scenes import (
    add,
    assert_as_rendered,
    assert_same_triangles,
    codes,
    collection,
    layer,
    left_handed,
    primitive,
    rig,
    scatter,
    solid,
)


class Cancelled(Exception):
    pass


def state():
    blocks = [
        (kind, [(block.name, block.users) for block in getattr(bpy.data, kind)])
        for kind in ("objects", "meshes", "collections", "shape_keys", "scenes", "materials")
    ]
    objects = [
        (owner.hide_viewport, owner.hide_get(), owner.select_get(), owner.mode, owner.location[:])
        for owner in bpy.context.view_layer.objects
    ]
    collections = [group.hide_viewport for group in bpy.data.collections]
    return blocks, objects, collections, bpy.context.view_layer.objects.active


def troublesome_scene():
    """Needs every temporary change that an export makes."""
    body = primitive("cube")
    body.shape_key_add()
    body.shape_key_add().data[0].co.z += 1
    body.modifiers.new("Subdivision", "SUBSURF")
    body.modifiers.new("Armature", "ARMATURE").object = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    solid("Unseen", collection("Unseen", hide_viewport=True), hide_viewport=True)
    source = solid("Unrendered", hide_render=True)
    source.select_set(True)
    scatter(solid("Ground"), source).hide_set(True)
    bpy.context.view_layer.objects.active = body
    return body


def test_the_scene_is_left_as_found_wherever_an_export_stops(scene, tmp_path):
    troublesome_scene()
    before, steps, path = state(), [], tmp_path / "scene.paw"
    southpaw.export(path, progress=lambda *step: steps.append(step))
    assert state() == before
    earlier = path.read_bytes()
    for stop in steps:

        def cancel(*step, stop=stop):
            if step == stop:
                raise Cancelled

        with pytest.raises(Cancelled):
            southpaw.export(path, scale=2, progress=cancel)
        assert state() == before
        assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], earlier)


@pytest.mark.parametrize(
    "mode", ["EDIT", "SCULPT", "VERTEX_PAINT", "WEIGHT_PAINT", "TEXTURE_PAINT"]
)
def test_a_mesh_exports_the_same_in_every_mode(scene, export, mode):
    troublesome_scene()
    for entered in (mode, "OBJECT"):  # Entering a paint mode can add data.
        bpy.ops.object.mode_set(mode=entered)
    export()
    expected = export.report.path.read_bytes()
    bpy.ops.object.mode_set(mode=mode)
    before = state()
    export()
    assert export.report.path.read_bytes() == expected
    assert state() == before


@pytest.mark.parametrize("mode", ["EDIT", "POSE"])
def test_an_armature_exports_the_same_in_every_mode(scene, export, mode):
    troublesome_scene()
    armature = bpy.context.view_layer.objects.active = bpy.data.objects["Rig"]
    armature.pose.bones[0].location.x = 2
    export()
    expected = export.report.path.read_bytes()
    bpy.ops.object.mode_set(mode=mode)
    export()
    assert export.report.path.read_bytes() == expected
    assert armature.mode == mode


@pytest.mark.parametrize("also_keyed", ["scale", "hide_viewport"])
def test_an_edit_that_is_not_keyed_yet_survives_and_is_exported(scene, export, also_keyed):
    troublesome_scene()
    moved = solid("Moved", hide_render=True)
    moved.keyframe_insert("location")
    moved.keyframe_insert(also_keyed)
    scene.frame_set(1)
    moved.location.x = 5
    assert export().node("Moved").world[3, 0] == 5
    bpy.context.view_layer.update()
    assert moved.location.x == 5


def test_the_same_scene_gives_the_same_bytes_after_saving_and_opening(scene, export, tmp_path):
    troublesome_scene()
    layer(collection("Excluded")).exclude = True
    export()
    expected = export.report.path.read_bytes()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    export()
    assert export.report.path.read_bytes() == expected


def test_strict_fails_on_a_warning_and_writes_nothing(scene, tmp_path):
    add("Fog", bpy.data.volumes.new("Fog"))
    with pytest.raises(southpaw.Error, match=r"strict.*Fog"):
        southpaw.export(tmp_path / "scene.paw", strict=True)
    assert not list(tmp_path.iterdir())


def test_folders_are_made_and_paths_stay_text(scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    report = southpaw.export("//내 폴더/$HOME {0} #.paw")
    assert report.path == tmp_path / "내 폴더" / "$HOME {0} #.paw"
    assert report.size == report.path.stat().st_size


@pytest.mark.parametrize(
    ("name", "cause"),
    [("file/scene.paw", "Cannot write"), (".", "not a regular file"), ("a.blend", "Blender file")],
)
def test_a_path_that_cannot_be_written_is_named(scene, tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(southpaw.Error, match=cause):
        southpaw.export(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_replaced_file_keeps_its_permissions(scene, tmp_path):
    path = tmp_path / "private.paw"
    path.touch(0o600)
    southpaw.export(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_read_only_file_is_left_alone(scene, tmp_path):
    path = tmp_path / "locked.paw"
    path.touch(0o444)
    with pytest.raises(southpaw.Error, match="read-only"):
        southpaw.export(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tangent": "auto"}, "Did you mean 'tangents'"),
        ({"forward": "+z"}, r"forward.*\+y"),
        ({"scale": 0}, "scale must be between"),
        ({"scale": float("nan")}, "scale must be between"),
        ({"lods": 1.5}, "whole number"),
        ({"strict": "no"}, "true or false"),
        ({"influences": 3}, "8, 4"),
    ],
)
def test_a_bad_option_is_named(scene, export, options, cause):
    with pytest.raises(southpaw.UsageError, match=cause):
        export(**options)


def test_a_missing_library_is_named(scene, export, tmp_path):
    prop = solid()
    bpy.data.libraries.write(str(tmp_path / "props.blend"), {prop})
    bpy.data.objects.remove(prop)
    with bpy.data.libraries.load(str(tmp_path / "props.blend"), link=True) as (_, linked):
        linked.objects = ["Solid"]
    scene.collection.objects.link(linked.objects[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    (tmp_path / "props.blend").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    export()
    assert codes(export.report) == [("missing_library", "props.blend")]


def test_a_rig_stays_in_pose_mode_while_its_mesh_is_weight_painted(scene, export):
    armature, body = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")}), solid()
    body.modifiers.new("Armature", "ARMATURE").object = armature
    for owner, mode in ((armature, "POSE"), (body, "WEIGHT_PAINT")):
        owner.select_set(True)
        bpy.context.view_layer.objects.active = owner
        bpy.ops.object.mode_set(mode=mode)
    export()
    assert (armature.mode, body.mode) == ("POSE", "WEIGHT_PAINT")


def test_dyntopo_stays_on(scene, export):
    owner = primitive("uv_sphere")
    bpy.ops.object.mode_set(mode="SCULPT")
    bpy.ops.sculpt.dynamic_topology_toggle()
    export()
    assert owner.use_dynamic_topology_sculpting


def test_an_edited_armature_need_not_be_selected(scene, export):
    armature = rig(dict.fromkeys(("Kept", "Deleted"), ((0, 0, 0), (0, 0, 1), "")))
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones.remove(armature.data.edit_bones["Deleted"])
    armature.select_set(False)
    assert [node.name for node in export().nodes] == ["Rig", "Kept"]


@pytest.mark.parametrize("edited", ["target", "lattice child"])
def test_edit_mode_changes_nothing_through_another_object(scene, export, edited):
    part = collection("Part")
    active = owner = solid("Owner", part)
    if edited == "target":
        active = owner.modifiers.new("Wrap", "SHRINKWRAP").target = primitive("cube")
        active.modifiers.new("Smooth", "SUBSURF").show_in_editmode = False
    else:
        cage = add("Cage", bpy.data.lattices.new("Cage"))
        cage.data.points[0].co_deform.x -= 1
        owner.parent, owner.parent_type = cage, "LATTICE"
    expected = export(collection="Part").world_triangles()
    bpy.context.view_layer.objects.active = active
    bpy.ops.object.mode_set(mode="EDIT")
    assert_same_triangles(export(collection="Part").world_triangles(), expected)


def test_a_large_mesh_does_not_get_the_rough_normals_of_sculpt_mode(scene, export):
    data = primitive("uv_sphere", segments=120, ring_count=60).data
    data.shade_smooth()
    for index, vertex in enumerate(data.vertices):
        vertex.co *= 1 + index % 7 / 500
    expected = export().meshes[0].normals
    data.corner_normals[0]  # As drawing it does, this fills the caches.
    bpy.ops.object.mode_set(mode="SCULPT")
    assert (export().meshes[0].normals == expected).all()


@pytest.mark.parametrize("platform", ["win32", "linux"])
def test_only_windows_is_told_to_close_the_file(monkeypatch, platform):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        error = cannot_write("level.paw", PermissionError(13, "Access is denied"))
    assert ("Close any program" in str(error)) == (platform == "win32")


def test_a_hidden_shape_key_keeps_a_value_outside_its_slider(scene, export):
    owner = solid(hide_viewport=True)
    owner.shape_key_add()
    key = owner.shape_key_add()
    key.value = 0.5
    key.keyframe_insert("value")
    key.slider_max, key.value = 2, 1.5
    key.id_data.key_blocks.foreach_set("slider_max", [1, 1])
    assert export(clips="none").node("Solid").weights.tolist() == [0.5]
    assert (key.value, key.slider_max) == (1.5, 1)


def test_linked_shape_keys_stay_out_of_the_saved_file(scene, export, tmp_path):
    face = solid("Face", kit := collection("Kit", False))
    clips.key(clips.with_shape_key(face), "value", {1: 0, 9: 1})
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {kit})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, linked):
        linked.collections = ["Kit"]
    bpy.context.scene.collection.children.link(linked.collections[0])
    bpy.context.scene.frame_set(1)
    with leaves_no_trace():
        assert export(frame=9).node("Face").weights.tolist() == [1]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))


def test_an_override_does_not_shift_the_switches_of_other_collections(scene, export, tmp_path):
    kit = collection("A kit", False)
    solid("Part", kit)
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {kit})
    bpy.data.batch_remove([kit, *kit.objects])
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, linked):
        linked.collections = ["A kit"]
    linked.collections[0].override_hierarchy_create(scene, bpy.context.view_layer)
    for name, settings in {"B": {}, "C": {"hide_viewport": True}, "D": {}}.items():
        solid(name, collection(name, **settings))
    collection("E", hide_viewport=True, hide_render=True)
    solid("Leaf", parent=solid("Bush", instance_type="VERTS"))
    solid("Unseen", hide_viewport=True).location.x = 5
    with leaves_no_trace():
        file = export()
    assert_as_rendered(file)


def test_a_hidden_object_is_in_place_in_a_file_that_was_just_opened(scene, export, tmp_path):
    placed = {"location": (1, 2, 3), "delta_scale": (1, 2, -1), "rotation_euler": (1, 0, 1)}
    solid("Child", parent=solid("Unseen", hide_viewport=True, **placed), hide_viewport=True)
    solid("Alone", collection("Unseen", hide_viewport=True), **placed).location.x = 9
    for is_hidden in (False, True):
        switch = solid("Switch", hide_viewport=is_hidden)
        switch.constraints.new("LIMIT_SCALE")
        switch["opens"] = solid("Door", hide_viewport=True, **placed)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert_as_rendered(export())


def test_a_played_object_leaks_no_user_of_its_own_material(scene, export):
    owner = solid()
    owner.data.materials.append(None)
    owner.material_slots[0].link = "OBJECT"
    owner.material_slots[0].material = bpy.data.materials.new("Paint")
    owner.driver_add("location", 0).driver.expression = "frame"
    scene.frame_end = 3
    scene.frame_set(1)
    with leaves_no_trace():
        export()


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_quaternion_that_changes_in_part_keeps_the_rest(scene, export, is_hidden):
    """The export plays a hidden object itself, as it does any for the `frame` option."""
    cube = solid(rotation_mode="QUATERNION")
    clips.key(cube, "rotation_quaternion", {1: (0.5, 0.5, 0.5, 0.5), 9: (0.5, 0.5, -0.5, 0.5)})
    scene.frame_set(9)
    expected = left_handed(cube.matrix_world @ cube.data.vertices[1].co)
    scene.frame_set(1)
    cube.hide_viewport = is_hidden
    scene.frame_set(9 if is_hidden else 1)
    with leaves_no_trace():
        points = export(frame=None if is_hidden else 9).world_triangles().reshape(-1, 3)
    assert np.linalg.norm(points - expected, axis=1).min() < 1e-5

import math
import os
from itertools import pairwise

import bpy
import numpy as np
import pytest

from support.scenes import add, assert_as_rendered, codes, collection, left_handed, rig, solid


def assert_locals_make_up_worlds(file):
    for node in file.nodes:
        above = node.parent.world if node.parent else np.identity(4)
        np.testing.assert_allclose(node.local @ above, node.world, atol=1e-4, err_msg=node.name)


def test_a_matrix_is_left_handed_and_row_major(scene, export):
    add("Crate", location=(1, 2, 3), rotation_euler=(0, 0, math.pi / 2), scale=(2, 3, 4))
    expected = [[0, 0, 2, 0], [0, 4, 0, 0], [-3, 0, 0, 0], [1, 3, 2, 1]]
    np.testing.assert_allclose(export().node("Crate").world, expected, atol=1e-6)


@pytest.mark.parametrize(("forward", "signs"), [("+y", (-1, -1, -1, 1)), ("-y", (1, -1, 1, 1))])
def test_a_quaternion_follows_the_basis(scene, export, forward, signs):
    w, x, y, z = turn = np.array([4, 1, 2, 3]) / math.sqrt(30)
    add("Turned", rotation_mode="QUATERNION", rotation_quaternion=turn)
    rotation = export(forward=forward).node("Turned").rotation
    np.testing.assert_allclose(rotation, np.multiply((x, z, y, w), signs), atol=1e-6)


def test_a_character_facing_minus_y_can_face_plus_z_with_its_left_ear_on_the_left(scene, export):
    add("Nose", location=(0, -1, 0))
    add("Left ear", location=(1, 0, 0))
    file = export(forward="-y")
    assert file.node("Nose").world[3, :3].tolist() == [0, 0, 1]
    assert file.node("Left ear").world[3, :3].tolist() == [-1, 0, 0]


@pytest.mark.parametrize("forward", ["+y", "-y"])
def test_every_way_of_placing_an_object_matches_blender(scene, export, forward):
    stretched = solid("Stretched", scale=(3, 1, 0.5), rotation_euler=(0.2, 0.3, 0.4))
    sheared = solid("Sheared", parent=stretched, rotation_euler=(0, 0, 0.7), location=(1, 2, 3))
    sheared.matrix_parent_inverse.translation = (0, 1, 0)
    solid("Delta", delta_location=(1, 0, 2), delta_scale=(1, -2, 1), parent=sheared)
    solid("Tracking", location=(5, 5, 5)).constraints.new("TRACK_TO").target = sheared
    solid("On a vertex", parent=stretched, parent_type="VERTEX", parent_vertices=(3, 0, 0))
    solid("On a face", parent=stretched, parent_type="VERTEX_3", parent_vertices=(1, 2, 3))
    camera = add("Camera", bpy.data.cameras.new("Camera"), parent=sheared, location=(1, 1, 1))
    solid("On the camera", parent=camera, location=(0, 1, -2))
    bones = rig({"Head": ((0, 0, 1), (0, 1, 2), "")}, scale=(1, 2, 1))
    bones.pose.bones["Head"].rotation_quaternion = (0.8, 0.6, 0, 0)
    solid("Hat", parent=bones, parent_type="BONE", parent_bone="Head")

    file = export(forward=forward)

    assert_as_rendered(file, forward)
    assert_locals_make_up_worlds(file)
    assert file.node("Hat").parent == file.node("Rig/Head")


def test_a_mirrored_duplicate_shares_its_mesh_and_faces_outward(scene, export):
    add("Mirrored", solid().data, scale=(1, -1, 1))
    file = export()
    assert len(file.meshes) == 1
    assert [node.mirrored for node in file.nodes] == [False, True]
    assert file.node("Mirrored").scale.tolist() == [1, 1, -1]
    for a, b, c in np.split(file.world_triangles().swapaxes(0, 1), 2, axis=1):
        assert np.sum(a * np.cross(b - a, c - a)) / 6 == pytest.approx(1)


@pytest.mark.parametrize("scale", [(0, 0, 0), (1, 0, 2)])
def test_a_child_keeps_its_local_matrix_under_zero_scale(scene, export, scale):
    solid("Child", parent=add("Flat", scale=scale), location=(1, 2, 3))
    file = export()
    assert file.node("Child").local.tolist() == [*np.identity(4)[:3].tolist(), [1, 3, 2, 1]]
    assert_locals_make_up_worlds(file)


def test_a_constraint_that_escapes_a_flat_parent_keeps_its_place(scene, export):
    child = solid("Child", parent=add("Flat", scale=(0, 0, 0)))
    child.constraints.new("COPY_TRANSFORMS").target = add("Target", location=(1, 2, 3))
    file = export()
    assert_locals_make_up_worlds(file)
    assert_as_rendered(file)


def test_units_go_into_lengths_and_never_into_scales(scene, export):
    scene.unit_settings.scale_length = 0.01
    solid("Child", parent=solid(location=(100, 0, 0)), location=(0, 200, 0))
    camera = add("Camera", bpy.data.cameras.new("Camera")).data
    camera.clip_start, camera.clip_end = 10, 1000
    file = export(scale=2)
    assert_as_rendered(file, unit=0.02)
    assert all(node.scale == pytest.approx([1, 1, 1]) for node in file.nodes)
    assert file.camera("Camera").clip_range == pytest.approx([0.2, 20])


def test_unit_scale_counts_for_nothing_without_a_unit_system(scene, export):
    scene.unit_settings.scale_length, scene.unit_settings.system = 0.01, "NONE"
    solid()
    assert_as_rendered(export())


def test_bounds_hold_what_is_drawn(scene, export):
    solid(location=(1, 2, 3), scale=(2, -1, 1))
    solid("Hidden", location=(50, 0, 0), hide_render=True)
    file = export()
    expected = left_handed([(1, 0, 3), (3, 2, 6)])
    np.testing.assert_allclose([file.bounds, file.node("Solid").bounds], [expected, expected])


def test_names_stay_text(scene, export):
    names = ["상자", 'a "b" \\ c', "a/b", "🐾", "%s {0}\n"]
    for name in names:
        add(name)
    file = export()
    assert [file.node(name).name for name in names] == names


def test_a_long_chain_needs_no_recursion(scene, export):
    length = 2000 if os.name == "nt" else 5000  # There, more overflows Blender's own stack.
    chain = [add(f"Link {number}", location=(1, 0, 0)) for number in range(length)]
    for child, parent in pairwise(chain):
        child.parent = parent
    last = export().nodes[-1]
    assert (last.name, last.depth, last.world[3, 0]) == ("Link 0", length - 1, length)


def test_a_node_knows_its_collections(scene, export):
    outer = collection("Outer")
    collection("Other").objects.link(add("Member", into=collection("Inner", outer)))
    file = export()
    assert [holder.name for holder in file.node("Member").collections] == ["Inner", "Other"]
    assert file.collection("Inner").parent.name == "Outer"


def test_custom_properties_keep_their_type_and_owner(scene, export):
    crate, material = solid("Crate"), bpy.data.materials.new("Wood")
    crate.data.materials.append(material)
    values = {
        **{"yes": True, "count": -3, "mass": 0.1, "label": "ñ", "flags": [True, False]},
        **{"cells": [1, 2], "size": [1.0, 2.5], "tags": ["a", "b"], "nothing": []},
        "nested": {"deeper": {"level": 2}, "items": [{"id": 1}, {"id": 2}]},
    }
    owners = [scene, crate, crate.data, material]
    for number, owner in enumerate(owners):
        for key, value in (values | {"owner": number, "target": crate}).items():
            owner[key] = value
    file = export()
    found = [file, file.node("Crate"), file.mesh("Crate"), file.material("Wood")]
    for number, owner in enumerate(found):
        expected = values | {"owner": number, "target": "Crate"}
        assert repr(sorted(owner.properties.items())) == repr(sorted(expected.items()))


def test_a_property_nested_past_the_limit_is_left_out_with_a_warning(scene, export):
    value = 1
    for _ in range(70):
        value = {"deeper": value}
    add("Deep")["tower"] = value
    assert export().node("Deep").properties == {}
    assert codes(export.report) == [("unsupported_property", "Deep")]


def test_a_transform_that_is_not_a_number_is_named(scene, export):
    solid("Lost", location=(math.nan, 0, 0))
    assert np.isfinite(export().world_triangles()).all()
    assert codes(export.report) == [("invalid_number", "Lost")]


def test_an_empty_scene_is_a_valid_file(scene, export):
    file = export()
    assert (len(file.nodes), file.world_triangles().shape) == (0, (0, 3, 3))
    assert file.target("opengl").transpose


@pytest.mark.parametrize("bone", ["", "Deleted"])
def test_the_child_of_a_missing_bone_stays_with_the_armature(scene, export, tmp_path, bone):
    armature = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")}, parent=add("Root", location=(3, 0, 0)))
    add("Child", parent=armature, parent_type="BONE", parent_bone=bone, location=(0, 4, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert export().node("Child").world[3, :3].tolist() == [3, 0, 4]

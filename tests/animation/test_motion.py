"""The tracks put every vertex where Blender does, on frames and between them."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion

from support import clips as c
from support import scenes


@pytest.fixture(params=["from curves", "played by Blender"])
def route(request):
    """A constraint that does nothing has Blender evaluate the clip."""
    return lambda owner: request.param == "from curves" or c.constrain(owner, "LIMIT_SCALE")


def test_two_turns_keep_their_sign(scene, export, route):
    rig = scenes.rig({"Tilted": ((0, 0, 0), (0.3, 0.5, 0.8), "")})
    c.skin(rig)
    route(bone := rig.pose.bones[0])
    bone.rotation_mode = "XYZ"
    c.key(bone, "rotation_euler", {0: (0.4, 0, 0), 48: (0.4, 0, 4 * math.pi)}, "LINEAR")
    file = export()
    keys = c.tracks(file, "RigAction")["Tilted", "ROTATION"].keys
    assert (keys[1:] * keys[:-1]).sum(axis=1).min() >= 0
    c.assert_plays(file, "RigAction", 0, 48, step=0.5)


def test_a_whole_turn_in_each_frame_is_not_taken_for_standing_still(scene, export, route):
    route(fan := scenes.solid(scale=(0.3,) * 3))
    c.key(fan, "rotation_euler", {1: (0, 0, 0), 6: (0, 0, 10 * math.pi)}, "LINEAR")
    c.assert_plays(export(), "SolidAction", 1, 6, step=0.13)


def test_quaternion_keys_of_opposite_sign_go_the_long_way(scene, export, route):
    rig = c.arm(1)
    route(rig.pose.bones[0])
    c.swing(rig.pose.bones[0], turn=(-0.8, 0.6, 0, 0), interpolation="LINEAR")
    file = export()
    keys = file.clips[0].tracks[0].keys
    assert (keys[1:] * keys[:-1]).sum(axis=1).min() >= 0
    c.assert_plays(file, "RigAction", 1, 11)


def test_stepped_scale_stays_stepped_beside_linear_location(scene, export, route):
    route(cube := scenes.primitive("cube"))
    c.key(cube, "location", {1: (0, 0, 0), 13: (3, 0, 0)}, "LINEAR")
    c.key(cube, "scale", {1: (1, 1, 1), 13: (0, 0, 0)}, "CONSTANT")
    c.go_to(1)
    file = export()
    for frame in (0, 5.5, 11, 11.5, 11.999, 12):
        points = file.world_triangles("CubeAction", frame / 24).reshape(-1, 3)
        assert np.ptp(points[:, 1]) == (2 if frame < 12 else 0)
        assert points[:, 0].mean() == pytest.approx(frame / 4, abs=1e-4)


def test_lines_and_steps_keep_only_their_keys(scene, export, route):
    route(cube := scenes.solid())
    c.key(cube, "location", {1: (0, 0, 0), 5: (1, 0, 0), 9: (2, 0, 0), 20: (0, 1, 0)}, "LINEAR")
    c.key(cube, "scale", {1: (1, 1, 1), 2: (2, 1, 1), 7.5: (1, 3, 1)}, "CONSTANT")
    c.key(cube, "rotation_euler", {1: (1, 0, 0), 20: (1, 0, 0)})
    found = c.tracks(export(), "SolidAction")
    assert {key[1]: (t.interpolation.name, list(t.times * 24)) for key, t in found.items()} == {
        "TRANSLATION": ("LINEAR", pytest.approx([0, 8, 19])),
        "SCALE": ("STEP", pytest.approx([0, 1, 6.5])),
    }


@pytest.mark.slow
@pytest.mark.parametrize("interpolation", ["BEZIER", "LINEAR", "CONSTANT", "BOUNCE", "ELASTIC"])
def test_keys_on_every_frame_and_between(scene, export, route, interpolation):
    route(cube := scenes.solid(scale=(0.5,) * 3))
    heights = {1: 0, 2: 0.2, 3: 0, 4: 0.2, 4.4: 0.1, 14: 0.5}
    c.key(cube, "location", {frame: (0, 0, z) for frame, z in heights.items()}, interpolation)
    c.assert_plays(export(), "SolidAction", 1, 14, step=0.113)
    assert not export.report.warnings


@pytest.mark.slow
def test_free_handles_curve_modifiers_and_muted_curves(scene, export, route):
    route(cube := scenes.solid(scale=(0.5,) * 3))
    for path in ("location", "rotation_euler"):
        c.key(cube, path, {1: (0, 0, 0), 6: (1, 1, 1), 12: (0, 0.5, 0)})
    x, y, z, pitch, roll, yaw = c.curves(cube)
    for curve, reach in ((x, 3), (y, 7)):
        point = curve.keyframe_points[0]
        point.handle_left_type = point.handle_right_type = "FREE"
        point.handle_right = (1 + reach, -0.5)
    z.modifiers.new("NOISE").scale = 4
    pitch.modifiers.new("STEPPED")
    roll.mute, yaw.extrapolation = True, "LINEAR"
    c.key(cube, "scale", {1: (0.5,) * 3, 16: (0.6,) * 3})
    c.assert_plays(export(), "SolidAction", 1, 16, step=0.113)


@pytest.mark.parametrize("mode", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "AXIS_ANGLE"])
def test_rotation_modes(scene, export, mode):
    rig = c.arm(2, rotation_mode=mode)
    for holder in (rig, rig.pose.bones[1]):
        holder.rotation_mode = mode
        if mode == "AXIS_ANGLE":
            c.key(holder, "rotation_axis_angle", {1: (0.2, 0, 1, 0), 5: (2, 1, 2, 3)})
        else:
            c.key(holder, "rotation_euler", {1: (0.1, 0.2, 0.3), 5: (1, -2, 0.7)})
    c.assert_plays(export(forward="-y"), "RigAction", 1, 5, convert=[-1, 1, -1])


def test_errors_do_not_add_up_along_a_chain(scene, export, route):
    rig = c.arm(24, length=1.8)
    for bone in rig.pose.bones:
        route(bone)
        bone.rotation_mode = "XYZ"
        c.key(bone, "rotation_euler", {1: (-0.05, 0, 0), 9: (0.1, 0, 0.05), 14: (0, 0.2, 0)})
        c.key(bone, "location", {1: (0, 0, 0), 14: (0.01, 0, 0)}, "SINE")
    c.assert_plays(export(), "RigAction", 1, 14, step=0.21)


def test_the_tolerance_goes_by_the_reach_of_the_skin_and_its_size(scene, export, route):
    rig = scenes.rig({"Short": ((0, 0, 0), (0, 0, 1e-4), "")})
    c.skin(rig, size=0.006)
    route(bone := rig.pose.bones[0])
    bone.rotation_mode = "XYZ"
    c.key(bone, "rotation_euler", {1: (0, 0, 0), 20: (3, 1, 0)})
    c.assert_plays(export(), "RigAction", 1, 20, tolerance=c.TOLERANCE / 100)


def test_an_eased_move_between_three_samples_is_not_taken_for_a_cubic(scene, export, route):
    route(cube := scenes.solid(scale=(0.5,) * 3))
    c.key(cube, "location", {1: (0, 0, 0), 3: (0.2, 0, 0)})
    start, end = c.curves(cube)[0].keyframe_points
    start.handle_right_type = end.handle_left_type = "FREE"
    start.handle_right.x, end.handle_left.x = 1.78, 2.22
    c.assert_plays(export(), "SolidAction", 1, 3, step=0.05)


def test_a_control_keyed_once_leaves_a_constant_track(scene, export):
    bones = {"Deform": ((0, 0, 0), (0, 0, 1), ""), "Control": ((1, 0, 0), (1, 0, 1), "")}
    rig = scenes.rig(bones)
    rig.data.bones["Control"].use_deform = False
    c.skin(rig)
    c.constrain(rig.pose.bones["Deform"], "COPY_TRANSFORMS", target=rig, subtarget="Control")
    c.key(rig.pose.bones["Control"], "rotation_quaternion", {3: (0.6, 0.8, 0, 0)})
    file = export(bones="deform")
    assert len(c.tracks(file, "RigAction")["Deform", "ROTATION"].times) == 1
    c.assert_plays(file, "RigAction", 3, 3)


def test_a_shape_key_driven_by_a_bone(scene, export):
    rig, shape = c.arm(1), c.with_shape_key(scenes.solid())
    c.drive(shape, "value", "turn * 3", turn=(rig, 'pose.bones["b0"].rotation_quaternion[1]'))
    c.swing(rig.pose.bones[0])
    file = export()
    for frame in range(1, 12):
        c.go_to(frame)
        weights = file.pose("RigAction", (frame - 1) / 24).morph_weights(file.node("Solid"))
        assert weights == pytest.approx([shape.value], abs=1e-4)
    c.assert_plays(file, "RigAction", 1, 11)
    assert not export.report.warnings


def test_keyed_shape_keys_honour_their_range_and_mute(scene, export):
    owner = scenes.solid()
    shapes = [
        c.with_shape_key(owner, name, np.roll((0.5, 0, 0), n)) for n, name in enumerate("ABC")
    ]
    scenes.add("Twin", owner.data, location=(3, 0, 0))
    c.new_action(shapes[0].id_data, "KeyAction")
    for shape in shapes[:2]:
        c.key(shape, "value", {1: 0, 9: 1})
    shapes[0].slider_max, shapes[1].mute, shapes[2].value = 0.7, True, 0.4
    c.assert_plays(export(), "KeyAction", 1, 9)
    c.key(shapes[1], "mute", {1: True, 4: False}, "CONSTANT")
    c.assert_plays(export(), "KeyAction", 1, 9)


def test_a_child_that_turns_under_a_stretched_parent(scene, export):
    parent = scenes.solid("Parent", scale=(3, 1, 1))
    child = scenes.solid("Child", location=(1, 1, 0), parent=parent)
    child.matrix_parent_inverse = Matrix.Diagonal((1 / 3, 1, 1, 1))
    c.key(child, "rotation_euler", {1: (0, 0, 0), 12: (0.3, 0, 2)})
    file = export()
    assert list(c.tracks(file, "ChildAction")) == [("Child", "MATRIX")]
    c.assert_plays(file, "ChildAction", 1, 12)


def test_a_posed_rig_under_a_stretched_empty(scene, export):
    parent = scenes.add("Empty", scale=(1, 2, 0.5))
    rig = c.arm(2, parent=parent, rotation_euler=(0.5, 0.3, 0.8))
    c.swing(rig.pose.bones[1])
    c.key(rig, "rotation_euler", {1: (0.5, 0.3, 0.8), 11: (0, 1, 0)})
    c.assert_plays(export(), "RigAction", 1, 11)


@pytest.mark.parametrize("inherit", ["FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE"])
def test_inherit_modes_and_what_hangs_on_a_bone(scene, export, inherit):
    rig = c.arm(3)
    rig.data.bones["b1"].inherit_scale = inherit
    rig.data.bones["b2"].use_inherit_rotation = inherit == "FULL"
    hat = scenes.solid("Hat", parent=rig, parent_type="BONE", parent_bone="b2", scale=(0.1,) * 3)
    c.key(rig.pose.bones[0], "scale", {1: (1, 1, 1), 11: (1.5, 0.7, 1)})
    c.swing(rig.pose.bones[1])
    hat.animation_data_create().action = rig.animation_data.action
    c.key(hat, "location", {1: (0, 0, 0), 11: (0.2, 0, 0)})
    c.assert_plays(export(), "RigAction", 1, 11)


@pytest.mark.parametrize("relative", [False, True])
def test_a_prop_on_a_bone(scene, export, relative):
    rig = c.arm(2)
    rig.data.bones["b1"].use_relative_parent = relative
    scenes.solid("Sword", parent=rig, parent_type="BONE", parent_bone="b1", scale=(0.2,) * 3)
    for bone in rig.pose.bones:
        c.swing(bone)
    c.key(bone, "scale", {1: (1, 1, 1), 11: (1, 2, 1)})
    c.assert_plays(export(), "RigAction", 1, 11)


def test_a_connected_bone_ignores_its_location(scene, export):
    rig = c.arm(2)
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["b1"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        c.key(bone, "location", {1: (0, 0, 0), 5: (0.1, 0.2, 0.3)})
    c.assert_plays(export(), "RigAction", 1, 5)


def test_scale_through_zero_with_children(scene, export, route):
    route(parent := scenes.solid("Parent", rotation_euler=(0.3, 0.2, 0.1), location=(1, 2, 0)))
    child = scenes.solid("Child", parent=parent, location=(0.5, 0, 0), scale=(0.3,) * 3)
    route(child)
    c.key(parent, "scale", {1: (0, 0, 0), 6: (0.5, 0.5, 0.5), 12: (0.5, -0.5, 0.5), 16: (0, 0, 0)})
    c.assert_plays(export(), "ParentAction", 1, 16)
    assert not export.report.warnings


def test_unit_scale_goes_into_translations_only(scene, export, route):
    scene.unit_settings.scale_length = 0.01
    route(cube := scenes.primitive("cube", size=10))
    c.key(cube, "location", {1: (0, 0, 0), 10: (100, 20, 0)})
    file = export()
    assert list(c.tracks(file, "CubeAction")) == [("Cube", "TRANSLATION")]
    c.assert_plays(file, "CubeAction", 1, 10, convert=0.01, tolerance=1e-5)


def test_an_animated_skin_has_no_mirror_and_no_corrective_root(scene, export):
    c.swing(c.arm(2).pose.bones[0])
    file = export()
    pose = file.pose("RigAction", 0.2)
    assert not pose.mirrored.any()
    assert file.node("Rig").parent is None
    assert pose.world[file.node("Rig").index] == pytest.approx(np.identity(4))


def test_a_mesh_that_moves_against_its_rig(scene, export):
    rig = c.arm(2)
    rig.pose.bones[1].rotation_quaternion = Quaternion((1, 0, 0), 1)
    c.key(bpy.data.objects["Rig skin"], "location", {1: (0, 0, 0), 8: (0.3, 0.2, 0)})
    c.assert_plays(export(), "Rig skinAction", 1, 8)


def test_ik_follows_a_target_that_is_not_exported(scene, export):
    rig, helpers = c.arm(3), scenes.collection("Helpers")
    target = scenes.add("Target", into=helpers)
    c.constrain(rig.pose.bones[2], "IK", target=target)
    c.key(target, "location", {1: (0.5, 0.2, 1), 11: (-0.3, 0.6, 0.8)})
    scenes.layer(helpers).exclude = True
    file = export()
    assert not export.report.warnings
    c.assert_plays(file, "TargetAction", 1, 11, step=1)
    c.assert_plays(file, "TargetAction", 1, 11, tolerance=1e-3)


def test_constraints_that_read_geometry(scene, export):
    ground, path = scenes.solid("Ground"), scenes.add("Path", bpy.data.curves.new("Path", "CURVE"))
    path.data.splines.new("POLY").points.add(2)
    path.data.splines[0].points.foreach_set("co", [0, 0, 0, 1, 1, 1, 0, 1, 3, 0, 0, 1])
    path.data.use_path, path.data.path_duration, path.hide_render = True, 10, True
    c.constrain(scenes.solid("Train", scale=(0.1,) * 3), "FOLLOW_PATH", target=path)
    scenes.solid("Flag", parent=ground, parent_type="VERTEX", parent_vertices=(1, 0, 0))
    c.key(path.data, "eval_time", {1: 0, 9: 10})
    c.key(c.with_shape_key(ground), "value", {1: 0, 9: 1})
    scene.frame_end = 9
    c.assert_plays(export(clips="scene"), scene.name, 1, 9)
    assert not export.report.warnings


def test_drivers_that_read_properties_of_the_scene_and_of_data(scene, export):
    cube, camera = scenes.solid(), scenes.add("Camera", bpy.data.cameras.new("Camera"))
    c.new_action(scene, "Tide")
    c.key(scene, '["tide"]', {1: 0.0, 7: 1.0})
    c.key(camera.data, "lens", {1: 20, 7: 60})
    c.drive(cube, "location", "a", 0, a=(scene, '["tide"]'))
    c.drive(cube, "location", "a / 50", 1, a=(camera, "data.lens"))
    scene.frame_end = 7
    assert sorted(c.names(export())) == ["CameraAction", "Tide"]
    c.assert_plays(export(clips="scene"), scene.name, 1, 7)
    assert not export.report.warnings


def test_a_jump_between_frames_is_found(scene, export):
    lever, lamp = scenes.add("Lever"), scenes.solid()
    c.key(lever, "location", {1: (0, 0, 0), 11: (1, 0, 0)}, "LINEAR")
    c.drive(lamp, "location", "floor(x * 2.9)", 2, x=(lever, "location[0]"))
    file = export()
    assert c.tracks(file, "LeverAction")["Solid", "TRANSLATION"].interpolation.name == "STEP"
    c.assert_plays(file, "LeverAction", 1, 11, step=0.07)


def test_visibility_reaches_into_instances(scene, export):
    prefab = scenes.collection("Prefab", parent=False)
    part = scenes.solid("Part", prefab)
    copies = [scenes.instance("Copy", prefab, location=(x, 0, 0)) for x in (0, 5)]
    c.key(part, "hide_render", {1: True, 3: False, 9: True}, "CONSTANT")
    c.key(copies[0], "hide_render", {1: False, 6: True}, "CONSTANT")
    c.key(copies[1], "hide_viewport", {1: False, 2: True}, "CONSTANT")
    scene.frame_end = 10
    c.go_to(1)
    file = export(clips="scene")
    frames = (1, 2.99, 3, 5.99, 6, 8.5, 9, 10)
    counts = [len(file.world_triangles(scene.name, (frame - 1) / 24)) // 4 for frame in frames]
    assert counts == [0, 0, 2, 2, 1, 1, 0, 0]
    assert not export.report.warnings


def test_cameras_and_lights(scene, export, route):
    camera = scenes.add("Camera", bpy.data.cameras.new("Camera"))
    light = scenes.add("Lamp", bpy.data.lights.new("Lamp", "SPOT"), parent=camera)
    for owner in (camera, light):
        route(owner)
        c.key(owner, "rotation_euler", {1: (0, 0, 0), 9: (1, 0.5, 0.2)})
        c.key(owner, "location", {1: (0, 0, 0), 9: (1, 2, 3)})
    c.key(camera.data, "lens", {1: 20, 9: 80})
    c.key(light.data, "energy", {1: 10, 9: 200})
    c.key(light.data, "color", {1: (1, 0, 0), 9: (0, 0.5, 1)})
    scene.frame_end = 9
    file = export(clips="scene", scale=2)
    lamp = file.node("Lamp").index
    for frame in (1, 3.3, 7, 9):
        c.go_to(frame)
        pose = file.pose(scene.name, (frame - 1) / 24)
        assert pose.lens[file.node("Camera").index] == pytest.approx(camera.data.lens, abs=0.01)
        assert pose.power[lamp] == pytest.approx(light.data.energy * 4, abs=0.1)
        assert pose.color[lamp] == pytest.approx(light.data.color[:], abs=2e-4)
        right, up, back, place = scenes.left_handed(np.array(light.matrix_world).T[:, :3])
        assert pose.world[lamp, :, :3] == pytest.approx(
            np.array([right, up, -back, 2 * place]), abs=3e-4
        )


def test_a_large_carrier_of_a_rig_keeps_a_skin_that_stays_behind_exact(scene, export):
    """The skin does not hang on the carrier, whose error the pose more than doubles."""
    rig = c.arm(1, length=2)
    bpy.data.objects["Rig skin"].parent, rig.parent = None, scenes.add("Carrier")
    scenes.add("Far away", parent=rig.parent, location=(40, 0, 0))
    rig.pose.bones[0].rotation_quaternion = (0, 1, 0, 0)
    c.key(rig.parent, "location", {1: (0, 0, 0), 21: (0, 1, 1)}, "SINE")
    c.assert_plays(export(), "CarrierAction", 1, 21, step=0.6)

"""What moves through a pointer, a hidden object or another's surface is played or named."""

import bpy
import pytest

from support import clips as c
from support import scenes

MOVE = {1: (0, 0, 0), 6: (1, 0.5, 0), 11: (0.3, 1, 1)}
RISE = {1: 0.0, 11: 1.0}


def active_camera(scene):
    scene.camera = scenes.add("Camera", bpy.data.cameras.new("Camera"))
    c.key(scene.camera, "location", MOVE)
    return scene, "camera.matrix_world[3][0]"


def lens(scene):
    scene.camera = scenes.add("Camera", bpy.data.cameras.new("Camera"))
    c.key(scene.camera.data, "lens", {1: 1, 11: 2})
    return scene, "camera.data.lens"


def mesh_property(scene):
    c.key((owner := scenes.solid("Owner")).data, '["open"]', RISE)
    return owner, 'data["open"]'


def object_property(scene):
    owner = scenes.add("Owner")
    owner["lever"] = scenes.add("Lever")
    c.key(owner["lever"], "location", MOVE)
    return owner, '["lever"].location.x'


@pytest.mark.parametrize("source", [active_camera, lens, mesh_property, object_property])
def test_a_driver_whose_path_leads_to_another_data_block(scene, export, source):
    block, path = source(scene)
    variable = c.drive(scenes.solid(), "location", "x", 0, x=(block, path)).variables[0]
    if source is active_camera:
        variable.type = "CONTEXT_PROP"
    (action,) = bpy.data.actions
    file = export()
    assert action.users == 1
    if source is mesh_property:  # The viewport of 4.2 follows only the short way to it.
        target = variable.targets[0]
        target.id_type, target.id, target.data_path = "MESH", block.data, '["open"]'
    c.assert_plays(file, action.name, 1, 11)


def test_a_wheel_that_its_own_rig_drives_does_not_lag(scene, export):
    rig = c.arm(2)
    rig.pose.bones[1].rotation_mode = "XYZ"
    c.key(rig, "location", MOVE)
    variable = c.drive(
        rig.pose.bones[1], "rotation_euler", "x", 0, x=(rig, "location[0]")
    ).variables[0]
    variable.type = "TRANSFORMS"
    file = export()
    assert not export.report.warnings
    variable.type = "SINGLE_PROP"
    c.assert_plays(file, "RigAction", 1, 11)


def test_a_played_object_moves_while_it_is_disabled_in_viewports(scene, export):
    owner = scenes.solid(delta_location=(1, 0, 0))
    c.key(owner, "location", MOVE)
    c.key(owner, "hide_viewport", {1: False, 4: True, 9: False}, "CONSTANT")
    scene.frame_end = 11
    c.go_to(1)
    file = export(clips="scene")
    c.curves(owner).remove(c.curves(owner).find("hide_viewport"))
    c.assert_plays(file, scene.name, 1, 11)


@pytest.mark.parametrize("pushed", [False, True])
@pytest.mark.parametrize("state", ["muted group", "disabled"])
def test_a_curve_plays_where_blender_plays_it(scene, export, state, pushed):
    rig = c.arm(2)
    c.swing(rig.pose.bones[0])
    c.key(rig.pose.bones[1], "location", MOVE)
    c.unpose(rig)
    curve = c.curves(rig)[-1]
    if state == "disabled":
        curve.is_valid = False
    else:
        curve.group = curve.group or curve.id_data.groups.new("Group")
        curve.group.mute = True
    if pushed:
        c.push_down(rig)
    c.assert_plays(export(clips="nla" if pushed else "actions"), "RigAction", 1, 11)


def test_a_curve_that_names_a_shape_key_by_its_number(scene, export):
    shape = c.with_shape_key(scenes.solid())
    c.key(shape, "value", RISE)
    c.curves(shape.id_data)[0].data_path = "key_blocks[1].value"
    c.assert_plays(export(), bpy.data.actions[0].name, 1, 11)


def test_a_vertex_group_as_a_custom_space(scene, export):
    c.swing(c.arm(2).pose.bones[0])
    space = {"space_object": bpy.data.objects["Rig skin"], "space_subtarget": "b1"}
    limit = c.constrain(scenes.solid(), "LIMIT_LOCATION", owner_space="CUSTOM", **space)
    limit.use_max_x = limit.use_min_x = True
    c.assert_plays(export(), "RigAction", 1, 11)


def test_a_key_between_two_jumps_stays_exact(scene, export):
    owner = scenes.solid()
    c.key(owner, "location", {1: (0, 0, 0), 9: (5, 0, 0), 12: (0, 4, 0)}, "CONSTANT")
    point = c.curves(owner)[1].keyframe_points[1]
    point.interpolation, point.easing = "ELASTIC", "EASE_IN"
    c.assert_plays(export(), "SolidAction", 1, 12, step=1)


def test_a_small_object_on_a_pivot_is_held_to_its_own_size(scene, export):
    pivot = scenes.add("Pivot")
    scenes.solid(parent=pivot, scale=(0.01,) * 3)
    c.key(pivot, "location", {1: (0, 0, 0), 41: (0.02, 0.01, 0)}, "SINE")
    c.assert_plays(export(), "PivotAction", 1, 41, tolerance=c.TOLERANCE * 0.03 / 1.8)


def test_an_area_light_without_normalize_brightens_as_it_grows(scene, export):
    lamp = scenes.add("Lamp", bpy.data.lights.new("Lamp", "AREA"))
    if switched := hasattr(lamp.data, "normalize"):
        lamp.data.normalize = False
    c.key(lamp, "scale", {11: (2, 3, 1), 1: (1, 1, 1)})
    file = export()
    first, last = (file.pose("LampAction", time).power[0] for time in (0, 10 / 24))
    assert last / first == pytest.approx(6 if switched else 1, rel=1e-3)


@pytest.mark.parametrize("now", [1, 5])
def test_the_viewport_switch_can_drive_what_is_rendered(scene, export, now):
    owner = scenes.solid()
    c.key(owner, "hide_viewport", {1: False, 3: True, 8: False}, "CONSTANT")
    c.drive(owner, "hide_render", "off", off=(owner, "hide_viewport"))
    for frame in range(1, now + 1):
        c.go_to(frame)
    file = export()
    assert file.node("Solid").hidden == owner.hide_render == owner.hide_viewport == (now == 5)
    counts = [len(file.world_triangles("SolidAction", frame / 24)) for frame in (0, 4, 7)]
    assert counts == [4, 0, 4]

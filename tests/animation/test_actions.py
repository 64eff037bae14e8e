"""Which clips there are, and what plays in each."""

import bpy
import numpy as np
import pytest

import southpaw
from support import clips as c
from support import scenes


def test_active_and_pushed_down_actions_are_three_clips(scene, export):
    rig = c.arm(1)
    for number, name in enumerate("ABC"):
        action = c.new_action(rig, name)
        c.swing(rig.pose.bones[0], (1, 6 + number), (1, 0.3 * number, 0.4, 0))
        if c.HAS_SLOTS:
            action.slots[0].name_display = f"Slot {name}"
        if name != "C":
            c.push_down(rig)
    file = export()
    assert c.names(file) == ["A", "B", "C"]
    assert not export.report.warnings
    for number, name in enumerate("ABC"):
        c.play(rig, name)
        c.assert_plays(file, name, 1, 6 + number)


@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize("order", ["AB", "BA"])
def test_a_bone_that_only_another_action_keys_is_at_rest(scene, export, order, constrained):
    rig = c.arm(2)
    if constrained:
        for bone in rig.pose.bones:
            c.constrain(bone, "LIMIT_SCALE")
    for name, bone in zip(order, rig.pose.bones, strict=True):
        c.new_action(rig, name)
        c.swing(bone)
        c.push_down(rig)
    c.go_to(7)
    file = export()
    for name, bone in zip(order, rig.pose.bones, strict=True):
        assert list(c.tracks(file, name)) == [(bone.name, "ROTATION")]
        c.play(rig, name)
        c.unpose(rig)
        c.assert_plays(file, name, 1, 11)


@pytest.mark.parametrize("constrained", [False, True])
def test_a_channel_that_no_action_keys_keeps_its_value(scene, export, constrained):
    rig, other = c.arm(2), c.arm(1, "Other", "x", location=(1, 0, 0))
    if constrained:
        c.constrain(rig.pose.bones[0], "LIMIT_SCALE")
    c.new_action(rig, "Wave")
    c.swing(rig.pose.bones[0])
    rig.pose.bones[0].location.x = 0.2
    rig.pose.bones[1].rotation_quaternion = (0.6, 0.8, 0, 0)
    other.pose.bones[0].scale = (1, 2, 3)
    c.assert_plays(export(), "Wave", 1, 11)


@pytest.mark.parametrize("constrained", [False, True])
def test_an_object_that_only_another_action_moves_stays_as_stored(scene, export, constrained):
    first, second = scenes.solid("First"), scenes.solid("Second")
    for owner in (first, second):
        c.new_action(owner, owner.name)
        c.key(owner, "location", {1: (0, 0, 0), 9: (1, 2, 3)})
    if constrained:
        c.constrain(second, "COPY_SCALE", target=first)
    c.go_to(4)
    file = export()
    assert list(c.tracks(file, "First")) == [("First", "TRANSLATION")]
    second.animation_data_clear()
    c.assert_plays(file, "First", 1, 9)


def test_an_action_that_merely_fits_plays_on_the_rig_with_most_of_its_bones(scene, export):
    rig, small = c.arm(3), c.arm(2, "Small", location=(1, 0, 0))
    c.new_action(rig, "Loose")
    for bone in rig.pose.bones:
        c.swing(bone)
    c.curves(rig).new('pose.bones["gone"].location').keyframe_points.insert(1, 1)
    rig.animation_data_clear()
    file = export()
    assert small.animation_data is rig.animation_data is None
    assert not export.report.warnings
    c.play(rig, "Loose")
    c.assert_plays(file, "Loose", 1, 11)


def test_an_action_that_merely_fits_shape_keys(scene, export):
    shape = c.with_shape_key(scenes.solid())
    c.new_action(shape.id_data, "Grin")
    c.key(shape, "value", {1: 0, 5: 1})
    shape.id_data.animation_data_clear()
    file = export()
    c.play(shape.id_data, "Grin")
    c.assert_plays(file, "Grin", 1, 5)


def test_a_shared_or_slotted_action_is_one_clip_over_all_its_users(scene, export):
    first, second = scenes.solid("First"), scenes.solid("Second", scale=(2, 1, 1))
    action = c.new_action(first, "Both")
    c.key(first, "location", {1: (0, 0, 0), 9: (1, 2, 3)})
    second.animation_data_create().action = action
    if c.HAS_SLOTS:
        second.animation_data.action_slot = action.slots.new("OBJECT", "Second")
    c.key(second, "rotation_euler", {3: (0, 0, 0), 12: (1, 2, 3)})
    file = export()
    assert c.names(file) == ["Both"]
    c.assert_plays(file, "Both", 1, 12)


def test_two_strips_on_one_track_are_both_exported(scene, export):
    cube, track = scenes.solid(), None
    for name, start, end in (("Out", 1, (1, 0, 0)), ("Up", 11, (0, 0, 2))):
        c.new_action(cube, name)
        c.key(cube, "location", {1: (0, 0, 0), 11: end})
        track = c.push_down(cube, track, start)
    c.assert_plays(export(clips="nla"), "Out", 1, 21)
    file = export()
    for name in ("Out", "Up"):
        c.play(cube, name)
        c.assert_plays(file, name, 1, 11)


def test_each_nla_track_name_is_a_clip_of_its_tracks_played_solo(scene, export):
    rig, prop = c.arm(2), scenes.solid(location=(2, 0, 0))
    for name, turn in (("Up", (1, 1, 0, 0)), ("Down", (1, -1, 0, 0))):
        c.new_action(rig, name)
        c.swing(rig.pose.bones[name == "Up"], turn=turn)
        c.push_down(rig)
    c.key(prop, "scale", {1: (1, 1, 1), 4: (1, 2, 1), 6: (1, 1, 0.5)}, "CONSTANT")
    track = c.push_down(prop, start=4)
    track.name, track.mute, track.strips[0].scale, track.strips[0].repeat = "Up", True, 1.3, 2
    rig.animation_data.nla_tracks["Down"].is_solo = True
    file = export(clips="nla")
    assert c.names(file) == ["Up", "Down"]
    c.unpose(rig)
    c.assert_plays(file, "Down", 1, 11)
    c.unpose(rig)
    rig.animation_data.nla_tracks["Up"].is_solo, track.mute = True, False
    prop.animation_data.action = None
    c.assert_plays(file, "Up", 1, 17, step=0.41)


def test_the_scene_clip_is_the_timeline_as_it_plays(scene, export):
    rig, prop = c.arm(2), scenes.solid()
    c.swing(rig.pose.bones[0])
    c.push_down(rig, start=3).strips[0].blend_in = 3
    c.swing(rig.pose.bones[1], (2, 9))
    rig.animation_data.action_influence = 0.6
    c.key(prop, "location", {-4: (0, 0, 0), 30: (1, 2, 3)})
    c.drive(scenes.solid("Spinner", location=(3, 0, 0)), "rotation_euler", "frame / 5", 2)
    scene.frame_start, scene.frame_end = 2, 16
    file = export(clips="scene")
    assert c.names(file) == [scene.name]
    c.assert_plays(file, scene.name, 2, 16)
    scene.render.frame_map_new = 150
    c.assert_plays(export(clips="scene"), scene.name, 2, 16)


def test_rigid_bodies_fall_in_the_scene_clip(scene, export):
    for name, height, kind in (("Floor", -4, "PASSIVE"), ("Rock", 0, "ACTIVE")):
        bpy.context.view_layer.objects.active = scenes.solid(name, location=(0.1, 0, height))
        bpy.ops.rigidbody.object_add(type=kind)
    scene.frame_end = 20
    file = export(clips="scene")
    assert not export.report.warnings
    assert ("Rock", "ROTATION") in c.tracks(file, scene.name)
    c.assert_plays(file, scene.name, 1, 20, step=1)


def test_a_muted_meta_strip_has_no_events(scene, export):
    cube = scenes.solid()
    c.new_action(cube, "Walk").pose_markers.new("Step").frame = 3
    c.key(cube, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    strips = c.push_down(cube).strips
    bpy.context.view_layer.objects.active = cube
    cube.select_set(True)
    window = scenes.window()
    area = window.screen.areas[0]
    area.type = "NLA_EDITOR"
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.nla.select_all(action="SELECT")
        bpy.ops.nla.meta_add()
    assert [event.name for event in export(clips="scene").clips[0].events] == ["Step"]
    strips[0].mute = True
    assert not export(clips="scene").clips[0].events


def test_no_clips_are_asked_for(scene, export):
    c.swing(c.arm().pose.bones[0])
    assert not export(clips="none").clips


def test_time_starts_at_zero_and_honours_the_frame_rate(scene, export):
    cube = scenes.solid()
    c.new_action(cube, "Loop")
    c.key(cube, "location", {5: (0, 0, 0), 15: (1, 0, 0), 25: (0, 0, 0)})
    clip = export().clip("Loop")
    assert (clip.duration, clip.first_frame) == (pytest.approx(20 / 24), 5)
    assert clip.tracks[0].times[[0, -1]] == pytest.approx([0, 20 / 24])
    scene.render.fps, scene.render.fps_base = 30, 1.001
    c.assert_plays(export(), "Loop", 5, 25)


def test_a_manual_frame_range(scene, export):
    cube = scenes.solid()
    action = c.new_action(cube, "Cut")
    c.key(cube, "location", {-5: (0, 0, 0), 15: (1, 0, 0)})
    action.use_frame_range, action.frame_start, action.frame_end = True, -2.5, 20
    c.assert_plays(export(), "Cut", -2.5, 20)


def test_a_clip_past_the_longest_is_refused(scene, export):
    c.key(scenes.solid(), "location", {1: (0, 0, 0), 900_000: (1, 0, 0)})
    with pytest.raises(southpaw.Error, match=r"SolidAction.* 899,999 frames"):
        export()


def test_markers_become_events(scene, export):
    cube = scenes.solid()
    action = c.new_action(cube, "Walk")
    c.key(cube, "location", {5: (0, 0, 0), 29: (1, 0, 0)})
    action.pose_markers.new("步").frame = 17
    scene.timeline_markers.new("Bang", frame=11)
    scene.timeline_markers.new("Late", frame=300)

    def events(**options):
        return [
            (event.name, round(event.time * 24, 3)) for event in export(**options).clips[0].events
        ]

    assert events() == [("Bang", 6), ("步", 12)]
    assert events(clips="scene") == [("Bang", 10), ("步", 16)]
    c.push_down(cube, start=10).strips[0].scale = 2
    assert events() == [("步", 12)]
    assert events(clips="nla") == [("Bang", 1), ("步", 24)]


@pytest.mark.parametrize("constrained", [False, True])
def test_a_rig_in_rest_position_still_has_its_clips(scene, export, constrained):
    rig = c.arm()
    if constrained:
        c.constrain(rig.pose.bones[0], "LIMIT_SCALE")
    c.swing(rig.pose.bones[0])
    rig.data.pose_position = "REST"
    file = export()
    assert rig.data.pose_position == "REST"
    rig.data.pose_position = "POSE"
    c.assert_plays(file, "RigAction", 1, 11)


def test_only_the_actions_of_what_is_exported(scene, export):
    for name in ("Chosen", "Other"):
        c.swing(c.arm(1, name, name).pose.bones[0])
    for owner in scene.objects:
        owner.select_set(owner.name.startswith("Chosen"))
    assert c.names(export(selection=True)) == ["ChosenAction"]
    assert not export.report.warnings


def test_a_clip_plays_on_the_same_rig_from_another_file(scene, export):
    rig = c.arm(3)
    character = export()
    for bone in rig.pose.bones:
        c.swing(bone)
    c.go_to(4.5)
    expected = c.blender_points()
    bpy.data.objects.remove(bpy.data.objects["Rig skin"])
    clip = export().clip("RigAction")
    actual = character.world_triangles(clip, 3.5 / 24).reshape(-1, 3)
    assert c.distance(actual, expected) < c.TOLERANCE


def test_a_linked_rig_in_instances_plays_in_each_of_them(scene, export, tmp_path):
    prefab = scenes.collection("Prefab", instance_offset=(0, 1, 0))
    rig = c.arm(2, into=prefab)
    c.constrain(rig.pose.bones[1], "COPY_ROTATION", target=rig, subtarget="b0", owner_space="LOCAL")
    c.swing(rig.pose.bones[0])
    c.key(rig, "location", {1: (0, 0, 0), 11: (0, 0, 1)})
    bpy.data.libraries.write(str(tmp_path / "prefab.blend"), {prefab})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "prefab.blend"), link=True) as (_, linked):
        linked.collections = ["Prefab"]
    for x in (1, -2):
        scenes.instance("Copy", linked.collections[0], location=(x, 0, 0), scale=(np.sign(x), 1, 1))
    c.assert_plays(export(), "RigAction", 1, 11)
    scene = bpy.context.scene
    linked.collections[0].override_hierarchy_create(scene, bpy.context.view_layer)
    c.assert_plays(export(), "RigAction", 1, 11)

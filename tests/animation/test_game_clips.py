"""What a game asks of clips: loops, properties, root motion, spare actions and a tolerance."""

import math

import bpy
import numpy as np
import pytest

from support import clips as c
from support import scenes


@pytest.mark.parametrize("mode", ["actions", "nla"])
def test_a_clip_loops_and_has_properties_as_its_action_does(scene, export, mode):
    rig = c.arm(1)
    for name in ("Idle", "Jump"):
        action = c.new_action(rig, name)
        action.use_cyclic, action["speed"] = name == "Idle", len(name) / 2
        c.swing(rig.pose.bones[0])
        c.push_down(rig)
    found = {clip.name: (clip.loops, clip.properties) for clip in export(clips=mode).clips}
    assert found == {"Idle": (True, {"speed": 2}), "Jump": (False, {"speed": 2})}


@pytest.mark.parametrize("mover", ["bone", "object"])
@pytest.mark.parametrize("placed", [False, True])
def test_root_motion_leaves_a_rig_in_place_and_puts_it_back(scene, export, mover, placed):
    bones = {"Hips": ((0, 0, 1), (0, 0.3, 1), ""), "Spine": ((0, 0, 1), (0.1, 0, 1.8), "Hips")}
    rig = scenes.rig({**bones, "Staff": ((1, 0, 0), (1, 0, 1), "")})
    c.skin(rig)
    if placed:
        rig.parent = scenes.add(
            "Spot", location=(7, 3, 0), rotation_euler=(0, 0, 1), scale=(2, 2, 2)
        )
    holder = rig.pose.bones["Hips"] if mover == "bone" else rig
    holder.rotation_mode = "XYZ"
    c.key(holder, "location", {1: (0.5, 0, 0), 11: (1, 2, 0.3), 21: (0, 4, 0)})
    c.key(holder, "rotation_euler", {1: (0, 0, 0.5), 21: (0.2, 0, 0.5 + 2.5 * math.pi)})
    c.swing(rig.pose.bones["Spine"])
    file = export(root_motion=True)
    clip, hips = file.clip("RigAction"), file.node("Hips").index
    start = file.pose(clip, 0).world[hips]
    for frame in np.linspace(1, 21, 17).tolist():
        c.go_to(frame)
        time = (frame - 1) / 24
        world, travel = file.pose(clip, time).world[hips], clip.root_motion(0, time)
        assert world[3, [0, 2]] == pytest.approx(start[3, [0, 2]], abs=2e-4)
        assert world[0, :3] == pytest.approx(start[0, :3], abs=1e-3)  # It faces the same way.
        assert travel[1] == pytest.approx([0, 1, 0, 0]) and travel[3, 1] == 0
        points = file.world_triangles(clip, time).reshape(-1, 3) @ travel[:3, :3] + travel[3, :3]
        assert c.distance(points, c.blender_points()) < c.TOLERANCE


def walker(name, **settings):
    rig = c.arm(1, name, **settings)
    c.key(rig.pose.bones[0], "location", {1: (0, 0, 0), 9: (1, 0, 2)})
    c.swing(rig.pose.bones[0], (1, 9))
    return rig


@pytest.mark.parametrize("carrier", ["horse", "instancer"])
def test_one_root_motion_puts_back_a_rig_that_is_carried(scene, export, carrier):
    rider, scene.frame_end = walker("Rider"), 9
    if carrier == "horse":
        rider.parent, rider.parent_type, rider.parent_bone = walker("Horse"), "BONE", "b0"
    else:
        asset, cart = bpy.data.collections.new("Asset"), scenes.add("Cart")
        for member in (rider, *rider.children):
            scene.collection.objects.unlink(member)
            asset.objects.link(member)
        scenes.add("Seat", parent=cart, instance_type="COLLECTION", instance_collection=asset)
        c.key(cart, "rotation_euler", {1: (0, 0, 0), 9: (0, 0, 2)})
    file = export(root_motion=True, clips="scene")
    for frame in (1, 4.5, 9):
        c.go_to(frame)
        travel = file.clips[0].root_motion(0, time := (frame - 1) / 24)
        points = file.world_triangles(scene.name, time).reshape(-1, 3)
        assert c.distance(points @ travel[:3, :3] + travel[3, :3], c.blender_points()) < c.TOLERANCE


def test_a_clip_without_travel_has_no_root_motion(scene, export):
    c.swing(c.arm(2).pose.bones[1])
    assert not export(root_motion=True).clips[0].root_motions


def door_with_actions(name, *actions):
    door = scenes.solid(name)
    for angle, action in enumerate(actions, 1):
        door.animation_data_create().action = None
        c.key(door, "rotation_euler", {1: (0, 0, 0), 9: (0, 0, angle)})
        door.animation_data.action.name, door.animation_data.action.use_fake_user = action, True
    return door


def test_a_spare_action_plays_on_the_object_that_it_was_made_for(scene, export):
    door = door_with_actions("Cube", "Open", "Close")
    door.name = "Door"
    scenes.solid("Wall")
    file = export()
    assert not export.report.warnings
    c.play(door, "Open")
    c.assert_plays(file, "Open", 1, 9)


def test_a_spare_action_that_two_objects_could_play_is_named(scene, export):
    door = door_with_actions("Cube", "Open", "Close")
    door.name = "Door"
    scene.collection.objects.link(door.copy())
    assert c.names(export()) == ["Close"]
    assert scenes.codes(export.report) == [("unsupported_animation", "Open")]


def test_clip_error_sets_the_tolerance(scene, export):
    rig = c.arm(4, length=2)
    c.constrain(rig.pose.bones[2], "COPY_ROTATION", target=rig, subtarget="b0", influence=0.5)
    for bone in rig.pose.bones:
        c.swing(bone, (1, 9, 20, 31))
    key_counts = []
    for error in (2e-5, 1e-4, 5e-3):
        file = export(clip_error=error)
        c.assert_plays(file, "RigAction", 1, 31, step=0.9, tolerance=error)
        key_counts.append(sum(len(track.times) for track in file.clips[0].tracks))
    assert key_counts[0] > key_counts[1] > key_counts[2]


@pytest.mark.parametrize("with_face", [False, True])
def test_a_file_of_clips_alone_plays_on_the_file_of_the_meshes(scene, export, with_face):
    rig = c.arm(2)
    scenes.solid("Prop"), scenes.add("Lamp", bpy.data.lights.new("Lamp", "SUN"))
    c.swing(rig.pose.bones[1])
    if with_face:
        smile = c.with_shape_key(bpy.data.objects["Rig skin"])
        c.drive(smile, "value", "x", x=(rig, 'pose.bones["b1"].rotation_quaternion[1]'))
    moves, hero = export(meshes=False), export(clips="none")
    assert [mesh.vertex_count for mesh in moves.meshes] == [0] * with_face
    assert not (moves.materials or moves.skins or moves.lights or len(moves.world_triangles()))
    for frame in (1, 4.5, 11):
        c.go_to(frame)
        triangles = hero.world_triangles(hero.pose(moves.clip("RigAction"), (frame - 1) / 24))
        assert c.distance(triangles.reshape(-1, 3), c.blender_points()) < c.TOLERANCE

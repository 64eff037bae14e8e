"""Blender plays only what curves cannot tell, and the two kinds of track make one clip."""

import bpy
import numpy as np
import pytest

import southpaw
from support import clips as c
from support import scenes


@pytest.fixture
def plays(tmp_path):
    """Whether an export makes the scene of copies."""

    def run(**options):
        path, counts = tmp_path / "probe.paw", set()
        southpaw.export(path, progress=lambda *_: counts.add(len(bpy.data.scenes)), **options)
        return len(counts) > 1

    return run


def slider(rig, shape, space="LOCAL_SPACE", kind="AVERAGE"):
    """Drives the shape key by the X location of bone b1."""
    curve = shape.driver_add("value")
    curve.driver.type, curve.driver.expression = kind, "var"
    variable = curve.driver.variables.new()
    variable.type, target = "TRANSFORMS", variable.targets[0]
    target.id, target.bone_target = rig, "b1"
    target.transform_type, target.transform_space = "LOC_X", space
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    return curve


@pytest.mark.parametrize("keys", [[], [(0, 0), (0.2, 0.9), (0.5, 1.4)]])
@pytest.mark.parametrize("space", ["LOCAL_SPACE", "TRANSFORM_SPACE", "WORLD_SPACE"])
def test_a_shape_key_on_a_slider(scene, export, plays, space, keys):
    rig, shape = c.arm(2), c.with_shape_key(scenes.solid())
    curve = slider(rig, shape, space, "AVERAGE" if keys else "SCRIPTED")
    for point in keys:
        curve.keyframe_points.insert(*point)
    c.swing(rig.pose.bones[0])
    c.key(rig.pose.bones[1], "location", {1: (-0.2, 0, 0), 6: (0.4, 0.1, 0), 11: (0.1, 0, 0)})
    assert plays() == (space == "WORLD_SPACE")
    c.assert_plays(export(), "RigAction", 1, 11, step=0.13)


def test_a_slider_with_a_limit_and_one_that_another_clip_keys(scene, export, plays):
    rig, shape = c.arm(2), c.with_shape_key(scenes.solid())
    slider(rig, shape)
    c.new_action(rig, "Turn")
    c.swing(rig.pose.bones[0])
    c.push_down(rig)
    c.new_action(rig, "Slide")
    c.key(rig.pose.bones[1], "location", {1: (0.6, 0, 0), 11: (0.1, 0, 0)})
    c.go_to(1)
    free = export()
    c.constrain(rig.pose.bones[1], "LIMIT_LOCATION", use_max_x=True, max_x=0.3, owner_space="LOCAL")
    assert plays()
    limited = export()
    for name, file in (("Slide", limited), ("Turn", limited), ("Turn", free)):
        c.play(rig, name)
        c.unpose(rig)
        c.assert_plays(file, name, 1, 11)


@pytest.mark.parametrize(("count", "tail"), [(1, True), (2, True), (1, False), (0, True)])
def test_the_bones_around_an_ik_chain(scene, export, count, tail):
    rig, target = c.arm(5), scenes.add("Target", location=(0.5, 0.2, 0.9))
    c.constrain(rig.pose.bones[3], "IK", target=target, chain_count=count, use_tail=tail)
    for bone in rig.pose.bones:
        c.swing(bone, turn=(1, 0.1, 0.05, 0))
    c.assert_plays(export(), "RigAction", 1, 11, step=11)


def test_ik_without_a_target_is_exact_between_frames(scene, export, plays):
    rig = c.arm(3)
    c.constrain(rig.pose.bones[2], "IK")
    for bone in rig.pose.bones:
        c.swing(bone)
    assert not plays()
    c.assert_plays(export(), "RigAction", 1, 11)


def test_one_driven_bone_among_keyed_ones(scene, export):
    rig = c.arm(3)
    for bone in rig.pose.bones:
        c.swing(bone)
    c.drive(rig.pose.bones[1], "location", "frame / 50", 0)
    c.assert_plays(export(), "RigAction", 1, 11)


def test_a_keyed_prop_on_a_bone_and_keys_that_move_nothing(scene, export, plays):
    rig = c.arm(2)
    hat = scenes.solid("Hat", parent=rig, parent_type="BONE", parent_bone="b1", scale=(0.1,) * 3)
    if hasattr(hat, "parent_bone_head_tail_factor"):
        hat.parent_bone_head_tail_factor = 0.4
    rig.pose.bones[1].rotation_quaternion = (0.8, 0.6, 0, 0)
    c.key(hat, "location", {1: (0, 0, 0), 11: (0.2, 0, 0.1)})
    c.key(hat, "rotation_quaternion", {1: (1, 0, 0, 0), 11: (0, 1, 0, 0)})
    c.key(hat, "color", {1: (0, 0, 0, 0), 11: (1, 1, 1, 1)})
    assert not plays()
    c.assert_plays(export(), "HatAction", 1, 11)


@pytest.mark.parametrize("driven", [False, True])
@pytest.mark.parametrize("kind", ["SUN", "POINT"])
def test_colours_and_lenses_stop_at_their_limits(scene, export, plays, kind, driven):
    light, camera = bpy.data.lights.new("Lamp", kind), bpy.data.cameras.new("Camera")
    scenes.add("Lamp", light), scenes.add("Camera", camera)
    camera.type = "ORTHO" if kind == "SUN" else "PERSP"
    lens = "ortho_scale" if kind == "SUN" else "lens"
    c.key(light, "color", {1: (1, 0.5, 0), 9: (0, 0.5, 1)})
    c.key(light, "energy", {1: 3, 9: 5})
    c.key(camera, lens, {1: 9, 9: 2})
    for data in (light, camera):
        c.curves(data)[0].keyframe_points[1].co_ui.y = -3
    if driven:
        c.drive(light, "energy", "frame")
        c.drive(camera, lens, "4 - frame")
    assert plays() == driven
    scene.frame_end = 9
    file = export(clips="scene", scale=2)
    lamp, eye = file.node("Lamp").index, file.node("Camera").index
    for frame in np.arange(1, 9, 0.625):
        c.go_to(frame)
        pose = file.pose(scene.name, (frame - 1) / 24)
        expected = camera.ortho_scale * 2 if kind == "SUN" else camera.lens
        assert pose.lens[eye] == pytest.approx(expected, abs=2e-3)
        assert pose.power[lamp] == pytest.approx(light.energy * (kind == "SUN" or 4), abs=4e-3)
        assert pose.color[lamp] == pytest.approx(light.color[:], abs=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"blend_type": "ADD"},
        {"blend_out": 4},
        {"use_reverse": True},
        {"use_animated_influence": True, "influence": 0.5},
    ],
)
def test_only_a_strip_that_changes_nothing_is_read_from_its_curves(scene, export, plays, settings):
    rig = c.arm(2)
    c.swing(rig.pose.bones[0])
    c.key(rig.pose.bones[1], "scale", {1: (1, 1, 1), 7: (1.2, 1, 0.8)})
    strip = c.push_down(rig).strips[0]
    for name, value in settings.items():
        setattr(strip, name, value)
    assert plays(clips="nla") == bool(settings)
    c.assert_plays(export(clips="nla"), "RigAction", 1, 11)


def test_a_strip_that_ends_early_or_keys_part_of_a_quaternion(scene, export):
    short, turned = scenes.solid("Short"), scenes.solid("Turned", rotation_mode="QUATERNION")
    c.key(short, "location", {1: (0, 0, 0), 11: (1, 2, 0)})
    c.key(turned, "rotation_quaternion", {1: (1, 0, 0, 0), 11: (0.5, 0.5, 0.5, 0.5)})
    c.curves(turned).remove(c.curves(turned)[2])
    for owner in (turned, short):
        track = c.push_down(owner)
        track.name = "Both"
    track.strips[0].action_frame_end = 6
    c.assert_plays(export(clips="nla"), "Both", 1, 11)


def test_many_clips_of_every_size_keep_apart(scene, export):
    rig, lengths = c.arm(6), [3, 4000, 1, 7, 2500, 12]
    for number, length in enumerate(lengths):
        c.new_action(rig, str(number))
        for bone in rig.pose.bones[number % 3 :]:
            c.swing(bone, (number, number + length), (1, 0.1 * number, 0.2, 0))
        c.push_down(rig)
    file = export()
    for number, length in enumerate(lengths):
        c.play(rig, str(number))
        c.unpose(rig)
        c.assert_plays(file, str(number), number, number + length, step=length / 7.3)


def test_bones_that_one_played_action_holds_at_rest_and_another_moves(scene, export):
    rig = c.arm(7)
    c.constrain(rig.pose.bones[6], "COPY_ROTATION", target=rig, subtarget="b0", influence=0.5)
    for name, mover in (("Bend", 1), ("Nod", 0)):
        c.new_action(rig, name)
        c.unpose(rig)
        for bone in rig.pose.bones:
            for path in ("location", "rotation_quaternion", "scale"):
                bone.keyframe_insert(path, frame=1)
        c.swing(rig.pose.bones[mover])
        c.push_down(rig)
    c.go_to(6)
    file = export()
    assert len(bpy.data.actions) == 2
    for name in ("Bend", "Nod"):
        c.play(rig, name)
        c.assert_plays(file, name, 1, 11, step=2.3)


def test_a_thigh_is_read_from_its_curves_despite_a_stretched_rest_matrix(scene, export, plays):
    """Blender's rounding stretches it by an amount that goes by chance with the lean."""
    leans = np.linspace(0.112, 0.12, 41)
    thighs = {f"Thigh{lean}": ((0.1, 0, 1), (0.1 + lean, 0.003, 0), "Hips") for lean in leans}
    rig = scenes.rig({"Hips": ((0, 0, 1), (0, 0, 1.8), ""), **thighs})
    lengths = np.linalg.svd([bone.matrix for bone in rig.data.bones], compute_uv=False)
    assert np.ptp(lengths, axis=1).max() > 2e-5
    c.skin(rig)
    for bone in rig.pose.bones:
        c.swing(bone)
    assert not plays()
    c.assert_plays(export(), "RigAction", 1, 11, step=1.7)


def test_many_constrained_bones_with_a_limit_between_frames(scene, export):
    """Smooth gaps between played frames are interpolated, which must not round off the limit."""
    rig = scenes.rig({f"b{n}": ((n / 25, 0, 0), (n / 25, 0, 1), "") for n in range(45)})
    c.skin(rig)
    c.key(driver := scenes.add("Driver"), "rotation_euler", {1: (0, 0, 0), 25: (3, 0.4, 0)})
    for bone in rig.pose.bones:
        c.constrain(bone, "COPY_ROTATION", target=driver)
    c.constrain(rig.pose.bones[0], "LIMIT_ROTATION", use_limit_x=True, max_x=1.6)
    c.assert_plays(export(), "DriverAction", 1, 25, step=0.77)


@pytest.mark.parametrize("reader", [None, "object", "driver"])
def test_a_played_bone_keeps_the_curves_that_reach_it(scene, export, reader):
    """The rig has so many curves that those of the bones past the played one are muted."""
    rig = c.arm(10)
    bones = rig.pose.bones
    bones[2].bone.use_inherit_rotation = False
    for bone in bones:
        c.swing(bone, turn=(0.98, 0.15, 0.03, 0.1))
        c.key(bone, "location", {1: (0, 0, 0), 11: (0.02, 0.01, 0.03)})
        c.key(bone, "scale", {1: (1, 1, 1), 11: (1.03, 1.03, 1.03)})
    if reader == "object":
        c.constrain(scenes.solid(), "COPY_LOCATION", target=rig, subtarget="b9")
    elif reader == "driver":
        c.drive(rig, "location", "x", 0, x=(rig, 'pose.bones["b9"].location[0]'))
    c.assert_plays(export(), "RigAction", 1, 11)

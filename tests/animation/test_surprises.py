"""Keys and drivers whose effect cannot be read from their curves alone."""

import math

import numpy as np
import pytest

from support import clips as c
from support import scenes

MOVE = {1: (0, 0, 0), 6: (1, 0.5, 0), 11: (0.3, 1, 1)}


@pytest.mark.parametrize("mode_first", [False, True])
@pytest.mark.parametrize("on_bone", [False, True])
def test_a_keyed_rotation_mode(scene, export, monkeypatch, on_bone, mode_first):
    holder = c.arm(2).pose.bones[0] if on_bone else scenes.solid()
    steps = [
        lambda: c.key(holder, "rotation_euler", {1: (0, 0, 0), 11: (1, 0.5, 2)}),
        lambda: c.swing(holder),
        lambda: c.key(holder, "rotation_mode", {1: "XYZ", 4: "QUATERNION", 8: "ZYX"}, "CONSTANT"),
    ]
    for step in steps[::-1] if mode_first else steps:
        step()
    c.go_to(1)
    file = export()
    assert not export.report.warnings
    go_to = c.go_to  # Blender shows such a frame rightly only once it has evaluated it twice.
    monkeypatch.setattr(c, "go_to", lambda frame: (go_to(frame), go_to(frame)))
    c.assert_plays(file, file.clips[0].name, 1, 11)


@pytest.mark.parametrize("interpolation", ["CONSTANT", "LINEAR"])
def test_a_keyed_slider_range(scene, export, interpolation):
    shape = c.with_shape_key(scenes.solid())
    c.key(shape, "value", {1: 0, 11: 1})
    c.key(shape, "slider_max", {1: 1, 5: 0.2, 9: 1}, interpolation)
    file = export()
    assert not export.report.warnings
    for frame in np.arange(1, 11, 0.25).tolist():
        expected = min(curve.evaluate(frame) for curve in c.curves(shape.id_data))
        weights = file.pose(file.clips[0], (frame - 1) / 24).weights
        assert weights == pytest.approx([expected], abs=2e-4)


@pytest.mark.parametrize("mode", ["actions", "scene"])
@pytest.mark.parametrize("path", ["frame_float", "frame_current_final", "frame_current"])
def test_a_driver_that_reads_the_frame_from_the_scene(scene, export, path, mode):
    c.drive(scenes.solid(), "location", "time / 10", 0, time=(scene, path))
    scene.frame_end = 11
    file = export(clips=mode)
    for frame in (1, 2.5, 6, 10.25, 11):
        expected = math.floor(frame) if path == "frame_current" else frame
        place = file.pose(scene.name, (frame - 1) / 24).translation[0]
        assert place[0] == pytest.approx(expected / 10, abs=c.TOLERANCE)


@pytest.mark.parametrize(
    "path",
    [
        'objects["Lever"].location.x',
        "objects[0].location[0]",
        'view_layers[0].objects["Lever"].location.x',
        'collection.objects["Lever"].location.x',
    ],
)
@pytest.mark.parametrize("mode", ["actions", "scene"])
def test_a_driver_whose_path_leads_through_the_scene(scene, export, path, mode):
    c.key(lever := scenes.add("Lever"), "location", MOVE)
    target = c.drive(scenes.solid(), "location", "x", 0, x=(scene, path)).variables[0].targets[0]
    scene.frame_end = 11
    file = export(clips=mode)
    target.id_type, target.id, target.data_path = "OBJECT", lever, "location.x"
    c.assert_plays(file, file.clips[0].name, 1, 11)


@pytest.mark.parametrize("mode", ["nla", "scene"])
@pytest.mark.parametrize("muted", [False, True])
def test_a_strip_in_tweak_mode(scene, export, muted, mode):
    owner = scenes.solid()
    c.key(owner, "location", MOVE, "CONSTANT")
    tweaked = c.push_down(owner, start=3)
    tweaked.strips[0].scale, tweaked.mute = 0.7, muted
    c.key(owner, "scale", {1: (1, 1, 1), 9: (2, 1, 1)})
    c.push_down(owner)
    c.key(owner, "rotation_euler", {1: (0, 0, 0), 9: (0, 0, 1)})
    animation = owner.animation_data
    for track in animation.nla_tracks:
        track.strips[0].select = track == tweaked
    animation.nla_tracks.active = tweaked
    animation.use_tweak_mode = True
    scene.frame_end = 12
    file = export(clips=mode)
    assert animation.use_tweak_mode
    if mode == "scene":
        c.assert_plays(file, scene.name, 1, 12)
    else:
        animation.use_tweak_mode, animation.action = False, None
        for track in animation.nla_tracks:
            track.mute = track != tweaked
        c.assert_plays(file, tweaked.name, 3, 10)


@pytest.mark.parametrize("played", [False, True])
@pytest.mark.parametrize("turns_a_frame", [0.7, 1, 2])
def test_a_spin_that_goes_on_past_its_keys(scene, export, played, turns_a_frame):
    wheel = scenes.solid(scale=(0.6,) * 3, delta_location=(played, 0, 0))
    c.key(wheel, "rotation_euler", {1: (0, 0, 0), 2: (0, 0, math.tau * turns_a_frame)}, "LINEAR")
    c.curves(wheel)[2].extrapolation = "LINEAR"
    scene.frame_end = 12
    file = export(clips="scene")
    assert not export.report.warnings
    for frame in (2.3, 5.5, 11.8):
        c.go_to(frame)
        points = file.world_triangles(scene.name, (frame - 1) / 24).reshape(-1, 3)
        assert c.distance(points, c.blender_points()) < 2 * c.TOLERANCE


@pytest.mark.parametrize("first_path", ["pass_index", "hide_render"])
def test_a_curve_that_a_script_gave_another_path(scene, export, first_path):
    owner = scenes.solid()
    c.key(owner, first_path, {1: 0, 11: 1})
    curve = c.curves(owner)[0]
    curve.keyframe_points[1].co_ui.y = 3
    curve.data_path, owner.hide_render = "location", False
    c.assert_plays(export(), "SolidAction", 1, 11)


@pytest.mark.parametrize("snap", [3.3, 5.55, 7.8])
def test_an_ik_chain_that_snaps_straight_between_frames(scene, export, snap):
    rig, target = c.arm(2, length=2), scenes.add("Target")
    c.constrain(rig.pose.bones[1], "IK", target=target, use_stretch=False)
    heights = {frame: (0.05, 0, 2 + (frame - snap) / 30) for frame in (1, 11)}
    c.key(target, "location", heights, "LINEAR")
    c.assert_plays(export(), "TargetAction", 1, 11, step=0.11, tolerance=20 * c.TOLERANCE)

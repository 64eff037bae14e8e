"""Animation that the file cannot hold is named, once; nothing else is."""

import bpy
import pytest

from support import clips as c
from support import scenes

MOVE = {1: (0, 0, 0), 9: (1, 0, 0)}


def cloth(owner):
    owner.modifiers.new("Cape", "CLOTH")
    return "Solid", "Cape"


def particles(owner):
    owner.modifiers.new("Sparks", "PARTICLE_SYSTEM")
    return "Solid", "Sparks"


def camera_shift(_):
    c.key(scenes.add("Eye", bpy.data.cameras.new("Optics")).data, "shift_x", {1: 0, 9: 1})
    return "Eye", "shift_x"


def scattered_flicker(owner):
    lamp = scenes.add("Lamp", bpy.data.lights.new("Bulb", "POINT"))
    c.key(lamp.data, "energy", {1: 1, 9: 20})
    scenes.scatter(owner, lamp)
    return "Solid", "energy of its scattered lights"


def spot_size(_):
    c.key(scenes.add("Lamp", bpy.data.lights.new("Bulb", "SPOT")).data, "spot_size", {1: 1, 9: 2})
    return "Lamp", "spot_size"


def nested_property(owner):
    owner["stats"] = {"health": 0.0}
    c.key(owner, "location", MOVE)
    c.curves(owner)[0].data_path = '["stats"]["health"]'
    return "Solid", "health"


def homeless_action(owner):
    c.key(owner, "location", MOVE)
    owner.animation_data_clear()
    return "SolidAction", "fits no rig"


def half_of_the_bones(_):
    rig = c.arm(1)
    c.swing(rig.pose.bones[0])
    c.curves(rig).new('pose.bones["gone"].location').keyframe_points.insert(1, 1)
    rig.animation_data_clear()
    return "RigAction", "fits no rig"


@pytest.mark.parametrize(
    "build",
    [
        cloth,
        particles,
        camera_shift,
        spot_size,
        nested_property,
        scattered_flicker,
        homeless_action,
        half_of_the_bones,
    ],
)
def test_one_warning_names_it(scene, export, build):
    def lost(**options):
        export(**options)
        return [
            warning for warning in export.report.warnings if warning.code == "unsupported_animation"
        ]

    subject, cause = build(scenes.solid())
    (warning,) = lost()
    assert warning.subject == subject
    assert cause in warning.message
    assert not lost(clips="none")


def test_what_rides_on_a_simulated_surface_is_named_too(scene, export):
    cloth(cape := scenes.solid("Cape"))
    scenes.solid("Button", parent=cape, parent_type="VERTEX")
    scenes.solid("Hanger", parent=cape)
    export()
    assert scenes.codes(export.report) == [
        ("unsupported_animation", name) for name in ("Cape", "Button")
    ]


def test_an_active_action_is_in_no_nla_clip(scene, export):
    c.key(scenes.solid(), "location", MOVE)
    assert not export(clips="nla").clips
    assert scenes.codes(export.report) == [("unsupported_animation", "SolidAction")]


def test_what_only_rides_along_or_stands_still_is_not_named(scene, export):
    cart = scenes.add("Cart")
    wheel = scenes.solid("Wheel", parent=cart)
    mirror = wheel.modifiers.new("Mirror", "MIRROR")
    mirror.mirror_object = scenes.add("Middle", parent=cart, location=(2, 0, 0))
    cart["merge"] = 0.001
    c.drive(mirror, "merge_threshold", "a", a=(cart, '["merge"]'))
    c.key(cart, "location", MOVE)
    c.key(cart, '["spin"]', {1: 0.0, 9: 1.0})
    c.drive(wheel, "scale", "1 + a * 0", 0, a=(cart, '["merge"]'))
    c.drive(scenes.solid("Fan"), "rotation_euler", "a", 0, a=(cart, '["spin"]'))
    c.key(bpy.data.materials.new("Unused"), "roughness", {1: 0, 9: 1})
    c.assert_plays(export(), "CartAction", 1, 9)
    assert not export.report.warnings


def test_the_corners_of_a_path_are_no_noise(scene, export):
    bpy.ops.curve.primitive_bezier_circle_add(radius=30)
    path, cart = bpy.context.object, scenes.solid()
    path.data.resolution_u, path.data.path_duration = 32, 100
    c.key(path.data, "eval_time", {1: 0, 101: 100}, "LINEAR")
    follow = cart.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow = path, True
    file = export()
    assert not export.report.warnings
    c.assert_plays(file, file.clips[0].name, 1, 101, tolerance=2e-4)


def test_noise_too_fine_to_follow_is_exact_on_frames(scene, export):
    cube = scenes.solid()
    c.key(cube, "location", {1: (0, 0, 0), 30: (1, 0, 0)})
    c.curves(cube)[2].modifiers.new("NOISE").scale = 0.003
    file = export()
    assert scenes.codes(export.report) == [("approximate_clip", "SolidAction")]
    c.assert_plays(file, "SolidAction", 1, 30, step=1)

"""Animation that the file cannot hold is named, once; nothing else is."""

import bpy
import pytest

from support import clips as c
from support import scenes

MOVE = {1: (0, 0, 0), 9: (1, 0, 0)}


def material(owner):
    owner.data.materials.append(paint := bpy.data.materials.new("Paint"))
    if bpy.app.version < (5, 0):
        paint.use_nodes = True
    roughness = paint.node_tree.nodes["Principled BSDF"].inputs["Roughness"]
    c.key(roughness, "default_value", {1: 0, 9: 1})
    return "Paint", "Roughness"


def modifier_input(owner):
    bevel = owner.modifiers.new("Bevel", "BEVEL")
    c.key(bevel, "width", {1: 0.1, 9: 0.2})
    c.key(bevel, "profile", {1: 0.1, 9: 0.2})
    return "Solid", "Bevel"


def driven_modifier(owner):
    c.key(lever := scenes.add("Lever"), "location", MOVE)
    c.drive(owner.modifiers.new("Thick", "SOLIDIFY"), "thickness", "x", x=(lever, "location[0]"))
    return "Solid", "Thick"


def hook(owner):
    owner.modifiers.new("Hook", "HOOK").object = handle = scenes.add("Handle")
    c.key(handle, "location", MOVE)
    return "Solid", "Hook"


def lattice(owner):
    cage = scenes.add("Cage", bpy.data.lattices.new("Cage"))
    owner.modifiers.new("Squash", "LATTICE").object = cage
    c.key(c.with_shape_key(cage), "value", {1: 0, 9: 1})
    return "Solid", "Squash"


def lattice_parent(owner):
    owner.parent = cage = scenes.add("Cage", bpy.data.lattices.new("Cage"))
    owner.parent_type = "LATTICE"
    c.key(c.with_shape_key(cage), "value", {1: 0, 9: 1})
    return "Solid", "lattice"


def cloth(owner):
    owner.modifiers.new("Cape", "CLOTH")
    return "Solid", "Cape"


def particles(owner):
    owner.modifiers.new("Sparks", "PARTICLE_SYSTEM")
    return "Solid", "Sparks"


def hair(owner):
    owner.modifiers.new("Armature", "ARMATURE").object = rig = c.arm(1)
    owner.vertex_groups.new(name="b0").add(range(4), 1, "REPLACE")
    c.swing(rig.pose.bones[0])
    settings = owner.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.render_type, settings.count = "HAIR", "OBJECT", 3
    settings.instance_object = scenes.solid("Tuft")
    return "Solid", "instances"


def scene_time(owner):
    seconds = ("GeometryNodeInputSceneTime", {}, "Seconds")
    scenes.geometry_nodes(owner, ("GeometryNodeSetPosition", {"Offset": seconds}))
    return "Solid", "Nodes"


def scattered_source(owner):
    scenes.scatter(owner, source := scenes.solid("Leaf"))
    c.key(c.with_shape_key(source), "value", {1: 0, 9: 1})
    return "Solid", "Leaf"


def scattered_rig(owner):
    crowd = scenes.collection("Crowd", parent=False)
    rig = c.arm(1)
    for each in (rig, *rig.children):
        crowd.objects.link(each)
        bpy.context.scene.collection.objects.unlink(each)
    scenes.scatter(owner, crowd)
    c.swing(rig.pose.bones[0])
    return "Solid", "Rig skin"


def metaballs(_):
    for _ in range(2):
        bpy.ops.object.metaball_add()
    c.key(bpy.context.object, "location", MOVE)
    return "Mball", "metaballs"


def absolute_keys(owner):
    keys = c.with_shape_key(owner).id_data
    keys.use_relative = False
    c.key(keys, "eval_time", {1: 0, 9: 10})
    return "Solid", "eval_time"


def camera_shift(_):
    c.key(scenes.add("Eye", bpy.data.cameras.new("Optics")).data, "shift_x", {1: 0, 9: 1})
    return "Eye", "shift_x"


def spot_size(_):
    c.key(scenes.add("Lamp", bpy.data.lights.new("Bulb", "SPOT")).data, "spot_size", {1: 1, 9: 2})
    return "Lamp", "spot_size"


def custom_property(owner):
    c.key(owner, '["health"]', {1: 0.0, 9: 1.0})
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


def driver_of_time(owner):
    c.drive(owner, "location", "frame", 0)
    return "Solid", 'clips="scene"'


def rigid_body(owner):
    bpy.context.view_layer.objects.active = owner
    bpy.ops.rigidbody.object_add()
    return "Solid", 'clips="scene"'


def thrown_body(owner):
    expected = rigid_body(owner)
    c.key(owner.rigid_body, "kinematic", {9: False, 1: True}, "CONSTANT")
    return expected


@pytest.mark.parametrize(
    "build",
    [
        *(material, modifier_input, driven_modifier, hook, lattice, cloth, particles, scene_time),
        *(hair, lattice_parent, thrown_body),
        *(scattered_source, scattered_rig, absolute_keys, camera_shift, spot_size, custom_property),
        *(metaballs, homeless_action, half_of_the_bones, driver_of_time, rigid_body),
    ],
)
def test_one_warning_names_it(scene, export, build):
    def lost(**options):
        export(**options)
        return [each for each in export.report.warnings if each.code == "unsupported_animation"]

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
    assert scenes.codes(export.report) == [("unsupported_animation", e) for e in ("Cape", "Button")]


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


def test_noise_too_fine_to_follow_is_exact_on_frames(scene, export):
    cube = scenes.solid()
    c.key(cube, "location", {1: (0, 0, 0), 30: (1, 0, 0)})
    c.curves(cube)[2].modifiers.new("NOISE").scale = 0.003
    file = export()
    assert scenes.codes(export.report) == [("approximate_clip", "SolidAction")]
    c.assert_plays(file, "SolidAction", 1, 30, step=1)

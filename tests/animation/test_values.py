"""Material inputs, the world's colour and custom properties become value tracks."""

import bpy
import numpy as np
import pytest

from support import clips as c
from support import scenes

FRAMES = (1, 2.5, 4, 6.75, 9)


@pytest.fixture
def paint(scene):
    paint = bpy.data.materials.new("Paint")
    if bpy.app.version < (5, 0):
        paint.use_nodes = True
    scenes.solid().data.materials.append(paint)
    return paint


def socket(material, name):
    return material.node_tree.nodes["Principled BSDF"].inputs[name]


def assert_follows(file, clip, owner, name, read):
    """The value is what `read` gives in Blender on each frame, and that does change."""
    expected = []
    for frame in FRAMES:
        c.go_to(frame)
        expected.append(np.array(read(), float))
        found = file.pose(clip, (frame - 1) / 24).value(owner, name)
        assert np.ravel(found) == pytest.approx(
            expected[-1].ravel(), abs=2e-4 * np.max([1, *expected[-1].ravel()])
        )
    assert np.ptp(expected, axis=0).max() > 0.1


@pytest.mark.parametrize("mode", ["actions", "scene"])
def test_keyed_material_inputs(paint, export, mode):
    roughness, color = socket(paint, "Roughness"), socket(paint, "Base Color")
    c.key(roughness, "default_value", {1: 0, 9: 1})
    c.key(color, "default_value", {1: (1, 0, 0, 1), 9: (0, 0.5, 1, 1)}, "LINEAR")
    file = export(clips=mode)
    (clip,), (material,) = file.clips, file.node("Solid").materials
    assert not export.report.warnings
    assert {track.name for track in clip.value_tracks} == {"roughness", "base_color"}
    assert_follows(file, clip, material, "roughness", lambda: roughness.default_value)
    assert_follows(file, clip, material, "base_color", lambda: color.default_value[:3])


def test_an_input_that_an_object_drives_through_a_node_group(paint, export):
    group = bpy.data.node_groups.new("Dial", "ShaderNodeTree")
    group.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketFloat")
    value = group.nodes.new("ShaderNodeValue").outputs[0]
    group.links.new(value, group.nodes.new("NodeGroupOutput").inputs[0])
    dial = paint.node_tree.nodes.new("ShaderNodeGroup")
    dial.node_tree = group
    paint.node_tree.links.new(dial.outputs[0], socket(paint, "Metallic"))
    c.key(lever := scenes.add("Lever"), "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    c.drive(value, "default_value", "x * x", x=(lever, "location[0]"))
    file = export()
    (material,) = file.node("Solid").materials
    assert_follows(file, "LeverAction", material, "metallic", lambda: lever.location.x**2)


def test_uvs_that_scroll_with_the_frame_get_a_clip_of_the_timeline(paint, scene, export):
    tree = paint.node_tree
    bpy.data.objects["Solid"].data.uv_layers.new()
    image, mapping = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeMapping")
    image.image = bpy.data.images.new("Water", 4, 4)
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["UV"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], image.inputs[0])
    tree.links.new(image.outputs[0], socket(paint, "Base Color"))
    c.drive(mapping.inputs["Location"], "default_value", "frame / 10", 0)
    scene.frame_end = 9
    file = export()
    (material,) = file.node("Solid").materials
    assert_follows(
        file,
        scene.name,
        material,
        "base_color_transform",
        lambda: [1, 0, 0, 1, scene.frame_float / 10, 0],
    )


def test_the_colour_of_the_world(scene, export):
    scene.world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    color, strength = scene.world.node_tree.nodes["Background"].inputs[:2]
    c.key(strength, "default_value", {1: 0, 9: 8})
    file = export()
    assert_follows(
        file,
        file.clips[0],
        file,
        "world_color",
        lambda: np.multiply(color.default_value[:3], strength.default_value),
    )


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("object", {1: [0.0, 1.0], 9: [2.0, -1.0]}),
        ("bone", {1: False, 4: True}),
        ("light", {1: 0, 9: 3}),
        *((kind, {1: 0.0, 9: 30.0}) for kind in ("mesh", "material", "camera", "scene")),
    ],
)
def test_custom_properties(paint, scene, export, kind, keys):
    rig, lamp = c.arm(1), scenes.add("Lamp", bpy.data.lights.new("Lamp", "SUN"))
    eye = [scenes.add(name, bpy.data.cameras.new(name)) for name in ("Crane", "Eye")][1]
    holder, find_owner = {
        "camera": (eye.data, lambda: file.node("Eye").camera),
        "object": (rig, lambda: file.node("Rig")),
        "bone": (rig.pose.bones[0], lambda: file.node("b0")),
        "light": (lamp.data, lambda: file.node("Lamp").light),
        "mesh": (bpy.data.meshes["Solid"], lambda: file.node("Solid").mesh),
        "material": (paint, lambda: file.node("Solid").materials[0]),
        "scene": (scene, lambda: file),
    }[kind]
    for frame, value in keys.items():
        holder["planted"] = value
        holder.keyframe_insert('["planted"]', frame=frame)
    file = export()
    assert not export.report.warnings
    assert_follows(file, file.clips[0], find_owner(), "planted", lambda: holder["planted"])
    alone = export(meshes=False).clips[0]
    assert_follows(file, alone, find_owner(), "planted", lambda: holder["planted"])


def test_a_property_of_an_object_that_is_disabled_in_viewports(scene, export):
    c.key(dial := scenes.add("Dial"), '["heat"]', {1: 0.0, 9: 1.0})
    dial.hide_viewport = True
    bpy.context.view_layer.update()
    file = export()
    dial.hide_viewport = False
    assert_follows(file, "DialAction", file.node("Dial"), "heat", lambda: dial["heat"])


def test_a_property_that_is_keyed_at_its_own_value_has_no_track(scene, export):
    c.key(scenes.solid(), '["switch"]', {1: 1.0, 9: 1.0})
    assert not export().clips[0].value_tracks

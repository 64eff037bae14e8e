"""The preview's materials and lights, against Cycles."""

import bpy
import numpy as np
import pytest

from proof import cycles

pytestmark = [pytest.mark.host, pytest.mark.slow]

CELL = 32
"""Pixels to a metre."""


def look_down(scene, width):
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", width
    camera.location, scene.camera = ((width - 1) / 2, 0, 5), camera
    scene.collection.objects.link(camera)
    # A file without any light would be given one.
    scene.collection.objects.link(bpy.data.objects.new("Dark", bpy.data.lights.new("Dark", "SUN")))
    bpy.data.lights["Dark"].energy = 0
    scene.render.resolution_x, scene.render.resolution_y = width * CELL, CELL
    return width * CELL, CELL


class Swatch:
    """A square, one metre wide, whose material does not reflect."""

    def __init__(self, x, z=0.0):
        bpy.ops.mesh.primitive_plane_add(size=1, location=(x, 0, z))
        self.mesh, material = bpy.context.object.data, bpy.data.materials.new("Swatch")
        self.mesh.materials.append(material)
        self.tree, self.inputs = (
            material.node_tree,
            material.node_tree.nodes["Principled BSDF"].inputs,
        )
        self.inputs["Base Color"].default_value = (0, 0, 0, 1)
        self.inputs["Emission Strength"].default_value = 1

    def node(self, kind, source=None, **settings):
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        if source:
            self.tree.links.new(source.outputs[0], node.inputs[0])
        return node

    def feed(self, name, node, output=0):
        self.tree.links.new(node.outputs[output], self.inputs[name])
        return self


def quarters(scale=1.0, **settings):
    """Four colours, the last of them transparent."""
    colors = np.array(
        [[(1, 0.1, 0.1, 1), (0.1, 0.8, 0.1, 1)], [(0.2, 0.2, 1, 1), (0.5, 0.5, 0, 0)]]
    )
    image = bpy.data.images.new("Quarters", 32, 32, alpha=True, **settings)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels = (colors * (scale, scale, scale, 1)).repeat(16, 0).repeat(16, 1).ravel()
    image.pack()
    return image


def wrapped(extension):
    def build(swatch):
        mapping = swatch.node("Mapping", swatch.node("UVMap"))
        mapping.inputs["Location"].default_value = (-0.5, 0.25, 0)
        mapping.inputs["Scale"].default_value = (2, 1, 1)
        texture = swatch.node("TexImage", mapping, image=quarters(), extension=extension)
        swatch.feed("Emission Color", texture)

    return build


def second_uv_set(swatch):
    swatch.mesh.uv_layers.new(name="Turned").uv.foreach_set("vector", [1, 0, 1, 1, 0, 1, 0, 0])
    uvs = swatch.node("UVMap", uv_map="Turned")
    swatch.feed("Emission Color", swatch.node("TexImage", uvs, image=quarters()))
    cutout = swatch.node("TexImage", image=quarters(), interpolation="Closest")
    rounded = swatch.node("Math", operation="ROUND")
    swatch.tree.links.new(cutout.outputs["Alpha"], rounded.inputs[0])
    swatch.feed("Alpha", rounded)


def one_channel(swatch):
    texture = swatch.node("TexImage", image=quarters(is_data=True))
    swatch.feed("Emission Color", swatch.node("SeparateColor", texture), "Green")


def beyond_white(swatch):
    swatch.feed("Emission Color", swatch.node("TexImage", image=quarters(4, float_buffer=True)))
    swatch.inputs["Emission Strength"].default_value = 0.2


TEXTURES = [
    *map(wrapped, ("REPEAT", "EXTEND", "MIRROR", "CLIP")),
    second_uv_set,
    one_channel,
    beyond_white,
]


@pytest.mark.parametrize("textures", ["source", "ktx2"])
@pytest.mark.parametrize("target", ["opengl", "gles", "webgpu"])
def test_textures_are_sampled_as_in_cycles(scene, picture, tmp_path, target, textures):
    size = look_down(scene, len(TEXTURES))
    for x, build in enumerate(TEXTURES):
        build(Swatch(x))
    drawn = picture({"textures": textures}, target=target, size=size)
    expected = cycles.srgb(cycles.render(scene, tmp_path / "cycles.exr")[..., :3])
    centres = np.s_[4::8, 4::8]
    np.testing.assert_allclose(drawn[centres], expected[centres], atol=0.02)


@pytest.mark.parametrize("target", ["opengl", "webgpu"])
def test_blended_surfaces_are_drawn_from_far_to_near(scene, picture, target):
    size = look_down(scene, 1)
    for z, color, alpha in (2, (1, 0, 0), 0.5), (0, (0, 0, 1), 1), (1, (0, 1, 0), 0.25):
        inputs = Swatch(0, z).inputs
        inputs["Emission Color"].default_value, inputs["Alpha"].default_value = (*color, 1), alpha
    expected = cycles.srgb(np.array([0.5, 0.5 * 0.25, 0.5 * 0.75]))
    np.testing.assert_allclose(picture(target=target, size=size)[16, 16], expected, atol=0.01)


@pytest.mark.parametrize("target", ["opengl", "webgpu"])
def test_lights_and_vertex_colours_are_as_bright_as_in_cycles(scene, picture, tmp_path, target):
    size = look_down(scene, 4)
    for x, kind in enumerate(["BYTE_COLOR", "FLOAT_COLOR"] * 2):
        swatch = Swatch(x)
        swatch.mesh.color_attributes.new("Paint", kind, "CORNER").data.foreach_set(
            "color", [0.8, 0.5, 0.3, 1] * 4
        )
        matte = swatch.node("BsdfDiffuse", swatch.node("VertexColor", layer_name="Paint"))
        swatch.tree.links.new(matte.outputs[0], swatch.tree.nodes["Material Output"].inputs[0])
    bpy.data.objects.remove(bpy.data.objects["Dark"])
    for kind in "SUN", "POINT", "SPOT", "AREA":
        bpy.ops.object.light_add(
            type=kind, radius=0.01, location=(1, 0.2, 2), rotation=(0, -0.4, 0)
        )
        light = bpy.context.object
        light.data.energy, light.data.color = {"SUN": 2, "AREA": 30}.get(kind, 100), (0.9, 1, 0.8)
        light.data.cycles.use_multiple_importance_sampling = False
        light.data.use_shadow = False
        if kind == "SPOT":
            light.data.spot_blend = 0.8
        drawn = picture(target=target, size=size)
        expected = cycles.srgb(cycles.render(scene, tmp_path / f"{kind}.exr")[..., :3])
        assert expected.max() > 0.6
        np.testing.assert_allclose(drawn, expected, atol=0.03, err_msg=kind)
        bpy.data.objects.remove(light)


@pytest.mark.parametrize("target", ["opengl", "webgpu"])
def test_a_highlight_is_as_bright_as_in_cycles(scene, picture, tmp_path, target):
    surfaces = [(1.5, 0.5), (1.5, 0), (1.5, 1), (2, 0.5), (1.2, 0.5)]
    size, sun = look_down(scene, len(surfaces)), bpy.data.lights["Dark"]
    sun.energy, sun.angle, scene.camera.location.z = 4, 0, 50
    for x, (ior, level) in enumerate(surfaces):
        inputs = Swatch(x).inputs
        inputs["IOR"].default_value, inputs["Specular IOR Level"].default_value = ior, level
        inputs["Emission Strength"].default_value = 0
    drawn = picture(target=target, size=size)
    expected = cycles.srgb(cycles.render(scene, tmp_path / "cycles.exr")[..., :3])
    centres = np.s_[CELL // 2, CELL // 2 :: CELL]
    assert np.ptp(expected[centres]) > 0.5
    np.testing.assert_allclose(drawn[centres], expected[centres], atol=0.02)


@pytest.mark.parametrize("textures", ["source", "dds"])
@pytest.mark.parametrize("target", ["opengl", "webgpu"])
def test_a_fine_pattern_is_read_from_mipmaps(scene, picture, target, textures):
    size, swatch = look_down(scene, 1), Swatch(0)
    image = bpy.data.images.new("Stripes", 1024, 12, is_data=True)
    image.pixels = np.tile([[1, 1, 1, 1]] * 2 + [[0, 0, 0, 1]] * 6, (128 * 12, 1)).ravel()
    image.pack()
    swatch.feed("Emission Color", swatch.node("TexImage", image=image))
    drawn = picture({"textures": textures}, target=target, size=size)
    np.testing.assert_allclose(drawn, cycles.srgb(0.25), atol=0.03)


@pytest.mark.parametrize(("target", "textures"), [("opengl", "dds"), ("webgpu", "source")])
def test_the_environment_is_the_background(scene, picture, tmp_path, target, textures):
    size = look_down(scene, 1)
    scene.camera.data.type, scene.camera.data.lens = "PERSP", 18
    scene.camera.rotation_euler = (np.pi / 2, 0, -np.pi / 2 + 0.5)
    scene.world = bpy.data.worlds.new("World")
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image, sky.texture_mapping.rotation.z = quarters(4, float_buffer=True), -0.5
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs[0])
    tree.nodes["Background"].inputs["Strength"].default_value = 0.2
    drawn = picture({"textures": textures}, target=target, size=size)
    expected = cycles.srgb(
        cycles.render(scene, tmp_path / "cycles.exr", transparent=False)[..., :3]
    )
    centres = np.s_[4::8, 4::8]
    assert np.ptp(expected[centres], axis=(0, 1)).min() > 0.4
    np.testing.assert_allclose(drawn[centres], expected[centres], atol=0.02)


LAYERS = [
    {"Coat Weight": 1, "Coat Roughness": 0.5},
    {
        "Coat Weight": 1,
        "Coat Roughness": 1,
        "Coat Tint": (1, 0.5, 0.2, 1),
        "Base Color": (0.5,) * 4,
    },
    {"Specular Tint": (1, 0.4, 0.1, 1), "Specular IOR Level": 0.5},
    {"Thin Film Thickness": 104, "Specular IOR Level": 0.5},
    {"Metallic": 1, "Base Color": (0.1, 0.05, 0.02, 1)},
]


@pytest.mark.parametrize("target", ["opengl", "webgpu"])
def test_coat_tint_and_thin_film_are_as_bright_as_in_cycles(scene, picture, tmp_path, target):
    size, sun = look_down(scene, len(LAYERS)), bpy.data.lights["Dark"]
    sun.energy, sun.angle = 4, 0
    for x, values in enumerate(LAYERS):
        inputs = Swatch(x).inputs
        for name, value in {"Emission Strength": 0, "Specular IOR Level": 0, **values}.items():
            inputs[name].default_value = value
    drawn = picture(target=target, size=size)
    expected = cycles.srgb(cycles.render(scene, tmp_path / "cycles.exr")[..., :3])
    centres = np.s_[CELL // 2, CELL // 2 :: CELL]
    np.testing.assert_allclose(drawn[centres], expected[centres], atol=0.04)


@pytest.mark.parametrize("target", ["opengl", "webgpu"])
def test_an_anisotropic_highlight_is_stretched_as_in_cycles(scene, picture, tmp_path, target):
    turns = [0, 0.125, 0.25, 0.375]
    size, sun = look_down(scene, len(turns)), bpy.data.objects["Dark"]
    sun.data.energy, sun.data.angle, sun.rotation_euler = 1, 0, (0.3, 0.5, 0)
    for x, turn in enumerate(turns):
        swatch = Swatch(x)
        swatch.feed("Tangent", swatch.node("Tangent", direction_type="UV_MAP"))
        values = {
            "Metallic": 1,
            "Anisotropic": 0.8,
            "Anisotropic Rotation": turn,
            "Roughness": 0.45,
        }
        for name, value in {"Emission Strength": 0, "Base Color": (1,) * 4, **values}.items():
            swatch.inputs[name].default_value = value
    drawn = picture(target=target, size=size)
    expected = cycles.srgb(cycles.render(scene, tmp_path / "cycles.exr")[..., :3])
    centres = np.s_[CELL // 2, CELL // 2 :: CELL]
    assert np.ptp(expected[centres]) > 0.3
    np.testing.assert_allclose(drawn[centres], expected[centres], atol=0.04)


@pytest.mark.parametrize("target", ["opengl", "webgpu"])
def test_glass_shows_unlit_vertex_colours_behind_it(scene, picture, target):
    size, glow = look_down(scene, 1), Swatch(0)
    paint = glow.mesh.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
    paint.data.foreach_set("color", [0.8, 0.4, 0.1, 1] * 4)
    emission = glow.node("Emission", glow.node("VertexColor", layer_name="Paint"))
    glow.tree.links.new(emission.outputs[0], glow.tree.nodes["Material Output"].inputs[0])
    values = {"Transmission Weight": 1, "Roughness": 0, "IOR": 3, "Emission Strength": 0}
    inputs = Swatch(0, 1).inputs
    for name, value in {"Base Color": (1, 1, 1, 1), **values}.items():
        inputs[name].default_value = value
    expected = cycles.srgb(np.array([0.8, 0.4, 0.1]) * (1 - (2 / 4) ** 2))
    np.testing.assert_allclose(picture(target=target, size=size)[16, 16], expected, atol=0.01)


def test_a_clip_scrolls_a_texture_and_dims_it(scene, picture, tmp_path):
    size, swatch = look_down(scene, 1), Swatch(0)
    mapping = swatch.node("Mapping", swatch.node("UVMap"))
    swatch.feed("Emission Color", swatch.node("TexImage", mapping, image=quarters()))
    location, strength = mapping.inputs["Location"], swatch.inputs["Emission Strength"]
    for frame, shift, value in (1, 0, 1), (25, 0.5, 0.3):
        location.default_value[0], strength.default_value = shift, value
        for socket in location, strength:
            socket.keyframe_insert("default_value", frame=frame)
    scene.frame_end = 25
    scene.frame_set(1)
    drawn = picture({"clips": "scene"}, size=size, clip=scene.name, time=1)
    scene.frame_set(25)
    expected = cycles.srgb(cycles.render(scene, tmp_path / "cycles.exr")[..., :3])
    np.testing.assert_allclose(drawn[4::8, 4::8], expected[4::8, 4::8], atol=0.02)


def test_prefabs_are_drawn_and_lit_as_if_they_were_part_of_the_level(scene, picture):
    size, lamp = look_down(scene, 3), bpy.data.collections.new("Lamp")
    inputs = Swatch(0).inputs
    inputs["Base Color"].default_value, inputs["Emission Strength"].default_value = (1,) * 4, 0
    members = [bpy.context.object]
    bpy.ops.object.light_add(location=(0.2, 0, 1))
    for member in *members, bpy.context.object:
        scene.collection.objects.unlink(member)
        lamp.objects.link(member)
    for x in 0, 2:
        bpy.ops.object.collection_instance_add(collection="Lamp", location=(x, 0, 0))
    inline = picture(size=size)
    assert inline[:, :CELL].mean() > 0.3 and not inline[:, CELL + 1 : 2 * CELL - 1].any()
    np.testing.assert_allclose(picture({"prefab_dir": "prefabs"}, size=size), inline, atol=0.005)


def test_a_light_ends_at_its_range_and_a_shadow_only_node_is_not_drawn(scene, picture):
    size = look_down(scene, 2)
    for x in 0, 1:
        inputs = Swatch(x).inputs
        inputs["Base Color"].default_value, inputs["Emission Strength"].default_value = (1,) * 4, 0
    Swatch(1, 1)
    bpy.context.object.visible_camera = False
    bpy.ops.object.light_add(location=(0, 0, 0.3))
    bpy.context.object.data.use_custom_distance = True
    bpy.context.object.data.cutoff_distance = 0.5
    row = picture(size=size)[CELL // 2].max(axis=1)
    assert row[CELL // 2] > 0.5 and not row[CELL:].any()

"""The viewer and both of the preview's languages draw the whole surface alike.

tests/preview compares the preview's surfaces and lights with Cycles.
"""

import bpy
import numpy as np
import pytest

import southpaw

pytestmark = [pytest.mark.host, pytest.mark.slow]

SIZE = (256, 64)
SURFACES = [
    {"Coat Weight": 1, "Coat Tint": (1, 0.5, 0.2, 1), "Coat Roughness": 0.3},
    {"Sheen Weight": 1, "Base Color": (0.1, 0, 0, 1)},
    {"Metallic": 1, "Anisotropic": 0.8, "Anisotropic Rotation": 0.1},
    {"Transmission Weight": 1, "Roughness": 0.2, "Base Color": (0.5, 1, 0.7, 1)},
    {"Thin Film Thickness": 400, "IOR": 2.5, "Base Color": (0, 0, 0, 1)},
    {"Alpha": 0.5, "Emission Strength": 0.3},
]


def add_spheres():
    for place, values in enumerate(SURFACES):
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.55, location=(place - 2.5, place % 2, 0))
        bpy.context.object.data.shade_smooth()
        material = bpy.context.object.active_material = bpy.data.materials.new("Surface")
        material.use_backface_culling = True
        tree = material.node_tree
        inputs, tangent = tree.nodes["Principled BSDF"].inputs, tree.nodes.new("ShaderNodeTangent")
        tangent.direction_type = "UV_MAP"
        tree.links.new(tangent.outputs[0], inputs["Tangent"])
        for name, value in values.items():
            inputs[name].default_value = value


def add_light_and_camera(scene):
    for kind, x in ("POINT", -2), ("SPOT", 0), ("AREA", 2):
        bpy.ops.object.light_add(type=kind, location=(x, -2, 1), rotation=(1.1, 0, 0))
        light = bpy.context.object.data
        light.energy, light.use_custom_distance, light.cutoff_distance = 40, True, 4
    scene.world = bpy.data.worlds.new("World")
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.new("Sky", 64, 32, float_buffer=True)
    v, u = np.indices((32, 64)) * np.pi / 32
    sky.image.pixels = np.dstack([1 + np.sin(3 * u), v / 2, 1 + np.cos(u), v * 0 + 1]).ravel()
    sky.texture_mapping.rotation.z = 0.7
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs[0])
    tree.nodes["Background"].inputs["Strength"].default_value = 0.2
    bpy.ops.object.camera_add(location=(0, -9, 0), rotation=(np.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.shift_y = 0.01
    scene.render.resolution_x, scene.render.resolution_y = SIZE


def test_the_lit_pictures_agree(machine, scene, tmp_path):
    add_spheres()
    add_light_and_camera(scene)
    path = southpaw.export(tmp_path / "spheres.paw", strict=True).path
    expected = machine.views("opengl in Python", path, SIZE)[0][..., :3].astype(int)
    assert expected.std() > 20
    for api in "webgpu in Python", "gles in Chromium":
        difference = np.abs(machine.views(api, path, SIZE)[0][..., :3] - expected).max(axis=2)
        assert (difference > 3).mean() < 0.001, api

import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from southpaw.paw.enums import LightKind
from support.scenes import add, codes, left_handed


def configured(data, **settings):
    for key, value in settings.items():
        setattr(data, key, value)
    return data


def test_a_camera_looks_along_z(scene, export):
    lens = bpy.data.cameras.new("Lens")
    add("Spare", lens)
    scene.camera = add("Camera", lens, location=(0, -10, 2), rotation_euler=(math.pi / 2, 0, 0))
    file = export()
    expected = [*np.identity(4)[:3], (0, 2, -10, 1)]
    np.testing.assert_allclose(file.node("Camera").world, expected, atol=1e-6)
    assert file.camera().name == "Camera"


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
@pytest.mark.parametrize("picture", [(1920, 1080, 1), (600, 900, 1), (600, 900, 2)])
def test_points_land_where_blender_puts_them_on_every_target(scene, export, kind, fit, picture):
    render = scene.render
    render.resolution_x, render.resolution_y, render.pixel_aspect_x = picture
    lens = configured(
        bpy.data.cameras.new("Lens"), type=kind, sensor_fit=fit, shift_x=0.2, shift_y=-0.1
    )
    camera = add("Camera", lens, location=(3, -9, 4), rotation_euler=(1.2, 0.1, 0.3))
    camera.scale = (-2, 3, 1)
    points = np.random.default_rng(1).normal(size=(5, 3))
    file = export(forward="-y", scale=0.5)
    expected = np.array([world_to_camera_view(scene, camera, Vector(point)) for point in points])
    viewed = np.c_[left_handed(points, "-y") / 2, np.ones(5)] @ file.camera("Camera").view
    np.testing.assert_allclose(viewed[:, 2], expected[:, 2] / 2, atol=1e-5)
    for target in file.targets:
        clip = viewed @ file.camera("Camera").projection(target.name)
        seen = clip[:, :2] / clip[:, 3:] * (1, -1 if target.name == "vulkan" else 1)
        np.testing.assert_allclose(seen / 2 + 0.5, expected[:, :2], atol=1e-5)
    assert file.node("Camera").mirrored


@pytest.mark.parametrize("settings", [{"type": "PANO"}, {"clip_start": 5, "clip_end": 5}])
def test_a_camera_without_a_matrix_is_named(scene, export, settings):
    scene.camera = add("Odd", configured(bpy.data.cameras.new("Odd"), **settings))
    assert export().node("Odd").camera is None
    assert codes(export.report) == [("unsupported_camera", "Odd")]


@pytest.mark.parametrize("forward", ["+y", "-y"])
def test_an_aimed_spot_still_points_at_its_target(scene, export, forward):
    spot = add("Spot", bpy.data.lights.new("Spot", "SPOT"), location=(1, 2, 5))
    spot.constraints.new("TRACK_TO").target = add("Target", location=(3, -1, -1))
    world = export(forward=forward).node("Spot").world
    np.testing.assert_allclose(world[2, :3] * 7, left_handed((2, -3, -6), forward), atol=1e-5)


def test_sizes_take_the_unit_and_power_takes_its_square(scene, export):
    for kind, settings in {
        "SUN": {"angle": 0.1},
        "SPOT": {"shadow_soft_size": 0.5, "spot_size": 1, "spot_blend": 0.25},
        "AREA": {"shape": "RECTANGLE", "size": 2, "size_y": 1},
    }.items():
        light = bpy.data.lights.new(kind, kind)
        add(kind, configured(light, energy=200, color=(1, 0.5, 0), **settings))
    sun, spot, area = export(scale=3).lights
    assert (sun.kind, sun.power, sun.angle) == (LightKind.SUN, 200, pytest.approx(0.1))
    assert (spot.power, spot.radius, spot.angle, spot.blend) == (1800, 1.5, 1, 0.25)
    assert (area.kind, area.power, *area.size) == (LightKind.RECTANGLE, 1800, 6, 3)
    assert area.color.tolist() == [1, 0.5, 0]


@pytest.mark.parametrize("kind", ["SUN", "POINT", "SPOT", "AREA"])
def test_blenders_brightness_follows_from_the_file(scene, export, tmp_path, kind):
    light = configured(bpy.data.lights.new(kind, kind), energy=200, shadow_soft_size=0.01)
    if kind == "AREA":
        light.size = 0.05
    if hasattr(light, "exposure"):
        configured(light, exposure=1, use_temperature=True, temperature=4000, normalize=False)
    add("Light", light, location=(0, 0, 4))
    bpy.ops.mesh.primitive_plane_add()
    grey = configured(bpy.data.materials.new("Grey"), use_nodes=True)
    diffuse = grey.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
    grey.node_tree.links.new(diffuse.outputs[0], grey.node_tree.nodes["Material Output"].inputs[0])
    bpy.context.object.data.materials.append(grey)
    lens = configured(bpy.data.cameras.new("Lens"), type="ORTHO", ortho_scale=0.01)
    scene.camera = add("Camera", lens, location=(0, 0, 1))
    configured(scene.render, engine="CYCLES", resolution_x=4, resolution_y=4)
    configured(scene.cycles, samples=16, use_denoising=False)
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(tmp_path / "lit.exr")
    bpy.ops.render.render(write_still=True)
    radiance = np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (-1, 4)).mean(axis=0)

    found = export().lights[0]
    spread_over = {"SUN": 1, "AREA": math.pi * 4**2}.get(kind, 4 * math.pi * 4**2)
    irradiance = found.color * found.power / spread_over
    np.testing.assert_allclose(irradiance * 0.8 / math.pi, radiance[:3], rtol=0.02)

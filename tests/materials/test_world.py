import bpy
import numpy as np
import pytest

from support.materials import Tree, linear, noise, saved, texels, warned


@pytest.fixture
def world(scene):
    scene.world = bpy.data.worlds.new("World")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    built = Tree(scene.world.node_tree)
    built.background = built.tree.nodes["Background"]
    return built


def test_no_world_is_black(scene, export):
    assert not export().world_color.any()


def test_colour_times_strength(world, export):
    world.feed(world.background, {0: (0.25, 0.5, 1, 1), 1: 2.0})
    assert export().world_color.tolist() == [0.5, 1, 2]


def test_a_world_in_the_space_of_the_camera_warns(world, export):
    turned = world.add("VectorTransform", {0: world.add("TexCoord")}, convert_to="CAMERA")
    world.feed(world.background, {0: turned})
    export(bake_size=32)
    assert warned(export) == [("procedural_input", "World")]


def test_an_unbaked_sky_warns(world, export):
    world.feed(world.background, {0: world.add("TexSky")})
    assert export(bake="none").environment is None
    assert warned(export) == [("procedural_input", "World")]


@pytest.mark.parametrize("forward", ["+y", "-y"])
def test_a_turned_environment_looks_as_in_cycles(scene, world, export, tmp_path, forward):
    image = saved(
        tmp_path / "sky.exr", noise(size=(16, 8)) * (9, 9, 9, 1), "Linear Rec.709", "OPEN_EXR", True
    )
    turned = world.add("Mapping", {0: world.add("TexCoord"), "Rotation": (0.3, -0.2, 1.1)})
    sky = world.add("TexEnvironment", {0: turned}, image=image, interpolation="Closest")
    world.feed(world.background, {0: sky, 1: 0.5})
    paw = export_with_camera(scene, export, forward=forward)
    assert np.isclose(*seen(scene, paw, tmp_path), rtol=0.01).mean() > 0.98
    assert paw.environment.read() == (tmp_path / "sky.exr").read_bytes()


def test_transparent_texels_darken_the_environment(scene, world, export, tmp_path):
    image = saved(tmp_path / "sky.png", noise(size=(16, 8), alpha=True))
    scene.render.engine = "CYCLES"
    sky = world.add("TexEnvironment", image=image, interpolation="Closest")
    world.feed(world.background, {0: sky})
    found, expected = seen(scene, export_with_camera(scene, export), tmp_path)
    assert np.isclose(linear(found), expected, atol=0.01).mean() > 0.98


@pytest.mark.parametrize("kind", ["TexSky", "TexNoise"])
def test_a_procedural_world_becomes_the_environment(scene, world, export, tmp_path, kind):
    sky = world.add(kind, {"Scale": 2.0, "Detail": 0.0} if kind == "TexNoise" else {})
    world.feed(world.background, {0: sky.outputs["Color"], 1: 0.5})
    paw = export_with_camera(scene, export, forward="-y", bake_size=256)
    found, expected = seen(scene, paw, tmp_path)
    assert (
        np.isclose(found, expected, rtol=0.05, atol=0.01).mean() > 0.85 and np.ptp(expected) > 0.2
    )
    assert (paw.environment.width, paw.environment.height, warned(export)) == (256, 128, [])


@pytest.mark.parametrize(("size", "degrees"), [(32, 50), (256, 130), (1024, 89.9)])
def test_a_small_sun_gives_the_light_of_a_large_one(world, export, size, degrees):
    """Blender keeps a sun's light the same at any size, and many texels cover a large one."""
    sky = world.add("TexSky", sun_elevation=np.radians(degrees), sun_rotation=1.0)
    world.feed(world.background, {0: sky})

    def total_light(bake_size):
        image = texels(export(bake_size=bake_size).environment)[..., :3]
        edges = np.linspace(0, np.pi, len(image) + 1)
        return -np.diff(np.cos(edges)) @ image.mean(axis=1)

    small = total_light(size)
    sky.sun_size = np.radians(12)
    assert small == pytest.approx(total_light(256), rel=0.06)


def export_with_camera(scene, export, **options):
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.rotation_euler, scene.camera.data.angle = (1.2, 0.1, 0.7), np.pi / 2
    return export(**options)


def seen(scene, paw, tmp_path):
    """The background in the camera's picture, from the file and from Cycles."""
    render, scene.world.cycles.sampling_method = scene.render, "NONE"
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 16, 16
    scene.cycles.samples, scene.cycles.filter_width, scene.cycles.use_denoising = 1, 0.01, False
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(tmp_path / "seen.exr")
    bpy.ops.render.render(write_still=True)
    expected = np.reshape(bpy.data.images.load(render.filepath).pixels[:], (16, 16, 4))[..., :3]
    x, y = np.meshgrid(*[(np.arange(16) + 0.5) / 8 - 1] * 2)
    rays = np.dstack((x, y, np.ones_like(x))) @ paw.node("Camera").world[:3, :3]
    rays = rays @ paw.environment_matrix
    rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    u, v = (
        0.5 - np.arctan2(rays[..., 2], rays[..., 0]) / (2 * np.pi),
        np.arccos(rays[..., 1]) / np.pi,
    )
    image = texels(paw.environment)
    found = image[(v * image.shape[0]).astype(int), (u * image.shape[1]).astype(int), :3]
    return found * paw.world_color, expected

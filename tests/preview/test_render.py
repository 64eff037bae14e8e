"""What `southpaw render` shows, and how it fails."""

import os
import subprocess
import sys

import bpy
import numpy as np
import pytest

import southpaw
from proof.apis import Machine, need_preview
from southpaw import preview
from support import damage
from support.project import ROOT, need_module

pytestmark = pytest.mark.host

SIZE = (48, 32)


@pytest.fixture
def cube(scene, tmp_path):
    bpy.ops.mesh.primitive_cube_add()
    return southpaw.export(tmp_path / "cube.paw").path


def add_camera(name, location):
    bpy.ops.object.camera_add(location=location, rotation=(np.pi / 2, 0, 0))
    bpy.context.object.name = name
    return bpy.context.object


def add_culled_square(degrees):
    bpy.ops.mesh.primitive_plane_add(location=(1.5, 0, 0), rotation=np.radians([degrees, 0, 0]))
    bpy.context.object.data.materials.append(bpy.data.materials.new("Culled"))
    bpy.context.object.active_material.use_backface_culling = True


@pytest.mark.parametrize("size", [SIZE, SIZE[::-1]])
@pytest.mark.parametrize("width", [0.002, 2000])
def test_a_scene_without_camera_or_light_is_framed_and_lit(scene, picture, size, width):
    bpy.ops.mesh.primitive_cube_add(size=width, location=(5 * width, 0, width))
    drawn = picture(size=size).max(axis=2)
    assert drawn.shape == size[::-1]
    assert drawn[1:-1, 1:-1].sum() == pytest.approx(drawn.sum())
    assert (drawn > 0.3).mean() > 0.2


def test_framing_shows_the_front_whichever_way_is_forward(scene, picture):
    add_culled_square(90)
    drawn = picture(size=SIZE)
    assert drawn.max() > 0.5
    np.testing.assert_allclose(picture({"forward": "-y"}, size=SIZE), drawn, atol=0.02)


def test_an_empty_scene_gives_its_background(scene, picture):
    assert not picture(size=SIZE).any()


def test_back_faces_are_culled(scene, picture):
    add_culled_square(-90)
    assert not picture(size=SIZE).any()


def test_a_mirrored_camera_gives_the_mirrored_picture(scene, picture):
    add_culled_square(90)
    scene.camera = add_camera("Plain", (0, -8, 0))
    add_camera("Mirrored", (0, -8, 0)).scale.x = -1
    plain = picture(size=SIZE)
    assert plain[:, 24:].any() and not plain[:, :24].any()
    assert np.array_equal(picture(camera="Mirrored", size=SIZE)[:, ::-1] > 0, plain > 0)


def test_a_clip_moves_what_is_drawn(scene, picture):
    add_culled_square(90)
    for frame, x in (1, 1.5), (25, -1.5):
        bpy.context.object.location.x = x
        bpy.context.object.keyframe_insert("location", frame=frame)
    bpy.context.object.animation_data.action.name = "Slide"
    add_camera("Camera", (0, -8, 0))
    start, end = (picture(size=SIZE, clip="Slide", time=time) > 0 for time in (0, 1))
    assert start[:, 24:].any() and not start[:, :24].any()
    assert np.array_equal(end, start[:, ::-1])


def test_the_default_size_has_the_aspect_of_the_camera(scene, picture):
    scene.render.resolution_x, scene.render.resolution_y = 100, 1000
    add_camera("Only", (0, 0, 0))
    assert picture().shape == (1280, 128, 3)


def test_a_target_that_cannot_run_lists_those_that_can(cube, tmp_path):
    need_preview()
    with pytest.raises(southpaw.Error, match=r"metal .* run here: opengl, .*gles, webgpu\."):
        preview.render(cube, tmp_path / "cube.png", target="metal")
    assert not (tmp_path / "cube.png").exists()


@pytest.mark.parametrize(
    ("output", "arguments", "message"),
    [
        ("cube.png", {"target": "opengles"}, "Did you mean 'opengl'"),
        ("cube.png", {"size": (0, 10)}, "1 to 8192 pixels"),
        ("cube.png", {"size": (10, 10**6)}, "1 to 8192 pixels"),
        ("cube.png", {"time": float("nan")}, "number of seconds"),
        ("cube.paw", {}, r"\.png file of its own"),
    ],
)
def test_bad_arguments_are_refused(cube, tmp_path, output, arguments, message):
    with pytest.raises(southpaw.UsageError, match=message):
        preview.render(cube, tmp_path / output, **arguments)


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize("floats", [False, True])
def test_a_damaged_image_is_named(scene, tmp_path, floats, kept):
    need_preview()
    scene.world = bpy.data.worlds.new("World")
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    sky.image = bpy.data.images.new("Sky", 64, 64, float_buffer=floats)
    sky.image.pixels = np.random.default_rng(0).random(64 * 64 * 4) * 2
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs[0])
    path = southpaw.export(tmp_path / "sky.paw").path
    data = path.read_bytes()
    image = southpaw.load(data).environment.read()
    path.write_bytes(data.replace(image, image[: int(kept * len(image))].ljust(len(image))))
    with pytest.raises(southpaw.Error, match="Cannot decode the image Sky"):
        preview.render(path, tmp_path / "sky.png")


def test_a_camera_that_is_not_finite_is_an_error(tmp_path):
    need_preview()
    data = damage.changed(damage.FIXTURE.read_bytes(), "cameras", 0, "shift", np.nan)
    (tmp_path / "a.paw").write_bytes(data)
    with pytest.raises(southpaw.Error, match="projection is not finite"):
        preview.render(tmp_path / "a.paw", tmp_path / "a.png", size=(8, 8))


def test_without_the_extra_it_says_what_to_install(cube, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wgpu", None)
    with pytest.raises(southpaw.Error, match=r"wgpu.*preview extra"):
        preview.render(cube, tmp_path / "cube.png")


def render_apart(cube, setup, environment):
    """In a process of its own, which loads drivers afresh. Returns what it prints."""
    call = "print(preview.render(sys.argv[1], sys.argv[1] + '.png', size=(16, 16)))"
    lines = ["import sys", "from southpaw import Error, preview", setup, f"try: {call}"]
    code = "\n".join([*lines, "except Error as error: print(error)"])
    environment = environment | {"PYTHONPATH": str(ROOT / "addon")}
    return subprocess.check_output([sys.executable, "-c", code, cube], env=environment, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers of Linux")
def test_without_any_driver_it_says_so_in_one_line(cube):
    need_preview()
    hidden = dict.fromkeys(["__EGL_VENDOR_LIBRARY_FILENAMES", "VK_ICD_FILENAMES"], os.devnull)
    (line,) = render_apart(cube, "", os.environ | hidden).splitlines()
    assert line.startswith("Cannot draw with opengl") and line.endswith("run here: none.")


@pytest.mark.slow
def test_a_hidden_window_gives_the_context_as_on_windows_and_macos(cube, tmp_path):
    need_preview()
    need_module("glfw")
    setup = "from southpaw.preview import contexts; contexts._egl = contexts._hidden_window"
    with Machine(tmp_path) as machine:
        assert render_apart(cube, setup, machine.environment) == "opengl\n"

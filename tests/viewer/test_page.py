"""The viewer in Chromium, used as an artist would."""

import base64
import io
from contextlib import ExitStack, closing

import bpy
import numpy as np
import pytest

import southpaw
from proof import cycles
from southpaw.cli.main import main
from southpaw.viewer.server import Server
from support import damage
from support.project import need_module
from viewer.browser import Browser, settle

pytestmark = [pytest.mark.host, pytest.mark.slow]

RED, GREEN, BLUE = np.identity(3)
HOSTILE_NAME = "</script><img src=x onerror=alert(1)>"

WITHOUT_BCN = """
const original = WebGL2RenderingContext.prototype.getExtension;
WebGL2RenderingContext.prototype.getExtension = function (name) {
  return name.includes("compression") ? null : original.call(this, name);
};"""

WITHOUT_TIMED_SMOOTHING = """
const wait = window.setTimeout;
window.setTimeout = (call, time, ...rest) => {
  if (time !== 250) return wait(call, time, ...rest);
  window.smooth = call;
};"""
"""Edges are smoothed 250 ms after the picture rests, which a screenshot would race with."""

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    with Browser() as started:
        yield started


@pytest.fixture
def view(browser, tmp_path):
    """Exports the open scene, and returns the page that shows it."""

    def run(script="", size=(900, 420), **options):
        southpaw.export(tmp_path / "scene.paw", **options)
        run.server = stack.enter_context(closing(Server(tmp_path / "scene.paw")))
        page = stack.enter_context(
            browser.page(run.server.url, size, WITHOUT_TIMED_SMOOTHING + script)
        )
        settle(page)
        return page

    with ExitStack() as stack:
        yield run


def picture(page):
    """What the canvas shows, as sRGB (height, width, 3) from 0 to 1."""
    settle(page)
    png = page.screenshot(clip=page.locator("#canvas").bounding_box())
    return np.asarray(need_module("PIL.Image").open(io.BytesIO(png)))[..., :3] / 255


def where(pixels, color):
    """The mean x and y of the pixels that have about this sRGB colour, or None."""
    rows, columns = np.nonzero(np.abs(pixels - color).max(axis=2) < 0.12)
    return np.array([columns.mean(), rows.mean()]) if len(rows) > 10 else None


def glowing_cube(name, color, location=(0, 0, 0)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    cube, material = bpy.context.object, bpy.data.materials.new(name)
    cube.name = name
    cube.data.materials.append(material)
    emission = material.node_tree.nodes.new("ShaderNodeEmission")
    emission.inputs["Color"].default_value = (*color, 1)
    material.node_tree.links.new(
        emission.outputs[0], material.node_tree.nodes["Material Output"].inputs[0]
    )
    return cube


def add_camera(scene, distance=8):
    bpy.ops.object.camera_add(location=(0, -distance, 0), rotation=(np.pi / 2, 0, 0))
    scene.camera = bpy.context.object


def selected(page):
    return page.inner_text("#panel-node h2")


def floats(page, selector):
    cells = page.locator(f"{selector} .matrix").first.locator("span").all()
    return np.float32([cell.get_attribute("title") for cell in cells]).reshape(4, 4)


def test_open_select_navigate_and_reload(scene, view, tmp_path):
    glowing_cube("Left", RED, (-1.5, 0, 0))["lives"] = 3
    right = glowing_cube(HOSTILE_NAME, GREEN, (1.5, 0, 0.5))
    add_camera(scene)
    page = view()
    start = picture(page)
    height, width = start.shape[:2]
    assert page.locator("#camera option:checked").inner_text() == "Camera"
    assert where(start, RED)[0] < width / 2 < where(start, GREEN)[0]
    assert where(start, GREEN)[1] < where(start, RED)[1]

    page.click("#canvas", position=dict(zip("xy", where(start, RED), strict=True)))
    assert selected(page) == "Left"
    assert page.inner_text("#panel-node .properties").split() == ["lives", "3"]
    assert floats(page, "#panel-node")[3].tolist() == [-1.5, 0, 0, 1]
    assert where(picture(page), (1, 0.66, 0.27)) is not None, "the outline"
    page.keyboard.press("f")
    np.testing.assert_allclose(where(picture(page), RED), (width / 2, height / 2), atol=2)

    page.keyboard.press("Home")
    page.keyboard.press("Shift+1")
    behind = picture(page)
    assert where(behind, GREEN)[0] < where(behind, RED)[0]
    page.keyboard.down("Shift")
    page.mouse.move(400, 200)
    page.mouse.down(button="middle")
    page.mouse.move(400, 230)
    page.mouse.up(button="middle")
    page.keyboard.up("Shift")
    panned = picture(page)
    np.testing.assert_allclose(where(panned, RED) - where(behind, RED), (0, 30), atol=4)

    right.active_material.node_tree.nodes["Emission"].inputs[0].default_value = (*BLUE, 1)
    bpy.ops.object.empty_add()
    southpaw.export(tmp_path / "scene.paw")
    view.server.warnings = ["Fog: it is left out."]
    page.wait_for_selector("text=1 warning")
    reloaded = picture(page)
    np.testing.assert_allclose(where(reloaded, BLUE), where(panned, GREEN), atol=1)
    assert selected(page) == "Left"

    page.keyboard.press("/")
    page.keyboard.type("ONERROR")
    assert page.inner_text("#tree-summary") == "1 of 4 nodes"
    page.keyboard.press("Enter")
    assert selected(page) == HOSTILE_NAME and page.locator("img").count() == 0

    page.evaluate(DROP, ["broken.paw", list(damage.FIXTURE.read_bytes()[:500])])
    page.wait_for_selector("text=Cannot open broken.paw: the file is truncated.")
    assert page.inner_text("#file-name") == "scene.paw"
    page.evaluate(DROP, ["hero.paw", list(damage.FIXTURE.read_bytes())])
    page.wait_for_selector("text=12 nodes")
    settle(page)
    assert page.is_hidden("#error")
    assert "maps/wood.png is left out: drop it together" in page.text_content(".warnings")


def test_clips_morphs_and_animated_values_play(scene, view):
    cube = glowing_cube("Cube", RED)
    color = cube.active_material.node_tree.nodes["Emission"].inputs[0]
    cube.shape_key_add(name="Basis")
    key = cube.shape_key_add(name="Raised")
    key.value = 0
    for point in key.data:
        point.co.z += 1
    for frame, x, value in (1, -1.5, RED), (25, 1.5, BLUE):
        cube.location.x, color.default_value = x, (*value, 1)
        cube.keyframe_insert("location", frame=frame)
        color.keyframe_insert("default_value", frame=frame)
    scene.frame_end = 25
    scene.timeline_markers.new("Halfway", frame=13)
    scene.frame_set(1)
    add_camera(scene)
    page = view(clips="scene")
    start = picture(page)
    x, y = where(start, RED)

    page.get_by_role("treeitem", name="Cube").click()
    page.get_by_label("Raised").fill("1")
    assert where(picture(page), RED)[1] < y - 20

    page.select_option("#clip", index=1)
    page.locator("#time").fill("1")
    np.testing.assert_allclose(where(picture(page), BLUE), (start.shape[1] - 1 - x, y), atol=1.5)
    page.get_by_role("button", name="Halfway").click()
    assert page.inner_text("#event") == "Halfway" and "frame 13" in page.inner_text("#clock")
    page.select_option("#speed", "0.25")
    page.get_by_role("button", name="Play").click()
    page.wait_for_selector("#clock:not(:has-text('frame 13'))")
    page.get_by_role("button", name="Pause").click()
    assert floats(page, "#panel-node")[3, 0] != 0


def test_the_floats_to_upload_are_the_file_s_for_every_target(scene, view, tmp_path):
    add_camera(scene)
    scene.camera.data.shift_x = 0.1
    page = view(size=(420, 700))
    page.get_by_role("tab", name="Graphics API").click()
    file = southpaw.load((tmp_path / "scene.paw").read_bytes())
    for target in "d3d11", "vulkan", "opengl":
        page.select_option("#target", label=target)
        stored, transposed = file.camera().projection(target), target != "d3d11"
        np.testing.assert_array_equal(floats(page, "#uploaded"), stored.T if transposed else stored)
        assert page.inner_text("#rules").endswith("Yes" if transposed else "No")
    page.select_option("#order", "M * v")
    page.check("#reversed")
    expected = file.camera().projection("opengl", reversed_z=True)
    np.testing.assert_allclose(floats(page, "#uploaded"), expected, atol=1e-6)
    assert page.evaluate("document.documentElement.scrollWidth") == 420


@pytest.mark.parametrize("strength", [0, 0.01, 500])
def test_a_badly_lit_model_is_framed_and_exposed(scene, view, strength):
    bpy.ops.mesh.primitive_monkey_add(size=300, location=(4000, 0, 0))
    bpy.ops.object.light_add(type="SUN", rotation=(1.2, 0, 0))
    bpy.context.object.data.energy = strength
    pixels = picture(view())
    height, width = pixels.shape[:2]
    face = pixels[height // 2 - 20 : height // 2 + 20, width // 2 - 20 : width // 2 + 20]
    assert 0.35 < face.mean() < 0.97


def test_edges_are_smoothed_once_the_picture_rests(scene, view):
    glowing_cube("Cube", RED)
    page = view()
    rough = picture(page)
    page.evaluate("smooth()")
    smooth = picture(page)
    reds = [
        np.unique(pixels[..., 0][pixels[..., 0] > pixels[..., 1] + 0.4])
        for pixels in (rough, smooth)
    ]
    assert len(reds[0]) < len(reds[1])
    np.testing.assert_allclose(where(smooth, RED), where(rough, RED), atol=1)


def test_views_levels_of_detail_and_overlays(scene, view):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32)
    bpy.ops.rigidbody.object_add()
    bpy.context.object.rigid_body.collision_shape = "BOX"
    bpy.ops.mesh.primitive_cube_add(size=3)
    bpy.context.object.visible_camera = False
    bpy.ops.object.empty_add(type="CUBE", radius=0.5, location=(2, 0, 0))
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.5, location=(-2, 0, 0), rotation=(1.5, 0, 0))
    bpy.ops.object.armature_add(location=(0, 0, 1.2), radius=0.6)
    add_camera(scene, 10)
    page = view(lods=1)
    assert page.inner_text("#file-summary").startswith("3,968 triangles")
    page.select_option("#show", "NORMAL")
    plain = picture(page)
    centre = np.array(plain.shape[1::-1]) / 2
    np.testing.assert_allclose(plain[int(centre[1]), int(centre[0])], (0.5, 0.5, 0), atol=0.05)

    page.select_option("#show", "COLOR")
    metre = 0.94 * plain.shape[1] * 50 / 36 / 10
    page.get_by_text("Overlays").click()
    places = {"Colliders": (0, 0), "Triggers": (2, 0), "Curves": (-2, 0), "Bones": (0, -1.4)}
    for name, place in places.items():
        page.get_by_label(name).check()
        page.keyboard.press("Escape")
        rows, columns = np.nonzero(np.ptp(picture(page), axis=2) > 0.15)
        middle = np.array([columns.min() + columns.max(), rows.min() + rows.max()]) / 2
        np.testing.assert_allclose((middle - centre) / metre, place, atol=0.15, err_msg=name)
        page.get_by_text("Overlays").click()
        page.get_by_label(name).uncheck()

    page.select_option("#lod", "1")
    assert int(page.inner_text("#file-summary").split()[0].replace(",", "")) < 2500


def test_a_standalone_page_draws_prefabs_and_a_float_image(scene, browser, tmp_path):
    cube = glowing_cube("Crate", RED)
    tree = cube.active_material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Bright", 40, 40, float_buffer=True)
    texture.image.pixels = [0.5, 2, 4, 1] * 1600
    texture.image.pack()
    tree.links.new(texture.outputs[0], tree.nodes["Emission"].inputs["Color"])
    tree.nodes["Emission"].inputs["Strength"].default_value = 0.2
    crates = bpy.data.collections.new("Crates")
    crates.objects.link(cube)
    scene.collection.objects.unlink(cube)
    for name, x in (HOSTILE_NAME, -1), ("Mirrored", 2):
        copy = bpy.data.objects.new(name, None)
        copy.instance_type, copy.instance_collection = "COLLECTION", crates
        copy.location.x, copy.scale.x = x, -np.sign(x)
        scene.collection.objects.link(copy)
    cube.active_material.use_backface_culling = True
    path = tmp_path / "export" / "level.paw"
    southpaw.export(path, prefab_dir="prefabs", texture_dir="textures")
    assert main(["view", str(path), "--html", str(tmp_path / "level.html")]) == 0
    with browser.page((tmp_path / "level.html").as_uri(), script=WITHOUT_TIMED_SMOOTHING) as page:
        settle(page)
        page.keyboard.press("1")
        pixels = picture(page)
        half = pixels.shape[1] // 2
        color = cycles.srgb(np.array([0.1, 0.4, 0.8]))
        for name, start, part in (
            (HOSTILE_NAME, 0, pixels[:, :half]),
            ("Mirrored", half, pixels[:, half:]),
        ):
            x, y = where(part, color)
            np.testing.assert_allclose(part[int(y) - 10, int(x)], color, atol=0.01)
            page.click("#canvas", position={"x": start + x, "y": y})
            assert selected(page) == name
        assert page.is_hidden("#warning-count")


def test_without_bcn_it_draws_the_factors_and_says_what_is_missing(scene, view):
    tree = glowing_cube("Cube", RED).active_material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Black", 8, 8)
    tree.links.new(texture.outputs[0], tree.nodes["Emission"].inputs["Color"])
    page = view(WITHOUT_BCN, textures="ktx2")
    assert where(picture(page), (1, 1, 1)) is not None
    assert "lacks EXT_texture_compression_bptc" in page.inner_text(".warnings")


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_exr_files_are_decoded_as_openexr_wrote_them(scene, view, tmp_path, dtype):
    exr, page = need_module("OpenEXR"), view()
    random = np.random.default_rng(0)
    runs = random.integers(-4, 40, (37, 5, 4)).repeat(9, 1) / 8
    # So many different values take PIZ to its other transform.
    slope = np.linspace(-14, 14, 33 * 301 * 4).reshape(33, 301, 4)
    varied = np.exp2(slope) * np.array([1, 1, -1, -1])
    decode = """async ([file, width, height]) => {
      const { decodeExr } = await import("viewer/draw/exr.js");
      const bytes = Uint8Array.from(atob(file), (letter) => letter.charCodeAt(0));
      return (await decodeExr(bytes, width, height)).join();
    }"""
    cases = [(method, runs) for method in ("NO", "RLE", "ZIPS", "ZIP", "PIZ")] + [("PIZ", varied)]
    for method, values in cases:
        header = {"compression": getattr(exr, f"{method}_COMPRESSION"), "type": exr.scanlineimage}
        pixels = values.astype(dtype)
        exr.File(header, {"RGBA": pixels}).write(str(tmp_path / "image.exr"))
        file = (tmp_path / "image.exr").read_bytes()
        assert method != "PIZ" or len(file) < 0.9 * pixels.nbytes, "it is stored as it is"
        decoded = page.evaluate(decode, [base64.b64encode(file).decode(), *pixels.shape[1::-1]])
        np.testing.assert_array_equal(np.array(decoded.split(","), float), pixels.ravel(), method)

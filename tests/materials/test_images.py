import bpy
import numpy as np
import pytest
from mathutils import Color

import southpaw
from southpaw.paw.enums import ColorSpace, Container
from support.looks import bilinear, new_material
from support.materials import Shader, linear, noise, painted, saved, texels, warned
from support.scenes import primitive


@pytest.fixture
def stored(shader, export):
    """The file's image for one of Blender's, used with its alpha."""

    def run(image, **options):
        texture = shader.texture(image)
        shader.set(emission_color=texture, emission_strength=1.0, alpha=texture.outputs["Alpha"])
        (found,) = export(**options).images
        return found

    return run


@pytest.mark.parametrize(
    ("kind", "deep"), [("PNG", False), ("PNG", True), ("JPEG", False), ("OPEN_EXR", True)]
)
def test_files_pass_through_unloaded(stored, tmp_path, kind, deep):
    path = tmp_path / "any.name"
    image = saved(path, noise(size=(7, 5)), "Non-Color", kind, deep)
    found = stored(image)
    assert (found.read(), found.width, found.height) == (path.read_bytes(), 7, 5)
    assert found.container.name == kind.removeprefix("OPEN_")
    assert not image.has_data


def test_a_packed_image_outlives_its_file(stored, photo, tmp_path):
    image, data = photo(), (tmp_path / "photo0.png").read_bytes()
    image.pack()
    (tmp_path / "photo0.png").unlink()
    assert stored(image).read() == data


def test_unsaved_painting_counts_and_stays(stored, photo):
    image, values = photo(), noise(5, alpha=True)
    image.pixels = values[::-1].ravel().tolist()
    np.testing.assert_allclose(texels(stored(image)), values, atol=1e-5)
    assert image.is_dirty
    np.testing.assert_allclose(image.pixels[:], values[::-1].ravel(), atol=1e-5)


def test_every_byte_survives_in_an_image_of_many_bands(stored):
    values = noise(size=(300, 700), alpha=True)
    values[0, :256, 0] = np.arange(256) / 255
    np.testing.assert_allclose(texels(stored(painted(values))), values, atol=1e-5)


def test_linear_half_is_srgb_188_whatever_the_view(scene, stored):
    image = painted(np.tile((0.5, 0.5, 0.5, 1), (4, 4, 1)), deep=True)
    first = stored(image)
    scene.view_settings.exposure, scene.view_settings.view_transform = -6, "Filmic"
    assert stored(image).read() == first.read()
    assert first.color_space == ColorSpace.SRGB
    assert round(texels(first)[0, 0, 0] * 255) == 188


@pytest.mark.parametrize("peak", [50, 1e6])
def test_bright_floats_become_exr(stored, peak):
    values = noise(size=(9, 37)) * (peak, peak, peak, 1)
    values[:16] = 1
    found = stored(painted(values, deep=True))
    assert (found.container, found.color_space) == (Container.EXR, ColorSpace.LINEAR)
    np.testing.assert_allclose(texels(found), values, rtol=1e-3)


def generated(kind, deep=False, space=None):
    def make(folder):
        image = bpy.data.images.new("Made", 64, 32, alpha=True, float_buffer=deep)
        image.generated_type, image.generated_color = kind, (0.2, 0.5, 0.7, 1)
        if space:
            image.colorspace_settings.name = space
        return image

    return make


def file(kind="PNG", space="sRGB", deep=False, alpha_mode=None, scale=1):
    def make(folder):
        values = noise(alpha=alpha_mode is not None)
        values[..., 3] = np.maximum(values[..., 3], 0.5)
        values[..., :3] *= scale
        image = saved(folder / "image", values, space, kind, deep)
        image.alpha_mode = alpha_mode or "STRAIGHT"
        return image

    return make


IMAGES = {
    "blank": generated("BLANK"),
    "blank float": generated("BLANK", True),
    "blank data": generated("BLANK", True, "Non-Color"),
    "grid": generated("COLOR_GRID"),
    "float grid": generated("UV_GRID", True),
    "targa": file("TARGA", alpha_mode="STRAIGHT"),
    "bmp": file("BMP", "Non-Color"),
    "webp": file("WEBP"),
    "deep tiff": file("TIFF", deep=True),
    "deep png": file(deep=True, alpha_mode="STRAIGHT"),
    "radiance": file("HDR", "Linear Rec.709", True, scale=20),
    "linear png": file(space="Linear Rec.709"),
    "display p3": file(space="Display P3"),
    "rec 1886": file("JPEG", "Rec.1886"),
    "aces exr": file("OPEN_EXR", "ACEScg", True, scale=3),
    "premultiplied exr": file("OPEN_EXR", "Linear Rec.709", True, "PREMUL"),
    "ignored alpha": file(alpha_mode="NONE"),
    "channel packed": file("TARGA", alpha_mode="CHANNEL_PACKED"),
}


@pytest.mark.parametrize("name", IMAGES)
def test_images_look_as_in_cycles(shader, export, tmp_path, name):
    image = IMAGES[name](tmp_path)
    texture = shader.texture(image)
    shader.set(emission_color=texture, emission_strength=1.0, alpha=texture.outputs["Alpha"])
    image.buffers_free()
    found = export().material("Material")
    assert (bpy.data.images[:], image.has_data, warned(export)) == ([image], False, [])
    light = np.maximum(shader.shade(found, "emission") * shader.shade(found, "alpha"), 0)
    np.testing.assert_allclose(light, np.maximum(shader.cycles(), 0), atol=0.012, rtol=0.01)


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Working spaces are from 5.0.")
def test_decoding_ignores_the_working_space_and_keeps_it(stored, tmp_path):
    bpy.ops.wm.set_working_color_space(working_space="ACEScg")
    red = Color((1, 0, 0)).from_scene_linear_to_rec709_linear()
    image = saved(tmp_path / "deep.tif", noise(), "Linear Rec.709", "TIFF", deep=True)
    np.testing.assert_allclose(linear(texels(stored(image))), noise(), atol=2e-3)
    assert Color((1, 0, 0)).from_scene_linear_to_rec709_linear() == red != Color((1, 0, 0))


def test_a_premultiplied_png_is_straightened(stored, tmp_path):
    image = saved(tmp_path / "glass.png", np.tile((0.2, 0.1, 0.4, 0.4), (4, 4, 1)))
    image.alpha_mode = "PREMUL"
    np.testing.assert_allclose(texels(stored(image))[0, 0], (0.5, 0.25, 1, 0.4), atol=0.01)


def test_generated_udim_tiles(stored):
    image = bpy.data.images.new("Tiles", 8, 8, tiled=True)
    image.tiles[0].generated_color = (1, 0, 0, 1)
    with bpy.context.temp_override(edit_image=image):
        bpy.ops.image.tile_add(number=1002, color=(0, 1, 0, 1), width=4, height=4)
    assert texels(stored(image))[0, ::8].tolist() == [[1, 0, 0, 1], [0, 1, 0, 1]]


def test_udim_tiles_that_must_shrink_warn(stored, export):
    image = bpy.data.images.new("Tiles", 2000, 2, tiled=True)
    with bpy.context.temp_override(edit_image=image):
        bpy.ops.image.tile_add(number=1010, width=4, height=2)
    assert stored(image).width == 16380
    assert warned(export) == [("unsupported_image", "Tiles")]


def test_equal_images_are_stored_once(shader, export, tmp_path):
    first = shader.texture(saved(tmp_path / "a.png", noise(alpha=True)))
    shader.set(base_color=first, alpha=first.outputs["Alpha"])
    other = Shader("Other")
    second = other.texture(saved(tmp_path / "b.png", noise(alpha=True)), extension="CLIP")
    other.set(metallic=second, roughness=second.outputs["Alpha"])
    assert len(export().images) == 1


def test_a_librarys_image_is_found_beside_the_library(shader, export, tmp_path):
    path = tmp_path / "library" / "maps" / "wood.png"
    image = saved(path, noise())
    shader.set(base_color=shader.texture(image))
    image.filepath_raw = "//maps\\wood.png"
    library = str(tmp_path / "library" / "props.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library, copy=True, relative_remap=False)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.objects = ["Material"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    assert export().images[0].read() == path.read_bytes()
    assert str(tmp_path).encode() not in export.report.path.read_bytes()


@pytest.mark.parametrize(
    ("code", "damage"),
    [
        ("missing_image", lambda path: path.unlink()),
        ("unsupported_image", lambda path: path.write_bytes(b"")),
        ("unsupported_image", lambda path: path.write_bytes(path.read_bytes()[:60])),
        ("unsupported_image", lambda path: path.write_text("version https://git-lfs.github.com")),
    ],
)
def test_a_lost_image_warns_once_and_is_left_out(shader, photo, export, tmp_path, code, damage):
    texture = shader.texture(photo())
    shader.set(base_color=texture, roughness=texture)
    damage(tmp_path / "photo0.png")
    assert not export().images
    assert warned(export) == [(code, "photo0.png")]


def test_an_image_with_no_path_says_so(shader, photo, export):
    image = photo()
    image.filepath = ""
    shader.set(base_color=shader.texture(image))
    assert not export().images
    assert "names no file" in export.report.warnings[0].message


def test_damage_that_only_decoding_shows(shader, export, tmp_path):
    path = tmp_path / "sky.hdr"
    shader.set(
        base_color=shader.texture(saved(path, noise(size=(64, 64)), "Non-Color", "HDR", True))
    )
    path.write_bytes(path.read_bytes()[:200])
    assert texels(export().images[0]).min() == 1
    assert warned(export) == [("unsupported_image", "sky.hdr")]
    with pytest.raises(southpaw.Error, match=r"sky\.hdr"):
        export(strict=True)


def test_a_sequence_gives_the_current_frame(scene, shader, export, tmp_path):
    images = [saved(tmp_path / f"take2_{frame:03}.png", noise(frame)) for frame in (1, 2, 3, 4)]
    images[0].source = "SEQUENCE"
    texture = shader.texture(images[0])
    user = texture.image_user
    user.frame_duration, user.frame_start, user.frame_offset, user.use_cyclic = 3, 2, 1, True
    shader.set(emission_color=texture, emission_strength=1.0)
    scene.frame_set(6)
    found = export().material("Material")
    np.testing.assert_allclose(shader.shade(found, "emission"), shader.cycles(), atol=1e-3)
    assert warned(export) == [("unsupported_image", "take2_001.png")]


@pytest.mark.parametrize("packed", [False, True])
def test_udim_tiles_become_one_image(shader, export, tmp_path, packed):
    numbers = (1001, 1002, 1011)
    image, *_ = [saved(tmp_path / f"skin.{number}.png", noise(number)) for number in numbers]
    image.source = "TILED"
    image.reload()
    assert len(image.tiles) == 3
    if packed:
        image.pack()
    shader.set(emission_color=shader.texture(image), emission_strength=1.0)
    found = shader.shade(export().material("Material"), "emission")
    uvs = shader.uvs["UVMap"]
    on_tiles = (uvs.min(axis=1) > 0) & (uvs.min(axis=1) < 1)
    np.testing.assert_allclose(found[on_tiles], shader.cycles()[on_tiles], atol=1e-3)
    assert not warned(export)


def test_max_size_averages_light_and_spares_small_files(shader, photo, export, tmp_path):
    values = noise(size=(24, 12))
    shader.set(base_color=shader.texture(saved(tmp_path / "large.png", values)))
    shader.set(roughness=shader.texture(photo()))
    maps = export(max_texture_size=8).material("Material").maps
    expected = linear(values).reshape(4, 3, 8, 3, 4).mean(axis=(1, 3))
    np.testing.assert_allclose(linear(texels(maps["base_color"].image)), expected, atol=4e-3)
    assert maps["roughness"].image.read() == (tmp_path / "photo0.png").read_bytes()


def test_images_of_equal_size_are_told_apart_by_content(shader, export, tmp_path):
    images = [
        saved(tmp_path / f"{name}.tga", noise(seed), file_format="TARGA_RAW")
        for name, seed in zip("abcd", (0, 1, 1, 0), strict=True)
    ]
    assert len({path.stat().st_size for path in tmp_path.glob("*.tga")}) == 1
    uses = ("base_color", "metallic", "roughness", "alpha")
    shader.set(**{use: shader.texture(image) for use, image in zip(uses, images, strict=True)})
    maps = export().material("Material").maps
    assert [maps[use].image.name for use in uses] == ["a.tga", "b.tga", "b.tga", "a.tga"]


def test_a_png_with_bytes_after_its_end_passes_through(stored, photo, tmp_path):
    image, path = photo(), tmp_path / "photo0.png"
    path.write_bytes(path.read_bytes() + b"trailer")
    assert stored(image).read() == path.read_bytes()


@pytest.mark.parametrize(("spot", "color_type"), [(0, 0), (1 / 255, 2)])
def test_only_a_wholly_grey_image_gets_one_channel(stored, spot, color_type):
    values = noise()[..., [0, 0, 0, 3]]
    values[5, 3, 2] -= spot
    found = stored(painted(values))
    assert found.read()[25] == color_type
    np.testing.assert_allclose(texels(found), values, atol=1e-5)


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("columns", [(1,), (0, 1)])
def test_udim_tiles_do_not_bleed(scene, export, tmp_path, columns, inverted):
    colors = np.array([(1, 0, 0, 1), (0, 1, 0, 1)])
    image, _ = [
        saved(tmp_path / f"a.{1001 + u}.png", np.tile(colors[u], (8, 8, 1))) for u in (0, 1)
    ]
    image.source = "TILED"
    image.reload()
    planes = [primitive("plane", location=(3 * u, 0, 0)) for u in columns]
    for plane, u in zip(planes, columns, strict=True):
        for corner in plane.data.uv_layers[0].data:
            corner.uv.x += u
    built = new_material(*planes)
    color = built.texture(image, interpolation="Linear")
    built.feed(built.bsdf, {"Base Color": built.add("Invert", {1: color}) if inverted else color})
    file = export()
    texture = file.materials[0].base_color_map
    for plane, u in zip(planes, columns, strict=True):
        mesh = file.node(plane.name).mesh
        found = [bilinear(texels(texture.image), texture, uv) for uv in mesh.uvs(texture.uv_set)]
        np.testing.assert_allclose(found, [abs(inverted - colors[u, :3])] * 4, atol=1e-5)
        assert mesh.uvs()[:, 0].min() == u
    assert texture.uv_set == ("Tiles" if len(columns) > 1 else "")


def test_a_packed_float_image_has_a_table_of_offsets(stored):
    image = painted(noise(size=(40, 40)) * (9, 9, 9, 1), deep=True)
    image.pack()
    image.alpha_mode = "CHANNEL_PACKED"
    data, at = stored(image).read(), 8
    while data[at]:  # An attribute is a name, a type, a size and a value.
        at = data.index(0, data.index(0, at) + 1) + 1
        at += 4 + int.from_bytes(data[at : at + 4], "little")
    assert at < int.from_bytes(data[at + 1 : at + 9], "little") < len(data)

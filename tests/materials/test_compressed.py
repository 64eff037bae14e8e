"""DDS and KTX2, read back by Pillow, pyktx2 and texture2ddecoder."""

import io
import os
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from pathlib import Path

import bpy
import numpy as np
import pytest

import southpaw
from southpaw import cache as cache_module
from southpaw.cook.textures import compress
from southpaw.paw.enums import Channel, ColorSpace, Compression
from support.materials import Shader, Tree, linear, noise, painted, saved, texels, warned
from support.project import need, need_module

pytestmark = pytest.mark.extras

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    need_module("ispc_texcomp")
    monkeypatch.setenv("SOUTHPAW_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "textures"


def blocks(image, index):
    level = image.levels[index]
    return image.read()[level.offset : level.offset + level.size]


def decoded(image, index=0):
    """One level's numbers (height, width, 4)."""
    level = image.levels[index]
    decode = getattr(need_module("texture2ddecoder"), f"decode_{image.compression.name.lower()}")
    bgra = np.frombuffer(decode(blocks(image, index), level.width, level.height), np.uint8)
    return bgra.reshape(level.height, level.width, 4)[..., [2, 1, 0, 3]] / 255


def smooth(seed=0, size=(32, 32)):
    x, y = np.meshgrid(*(np.linspace(0, 1, side) for side in size))
    waves = [0.5 + 0.4 * np.sin(x + 0.7 * y * channel + seed + channel) for channel in range(3)]
    return np.dstack((*waves, np.ones_like(x)))


@pytest.fixture
def complete(shader):
    """A material with a different image on each input."""
    uses = ("base_color", "alpha", "roughness", "metallic", "normal", "emission_color")
    nodes = {
        use: shader.texture(painted(smooth(seed), use, "sRGB" if seed == 0 else "Non-Color"))
        for seed, use in enumerate(uses)
    }
    nodes["normal"] = shader.add("NormalMap", {1: nodes["normal"]})
    nodes["emission_color"].image = painted(smooth(5) * (40, 40, 40, 1), "glow", deep=True)
    shader.set(**nodes, emission_strength=1.0)
    tree = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    tree.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
    mapped = shader.texture(painted(smooth(6), "occlusion"), shader.add("UVMap", uv_map="Second"))
    shader.add("Group", {0: mapped}, node_tree=tree)
    return shader


@pytest.mark.parametrize("mode", ["dds", "ktx2"])
def test_the_format_follows_the_use(complete, export, mode):
    source, paw = export().material("Material"), export(textures=mode)
    found = paw.material("Material")
    assert {
        use: (texture.channel, texture.image.compression, texture.image.color_space)
        for use, texture in found.maps.items()
    } == {
        "base_color": (Channel.RGB, Compression.BC7, ColorSpace.SRGB),
        "alpha": (Channel.ALPHA, Compression.BC7, ColorSpace.SRGB),
        "roughness": (Channel.GREEN, Compression.BC7, ColorSpace.DATA),
        "metallic": (Channel.BLUE, Compression.BC7, ColorSpace.DATA),
        "normal": (Channel.RGB, Compression.BC5, ColorSpace.DATA),
        "emission": (Channel.RGB, Compression.BC6H, ColorSpace.LINEAR),
        "occlusion": (Channel.RED, Compression.BC4, ColorSpace.DATA),
    }
    assert len(paw.images) == 5
    for use in ("base_color", "alpha", "roughness", "metallic", "occlusion"):
        expected = complete.shade(source, use)
        np.testing.assert_allclose(complete.shade(found, use, decoded), expected, atol=0.03)


def test_other_readers_open_dds(complete, export):
    pillow, formats = need_module("PIL.Image"), need_module("PIL.DdsImagePlugin").DXGI_FORMAT
    for image in export(textures="dds").images:
        assert formats(image.dxgi_format).name.startswith(image.compression.name)
        assert ("SRGB" in formats(image.dxgi_format).name) == (image.color_space == ColorSpace.SRGB)
        opened = np.atleast_3d(pillow.open(io.BytesIO(image.read()))) / 255
        if image.compression != Compression.BC6H:
            np.testing.assert_allclose(opened[..., 0], decoded(image)[..., 0], atol=0.005)


def test_blender_reads_back_hdr(complete, export):
    image = export(textures="dds").material("Material").emission_map.image
    np.testing.assert_allclose(texels(image)[..., :3], smooth(5)[..., :3] * 40, rtol=0.06)


def test_another_reader_opens_ktx2(complete, export, monkeypatch):
    parser = need_module("pyktx2.parser")
    # It has no names or texel sizes for block compression, so it takes each level as opaque bytes.
    opaque = IntEnum("Scheme", {"BasisLZ": 0, "NONE": -1})
    monkeypatch.setattr(parser, "ColorModel", int)
    monkeypatch.setattr(parser, "SupercompressionScheme", opaque)
    for image, same in zip(
        export(textures="ktx2").images, export(textures="dds").images, strict=True
    ):
        opened = parser.parse_bytes(image.read())
        assert opened.vkFormat.value == image.vulkan_format
        assert image.compression.name in opened.vkFormat.name
        assert ("SRGB" in opened.vkFormat.name) == (image.color_space == ColorSpace.SRGB)
        assert (opened.pixelWidth, opened.pixelHeight, opened.levelCount) == (32, 32, 6)
        assert opened.dfd[0].bytesPlane0 == image.levels[-1].size
        assert opened.dfd[0].transferFunction.name.endswith("SRGB") == (
            "SRGB" in opened.vkFormat.name
        )
        for index, entry in enumerate(opened.levelIndices):
            assert entry.byteOffset % (image.levels[-1].size) == 0
            assert image.read()[entry.byteOffset :][: entry.byteLength] == blocks(same, index)


@pytest.mark.host
def test_opengl_numbers_are_its_own(complete, export):
    gl = need_module("OpenGL.raw.GL.VERSION.GL_4_2")
    rgtc = need_module("OpenGL.raw.GL.VERSION.GL_3_0")
    maps = export(textures="dds").material("Material").maps
    assert {use: texture.image.opengl_format for use, texture in maps.items()}.items() >= {
        "base_color": gl.GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM,
        "metallic": gl.GL_COMPRESSED_RGBA_BPTC_UNORM,
        "emission": gl.GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT,
        "normal": rgtc.GL_COMPRESSED_RG_RGTC2,
        "occlusion": rgtc.GL_COMPRESSED_RED_RGTC1,
    }.items()


@pytest.fixture
def cooked(shader, export):
    """The compressed image of a base colour and its alpha."""

    def run(values, interpolation="Linear", clip=False, **options):
        texture = shader.texture(painted(values), interpolation=interpolation)
        alpha = texture.outputs["Alpha"]
        shader.set(base_color=texture, alpha=shader.math("ROUND", alpha) if clip else alpha)
        (image,) = export(textures="dds", **options).images
        return image

    return run


def test_an_environment_is_hdr_and_shrinks(scene, export):
    scene.world = bpy.data.worlds.new("World")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    tree = Tree(scene.world.node_tree)
    sky = painted(np.tile((30, 2, 0.5, 1), (8, 16, 1)), deep=True)
    tree.feed(tree.tree.nodes["Background"], {0: tree.add("TexEnvironment", image=sky)})
    for mode in ("source", "dds"):
        found = texels(export(textures=mode, max_texture_size=8).environment)
        np.testing.assert_allclose(found, np.tile((30, 2, 0.5, 1), (4, 8, 1)), rtol=0.02)


def test_mips_average_light(cooked):
    values = np.ones((16, 16, 4))
    values[::2, :, :3] = 0
    image = cooked(values)
    assert [level.width for level in image.levels] == [16, 8, 4, 2, 1]
    for index in range(1, 5):
        np.testing.assert_allclose(decoded(image, index)[..., :3] * 255, 188, atol=1)


def test_transparent_texels_do_not_darken_mips(cooked):
    values = np.tile((1, 0.5, 0, 1), (8, 8, 1))
    values[::2] = 0
    np.testing.assert_allclose(decoded(cooked(values), 1)[0, 0], (1, 0.5, 0, 0.5), atol=0.01)


def test_cut_outs_keep_their_coverage(cooked):
    values = np.ones((128, 128, 4))
    values[..., 3] = np.random.default_rng(0).uniform(size=(128, 128)) ** 3
    image, coverage = cooked(values, clip=True), (values[..., 3] >= 0.5).mean()
    for index in range(5):
        assert (decoded(image, index)[..., 3] >= 0.5).mean() == pytest.approx(coverage, abs=0.04)


def test_normal_mips_are_unit_vectors(shader, export):
    vectors = np.tile((0.6, 0, 0.8), (8, 8, 1))
    vectors[::2] = (0, 1, 0)
    image = painted(np.dstack((vectors / 2 + 0.5, np.ones((8, 8)))), space="Non-Color")
    shader.set(normal=shader.add("NormalMap", {1: shader.texture(image)}))
    mean = vectors.mean(axis=(0, 1))
    found = decoded(export(textures="ktx2").images[0], 2)[0, 0, :2] * 2 - 1
    np.testing.assert_allclose(found, mean[:2] / np.linalg.norm(mean), atol=0.01)


@pytest.mark.parametrize(
    ("size", "limit", "expected"),
    [
        ((1, 1), 0, (4, 4)),
        ((37, 21), 0, (40, 24)),
        ((90, 30), 30, (28, 12)),
        ((700, 3), 64, (64, 4)),
    ],
)
def test_any_size_becomes_whole_blocks(cooked, size, limit, expected):
    values = smooth(size=size)
    image = cooked(values, max_texture_size=limit)
    assert (image.width, image.height) == expected
    assert (image.levels[-1].width, image.levels[-1].height) == (1, 1)
    for index in (0, -1):
        found = linear(decoded(image, index)).mean(axis=(0, 1))[:3]
        np.testing.assert_allclose(found, linear(values).mean(axis=(0, 1))[:3], atol=0.01)


def test_pixel_art_of_an_odd_size_stays_sharp(cooked):
    values = noise(size=(3, 5))
    found = decoded(cooked(values, "Closest"))[..., :3]
    np.testing.assert_allclose(found, values.repeat(4, 0).repeat(4, 1)[..., :3], atol=0.005)


@pytest.fixture
def encoded(monkeypatch):
    """The images that were encoded and not taken from the cache."""
    names, compute = [], compress.compute
    monkeypatch.setattr(
        compress, "compute", lambda *given: names.append(given[0].name) or compute(*given)
    )
    return names


def test_the_cache_goes_by_content(shader, photo, export, encoded, tmp_path):
    image = photo()
    shader.set(base_color=shader.texture(image))
    first = export(textures="dds").images[0].read()
    shader.object.location.x, image.name = 5, "Renamed"
    assert export(textures="dds").images[0].read() == first
    export(textures="ktx2")
    assert len(encoded) == 1
    saved(tmp_path / "photo0.png", noise(9))
    assert export(textures="dds").images[0].read() != first
    image.colorspace_settings.name = "Non-Color"
    export(textures="dds")
    assert len(encoded) == 3


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1] + bytes([~data[-1] & 255])]
)
def test_a_damaged_cache_entry_is_made_again(cooked, cache, damage):
    first = cooked(smooth()).read()
    (entry,) = cache.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cooked(smooth()).read() == first


def test_an_unusable_cache_does_not_matter(cooked, cache, export):
    cache.parent.write_text("a file")
    assert cooked(smooth()).levels
    assert not warned(export)


def test_the_cache_drops_what_was_used_longest_ago(cooked, cache, encoded, monkeypatch):
    for seed in (0, 1):
        cooked(smooth(seed))
    for entry in cache.iterdir():
        os.utime(entry, (0, 0))
    monkeypatch.setattr(cache_module, "LIMIT", 2 * entry.stat().st_size)
    for seed in (0, 2, 0):
        cooked(smooth(seed))
    assert (len(encoded), len(list(cache.iterdir()))) == (3, 2)


def test_writers_and_readers_share_the_cache(monkeypatch):
    monkeypatch.setattr(cache_module, "LIMIT", 300_000)

    def work(turn):
        cache, key = cache_module.Cache("textures"), turn % 4
        cache.put(str(key), bytes([key]) * 100_000)
        cache.trim()
        return cache.get(str(key)) in (None, bytes([key]) * 100_000)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(40)))


def test_without_the_encoder_the_error_says_what_to_install(scene, export, monkeypatch):
    monkeypatch.setitem(sys.modules, "ispc_texcomp", None)
    with pytest.raises(southpaw.Error, match=r"\.\[cook\]"):
        export(textures="dds")


@pytest.mark.parametrize("mode", ["source", "dds"])
def test_memory_does_not_grow_with_the_number_of_images(scene, export, tmp_path, mode):
    peaks = []
    for seed in range(6):
        other = Shader(str(seed))
        other.set(metallic=other.texture(saved(tmp_path / f"{seed}.png", noise(seed, (256, 256)))))
        if seed in (1, 5):
            export(textures="none")
            tracemalloc.start()
            southpaw.export(tmp_path / "many.paw", textures=mode)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[1] < peaks[0] + 2 * 256 * 256 * 3


@pytest.mark.corpus
@pytest.mark.host
def test_real_colour_textures_reach_40_db(shader, export):
    need(CORPUS.is_dir(), "the corpus")
    names = ("*_col.png", "*_diff.png", "*olor*.png", "Barrel*.jpg")
    ratios = []
    for path in sorted(path for name in names for path in CORPUS.rglob(name)):
        shader.set(
            base_color=shader.texture(bpy.data.images.load(str(path)), interpolation="Linear")
        )
        source, image = texels(export().images[0]), export(textures="dds").images[0]
        if source.shape[:2] == (image.height, image.width):
            error = np.square(decoded(image) - source)[..., :3].mean()
            ratios.append(-10 * np.log10(max(error, 1e-9)))
    assert len(ratios) >= 5
    assert np.median(ratios) >= 40

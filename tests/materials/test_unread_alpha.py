"""Blender multiplies an image's Color by its alpha, unless the material reads the Alpha too."""

import struct
import zlib

import bpy
import numpy as np
import pytest

from southpaw.imaging.opacity import is_opaque_png
from support.materials import Tree, linear, noise, saved, texels


def emitted_alike(shader, export, tolerance=0.01):
    shader.set(emission_strength=1.0)
    expected = shader.cycles()
    found = shader.shade(export().materials[0], "emission")
    np.testing.assert_allclose(found, expected, atol=tolerance)


FILES = {
    ("PNG", False, "sRGB"): "STRAIGHT",
    ("PNG", True, "sRGB"): "STRAIGHT",
    ("PNG", False, "Non-Color"): "STRAIGHT",
    ("TARGA", False, "Linear Rec.709"): "STRAIGHT",
    ("OPEN_EXR", True, "Linear Rec.709"): "PREMUL",
}
"""The alpha mode of each format, which older versions of Cycles take in place of the image's."""
MODES = ["CHANNEL_PACKED", "NONE", *(["STRAIGHT", "PREMUL"] if bpy.app.version >= (5, 2) else [])]


@pytest.mark.parametrize(
    ("kind", "deep", "space", "mode"),
    [(*file, mode) for file, own_mode in FILES.items() for mode in sorted({own_mode, *MODES})],
)
def test_color_alone_looks_as_in_cycles(shader, export, tmp_path, mode, kind, deep, space):
    image = saved(tmp_path / "image", noise(alpha=True), space, kind, deep)
    image.alpha_mode = mode
    shader.set(emission_color=shader.texture(image))
    emitted_alike(shader, export)


def test_eevee_multiplies_linear_light(scene, shader, export, photo):
    assert scene.render.engine != "CYCLES"
    shader.set(base_color=shader.texture(photo(alpha=True)))
    found, given = linear(texels(export().images[0])), linear(noise(alpha=True))
    np.testing.assert_allclose(found[..., :3], given[..., :3] * given[..., 3:], atol=0.005)
    np.testing.assert_allclose(found[..., 3], given[..., 3], atol=1e-5)


@pytest.mark.parametrize("is_read", [False, True])
def test_alpha_counts_only_where_it_reaches_the_output(shader, export, tmp_path, is_read):
    image = saved(tmp_path / "leaf.png", noise() * (1, 1, 1, 0.8))
    inner = Tree(bpy.data.node_groups.new("Leaf", "ShaderNodeTree"))
    for name, kind in (("Color", "NodeSocketColor"), ("Alpha", "NodeSocketFloat")):
        inner.tree.interface.new_socket(name, in_out="OUTPUT", socket_type=kind)
    inner.add("NodeGroupOutput", dict(enumerate(inner.texture(image).outputs)))
    group = shader.add("Group", node_tree=inner.tree)
    halved = shader.math("MULTIPLY", group.outputs["Alpha"], 0.5)
    shader.set(emission_color=group, **({"roughness": halved} if is_read else {}))
    emitted_alike(shader, export)


def test_an_opaque_image_with_an_alpha_channel_passes_through(shader, export, tmp_path):
    (path := tmp_path / "opaque.png").write_bytes(png(np.full((5, 3, 4), 255)))
    shader.set(base_color=shader.texture(bpy.data.images.load(str(path))))
    assert export().images[0].read() == path.read_bytes()


def test_a_baked_colour_stays_straight_where_alpha_is_read(shader, export, tmp_path):
    image = saved(tmp_path / "glass.png", np.tile((0.8, 0.6, 0.4, 0.4), (4, 4, 1)))
    texture = shader.texture(image)
    grey = shader.add("TexChecker", {"Color1": (0.5, 0.5, 0.5, 1), "Color2": (0.5, 0.5, 0.5, 1)})
    shader.set(base_color=shader.mix("ADD", 0.2, texture, grey), alpha=texture.outputs["Alpha"])
    shader.object.data.uv_layers[0].data.foreach_set("uv", np.tile([0, 0, 1, 0, 0, 1.0], 48))
    [material] = export(bake_size=32).materials
    assert material.baked
    np.testing.assert_allclose(material.base_color, linear([0.8, 0.6, 0.4]) + 0.1, atol=0.01)


def png(pixels, first_filter=0, bits=8):
    """Row after row takes the next filter. `pixels` are (height, width, bytes of one)."""
    height, width, size = pixels.shape
    padded = np.pad(pixels, ((1, 0), (1, 0), (0, 0)))
    left, up, corner = padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]
    neighbours = np.array([left, up, corner])
    paeth = np.choose(np.abs(left + up - corner - neighbours).argmin(axis=0), neighbours)
    guesses = [0 * left, left, up, (left + up) // 2, paeth]
    filters = (np.arange(height) + first_filter) % 5
    rows = [[kind, *(pixels[y] - guesses[kind][y]).ravel() % 256] for y, kind in enumerate(filters)]
    data = zlib.compress(np.array(rows, np.uint8).tobytes())
    header = struct.pack(">IIBBxxx", width, height, bits, 6 if size * 8 == 4 * bits else 4)
    chunks = (b"IHDR" + header, b"IDAT" + data[:9], b"IDAT" + data[9:], b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


@pytest.mark.parametrize(("channels", "bits"), [(2, 8), (4, 8), (4, 16)])
@pytest.mark.parametrize("first_filter", range(5))
def test_any_one_transparent_texel_is_found(monkeypatch, channels, bits, first_filter):
    monkeypatch.setattr("southpaw.imaging.opacity._BAND_BYTES", 40)
    pixels = np.random.default_rng(0).integers(0, 256, (6, 3, channels * bits // 8))
    pixels[..., -bits // 8 :] = 255
    assert is_opaque_png(png(pixels, first_filter, bits)) is True
    assert is_opaque_png(png(pixels, first_filter, bits)[:-40]) is None
    for y, x in np.ndindex(6, 3):
        marked = pixels.copy()
        marked[y, x, -1] = 254
        assert is_opaque_png(png(marked, first_filter, bits)) is False

"""Each API reads back every mip level of both containers, uploaded as docs/uploads.md says."""

import bpy
import numpy as np
import pytest

import southpaw
from proof import mistakes
from proof.apis import APIS
from southpaw.paw.enums import Container

pytestmark = [pytest.mark.host, pytest.mark.slow]

WIDTH, HEIGHT, LEVELS = 48, 24, 6
"""The smaller levels are 24 by 12, 12 by 6, 6 by 3, 3 by 1 and 1 by 1."""

CELL = 16
"""Pixels along the square that shows one level."""

GREYS = 24 + 40 * np.arange(LEVELS)
VALIDATION = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}


def grey_block(grey):
    """A BC7 block in mode 6, whose two end points are the same even grey."""
    end_points = [grey // 2] * 6 + [127] * 2
    bits = 64 + sum(int(value) << 7 * (place + 1) for place, value in enumerate(end_points))
    return bits.to_bytes(16, "little")


def build_squares():
    """A row of squares, each with twice as many texels to a pixel as the one before."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    material = bpy.data.materials.new("Levels")
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Levels", WIDTH, HEIGHT)
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    for level in range(LEVELS):
        bpy.ops.mesh.primitive_plane_add(size=1, location=(level, 0, 0))
        bpy.context.object.data.materials.append(material)
        uvs = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * CELL * 2**level / (WIDTH, HEIGHT)
        bpy.context.object.data.uv_layers[0].uv.foreach_set("vector", uvs.ravel())
    bpy.ops.object.camera_add(location=((LEVELS - 1) / 2, 0, 5))
    camera = bpy.context.scene.camera = bpy.context.object
    bpy.context.scene.render.resolution_x = LEVELS * bpy.context.scene.render.resolution_y
    camera.data.type, camera.data.ortho_scale = "ORTHO", LEVELS


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A file for each container, in which every level has been painted its own grey."""
    build_squares()
    paths = {}
    for container in "dds", "ktx2":
        path = tmp_path_factory.mktemp(container) / "levels.paw"
        data = bytearray(southpaw.export(path, textures=container).path.read_bytes())
        (image,) = southpaw.load(bytes(data)).images
        for level, grey in zip(image.levels, GREYS, strict=True):
            start = int(image.raw["data"]["offset"]) + level.offset
            assert start % 16 == (4 if container == "dds" else 0)
            data[start : start + level.size] = grey_block(grey) * (level.size // 16)
        path.write_bytes(data)
        paths[container] = path
    return paths


@pytest.mark.parametrize("container", ["dds", "ktx2"])
@pytest.mark.parametrize("api", [api for api in APIS if "d3d9" not in api and "_" not in api])
def test_every_level_is_read_back(machine, files, api, container):
    _, colors, *_ = machine.views(api, files[container], (CELL * LEVELS, CELL))
    expected = np.broadcast_to(GREYS.repeat(CELL)[:, None], (CELL, CELL * LEVELS, 3))
    np.testing.assert_allclose(colors[..., :3], expected, atol=5)


def validation_log(machine, path):
    command = [*machine.command("vulkan"), path, path.with_suffix(".png"), "--size", "16x16"]
    return machine.run(*command, variables=VALIDATION)


@pytest.mark.parametrize("container", ["dds", "ktx2"])
def test_vulkan_s_validation_layer_accepts_the_upload(machine, files, container):
    assert "Validation Error" not in validation_log(machine, files[container])


def test_vulkan_refuses_dds_levels_where_they_lie(machine, files):
    def claim_ktx2(file):
        file.table("images")["container"] = Container.KTX2

    log = validation_log(machine, mistakes.made(claim_ktx2, files["dds"], "vulkan"))
    assert "Validation Error" in log and "bufferOffset" in log

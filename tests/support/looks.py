"""One picture of a scene from above, as Cycles renders it and as an engine draws the file."""

import tempfile
from functools import cache
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.interpolate import poly_3d_calc

from southpaw.paw.enums import Channel, Wrap

from .materials import Tree, linear, texels

SIDE, EXTENT = 28, 6.0
_FINER = 5
"""Cycles takes the slope of a bump across a pixel, so it renders more pixels than are compared."""


def new_material(*owners, name="Material"):
    """Returns a `Tree` with the material's `bsdf` and `output`."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    built = Tree(material.node_tree)
    built.material, built.bsdf = material, built.tree.nodes["Principled BSDF"]
    built.output = built.tree.nodes["Material Output"]
    for owner in owners:
        owner.data.materials.append(material)
    return built


def rendered(built, source):
    """Returns the values (SIDE * SIDE, 3) of a node or socket, where Cycles sees the material."""
    scene, surface = bpy.context.scene, built.output.inputs[0].links[0].from_socket
    offset = built.add("VectorMath", {0: source, 1: (2, 2, 2)})  # Light is never negative.
    built.feed(built.output, {0: built.add("Emission", {0: offset})})
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location.z, scene.camera.data.type = 20, "ORTHO"
    scene.camera.data.ortho_scale, render = EXTENT, scene.render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", *[SIDE * _FINER] * 2
    scene.cycles.samples, scene.cycles.filter_width, scene.cycles.use_denoising = 1, 0.01, False
    with tempfile.TemporaryDirectory() as folder:
        render.image_settings.file_format, render.filepath = "OPEN_EXR", str(Path(folder, "a.exr"))
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(render.filepath)
        seen = np.reshape(image.pixels[:], (SIDE, _FINER, SIDE, _FINER, 4))[
            :, _FINER // 2, :, _FINER // 2, :3
        ]
    bpy.data.batch_remove([image, scene.camera])
    built.feed(built.output, {0: surface})
    return seen.reshape(-1, 3) - 2


def drawn(file, name):
    """Returns one input, or for "normal" the normal in Blender's world, with NaN for no surface."""
    parts = [
        (draw.mesh, matrix, material, corners)
        for draw in file.draws()
        for matrix in draw.matrices
        for number, material in enumerate(draw.materials)
        for corners in draw.mesh.triangles(number)
    ]
    placed = np.array(
        [mesh.positions[corners] @ m[:3, :3] + m[3, :3] for mesh, m, _, corners in parts]
    )
    tree = BVHTree.FromPolygons(
        placed.reshape(-1, 3).tolist(), np.arange(placed.size // 3).reshape(-1, 3).tolist()
    )
    decoded = cache(lambda image: linear(texels(image), image.color_space))
    steps = ((np.arange(SIDE) + 0.5) / SIDE - 0.5) * EXTENT
    result = np.full((SIDE * SIDE, 3), np.nan)
    for pixel, (y, x) in enumerate((y, x) for y in steps for x in steps):
        point, _, index, _ = tree.ray_cast((x, 20, y), (0, -1, 0))
        if point is not None:
            weights = np.array(poly_3d_calc(list(map(Vector, placed[index])), point))
            result[pixel] = _shaded(*parts[index], weights, name, decoded)
    return result


def _shaded(mesh, matrix, material, corners, weights, name, decoded):
    texel = np.array([0.5, 0.5, 1.0]) if name == "normal" else 1.0
    if texture := material.maps.get(name):
        uv = weights @ mesh.uvs(texture.uv_set)[corners]
        texel = bilinear(decoded(texture.image), texture, uv)
    if name != "normal":
        return getattr(material, name) * texel
    normal = weights @ mesh.normals[corners]
    if texture:
        *tangent, sign = weights @ mesh.tangents(material.tangent_set)[corners]
        normal = (2 * texel - 1) @ np.array([tangent, sign * np.cross(normal, tangent), normal])
    normal = normal @ np.linalg.inv(matrix[:3, :3]).T
    return normal[[0, 2, 1]] / np.linalg.norm(normal)


def bilinear(image, texture, uv):
    size = np.array(image.shape[1::-1])
    at = (uv @ texture.transform[:2] + texture.transform[2]) * size - 0.5
    low = np.floor(at).astype(int)
    ends = np.array([low, low + 1])
    x, y = (ends % size if texture.wrap == Wrap.REPEAT else ends.clip(0, size - 1)).T
    across, down = ([1 - share, share] for share in at - low)
    texel = np.einsum("y,x,yxc", down, across, image[y][:, x])
    return texel[:3] if texture.channel == Channel.RGB else texel[texture.channel - 1]


def assert_alike(found, expected, tolerance=0.03, share=0.95):
    """That `share` of the surface's pixels agree, in a picture that is not of one colour."""
    shown = ~np.isnan(found[:, 0]) & (expected[:, 0] > -1.5)
    assert shown.sum() > 30
    assert np.ptp(expected[shown], axis=0).max() > 4 * tolerance
    errors = abs(found[shown] - expected[shown]).max(axis=1)
    assert (errors < tolerance).mean() >= share, np.percentile(errors, [50, 90, 100])

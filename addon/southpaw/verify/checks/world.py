"""The environment image, looked up as the manual says, against the world as Cycles renders it."""

import numpy as np

from ...errors import Error
from ...gather.job import Job
from ...paw.enums import ColorSpace
from ...paw.read.meshes import normalized
from ..comparison import Comparison
from ..findings import Fault, excuses_of
from ..matching.images import MOST_TEXELS, Images
from ..matching.probes import SHIFTS
from ..reference.cycles import cycles_engine, render_world
from ..reference.space import from_srgb, rec709
from .looks import LOSSES, departure

_DIRECTIONS = normalized(np.random.default_rng(0).normal(size=(600, 3)))
_TOLERANCE = 0.04
"""This is a share of the brightness that most of the world stays below."""


def check_world(stored: Comparison, images: Images, job: Job) -> None:
    file, world, options = stored.file, stored.scope.scene.world, stored.options
    image, tree = file.environment, world and world.node_tree
    if not (image and tree and cycles_engine()) or image.width * image.height > MOST_TEXELS:
        return
    if tree.get_output_node("CYCLES") != tree.get_output_node(stored.scope.renderer):
        return
    try:
        pixels = images.file_pixels(image)[::-1]
    except Error:
        return  # It is reported for the image.
    x, y, z = normalized(_DIRECTIONS @ stored.scope.space.axes @ file.info.environment_matrix).T
    uvs = np.column_stack([0.5 - np.arctan2(z, x) / (2 * np.pi), np.arccos(y) / np.pi])
    columns, rows = np.floor(uvs * (image.width, image.height) + SHIFTS[:, None]).astype(int).T
    texels = pixels[rows.clip(0, image.height - 1).T, columns.T % image.width, :3]
    found = from_srgb(texels) if image.color_space == ColorSpace.SRGB else texels
    expected = rec709(render_world(job, _DIRECTIONS))
    values = np.concatenate([expected[None], found * file.info.world_color])
    values /= max(float(np.quantile(expected, 0.9)), 1e-6)
    tolerance = _TOLERANCE * (2 if image.levels else 1)
    if gap := departure(values, tolerance, options.max_texture_size > 0):
        fault = Fault("its colour differs from Cycles'", gap, "")
        stored.findings.add(world.name, fault, excuses_of(LOSSES, [world.name], ["world"]))
    stored.count("shaded point", len(_DIRECTIONS))

"""The environment image, looked up as the manual says, against the world as Cycles renders it."""

import numpy as np

from ...arrays import normalized
from ...errors import Error
from ...gather.job import Job
from ...paw.enums import Filter, Wrap
from ..comparison import Comparison
from ..findings import Fault, excuses_of
from ..matching.images import MOST_TEXELS, Images
from ..matching.probes import SHIFTS
from ..matching.shading import look_up
from ..reference.cycles import cycles_engine, render_world
from ..reference.space import rec709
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
        pixels = images.file_pixels(image)
    except Error:
        return  # It is reported for the image.
    x, y, z = normalized(_DIRECTIONS @ stored.scope.space.axes @ file.info.environment_matrix).T
    uvs = np.column_stack([0.5 - np.arctan2(z, x) / (2 * np.pi), np.arccos(y) / np.pi])
    found = look_up(image, pixels, uvs, SHIFTS, Filter.LINEAR, Wrap.CLAMP)[..., :3]
    expected = rec709(render_world(job, _DIRECTIONS)).clip(0)
    values = np.concatenate([expected[None], found * file.info.world_color])
    values /= max(float(np.quantile(expected, 0.9)), 1e-6)
    tolerance = _TOLERANCE * (2 if image.levels else 1)
    if gap := departure(values, tolerance, options.max_texture_size > 0):
        fault = Fault("its colour differs from Cycles'", gap, "")
        stored.findings.add(world.name, fault, excuses_of(LOSSES, [world.name], ["world"]))
    stored.count("shaded point", len(_DIRECTIONS))

"""Bakes the world's light from every direction, as an Environment Texture maps it."""

import math
from collections.abc import Callable, Iterable

import bpy
import numpy as np

from ....arrays import Floats
from .cycles import TARGET_UV
from .meshes import BakeMesh, grid

BakeSphere = Callable[[BakeMesh, tuple[int, int]], Floats]
"""It bakes the world onto a mesh, in an image of this width and height."""

_SPHERE_COLUMNS, _SPHERE_ROWS = 256, 128
_SKIES_WITHOUT_SUN = {"PREETHAM", "HOSEK_WILKIE"}
"""These ignore their Sun Disc switch."""

_TEXELS_ACROSS_A_SUN = 10
_MOST_FINE_TEXELS = 1 << 21


def bake_sky(bake: BakeSphere, nodes: Iterable[bpy.types.Node], width: int) -> Floats:
    """Returns the light (height, width, 3), top row first. `nodes` are those of the world.

    A sky's sun is about as large as a texel, whose one sample would miss it or overrate it. The
    rows around it are therefore baked again, finer, and averaged. More samples would not do, since
    Cycles keeps them all on the triangle at the texel's centre.
    """
    height = width // 2 or 1

    def bake_rows(rows: range, fineness: int) -> Floats:
        zone = _zone(rows.start / height, rows.stop / height)
        fine = bake(zone, (width * fineness, len(rows) * fineness))[..., :3]
        if fineness == 1:
            return fine
        centres = rows.start + (np.arange(len(fine)) + 0.5) / fineness
        areas = np.sin(centres * np.pi / height).reshape(len(rows), fineness)
        fine = fine.reshape(len(rows), fineness, width, fineness, 3).mean(axis=3)
        mean: Floats = np.einsum("rfwc,rf->rwc", fine, areas / areas.sum(axis=1, keepdims=True))
        return mean

    light = bake_rows(range(height), 1)
    for sky in _skies_with_suns(nodes):
        rows, sun_texels = _sun_rows(sky, height), max(width * sky.sun_size / math.tau, 1e-6)
        most = math.isqrt(_MOST_FINE_TEXELS // (width * len(rows)))
        if (fineness := min(math.ceil(_TEXELS_ACROSS_A_SUN / sun_texels), most)) > 1:
            light[rows.start : rows.stop] = bake_rows(rows, fineness)
    return np.maximum(light[::-1], 0)


def _skies_with_suns(nodes: Iterable[bpy.types.Node]) -> list[bpy.types.ShaderNodeTexSky]:
    """Returns them with the smallest sun last, so that no coarser bake replaces its rows."""
    skies = (node for node in nodes if isinstance(node, bpy.types.ShaderNodeTexSky))
    sunny = (sky for sky in skies if sky.sun_disc and sky.sky_type not in _SKIES_WITHOUT_SUN)
    return sorted(sunny, key=lambda sky: -sky.sun_size)


def _sun_rows(sky: bpy.types.ShaderNodeTexSky, height: int) -> range:
    """Returns the rows, counted from the bottom, in which the sun may lie."""
    mapping = sky.texture_mapping
    is_moved = any(mapping.translation) or any(mapping.rotation) or mapping.scale[:] != (1, 1, 1)
    if is_moved or any(socket.is_linked for socket in sky.inputs):
        return range(height)
    centre = height * (0.5 + math.asin(math.sin(sky.sun_elevation)) / math.pi)
    radius = height * sky.sun_size / math.tau
    return range(max(math.ceil(centre - radius) - 1, 0), min(int(centre + radius) + 1, height))


def _zone(bottom: float, top: float) -> BakeMesh:
    """Returns the part of a sphere between two shares of the way from pole to pole.

    Its UVs are those of an equirectangular image of it, to within a hundredth of a degree.
    """
    uvs, corners, starts = grid(_SPHERE_COLUMNS, math.ceil(_SPHERE_ROWS * (top - bottom)))
    around, up = (0.5 - uvs[:, 0]) * 2 * np.pi, (bottom + (top - bottom) * uvs[:, 1] - 0.5) * np.pi
    positions = np.stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)], 1)
    return BakeMesh(positions, corners, starts, uv_maps={TARGET_UV: uvs[corners]})

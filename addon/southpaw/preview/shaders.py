"""The source of the preview's shaders, and the layout of their uniform blocks.

The viewer draws with the same GLSL, and is given the same layouts.
"""

from enum import IntEnum
from pathlib import Path

import numpy as np

from ..paw.material_inputs import INPUTS
from ..resources import runtime_folder

MAP_SLOTS = 12
"""The most maps of one material that are drawn. WebGL 2 and WebGPU promise 16 textures in all."""

UV_SETS = 4
"""The most UV sets that one material reads."""

DECODED_ATTRIBUTES = 6 + UV_SETS
"""The position, normal, tangent, colour, two of weights and the UV sets have a scale and an offset.
Two attributes of joints and two of morph deltas follow them."""

PALETTE_WIDTH = 4096
"""Texels in a row of the palette, a texture in which each light and each matrix takes four."""


class Show(IntEnum):
    """What the pixels hold. The examples have the first four, and the rest are GLSL only."""

    LIT = 0
    COLOR = 1
    NORMAL = 2
    DEPTH = 3
    UV = 4
    ENTRY = 5
    """One more than the palette entry of the instance's matrix, for picking."""
    WIREFRAME = 6


FRAME_BLOCK = np.dtype(
    [
        ("view", "f4", (4, 4)),
        ("projection", "f4", (4, 4)),
        ("to_sky", "f4", (4, 4)),  # From a direction in the world to one in the environment.
        ("eye", "f4", 3),
        ("exposure", "f4"),
        ("ambient", "f4", 3),  # Multiplies the environment.
        ("sky_levels", "f4"),  # The environment's blurriest useful mip level.
        ("depth_range", "f4", 2),
        ("show", "i4"),
        ("light_count", "i4"),
    ]
)
"""What all draws of a picture share."""

_MAP = np.dtype(
    [
        ("to_u", "f4", 3),  # From (u, v, 1).
        ("uv_set", "i4"),
        ("to_v", "f4", 3),
        ("border", "i4"),
        ("channel", "f4", 4),  # The weights of a texel's parts, or zeros for its colour.
        ("two_channels", "i4"),  # A BC5 normal map.
        ("padding", "i4", 3),
    ]
)
_INPUT = np.dtype([("factor", "f4", 3), ("map", "i4")])
"""`map` counts from 1, and is 0 for none."""

SURFACE_BLOCK = np.dtype(
    [
        ("scale", "f4", (DECODED_ATTRIBUTES, 4)),
        ("offset", "f4", (DECODED_ATTRIBUTES, 4)),
        ("maps", _MAP, MAP_SLOTS),
        ("inputs", _INPUT, len(INPUTS)),
        ("alpha_cutoff", "f4"),
        *((name, "i4") for name in ("blends_alpha", "unlit", "is_sky")),
        *((name, "i4") for name in ("folded_normal", "folded_tangent", "srgb_color")),
        *((name, "i4") for name in ("vertex_color", "vertex_alpha", "vertex_emission")),
        ("padding", "i4", 2),
    ]
)
"""How to decode one mesh's streams, and the inputs of one material."""

_NUMBERS = {
    **{f"INPUT_{name.upper()}": index for index, name in enumerate(INPUTS)},
    "INPUT_COUNT": len(INPUTS),
    **{f"SHOW_{show.name}": show.value for show in Show},
}


def include(language: str) -> str:
    """Returns the shader include that engines get."""
    return (runtime_folder() / "shaders" / f"southpaw.{language}").read_text("utf-8")


def glsl() -> str:
    """Returns the text to put after the `#version` line and the switches of scene.glsl."""
    numbers = "".join(f"#define {name} {value}\n" for name, value in _NUMBERS.items())
    return include("glsl") + numbers + _own_text("glsl")


def wgsl(map_count: int) -> str:
    """Returns the module for materials with so many maps. WGSL has no arrays of textures."""
    lines = [f"const {name} = {value};" for name, value in _NUMBERS.items()]
    slots = range(map_count)
    lines += [f"@group(1) @binding({2 * n}) var image{n}: texture_2d<f32>;" for n in slots]
    lines += [f"@group(1) @binding({2 * n + 1}) var rule{n}: sampler;" for n in slots]
    samples = [f"texels[{n + 1}] = sampled(image{n}, rule{n}, surface.maps[{n}]);" for n in slots]
    lines += ["fn sample_maps() {", *samples, "}"]
    return "\n".join([include("wgsl"), *lines, _own_text("wgsl")])


def _own_text(language: str) -> str:
    return Path(__file__).with_name(f"scene.{language}").read_text("utf-8")

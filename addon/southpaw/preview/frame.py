"""One picture's draw calls, in terms that every graphics API has."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np

from ..arrays import Array, Floats
from ..errors import Error
from ..paw import enums as e
from ..paw.schema.materials import FIXED_MAPS as MAPS
from ..resources import runtime_folder

MAP_SLOTS = len(MAPS) + 1

UV_SETS = 4
"""The most that one material reads."""

ATTRIBUTES = 10 + UV_SETS
"""Position, normal, tangent, colour, two of weights, the UV sets, two of joints, two of deltas."""

DECODED = ATTRIBUTES - 4
"""The first attributes, which have a scale and an offset."""

PALETTE_WIDTH = 4096
"""Texels in a row of the palette; a matrix or a light takes four."""

CONSTANTS = np.dtype(
    [
        ("view", "f4", (4, 4)),
        ("projection", "f4", (4, 4)),
        ("to_sky", "f4", (4, 4)),  # From a direction in the world to one in the environment.
        ("scale", "f4", (DECODED, 4)),
        ("offset", "f4", (DECODED, 4)),
        ("to_u", "f4", (len(MAPS), 4)),  # From (u, v, 1); then which UV set.
        ("to_v", "f4", (len(MAPS), 4)),  # From (u, v, 1); then 1 if the image has a border.
        ("channel", "f4", (len(MAPS), 4)),  # Weights of a texel's parts; zero for its colour.
        ("base_color", "f4", 4),
        ("surface", "f4", 4),  # Metallic, roughness, normal strength, occlusion strength.
        ("reflectance", "f4", 4),  # Head-on, of the part that is not metal.
        ("emission", "f4", 4),  # Then the alpha cutoff.
        ("switches", "f4", 4),  # Folded normal, folded tangent, BC5 normal map, sRGB vertex colour.
        ("palette", "f4", 4),  # The first matrix, the number of lights, 1 to blend, 1 for the sky.
        ("eye", "f4", 4),
        ("ambient", "f4", 4),  # Multiplies the environment; then its blurriest useful level.
        ("picture", "f4", 4),  # The depth range, then a `Show`.
    ]
)
"""The uniform block of scene.glsl and scene.wgsl."""


class Unavailable(Error):
    """This machine cannot draw with the target."""


class Show(IntEnum):
    """What the pixels hold, as in the example programs."""

    LIT = 0
    COLOR = 1
    NORMAL = 2
    DEPTH = 3


@dataclass(frozen=True, eq=False)
class Attribute:
    data: Array
    """Bytes."""
    format: e.Format
    stride: int


@dataclass(frozen=True, eq=False)
class Level:
    width: int
    height: int
    rows: Array
    """(rows, pitch) bytes, top row first."""


@dataclass(frozen=True, eq=False)
class Texels:
    format: str
    """As WebGPU names it."""
    levels: Sequence[Level]

    @property
    def compressed(self) -> bool:
        return self.format.startswith("bc")


@dataclass(frozen=True)
class Map:
    texels: Texels
    wrap: e.Wrap = e.Wrap.REPEAT
    nearest: bool = False


@dataclass(frozen=True, eq=False)
class Draw:
    attributes: Sequence[Attribute]
    indices: Array
    """uint16 or uint32."""
    instances: int
    maps: tuple[Map, ...]
    """In the order of `MAPS`, and then the environment."""
    constants: Array
    cull: bool = False
    clockwise: bool = True
    blend: bool = False


@dataclass(frozen=True)
class Frame:
    """A back end returns it as (height, width, 4) uint8, in the order of its own rows."""

    target: str
    width: int
    height: int
    background: Floats
    """Linear red, green and blue. Its alpha is 0."""
    palette: Texels
    """The lights, then every world matrix and skinning matrix."""
    draws: Sequence[Draw]
    srgb: bool = True
    reversed_z: bool = False


def shader_source(language: str) -> str:
    """The shader include followed by the preview's own shaders."""
    include = runtime_folder() / "shaders" / f"southpaw.{language}"
    own = Path(__file__).with_name(f"scene.{language}")
    return include.read_text(encoding="utf-8") + own.read_text(encoding="utf-8")

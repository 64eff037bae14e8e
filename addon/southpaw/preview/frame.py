"""One picture's draw calls, in terms that every graphics API has."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..arrays import Array, Floats
from ..errors import Error
from ..paw.enums import Format, Wrap

MAX_SIZE = 8192
"""The most pixels on one side of a picture."""


class Unavailable(Error):
    """This machine cannot draw with the target."""


@dataclass(frozen=True, eq=False)
class Attribute:
    """The bytes of one vertex buffer."""

    data: Array
    format: Format
    stride: int


@dataclass(frozen=True, eq=False)
class Level:
    """One mip level, as (rows, pitch) bytes with the top row first."""

    width: int
    height: int
    rows: Array


@dataclass(frozen=True, eq=False)
class Texels:
    """One texture. Its format has the name that WebGPU gives it."""

    format: str
    levels: Sequence[Level]

    @property
    def compressed(self) -> bool:
        return self.format.startswith("bc")


@dataclass(frozen=True)
class Map:
    """A texture with its sampler."""

    texels: Texels
    wrap: Wrap = Wrap.REPEAT
    nearest: bool = False


@dataclass(frozen=True, eq=False)
class Surface:
    """One mesh's vertices with one material. `block` is a `SURFACE_BLOCK`."""

    attributes: Sequence[Attribute]
    maps: tuple[Map, ...]
    block: Array


@dataclass(frozen=True, eq=False)
class Draw:
    """One draw call. Its instances, or its joints, start at `first_matrix` in the palette."""

    surface: Surface
    indices: Array
    first_matrix: int = 0
    instances: int = 1
    cull: bool = False
    clockwise: bool = True
    blend: bool = False


@dataclass(frozen=True)
class Frame:
    """A back end draws a frame into (height, width, 4) bytes, in the order of its own rows."""

    target: str
    width: int
    height: int
    background: Floats
    """Linear red, green and blue. Its alpha is 0."""
    block: Array
    """A `FRAME_BLOCK`."""
    palette: Texels
    """The lights, and then every world matrix and skinning matrix."""
    environment: Map
    draws: Sequence[Draw]
    srgb: bool = True
    reversed_z: bool = False

    @property
    def map_count(self) -> int:
        """The most maps that any draw has."""
        return max((len(draw.surface.maps) for draw in self.draws), default=0)

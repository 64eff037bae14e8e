"""Materials, the world, and the images that they sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .. import enums
from ..material_inputs import DIRECTIONS, INPUTS, Factor
from .values import Color, Properties


@dataclass(frozen=True, slots=True)
class Texture:
    image: int
    channel: enums.Channel = enums.Channel.RGB
    uv_set: str = ""
    transform: tuple[tuple[float, ...], ...] = ((1.0, 0.0), (0.0, 1.0), (0.0, 0.0))
    wrap: enums.Wrap = enums.Wrap.REPEAT
    filter: enums.Filter = enums.Filter.LINEAR


@dataclass(frozen=True, slots=True)
class Material:
    """The defaults are Blender's surface for faces without a material."""

    name: str = ""
    flags: enums.MaterialFlag = field(default=enums.MaterialFlag(0))
    factors: Mapping[str, Factor] = field(default_factory=dict)
    """By the names in `INPUTS`. An input that is absent has its default."""
    alpha_mode: enums.AlphaMode = enums.AlphaMode.OPAQUE
    alpha_cutoff: float = 0.5
    color_set: str = ""
    tangent_set: str = ""
    maps: Mapping[str, Texture] = field(default_factory=dict)
    """By the names in `INPUTS`."""
    extra_maps: Mapping[str, Texture] = field(default_factory=dict)
    """Images for the engine's own shader, by the label of their node."""
    properties: Properties = field(default_factory=dict)

    def factor(self, name: str) -> Factor:
        return self.factors.get(name) or INPUTS[name].default

    @property
    def textures(self) -> list[Texture]:
        return [*self.maps.values(), *self.extra_maps.values()]

    @property
    def needs_tangents(self) -> bool:
        return any(name in self.maps for name in DIRECTIONS) or self.factor("anisotropy") != (0,)


@dataclass(frozen=True, slots=True)
class World:
    color: Color = (0.0, 0.0, 0.0)
    environment: int | None = None
    environment_matrix: tuple[tuple[float, ...], ...] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


@dataclass(frozen=True, slots=True)
class Level:
    offset: int
    width: int
    height: int
    row_pitch: int
    rows: int


@dataclass(frozen=True, slots=True)
class Image:
    name: str
    container: enums.Container
    width: int
    height: int
    color_space: enums.ColorSpace
    data: bytes
    """This is the whole file, which is embedded unless it has a `path`."""
    path: str = ""
    compression: enums.Compression = enums.Compression.NONE
    dxgi_format: int = 0
    vulkan_format: int = 0
    opengl_format: int = 0
    levels: Sequence[Level] = ()

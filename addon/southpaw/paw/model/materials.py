"""Materials, the world, and the images that they sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .. import enums
from .values import Color, Properties


@dataclass(frozen=True, slots=True)
class Texture:
    image: int
    channel: enums.Channel = enums.Channel.RGB
    uv_set: str = ""
    transform: tuple[tuple[float, float], ...] = ((1.0, 0.0), (0.0, 1.0), (0.0, 0.0))
    wrap: enums.Wrap = enums.Wrap.REPEAT
    filter: enums.Filter = enums.Filter.LINEAR


@dataclass(frozen=True, slots=True)
class Material:
    """The defaults are Blender's surface for faces without a material."""

    name: str = ""
    flags: enums.MaterialFlag = field(default=enums.MaterialFlag(0))
    base_color: Color = (0.8, 0.8, 0.8)
    alpha: float = 1.0
    metallic: float = 0.0
    roughness: float = 0.5
    ior: float = 1.5
    specular: float = 1.0
    emission: Color = (0.0, 0.0, 0.0)
    normal_strength: float = 1.0
    occlusion_strength: float = 1.0
    alpha_mode: enums.AlphaMode = enums.AlphaMode.OPAQUE
    alpha_cutoff: float = 0.5
    color_set: str = ""
    tangent_set: str = ""
    maps: Mapping[str, Texture] = field(default_factory=dict)
    """By the names in `schema.MAPS`."""
    properties: Properties = field(default_factory=dict)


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
    """The whole file. It is embedded unless it has a `path`."""
    path: str = ""
    compression: enums.Compression = enums.Compression.NONE
    dxgi_format: int = 0
    vulkan_format: int = 0
    opengl_format: int = 0
    levels: Sequence[Level] = ()

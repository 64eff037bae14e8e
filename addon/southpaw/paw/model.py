"""The records that flow from `gather` through `cook` to the writer, all in file space.

They refer to each other by index into the lists of a `Document`. `paw/schema.py` says what each
field of the same name means.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..arrays import Array, Floats, Ints, Matrices
from ..space.projection import Optics
from . import enums as e

Color = tuple[float, float, float]


class Reference(str):
    """A custom property that points at a data-block, as that block's name."""

    __slots__ = ()


Properties = Mapping[str, Any]
"""Values are bool, int, float, str, Reference, or lists and mappings of these."""


@dataclass(frozen=True, slots=True)
class Stream:
    semantic: e.Semantic
    format: e.Format
    data: Array
    """(vertices, components), contiguous, in the format's type."""
    name: str = ""
    color_space: e.ColorSpace = e.ColorSpace.DATA
    mapping: e.Mapping = e.Mapping.DIRECT
    scale: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    offset: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    error: float = 0.0


@dataclass(frozen=True, slots=True)
class Morph:
    name: str
    vertices: Ints
    """(n,) uint32, rising."""
    positions: Floats
    """(n, 3) float32."""
    normals: Floats
    """(n, 3) float32."""
    range: tuple[float, float] = (0.0, 1.0)


@dataclass(frozen=True, slots=True)
class Lod:
    submeshes: Sequence[Ints]
    error: float


@dataclass(frozen=True, slots=True)
class Mesh:
    name: str
    streams: Sequence[Stream]
    """Positions first. Of several with one semantic, the default is first."""
    submeshes: Sequence[Ints]
    """Triangles (n, 3), contiguous, uint16 or uint32. The writer settles the index size."""
    bounds: Floats
    """(2, 3)."""
    lods: Sequence[Lod] = ()
    morphs: Sequence[Morph] = ()
    properties: Properties = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Skin:
    armature: int
    joints: Sequence[int]
    inverse_binds: Matrices
    floating: bool = False


@dataclass(frozen=True, slots=True)
class Light:
    name: str
    kind: e.LightKind
    color: Color
    power: float
    radius: float = 0.0
    size: tuple[float, float] = (0.0, 0.0)
    angle: float = 0.0
    blend: float = 0.0
    shadows: bool = True
    properties: Properties = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Node:
    name: str
    parent: int | None = None
    hidden: bool = False
    bone: bool = False
    mesh: int | None = None
    materials: tuple[int, ...] = ()
    skin: Skin | None = None
    weights: tuple[float, ...] = ()
    camera: Optics | None = None
    light: int | None = None
    collections: tuple[int, ...] = ()
    properties: Properties = field(default_factory=dict)
    posed_bounds: Floats | None = None
    """(2, 3) in the node's space, where a skin or morphs take the mesh out of its own bounds."""


@dataclass(frozen=True, slots=True)
class Transforms:
    """The matrices (nodes, 4, 4) of all nodes."""

    local: Matrices
    world: Matrices
    rest: Matrices
    signs: Floats
    """(nodes, 3): which axes of `rest` have a negative scale; see `transform.decompose`."""


@dataclass(frozen=True, slots=True)
class Scatter:
    """Instances of either handedness; the writer gives the mirrored ones a record of their own."""

    node: int
    instances: Matrices
    """(n, 4, 4) float32, relative to the node."""
    mesh: int | None = None
    materials: tuple[int, ...] = ()
    light: int | None = None


@dataclass(frozen=True, slots=True)
class Collection:
    name: str
    parent: int | None = None
    properties: Properties = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Texture:
    image: int
    channel: e.Channel = e.Channel.RGB
    uv_set: str = ""
    transform: tuple[tuple[float, float], ...] = ((1.0, 0.0), (0.0, 1.0), (0.0, 0.0))
    wrap: e.Wrap = e.Wrap.REPEAT
    filter: e.Filter = e.Filter.LINEAR


@dataclass(frozen=True, slots=True)
class Material:
    """The defaults are Blender's surface for faces without a material."""

    name: str = ""
    flags: e.MaterialFlag = field(default=e.MaterialFlag(0))
    base_color: Color = (0.8, 0.8, 0.8)
    alpha: float = 1.0
    metallic: float = 0.0
    roughness: float = 0.5
    ior: float = 1.5
    specular: float = 1.0
    emission: Color = (0.0, 0.0, 0.0)
    normal_strength: float = 1.0
    occlusion_strength: float = 1.0
    alpha_mode: e.AlphaMode = e.AlphaMode.OPAQUE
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
    container: e.Container
    width: int
    height: int
    color_space: e.ColorSpace
    data: bytes
    """The whole file. It is embedded unless it has a `path`."""
    path: str = ""
    compression: e.Compression = e.Compression.NONE
    dxgi_format: int = 0
    vulkan_format: int = 0
    opengl_format: int = 0
    levels: Sequence[Level] = ()


@dataclass(frozen=True, slots=True)
class Track:
    node: int
    motion: e.Motion
    times: Floats
    """(keys,)."""
    values: Floats
    """(rows, width); with `codes`, (2, width) for the offset and the step."""
    codes: Ints | None = None
    """(rows, width) uint16. The rows are the keys, and for CUBIC the control points between."""
    interpolation: e.Interpolation = e.Interpolation.LINEAR
    morph: int = 0


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    time: float


@dataclass(frozen=True, slots=True)
class Clip:
    name: str
    duration: float
    frame_rate: float
    first_frame: float
    tracks: Sequence[Track]
    events: Sequence[Event] = ()


@dataclass(frozen=True, slots=True)
class Document:
    """All that one file holds."""

    name: str
    nodes: Sequence[Node]
    transforms: Transforms
    forward: str = "+y"
    unit: float = 1.0
    active_camera: int | None = None
    """A node."""
    meshes: Sequence[Mesh] = ()
    scatters: Sequence[Scatter] = ()
    lights: Sequence[Light] = ()
    collections: Sequence[Collection] = ()
    materials: Sequence[Material] = ()
    world: World = field(default_factory=World)
    images: Iterable[Image] = ()
    """The writer takes these one at a time, so a generator keeps one in memory."""
    clips: Sequence[Clip] = ()
    properties: Properties = field(default_factory=dict)

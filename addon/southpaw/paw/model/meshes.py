"""Indexed meshes, with their vertex streams, morph targets and levels of detail."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...arrays import Array, Floats, Ints
from .. import enums
from .values import Properties


@dataclass(frozen=True, slots=True)
class Stream:
    semantic: enums.Semantic
    format: enums.Format
    data: Array
    """(vertices, components), contiguous, in the format's type."""
    name: str = ""
    color_space: enums.ColorSpace = enums.ColorSpace.DATA
    mapping: enums.Mapping = enums.Mapping.DIRECT
    scale: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    offset: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    error: float = 0.0


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    data: Array
    """(vertices or instances, components), contiguous, float32 or int32."""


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
    attributes: Sequence[Attribute] = ()

    @property
    def positions(self) -> Array:
        """The data of the position stream, with one row for each vertex."""
        return self.streams[0].data

    def streams_of(self, semantic: enums.Semantic) -> list[Stream]:
        return [stream for stream in self.streams if stream.semantic is semantic]

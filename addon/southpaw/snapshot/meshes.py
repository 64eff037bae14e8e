"""A mesh as Blender holds it: in Blender's space, with values on vertices or on face corners."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..arrays import Array, Floats, Ints
from ..paw.enums import ColorSpace, Format, Semantic
from ..paw.model import Properties


@dataclass(frozen=True, slots=True)
class Layer:
    semantic: Semantic
    format: Format
    data: Array
    """(vertices, components), or (corners, components) if `on_corners`."""
    on_corners: bool = False
    name: str = ""
    color_space: ColorSpace = ColorSpace.DATA


@dataclass(frozen=True, slots=True)
class Deltas:
    """The rows of a layer that change, and by how much."""

    rows: Ints
    values: Floats


@dataclass(frozen=True, slots=True)
class ShapeKey:
    name: str
    positions: Deltas
    normals: Deltas
    range: tuple[float, float]


@dataclass(frozen=True, slots=True)
class CornerMesh:
    name: str
    owner: str
    """The name of an object that shows it, for warnings."""
    layers: list[Layer]
    """Positions, normals, then the rest."""
    corner_vertices: Ints
    triangles: Ints
    """(n, 3) corners."""
    parts: Ints | None = None
    """The submesh of each triangle, counting from 0 without gaps; None if there is only one."""
    tangent_sets: tuple[str, ...] = ()
    """The UV sets that need tangents."""
    shape_keys: Sequence[ShapeKey] = ()
    properties: Properties = field(default_factory=dict)

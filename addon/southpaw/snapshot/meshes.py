"""A mesh as Blender holds it: in Blender's space, with values on vertices or on face corners."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..arrays import Array, Floats, Ints, zeroed
from ..paw.enums import ColorSpace, Format, Semantic
from ..paw.model import Properties

Farthest = Callable[[Floats, Floats, Ints], float]
"""Returns how far the farthest of some points lies from a surface of positions and triangles."""


@dataclass(frozen=True, slots=True)
class Layer:
    """A layer holds one value for each vertex, or for each face corner."""

    semantic: Semantic
    format: Format
    data: Array
    """(vertices, components), or (corners, components) if `on_corners`."""
    on_corners: bool = False
    name: str = ""
    color_space: ColorSpace = ColorSpace.DATA


@dataclass(frozen=True, slots=True)
class CornerAttribute:
    """An attribute or vertex group that is kept for the engine."""

    name: str
    data: Array
    """(vertices, components), or (corners, components) if `on_corners`; float32 or int32."""
    on_corners: bool = False


@dataclass(frozen=True, slots=True)
class Deltas:
    """Deltas list the positions or normals that change, and by how much."""

    rows: Ints
    values: Floats

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.intp), np.zeros((0, 3), np.float32))

    @classmethod
    def between(cls, base: Floats, shaped: Floats, least: float = 0.0) -> Self:
        """Lists the rows of which a component changes by more than `least`."""
        offsets = shaped - base
        changed = np.abs(offsets) > least
        rows = np.flatnonzero(changed[:, 0] | changed[:, 1] | changed[:, 2])
        return cls(rows, zeroed(offsets.take(rows, axis=0)))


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
    """The name of an object that shows the mesh, for warnings."""
    positions: Floats
    """(vertices, 3)."""
    normals: Layer
    layers: tuple[Layer, ...]
    """UV sets, colours, joints and weights. The default of each kind comes before the others."""
    corner_vertices: Ints
    triangles: Ints
    """(n, 3) corners."""
    triangle_slots: Ints | None = None
    """The material slot of each triangle, or None if there is only one.

    In a snapshot the slots count from 0 without gaps, and each becomes a submesh.
    """
    tangent_sets: tuple[str, ...] = ()
    """The UV sets that need tangents."""
    shape_keys: tuple[ShapeKey, ...] = ()
    attributes: tuple[CornerAttribute, ...] = ()
    properties: Properties = field(default_factory=dict)
    bake_arrays: Mapping[str, Array] = field(default_factory=dict)
    """What only a baked material reads of the mesh. The file does not hold it."""

    def layers_of(self, semantic: Semantic) -> list[Layer]:
        return [layer for layer in self.layers if layer.semantic is semantic]

    def influences(self) -> tuple[Ints, Floats]:
        """Returns the joints and the weights of a skinned mesh, both (vertices, 4 or 8)."""
        joints, weights = (
            np.hstack([layer.data for layer in self.layers_of(semantic)])
            for semantic in (Semantic.JOINTS, Semantic.WEIGHTS)
        )
        return joints, weights

    def with_corner_normals(self) -> Self:
        """Returns the mesh in a form in which morphs can crease it, unless it has some already."""
        if self.normals.on_corners or self.shape_keys:
            return self
        data = self.normals.data.take(self.corner_vertices, axis=0)
        return replace(self, normals=replace(self.normals, data=data, on_corners=True))

    def morphed_positions(self, weights: Iterable[float]) -> Floats:
        """Returns the positions under one weight for each shape key."""
        return _morphed(self.positions, [key.positions for key in self.shape_keys], weights)

    def morphed_normals(self, weights: Iterable[float]) -> Floats:
        """Returns the normals under one weight for each shape key, at any length."""
        return _morphed(self.normals.data, [key.normals for key in self.shape_keys], weights)


def _morphed(values: Floats, deltas: list[Deltas], weights: Iterable[float]) -> Floats:
    result = values.copy() if deltas else values
    for delta, weight in zip(deltas, weights, strict=False):
        if weight:
            result[delta.rows] += delta.values * weight
    return result


class MeshHandover:
    """Carries the meshes from `gather` to `cook`, which takes each out once it is done with it.

    A large scene is therefore never in memory both as Blender has it and as the GPU does.
    """

    def __init__(self, meshes: Iterable[CornerMesh]) -> None:
        self._meshes = dict(enumerate(meshes))

    def __getitem__(self, index: int) -> CornerMesh:
        return self._meshes[index]

    def __iter__(self) -> Iterator[CornerMesh]:
        return iter(self._meshes.values())

    def take(self, index: int) -> CornerMesh:
        """Returns a mesh, and lets go of it."""
        return self._meshes.pop(index)

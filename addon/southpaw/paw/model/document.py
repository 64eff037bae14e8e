"""All that one file holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ...arrays import Floats
from .clips import BoneCollection, Clip
from .curves import Curves
from .materials import Image, Material, World
from .meshes import Mesh
from .nodes import Collection, Light, Node, Scatter, Transforms
from .physics import EARTH_GRAVITY
from .values import Properties


@dataclass(frozen=True, slots=True)
class SceneGraph:
    """The part of a file that `gather` reads in its final form, so that `cook` passes it on."""

    name: str
    nodes: Sequence[Node]
    transforms: Transforms
    forward: str = "+y"
    unit: float = 1.0
    active_camera: int | None = None
    """The node that holds the scene's active camera."""
    scatters: Sequence[Scatter] = ()
    lights: Sequence[Light] = ()
    collections: Sequence[Collection] = ()
    bone_collections: Sequence[BoneCollection] = ()
    properties: Properties = field(default_factory=dict)
    object_nodes: Mapping[int, int] = field(default_factory=dict)
    """The first node of each object, by the key that references to it have."""
    gravity: tuple[float, ...] = EARTH_GRAVITY
    points: Floats | None = None
    """(n, 4) float32, laid out as their table."""


@dataclass(frozen=True, slots=True)
class Document(SceneGraph):
    """A scene graph with the cooked data that it refers to."""

    meshes: Sequence[Mesh] = ()
    materials: Sequence[Material] = ()
    world: World = field(default_factory=World)
    images: Iterable[Image] = ()
    """The writer takes these one at a time, so a generator keeps only one in memory."""
    clips: Sequence[Clip] = ()
    curves: Curves | None = None

"""All that one file holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .clips import BoneCollection, Clip
from .materials import Image, Material, World
from .meshes import Mesh
from .nodes import Collection, Light, Node, Scatter, Transforms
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


@dataclass(frozen=True, slots=True)
class Document(SceneGraph):
    """A scene graph with the cooked data that it refers to."""

    meshes: Sequence[Mesh] = ()
    materials: Sequence[Material] = ()
    world: World = field(default_factory=World)
    images: Iterable[Image] = ()
    """The writer takes these one at a time, so a generator keeps only one in memory."""
    clips: Sequence[Clip] = ()

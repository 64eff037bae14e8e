"""Nodes, and what they hold besides meshes: skins, lights, scatters and collections."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...arrays import Floats, Matrices
from ...space.projection import Optics
from .. import enums
from .meshes import Attribute
from .physics import Body, Collider, Joint
from .values import Color, Properties


@dataclass(frozen=True, slots=True)
class Skin:
    armature: int
    joints: Sequence[int]
    inverse_binds: Matrices
    floating: bool = False


@dataclass(frozen=True, slots=True)
class Light:
    name: str
    kind: enums.LightKind
    color: Color
    power: float
    radius: float = 0.0
    size: tuple[float, float] = (0.0, 0.0)
    angle: float = 0.0
    blend: float = 0.0
    shadows: bool = True
    range: float = 0.0
    properties: Properties = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class CameraSettings:
    depth_of_field: bool = False
    focus_distance: float = 10.0
    fstop: float = 2.8
    properties: Properties = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Node:
    name: str
    parent: int | None = None
    hidden: bool = False
    bone: bool = False
    length: float = 0.0
    mesh: int | None = None
    materials: tuple[int, ...] = ()
    skin: Skin | None = None
    weights: tuple[float, ...] = ()
    camera: Optics | None = None
    light: int | None = None
    collections: tuple[int, ...] = ()
    properties: Properties = field(default_factory=dict)
    prefab: str = ""
    posed_bounds: Floats | None = None
    """(2, 3) in the node's space, where a skin or morphs take the mesh out of its own bounds.

    A node that places a prefab has the prefab's bounds here.
    """
    camera_settings: CameraSettings | None = None
    shadow_only: bool = False
    no_shadow: bool = False
    shape: enums.EmptyShape = enums.EmptyShape.NONE
    size: float = 0.0
    body: Body | None = None
    colliders: tuple[Collider, ...] = ()
    joint: Joint | None = None
    curves: range = range(0)
    points: range = range(0)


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
    colliders: tuple[Collider, ...] = ()
    attributes: Sequence[Attribute] = ()
    shadow_only: bool = False
    no_shadow: bool = False


@dataclass(frozen=True, slots=True)
class Collection:
    name: str
    parent: int | None = None
    properties: Properties = field(default_factory=dict)


def ancestors(nodes: Sequence[Node], index: int) -> list[int]:
    """Returns the nodes above this one, nearest first."""
    found = []
    while (parent := nodes[index].parent) is not None:
        found.append(index := parent)
    return found

"""Rigid bodies, their colliders and the joints between them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...arrays import Floats, Ints, Matrices
from ..enums import BodyKind, ColliderShape, JointKind

EARTH_GRAVITY = (0.0, -9.81, 0.0)


@dataclass(frozen=True, slots=True)
class Body:
    kind: BodyKind
    mass: float = 0.0
    friction: float = 0.5
    restitution: float = 0.0
    linear_damping: float = 0.0
    angular_damping: float = 0.0
    groups: int = 1
    freedom: tuple[tuple[float, ...], ...] = ((1, 1, 1), (1, 1, 1))
    sleeps: bool = False
    starts_asleep: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class CollisionMesh:
    positions: Floats
    """(vertices, 3) float32."""
    triangles: Ints
    """(n, 3)."""


@dataclass(frozen=True, slots=True, eq=False)
class Collider:
    shape: ColliderShape
    half_extents: Sequence[float]
    local: Matrices
    margin: float = 0.0
    mesh: CollisionMesh | None = None


@dataclass(frozen=True, slots=True)
class Joint:
    """Each of its arrays (2, 3) has a row for moving along the axes, and one for turning."""

    kind: JointKind
    first: int
    second: int
    first_frame: Matrices
    second_frame: Matrices
    lower: Floats
    upper: Floats
    stiffness: Floats
    damping: Floats
    velocity: Floats
    max_impulse: Floats
    breaking_impulse: float
    enabled: bool = True
    collides: bool = False

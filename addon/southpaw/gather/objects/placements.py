"""What each node of the file stands for in Blender."""

from enum import Enum, auto
from typing import NamedTuple

import bpy

from ..skeleton import Joint

MOST_LEVELS = 7
"""Blender draws instances within instances to this depth, and leaves out those that lie deeper."""


class Role(Enum):
    """What a node stands for."""

    OBJECT = auto()
    BONE = auto()
    INSTANCES = auto()
    """It holds the scatters of an object that is not drawn itself, and moves with it."""
    WORLD_INSTANCES = auto()
    """It holds the scatters of an object without an inverse, at the origin of its collection."""


class Placement(NamedTuple):
    """One node. An object has one for each time that the scene or an instance repeats it."""

    object: bpy.types.Object
    role: Role = Role.OBJECT
    bone: str = ""
    parent: int | None = None
    frame: int | None = None
    """The node whose space Blender's own matrix is in: a bone's armature, or an instancer."""
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    """The origin of the collection that holds it."""
    concealed: bool = False
    """It is not drawn, whatever the object's own `hide_render` says."""
    rig: int | None = None
    """The armature that deforms it."""
    segment: int | None = None
    """Which end of a bendy bone's segments it is."""
    level: int = 0
    """How many collection instances lie around it."""

    @property
    def joint(self) -> Joint:
        return Joint(self.bone, self.segment)

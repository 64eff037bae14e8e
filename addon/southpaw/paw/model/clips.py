"""Clips, with their tracks and events."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...arrays import Floats, Ints
from .. import enums
from .values import Properties


@dataclass(frozen=True, slots=True)
class Track:
    node: int
    motion: enums.Motion
    times: Floats
    """(keys,)."""
    values: Floats
    """(rows, width); with `codes`, (2, width) for the offset and the step."""
    codes: Ints | None = None
    """(rows, width) uint16. The rows are the keys, and for CUBIC the control points between."""
    interpolation: enums.Interpolation = enums.Interpolation.LINEAR
    morph: int = 0


@dataclass(frozen=True, slots=True)
class ValueTrack:
    """Its keys are as in a `Track`."""

    name: str
    owner_kind: enums.ValueOwner
    owner: int
    custom: bool
    times: Floats
    values: Floats
    codes: Ints | None = None
    interpolation: enums.Interpolation = enums.Interpolation.LINEAR

    @property
    def width(self) -> int:
        return self.values.shape[1]


@dataclass(frozen=True, slots=True)
class RootMotion:
    """Its keys are as in a `Track`."""

    node: int
    pivot: tuple[float, float]
    times: Floats
    values: Floats
    codes: Ints | None = None
    interpolation: enums.Interpolation = enums.Interpolation.LINEAR


@dataclass(frozen=True, slots=True)
class BoneCollection:
    name: str
    armature: int
    bones: Sequence[int]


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
    loops: bool = False
    properties: Properties = field(default_factory=dict)
    value_tracks: Sequence[ValueTrack] = ()
    root_motions: Sequence[RootMotion] = ()

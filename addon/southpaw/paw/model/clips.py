"""Clips, with their tracks and events."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...arrays import Floats, Ints
from .. import enums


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

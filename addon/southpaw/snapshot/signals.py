"""Sampled values on their way to becoming tracks, and the arithmetic of their frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np

from ..arrays import Array, Floats, Ints, Mask, run_starts
from ..paw.enums import Motion, ValueOwner
from ..paw.schema.clips import ROOT_MOTION_WIDTH
from ..paw.track_kinds import WIDTHS

MAX_FRAME = 2.0**21 - 1
"""No clip reaches this frame, or its negative."""

_ROW_STRIDE = 2.0**22


@dataclass(frozen=True, slots=True)
class Subject:
    """One value of one node in one clip, which may become a track."""

    clip: int
    node: int
    motion: Motion
    morph: int = 0

    @property
    def width(self) -> int:
        return WIDTHS[self.motion]


@dataclass(frozen=True, slots=True)
class AnimatedValue:
    """Something that a value track can change. The first fields are those of the track."""

    name: str
    owner_kind: ValueOwner
    owner: int
    custom: bool
    stored: tuple[float, ...]
    """What the file holds, and so what it is in a clip without a track."""
    absolute: bool = False
    """Whether its tolerance is fixed, and not a share of its size."""


@dataclass(frozen=True, slots=True)
class ValueSubject:
    """A value in one clip, which may become a value track."""

    clip: int
    value: AnimatedValue

    @property
    def width(self) -> int:
        return len(self.value.stored)


@dataclass(frozen=True, slots=True)
class RootSubject:
    """The travel of one rig in one clip, which may become its root motion."""

    clip: int
    node: int
    pivot: tuple[float, float]
    width = ROOT_MOTION_WIDTH


AnySubject = Subject | ValueSubject | RootSubject


class Source(Enum):
    """Where samples come from, which says what they cost and how smooth they are."""

    CURVES = auto()
    """A sample costs next to nothing, and `Signal.on_key` marks all the keys that there are."""
    PLAYED = auto()
    """A frame costs the same for one row as for all, and any whole frame may hold a key."""
    SOLVED = auto()
    """The frames are played through an iterative solver, which hops when it takes another step."""


class Sampler(Protocol):
    """Takes more samples for the key fitter. It works only while the scene is borrowed."""

    def sample(self, rows: Ints, frames: Floats) -> Floats:
        """Returns values like `Signal.values`, for pairs that are sorted by row and frame."""


@dataclass(frozen=True)
class Signal:
    """The first samples of many subjects, of any clips, which are fitted together.

    Each subject is a row with frames of its own, from the first of its clip. Rows lie end to end.
    """

    subjects: Sequence[AnySubject]
    """They are all of one class."""
    rows: Ints
    frames: Floats
    values: Floats
    """(width, samples) float32 in file space, and 0 past a subject's own width. Matrices share a
    signal with no other motion, since they are three times as wide."""
    on_key: Mask
    """The samples that lie on Blender's own keys, which are the best places for the track's."""
    sampler: Sampler
    source: Source


def sort_keys(rows: Ints, frames: Floats) -> Floats:
    """Returns one number for each row and frame, to sort and search by both."""
    return rows * _ROW_STRIDE + frames


def rows_and_frames(keys: Floats) -> tuple[Ints, Floats]:
    """Takes `sort_keys` apart."""
    rows = np.rint(keys / _ROW_STRIDE)
    return rows.astype(np.intp), keys - rows * _ROW_STRIDE


def distinct(*parts: Array) -> Array:
    """Returns all values once, rising. It beats `np.unique` where long stretches rise already."""
    values = np.concatenate(parts)
    values.sort(kind="stable")
    return values[run_starts(values)]


def as_frames(values: Floats) -> Floats:
    """Rounds to float32, in which Blender holds a frame."""
    return values.astype(np.float32).astype(float)


def instants(frames: Floats) -> Floats:
    """Returns the least step that Blender tells apart at these frames. A jump takes one."""
    return np.maximum(2.0**-12, np.spacing(np.abs(frames).astype(np.float32)))


def is_instant(starts: Floats, ends: Floats) -> Mask:
    """Tells where no frame lies between a start and its end."""
    return ends - starts < 2 * instants(np.maximum(-starts, ends))

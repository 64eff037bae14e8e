"""Sampled values on their way to becoming tracks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ...arrays import Array, Floats, Ints, Mask, run_starts
from ...paw.enums import Motion

FARTHEST = 2.0**21 - 1
"""No clip reaches this frame, or its negative."""

_ROW = 2.0**22


@dataclass(frozen=True, slots=True)
class Subject:
    """One value of one node in one clip, which may become a track."""

    clip: int
    node: int
    motion: Motion
    morph: int = 0


class Source(Enum):
    CURVES = auto()
    """A sample costs next to nothing, and the `bends` are all the keys that there are."""
    PLAYED = auto()
    """A frame costs the same for one row as for all, and any whole frame may hold a key."""
    SOLVED = auto()
    """Played too, through an iterative solver, which hops whenever it needs one more step."""


@dataclass(frozen=True)
class Signal:
    """The first samples of many subjects, of any clips and motions, to be worked on together.

    Each subject is a row with frames of its own, from the first of its clip. Rows lie end to end.
    """

    subjects: Sequence[Subject]
    rows: Ints
    frames: Floats
    values: Floats
    """(width, samples) float32 in file space, and 0 past a motion's width. Matrices mix with no
    other motion, since they are three times as wide."""
    bends: Mask
    """The samples on Blender's own keys, which are the best places for the track's."""
    sample: Callable[[Ints, Floats], Floats]
    """More `values`, for rows and frames in order."""
    source: Source


def places(rows: Ints, frames: Floats) -> Floats:
    """One number for each row and frame, to sort and search by both."""
    return rows * _ROW + frames


def rows_and_frames(found: Floats) -> tuple[Ints, Floats]:
    """Takes `places` apart."""
    rows = np.rint(found / _ROW)
    return rows.astype(np.intp), found - rows * _ROW


def distinct(*parts: Array) -> Array:
    """All their values, once each and rising. This is quick where long stretches rise already."""
    values = np.concatenate(parts)
    values.sort(kind="stable")
    return values[run_starts(values)]


def as_frames(values: Floats) -> Floats:
    """Rounded as Blender holds a frame."""
    return values.astype(np.float32).astype(float)


def instants(frames: Floats) -> Floats:
    """The least step that Blender tells apart at these frames. A change within one is a jump."""
    return np.maximum(2.0**-12, np.spacing(np.abs(frames).astype(np.float32)))


def is_instant(starts: Floats, ends: Floats) -> Mask:
    """Where no frame lies between these."""
    return ends - starts < 2 * instants(np.maximum(-starts, ends))

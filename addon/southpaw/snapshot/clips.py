"""The clips and skins of a scene, before any keys are fitted or meshes bound."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np

from ..arrays import Floats, Matrices
from ..paw import model
from ..paw.track_kinds import Holder
from .signals import Signal

HUMAN_SIZES = (1.8, 6.0)
"""Metres. `clip_error` holds for things of these sizes, and in proportion for others."""

IDLE = -1
"""The number of a clip in which nothing plays. It samples the poses that real clips leave alone."""


class Keep(Enum):
    """When a clip goes into the file."""

    ALWAYS = auto()
    IF_IT_HAS_TRACKS = auto()
    IF_IT_DEFORMS = auto()
    """Only if a mesh has weight tracks in it that stand for its deformation."""


@dataclass(frozen=True)
class ClipOutline:
    """All that is known of a clip without sampling it."""

    clip: model.Clip
    """It has no tracks yet."""
    keep: Keep
    idle_holders: frozenset[tuple[int, Holder]]
    """The values of these nodes are as in the `IDLE` clip, since this clip does not touch them."""


class SignalSource(Protocol):
    """Samples clips. It works only while the scene is borrowed."""

    def signals(self, clips: Container[int]) -> Iterator[list[Signal]]:
        """Yields the signals of these clips and of `IDLE`, in batches that hold whole clips."""


@dataclass(frozen=True)
class Animation:
    """The clips of a scene. A clip's number is its place in `outlines`."""

    outlines: Sequence[ClipOutline]
    source: SignalSource


@dataclass(frozen=True, slots=True)
class SkinBinding:
    """The joints that deform the mesh of one node."""

    node: int
    armature: int
    joints: Sequence[int]
    rest: Matrices
    """(joints, 4, 4): the unposed joints in the armature's space."""


def stretches(matrices: Matrices) -> Floats:
    """Returns by what share each matrix lengthens one direction more than another."""
    lengths = np.linalg.svd(np.nan_to_num(matrices[:, :3, :3].astype(float)), compute_uv=False)
    result: Floats = 1 - lengths[:, 2] / lengths[:, 0].clip(min=1e-30)
    return result

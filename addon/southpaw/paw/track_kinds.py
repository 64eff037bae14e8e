"""One row for each kind of node track. Whatever lists, orders or tells apart `Motion` asks here.

`Motion` is frozen, so any other animated value is a value track; see `gather/clips/values.py`.
"""

from dataclasses import dataclass
from enum import Enum, auto

from .enums import Motion


class Holder(Enum):
    """The kind of Blender data-block that holds a track's value."""

    OBJECT = auto()
    SHAPE_KEYS = auto()
    DATA = auto()
    """A camera or a light."""


@dataclass(frozen=True, slots=True)
class TrackKind:
    """What the exporter and the readers know about one `Motion`."""

    width: int
    """The numbers in one key."""
    holder: Holder
    moves_node: bool = False
    """Whether it changes the node's local matrix."""


TRACK_KINDS = {
    Motion.TRANSLATION: TrackKind(3, Holder.OBJECT, moves_node=True),
    Motion.ROTATION: TrackKind(4, Holder.OBJECT, moves_node=True),
    Motion.SCALE: TrackKind(3, Holder.OBJECT, moves_node=True),
    Motion.MATRIX: TrackKind(12, Holder.OBJECT, moves_node=True),  # Four rows of three.
    Motion.WEIGHT: TrackKind(1, Holder.SHAPE_KEYS),
    Motion.VISIBLE: TrackKind(1, Holder.OBJECT),
    Motion.LENS: TrackKind(1, Holder.DATA),
    Motion.COLOR: TrackKind(3, Holder.DATA),
    Motion.POWER: TrackKind(1, Holder.DATA),
}

WIDTHS = {motion: kind.width for motion, kind in TRACK_KINDS.items()}

TRANSFORM_MOTIONS = frozenset(motion for motion, kind in TRACK_KINDS.items() if kind.moves_node)

TRANSFORM_PARTS = (Motion.TRANSLATION, Motion.ROTATION, Motion.SCALE)
"""The three motions that a MATRIX replaces."""

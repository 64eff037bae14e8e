"""Samples straight from the curves, for any number of clips at once.

That is many times faster than asking Blender for every frame, and the keys come out smaller.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Floats, Ints
from ...cook.clips import rotations
from ...cook.clips.signals import Signal, Source, Subject
from ...paw.schema import WIDTHS
from .channels import Channels
from .feeds import Feed
from .plans import Plan
from .timing import first_places


@dataclass(frozen=True, slots=True)
class Row:
    """A feed in one clip."""

    clip: int
    plan: Plan
    feed: Feed
    curves: Mapping[int, bpy.types.FCurve]
    """By index."""


class Direct:
    """The rows of one signal. Those of one rotation mode lie together."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows = sorted(rows, key=lambda each: each.feed.mode)
        feeds = [each.feed for each in rows]
        width = max(max(len(each.kept), WIDTHS[each.motion]) for each in feeds)
        keyed = [
            (index * len(rows) + number, row.curves[index])
            for index in range(width)
            for number, row in enumerate(rows)
            if index in row.curves and index < len(row.feed.kept)
        ]
        slots = np.array([slot for slot, _ in keyed], np.intp)
        kept = np.array([(*each.kept, 0, 0, 0)[:width] for each in feeds]).T
        self._channels = Channels(kept, [curve for _, curve in keyed], slots)
        self._curve_rows = slots % len(rows)
        maps = np.array([each.map for each in feeds], np.float32)
        self._matrices, self._origins = maps[:, :width, :width], maps[:, 4, :width].T
        self._limits = np.array([each.limits for each in feeds], np.float32).T
        self._drivers = [(n, each.driver) for n, each in enumerate(feeds) if each.driver]
        self._modes = Counter(each.mode for each in feeds)

    def signal(self) -> Signal:
        subjects = [Subject(e.clip, e.feed.node, e.feed.motion, e.feed.morph) for e in self._rows]
        ends = np.array([(each.plan.start, each.plan.end) for each in self._rows], float).T
        angles = np.array([each.feed.mode not in {"", "QUATERNION"} for each in self._rows])
        rows, frames, bends = first_places(self._channels, self._curve_rows, ends, angles)
        values = self._sample(rows, frames)
        return Signal(subjects, rows, frames, values, bends, self._sample, Source.CURVES)

    def _sample(self, rows: Ints, frames: Floats) -> Floats:
        channels, first = self._channels.at(rows, frames), 0
        for number, curve in self._drivers:
            part = slice(*rows.searchsorted([number, number + 1]))
            channels[0, part] = list(map(curve.evaluate, channels[0, part].tolist()))
        for mode, count in self._modes.items():
            part = slice(*rows.searchsorted([first, first + count]))
            first += count
            if mode:
                channels[:, part] = rotations.from_channels(mode, channels[:, part])
            else:
                low, high = self._limits.take(rows[part], axis=1)
                channels[:, part] = channels[:, part].clip(low, high)
        values: Floats = self._origins.take(rows, axis=1)
        for index, channel in enumerate(channels):
            values += self._matrices[:, index].T.take(rows, axis=1) * channel
        return values

"""Samples bound channels straight from their curves, for any number of clips at once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ....arrays import Floats, Ints
from ....paw.track_kinds import WIDTHS
from ....snapshot.signals import Signal, Source, Subject
from ..frames import curve_frames
from ..plans import ClipPlan
from . import rotations
from .bindings import ChannelBinding
from .channels import Channels


@dataclass(frozen=True, slots=True)
class CurveRow:
    """A binding in one clip, with the curves that key its channels, by array index."""

    plan: ClipPlan
    binding: ChannelBinding
    curves: Mapping[int, bpy.types.FCurve]

    @property
    def subject(self) -> Subject:
        return Subject(self.plan.index, self.binding.node, self.binding.motion, self.binding.morph)


class CurveSampler:
    """The `Sampler` of one signal. Rows of one rotation mode lie together."""

    def __init__(self, rows: Sequence[CurveRow]) -> None:
        self._rows = rows = sorted(rows, key=lambda row: row.binding.rotation_mode)
        bindings = [row.binding for row in rows]
        width = max(max(len(binding.unkeyed), WIDTHS[binding.motion]) for binding in bindings)
        keyed = {
            index * len(rows) + number: row.curves[index]
            for index in range(width)
            for number, row in enumerate(rows)
            if index in row.curves and index < len(row.binding.unkeyed)
        }
        cells = np.array(list(keyed), np.intp)
        unkeyed = np.array([(*binding.unkeyed, 0, 0, 0)[:width] for binding in bindings]).T
        self._channels = Channels(unkeyed, list(keyed.values()), cells)
        self._curve_rows = cells % len(rows)
        maps = np.array([binding.map for binding in bindings], np.float32)
        self._matrices, self._origins = maps[:, :width, :width], maps[:, 4, :width].T
        self._limits = np.array([binding.limits for binding in bindings], np.float32).T
        self._drivers = [
            (row, binding.driver) for row, binding in enumerate(bindings) if binding.driver
        ]
        self._mode_counts = Counter(binding.rotation_mode for binding in bindings)

    def signal(self) -> Signal:
        subjects = [row.subject for row in self._rows]
        ranges = np.array([(row.plan.start, row.plan.end) for row in self._rows], float).T
        angles = np.array(
            [row.binding.rotation_mode not in {"", "QUATERNION"} for row in self._rows]
        )
        rows, frames, on_key = curve_frames(self._channels, self._curve_rows, ranges, angles)
        return Signal(
            subjects, rows, frames, self.sample(rows, frames), on_key, self, Source.CURVES
        )

    def sample(self, rows: Ints, frames: Floats) -> Floats:
        channels, first = self._channels.at(rows, frames), 0
        for row, curve in self._drivers:
            part = slice(*rows.searchsorted([row, row + 1]))
            channels[0, part] = list(map(curve.evaluate, channels[0, part].tolist()))
        for mode, count in self._mode_counts.items():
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

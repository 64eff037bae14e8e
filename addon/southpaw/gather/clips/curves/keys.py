"""The F-curves of one slot of an action, and the keys of any number of curves as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import bpy
import numpy as np

from ....arrays import Array, Floats, Ints, Mask, zeroed
from ....snapshot.signals import MAX_FRAME
from ...versions import HAS_SLOTS

CONSTANT, LINEAR, BEZIER = range(3)
"""Blender's numbers for a key's interpolation. The easings follow."""

CurvesByPath = dict[str, dict[int, bpy.types.FCurve]]
"""F-curves by their data path, and then by their array index."""


@dataclass(frozen=True, eq=False)
class SlotCurves:
    """F-curves of one slot of an action."""

    paths: CurvesByPath

    @classmethod
    def evaluated_among(cls, curves: Sequence[bpy.types.FCurve]) -> Self:
        """Takes those that Blender evaluates while their action is active."""
        paths: CurvesByPath = {}
        for curve in curves:
            if not (curve.mute or curve.is_empty) and (HAS_SLOTS or plays_in_strips(curve)):
                paths.setdefault(curve.data_path, {})[curve.array_index] = curve
        return cls(paths)

    @cached_property
    def curves(self) -> list[bpy.types.FCurve]:
        return [curve for by_index in self.paths.values() for curve in by_index.values()]

    @cached_property
    def keys(self) -> "Keys":
        return Keys(self.curves)


class Keys:
    """The keys of several curves, end to end. Span `i` leads from key `i` to the next."""

    def __init__(self, curves: Sequence[bpy.types.FCurve]) -> None:
        key_lists = [curve.keyframe_points for curve in curves]
        counts = np.array([len(keys) for keys in key_lists], np.intp)
        bounds = [0, *counts.cumsum().tolist()]

        def read(name: str, dtype: type, width: int) -> Array:
            values: Array = np.empty(bounds[-1] * width, dtype)
            for keys, start, end in zip(key_lists, bounds, bounds[1:], strict=False):
                keys.foreach_get(name, values[start * width : end * width])
            return values.reshape(-1, width).T

        def read_points(name: str) -> Floats:
            return zeroed(read(name, np.float32, 2).astype(float, order="C"))

        self.modified: Mask = (counts == 0) | np.array(
            [bool(curve.modifiers) for curve in curves], bool
        )
        """Which curves do more than their keys say."""
        self.extrapolated: Mask = np.array(
            [curve.extrapolation != "CONSTANT" for curve in curves], bool
        )
        self.curves: Ints = np.arange(len(curves)).repeat(counts)
        """The curve of each key."""
        points = read_points("co")
        self.frames: Floats = points[0].clip(-MAX_FRAME, MAX_FRAME)
        self.values: Floats = points[1]
        self.interpolations: Ints = read("interpolation", np.int32, 1)[0]
        self.has_next: Mask = np.zeros(len(self.curves), bool)
        """False for each curve's last key."""
        self.has_next[:-1] = self.curves[1:] == self.curves[:-1]
        nexts = np.arange(len(self.curves)) + self.has_next
        self.lengths, self.rises = points.take(nexts, axis=1) - points
        self.bezier = self.has_next & (self.interpolations == BEZIER)
        self.handles: Floats = np.zeros((2, *points.shape))
        """The two inner control points of each Bézier span, as frame and value from its start."""
        if self.bezier.any():
            inner = [read_points("handle_right"), read_points("handle_left").take(nexts, axis=1)]
            self.handles = (np.array(inner) - points) * self.bezier
        self.changing: Mask = (self.rises != 0) | self.handles[:, 1].any(axis=0)
        """Which spans leave the value of their first key."""

    @property
    def level(self) -> Mask:
        """Which curves have one value at all times."""
        level = ~(self.modified | self.extrapolated)
        level[self.curves[self.changing | (self.interpolations > BEZIER)]] = False
        return level


def plays_in_strips(curve: bpy.types.FCurve) -> bool:
    """From 4.4 only strips leave out a muted group, or a curve that one of its users disabled."""
    return curve.is_valid and not ((group := curve.group) and group.mute)

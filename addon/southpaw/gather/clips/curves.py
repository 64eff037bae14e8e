"""The F-curves of one slot of an action, and the keys of any number of curves as arrays."""

import ctypes
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...arrays import Array, Floats, Ints, Mask, zeroed
from ...cook.clips.signals import FARTHEST
from ..versions import HAS_SLOTS

CONSTANT, LINEAR, BEZIER = range(3)
"""Blender's numbers for a key's interpolation. The easings follow."""

Paths = dict[str, dict[int, bpy.types.FCurve]]
"""Curves by their path and index."""

_POINTS = ("co", "handle_left", "handle_right")
_IN_MEMORY = np.dtype(
    {
        "names": ["handle_left", "co", "handle_right", "interpolation"],
        "formats": ["2f4", "2f4", "2f4", "i1"],
        "offsets": [0, 12, 24, 48],
        "itemsize": 72,
    }
)
"""Blender's BezTriple."""
_FEW_CURVES = 16


class Curves:
    """Those that Blender evaluates in an active action."""

    def __init__(self, curves: Sequence[bpy.types.FCurve]) -> None:
        self.paths: Paths = {}
        for each in curves:
            if not (each.mute or each.is_empty) and (HAS_SLOTS or plays_in_strips(each)):
                self.paths.setdefault(each.data_path, {})[each.array_index] = each

    @cached_property
    def curves(self) -> list[bpy.types.FCurve]:
        return [each for group in self.paths.values() for each in group.values()]

    @cached_property
    def keys(self) -> "Keys":
        return Keys(self.curves)


class Keys:
    """The keys of several curves, end to end. Span `i` leads from key `i` to the next."""

    def __init__(self, curves: Sequence[bpy.types.FCurve]) -> None:
        lists = [curve.keyframe_points for curve in curves]
        counts = [len(each) for each in lists]
        pairs = zip(curves, counts, strict=True)
        self.modified: Mask = np.array([bool(e.modifiers) or not n for e, n in pairs], bool)
        """Which curves do more than their keys say."""
        self.curves: Ints = np.arange(len(curves)).repeat(counts)
        """Whose key each one is."""
        found = _read(lists, counts)
        points, left, right = zeroed(np.array([found[name].T for name in _POINTS], float))
        self.frames: Floats = points[0].clip(-FARTHEST, FARTHEST)
        self.values: Floats = points[1]
        self.kinds: Ints = found["interpolation"].copy()
        self.leads_on: Mask = np.zeros(len(self.curves), bool)
        """False for each curve's last key."""
        self.leads_on[:-1] = self.curves[1:] == self.curves[:-1]
        nexts = np.arange(len(self.curves)) + self.leads_on
        self.lengths, self.rises = points.take(nexts, axis=1) - points
        self.bezier = self.leads_on & (self.kinds == BEZIER)
        self.handles = (np.array([right, left.take(nexts, axis=1)]) - points) * self.bezier
        """The two inner control points of each Bézier span, as frame and value from its start."""
        self.changing: Mask = (self.rises != 0) | self.handles[:, 1].any(axis=0)


def plays_in_strips(curve: bpy.types.FCurve) -> bool:
    """From 4.4 only strips leave out a muted group, or a curve that one of its users disabled."""
    return curve.is_valid and not ((group := curve.group) and group.mute)


def _read(points: Sequence[Any], counts: list[int]) -> Array:
    """Copying memory is ten times faster than asking, once one curve shows that it is the same."""
    if len(points) > _FEW_CURVES and (most := max(counts)) > 1:
        trial = points[counts.index(most)]
        packed = trial[1].as_pointer() - trial[0].as_pointer() == _IN_MEMORY.itemsize
        if packed and (_copied([trial], [most]) == _asked([trial], [most])).all():
            return _copied(points, counts)
    return _asked(points, counts)


def _copied(points: Sequence[Any], counts: list[int]) -> Array:
    pairs, size = zip(points, counts, strict=True), _IN_MEMORY.itemsize
    parts = [ctypes.string_at(each[0].as_pointer(), count * size) for each, count in pairs if count]
    return np.frombuffer(b"".join(parts), _IN_MEMORY)


def _asked(points: Sequence[Any], counts: list[int]) -> Array:
    found = np.empty(sum(counts), _IN_MEMORY)
    for name in (*_POINTS, "interpolation"):
        column, start = np.empty(found[name].shape, np.float32 if name in _POINTS else np.int32), 0
        for each, count in zip(points, counts, strict=True):
            each.foreach_get(name, column[start : start + count].ravel())
            start += count
        found[name] = column
    return found

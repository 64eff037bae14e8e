"""Works out how far each track may stray, for the skin to stay within `clip_error`.

An error of a node carries as far as the geometry that hangs on it, and adds to those of its
ancestors. So each chain of moving nodes shares one allowance, and each node divides its share by
its reach. A gain is 1 over the error that a value may have.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask, run_starts
from ...paw.enums import Motion
from ...paw.track_kinds import TRANSFORM_MOTIONS
from ...snapshot.clips import HUMAN_SIZES, stretches
from ...snapshot.scene import Snapshot
from ...snapshot.signals import RootSubject, Signal, Subject, ValueSubject
from ...space.transform import row_lengths
from .reach import Reach

_MORPH_SHARE = 0.2
"""The weights' share of the tolerance, in a clip that also changes transforms."""
_ROOT_MOTION_SHARE = 0.1
_CODE_SHARE, _AT_ERROR = 0.45, 1e-4
"""The share of this `clip_error` that rounding to 16 bits may take. The fit has the rest. Rounding
needs a smaller share of a larger error."""
_STILL = 0.01
"""A value that changes by less than this share of the tolerance does not move."""
_ROUNDING = 3e-7
"""What float32 arithmetic leaves in Blender's results, as a share of their size."""
_OTHER_VALUES = 1e-4
"""The tolerance of a weight or a texture's transform, and as a share of its size of any other."""
_BRANCH_POWER = 1.25
"""A cubic's error goes by the fourth power of its length. So keys are fewest if the weights of a
node's branches are added up in this power."""
_MOST_FOR_BRANCHES = 3
"""Many branches together weigh at most so many times the heaviest. Otherwise their parent would get
so small a share that Blender had to play it on many more frames."""
_MATRIX_PARTS = (9, 3)
"""A matrix's axes count as a scale, and its last row as a translation."""


@dataclass(frozen=True)
class Allowance:
    """The errors that the rows of one signal may have."""

    moves: Mask
    gains: Floats
    """(1 or width, rows), for the fit."""
    independent_gains: Floats
    """The same for errors that differ from node to node by chance, such as those of rounding.
    Their squares add up, so each may be larger. They are for the whole of the tolerance."""


class _Gains(NamedTuple):
    moves: bool
    fit: float
    independent: float


@dataclass(frozen=True, slots=True, eq=False)
class _Extent:
    """How large a row gets and how much it changes. A matrix has one for each of its parts."""

    subject: Subject
    motion: Motion
    size: float
    change: float


@dataclass(slots=True)
class _NodeSpan:
    """A node over the whole of a clip. Lengths are at their greatest."""

    parent: int
    offset: float
    scale: float
    reach: float
    """How far all that hangs on it reaches, before its own scale."""
    stretch: float
    """By what share a bone's rest matrix is longer in one direction than in another."""
    parent_scale: float = 1.0
    """The parent's scale in the world."""
    distance: float = 0.0
    """How far it is from the world's origin."""
    tolerance: float = 0.0
    """Metres."""


class Tolerances:
    """Shares `clip_error` among the rows of each clip."""

    def __init__(self, snapshot: Snapshot, clip_error: float) -> None:
        reach, self._nodes, self._clip_error = Reach(snapshot), snapshot.nodes, clip_error
        self.code_share = _CODE_SHARE * min(math.sqrt(_AT_ERROR / clip_error), 1)
        """The share of the tolerance that is left for rounding to 16 bits."""
        self._morph_size, self._skin_sizes = cache(reach.morph_size), reach.skin_sizes()
        parents = [-1 if node.parent is None else node.parent for node in snapshot.nodes]
        rest = snapshot.transforms.rest
        bones, bone_stretches = (
            np.flatnonzero([node.bone for node in self._nodes]),
            np.zeros(len(rest)),
        )
        bone_stretches[bones] = stretches(rest[bones])
        offsets, scales = np.linalg.norm(rest[:, 3, :3], axis=1), row_lengths(rest).max(axis=1)
        columns = offsets, scales, reach.radii(), bone_stretches
        self._rest = dict(
            enumerate(map(_NodeSpan, parents, *(column.tolist() for column in columns)))
        )
        _propagate(self._rest)
        self._ceilings: dict[int, float] = {}
        """The metres that nodes may be off for the sake of skins that do not hang on them."""
        for node, armature, factor in reach.skin_movers():
            ceiling = self._tolerance(armature, self._rest[armature]) / factor
            self._ceilings[node] = min(self._ceilings.get(node, math.inf), ceiling)

    def allowances(self, signals: Sequence[Signal]) -> Iterator[Allowance]:
        """Yields one for each signal. They must hold whole clips, with aligned quaternions."""
        all_extents = list(map(_extents, signals))
        clips = defaultdict[int, list[_Extent]](list)
        for extent in (extent for extents in all_extents for extent in extents):
            clips[extent.subject.clip].append(extent)
        gains = dict(pair for extents in clips.values() for pair in self._share_out(extents))
        for signal, extents in zip(signals, all_extents, strict=True):
            if not extents:
                yield self._own_allowance(signal)
                continue
            table: Floats = np.array([gains[extent] for extent in extents], np.float32)
            table = table.reshape(len(signal.subjects), -1, 3).T
            if table.shape[1] > 1:
                table = table.repeat(_MATRIX_PARTS, axis=1)
            yield Allowance(table[0, 0] > 0, table[1], table[2])

    def _own_allowance(self, signal: Signal) -> Allowance:
        """Values and root motion share their tolerance with nothing."""
        sizes, changes = _sizes_and_changes(signal)
        errors = np.empty_like(sizes)
        for row, subject in enumerate(signal.subjects):
            if isinstance(subject, RootSubject):
                rig = self._rest[subject.node]
                error = self._tolerance(subject.node, rig) * _ROOT_MOTION_SHARE
                errors[:, row] = (
                    error,
                    error,
                    error / max(2 * rig.reach * rig.scale * rig.parent_scale, 1e-9),
                )
            elif isinstance(subject, ValueSubject):
                size = 1 if subject.value.absolute else max(float(sizes[:, row].max()), 1e-6)
                errors[:, row] = _OTHER_VALUES * size
        gains = 1 / np.maximum(errors, 4 * _ROUNDING * sizes.max(axis=0))
        return Allowance((changes * gains).max(axis=0) > 1, gains / (1 - self.code_share), gains)

    def _share_out(self, extents: Sequence[_Extent]) -> Iterator[tuple[_Extent, _Gains]]:
        """Shares the tolerance among all the extents of one clip."""
        spans = self._spans(extents)
        wholes = {extent: self._whole_gain(extent, spans) for extent in extents}
        still_gains = {
            extent: min(max(whole, _own_gain(extent)) / _STILL, _noise_gain(extent, spans))
            for extent, whole in wholes.items()
        }
        moving = {
            extent.subject for extent, gain in still_gains.items() if extent.change * gain > 2
        }
        morphs = Counter(subject.node for subject in moving if subject.motion is Motion.WEIGHT)
        parts = Counter(subject.node for subject in moving if subject.motion in TRANSFORM_MOTIONS)
        shares = _chain_shares(spans, parts)
        for extent, whole in wholes.items():
            if extent.subject not in moving:
                yield extent, _Gains(False, still_gains[extent], 0)
                continue
            share, of_whole = 1.0, 1.0
            if extent.motion in TRANSFORM_MOTIONS:
                share, of_whole = shares[extent.subject.node], 1 - _MORPH_SHARE * bool(morphs)
            elif extent.motion is Motion.WEIGHT:
                share, of_whole = 1 / morphs[extent.subject.node], _MORPH_SHARE if parts else 1
            gain, own = whole / of_whole, _own_gain(extent)
            fit = min(max(gain / share, own) / (1 - self.code_share), _noise_gain(extent, spans))
            yield extent, _Gains(True, fit, max(gain / math.sqrt(share), own))

    def _spans(self, extents: Iterable[_Extent]) -> dict[int, _NodeSpan]:
        """Returns the sampled nodes and their ancestors, parents first."""
        spans: dict[int, _NodeSpan] = {}
        for extent in extents:
            node = extent.subject.node
            while node >= 0 and node not in spans:
                rest = self._rest[node]
                spans[node] = _NodeSpan(
                    rest.parent, rest.offset, rest.scale, rest.reach, rest.stretch
                )
                node = rest.parent
            if extent.motion is Motion.TRANSLATION:
                spans[extent.subject.node].offset = extent.size
            elif extent.motion is Motion.SCALE:
                spans[extent.subject.node].scale = extent.size
        spans = dict(sorted(spans.items()))
        _propagate(spans)
        for node, span in spans.items():
            is_bone = self._nodes[node].bone
            span.tolerance = (
                spans[span.parent].tolerance if is_bone else self._tolerance(node, span)
            )
        for node in spans.keys() & self._ceilings:
            spans[node].tolerance = min(spans[node].tolerance, self._ceilings[node])
        return spans

    def _tolerance(self, node: int, span: _NodeSpan) -> float:
        """Returns the metres that an object may be off, by its size or that of its skin."""
        size = self._skin_sizes.get(node) or self._rest[node].reach * span.scale * span.parent_scale
        return self._clip_error * max(min(size / HUMAN_SIZES[0], 1), size / HUMAN_SIZES[1], 1e-9)

    def _whole_gain(self, extent: _Extent, spans: Mapping[int, _NodeSpan]) -> float:
        """Returns the gain of a track that had the skin's whole tolerance to itself."""
        subject, motion, span = extent.subject, extent.motion, spans[extent.subject.node]
        gain = (
            span.parent_scale
            / span.tolerance
            * (math.sqrt(2) if subject.motion is Motion.MATRIX else 1)
        )
        if motion is Motion.TRANSLATION:
            return gain
        if motion is Motion.ROTATION:  # A quaternion holds half of the angle.
            return 2 * gain * span.scale * span.reach
        if motion is Motion.SCALE:
            return gain * span.reach
        if motion is Motion.WEIGHT:
            return gain * span.scale * self._morph_size(subject.node, subject.morph)
        return 0


def _sizes_and_changes(signal: Signal) -> tuple[Floats, Floats]:
    """Returns the largest size and the range (width, rows) of each component."""
    firsts = run_starts(signal.rows).nonzero()[0]
    highs = np.maximum.reduceat(signal.values, firsts, axis=1)
    lows = np.minimum.reduceat(signal.values, firsts, axis=1)
    return np.maximum(highs, -lows), highs - lows


def _extents(signal: Signal) -> list[_Extent]:
    """Returns those of a signal of nodes in the order of its rows, and none for any other."""
    if not (subjects := [subject for subject in signal.subjects if isinstance(subject, Subject)]):
        return []
    rows = zip(subjects, *(table.T.tolist() for table in _sizes_and_changes(signal)), strict=True)
    if subjects[0].motion is not Motion.MATRIX:
        return [
            _Extent(
                subject,
                subject.motion,
                math.hypot(*sizes) if subject.motion is Motion.TRANSLATION else max(sizes),
                max(changes),
            )
            for subject, sizes, changes in rows
        ]
    axes, firsts = signal.values[:9].reshape(3, 3, -1), run_starts(signal.rows).nonzero()[0]
    scales = np.maximum.reduceat(np.linalg.norm(axes, axis=1).max(axis=0), firsts).tolist()
    return [
        extent
        for (subject, sizes, changes), scale in zip(rows, scales, strict=True)
        for extent in (
            _Extent(subject, Motion.SCALE, scale, max(changes[:9])),
            _Extent(subject, Motion.TRANSLATION, math.hypot(*sizes[9:]), max(changes[9:])),
        )
    ]


def _propagate(spans: Mapping[int, _NodeSpan]) -> None:
    """Hands reach up to parents, and scale and distance down to children."""
    for span in reversed(list(spans.values())):
        if parent := spans.get(span.parent):
            parent.reach = max(parent.reach, span.offset + span.scale * span.reach)
    for span in spans.values():
        if parent := spans.get(span.parent):
            span.parent_scale, span.distance = parent.parent_scale * parent.scale, parent.distance
        span.distance += span.offset * span.parent_scale


def _chain_shares(spans: Mapping[int, _NodeSpan], parts: Counter[int]) -> dict[int, float]:
    """Returns the share of each of a node's moving parts. From a root to a leaf they add up to 1.

    Each node divides what its ancestors leave between its own parts and its branches.
    """
    weights, branches = dict[int, float](), defaultdict[int, list[float]](lambda: [0])
    for node, span in reversed(list(spans.items())):
        below = sum(weight**_BRANCH_POWER for weight in branches[node]) ** (1 / _BRANCH_POWER)
        weights[node] = parts[node] + min(below, _MOST_FOR_BRANCHES * max(branches[node]))
        branches[span.parent].append(weights[node])
    left, shares = {-1: 1.0}, {}
    for node, span in spans.items():
        # Curves give a stretched bone as three parts, which are a little off once it turns.
        error = span.stretch * span.reach * span.scale * span.parent_scale * bool(parts[node])
        whole = left[span.parent] - min(error / span.tolerance, 0.7 * left[span.parent])
        shares[node] = whole / (weights[node] or 1)
        left[node] = whole - shares[node] * parts[node]
    return shares


def _own_gain(extent: _Extent) -> float:
    """Returns the gain that a value needs for its own sake, whatever it does to the skin."""
    if extent.motion in TRANSFORM_MOTIONS:
        return 0
    return 1 / _OTHER_VALUES / (1 if extent.motion is Motion.WEIGHT else max(extent.size, 1e-6))


def _noise_gain(extent: _Extent, spans: Mapping[int, _NodeSpan]) -> float:
    """Returns the greatest gain at which rounding does not pass for motion."""
    size, span = extent.size, spans[extent.subject.node]
    if extent.motion is Motion.TRANSLATION:
        size = span.distance / max(span.parent_scale, 1e-9)
    return 1 / (_ROUNDING * max(size, 1e-6))

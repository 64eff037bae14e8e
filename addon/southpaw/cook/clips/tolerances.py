"""How far each track may stray, for the skin to stay within a tenth of a millimetre.

An error of a node reaches as far as the geometry that hangs on it, and adds to those of its
ancestors. So each chain of moving nodes shares one allowance, and each node divides its share by
its reach.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats, Mask, run_starts
from ...paw.enums import Motion
from .shapes import Shapes
from .signals import Signal, Subject

TOLERANCE = 1e-4
"""Metres, for things of `_SIZES`; in proportion for smaller and larger ones."""
_SIZES = (1.8, 6.0)
_MORPH_SHARE = 0.2
"""Of the tolerance, in a clip that changes both weights and transforms."""
_CODE_SHARE = 0.45
"""Of the tolerance, what rounding to 16 bits may take. The fit has the rest."""
_STILL = 0.01
"""A value that changes by less than this share of the tolerance does not move."""
_ROUNDING = 3e-7
"""What float32 arithmetic leaves in Blender's results, as a share of their size."""
_OTHER_VALUES = 1e-4
"""The tolerance of a lens, colour or power as a share of its largest value, and of a weight."""
_MATRIX_PARTS = (9, 3)
"""Its axes count as a scale, and its last row as a translation."""

Gains = tuple[bool, float, float]
"""The fields of an `Allowance` for one extent."""


@dataclass(frozen=True, slots=True, eq=False)
class Extent:
    """How large a row gets and how much it changes, or one of the parts of a matrix."""

    subject: Subject
    motion: Motion
    size: float
    change: float


@dataclass(frozen=True)
class Allowance:
    """For the rows of one signal."""

    moves: Mask
    gains: Floats
    """(1 or width, rows) for the fit; see `Samples.gains`."""
    code_gains: Floats
    """The same for rounding to 16 bits."""

    @classmethod
    def of(cls, signal: Signal, found: Sequence[Gains]) -> "Allowance":
        """From those of its `extents`."""
        table = np.array(found, np.float32).reshape(len(signal.subjects), -1, 3).T
        if table.shape[1] > 1:
            table = table.repeat(_MATRIX_PARTS, axis=1)
        return cls(table[0, 0] > 0, table[1], table[2])


def extents(signal: Signal) -> list[Extent]:
    """In the order of the rows. Quaternions must be aligned."""
    values, firsts = signal.values, run_starts(signal.rows).nonzero()[0]
    highs, lows = (each.reduceat(values, firsts, axis=1) for each in (np.maximum, np.minimum))
    columns = signal.subjects, np.maximum(highs, -lows).T.tolist(), (highs - lows).T.tolist()
    rows = zip(*columns, strict=True)
    if signal.subjects[0].motion is not Motion.MATRIX:
        return [
            Extent(each, each.motion, _size(each.motion, sizes), max(changes))
            for each, sizes, changes in rows
        ]
    stretches = np.maximum.reduceat(_stretches(values[:9].reshape(3, 3, -1)), firsts).tolist()
    return [
        part
        for (each, sizes, changes), stretch in zip(rows, stretches, strict=True)
        for part in (
            Extent(each, Motion.SCALE, stretch, max(changes[:9])),
            Extent(each, Motion.TRANSLATION, math.hypot(*sizes[9:]), max(changes[9:])),
        )
    ]


def _size(motion: Motion, sizes: list[float]) -> float:
    return math.hypot(*sizes) if motion is Motion.TRANSLATION else max(sizes)


@dataclass(slots=True)
class _Link:
    """A node over the whole of a clip. Lengths are at their greatest."""

    parent: int
    offset: float
    stretch: float
    reach: float
    """Of all that hangs on it, before its own scale."""
    above: float = 1.0
    """The parent's scale in the world."""
    distance: float = 0.0
    """From the world's origin."""
    limit: float = 0.0
    """The tolerance in metres."""


class Tolerances:
    def __init__(self, shapes: Shapes) -> None:
        rest = shapes.still.transforms.rest
        parents = [-1 if each.parent is None else each.parent for each in shapes.still.nodes]
        self._shapes, self._morph_size = shapes, cache(shapes.morph_size)
        rows = rest[..., :3].transpose(1, 2, 0)
        offsets, stretches = _stretches(rows[3:]), _stretches(rows[:3])
        columns = (each.tolist() for each in (offsets, stretches, shapes.radii()))
        self._rest = dict(enumerate(map(_Link, parents, *columns)))
        _propagate(self._rest)
        self._skin_sizes = shapes.skin_sizes()

    def allow(self, found: Sequence[Extent]) -> Iterator[tuple[Extent, Gains]]:
        """For all the extents of one clip."""
        links = self._links(found)
        rows = [(e, self._whole_gain(e, links), _noise_gain(e, links)) for e in found]
        stills = {e: min(max(whole, _own_gain(e)) / _STILL, top) for e, whole, top in rows}
        moving = {each.subject for each, gain in stills.items() if each.change * gain > 2}
        morphs = Counter(each.node for each in moving if each.motion is Motion.WEIGHT)
        parts = Counter(each.node for each in moving if each.motion <= Motion.MATRIX)
        chains = _longest_chains(links, parts)
        for each, whole, top in rows:
            if each.subject not in moving:
                yield each, (False, stills[each], 0)
                continue
            sharers, share = 1, 1.0
            if each.motion <= Motion.MATRIX:
                sharers, share = chains[each.subject.node], 1 - _MORPH_SHARE * bool(morphs)
            elif each.motion is Motion.WEIGHT:
                sharers, share = morphs[each.subject.node], _MORPH_SHARE if parts else 1
            own = _own_gain(each)
            gain = min(max(whole * sharers / share, own) / (1 - _CODE_SHARE), top)
            # Errors of rounding are independent, so they grow with the root of their number.
            yield each, (True, gain, max(whole * sharers**0.5 / share, own) / _CODE_SHARE)

    def _links(self, found: Iterable[Extent]) -> dict[int, _Link]:
        """The sampled nodes and their ancestors, parents first."""
        links: dict[int, _Link] = {}
        for each in found:
            node = each.subject.node
            while node >= 0 and node not in links:
                rest = self._rest[node]
                links[node] = _Link(rest.parent, rest.offset, rest.stretch, rest.reach)
                node = rest.parent
            if each.motion is Motion.TRANSLATION:
                links[each.subject.node].offset = each.size
            elif each.motion is Motion.SCALE:
                links[each.subject.node].stretch = each.size
        links = dict(sorted(links.items()))
        _propagate(links)
        for node, link in links.items():
            bone = self._shapes.still.nodes[node].bone
            link.limit = links[link.parent].limit if bone else self._limit(node, link)
        return links

    def _limit(self, node: int, link: _Link) -> float:
        """It goes by the size of the object, and for a bone by that of its rig."""
        size = self._skin_sizes.get(node) or self._rest[node].reach * link.stretch * link.above
        return TOLERANCE * max(min(size / _SIZES[0], 1), size / _SIZES[1], 1e-9)

    def _whole_gain(self, extent: Extent, links: Mapping[int, _Link]) -> float:
        """The gain of a track that had the skin's whole tolerance to itself."""
        subject, motion, link = extent.subject, extent.motion, links[extent.subject.node]
        gain = link.above / link.limit * (math.sqrt(2) if subject.motion is Motion.MATRIX else 1)
        if motion is Motion.TRANSLATION:
            return gain
        if motion is Motion.ROTATION:  # A quaternion holds half of the angle.
            return 2 * gain * link.stretch * link.reach
        if motion is Motion.SCALE:
            return gain * link.reach
        if motion is Motion.WEIGHT:
            return gain * link.stretch * self._morph_size(subject.node, subject.morph)
        return 0


def _stretches(axes: Floats) -> Floats:
    """The length of the longest axis, of (axes, components, ...)."""
    return np.sqrt((axes * axes).sum(axis=1).max(axis=0))


def _propagate(links: Mapping[int, _Link]) -> None:
    """Hands reach up, and scale and distance down."""
    for link in reversed(list(links.values())):
        if parent := links.get(link.parent):
            parent.reach = max(parent.reach, link.offset + link.stretch * link.reach)
    for link in links.values():
        if parent := links.get(link.parent):
            link.above, link.distance = parent.above * parent.stretch, parent.distance
        link.distance += link.offset * link.above


def _longest_chains(links: Mapping[int, _Link], parts: Mapping[int, int]) -> dict[int, int]:
    """For each node, the most moving parts on a way through it from a root to a leaf."""
    chains = {-1: 0}
    for node, link in links.items():
        chains[node] = chains[link.parent] + parts.get(node, 0)
    for node, link in reversed(list(links.items())):
        chains[link.parent] = max(chains[link.parent], chains[node])
    return chains


def _own_gain(extent: Extent) -> float:
    """What a value needs for its own sake, whatever it does to the skin."""
    if extent.motion <= Motion.MATRIX:
        return 0
    return 1 / _OTHER_VALUES / (1 if extent.motion is Motion.WEIGHT else max(extent.size, 1e-6))


def _noise_gain(extent: Extent, links: Mapping[int, _Link]) -> float:
    """The greatest gain at which rounding does not pass for motion."""
    size, link = extent.size, links[extent.subject.node]
    if extent.motion is Motion.TRANSLATION:
        size = link.distance / max(link.above, 1e-9)
    return 1 / (_ROUNDING * max(size, 1e-6))

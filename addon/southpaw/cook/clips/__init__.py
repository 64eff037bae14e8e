"""From samples of clips to their tracks: as few keys as keep the skin where Blender puts it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from ...arrays import Floats, Mask, run_starts
from ...paw import model
from ...paw.enums import Interpolation, Motion
from ...paw.schema import WIDTHS
from ...space.transform import Parts, decompose
from .fitting import Fitter, align
from .joining import fewest
from .packing import pack
from .shapes import Shapes
from .signals import Signal, Subject
from .tolerances import Allowance, Extent, Tolerances, extents

_AT_ONCE = np.zeros(1)


@dataclass(frozen=True)
class Cooked:
    """Of one clip."""

    tracks: list[model.Track] = field(default_factory=list)
    unproven: list[Subject] = field(default_factory=list)
    """What changes so wildly between frames that sampling was cut short."""


class TrackCook:
    """Knows the rest values, which need no track."""

    def __init__(self, shapes: Shapes, frame_rate: float) -> None:
        self._still, self._frame_rate = shapes.still, frame_rate
        self._tolerances = Tolerances(shapes)

    @cached_property
    def parts(self) -> Parts:
        """Of all nodes at rest."""
        return decompose(self._still.transforms.rest, self._still.transforms.signs)

    def cook(self, signals: Sequence[Signal]) -> dict[int, Cooked]:
        """By clip. The signals must hold all that is sampled of each clip in them."""
        turns = [np.array([e.motion is Motion.ROTATION for e in s.subjects]) for s in signals]
        for signal, rows in zip(signals, turns, strict=True):
            align(signal.rows, signal.values, rows)
        measured, clips = [extents(each) for each in signals], defaultdict[int, list[Extent]](list)
        for each in (extent for group in measured for extent in group):
            clips[each.subject.clip].append(each)
        allowed = dict(pair for each in clips.values() for pair in self._tolerances.allow(each))
        cooked = {clip: Cooked() for clip in clips}
        for signal, rows, group in zip(signals, turns, measured, strict=True):
            self._cook(signal, rows, Allowance.of(signal, [allowed[e] for e in group]), cooked)
        return cooked

    def _cook(
        self, signal: Signal, turns: Mask, allowed: Allowance, cooked: dict[int, Cooked]
    ) -> None:
        if not allowed.moves.all():
            for subject, track in self._held(signal, allowed):
                cooked[subject.clip].tracks.append(track)
        if not (moving := list(compress(signal.subjects, allowed.moves))):
            return
        fitter = Fitter(signal, allowed.moves, allowed.gains, turns)
        segments, gains = fewest(fitter), allowed.code_gains[:, allowed.moves]
        tracks = pack(moving, fitter.samples, segments, gains, self._frame_rate)
        for subject, track in zip(moving, tracks, strict=True):
            cooked[subject.clip].tracks.append(track)
        for subject in compress(signal.subjects, fitter.unproven):
            cooked[subject.clip].unproven.append(subject)

    def _held(self, signal: Signal, allowed: Allowance) -> Iterator[tuple[Subject, model.Track]]:
        """One key for each row that stands still, but not at rest."""
        firsts = signal.values[:, run_starts(signal.rows)].T.tolist()
        rows = zip(signal.subjects, firsts, allowed.gains.max(axis=0).tolist(), strict=True)
        for subject, first, gain in compress(rows, ~allowed.moves):
            motion, rest = subject.motion, self._at_rest(subject)
            value = first[: WIDTHS[motion]]
            if motion is Motion.ROTATION:
                sign = sum(a * b for a, b in zip(value, rest, strict=True))
                length = math.copysign(math.hypot(*value), sign)
                value = [each / length for each in value]
            if max(abs(a - b) for a, b in zip(value, rest, strict=True)) * gain > 2:
                key = np.array([value]), None, Interpolation.STEP
                yield subject, model.Track(subject.node, motion, _AT_ONCE, *key, subject.morph)

    def _at_rest(self, subject: Subject) -> Sequence[float]:
        motion, node = subject.motion, self._still.nodes[subject.node]
        if motion is Motion.MATRIX:
            return self._still.transforms.rest[subject.node, :, :3].ravel().tolist()
        if motion < Motion.MATRIX:
            parts: Floats = (self.parts.translation, self.parts.rotation, self.parts.scale)[motion]
            return parts[subject.node].tolist()
        if motion is Motion.WEIGHT:
            return [node.weights[subject.morph]]
        if motion is Motion.LENS and node.camera:
            return [node.camera.lens]
        if motion is Motion.VISIBLE or node.light is None:
            return [not node.hidden]
        light = self._still.lights[node.light]
        return light.color if motion is Motion.COLOR else [light.power]

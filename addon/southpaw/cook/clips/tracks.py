"""Fits keys to whole signals, and leaves out the values that stay at rest."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask, run_starts
from ...paw.enums import Interpolation, Motion
from ...paw.track_kinds import TRANSFORM_PARTS
from ...snapshot.scene import Snapshot
from ...snapshot.signals import AnySubject, RootSubject, Signal, Subject, ValueSubject
from ...space.transform import decompose
from .fitting import Fitter, align_quaternions
from .joining import fewest_segments
from .packing import Keys, pack
from .tolerances import Allowance, Tolerances

_AT_START = np.zeros(1)


class Fitted(NamedTuple):
    subject: AnySubject
    keys: Keys
    unproven: bool = False
    """Whether it changes so wildly between frames that sampling was cut short."""


class TrackFitter:
    """Fits the signals of one export, a batch at a time."""

    def __init__(self, snapshot: Snapshot, clip_error: float, frame_rate: float) -> None:
        self._snapshot, self._clip_error, self._frame_rate = snapshot, clip_error, frame_rate

    def fit(self, signals: Sequence[Signal]) -> Iterator[Fitted]:
        """The signals must hold all that is sampled of each clip in them."""
        if not signals:
            return
        rotations = [np.array(list(map(_is_rotation, signal.subjects))) for signal in signals]
        for signal, is_rotation in zip(signals, rotations, strict=True):
            align_quaternions(signal.rows, signal.values, is_rotation)
        allowances = self._tolerances.allowances(signals)
        for signal, is_rotation, allowance in zip(signals, rotations, allowances, strict=True):
            if not allowance.moves.all():
                yield from self._constant(signal, allowance)
            if allowance.moves.any():
                yield from self._moving(signal, is_rotation, allowance)

    def _moving(self, signal: Signal, is_rotation: Mask, allowance: Allowance) -> Iterator[Fitted]:
        moves = allowance.moves
        subjects = list(compress(signal.subjects, moves))
        fitter = Fitter(signal, allowance, is_rotation, self._clip_error)
        segments = fewest_segments(fitter)
        code_gains = allowance.independent_gains[:, moves] / self._tolerances.code_share
        keys = pack(subjects, fitter.samples, segments, code_gains, self._frame_rate)
        return map(Fitted, subjects, keys, fitter.unproven[moves].tolist())

    def _constant(self, signal: Signal, allowance: Allowance) -> Iterator[Fitted]:
        """Yields one key for each row that stands still, but not at rest."""
        firsts = signal.values[:, run_starts(signal.rows)].T.tolist()
        rows = zip(signal.subjects, firsts, allowance.gains.max(axis=0).tolist(), strict=True)
        for subject, first, gain in compress(rows, ~allowance.moves):
            value, rest = first[: subject.width], self._at_rest(subject)
            if _is_rotation(subject):
                sign = sum(own * other for own, other in zip(value, rest, strict=True))
                length = math.copysign(math.hypot(*value), sign)
                value = [component / length for component in value]
            if max(abs(own - other) for own, other in zip(value, rest, strict=True)) * gain > 2:
                yield Fitted(subject, Keys(_AT_START, np.array([value]), None, Interpolation.STEP))

    def _at_rest(self, subject: AnySubject) -> Sequence[float]:
        if isinstance(subject, ValueSubject):
            return subject.value.stored
        if isinstance(subject, RootSubject):
            return [0.0] * subject.width
        motion, node = subject.motion, self._snapshot.nodes[subject.node]
        if motion in self._rest_parts:
            return self._rest_parts[motion][subject.node].tolist()
        if motion is Motion.WEIGHT:
            return [node.weights[subject.morph]]
        if motion is Motion.LENS and node.camera:
            return [node.camera.lens]
        if motion is Motion.VISIBLE or node.light is None:
            return [not node.hidden]
        light = self._snapshot.lights[node.light]
        return light.color if motion is Motion.COLOR else [light.power]

    @cached_property
    def _rest_parts(self) -> dict[Motion, Floats]:
        transforms = self._snapshot.transforms
        parts = decompose(transforms.rest, transforms.signs)
        columns = zip(
            TRANSFORM_PARTS, (parts.translation, parts.rotation, parts.scale), strict=True
        )
        return {**dict(columns), Motion.MATRIX: transforms.rest[..., :3].reshape(-1, 12)}

    @cached_property
    def _tolerances(self) -> Tolerances:
        return Tolerances(self._snapshot, self._clip_error)


def _is_rotation(subject: AnySubject) -> bool:
    return isinstance(subject, Subject) and subject.motion is Motion.ROTATION

"""Makes signals of what can only be evaluated a whole frame at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Floats, Ints, Mask, Matrices, zeroed
from ....paw.enums import Motion
from ....snapshot.signals import AnySubject, Signal, Source, Subject, distinct
from ....space.transform import decompose, determinants

_NARROW = 4
"""Subjects up to this width share a signal. Each wider width has one of its own."""


@dataclass(frozen=True)
class Recorded:
    """The values (frames, subjects, width) of some subjects of one kind and width."""

    subjects: Sequence[AnySubject]
    values: Floats


Play = Callable[[Floats], list[Recorded]]
"""Evaluates a clip at rising frames. Every call gives the same subjects in the same order."""


class Recording:
    """Keeps every frame that was played, since other rows may ask for it later."""

    def __init__(self, play: Play, frames: Floats) -> None:
        self._play, self._first_frames = play, frames
        self._columns = {frame: column for column, frame in enumerate(frames.tolist())}
        groups = _grouped(play(frames))
        self._subjects = [
            [subject for part in group for subject in part.subjects] for group in groups
        ]
        self._tables = list(map(_table, groups))

    def signals(self, key_frames: Floats, source: Source) -> list[Signal]:
        """`key_frames` are those of the first frames that have Blender's keys."""
        frames, signals = self._first_frames, []
        on_key = np.isin(frames, key_frames)
        for group, subjects in enumerate(self._subjects):
            rows, columns = np.divmod(np.arange(len(subjects) * len(frames)), len(frames))
            values, sampler = self._tables[group].reshape(-1, len(rows)), _GroupSampler(self, group)
            signals.append(
                Signal(subjects, rows, frames[columns], values, on_key[columns], sampler, source)
            )
        return signals

    def sample(self, group: int, rows: Ints, frames: Floats) -> Floats:
        wanted = distinct(frames)
        if new := [frame for frame in wanted.tolist() if frame not in self._columns]:
            self._columns |= {frame: column for column, frame in enumerate(new, len(self._columns))}
            more = map(_table, _grouped(self._play(np.array(new))))
            self._tables = [
                np.concatenate(pair, axis=2) for pair in zip(self._tables, more, strict=True)
            ]
        columns = np.array([self._columns[frame] for frame in wanted.tolist()])
        table = self._tables[group]
        cells = rows * table.shape[2] + columns[wanted.searchsorted(frames)]
        return table.reshape(len(table), -1).take(cells, axis=1)


@dataclass(frozen=True)
class _GroupSampler:
    recording: Recording
    group: int

    def sample(self, rows: Ints, frames: Floats) -> Floats:
        return self.recording.sample(self.group, rows, frames)


def _grouped(parts: list[Recorded]) -> list[list[Recorded]]:
    groups: dict[tuple[type, int], list[Recorded]] = {}
    for part in (part for part in parts if part.subjects):
        first = part.subjects[0]
        groups.setdefault((type(first), max(first.width, _NARROW)), []).append(part)
    return list(groups.values())


def _table(parts: list[Recorded]) -> Floats:
    """Returns the values as (width, rows, frames)."""
    width = max(part.values.shape[2] for part in parts)
    count = sum(len(part.subjects) for part in parts)
    table, row = np.zeros((width, count, len(parts[0].values)), np.float32), 0
    for part in parts:
        table[: part.values.shape[2], row : row + len(part.subjects)] = part.values.T
        row += len(part.subjects)
    return zeroed(table)


class MatrixSplitter:
    """Records local matrices as their three parts where these will do, and else whole."""

    def __init__(self, clip: int, nodes: Ints, rest: Matrices, signs: Floats) -> None:
        self._clip, self._nodes, self._signs = clip, nodes, signs
        self._whole: Mask = decompose(rest, signs).sheared
        self._subjects: dict[Motion, list[Subject]] = {}

    def split(self, local: Matrices) -> list[Recorded]:
        """Takes (frames, nodes, 4, 4). The first call settles which nodes keep their matrices."""
        shape = local.shape[:2]
        parts = decompose(local.reshape(-1, 4, 4), np.tile(self._signs, (shape[0], 1)))
        if not self._subjects:
            # A matrix that passes through flat has no rotation there.
            volumes = determinants(local)
            steady = (volumes > 0).all(axis=0) | (volumes < 0).all(axis=0)
            self._whole |= parts.sheared.reshape(shape).any(axis=0) | ~steady
        recorded = []
        for motion, values, chosen in (
            (Motion.TRANSLATION, parts.translation, ~self._whole),
            (Motion.ROTATION, parts.rotation, ~self._whole),
            (Motion.SCALE, parts.scale, ~self._whole),
            (Motion.MATRIX, local[..., :3], self._whole),
        ):
            if motion not in self._subjects:
                self._subjects[motion] = [
                    Subject(self._clip, node, motion) for node in self._nodes[chosen].tolist()
                ]
            recorded.append(Recorded(self._subjects[motion], values.reshape(*shape, -1)[:, chosen]))
        return recorded

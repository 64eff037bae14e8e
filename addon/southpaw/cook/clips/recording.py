"""Signals of what can only be evaluated a whole frame at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...arrays import Floats, Ints, Mask, Matrices, zeroed
from ...paw.enums import Motion
from ...paw.schema import WIDTHS
from ...space.transform import decompose, determinants
from .signals import Signal, Source, Subject, distinct


@dataclass(frozen=True)
class Take:
    """One motion of several nodes, or the weights of one, which is then listed once for each."""

    motion: Motion
    nodes: Sequence[int]
    values: Floats
    """(frames, nodes, width)."""


Play = Callable[[Floats], list[Take]]
"""Evaluates a clip at rising frames. Every call gives the same takes with the same nodes."""


class Recording:
    """Keeps every frame that was played, since other rows may ask for it later."""

    def __init__(self, play: Play, frames: Floats) -> None:
        self._play, self._frames, self._first = play, frames, play(frames)
        self._columns = {frame: column for column, frame in enumerate(frames.tolist())}
        self._tables = [_table(group) for group in _groups(self._first)]

    def signals(self, clip: int, bends: Floats, source: Source) -> list[Signal]:
        """`bends` are some of the frames, the same for every row."""
        bent = np.zeros(len(self._frames), bool)
        bent[self._frames.searchsorted(bends)] = True
        signals = []
        for number, group in enumerate(_groups(self._first)):
            subjects = [
                Subject(clip, node, take.motion, row * (take.motion is Motion.WEIGHT))
                for take in group
                for row, node in enumerate(take.nodes)
            ]
            rows, columns = np.divmod(np.arange(len(subjects) * len(bent)), len(bent))
            values = self._tables[number].reshape(-1, len(rows))
            samples = rows, self._frames[columns], values, bent[columns]
            signals.append(Signal(subjects, *samples, partial(self._sample, number), source))
        return signals

    def _sample(self, number: int, rows: Ints, frames: Floats) -> Floats:
        wanted = distinct(frames)
        if new := [frame for frame in wanted.tolist() if frame not in self._columns]:
            self._columns |= {frame: n for n, frame in enumerate(new, len(self._columns))}
            more = map(_table, _groups(self._play(np.array(new))))
            self._tables = [np.concatenate(e, axis=2) for e in zip(self._tables, more, strict=True)]
        columns = np.array([self._columns[frame] for frame in wanted.tolist()])
        table = self._tables[number]
        flat = rows * table.shape[2] + columns[wanted.searchsorted(frames)]
        return table.reshape(len(table), -1).take(flat, axis=1)


def _groups(takes: list[Take]) -> list[list[Take]]:
    groups = ([e for e in takes if (e.motion is Motion.MATRIX) == wide] for wide in (False, True))
    return [group for group in groups if group]


def _table(takes: list[Take]) -> Floats:
    """(width, rows, frames)."""
    width, count = max(WIDTHS[e.motion] for e in takes), sum(len(e.nodes) for e in takes)
    table, row = np.zeros((width, count, len(takes[0].values)), np.float32), 0
    for take in takes:
        table[: WIDTHS[take.motion], row : row + len(take.nodes)] = take.values.T
        row += len(take.nodes)
    return zeroed(table)


class MatrixSplitter:
    """Makes takes of local matrices: three parts where they will do, else the whole matrix."""

    def __init__(self, nodes: Ints, signs: Floats, sheared_at_rest: Mask) -> None:
        self._nodes, self._signs, self._sheared_at_rest = nodes, signs, sheared_at_rest
        self._whole: Mask | None = None

    def __call__(self, local: Matrices) -> list[Take]:
        """From (frames, nodes, 4, 4). The first call settles which nodes keep their matrices."""
        shape = local.shape[:2]
        parts = decompose(local.reshape(-1, 4, 4), np.tile(self._signs, (shape[0], 1)))
        if self._whole is None:
            # A matrix that passes through flat has no rotation there.
            volumes = determinants(local)
            steady = (volumes > 0).all(axis=0) | (volumes < 0).all(axis=0)
            self._whole = self._sheared_at_rest | parts.sheared.reshape(shape).any(axis=0) | ~steady
        return [
            Take(motion, nodes, values.reshape(*shape, -1)[:, rows])
            for motion, values, rows in (
                (Motion.TRANSLATION, parts.translation, ~self._whole),
                (Motion.ROTATION, parts.rotation, ~self._whole),
                (Motion.SCALE, parts.scale, ~self._whole),
                (Motion.MATRIX, local[..., :3], self._whole),
            )
            if (nodes := self._nodes[rows].tolist())
        ]

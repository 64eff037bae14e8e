"""Turns segments into keys, in 16 bits where that is fine enough."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, run_starts
from ...paw.enums import Interpolation
from ...snapshot.signals import AnySubject, Subject, is_instant
from .segments import Samples, Segments

_CODES = 0xFFFF
_LEVEL = 0.1
"""A row is stepped if it changes by less than this share of its tolerance between jumps."""

_FEWEST_CODED_ROWS = 5
"""Fewer rows do not pay for the offset and the step."""

_KINDS = (Interpolation.STEP, Interpolation.LINEAR, Interpolation.CUBIC)


class Keys(NamedTuple):
    """The fields that every kind of track has; see `model.Track`."""

    times: Floats
    values: Floats
    codes: Ints | None
    interpolation: Interpolation


def pack(
    subjects: Sequence[AnySubject],
    samples: Samples,
    segments: Segments,
    code_gains: Floats,
    frame_rate: float,
) -> Iterator[Keys]:
    """Yields the keys of each subject, which are the rows that have segments."""
    opening = run_starts(samples.rows[segments.starts])
    rows, ends = opening.cumsum() - 1, np.array([segments.starts, segments.ends])
    first, last = samples.values.take(ends, axis=1).swapaxes(0, 1)
    frames = samples.frames[ends]
    changes = np.abs((last - first) * samples.gains[:, segments.starts]).max(axis=0)
    jumps = is_instant(frames[0], frames[1])
    curved = np.bincount(rows, segments.bent) > 0
    sloped = curved | (np.bincount(rows, changes * ~jumps) > _LEVEL)

    # Each segment offers four points. The first of a row opens its track, and lines need no more.
    third, (early, late) = (last - first) / 3, segments.bulges
    points = np.array([first, first + third + early, last - third + late, last]).transpose(2, 0, 1)
    kept = np.array([opening, curved[rows], curved[rows], sloped[rows] | jumps]).T
    keys, key_bounds = points[kept], _bounds(rows, kept)
    kept = kept[:, ::3]
    times = ((frames - frames[0, opening][rows]) / frame_rate).astype(np.float32).T[kept]
    time_bounds = _bounds(rows, kept)

    scales, codes, coded = _quantised(keys, key_bounds, code_gains.T, subjects)
    kinds, small = (1 * sloped + curved).tolist(), (coded & sloped).tolist()
    for row, subject in enumerate(subjects):
        own, width = slice(key_bounds[row], key_bounds[row + 1]), subject.width
        values = scales[row, :, :width] if small[row] else keys[own, :width]
        own_codes = codes[own, :width] if small[row] else None
        own_times = times[time_bounds[row] : time_bounds[row + 1]]
        yield Keys(own_times, values, own_codes, _KINDS[kinds[row]])


def _bounds(rows: Ints, kept: Mask) -> list[int]:
    """Returns where the kept points of each row begin, and where the last row's end."""
    return [0, *np.bincount(rows, kept.sum(axis=1)).cumsum().astype(int).tolist()]


def _quantised(
    keys: Floats, bounds: list[int], gains: Floats, subjects: Sequence[AnySubject]
) -> tuple[Floats, Ints, Mask]:
    """Returns each offset and step (rows, 2, width), the codes, and the rows that these suit."""
    firsts = np.array(bounds[:-1])
    counts, offsets = bounds[1:] - firsts, np.minimum.reduceat(keys, firsts)
    # Bones with the same curve get other steps, so that their errors do not add up along a chain.
    nodes = np.array(
        [[subject.node if isinstance(subject, Subject) else 0] for subject in subjects]
    )
    levels = (_CODES - nodes * 37 % 1024).astype(np.float32)
    steps = (np.maximum.reduceat(keys, firsts) - offsets) / levels
    scaled = keys - offsets.astype(float).repeat(counts, axis=0)
    scaled /= np.maximum(steps, 1e-30).repeat(counts, axis=0)
    codes = np.minimum(np.rint(scaled), _CODES)
    errors = (codes - scaled) * (steps * gains).repeat(counts, axis=0)
    fine = np.maximum.reduceat(np.einsum("ij,ij->i", errors, errors), firsts) <= 1
    scales = np.array([offsets, steps]).swapaxes(0, 1)
    return scales, codes.astype(np.uint16), fine & (counts >= _FEWEST_CODED_ROWS)

"""Chooses the frames at which a clip is sampled first. The key fitter asks for more as it needs."""

import math
from collections.abc import Iterator

import bpy
import numpy as np

from ...arrays import Floats, Ints, Mask, ranges
from ...errors import Error
from ...snapshot.signals import as_frames, distinct, instants, rows_and_frames, sort_keys
from .curves.channels import Channels
from .curves.keys import BEZIER, CONSTANT, Keys
from .plans import ActionUse, ClipPlan

MAX_FRAMES = 100_000
_MAX_SAMPLES_A_FRAME = 64
_ANGLES = ("rotation_euler", "rotation_axis_angle")

_GAPS_A_SPAN = 5
"""So many gaps between two keys are enough for the fitter to accept any segment."""
_CHEAP_SAMPLES, _CHEAP_SAMPLES_A_FRAME = 4000, 8
"""Up to so many, reading curves at once is faster than coming back for more."""
_OFF_BEAT = 0.375
"""A share of a frame at which a motion with one or two periods a frame shows."""


def check_length(plan: ClipPlan) -> None:
    if not plan.end - plan.start <= MAX_FRAMES:
        raise Error(
            f"The clip {plan.name!r} is {plan.end - plan.start:,.0f} frames long, and the most is "
            f"{MAX_FRAMES:,}. Remove its stray keys, or give it a manual frame range."
        )


def curve_frames(
    channels: Channels, curve_rows: Ints, clip_ranges: Floats, angles: Mask
) -> tuple[Ints, Floats, Mask]:
    """Returns the `rows`, `frames` and `on_key` of a signal that is read from curves.

    `clip_ranges` is (2, rows), and `angles` marks the rows whose channels are angles. A row that
    changes has every key and whole frame, and four samples or more between two keys.
    """
    keys, rows = channels.keys, np.arange(len(angles))
    key_rows, moves = curve_rows[keys.curves], np.zeros(len(angles), bool)
    moves[curve_rows[channels.endless | ~keys.level]] = True
    low, high = as_frames(clip_ranges)
    high = np.where(moves, high, low)

    def within_clips(own_rows: Ints, frames: Floats) -> Floats:
        return sort_keys(own_rows, as_frames(frames).clip(low[own_rows], high[own_rows]))

    keyed = distinct(
        within_clips(key_rows, keys.frames), sort_keys(rows, low), sort_keys(rows, high)
    )
    span_rows, frames = rows_and_frames(keyed)
    starts, ends = frames[:-1], np.where(span_rows[1:] == span_rows[:-1], frames[1:], frames[:-1])
    cheap_rate = min(_CHEAP_SAMPLES // ((high - low).sum() + 1), _CHEAP_SAMPLES_A_FRAME)
    least_rates = np.full(len(rows), max(cheap_rate, 1 + keys.modified.any()))
    for curve in (channels.endless & angles[curve_rows]).nonzero()[0].tolist():
        row = curve_rows[curve]
        least_rates[row] = max(
            least_rates[row], _spin_rate(channels.curves[curve], low[row], high[row])
        )
    rates = np.ceil(_GAPS_A_SPAN / np.maximum(ends - starts, _GAPS_A_SPAN / _MAX_SAMPLES_A_FRAME))
    spans, frames = _grid(starts, ends, np.maximum(rates, least_rates[span_rows[:-1]]))
    limits = low[key_rows], high[key_rows]
    extra = _within_spans(
        keys, keys.frames, keys.frames + keys.lengths, limits, angles[key_rows], 0
    )
    found = distinct(
        keyed,
        within_clips(span_rows[spans], frames),
        *(within_clips(key_rows[own_spans], own_frames) for own_spans, own_frames in extra),
    )
    on_key = np.zeros(len(found), bool)
    on_key[found.searchsorted(keyed)] = True
    return *rows_and_frames(found), on_key


def playback_frames(plan: ClipPlan, follows_time: bool, is_probed: bool) -> Floats:
    """Returns every whole frame and key, and enough frames between keys that no motion can hide.

    `follows_time` says that something moves with the time, without keys. `is_probed` says that the
    key fitter looks into short spans by itself, as it does for an IK solver.
    """
    whole = np.arange(math.floor(plan.start), plan.end)
    parts = [whole, np.array([plan.start, plan.end])]
    if follows_time or any(use.curves.keys.modified.any() for use in plan.uses):
        parts.append(whole + _OFF_BEAT)
    for use in plan.uses:
        low, high = max(plan.start, use.span[0]), min(plan.end, use.span[1])
        parts += _use_frames(use, low, high, 0 if is_probed else 4)
    return distinct(as_frames(np.concatenate(parts).clip(plan.start, plan.end)))


def shared_key_frames(plan: ClipPlan) -> Floats:
    """Returns the frames on which many curves have a key. What follows from them bends there."""
    parts = [use.shift + use.scale * use.curves.keys.frames for use in plan.uses]
    frames = as_frames(np.concatenate([[], *parts]))
    frames, counts = np.unique(frames, return_counts=True)
    frames = frames[counts > counts.max(initial=0) / 4]
    return frames[(plan.start < frames) & (frames < plan.end)]


def _use_frames(use: ActionUse, low: float, high: float, least_pieces: int) -> Iterator[Floats]:
    keys, paths = use.curves.keys, use.curves.paths
    yield (starts := use.shift + use.scale * keys.frames)
    if math.isfinite(use.span[0]):
        edges = np.array(use.span)
        yield from (edges - instants(edges), edges, edges + instants(edges))
    angles = np.array([path.endswith(_ANGLES) for path in paths for _ in paths[path]], bool)
    ends = starts + use.scale * keys.lengths
    for _, frames in _within_spans(
        keys, starts, ends, (low, high), angles[keys.curves], least_pieces
    ):
        yield frames
    first, last = sorted((frame - use.shift) / use.scale for frame in (low, high))
    spinning = (angles & (keys.modified | keys.extrapolated)).nonzero()[0].tolist()
    rates = (
        _spin_rate(use.curves.curves[curve], first, last, abs(use.scale)) for curve in spinning
    )
    if (rate := max(rates, default=1)) > 1:
        yield _grid(np.array([low]), np.array([high]), np.array([rate]))[1]


def _spin_rate(curve: bpy.types.FCurve, start: float, end: float, scale: float = 1) -> float:
    """Returns the samples a frame that keep an angle's steps within one radian.

    Sparser samples of a fast spin look like a slow one. `scale` stretches the curve in time.
    """
    frames = np.linspace(start, end, math.ceil((end - start) * scale) + 2)
    steps = np.abs(np.diff(list(map(curve.evaluate, frames.tolist()))))
    speed = np.nan_to_num(steps.max()) / max((frames[1] - frames[0]) * scale, 1e-6)
    return 2.0 ** math.ceil(math.log2(min(max(speed, 1), _MAX_SAMPLES_A_FRAME)))


def _within_spans(
    keys: Keys,
    starts: Floats,
    ends: Floats,
    limits: tuple[Floats, Floats] | tuple[float, float],
    angles: Mask,
    least_pieces: int,
) -> Iterator[tuple[Ints, Floats]]:
    """Yields spans, and frames in them that show a jump, an easing or a fast spin.

    A span lies from `starts` to `ends`. If it changes, it is cut into `least_pieces` or more.
    """
    eased = keys.interpolations > BEZIER  # Some easings stop short of the next key.
    if len(jumps := (keys.changing & (eased | (keys.interpolations == CONSTANT))).nonzero()[0]):
        yield jumps, ends[jumps] - np.sign(ends - starts)[jumps] * instants(ends[jumps])
    pieces = (
        np.maximum(np.where(eased, 16, least_pieces), np.abs(keys.rises) * angles) * keys.changing
    )
    lengths = np.abs(ends - starts)
    if len(dense := (pieces > np.maximum(lengths, 1)).nonzero()[0]):
        rates = pieces[dense] / np.maximum(lengths[dense], pieces[dense] / _MAX_SAMPLES_A_FRAME)
        low, high = np.sort([starts, ends], axis=0).clip(*limits)[:, dense]
        spans, frames = _grid(low, high, 2 ** np.ceil(np.log2(rates)))
        yield dense[spans], frames


def _grid(starts: Floats, ends: Floats, rates: Floats) -> tuple[Ints, Floats]:
    """Returns spans, and the frames inside them at `rates` to a frame."""
    firsts = np.floor(starts * rates) + 1
    counts = np.maximum(np.ceil(ends * rates) - firsts, 0).astype(np.intp)
    spans = np.arange(len(counts)).repeat(counts)
    return spans, ranges(firsts, counts) / rates[spans]

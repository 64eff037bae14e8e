"""The frames at which a clip is sampled first, and its events."""

import math
from collections.abc import Iterator

import bpy
import numpy as np

from ...arrays import Floats, Ints, Mask, ranges
from ...cook.clips.signals import as_frames, distinct, instants, places, rows_and_frames
from ...errors import Error
from ...paw import model
from .channels import Channels
from .curves import BEZIER, CONSTANT, Keys
from .plans import Cue, Plan

MAX_FRAMES = 100_000
_MOST_A_FRAME = 64
_ANGLES = ("rotation_euler", "rotation_axis_angle")

_GAPS = 5
"""Between two keys: enough to prove any segment."""
_FEW_SAMPLES, _CLOSELY = 4000, 8
"""Up to so many in all and to a frame, reading curves at once beats coming back for more."""


def check_length(plan: Plan) -> None:
    if not plan.end - plan.start <= MAX_FRAMES:
        raise Error(
            f"The clip {plan.name!r} is {plan.end - plan.start:,.0f} frames long, and the most is "
            f"{MAX_FRAMES:,}. Remove its stray keys, or give it a manual frame range."
        )


def first_places(
    channels: Channels, curve_rows: Ints, ends: Floats, angles: Mask
) -> tuple[Ints, Floats, Mask]:
    """The rows, frames and bends of a signal that is read from curves. `ends` is (2, rows).

    A row that changes has every key and whole frame, and four samples or more between two keys.
    """
    keys, rows = channels.keys, np.arange(len(angles))
    key_rows, moves = curve_rows[keys.curves], np.zeros(len(angles), bool)
    moves[key_rows[keys.changing | (keys.kinds > BEZIER)]] = True
    moves[curve_rows[channels.endless]] = True
    low, high = as_frames(ends)
    high = np.where(moves, high, low)

    def within(owners: Ints, frames: Floats) -> Floats:
        return places(owners, frames.clip(low[owners], high[owners]))

    bends = distinct(within(key_rows, keys.frames), places(rows, low), places(rows, high))
    owners, frames = rows_and_frames(bends)
    starts, stops = frames[:-1], np.where(owners[1:] == owners[:-1], frames[1:], frames[:-1])
    spare = min(_FEW_SAMPLES // ((high - low).sum() + 1), _CLOSELY)
    rates = np.ceil(_GAPS / np.maximum(stops - starts, _GAPS / _MOST_A_FRAME))
    spans, frames = _grid(starts, stops, rates.clip(min=max(spare, 1 + keys.modified.any())))
    parts = [bends, within(owners[spans], as_frames(frames))]
    limits = low[key_rows], high[key_rows]
    near = _near_keys(keys, keys.frames, keys.frames + keys.lengths, limits, angles[key_rows], 0)
    found = distinct(*parts, *(within(key_rows[chosen], as_frames(e)) for chosen, e in near))
    bent = np.zeros(len(found), bool)
    bent[found.searchsorted(bends)] = True
    return *rows_and_frames(found), bent


def first_frames(plan: Plan, timed: bool) -> Floats:
    """For Blender to play: every frame and key, and enough between keys that no motion can hide.

    `timed` says that something follows the time without keys.
    """
    step = 1 / 2 if timed or any(cue.curves.keys.modified.any() for cue in plan.cues) else 1
    parts = [np.arange(math.floor(plan.start), plan.end, step), np.array([plan.start, plan.end])]
    for cue in plan.cues:
        parts += _cue_frames(cue, max(plan.start, cue.span[0]), min(plan.end, cue.span[1]))
    return distinct(as_frames(np.concatenate(parts).clip(plan.start, plan.end)))


def _cue_frames(cue: Cue, low: float, high: float) -> Iterator[Floats]:
    keys, paths = cue.curves.keys, cue.curves.paths
    yield (starts := cue.shift + cue.scale * keys.frames)
    if math.isfinite(cue.span[0]):
        edges = np.array(cue.span)
        yield from (edges - instants(edges), edges, edges + instants(edges))
    angles = np.array([path.endswith(_ANGLES) for path in paths for _ in paths[path]], bool)
    ends = starts + cue.scale * keys.lengths
    for _, frames in _near_keys(keys, starts, ends, (low, high), angles[keys.curves], 4):
        yield frames


def _near_keys(
    keys: Keys,
    starts: Floats,
    ends: Floats,
    limits: tuple[Floats, Floats] | tuple[float, float],
    angles: Mask,
    least: int,
) -> Iterator[tuple[Ints, Floats]]:
    """Spans, and frames in them that show a jump, an easing or a fast spin.

    A span lies from `starts` to `ends`. If it changes, it is cut into at least `least` pieces.
    """
    eased = keys.kinds > BEZIER  # Some easings stop short of the next key.
    if len(jumps := (keys.changing & (eased | (keys.kinds == CONSTANT))).nonzero()[0]):
        yield jumps, ends[jumps] - np.sign(ends - starts)[jumps] * instants(ends[jumps])
    pieces = np.maximum(np.where(eased, 16, least), np.abs(keys.rises) * angles) * keys.changing
    lengths = np.abs(ends - starts)
    if len(dense := (pieces > np.maximum(lengths, 1)).nonzero()[0]):
        rates = pieces[dense] / np.maximum(lengths[dense], pieces[dense] / _MOST_A_FRAME)
        low, high = np.sort([starts, ends], axis=0).clip(*limits)[:, dense]
        spans, frames = _grid(low, high, 2 ** np.ceil(np.log2(rates)))
        yield dense[spans], frames


def _grid(starts: Floats, ends: Floats, rates: Floats) -> tuple[Ints, Floats]:
    """Spans, and the frames inside them at `rates` to a frame."""
    firsts = np.floor(starts * rates) + 1
    counts = np.maximum(np.ceil(ends * rates) - firsts, 0).astype(np.intp)
    spans = np.arange(len(counts)).repeat(counts)
    return spans, ranges(firsts, counts) / rates[spans]


def main_keys(plan: Plan) -> Floats:
    """The frames on which many curves have a key. What follows from them bends there too."""
    keys = [cue.shift + cue.scale * cue.curves.keys.frames for cue in plan.cues]
    frames = as_frames(np.concatenate([[], *keys]))
    counts = np.bincount((found := distinct(frames)).searchsorted(frames))
    found = found[counts > counts.max(initial=0) / 4]
    return found[(plan.start < found) & (found < plan.end)]


def events(scene: bpy.types.Scene, plan: Plan, frame_rate: float) -> list[model.Event]:
    """The markers within the clip, in order of time."""
    marks = [(each.frame, each.name) for each in scene.timeline_markers if plan.on_timeline]
    for cue in plan.cues:
        placed = ((cue.shift + cue.scale * e.frame, e.name) for e in cue.action.pose_markers)
        marks += [(frame, name) for frame, name in placed if cue.span[0] <= frame <= cue.span[1]]
    return [
        model.Event(name, (frame - plan.start) / frame_rate)
        for frame, name in sorted(set(marks))
        if plan.start <= frame <= plan.end
    ]

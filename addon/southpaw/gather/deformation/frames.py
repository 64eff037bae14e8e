"""Chooses the frames on which geometry is compared, and asks Blender which geometry changes."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

import bpy

from ...arrays import spread_indices
from ..clips.animation import SceneAnimation
from ..clips.plans import ClipPlan

_WATCHED_FRAMES = 6


def whole_frames(plan: ClipPlan, step: int = 1) -> list[float]:
    """Returns the ends of a clip, and every `step`th whole frame between them."""
    inner = range(math.floor(plan.start) + step, math.ceil(plan.end), step)
    return sorted({plan.start, *inner, plan.end})


def spread_frames(plan: ClipPlan, count: int) -> list[float]:
    """Returns about `count` frames with the last among them, in steps that no cycle shares."""
    frames = whole_frames(plan)
    if count >= len(frames):
        return frames
    return sorted(
        {frames[-1], *(frames[index] for index in spread_indices(count, len(frames))[1:])}
    )


def key_frames(plan: ClipPlan, most: int) -> list[float]:
    """Returns up to `most` frames that have keys. The sparsest curves come first."""
    curves = [(use, curve) for use in plan.uses for curve in use.curves.curves]
    curves.sort(key=lambda pair: len(pair[1].keyframe_points))
    frames: dict[float, None] = {}
    for use, curve in islice(curves, 1000):
        for key in curve.keyframe_points[:most]:
            frames[min(max(use.shift + use.scale * key.co.x, plan.start), plan.end)] = None
        if len(frames) >= most:
            break
    return list(frames)[:most]


def watched_frames(plan: ClipPlan) -> list[float]:
    """Returns the few frames on which to look for changes that only get a warning."""
    spread, keyed = spread_frames(plan, _WATCHED_FRAMES), key_frames(plan, _WATCHED_FRAMES)
    return sorted({plan.start, *spread, *keyed})


def clips_that_change(
    animation: SceneAnimation, owners: Sequence[bpy.types.Object]
) -> Iterator[tuple[ClipPlan, list[bpy.types.Object]]]:
    """Yields each clip with those of the objects whose geometry may change in it."""
    changing, opened = animation.changing_geometry, set()
    for plan in animation.plans:
        if not (found := [owner for owner in owners if plan in changing.get(owner, ())]):
            continue
        if plan.mode not in opened:  # One playback scene then serves all clips of this mode.
            opened.add(plan.mode)
            needed = [
                owner
                for owner in owners
                if any(other.mode == plan.mode for other in changing.get(owner, ()))
            ]
            list(animation.play(plan, needed, ()))
        yield plan, found


def updated_geometry(
    animation: SceneAnimation, plan: ClipPlan, owners: Collection[bpy.types.Object]
) -> set[bpy.types.Object]:
    """Returns the objects whose geometry Blender evaluates anew on each frame of the clip."""
    updated: set[object] = set()

    def note_updates(_: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        updated.update(update.id for update in depsgraph.updates if update.is_updated_geometry)

    # The first frame is avoided, since Blender sets a cloth up anew on each visit to it.
    frames = animation.play(plan, owners, (plan.end, (plan.start + plan.end) / 2))
    next(frames)
    handlers: list[Callable[..., None]] = bpy.app.handlers.frame_change_post
    handlers.append(note_updates)
    try:
        evaluated = next(frames)
    finally:
        handlers.remove(note_updates)
    return {owner for owner in owners if evaluated[owner] in updated}

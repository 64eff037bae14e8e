"""Reads what a clip holds besides its tracks: its length, events, loop flag and properties."""

import bpy

from ...paw import model
from ..job import Job
from ..objects.properties import read_properties
from .plans import ClipPlan


def clip_without_tracks(job: Job, plan: ClipPlan) -> model.Clip:
    """A clip of NLA tracks has the properties of all its actions, and loops if they all do."""
    rate = job.scene.render.fps / job.scene.render.fps_base
    actions = dict.fromkeys(use.action for use in plan.uses if plan.mode != "scene")
    properties = [read_properties(action, job.warnings, "action") for action in actions]
    return model.Clip(
        name=plan.name,
        duration=(plan.end - plan.start) / rate,
        frame_rate=rate,
        first_frame=plan.start,
        tracks=(),
        events=_events(job.scene, plan, rate),
        loops=bool(actions) and all(action.use_cyclic for action in actions),
        properties={key: value for own in properties for key, value in own.items()},
    )


def _events(scene: bpy.types.Scene, plan: ClipPlan, frame_rate: float) -> list[model.Event]:
    """Returns the markers within the clip, in order of time."""
    markers = scene.timeline_markers if plan.on_timeline else ()
    found: set[tuple[float, str]] = {(marker.frame, marker.name) for marker in markers}
    for use in plan.uses:
        for marker in use.action.pose_markers:
            if use.span[0] <= (frame := use.shift + use.scale * marker.frame) <= use.span[1]:
                found.add((frame, marker.name))
    return [
        model.Event(name, (frame - plan.start) / frame_rate)
        for frame, name in sorted(found)
        if plan.start <= frame <= plan.end
    ]

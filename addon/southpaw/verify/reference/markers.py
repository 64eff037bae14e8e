"""The markers that a clip plays past."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bpy

FRAME_TOLERANCE = 0.01


@dataclass(frozen=True)
class Marker:
    name: str
    frame: float
    required: bool = True
    """False if it comes from something outside the export, which may or may not move a part."""


def markers_of(markers: Iterable[bpy.types.TimelineMarker], required: bool = True) -> list[Marker]:
    return [Marker(marker.name, marker.frame, required) for marker in markers]


def strip_markers(strips: Iterable[bpy.types.NlaStrip], required: bool) -> Iterator[Marker]:
    """Yields the pose markers of their actions, each time that a strip plays one."""
    for strip in (strip for strip in strips if not strip.mute):
        yield from strip_markers(strip.strips, required)
        first, last = strip.action_frame_start, strip.action_frame_end
        plays = strip.action and getattr(strip, "action_slot", True)
        for marker in strip.action.pose_markers if plays else ():
            into = last - marker.frame if strip.use_reverse else marker.frame - first
            for turn in range(math.ceil(strip.repeat)) if first <= marker.frame <= last else ():
                frame = strip.frame_start + (into + turn * (last - first)) * strip.scale
                if frame <= strip.frame_end + FRAME_TOLERANCE:
                    yield Marker(marker.name, frame, required and frame <= strip.frame_end)

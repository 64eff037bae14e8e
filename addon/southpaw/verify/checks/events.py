"""A clip's events against Blender's markers."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import bpy

from ...paw.read.clips import Clip
from ..findings import Fault

_TOLERANCE = 0.01
"""Frames."""


@dataclass(frozen=True)
class Marker:
    name: str
    frame: float
    required: bool = True
    """False if it comes from something outside the export, which may or may not move a part."""


def markers_of(markers: Iterable[bpy.types.TimelineMarker], required: bool = True) -> list[Marker]:
    return [Marker(each.name, each.frame, required) for each in markers]


def strip_markers(strips: Iterable[bpy.types.NlaStrip], required: bool) -> Iterator[Marker]:
    """The pose markers of their actions, each time that a strip plays one."""
    for strip in (each for each in strips if not each.mute):
        yield from strip_markers(strip.strips, required)
        first, last = strip.action_frame_start, strip.action_frame_end
        plays = strip.action and getattr(strip, "action_slot", True)
        for marker in strip.action.pose_markers if plays else ():
            into = last - marker.frame if strip.use_reverse else marker.frame - first
            for turn in range(math.ceil(strip.repeat)) if first <= marker.frame <= last else ():
                frame = strip.frame_start + (into + turn * (last - first)) * strip.scale
                if frame <= strip.frame_end + _TOLERANCE:
                    yield Marker(marker.name, frame, required and frame <= strip.frame_end)


def event_faults(
    clip: Clip, markers: Sequence[Marker], span: tuple[float, float], rate: float
) -> Iterator[Fault]:
    """`span` is the clip's first and last frame, and `rate` its frames a second."""
    first, last = span
    events = [Marker(each.name, first + each.time * rate) for each in clip.events]
    for marker in markers:
        if marker.required and first <= marker.frame <= last and not _is_among(marker, events):
            yield Fault(f"the clip lacks its event {marker.name!r} on frame {marker.frame:g}")
    for event in events:
        if not _is_among(event, markers):
            yield Fault(f"its event {event.name!r} on frame {event.frame:g} is no marker")


def _is_among(marker: Marker, others: Iterable[Marker]) -> bool:
    return any(e.name == marker.name and abs(e.frame - marker.frame) <= _TOLERANCE for e in others)

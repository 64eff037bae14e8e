"""What a clip says of itself: its length, whether it loops, and its events."""

from collections.abc import Iterable, Iterator

from ...paw.read.clips import Clip
from ..findings import Fault
from ..reference.clips import Plan
from ..reference.markers import FRAME_TOLERANCE, Marker


def clip_span(clip: Clip, plan: Plan, rate: float) -> tuple[float, float]:
    """Gives the clip's first and last frame. `rate` is the frames in a second."""
    last = round(clip.first_frame + clip.duration * rate, 3)
    if plan.frames and abs(plan.frames[1] - last) <= 0.001:
        last = plan.frames[1]  # Just past its end, a strip may no longer play.
    return clip.first_frame, last


def clip_faults(clip: Clip, plan: Plan, rate: float) -> Iterator[Fault]:
    first, last = clip_span(clip, plan, rate)
    if plan.is_required and plan.frames:
        gap = max(first - plan.frames[0], plan.frames[1] - last)
        if gap > FRAME_TOLERANCE:
            yield Fault("the clip is too short", gap, "frames")
    if plan.loops not in (None, clip.loops):
        yield Fault("the clip does not loop" if plan.loops else "the clip loops")
    events = [Marker(event.name, first + event.time * rate) for event in clip.events]
    for marker in plan.markers:
        if marker.required and first <= marker.frame <= last and not _is_among(marker, events):
            yield Fault(f"the clip lacks its event {marker.name!r} on frame {marker.frame:g}")
    for event in events:
        if not _is_among(event, plan.markers):
            yield Fault(f"its event {event.name!r} on frame {event.frame:g} is no marker")


def _is_among(marker: Marker, others: Iterable[Marker]) -> bool:
    namesakes = (other for other in others if other.name == marker.name)
    return any(abs(other.frame - marker.frame) <= FRAME_TOLERANCE for other in namesakes)

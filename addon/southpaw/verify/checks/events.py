"""A clip's events against Blender's markers."""

from collections.abc import Iterable, Iterator, Sequence

from ...paw.read.clips import Clip
from ..findings import Fault
from ..reference.markers import FRAME_TOLERANCE, Marker


def event_faults(
    clip: Clip, markers: Sequence[Marker], span: tuple[float, float], rate: float
) -> Iterator[Fault]:
    """`span` is the clip's first and last frame, and `rate` its frames a second."""
    first, last = span
    events = [Marker(event.name, first + event.time * rate) for event in clip.events]
    for marker in markers:
        if marker.required and first <= marker.frame <= last and not _is_among(marker, events):
            yield Fault(f"the clip lacks its event {marker.name!r} on frame {marker.frame:g}")
    for event in events:
        if not _is_among(event, markers):
            yield Fault(f"its event {event.name!r} on frame {event.frame:g} is no marker")


def _is_among(marker: Marker, others: Iterable[Marker]) -> bool:
    namesakes = (other for other in others if other.name == marker.name)
    return any(abs(other.frame - marker.frame) <= FRAME_TOLERANCE for other in namesakes)

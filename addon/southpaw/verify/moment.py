"""One state of the scene, as Blender and the file each give it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import bpy

from ..paw.read.pose import Pose
from ..report import Code
from .findings import Excuse, Fault, Findings
from .reference.drawn import Drawn


@dataclass(frozen=True)
class Moment:
    depsgraph: bpy.types.Depsgraph
    drawn: list[Drawn]
    pose: Pose
    findings: Findings
    clip: str | None = None
    frame: float = 0.0
    slack: Mapping[str, float] = field(default_factory=dict)
    """Metres by which dropping keys may move the nodes of each name."""

    def report(
        self, label: str, fault: Fault, names: Iterable[str] = (), codes: Iterable[Code] = ()
    ) -> None:
        """A warning with one of `codes` on the object, or on one of `names`, makes it a note."""
        codes = [*codes, *([] if self.clip is None else [Code.UNSUPPORTED_ANIMATION])]
        excuses: list[Excuse] = [(code, name) for name in (label, *names) for code in codes]
        if self.clip is None:
            self.findings.add(label, fault, excuses)
            return
        if self.frame % 1:
            excuses.append((Code.APPROXIMATE_CLIP, self.clip))
        self.findings.add(label, fault, excuses, f" on frame {self.frame:g} of clip {self.clip!r}")

    def count(self, what: str, number: int = 1) -> None:
        """Adds to the summary, which counts each thing once however many clips it is in."""
        if self.clip is None:
            self.findings.checked[what] += number

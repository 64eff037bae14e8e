"""What a verification finds, and which warnings excuse it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..report import Code, ExportWarning

Excuse = tuple[Code, str]
"""The code and the subject of a warning."""


@dataclass(frozen=True)
class Verdict:
    """The file is right if there are no `failures`."""

    failures: list[str]
    notes: list[str]
    """The measured size of each approximation that the export warned about, and what is open."""
    summary: str


@dataclass(frozen=True)
class Fault:
    """One difference from Blender. Of those with the same `text`, the largest is reported."""

    text: str
    size: float = 0.0
    unit: str = "m"
    detail: str = ""

    def __str__(self) -> str:
        size, unit = self.size, self.unit
        if unit == "m" and size < 1:
            size, unit = size * 1000, "mm"
        amount = f" by {size:.3g} {unit}".rstrip() if size else ""
        return self.text + amount + (f" ({self.detail})" if self.detail else "")


class Findings:
    def __init__(self, warnings: Sequence[ExportWarning]) -> None:
        self._warned = {(warning.code, warning.subject) for warning in warnings}
        self._worst: dict[tuple[bool, str, str], tuple[Fault, str]] = {}
        self.checked = Counter[str]()
        """How many there were of each kind of thing, by its name in the singular."""

    @property
    def subjects(self) -> set[str]:
        return {subject for _, subject, _ in self._worst}

    def is_excused(self, excuses: Iterable[Excuse]) -> bool:
        return not self._warned.isdisjoint(excuses)

    def add(
        self, subject: str, fault: Fault, excuses: Iterable[Excuse] = (), when: str = ""
    ) -> None:
        """A failure, or a note if the export gave one of the warnings in `excuses`."""
        self._keep(self.is_excused(excuses), subject, fault, when)

    def note(self, subject: str, fault: Fault) -> None:
        """A difference for which Blender has no one right answer."""
        self._keep(True, subject, fault, "")

    def _keep(self, excused: bool, subject: str, fault: Fault, when: str) -> None:
        key = (excused, subject, fault.text)
        if key not in self._worst or fault.size > self._worst[key][0].size:
            self._worst[key] = fault, when

    def verdict(self) -> Verdict:
        failures, notes = list[str](), list[str]()
        for (excused, subject, _), (fault, when) in self._worst.items():
            (notes if excused else failures).append(f"{subject}: {fault}{when}.")
        counts = [
            f"{n:,} {name if n == 1 else _plural(name)}" for name, n in self.checked.items() if n
        ]
        return Verdict(
            failures, notes, f"Compared with Blender: {', '.join(counts) or 'no content'}."
        )


def _plural(noun: str) -> str:
    return noun[:-1] + "ies" if noun.endswith("y") else noun + "s"

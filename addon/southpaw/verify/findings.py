"""What a verification finds, and which warnings excuse it."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import astuple, dataclass
from itertools import product
from typing import NamedTuple, Self, get_args

from ..report import Code, ExportWarning, SubjectKind

ANY_KIND: tuple[SubjectKind, ...] = get_args(SubjectKind)


class Excuse(NamedTuple):
    """A warning that would make a fault a mere note."""

    code: Code
    subject: str
    kind: SubjectKind = "object"


def excuses_of(
    codes: Iterable[Code], subjects: Iterable[str], kinds: Iterable[SubjectKind] = ("object",)
) -> list[Excuse]:
    """Lists the warnings that have any of these codes, subjects and kinds."""
    return [Excuse(*parts) for parts in product(codes, subjects, kinds)]


@dataclass(frozen=True)
class Verdict:
    """The file is right if there are no `failures`."""

    failures: list[str]
    notes: list[str]
    """The measured size of each approximation that was warned of, and what was not compared."""
    summary: str


@dataclass(frozen=True)
class Fault:
    """One difference from Blender. Among faults with one `text`, the largest is reported."""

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
    """Collects the faults, and counts what was compared."""

    def __init__(self, warnings: Sequence[ExportWarning]) -> None:
        self._warned = {Excuse(warning.code, warning.subject, warning.kind) for warning in warnings}
        self._worst: dict[tuple[bool, str, str], tuple[Fault, str]] = {}
        self.checked = Counter[str]()
        """The number of each kind of thing, by its name in the singular."""

    def __len__(self) -> int:
        return len(self._worst)

    @property
    def failed(self) -> bool:
        return not all(excused for excused, _, _ in self._worst)

    def trial(self) -> Self:
        """Empty findings with the same warnings, which count only if they are passed to `merge`."""
        trial = copy(self)
        trial._worst, trial.checked = {}, Counter()
        return trial

    def merge(self, trial: Self) -> None:
        self.checked += trial.checked
        for (excused, subject, _), (fault, when) in trial._worst.items():
            self._keep(excused, subject, fault, when)

    def to_json(self) -> str:
        faults = [(key[:2], astuple(fault), when) for key, (fault, when) in self._worst.items()]
        return json.dumps([self.checked, faults], default=float)

    @classmethod
    def from_json(cls, text: str) -> Self:
        findings, (checked, faults) = cls(()), json.loads(text)
        findings.checked.update(checked)
        for (excused, subject), fault, when in faults:
            findings._keep(excused, subject, Fault(*fault), when)
        return findings

    def is_excused(self, excuses: Iterable[Excuse]) -> bool:
        return not self._warned.isdisjoint(excuses)

    def add(
        self, subject: str, fault: Fault, excuses: Iterable[Excuse] = (), when: str = ""
    ) -> None:
        """Records a failure, or a note if the export gave one of the warnings in `excuses`."""
        self._keep(self.is_excused(excuses), subject, fault, when)

    def note(self, subject: str, fault: Fault) -> None:
        """Records something for which Blender gives no single right answer."""
        self._keep(True, subject, fault, "")

    def _keep(self, excused: bool, subject: str, fault: Fault, when: str) -> None:
        key = (excused, subject, fault.text)
        if key not in self._worst or fault.size > self._worst[key][0].size:
            self._worst[key] = fault, when

    def verdict(self) -> Verdict:
        failures, notes = list[str](), list[str]()
        for (excused, subject, _), (fault, when) in self._worst.items():
            (notes if excused else failures).append(f"{subject}: {fault}{when}.")
        counts = [_counted(count, noun) for noun, count in self.checked.items() if count]
        summary = f"Compared with Blender: {', '.join(counts) or 'no content'}."
        return Verdict(failures, notes, summary)


def _counted(count: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"

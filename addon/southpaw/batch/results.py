"""What a batch tells its caller."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..report import ExportWarning

Status = Literal["exported", "skipped", "failed"]


@dataclass(frozen=True)
class FileReport:
    """What became of one .blend."""

    source: Path
    status: Status
    outputs: list[Path] = field(default_factory=list)
    texture_files: list[Path] = field(default_factory=list)
    prefab_files: list[Path] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)
    """The other files that the outputs depend on, found or not. A `*` stands for several."""
    warnings: list[ExportWarning] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    """What verifying found."""
    error: str = ""
    seconds: float = 0.0


BatchProgress = Callable[[FileReport, int, int], None]
"""This takes each file's report as it ends, with how many have ended and how many there are."""


@dataclass(frozen=True)
class BatchReport:
    """A finished batch, with its files in the order in which they were named."""

    files: list[FileReport]
    seconds: float

    @property
    def exported(self) -> list[FileReport]:
        return self._with("exported")

    @property
    def skipped(self) -> list[FileReport]:
        return self._with("skipped")

    @property
    def failed(self) -> list[FileReport]:
        return self._with("failed")

    @property
    def warnings(self) -> list[ExportWarning]:
        return [warning for file in self.files for warning in file.warnings]

    @property
    def ok(self) -> bool:
        return not self.failed

    def to_json(self) -> dict[str, Any]:
        """Returns the report as plain values and paths."""
        counts = ("exported", "skipped", "failed", "warnings")
        summary = {name: len(getattr(self, name)) for name in counts}
        return {"ok": self.ok, "summary": summary, **asdict(self)}

    def _with(self, status: Status) -> list[FileReport]:
        return [file for file in self.files if file.status == status]

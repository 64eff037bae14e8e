"""What a batch asks of a worker and what comes back, as records and as lines of JSON."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ..output import Drafts
from ..report import Code, ExportWarning

MARK = b"@southpaw "
"""This starts a message, and sets it apart from what Blender prints to the same pipe."""


@dataclass(frozen=True)
class Task:
    """One .blend to export. Paths are absolute."""

    source: str
    output: str
    token: str
    """The batch's mark on the names of the drafts, which it puts in place or removes."""
    defaults: dict[str, Any]
    """The options from southpaw.toml, which a collection's exporter overrides."""
    options: dict[str, Any]
    """The options from the caller, which override all others."""
    allowed_folders: list[str]
    """Settings that came with the files may write in these folders."""
    trusted_defaults: bool = False
    """The caller named the config."""
    named_output: bool = False
    """The caller named the output, so collection exporters write in the folder of `output`."""
    verify: bool = False
    collections: bool = False
    """Run the file's collection exporters instead of writing `output`."""
    addons: Sequence[str] = ()
    """The Python files and packages to enable."""
    windows: bool = True
    """Load the file's windows too, which say which view layer was active."""

    @property
    def allow_scripts(self) -> bool:
        return {**self.defaults, **self.options}.get("allow_scripts", False)


@dataclass(frozen=True)
class Outcome:
    """What became of a task."""

    drafts: Drafts = field(default_factory=Drafts)
    inputs: dict[str, str] = field(default_factory=dict)
    """Other files that were read or missed, each with its spelling relative to the .blend if the
    two move together, and otherwise its absolute path again. A `*` stands for several."""
    inputs_complete: bool = True
    """The inputs are all known. Otherwise nothing can tell that the outputs are up to date."""
    warnings: list[ExportWarning] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    """What verifying found."""
    error: str = ""
    bad_usage: bool = False
    seconds: float = 0.0
    needs_new_worker: bool = False
    """The file may have left something in the worker that would change another's bytes."""

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        drafts, warnings = Drafts(**values["drafts"]), warnings_from_json(values["warnings"])
        return cls(**{**values, "drafts": drafts, "warnings": warnings})


def warnings_from_json(warnings: Iterable[Mapping[str, Any]]) -> list[ExportWarning]:
    return [ExportWarning(**{**warning, "code": Code(warning["code"])}) for warning in warnings]


def encode(message: Any) -> bytes:
    """Puts one message on a line of its own."""
    return b"\n" + MARK + json.dumps(message, default=asdict).encode() + b"\n"


def decode(line: bytes) -> Any:
    """Returns the message on a line, or None."""
    return json.loads(line[len(MARK) :]) if line.startswith(MARK) and line[-1:] == b"\n" else None

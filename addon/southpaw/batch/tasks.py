"""What a batch asks of a worker and what comes back, as records and as lines of JSON."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ..report import Code, ExportWarning

MARK = b"@southpaw "
"""Starts a message, and sets it apart from what Blender prints to the same pipe."""


@dataclass(frozen=True)
class Task:
    """One .blend to export. Paths are absolute."""

    source: str
    output: str
    draft: str
    """The worker writes under this file name, numbered, beside each output. The batch renames."""
    defaults: dict[str, Any]
    """Options from southpaw.toml; a collection's exporter overrides them."""
    options: dict[str, Any]
    """Options from the caller, which override all others."""
    verify: bool = False
    collections: bool = False
    """Run the file's collection exporters instead of writing `output`."""
    confined: bool = False
    """Keep the exporters' files in the folder of `output`."""
    windows: bool = True
    """Load the file's windows too, which say which view layer was active."""

    @property
    def allow_scripts(self) -> bool:
        return {**self.defaults, **self.options}.get("allow_scripts", False)


@dataclass(frozen=True)
class Outcome:
    """What became of a task."""

    drafts: dict[str, str] = field(default_factory=dict)
    """For each output, the finished file that is to take its place."""
    textures: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    """Other files that were read or missed, each with its spelling relative to the .blend if the
    two move together, and otherwise its absolute path again. A `*` stands for several."""
    inputs_complete: bool = True
    """Otherwise nothing tells that the outputs are up to date."""
    warnings: list[ExportWarning] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    """What verifying found."""
    error: str = ""
    bad_usage: bool = False
    seconds: float = 0.0
    spent: bool = False
    """The file may have left something in the worker that would change another's bytes."""

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{**values, "warnings": warnings_from_json(values["warnings"])})


def warnings_from_json(warnings: Iterable[Mapping[str, Any]]) -> list[ExportWarning]:
    return [ExportWarning(**{**each, "code": Code(each["code"])}) for each in warnings]


def encode(message: Any) -> bytes:
    """One message on a line of its own."""
    return b"\n" + MARK + json.dumps(message, default=asdict).encode() + b"\n"


def decode(line: bytes) -> Any:
    """The message on a line, or None."""
    return json.loads(line[len(MARK) :]) if line.startswith(MARK) and line[-1:] == b"\n" else None

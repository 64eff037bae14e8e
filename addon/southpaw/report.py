"""What an export tells its caller: progress while it runs, and warnings when it is done."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path
from typing import Literal

Progress = Callable[[float, str], None]
"""Takes the share that is done, 0 to 1, and the step's name. Raising from it cancels the export."""

SubjectKind = Literal["object", "material", "image", "world", "action", "library", "text", "scene"]


class Code(StrEnum):
    """Why something in the scene is not in the file, or not exactly."""

    MISSING_IMAGE = auto()
    MISSING_LIBRARY = auto()
    MISSING_UV = auto()
    MISSING_COLOR = auto()
    BLOCKED_SCRIPT = auto()
    INVALID_NUMBER = auto()
    PROCEDURAL_INPUT = auto()
    UNSUPPORTED_SHADER = auto()
    UNSUPPORTED_IMAGE = auto()
    UNSUPPORTED_GEOMETRY = auto()
    UNSUPPORTED_CAMERA = auto()
    UNSUPPORTED_LIGHT = auto()
    UNSUPPORTED_PROPERTY = auto()
    UNSUPPORTED_ANIMATION = auto()
    APPROXIMATE_SKIN = auto()
    APPROXIMATE_MORPH = auto()
    APPROXIMATE_CLIP = auto()
    MIRRORED_COLLIDER = auto()
    UNMATCHED_LOD = auto()


@dataclass(frozen=True)
class ExportWarning:
    """One loss. `subject` is the name of a `kind` of data-block, and `message` starts with it."""

    code: Code
    subject: str
    message: str
    kind: SubjectKind = "object"

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class WarningGroup:
    """Warnings that say the same of several subjects."""

    code: Code
    kind: SubjectKind
    text: str
    subjects: list[str]

    def __str__(self) -> str:
        more = f" and {len(self.subjects) - 3:,} more" if len(self.subjects) > 3 else ""
        return f"{', '.join(self.subjects[:3])}{more}: {self.text}"


def grouped(warnings: Iterable[ExportWarning]) -> list[WarningGroup]:
    """Joins the warnings that differ only in their subject, for people to read."""
    subjects: dict[tuple[Code, SubjectKind, str], list[str]] = {}
    for warning in warnings:
        text = warning.message.removeprefix(f"{warning.subject}: ")
        subjects.setdefault((warning.code, warning.kind, text), []).append(warning.subject)
    return [WarningGroup(*key, names) for key, names in subjects.items()]


class Warnings:
    """Collects an export's warnings in order, each once."""

    def __init__(self) -> None:
        self._seen: dict[ExportWarning, None] = {}

    def add(self, code: Code, subject: str, text: str, kind: SubjectKind = "object") -> None:
        """`text` says what was lost and what to do about it."""
        self._seen[ExportWarning(code, subject, f"{subject}: {text}", kind)] = None

    def __iter__(self) -> Iterator[ExportWarning]:
        return iter(self._seen)


@dataclass(frozen=True)
class Report:
    """A finished export."""

    path: Path
    size: int
    warnings: list[ExportWarning]
    texture_files: tuple[Path, ...] = ()
    """The files in `texture_dir` that the .paw refers to."""
    prefab_files: tuple[Path, ...] = ()
    """The files in `prefab_dir` that the .paw refers to, nested ones too."""

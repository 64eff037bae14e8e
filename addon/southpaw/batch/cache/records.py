"""What each .blend was last exported from and to, so that the next batch can skip it.

Files are compared by content. Their times only save reading those that nothing has touched.
"""

import hashlib
import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from ...errors import Error
from ...options import SPECS
from ...output import lies_within, replacing
from ...paths import PathLike, absolute
from ...report import ExportWarning
from ..plan import RECORDS, Entry, Request
from ..tasks import warnings_from_json
from .marks import Mark, Stamp, digest, stamp

_UNKNOWN = "unknown"
"""This stands for a digest that equals no other."""


@dataclass(frozen=True)
class Record:
    """Inputs are relative to the .blend and outputs to the root, unless they are absolute."""

    recipe: str
    inputs: dict[str, Mark]
    """The .blend itself comes first."""
    outputs: dict[str, Mark]
    shared: dict[str, Mark]
    warnings: list[ExportWarning]
    checks: list[str]


@cache
def southpaw_identity() -> str:
    """Returns a digest of the code, since the version stays the same from commit to commit."""
    code = hashlib.sha256()
    for path in sorted(Path(__file__).parents[2].rglob("*.py"), key=Path.as_posix):
        code.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return code.hexdigest()


class Records:
    """Keeps one small file for each source, so that no kill or second run can spoil the others."""

    def __init__(self, request: Request, blender: str) -> None:
        self._request = request
        # Blender takes its colour spaces from the file that this variable names.
        colors = os.environ.get("OCIO")
        self._blender = blender + (digest(colors) if colors else "")
        self._digests: dict[tuple[str, Stamp], str] = {}

    def current(self, entry: Entry) -> Record | None:
        """Returns the entry's record, if exporting again would change nothing."""
        old = None if self._request.force else self._read(entry)
        if not entry.root or not old or old.recipe != self.recipe(entry, bool(old.warnings)):
            return None
        if entry.source.name not in old.inputs or (
            self._request.verify and old.outputs and not old.checks
        ):
            return None
        new = replace(
            old,
            inputs=self._marks(absolute(entry.source).parent, old.inputs),
            outputs=self._marks(entry.root, old.outputs),
            shared=self._marks(entry.root, old.shared),
        )
        if _digests(new) != _digests(old):
            return None
        if new != old:
            self.write(entry, new)
        return new

    def recipe(self, entry: Entry, has_warnings: bool) -> str:
        """Returns a digest of everything but files that decides the entry's result."""
        request = self._request
        layers = [entry.defaults, request.options]
        if not request.collections:
            chosen = {**entry.defaults, **request.options}.items()
            layers = [{name: value for name, value in chosen if value != SPECS[name].default}]
        ignored = () if has_warnings else ("strict", "accept")  # They only judge warnings.
        options = [
            sorted(item for item in layer.items() if item[0] not in ignored) for layer in layers
        ]
        addons = [Path(path).name for path in request.addons]  # Their files are inputs.
        recipe = (southpaw_identity(), self._blender, options, bool(request.output), addons)
        return hashlib.sha256(repr(recipe).encode()).hexdigest()

    def mark(self, path: PathLike, earlier: Mark | None = None) -> Mark:
        """Marks a file as it is now. A missing one has an empty digest."""
        now = stamp(path)
        if earlier and earlier.stamp == now and earlier.digest != _UNKNOWN:
            return earlier
        if (key := (os.fspath(path), now)) not in self._digests:
            self._digests[key] = digest(path) if now else ""
        return Mark(self._digests[key], now)

    def mark_input(self, path: PathLike, started: int) -> Mark:
        """Marks a file as unknown if it has changed since `started`, which is in nanoseconds."""
        mark = self.mark(path)
        changed = any(started <= moment <= time.time_ns() for moment in stamp(path)[2:])
        return Mark(_UNKNOWN, ()) if changed else mark

    def write(self, entry: Entry, record: Record) -> None:
        """Writes a record if it can, since losing one only costs an export."""
        path = self._path(entry)
        if not lies_within(path.parent, [path.parents[1]]):  # Links can come with the assets.
            return
        with suppress(Error, OSError):
            path.unlink(missing_ok=True)
            with replacing(path) as file:
                file.write(json.dumps(record, default=asdict).encode())

    def _read(self, entry: Entry) -> Record | None:
        try:
            values = json.loads(self._path(entry).read_bytes())
            for group in ("inputs", "outputs", "shared"):
                marks = values[group].items()
                values[group] = {name: Mark(text, tuple(times)) for name, (text, times) in marks}
            values["warnings"] = warnings_from_json(values["warnings"])
            return Record(**values)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def _path(self, entry: Entry) -> Path:
        assert entry.root
        within = "/".join(entry.output.parts[len(entry.root.parts) :])
        name = hashlib.sha256(ascii((within, self._request.collections)).encode()).hexdigest()
        return entry.root / RECORDS / name[:32]

    def _marks(self, folder: Path, earlier: Mapping[str, Mark]) -> dict[str, Mark]:
        return {name: self.mark(absolute(folder / name), mark) for name, mark in earlier.items()}


def _digests(record: Record) -> list[str]:
    groups = record.inputs, record.outputs, record.shared
    return [mark.digest for group in groups for mark in group.values()]

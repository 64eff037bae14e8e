"""One pass over a batch's entries: skip, hand out, put in place, record."""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Protocol

from ..errors import Error, UsageError
from ..paths import absolute
from . import drafts
from .cache.marks import Mark, stamp
from .cache.records import Record, Records
from .plan import RECORDS, Entry, Request, refuse_clashes
from .results import FileReport
from .tasks import Outcome, Task


class Workers(Protocol):
    """A pool or a cluster."""

    def identity(self) -> str: ...
    def submit(self, task: Task) -> Future[Outcome]: ...
    def close(self) -> None: ...


class Run:
    """Workers only write drafts. All that replaces an output happens here."""

    def __init__(self, request: Request, entries: Sequence[Entry], workers: Workers) -> None:
        self._request, self._entries, self._workers = request, entries, workers
        self._records = Records(request, workers.identity() if entries[0].root else "")
        self._token = drafts.new_token()
        self._started = time.time_ns()
        self._folders = {entry.output.parent for entry in entries}
        self._folders |= {entry.root / RECORDS for entry in entries if entry.root}

    def reports(self) -> Iterator[FileReport]:
        """Does the work, and yields each file's report as it ends."""
        skipped, stale = [], []
        for entry in self._entries:
            if entry.root and (record := self._records.current(entry)):
                skipped.append(self._skipped(entry, entry.root, record))
            else:
                stale.append(entry)
        outcomes = self._outcomes(stale)
        if self._request.collections:
            # Only an open file tells where its exporters write, so all wait until all are known.
            ended = list(outcomes)
            writes = [(file.source, path) for file in skipped for path in file.outputs]
            writes += [(entry.source, Path(path)) for entry, each in ended for path in each.drafts]
            refuse_clashes(writes)
            outcomes = iter(ended)
        yield from skipped
        for entry, outcome in outcomes:
            yield self._finished(entry, outcome)

    def sweep(self) -> None:
        drafts.sweep(self._folders, self._token)

    def _outcomes(self, entries: list[Entry]) -> Iterator[tuple[Entry, Outcome]]:
        ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
        waiting = {}
        # The largest go first, so that none of them keeps one worker busy after the others end.
        entries = sorted(entries, key=lambda entry: stamp(entry.source), reverse=True)
        for number, entry in enumerate(entries):
            future = self._workers.submit(self._task(entry, number))
            waiting[future] = entry
            future.add_done_callback(ended.put)
        while waiting:
            with suppress(Empty):  # Windows does not interrupt a wait that has no end.
                future = ended.get(timeout=0.2)
                outcome = future.result()
                written = (*outcome.drafts, *outcome.textures)
                self._folders |= {Path(each).parent for each in written}
                yield waiting.pop(future), outcome

    def _task(self, entry: Entry, number: int) -> Task:
        request = self._request
        defaults, options = dict(entry.defaults), dict(request.options)
        # Warnings are judged here, so that a skipped file and a fresh one fare alike.
        defaults.pop("strict", None)
        if "strict" in options:
            options["strict"] = False
        return Task(
            str(absolute(entry.source)),
            str(absolute(entry.output)),
            drafts.draft_name(self._token, number),
            defaults,
            options,
            request.verify,
            request.collections,
            confined=bool(request.output),
        )

    def _skipped(self, entry: Entry, root: Path, record: Record) -> FileReport:
        file = FileReport(
            entry.source,
            "skipped",
            [root / name for name in record.outputs],
            [root / name for name in record.textures],
            _with_config(entry, [absolute(entry.source.parent / name) for name in record.inputs]),
            record.warnings,
            record.checks if self._request.verify else [],
        )
        self._folders |= {path.parent for path in file.texture_files}
        return self._judged(entry, file)

    def _finished(self, entry: Entry, outcome: Outcome) -> FileReport:
        if outcome.bad_usage and not entry.root:
            raise UsageError(f"{entry.source}: {outcome.error}")
        file = FileReport(
            entry.source,
            "exported",
            [_spelt(entry, path) for path in outcome.drafts],
            [_spelt(entry, path) for path in dict.fromkeys(outcome.textures)],
            _with_config(entry, list(map(Path, outcome.inputs))),
            outcome.warnings,
            outcome.checks,
            seconds=outcome.seconds,
        )
        file = _failed(file, outcome.error) if outcome.error else self._judged(entry, file)
        if file.error:
            return file
        # Marked before it is in place, where a second run could put a file of its own.
        marks = [self._records.mark(draft) for draft in outcome.drafts.values() if entry.root]
        try:
            for draft, output in zip(outcome.drafts.values(), file.outputs, strict=True):
                drafts.put_in_place(draft, output)
        except Error as error:
            return _failed(file, str(error))
        if entry.root and outcome.inputs_complete:
            self._record(entry, entry.root, outcome, marks)
        return file

    def _record(self, entry: Entry, root: Path, outcome: Outcome, marks: list[Mark]) -> None:
        records, started = self._records, self._started
        outputs = zip(outcome.drafts, marks, strict=True)
        record = Record(
            records.recipe(entry),
            records.mark_input(entry.source, started),
            {name: records.mark_input(path, started) for path, name in outcome.inputs.items()},
            {_relative(path, root): _renamed(mark, path) for path, mark in outputs},
            {_relative(path, root): records.mark(path) for path in outcome.textures},
            outcome.warnings,
            outcome.checks,
        )
        records.write(entry, record)

    def _judged(self, entry: Entry, file: FileReport) -> FileReport:
        if file.warnings and {**entry.defaults, **self._request.options}.get("strict"):
            return _failed(file, "A strict export allows no warnings.")
        return file


def _failed(file: FileReport, error: str) -> FileReport:
    return replace(file, status="failed", outputs=[], texture_files=[], error=error)


def _with_config(entry: Entry, inputs: list[Path]) -> list[Path]:
    return [*inputs, entry.config] if entry.config else inputs


def _renamed(mark: Mark, path: str) -> Mark:
    """Renaming changes only the last part of a stamp."""
    now = stamp(path)
    return Mark(mark.digest, now) if now[:-1] == mark.stamp[:-1] else mark


def _relative(path: str, root: Path) -> str:
    """With forward slashes; absolute where Windows has the two on different drives."""
    with suppress(ValueError):
        path = os.path.relpath(path, root)
    return path.replace(os.sep, "/")


def _spelt(entry: Entry, path: str) -> Path:
    """A worker's absolute path, starting as the caller's did. Make compares the text."""
    root = entry.root or entry.output.parent
    return root / _relative(path, root)

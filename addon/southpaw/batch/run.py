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
from ..output import Drafts, destination, images_and_prefabs, new_token
from ..paths import absolute
from . import leftovers
from .cache.marks import Mark, stamp
from .cache.records import Record, Records
from .plan import RECORDS, Entry, Request, refuse_clashes
from .results import FileReport
from .tasks import Outcome, Task
from .trust import shared_folders


class Workers(Protocol):
    """Tasks go to a pool on this machine, or to a cluster."""

    def identity(self) -> str: ...
    def submit(self, task: Task) -> Future[Outcome]: ...
    def close(self) -> None: ...


class Run:
    """Runs one batch. Workers only write drafts, and all that replaces an output happens here."""

    def __init__(self, request: Request, entries: Sequence[Entry], workers: Workers) -> None:
        self._request, self._entries, self._workers = request, entries, workers
        self._records = Records(request, workers.identity() if entries[0].root else "")
        self._token = new_token()
        self._started = time.time_ns()
        self._drafts: list[Drafts] = []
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
            for entry, outcome in ended:
                writes += [(entry.source, Path(path)) for path in outcome.drafts.named]
            refuse_clashes(writes)
            outcomes = iter(ended)
        yield from skipped
        for entry, outcome in outcomes:
            yield self._finished(entry, outcome)

    def sweep(self) -> None:
        """Removes every draft that was not put in place."""
        leftovers.sweep(self._folders, self._token)
        for drafts in reversed(self._drafts):
            drafts.discard()

    def _outcomes(self, entries: list[Entry]) -> Iterator[tuple[Entry, Outcome]]:
        ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
        waiting = {}
        # The largest go first, so that none of them keeps one worker busy after the others end.
        for entry in sorted(entries, key=lambda entry: stamp(entry.source), reverse=True):
            with suppress(Error):  # The worker reports an impossible folder.
                options = {**entry.defaults, **self._request.options}
                self._folders.update(shared_folders(options, entry.output).values())
            future = self._workers.submit(self._task(entry))
            waiting[future] = entry
            future.add_done_callback(ended.put)
        while waiting:
            with suppress(Empty):  # Windows does not interrupt a wait that has no end.
                future = ended.get(timeout=0.2)
                outcome = future.result()
                self._drafts.append(outcome.drafts)
                self._folders |= {Path(path).parent for path in outcome.drafts.unfinished}
                yield waiting.pop(future), outcome

    def _task(self, entry: Entry) -> Task:
        request = self._request
        return Task(
            source=str(absolute(entry.source)),
            output=str(absolute(entry.output)),
            token=self._token,
            defaults=entry.defaults,
            options=dict(request.options),
            allowed_folders=list(map(str, entry.allowed_folders)),
            trusted_defaults=bool(request.config),
            named_output=bool(request.output),
            verify=request.verify,
            collections=request.collections,
            addons=request.addons,
        )

    def _skipped(self, entry: Entry, root: Path, record: Record) -> FileReport:
        shared = [root / name for name in record.shared]
        self._folders |= {path.parent for path in shared}
        images, prefabs = images_and_prefabs(shared)
        inputs = [absolute(entry.source.parent / name) for name in record.inputs][1:]
        return FileReport(
            source=entry.source,
            status="skipped",
            outputs=[root / name for name in record.outputs],
            texture_files=images,
            prefab_files=prefabs,
            inputs=_with_config(entry, inputs),
            warnings=record.warnings,
            checks=record.checks if self._request.verify else [],
        )

    def _finished(self, entry: Entry, outcome: Outcome) -> FileReport:
        if outcome.bad_usage and not entry.root:
            raise UsageError(f"{entry.source}: {outcome.error}")
        failed = FileReport(
            source=entry.source,
            status="failed",
            inputs=_with_config(entry, list(map(Path, outcome.inputs))),
            warnings=outcome.warnings,
            checks=outcome.checks,
            error=outcome.error,
            seconds=outcome.seconds,
        )
        if outcome.error:
            return failed
        try:
            self._publish(entry, outcome)
        except Error as error:
            return replace(failed, error=str(error))
        images, prefabs = images_and_prefabs(
            _as_spelt(entry, path) for path in outcome.drafts.shared
        )
        return replace(
            failed,
            status="exported",
            outputs=[_as_spelt(entry, path) for path in outcome.drafts.named],
            texture_files=images,
            prefab_files=prefabs,
        )

    def _publish(self, entry: Entry, outcome: Outcome) -> None:
        """Puts a task's drafts in place, and records what they were made from."""
        records, drafts, root = self._records, outcome.drafts, entry.root
        if not (root and outcome.inputs_complete):
            drafts.publish()
            return
        # An output is marked before it is in place, where a second run could put its own file.
        marks = {
            path: records.mark(drafts.unfinished.get(destination(path), path))
            for path in drafts.named
        }
        drafts.publish()
        inputs = {str(entry.source): entry.source.name, **outcome.inputs}
        record = Record(
            recipe=records.recipe(entry, bool(outcome.warnings)),
            inputs={name: records.mark_input(path, self._started) for path, name in inputs.items()},
            outputs={_relative(path, root): _renamed(mark, path) for path, mark in marks.items()},
            shared={_relative(path, root): records.mark(path) for path in drafts.shared},
            warnings=outcome.warnings,
            checks=outcome.checks,
        )
        records.write(entry, record)


def _with_config(entry: Entry, inputs: list[Path]) -> list[Path]:
    return [*inputs, entry.config] if entry.config else inputs


def _renamed(mark: Mark, path: str) -> Mark:
    """Returns a draft's mark for its final path, if only the time of any change differs."""
    now = stamp(path)
    return Mark(mark.digest, now) if now[:-1] == mark.stamp[:-1] else mark


def _relative(path: str, root: Path) -> str:
    """Uses forward slashes, and stays absolute where Windows has the two on different drives."""
    with suppress(ValueError):
        real_root = os.path.realpath(root)  # The paths of shared files are real paths.
        path = os.path.relpath(path, real_root if Path(path).is_relative_to(real_root) else root)
    return path.replace(os.sep, "/")


def _as_spelt(entry: Entry, path: str) -> Path:
    """Makes a worker's absolute path start as the caller's did, since Make compares the text."""
    root = entry.root or entry.output.parent
    return root / _relative(path, root)

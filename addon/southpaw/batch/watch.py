"""Exporting again on every save."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import Error
from .api import run_batch
from .cache.marks import Stamp, stamp
from .plan import Entry, Request, plan
from .results import BatchProgress, BatchReport, FileReport
from .run import Workers

_SECONDS_BETWEEN_LOOKS = 0.3


@dataclass(frozen=True)
class _State:
    """All that a save can change about an entry."""

    entry: Entry
    stamps: dict[Path, Stamp]


class Watch:
    """Polls, which works on network folders too, and keeps the workers warm between saves."""

    def __init__(self, request: Request, workers: Workers, progress: BatchProgress) -> None:
        self.files: dict[Path, FileReport] = {}
        """The latest report of each source."""
        self._request, self._workers, self._progress = request, workers, progress
        self._exported: dict[Path, _State] = {}

    def batches(self, complain: Callable[[str], None]) -> Iterator[BatchReport]:
        """Yields batches for ever. A file that failed waits for its next change."""
        before = {entry.source: self._state(entry) for entry in plan(self._request)}
        complaint = ""
        while True:
            try:
                now = {entry.source: self._state(entry) for entry in plan(self._request)}
                # What still changes from one look to the next is still being written.
                due = [
                    state
                    for source, state in now.items()
                    if state == before.get(source) and state != self._exported.get(source)
                ]
                before, complaint = now, ""
            except Error as error:  # Such as a half-edited southpaw.toml.
                if str(error) != complaint:
                    complain(complaint := str(error))
                due = []
            if due:
                self.files = {source: file for source, file in self.files.items() if source in now}
                if self._request.collections:  # A new exporter may clash with any file's.
                    written = [now[source] for source, file in self.files.items() if file.outputs]
                    due += [state for state in written if state not in due]
                yield self._export(due)
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _state(self, entry: Entry) -> _State:
        file = self.files.get(entry.source)
        paths = [entry.source, *(file.inputs if file else ())]
        return _State(entry, {path: stamp(path) for path in paths})

    def _export(self, due: list[_State]) -> BatchReport:
        entries = [state.entry for state in due]
        report = run_batch(self._request, entries, self._workers, self._progress)
        self._request = replace(self._request, force=False)
        for state, file in zip(due, report.files, strict=True):
            self.files[file.source] = file
            # The stamps from before the export make a save during it count as a change.
            after = self._state(state.entry).stamps
            stamps = {path: state.stamps.get(path, now) for path, now in after.items()}
            self._exported[file.source] = _State(state.entry, stamps)
        return report

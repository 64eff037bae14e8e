"""What a batch prints: plain lines in a log, and a progress bar under them on a terminal."""

import re
import shutil
import sys
from typing import TextIO

from ..batch.results import BatchReport, FileReport
from ..report import grouped

_BAR = 24


def printable(text: str) -> str:
    """Escapes control characters, so that no name can steer a terminal or forge a log's line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def in_units(size: float) -> str:
    """Writes a number of bytes in a fitting unit."""
    for unit in ("B", "kB", "MB"):
        if size < 999.95:
            return f"{size:.{0 if unit == 'B' else 1}f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


class Console:
    """Results go to standard output; warnings, errors and the bar to standard error."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._drawn = 0

    def file(self, file: FileReport, done: int, total: int) -> None:
        for group in grouped(file.warnings):
            self._line(f"{file.source}: warning: {group} [{group.code}]", sys.stderr)
        if file.error:
            self._line(f"{file.source}: error: {file.error}", sys.stderr)
        elif file.status == "exported":
            outputs = ", ".join(map(str, file.outputs)) or "nothing: it has no Southpaw exporter"
            count = f"[{done}/{total}] " if total > 1 and not self._terminal else ""
            self.say(f"{count}{file.source} -> {outputs} ({file.seconds:.2f} s)")
            for check in file.checks:
                self.say(f"  {check}")
        self.bar(done, total)

    def bar(self, done: int, total: int) -> None:
        if self._terminal:
            bar = f"[{'#' * (_BAR * done // total):-<{_BAR}}] {done}/{total}"
            self._draw(bar[: shutil.get_terminal_size().columns - 1])

    def summary(self, report: BatchReport) -> None:
        self.say(
            f"{len(report.exported):,} exported, {len(report.skipped):,} up to date, "
            f"{len(report.failed):,} failed, {counted(len(report.warnings), 'warning')} "
            f"in {report.seconds:.1f} s"
        )
        for file in report.failed:
            self.say(f"  failed: {file.source}")

    def say(self, text: str) -> None:
        self._line(text, sys.stdout)

    def error(self, text: str) -> None:
        self._line(f"southpaw: error: {text}", sys.stderr)

    def clear(self) -> None:
        if self._drawn:
            self._draw("")

    def _line(self, text: str, stream: TextIO) -> None:
        self.clear()
        print(printable(text), file=stream, flush=True)

    def _draw(self, bar: str) -> None:
        # Spaces, since older Windows consoles print escape codes as they are.
        print(f"\r{bar:<{self._drawn}}\r", end="", file=sys.stderr, flush=True)
        self._drawn = len(bar)

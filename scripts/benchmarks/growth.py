"""The sections that time Southpaw alone: as scenes grow, and through each of its interfaces."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from . import catalog
from .results import Result, amount, heading, row, share
from .runner import ENVIRONMENT, Runner

_LIMIT = 12
"""The most that ten times the work may cost."""


def scaling(runner: Runner) -> Iterator[str]:
    """Ten times the work"""
    yield heading("Scene", "A tenth", "Whole", "Growth", "Memory, a tenth", "Whole", "Growth")
    for case in runner.cases(catalog.SCALED):
        tenth = runner.measure(runner.blend(case, runner.count(case) // 10), "southpaw", {})
        whole = runner.measure(runner.blend(case), "southpaw", {})
        yield _growth_row(runner.title(case), tenth, whole)
    for case in runner.cases([catalog.PROP]):
        count = max(round(500 * runner.size), 10)
        tenth, whole = (_batch(runner, runner.blend(case), files) for files in (count // 10, count))
        yield _growth_row(f"{count} files on the command line", tenth, whole)


def _growth_row(title: str, tenth: Result, whole: Result) -> str:
    seconds = share(whole.seconds, tenth.seconds, _LIMIT)
    memory = amount(tenth.memory), amount(whole.memory), share(whole.memory, tenth.memory, _LIMIT)
    return row(title, tenth, whole, seconds, *memory)


def interfaces(runner: Runner) -> Iterator[str]:
    """The three interfaces"""
    yield heading("Scene", "Python", "Operator", "Command line, with starting Blender and opening")
    for case in runner.cases(catalog.INTERFACES):
        blend = runner.blend(case)
        inside = [runner.measure(blend, name, case.options) for name in ("southpaw", "operator")]
        with TemporaryDirectory(dir=runner.folder) as scratch:
            yield row(runner.title(case), *inside, _command(blend, Path(scratch, "scene.paw")))


def _batch(runner: Runner, blend: Path, count: int) -> Result:
    with TemporaryDirectory(dir=runner.folder) as scratch:
        (assets := Path(scratch, "assets")).mkdir()
        for index in range(count):
            shutil.copyfile(blend, assets / f"{index}.blend")
        return _command(assets, Path(scratch, "build"))


def _command(source: Path, output: Path) -> Result:
    command = [sys.executable, "-m", "southpaw", "export", str(source), "-o", str(output)]
    environment = ENVIRONMENT | {"SOUTHPAW_CACHE": str(output.parent / "cache")}
    start = time.perf_counter()
    if subprocess.run(command, env=environment, capture_output=True).returncode:
        return Result(note="failed")
    return Result(time.perf_counter() - start)

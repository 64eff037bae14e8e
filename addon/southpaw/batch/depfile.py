"""The rules that tell Make, Ninja and CMake what each output depends on."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..output import replacing
from ..paths import shown
from .cache.marks import members
from .results import FileReport


def write_depfile(path: Path, files: Iterable[FileReport]) -> None:
    rules, others = [], {}
    for file in files:
        paths = [Path(each) for path in file.inputs for each in members(path)]
        inputs = [_escaped(each if file.source.is_absolute() else shown(each)) for each in paths]
        needs = " \\\n  ".join([_escaped(file.source), *inputs])
        rules += [f"{_escaped(output)}: {needs}\n" for output in file.outputs]
        others.update(dict.fromkeys(inputs))
        if file.status == "skipped":
            _catch_up(file.outputs, [file.source, *paths])
    # Without an empty rule, Make stops at a file that is missing or was deleted.
    rules += [f"{each}:\n" for each in others]
    with replacing(path) as depfile:
        depfile.write(os.fsencode("".join(rules)))


def _escaped(path: Path) -> str:
    return re.sub(r"[ #]|:(?!/)", r"\\\g<0>", path.as_posix()).replace("$", "$$")


def _catch_up(outputs: list[Path], inputs: list[Path]) -> None:
    """Build tools go by time, and would ask for ever for an output that is older than an input."""
    newest = max(each.stat().st_mtime_ns for each in inputs if each.exists())
    for output in outputs:
        with suppress(OSError):
            if output.stat().st_mtime_ns < newest:
                os.utime(output)

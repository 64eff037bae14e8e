"""The rules that tell Make, Ninja and CMake what each output depends on.

The names come from .blend files, and Make runs code that it finds in a depfile. So a name is only
written if all three tools read it as that name.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..output import replacing
from ..paths import shown
from .cache.marks import members, stamp
from .results import FileReport

_ALWAYS = "southpaw-always-rebuild"
"""This file never exists. It takes the place of a name that cannot be written."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_SYNTAX = re.compile(
    r"""
    ["%&'*;<=>?\[\\^`|]  # One of the tools has no escape for these.
    | \$[({]             # Make's built-in rules would hand this to a shell.
    | ^~ | ^\.[^/]*$     # Make knows a home folder, and targets such as .IGNORE.
    | [ ):]$             # Make knows members of archives, and drops a space at the end.
    """,
    re.VERBOSE,
)


def write_depfile(path: Path, files: Iterable[FileReport]) -> None:
    rules: list[str] = []
    others: dict[str, None] = {}
    for file in files:
        paths = [Path(member) for pattern in file.inputs for member in members(pattern)]
        if not file.source.is_absolute():
            paths = list(map(shown, paths))
        paths += file.texture_files + file.prefab_files  # The rule brings back a deleted one.
        source, inputs = _prerequisite(file.source), dict.fromkeys(map(_prerequisite, paths))
        needs = " \\\n  ".join([source, *inputs])
        rules += [f"{_target(output)}: {needs}\n" for output in file.outputs]
        others |= (inputs | {source: None}) if source == _ALWAYS else inputs
        if file.status == "skipped":
            _touch_older_outputs(file.outputs, [file.source, *paths])
    # Without an empty rule, Make stops at a file that is missing or was deleted.
    rules += [f"{name}:\n" for name in others]
    with replacing(path) as depfile:
        depfile.write(os.fsencode("".join(rules)))


def _prerequisite(path: Path) -> str:
    text = path.as_posix()
    return _ALWAYS if _CONTROL.search(text) or _SYNTAX.search(text) else _escaped(path)


def _target(path: Path) -> str:
    """Escapes a name for Make. Ninja runs the rule again when it does not find its output here."""
    if _CONTROL.search(path.as_posix()) or "\\" in path.as_posix():
        return f"{_ALWAYS}-output"
    text = re.sub(r"[%*?\[]", r"\\\g<0>", _escaped(path))
    # Make looks for these two before it reads escapes, but not inside the call of a function.
    return text.replace("=", "$(strip =)").replace(";", r"$(strip \;)")


def _escaped(path: Path) -> str:
    """Escapes spaces, `#`, `$`, and every colon but that of a drive on Windows."""
    drive = path.drive if path.drive.endswith(":") else ""
    text = path.as_posix().removeprefix(drive)
    return drive + re.sub(r"[ #:]", r"\\\g<0>", text).replace("$", "$$")


def _touch_older_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    """Build tools go by time, and would ask for ever for an output that is older than an input."""
    newest = max((path.stat().st_mtime_ns for path in inputs if stamp(path)), default=0)
    for output in outputs:
        with suppress(OSError):
            if output.stat().st_mtime_ns < newest:
                os.utime(output)

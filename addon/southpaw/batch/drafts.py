"""Exports that are written but not yet in place, and those that a killed run left behind."""

import os
import re
import secrets
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import Error
from ..output import UNFINISHED, cannot_write, inherit_permissions

_OWNER = re.compile(re.escape(UNFINISHED).replace(r"\{\}", r"(\d{1,9})-[0-9a-f]+"))


def new_token() -> str:
    """What the names of one batch's drafts have in common."""
    return f"{os.getpid()}-{secrets.token_hex(4)}"


def draft_name(token: str, task: int) -> str:
    """A file name with a place for the number of the task's output."""
    return UNFINISHED.format(f"{token}{task:08x}{{}}")


def put_in_place(draft: str, output: Path) -> None:
    """Replaces the output, or what it links to, in one step."""
    final = Path(os.path.realpath(output))
    try:
        # Such a link can come with somebody else's assets.
        if final.suffix.lower() != output.suffix.lower():
            raise Error(f"Cannot write {output}: it is a link to {final}, another kind of file.")
        inherit_permissions(Path(draft), final, output)
        Path(draft).replace(final)
    except OSError as error:
        raise cannot_write(output, error) from error


def sweep(folders: Iterable[Path], token: str) -> None:
    """Removes the unfinished files of this batch and of processes that have ended."""
    for folder in folders:
        for path in folder.glob(UNFINISHED.format("*")):
            owner = _OWNER.fullmatch(path.name)
            if owner and (token in path.name or not _is_running(int(owner[1]))):
                with suppress(OSError):
                    path.unlink()


def _is_running(pid: int) -> bool:
    try:
        if sys.platform == "win32":  # There, os.kill would do what it says.
            import _winapi

            _winapi.CloseHandle(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid))
        else:
            os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True

"""Removes the drafts that a crashed worker or a killed run left behind."""

import glob
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..output import UNFINISHED

_OWNER = re.compile(re.escape(UNFINISHED).replace(r"\{\}", r"(\d{1,9})-[0-9a-f]+"))


def sweep(folders: Iterable[Path], token: str) -> None:
    """Removes the drafts of the batch with this token, and of processes that have ended."""
    for folder in folders:
        for name in glob.glob(UNFINISHED.format("*"), root_dir=folder):  # noqa: PTH207
            owner = _OWNER.fullmatch(name)
            if owner and (token in name or not _is_running(int(owner[1]))):
                with suppress(OSError):
                    (folder / name).unlink()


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

"""Tells whether a file has changed. A `*` in a path stands for all the files that fit it."""

import glob
import hashlib
import os
import stat
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

from ...paths import PathLike

if sys.platform == "win32":
    from .windows import change_time, open_shared

Stamp = tuple[int, ...]
"""A stamp holds size, inode, and the times of writing and of any change. No file has ()."""


class Mark(NamedTuple):
    """A file's content at one moment."""

    digest: str
    stamp: Stamp


def members(path: PathLike) -> list[str]:
    """Lists the files that a path stands for. A path without a `*` need not exist."""
    text = os.fspath(path)
    if "*" not in text:
        return [text]
    return sorted(glob.iglob(glob.escape(text).replace("[*]", "*")))  # noqa: PTH207


def stamp(path: PathLike) -> Stamp:
    """Returns a stamp. Several files get their total size, a checksum and their latest times."""
    if "*" not in os.fspath(path):
        return _stamp(path)
    stamps = {member: found for member in members(path) if (found := _stamp(member))}
    if not stamps:
        return ()
    sizes, _, written, changed = zip(*stamps.values(), strict=True)
    return sum(sizes), zlib.crc32(ascii(stamps).encode()), max(written), max(changed)


def digest(path: PathLike) -> str:
    """Hashes a file's bytes, or the names and bytes of several files."""
    if "*" not in os.fspath(path):
        return _digest(path)
    files = [(Path(member).name, _digest(member)) for member in members(path) if _stamp(member)]
    return hashlib.sha256(ascii(files).encode()).hexdigest()


def _stamp(path: PathLike) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return ()
    if not stat.S_ISREG(status.st_mode):
        return ()
    changed = status.st_ctime_ns
    if sys.platform == "win32":
        changed = change_time(path)
    return status.st_size, status.st_ino, status.st_mtime_ns, changed


def _digest(path: PathLike) -> str:
    opener = None
    if sys.platform == "win32":
        opener = open_shared
    try:
        with open(path, "rb", opener=opener) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"

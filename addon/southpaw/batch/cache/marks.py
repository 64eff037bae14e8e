"""Telling whether a file has changed. A `*` in a path stands for all the files that fit it."""

import glob
import hashlib
import os
import stat
import zlib
from dataclasses import dataclass
from pathlib import Path

from ...paths import PathLike

Stamp = tuple[int, ...]
"""Size, inode, and the times of writing and of any change. Empty if there is no such file."""


@dataclass(frozen=True)
class Mark:
    """A file's content at one moment."""

    digest: str
    stamp: Stamp


def members(path: PathLike) -> list[str]:
    """The files that a path stands for. One without a `*` need not exist."""
    text = os.fspath(path)
    if "*" not in text:
        return [text]
    return sorted(glob.iglob(glob.escape(text).replace("[*]", "*")))  # noqa: PTH207


def stamp(path: PathLike) -> Stamp:
    """Of several files: their total size, a checksum of their stamps, and their latest times."""
    if "*" not in os.fspath(path):
        return _stamp(path)
    stamps = {each: found for each in members(path) if (found := _stamp(each))}
    if not stamps:
        return ()
    sizes, _, written, changed = zip(*stamps.values(), strict=True)
    return sum(sizes), zlib.crc32(ascii(stamps).encode()), max(written), max(changed)


def digest(path: PathLike) -> str:
    """Of a file's bytes, or of the names and bytes of several."""
    if "*" not in os.fspath(path):
        return _digest(path)
    files = [(Path(each).name, _digest(each)) for each in members(path) if _stamp(each)]
    return hashlib.sha256(ascii(files).encode()).hexdigest()


def _stamp(path: PathLike) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return ()
    regular = stat.S_ISREG(status.st_mode)
    return (
        (status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns) if regular else ()
    )


def _digest(path: PathLike) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"

"""Keeps compressed and baked texels for later exports by the same user. It is never needed."""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from .errors import Error
from .output import UNFINISHED, replacing

LIMIT = 4 << 30
"""Bytes in one cache. Beyond this, the entries that were used longest ago are removed."""
_CHECKSUM = hashlib.sha256().digest_size


def cache_folder() -> Path:
    if chosen := os.environ.get("SOUTHPAW_CACHE"):
        return Path(chosen).expanduser()
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        base = "~/Library/Caches"
    else:
        base = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(base).expanduser() / "southpaw"


def digest(*parts: object) -> str:
    """Makes a key from arrays, and from other values whose `repr` says all about them."""
    key = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            key.update(repr((part.shape, part.dtype.str)).encode() + part.tobytes())
        else:
            key.update(repr((part,)).encode())
    return key.hexdigest()


class Cache:
    """Entries appear whole and carry a checksum, so other processes and damage do no harm."""

    def __init__(self, name: str) -> None:
        self._folder = cache_folder() / name
        self._grown = False

    def get(self, key: str) -> bytes | None:
        path = self._folder / f"{key}.blocks"
        try:
            with path.open("rb") as file:
                checksum, data = file.read(_CHECKSUM), file.read()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)
        return data if checksum == _checksum(key, data) else None

    def put(self, key: str, data: bytes) -> None:
        with suppress(Error), replacing(self._folder / f"{key}.blocks") as file:
            file.writelines((_checksum(key, data), data))
        self._grown = True

    def trim(self) -> None:
        if not self._grown:
            return
        entries = []
        # A process that was killed leaves its unfinished entry behind.
        for path in (*self._folder.glob("*.blocks"), *self._folder.glob(UNFINISHED.format("*"))):
            with suppress(OSError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            if (total := total + size) > LIMIT:
                with suppress(OSError):
                    path.unlink()


def _checksum(key: str, data: bytes) -> bytes:
    checksum = hashlib.sha256(key.encode())
    checksum.update(data)
    return checksum.digest()

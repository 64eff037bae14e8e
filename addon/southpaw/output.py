"""Writing a file whole or not at all."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import Error

UNFINISHED = ".southpaw-{}.tmp"
"""The name of a file while it is written, around the writer's process id and a random token."""


class Draft:
    """A new file for `path`, under a temporary name until it is put in place."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._final = Path(os.path.realpath(path)) if os.path.islink(path) else path
        self._folder = os.path.dirname(self._final) or os.curdir
        token = f"{os.getpid()}-{os.urandom(4).hex()}"
        self._unfinished = os.path.join(self._folder, UNFINISHED.format(token))

    @contextmanager
    def writing(self, then_place: bool = False) -> Iterator[BinaryIO]:
        """The open file, which is discarded if the block fails."""
        try:
            if not os.path.isdir(self._folder):
                os.makedirs(self._folder, exist_ok=True)
            with open(self._unfinished, "xb", buffering=1 << 16) as file:
                inherit_permissions(self._unfinished, self._final, self._path)
                yield file
            if then_place:
                self.put_in_place()
        except BaseException as failure:
            self.discard()
            if isinstance(failure, OSError):
                raise cannot_write(self._path, failure) from failure
            raise

    def put_in_place(self) -> None:
        try:
            os.replace(self._unfinished, self._final)
        except OSError as error:
            raise cannot_write(self._path, error) from error

    def discard(self) -> None:
        with suppress(OSError):
            os.unlink(self._unfinished)


def replacing(path: Path) -> AbstractContextManager[BinaryIO]:
    """A new file that takes the place of `path` only if the block ends without an exception."""
    return Draft(path).writing(then_place=True)


def cannot_write(path: Path, error: OSError) -> Error:
    """Windows says only that access is denied when a running engine holds the earlier file."""
    held = sys.platform == "win32" and isinstance(error, PermissionError)
    hint = " Close any program that has it open." if held else ""
    return Error(f"Cannot write {path}: {error.strerror or error}.{hint}")


def inherit_permissions(new: str | Path, old: Path, name: Path) -> None:
    """Gives `new` the permissions of `old`, or refuses to replace that. Errors call it `name`."""
    try:
        mode = old.stat().st_mode
    except FileNotFoundError:
        return
    if not stat.S_ISREG(mode):
        raise Error(f"Cannot write {name}: it is not a regular file.")
    if not mode & 0o222:  # As version control leaves a file that is not checked out.
        raise Error(f"Cannot write {name}: it is read-only.")
    with suppress(OSError):  # Some file systems have no permissions.
        os.chmod(new, stat.S_IMODE(mode))

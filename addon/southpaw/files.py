"""Writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import Error

UNFINISHED = ".southpaw-{}.tmp"
"""The name of a file while it is written, around the writer's process id and a random token."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only if the block ends without an exception."""
    final = Path(os.path.realpath(path)) if path.is_symlink() else path
    folder = os.path.dirname(final) or os.curdir
    unfinished = os.path.join(folder, UNFINISHED.format(f"{os.getpid()}-{os.urandom(4).hex()}"))
    try:
        if not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        try:
            with open(unfinished, "xb", buffering=1 << 16) as file:
                inherit_permissions(unfinished, final, path)
                yield file
            os.replace(unfinished, final)
        except BaseException:
            with suppress(OSError):
                os.unlink(unfinished)
            raise
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror or error}.") from error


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

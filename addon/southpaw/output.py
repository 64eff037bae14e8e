"""Every rule about where and when a file may be written. It is written whole or not at all."""

import hashlib
import os
import re
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self

from .errors import Error, UsageError
from .options import Options, matches
from .paths import PathLike, shared_folder
from .report import ExportWarning, grouped

UNFINISHED = ".southpaw-{}.tmp"
"""The name of a draft. The place holds its owner's process id, a dash and random digits."""

_LONGEST_STEM = 40
_SECONDS_TO_WAIT = 2.0
"""How long Windows may refuse to replace a file, as it does while an engine reloads that."""


def destination(path: PathLike) -> str:
    """Returns the file that writing to `path` really replaces. Every output is checked here."""
    real = os.path.realpath(path)
    suffix = os.path.splitext(real)[1].lower()
    if os.path.islink(path) and suffix != os.path.splitext(path)[1].lower():
        raise Error(f"Cannot write {path}: it is a link to {real}, another kind of file.")
    if re.fullmatch(r"\.blend\d*", suffix):
        raise UsageError(f"Cannot write {path}: that is the name of a Blender file.")
    with _as_write_error(path), suppress(FileNotFoundError):
        mode = os.stat(real).st_mode
        if not stat.S_ISREG(mode):
            raise Error(f"Cannot write {path}: it is not a regular file.")
        if not mode & 0o222:  # Version control leaves a file so until it is checked out.
            raise Error(f"Cannot write {path}: it is read-only.")
    return real


def lies_within(path: PathLike, folders: Iterable[PathLike]) -> bool:
    """Tells whether a path is in one of these folders, once every link has been followed."""
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(os.path.realpath(folder)) for folder in folders)


def check_strict(options: Options, warnings: Iterable[ExportWarning]) -> None:
    """Fails a strict export that has a warning which `accept` does not name."""
    refused = (
        warning
        for warning in warnings
        if not matches(options.accept, f"{warning.code}:{warning.subject}")
        and not matches(options.accept, warning.code)
    )
    if options.strict and (groups := grouped(refused)):
        raise Error("A strict export allows no warnings. " + " ".join(map(str, groups)))


def new_token() -> str:
    """Returns what the names of one owner's drafts have in common."""
    return f"{os.getpid()}-{os.urandom(4).hex()}"


@dataclass
class Drafts:
    """Files that keep temporary names until all of them are finished.

    A `with` block puts them in place at its end, or discards them if it fails. The fields are plain
    values, so that a worker can write the drafts and its batch can put them in place.
    """

    token: str = field(default_factory=new_token)
    named: list[str] = field(default_factory=list)
    """The files whose names the user chose."""
    shared: list[str] = field(default_factory=list)
    """The files that are named after their content, including those that exist already."""
    unfinished: dict[str, str] = field(default_factory=dict)
    """The draft of each file, by the file's real path."""
    new_folders: list[str] = field(default_factory=list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> None:
        if failure:
            self.discard()
        else:
            self.publish()

    @contextmanager
    def writing(self, path: Path) -> Iterator[BinaryIO]:
        """Opens the draft of a file."""
        self.named.append(str(path))
        with self._opened(path) as file:
            yield file

    def share(self, paw: Path, folder: str, name: str, suffix: str, data: bytes) -> str:
        """Writes a file into a shared folder unless it is there, and returns its path from `paw`.

        `folder` is the value of an option such as `texture_dir`.
        """
        stem = re.sub(r"\.[A-Za-z]{3,4}\b", "", name)
        stem = re.sub(r"\W+", "_", stem).strip("_")[:_LONGEST_STEM]
        stem = stem or ("prefab" if suffix == "paw" else "image")
        relative = shared_folder(folder, paw) / f"{stem}-{content_hash(data)}.{suffix}"
        path = paw.parent / relative
        if os.path.islink(path):
            raise Error(f"Cannot write {path}: it is a symbolic link.")
        if (real := os.path.realpath(path)) not in self.shared:
            self.shared.append(real)
            if _content(real) != data:
                with self._opened(path) as file:
                    file.write(data)
        return relative.as_posix()

    def withdraw(self, shared: list[str]) -> None:
        """Takes back shared files that nothing refers to after all."""
        for path in shared:
            self.shared.remove(path)
            with suppress(KeyError, OSError):
                os.unlink(self.unfinished.pop(path))

    def publish(self) -> None:
        """Puts the drafts in place, shared files first, since the others refer to them."""
        replaced: dict[str, bytes | None] = {}
        try:
            for path in filter(self.unfinished.__contains__, self.shared):
                earlier = _content(path)
                # Another export may have written it meanwhile, and may have it open.
                if not (earlier and Path(path).stem.endswith(content_hash(earlier))):
                    replaced[path] = earlier
                    self._put_in_place(path)
            for path in self.named:
                self._put_in_place(path)
                replaced.clear()  # A file now refers to them.
        except BaseException:
            for path, earlier in replaced.items():
                _put_back(path, earlier)
            raise
        finally:
            self.discard()

    def discard(self) -> None:
        """Removes the drafts, and the folders that were made only for them."""
        for draft in self.unfinished.values():
            with suppress(OSError):
                os.unlink(draft)
        self.unfinished.clear()
        for folder in sorted(self.new_folders, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)

    @contextmanager
    def _opened(self, path: Path) -> Iterator[BinaryIO]:
        real = destination(path)
        folder = Path(real).parent
        draft = os.path.join(folder, UNFINISHED.format(self.token + os.urandom(4).hex()))
        self.unfinished[real] = draft
        with _as_write_error(path):
            if not os.path.isdir(folder):
                above = map(str, (folder, *folder.parents))
                self.new_folders += [missing for missing in above if not os.path.lexists(missing)]
                os.makedirs(folder, exist_ok=True)
            with open(draft, "xb", buffering=1 << 19) as file:
                with suppress(OSError):  # The file may be new, or its disk have no permissions.
                    os.chmod(draft, stat.S_IMODE(os.stat(real).st_mode))
                yield file

    def _put_in_place(self, path: str) -> None:
        real, deadline = destination(path), time.monotonic() + _SECONDS_TO_WAIT
        if real not in self.unfinished:
            raise Error(f"Cannot write {path}: a link on the way to it changed during the export.")
        with _as_write_error(path):
            while True:
                try:
                    os.replace(self.unfinished[real], real)
                    break
                except PermissionError:
                    if sys.platform != "win32" or time.monotonic() > deadline:
                        raise
                    time.sleep(0.05)
        del self.unfinished[real]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Opens a new file that takes the place of `path` only if the block ends without a failure."""
    with Drafts() as drafts, drafts.writing(path) as file:
        yield file


def images_and_prefabs(shared: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """Sorts shared files into those of `texture_dir` and those of `prefab_dir`."""
    images, prefabs = list[Path](), list[Path]()
    for path in shared:
        (prefabs if path.suffix == ".paw" else images).append(path)
    return images, prefabs


def content_hash(data: bytes) -> str:
    """Returns the digits that end the name of a shared file."""
    return hashlib.sha256(data).hexdigest()[:16]


def cannot_write(path: PathLike, error: OSError) -> Error:
    """Windows says only that access is denied when a running engine holds the earlier file."""
    held = sys.platform == "win32" and isinstance(error, PermissionError)
    hint = " Close any program that has it open." if held else ""
    return Error(f"Cannot write {path}: {error.strerror or error}.{hint}")


@contextmanager
def _as_write_error(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error


def _content(path: str) -> bytes | None:
    with suppress(OSError):
        return Path(path).read_bytes() if os.path.isfile(path) else None
    return None


def _put_back(path: str, earlier: bytes | None) -> None:
    with suppress(Error, OSError):
        if earlier is None:
            os.unlink(path)
        else:
            with replacing(Path(path)) as file:
                file.write(earlier)

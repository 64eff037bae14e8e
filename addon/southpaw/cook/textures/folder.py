"""Images as files in `texture_dir`, named by their content so that many .paw files share them."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from ...errors import Error, UsageError
from ...output import Draft, replacing
from ...paw import enums as e
from ...paw.model import Image

_SUFFIXES = {e.Container.JPEG: "jpg"}
_LONGEST_STEM = 40


class Folder:
    """New files keep temporary names until `publish`, so other exports never rely on them."""

    def __init__(self, texture_dir: str, paw: Path) -> None:
        self._base = paw.parent
        self._relative = _relative(texture_dir, paw.parent)
        folder = Path(os.path.realpath(self._base / self._relative))
        self._missing = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
        self._drafts: dict[Path, Draft] = {}
        self._earlier: dict[Path, bytes | None] = {}
        self.files: dict[Path, None] = {}

    def store(self, image: Image) -> str:
        """Writes `image` unless it is there, and returns its path from the .paw."""
        relative = self._relative / _file_name(image)
        path = self._base / relative
        if os.path.islink(path):  # noqa: PTH114, as Path.is_symlink can raise.
            raise Error(f"Cannot write {path}: it is a symbolic link.")
        if path not in self._drafts and not _holds(path, image.data):
            self._drafts[path] = Draft(path)
            with self._drafts[path].writing() as file:
                file.write(image.data)
        self.files[Path(os.path.realpath(path))] = None
        return relative.as_posix()

    def publish(self) -> None:
        for path, draft in self._drafts.items():
            with suppress(OSError):  # An earlier file that cannot be read is not put back.
                earlier = path.read_bytes() if path.exists() else None
                if earlier and path.stem.endswith(_hash(earlier)):
                    draft.discard()  # Another export wrote it meanwhile, and may have it open.
                    continue
                self._earlier[path] = earlier
            draft.put_in_place()

    def undo(self) -> None:
        """Leaves the folder as it was found, whether or not `publish` has run."""
        for draft in self._drafts.values():
            draft.discard()
        for path, data in self._earlier.items():
            with suppress(Error, OSError):
                _put_back(path, data)
        for folder in self._missing:
            with suppress(OSError):
                folder.rmdir()


def _put_back(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
    elif not _holds(path, data):
        with replacing(path) as file:
            file.write(data)


def _relative(texture_dir: str, base: Path) -> Path:
    """Blender's leading // also means relative."""
    if "\0" in texture_dir:
        raise UsageError(f"{texture_dir!r} is not a file name.")
    folder = Path(os.path.expanduser(texture_dir.removeprefix("//").replace("\\", "/")))  # noqa: PTH111
    try:
        return Path(os.path.relpath(folder.resolve(), base.resolve())) if folder.anchor else folder
    except ValueError as error:
        raise Error(f"texture_dir {texture_dir} must be on the same drive as {base}.") from error


def _file_name(image: Image) -> str:
    stem = re.sub(r"\.[A-Za-z]{3,4}\b", "", image.name)
    stem = re.sub(r"\W+", "_", stem).strip("_")[:_LONGEST_STEM] or "image"
    suffix = _SUFFIXES.get(image.container, image.container.name.lower())
    return f"{stem}-{_hash(image.data)}.{suffix}"


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _holds(path: Path, data: bytes) -> bool:
    with suppress(OSError):
        return path.stat().st_size == len(data) and path.read_bytes() == data
    return False

"""Paths as users write them, and as Southpaw compares and shows them."""

# pathlib has no way to remove `..` without following links.
# ruff: noqa: PTH100, PTH111, PTH118, PTH120

import os
import re
import sys
import unicodedata
from pathlib import Path

from .errors import Error, UsageError

PathLike = str | os.PathLike[str]

FRAME_NUMBER = re.compile(r"\d+(?=[^\d/\\]*(\.\w+)$)")
"""This finds the frame in the name of one file of a sequence."""

FIRST_TILE = 1001


def expanded(path: PathLike) -> Path:
    """Reads a typed path: `~` is the home folder, and inside Blender `//` is the open file's."""
    text = _checked(os.fspath(path))
    if text.startswith("//") and (bpy := sys.modules.get("bpy")):
        if not bpy.data.filepath:
            raise UsageError(f"{text} is relative to the .blend, which has not been saved yet.")
        return Path(stored_path(text))
    return Path(os.path.expanduser(text))


def stored_path(text: str, library: str = "") -> str:
    """Makes absolute a path in the open .blend, or in the library that has this `filepath`."""
    blend = stored_path(library) if library else sys.modules["bpy"].data.filepath
    folder = os.path.dirname(blend) if text.startswith("//") else ""
    return os.path.abspath(os.path.join(folder, _without_prefix(text)))


def shared_folder(text: str, paw: Path) -> Path:
    """Returns the folder that an option such as `texture_dir` names, relative to that of `paw`."""
    folder = Path(os.path.normpath(os.path.expanduser(_without_prefix(_checked(text)))))
    if not folder.anchor:
        return folder
    try:
        return Path(
            os.path.relpath(os.path.realpath(paw.parent / folder), os.path.realpath(paw.parent))
        )
    except ValueError as error:
        raise Error(f"The folder {text} must be on the same drive as {paw}.") from error


def _without_prefix(text: str) -> str:
    """Blender starts a relative path with `//`, and keeps the backslashes of Windows.

    The prefix goes first, because a network share starts the same once its slashes are turned.
    """
    return (text.lstrip("/\\") if text.startswith("//") else text).replace("\\", "/")


def _checked(text: str) -> str:
    if not text or "\0" in text:
        raise UsageError(f"{text!r} is not a file name.")
    return text


def absolute(path: PathLike) -> Path:
    """Removes `..` and leaves links alone, which is how Blender resolves its own paths."""
    return Path(os.path.abspath(path))


def shown(path: Path) -> Path:
    """Makes a path relative to the current folder, if it lies in that."""
    here = Path.cwd()
    return path.relative_to(here) if path.is_relative_to(here) else path


def folded(path: PathLike) -> str:
    """Returns equal text for names that Windows or macOS would take for one file."""
    return unicodedata.normalize("NFC", os.path.abspath(path)).casefold()


def tile_path(pattern: str, number: int) -> str:
    """Returns the file of one UDIM tile."""
    row, column = divmod(number - FIRST_TILE, 10)
    return pattern.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")

"""Paths as users write them, and as Southpaw compares and shows them."""

import os
import re
import sys
import unicodedata
from pathlib import Path

from .errors import UsageError

PathLike = str | os.PathLike[str]

FRAME_NUMBER = re.compile(r"\d+(?=[^\d/\\]*(\.\w+)$)")
"""In the name of one file of a sequence."""

FIRST_TILE = 1001


def expanded(path: PathLike) -> Path:
    """With `~` for the home folder, and inside Blender, `//` for the folder of the open file."""
    text = os.fspath(path)
    if not text or "\0" in text:
        raise UsageError(f"{text!r} is not a file name.")
    if text.startswith("//") and (bpy := sys.modules.get("bpy")):
        if not bpy.data.filepath:
            raise UsageError(f"{text} is relative to the .blend, which has not been saved yet.")
        # A file that was saved on Windows keeps its backslashes.
        text = bpy.path.abspath(text.replace("\\", "/"))
    return Path(os.path.expanduser(text))  # noqa: PTH111


def absolute(path: PathLike) -> Path:
    """Without `..`, and with links left alone, which is how Blender resolves its own paths."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def shown(path: Path) -> Path:
    """Relative to the current folder, if it lies in it."""
    here = Path.cwd()
    return path.relative_to(here) if path.is_relative_to(here) else path


def folded(path: PathLike) -> str:
    """Equal for names that Windows or macOS would take for one file."""
    return unicodedata.normalize("NFC", os.path.abspath(path)).casefold()  # noqa: PTH100


def tile_path(pattern: str, number: int) -> str:
    """The file of one UDIM tile."""
    row, column = divmod(number - FIRST_TILE, 10)
    return pattern.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")

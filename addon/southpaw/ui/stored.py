"""One export as Blender's interface or a .blend asks for it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..errors import Error
from ..paths import absolute, expanded

SUFFIX = ".paw"
_ON_WINDOWS = re.compile(r"[A-Za-z]:[/\\]|\\\\")
"""A path on a drive or a server starts so."""


@dataclass(frozen=True)
class StoredExport:
    """A path and options from Blender properties, which somebody else's file may have set."""

    filepath: str
    options: Mapping[str, Any]

    def path(self) -> Path:
        """Returns the absolute path, with the suffix added where it is missing."""
        text = self.filepath.replace("\\", "/").lstrip("/") if self._is_foreign() else self.filepath
        return absolute(expanded(bpy.path.ensure_ext(text, SUFFIX)))

    def destination(self) -> Path:
        """Returns the path, or raises if it names no file on this system."""
        if self.filepath[-1:] in ("", "/", "\\"):
            raise Error(f"The path {self.filepath!r} has no file name.")
        if self._is_foreign():
            raise Error(f"{self.filepath} is a path on Windows. Make it relative to the .blend.")
        return self.path()

    def within_home(self) -> Path:
        """Returns the path from the folder of the .blend, or only the name if it lies outside."""
        path, home = self.path(), Path(bpy.data.filepath).parent
        inside = path.is_relative_to(home) and not self._is_foreign()
        return path.relative_to(home) if inside else Path(path.name)

    def _is_foreign(self) -> bool:
        return os.name != "nt" and bool(_ON_WINDOWS.match(self.filepath))

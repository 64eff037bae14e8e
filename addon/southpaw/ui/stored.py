"""One export as Blender's interface or a .blend asks for it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..errors import Error
from ..output import destination, lies_within
from ..paths import absolute, expanded, shared_folder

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

    def folders(self) -> dict[str, Path]:
        """Returns the real folder of the `filepath`, and of each option that leads out of that."""
        path = self.destination()
        own = Path(destination(path)).parent
        shared = {
            name: Path(os.path.realpath(path.parent / shared_folder(text, path)))
            for name, text in self.options.items()
            if name.endswith("_dir") and text
        }
        others = {name: folder for name, folder in shared.items() if not lies_within(folder, [own])}
        return {"filepath": own, **others}

    def within_home(self) -> Path:
        """Returns the path from the folder of the .blend, or only the name if it lies outside."""
        path, home = self.path(), Path(bpy.data.filepath).parent
        inside = path.is_relative_to(home) and not self._is_foreign()
        return path.relative_to(home) if inside else Path(path.name)

    def _is_foreign(self) -> bool:
        return os.name != "nt" and bool(_ON_WINDOWS.match(self.filepath))

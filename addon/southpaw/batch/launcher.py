"""Which Blender the workers run on, and how to tell that it changed without starting it."""

import hashlib
import importlib.util
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from ..errors import Error, UsageError

_BOOT = str(Path(__file__).parent / "worker" / "boot.py")
_IN_A_FOLDER = ("blender", "blender.exe", "Contents/MacOS/Blender")
_FLAGS = (
    "--background",
    "--factory-startup",
    "--disable-autoexec",
    "--disable-crash-handler",
    "-noaudio",
    "--python-exit-code",
    "1",
)


@dataclass(frozen=True)
class Launcher:
    """A Blender program, or with none, the bpy wheel of this Python."""

    program: str = ""

    def __str__(self) -> str:
        return self.program or "the bpy module"

    def command(self) -> list[str]:
        if self.program:
            return [self.program, *_FLAGS, "--python", _BOOT]
        return [sys.executable, "-P", _BOOT]

    def identity(self) -> str:
        """Returns the same text for every copy of one build, wherever it was installed."""
        if not self.program:
            from importlib.metadata import distributions

            return "bpy " + "".join(found.version for found in distributions(name="bpy"))
        # The headers of an executable hold its build's id and the sizes of its sections.
        with Path(self.program).open("rb") as file:
            return hashlib.sha256(file.read(1 << 20)).hexdigest()


def find_launcher(blender: str | os.PathLike[str] | None) -> Launcher:
    """Prefers the Blender asked for, then the running one, the bpy wheel, and the one on PATH."""
    if blender:
        given = Path(blender).expanduser()
        for candidate in (blender, given, *(given / name for name in _IN_A_FOLDER)):
            if found := shutil.which(str(candidate)):
                return Launcher(str(Path(found).absolute()))
        raise UsageError(f"There is no Blender program at {blender}.")
    if bpy := sys.modules.get("bpy"):
        return Launcher(bpy.app.binary_path)
    # A stray folder named bpy has no origin.
    if (spec := importlib.util.find_spec("bpy")) and spec.origin:
        return Launcher()
    if found := shutil.which("blender"):
        return Launcher(str(Path(found).absolute()))
    raise Error(
        "Exporting needs Blender 4.2 or later. "
        "Give --blender PATH, put blender on PATH, or install Southpaw's bpy extra."
    )

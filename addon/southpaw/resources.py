"""The files that ship with the code."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def runtime_folder() -> Path:
    """Returns the folder of `southpaw.h`, the shader includes and the example programs.

    The wheel and the extension carry the folder inside the package; a checkout has it at its top.
    """
    packaged = _PACKAGE / "runtime"
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / "runtime"

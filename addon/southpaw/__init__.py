"""Export a Blender scene once, left-handed and row-major, for every graphics API.

Names load on first use, so that the command line starts without numpy and a reader without bpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .batch.api import export_files
    from .errors import Error, UsageError
    from .exporter import export
    from .options import Options
    from .paw.read.bounds import in_frustum
    from .paw.read.scene import load
    from .report import ExportWarning, Report
    from .space.projection import look_at, orthographic, perspective
    from .space.targets import needs_transpose

__version__ = "1.1.0"

__all__ = [
    "Error",
    "ExportWarning",
    "Options",
    "Report",
    "UsageError",
    "export",
    "export_files",
    "in_frustum",
    "load",
    "look_at",
    "needs_transpose",
    "orthographic",
    "perspective",
]

_MODULES = {
    "Error": ".errors",
    "ExportWarning": ".report",
    "Options": ".options",
    "Report": ".report",
    "UsageError": ".errors",
    "export": ".exporter",
    "export_files": ".batch.api",
    "in_frustum": ".paw.read.bounds",
    "load": ".paw.read.scene",
    "look_at": ".space.projection",
    "needs_transpose": ".space.targets",
    "orthographic": ".space.projection",
    "perspective": ".space.projection",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__


def register() -> None:
    """Blender calls this to enable the add-on."""
    from . import ui

    ui.register(_run_command)


def unregister() -> None:
    """Blender calls this to disable the add-on."""
    from . import ui

    ui.unregister()


def _run_command(arguments: list[str]) -> int:
    from .cli.main import main

    return main(arguments)

"""The user's own add-ons, which declare the settings that a .blend only stores."""

import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...errors import UsageError


@contextmanager
def addons_enabled(paths: Iterable[str]) -> Iterator[None]:
    """Loads each Python file or package afresh, and has it registered while the block runs."""
    with ExitStack() as stack:
        for path in map(Path, paths):
            name = path.name if path.is_dir() else path.stem
            if name in sys.modules:
                raise UsageError(f"Cannot enable {path}: a module named {name} is loaded already.")
            stack.callback(_unload, name)
            script = path / "__init__.py" if path.is_dir() else path
            spec = importlib.util.spec_from_file_location(name, script)
            assert spec and spec.loader
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
                module.register()
                stack.callback(module.unregister)
            except Exception as fault:
                raise UsageError(f"Cannot enable {path}: {fault!r}.") from fault
        yield


def source_files(paths: Iterable[str]) -> list[str]:
    """Returns the Python files of add-ons."""
    found = (sorted(path.rglob("*.py")) if path.is_dir() else [path] for path in map(Path, paths))
    return [str(file) for files in found for file in files]


def _unload(package: str) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]

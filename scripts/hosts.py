"""Finding or making a place where `import bpy` works.

This module and the scripts that start with it run on Python 3.8, so that they can say what is
missing there.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

DEFAULT_BPY = ("5.2", "4.2")
"""The versions that CI tests, in order of preference."""

_ENVIRONMENTS = Path(os.environ.get("SOUTHPAW_ENVIRONMENTS", ROOT / ".venvs")).absolute()
_ENTRY = ROOT / "scripts" / "host_entry.py"
_SIMPLIFIER = "almeshopt; sys_platform != 'darwin' and platform_machine in 'x86_64 AMD64'"
"""The cook extra has to leave this out on Python 3.11; pyproject.toml says why."""
_USUAL_BLENDERS = (
    "Applications/Blender.app/Contents/MacOS/Blender",
    "Program Files/Blender Foundation/Blender */blender.exe",
)


class Unavailable(Exception):
    """This way to bpy does not work on this machine. The message says what to install."""


@dataclass(frozen=True)
class Host:
    """A virtual environment with the bpy wheel, or a Blender program with pytest beside it."""

    python: Path
    """The environment's Python, which has pip."""
    blender: str | None = None

    def run(self, module: str, *arguments: str | Path) -> int:
        """Runs a module as `python -m` would, with bpy and Southpaw, and returns the status."""
        start: list[str | Path] = [self.python, _ENTRY]
        paths = [ROOT / "addon"]
        if self.blender:
            options = ["--background", "--factory-startup", "--python-exit-code", "1"]
            start = [self.blender, *options, "--python", _ENTRY, "--"]
            paths.append(_blender_packages(self.python))
        search_path = os.pathsep.join(map(str, paths))
        return subprocess.call([*start, search_path, module, *arguments], cwd=ROOT)

    def pip(self, *arguments: str | Path) -> None:
        quiet = ["--quiet", "--disable-pip-version-check"]
        if subprocess.call([self.python, "-m", "pip", *arguments, *quiet], cwd=ROOT):
            raise Unavailable(f"pip {arguments[0]} failed, for the reason that it gave above.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--bpy", metavar="X.Y", help="use this version of the bpy wheel")
    choice.add_argument("--blender", metavar="PATH", help="use this Blender program")


def choose(arguments: argparse.Namespace, extras: Sequence[str] = ()) -> Host:
    """Returns the host that was asked for, or the first that works, or else exits."""
    ways = [partial(_blender_host, arguments.blender)]
    if arguments.bpy:
        ways = [partial(_wheel_host, arguments.bpy, extras)]
    elif not arguments.blender:
        ways = [*(partial(_wheel_host, version, extras) for version in DEFAULT_BPY), *ways]
    reasons = []
    for way in ways:
        try:
            return way()
        except Unavailable as reason:
            reasons.append(str(reason))
    sys.exit("\n  ".join(["Cannot run Blender's Python. Mend any one of these:", *reasons]))


def find_python(version: str) -> list[str] | None:
    """Returns the command of an installed Python X.Y that can make virtual environments."""
    check = "import ensurepip, sys; sys.exit(not sys.version.startswith(sys.argv[1] + '.'))"
    for python in _pythons(version):
        if _succeeds([*python, "-c", check, version], quietly=True):
            return python
    return None


def _wheel_host(version: str, extras: Sequence[str]) -> Host:
    python_version = "3.11" if version.startswith("4.") or version == "5.0" else "3.13"
    folder = _ENVIRONMENTS / f"bpy-{version}"
    host = Host(_python_in(folder))
    stamp = folder / "installed"
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if (
        host.python.exists()
        and stamp.exists()
        and {project, *extras} <= {*stamp.read_text().split()}
    ):
        return host
    if not host.python.exists():
        base = find_python(python_version)
        if base is None:
            raise Unavailable(f"bpy {version} needs Python {python_version} with its venv module.")
        _create(base, folder)
    print(
        f"Installing bpy {version} and Southpaw into {folder}; the first time takes a while.",
        flush=True,
    )
    host.pip("install", f"bpy=={version}.*", "--editable", f".[{','.join(['bpy', *extras])}]")
    if "cook" in extras and python_version == "3.11":
        host.pip("install", "--no-deps", _SIMPLIFIER)
    if not _succeeds([str(host.python), "-c", "import bpy, os; os._exit(0)"], quietly=False):
        raise Unavailable(f"bpy {version} does not load. Install the system library named above.")
    stamp.write_text(" ".join([project, *extras]))
    return host


def _blender_host(asked: str | None) -> Host:
    usual = [path for place in _USUAL_BLENDERS for path in Path(Path.home().anchor).glob(place)]
    blender = shutil.which(asked or "blender")
    if asked and not blender:
        raise Unavailable(f"--blender {asked} is not a program.")
    if not blender and not usual:
        raise Unavailable("Blender 4.2 or later is not on PATH. Name it with --blender PATH.")
    folder = _ENVIRONMENTS / "blender"
    host = Host(_python_in(folder), str(Path(blender or max(usual)).absolute()))
    if not host.python.exists():
        _create([sys.executable], folder)
    packages = _blender_packages(host.python)
    if not (packages / "pytest").exists():
        host.pip("install", "--target", packages, "pytest")
    return host


def _blender_packages(python: Path) -> Path:
    """pytest is pure Python, so one copy serves every Blender, whichever Python that has."""
    return python.parents[1] / "packages"


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _create(python: Sequence[str], folder: Path) -> None:
    if not _succeeds([*python, "-m", "venv", "--clear", str(folder)], quietly=False):
        shutil.rmtree(folder, ignore_errors=True)
        raise Unavailable(f"{python[0]} cannot make a virtual environment in {folder}.")


def _pythons(version: str) -> Iterator[list[str]]:
    """Yields this Python, then those on PATH, of the Windows launcher, of pyenv and of uv."""
    yield from ([sys.executable], [f"python{version}"], ["py", f"-{version}"])
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    uv = Path.home() / ".local/share/uv/python"
    for folder in (*pyenv.glob(f"{version}.*"), *uv.glob(f"cpython-{version}.*")):
        yield [str(folder / "bin" / "python3")]


def _succeeds(command: Sequence[str], *, quietly: bool) -> bool:
    program = shutil.which(command[0])
    return bool(program) and not subprocess.run(command, capture_output=quietly).returncode

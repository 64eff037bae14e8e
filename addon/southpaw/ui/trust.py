"""Where the paths that a .blend stores may lead, since the file can be somebody else's.

They may write in the file's own project, and in the folders that this user has chosen for it.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy

from ..errors import Error
from ..output import lies_within
from .stored import StoredExport

_ROOT_MARKS = ("southpaw.toml", ".git", ".hg", ".svn", ".plastic", ".p4config")
"""The root folder of a project holds one of these."""

_choices: set[tuple[str, str]] = set()
"""The name and text of each path that the user or a script has set since the file was opened."""


def note_choice(name: str, text: str) -> None:
    """Notes that the value of a path property did not come with the file."""
    _choices.add((name, text))


@bpy.app.handlers.persistent
def forget_choices(*_: object) -> None:
    _choices.clear()


@contextmanager
def noting_no_choices() -> Iterator[None]:
    """Lets stored paths be copied to other properties, which would count as choosing them."""
    before = _choices.copy()
    try:
        yield
    finally:
        _choices.intersection_update(before)


def refuse_unchosen_folders(stored: StoredExport) -> None:
    """Raises if an export leaves its project for a folder that the user has never chosen."""
    for name, folder in folders_outside_project(stored).items():
        if _is_chosen(stored, name):
            with suppress(OSError):
                _consent_file(folder).parent.mkdir(parents=True, exist_ok=True)
                _consent_file(folder).touch()
        elif not os.path.exists(_consent_file(folder)):  # noqa: PTH110 - Path.exists can raise.
            raise Error(
                f"The stored {name} leads to {folder}, outside the project of this .blend. "
                "If you want files there, enter that path again."
            )


def folders_outside_project(stored: StoredExport) -> dict[str, Path]:
    """Returns those of an export's `folders` that lie outside the open file's project."""
    return {name: folder for name, folder in stored.folders().items() if not _in_project(folder)}


def _in_project(folder: Path) -> bool:
    """A project is a marked folder above the .blend, or the parent of its folder.

    The latter leaves out other projects in it. Neither is ever a whole drive or the home folder.
    """
    if not bpy.data.filepath:
        return False
    own, home = Path(bpy.data.filepath).parent, os.path.expanduser("~")  # noqa: PTH111
    if lies_within(folder, [own]):
        return True
    above = [parent for parent in own.parents[:-1] if not lies_within(home, [parent])]
    if lies_within(folder, [parent for parent in above if _is_root(parent)]):
        return True
    way_up = [step for step in (folder, *folder.parents) if lies_within(step, [own.parent])]
    return own.parent in above and bool(way_up) and not any(map(_is_root, way_up))


def _is_root(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in _ROOT_MARKS)


def _is_chosen(stored: StoredExport, name: str) -> bool:
    if name != "filepath":
        return (name, stored.options[name]) in _choices
    for text in (text for chosen, text in _choices if chosen == name):
        with suppress(Error):  # Export All hands over an absolute path.
            if StoredExport(text, {}).path() == stored.path():
                return True
    return False


def _consent_file(folder: Path) -> Path:
    """This file exists once the user has let .blend files beside the open one write in a folder."""
    from ..cache import cache_folder  # brings numpy, which enabling the add-on can do without

    pair = ascii((Path(bpy.data.filepath).parent, folder))
    return cache_folder() / "chosen_folders" / hashlib.sha256(pair.encode()).hexdigest()

"""southpaw.toml: a project's options, with overrides by glob."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..errors import UsageError, not_found
from ..options import SPECS, Options
from ..paths import PathLike, absolute, expanded

NAME = "southpaw.toml"
_OVERRIDES = "overrides"


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    overrides: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def options_for(self, source: Path) -> dict[str, Any]:
        """Returns the options for a .blend at this absolute path. Later overrides win."""
        options = dict(self.options)
        if self.path and self.overrides and source.is_relative_to(self.path.parent):
            names = source.parts[len(self.path.parent.parts) :]
            for pattern, values in self.overrides.items():
                if matches(pattern, names):
                    options.update(values)
        return options


class Configs:
    """Finds the config that the user named, or else the nearest in or above each folder."""

    def __init__(self, named: PathLike | None) -> None:
        self._named = read_config(absolute(expanded(named))) if named else None
        self._found: dict[Path, Config] = {}

    def nearest(self, folder: Path) -> Config:
        if self._named:
            return self._named
        if folder not in self._found:
            if os.path.isfile(folder / NAME):  # noqa: PTH113 - Path.is_file raises without access.
                self._found[folder] = read_config(folder / NAME)
            else:
                self._found[folder] = self.nearest(folder.parent) if folder.name else Config()
        return self._found[folder]


def read_config(path: Path) -> Config:
    """Reads and checks all of a file, including overrides that match nothing."""
    try:
        options = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        overrides = options.pop(_OVERRIDES, {})
        for key in options.keys() - SPECS.keys():
            raise UsageError(not_found("key", key, [*SPECS, _OVERRIDES]))
        if type(overrides) is not dict or set(map(type, overrides.values())) - {dict}:
            raise UsageError(f'An override is a table of options: [{_OVERRIDES}."props/*"].')
        tables = (options, *overrides.values())
        for text in (*overrides, *(str(value) for table in tables for value in table.values())):
            if re.search(r"[\x00-\x1f]", text):  # As from the "..\textures" of a Windows user.
                raise UsageError(f"In {text!r}, a backslash began an escape. Write / instead.")
        overrides = {pattern: checked(table) for pattern, table in overrides.items()}
        return Config(path, checked(options), overrides)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{path}: TOML must be saved as UTF-8.") from error
    except (tomllib.TOMLDecodeError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from error


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the options that were given, in their own types."""
    parsed = Options.parse(options)
    return {name: getattr(parsed, name) for name in SPECS if options.get(name) is not None}


def matches(pattern: str, names: Sequence[str]) -> bool:
    """Tells whether a glob fits a path or a folder on it.

    As in .gitignore, a bare name fits anywhere. Case is ignored,
    so that a project gets the same options on every system.
    """
    parts = pattern.casefold().replace("\\", "/").rstrip("/").split("/")
    parts = ["**", *parts] if len(parts) == 1 else [part for part in parts if part not in ("", ".")]
    return _starts_with(parts, [name.casefold() for name in names])


def _starts_with(parts: Sequence[str], names: Sequence[str]) -> bool:
    if not parts or not names:
        return not parts
    if parts[0] == "**":
        return _starts_with(parts[1:], names) or _starts_with(parts, names[1:])
    fits = names[0] == parts[0] or fnmatchcase(names[0], parts[0])
    return fits and _starts_with(parts[1:], names[1:])

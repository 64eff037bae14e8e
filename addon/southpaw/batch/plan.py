"""From the user's files, folders and globs to a list of what to export, where and how."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..errors import Error, UsageError
from ..paths import PathLike, absolute, expanded, folded
from .config import Config, Configs

RECORDS = ".southpaw"
"""The folder in which a batch notes what it exported from what."""


@dataclass(frozen=True)
class Request:
    """A batch as its caller describes it. `export_files` explains the fields."""

    sources: Sequence[PathLike]
    output: PathLike | None
    options: Mapping[str, Any]
    config: PathLike | None = None
    collections: bool = False
    verify: bool = False
    force: bool = False


@dataclass(frozen=True)
class Entry:
    """One .blend of a batch. Paths are spelt as the caller spelt them."""

    source: Path
    output: Path
    root: Path | None
    """The folder that holds the tree of outputs and their records; None for a lone file."""
    config: Path | None
    defaults: dict[str, Any]
    """The options that `config` gives it."""


def plan(request: Request) -> list[Entry]:
    """Raises before anything is written if two sources would share an output."""
    configs = Configs(request.config)
    entries: dict[Path, Entry] = {}
    for source, output, root in _placed(request):
        if (place := absolute(source)) not in entries:
            config = configs.nearest(place.parent)
            defaults = config.options_for(place)
            entries[place] = Entry(source, output, root, config.path, defaults)
            if not request.config:
                _distrust(config, entries[place], request.options)
    if not request.collections:
        refuse_clashes((entry.source, entry.output) for entry in entries.values())
    return list(entries.values())


def refuse_clashes(writes: Iterable[tuple[Path, PathLike]]) -> None:
    """Takes each source with an output of it."""
    writers: dict[str, Path] = {}
    for source, output in writes:
        if (first := writers.setdefault(folded(output), source)) != source:
            raise UsageError(f"{first} and {source} would both write {output}.")


def _distrust(config: Config, entry: Entry, options: Mapping[str, Any]) -> None:
    """A config that was merely found may have come with somebody else's files."""
    advice = "If you trust the file, name it with --config."
    if entry.defaults.get("allow_scripts") and "allow_scripts" not in options:
        raise UsageError(f"{config.path} asks for allow_scripts. {advice}")
    if config.path and entry.defaults.get("texture_dir") and "texture_dir" not in options:
        folder = absolute(entry.output.parent / entry.defaults["texture_dir"])
        allowed = (config.path.parent, absolute(entry.root or entry.output.parent))
        if not any(map(folder.is_relative_to, allowed)):
            raise UsageError(f"{config.path} asks for textures in {folder}. {advice}")


def _placed(request: Request) -> Iterator[tuple[Path, Path, Path | None]]:
    """Each source with its output and root."""
    if not request.sources or "" in (*request.sources, request.output):
        raise UsageError("An empty path names no file or folder.")
    sources = [expanded(each) for each in request.sources]
    output = expanded(request.output) if request.output else None
    if not output and len(sources) == 2 and _looks_like_an_output(*sources):
        raise UsageError(f"{sources[1]} is no .blend file. To write it, put -o before it.")
    lone = len(sources) == 1 and sources[0].is_file() and not request.collections
    if lone and not (request.output and _names_a_folder(request.output)):
        yield sources[0], _checked(output or sources[0].with_suffix(".paw"), sources[0]), None
        return
    found = [(base, each) for source in sources for base, each in _named(source)]
    if output and not output.is_dir() and (output.exists() or output.suffix.lower() == ".paw"):
        raise UsageError(f"The output of a batch is a folder, and {output} names a file.")
    for base, source in found:
        root = output or base
        yield source, root.joinpath(*source.parts[len(base.parts) :]).with_suffix(".paw"), root


def _looks_like_an_output(first: Path, second: Path) -> bool:
    """A shell that expands `*` can also give a .blend and then its own .paw."""
    return second.suffix.lower() == ".paw" and second != first.with_suffix(".paw")


def _names_a_folder(output: PathLike) -> bool:
    if os.fspath(output).endswith(("/", os.sep)):
        return True
    path = expanded(output)
    return path.suffix.lower() != ".paw" and (not path.suffix or path.is_dir())


def _checked(output: Path, source: Path) -> Path:
    if output.suffix.lower().startswith(".blend") or output.resolve() == source.resolve():
        raise UsageError(f"Cannot write {output}: that is the name of a Blender file. Use .paw.")
    return output


def _named(source: Path) -> Iterator[tuple[Path, Path]]:
    """The .blend files that one argument names, each after the folder whose tree is mirrored."""
    if source.is_file():
        # A shell that expands `assets/*` also passes backups and whatever else lies there.
        base, found = source.parent, list(filter(_is_blend, [source]))
    elif source.is_dir():
        base, found = source, list(_walk(source))
    elif glob.escape(str(source)) != str(source):
        fixed = takewhile(lambda part: glob.escape(part) == part, source.parts)
        base = Path(*fixed)
        pattern = str(source.relative_to(base))
        hits = [base / each for each in glob.iglob(pattern, root_dir=base, recursive=True)]  # noqa: PTH207
        if not hits:
            raise Error(f"Nothing matches {source}.")
        found = [each for hit in hits for each in (_walk(hit) if hit.is_dir() else [hit])]
    else:
        raise Error(f"Cannot read {source}: there is no such file or folder.")
    return ((base, each) for each in sorted(set(filter(_is_blend, found))))


def _is_blend(path: Path) -> bool:
    return path.suffix.lower() == ".blend"


def _walk(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Follows links, though not in circles, and leaves out what is hidden."""
    if (real := os.path.realpath(folder)) in above:
        return
    try:
        with os.scandir(folder) as listing:
            visible = [each for each in listing if not each.name.startswith(".")]
    except OSError as error:
        raise Error(f"Cannot read {folder}: {error.strerror}.") from error
    for each in visible:
        if each.is_dir():
            yield from _walk(folder / each.name, above | {real})
        elif each.name.lower().endswith(".blend"):
            yield folder / each.name

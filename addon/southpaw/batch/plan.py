"""From the user's files, folders and globs to a list of what to export, where and how."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..errors import Error, UsageError
from ..output import destination
from ..paths import PathLike, absolute, expanded, folded
from .config import Configs
from .trust import confine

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
    addons: Sequence[str] = ()
    """These are absolute paths, as `addon_paths` gives them."""


@dataclass(frozen=True)
class Entry:
    """One .blend of a batch. Paths are spelt as the caller spelt them."""

    source: Path
    output: Path
    root: Path | None
    """The folder that holds the tree of outputs and their records, or None for a lone file."""
    config: Path | None
    defaults: dict[str, Any]
    """The options that `config` gives it."""

    @property
    def allowed_folders(self) -> list[Path]:
        """Settings that came with the files may write in these folders."""
        config_folder = [self.config.parent] if self.config else []
        return [absolute(self.root or self.output.parent), *config_folder]


def plan(request: Request) -> list[Entry]:
    """Lists the work. It raises before anything is written if two sources would share an output."""
    configs = Configs(request.config)
    entries: dict[Path, Entry] = {}
    for source, output, root in _placed(request):
        if (place := absolute(source)) not in entries:
            config = configs.nearest(place.parent)
            entries[place] = Entry(source, output, root, config.path, config.options_for(place))
            if not request.config:
                _distrust_config(entries[place], request)
    if not request.collections:
        refuse_clashes((entry.source, entry.output) for entry in entries.values())
    return list(entries.values())


def addon_paths(typed: Iterable[PathLike]) -> list[str]:
    """Returns the absolute paths of add-ons, and raises if one is not there."""
    paths = [absolute(expanded(path)) for path in typed]
    for path in paths:
        if not (path if path.suffix == ".py" else path / "__init__.py").is_file():
            raise UsageError(f"{path} is no add-on. Name a .py file, or a folder with __init__.py.")
    return list(map(str, paths))


def refuse_clashes(writes: Iterable[tuple[Path, PathLike]]) -> None:
    """Takes pairs of a source and one of its outputs, and raises if two sources share one."""
    writers: dict[str, Path] = {}
    for source, output in writes:
        if (first := writers.setdefault(folded(output), source)) != source:
            raise UsageError(f"{first} and {source} would both write {output}.")


def _distrust_config(entry: Entry, request: Request) -> None:
    """Refuses what a config may not ask if it was only found, as it can be somebody else's."""
    advice = "If you trust the file, name it with --config."
    found = {name: value for name, value in entry.defaults.items() if name not in request.options}
    if found.get("allow_scripts"):
        raise UsageError(f"{entry.config} asks for allow_scripts. {advice}")
    if not request.collections:  # Only a worker can tell where collection exporters write.
        confine(found, entry.output, entry.allowed_folders, str(entry.config), advice)


def _placed(request: Request) -> Iterator[tuple[Path, Path, Path | None]]:
    """Yields each source with its output and root."""
    if not request.sources or "" in (*request.sources, request.output):
        raise UsageError("An empty path names no file or folder.")
    sources = [expanded(source) for source in request.sources]
    output = expanded(request.output) if request.output else None
    if not output and len(sources) == 2 and _looks_like_an_output(*sources):
        raise UsageError(f"{sources[1]} is no .blend file. To write it, put -o before it.")
    lone = len(sources) == 1 and sources[0].is_file() and not request.collections
    if lone and not (request.output and _names_a_folder(request.output)):
        yield sources[0], _checked(output or sources[0].with_suffix(".paw"), sources[0]), None
        return
    found = [pair for source in sources for pair in _named(source)]
    if output and not output.is_dir() and (output.exists() or output.suffix.lower() == ".paw"):
        raise UsageError(f"The output of a batch is a folder, and {output} names a file.")
    for base, source in found:
        root = output or base
        yield source, root.joinpath(*source.parts[len(base.parts) :]).with_suffix(".paw"), root


def _looks_like_an_output(first: Path, second: Path) -> bool:
    """Tells a forgotten `-o` from a shell's `*`, which can give a .blend and then its own .paw."""
    return second.suffix.lower() == ".paw" and second != first.with_suffix(".paw")


def _names_a_folder(output: PathLike) -> bool:
    if os.fspath(output).endswith(("/", os.sep)):
        return True
    path = expanded(output)
    return path.suffix.lower() != ".paw" and (not path.suffix or path.is_dir())


def _checked(output: Path, source: Path) -> Path:
    if destination(output) == os.path.realpath(source):
        raise UsageError(f"Cannot write {output}: it is the file to export.")
    return output


def _named(source: Path) -> Iterator[tuple[Path, Path]]:
    """Lists the .blend files of one argument, each after the folder whose tree is mirrored."""
    if source.is_file():
        # A shell that expands `assets/*` also passes backups and whatever else lies there.
        base, found = source.parent, list(filter(_is_blend, [source]))
    elif source.is_dir():
        base, found = source, list(_walk(source))
    elif glob.escape(str(source)) != str(source):
        fixed = takewhile(lambda part: glob.escape(part) == part, source.parts)
        base = Path(*fixed)
        pattern = str(source.relative_to(base))
        hits = [base / hit for hit in glob.iglob(pattern, root_dir=base, recursive=True)]  # noqa: PTH207
        if not hits:
            raise Error(f"Nothing matches {source}.")
        found = [path for hit in hits for path in (_walk(hit) if hit.is_dir() else [hit])]
    else:
        raise Error(f"Cannot read {source}: there is no such file or folder.")
    return ((base, path) for path in sorted(set(filter(_is_blend, found))))


def _is_blend(path: Path) -> bool:
    return path.suffix.lower() == ".blend"


def _walk(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Follows links, though not in circles, and leaves out what is hidden."""
    if (real := os.path.realpath(folder)) in above:
        return
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise Error(f"Cannot read {folder}: {error.strerror}.") from error
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for some broken links.
            yield from _walk(path, above | {real})
        elif _is_blend(path):
            yield path

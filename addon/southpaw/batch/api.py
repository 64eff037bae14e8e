"""Exporting many .blend files: those that changed, in parallel, each failing alone."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

from ..errors import Error, UsageError
from ..paths import PathLike
from . import DEFAULT_TIMEOUT
from .config import checked
from .launcher import find_launcher
from .plan import Entry, Request, addon_paths, plan
from .pool import Pool
from .results import BatchProgress, BatchReport
from .run import Run, Workers


def export_files(
    sources: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    config: PathLike | None = None,
    collections: bool = False,
    verify: bool = False,
    force: bool = False,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    blender: PathLike | None = None,
    addon: PathLike | Iterable[PathLike] = (),
    scheduler: str | None = None,
    progress: BatchProgress | None = None,
    **options: Any,
) -> BatchReport:
    """Exports files, folders and globs into `output`, or beside them, as `southpaw export` does.

    The keywords are that command's flags. Other processes do the work, so an open scene is left
    alone. A file that fails is in the report's `failed`; Error means that the batch could not run.
    """
    chosen, addons = checked(options), addon_paths(_listed(addon))
    request = Request(_listed(sources), output, chosen, config, collections, verify, force, addons)
    entries = required(request)
    with closing(find_workers(jobs, timeout, blender, scheduler)) as workers:
        return run_batch(request, entries, workers, progress)


def _listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def required(request: Request) -> list[Entry]:
    """Plans a request, and raises if it has no file to export."""
    if entries := plan(request):
        return entries
    raise Error(f"There is no .blend file in {', '.join(map(str, request.sources))}.")


def find_workers(
    jobs: int | None,
    timeout: float,
    blender: PathLike | None,
    scheduler: str | None,
    verbose: bool = False,
) -> Workers:
    """Returns a cluster, or a pool on this machine. No Blender starts until there is a task."""
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}.")
    if not timeout > 0:
        raise UsageError(f"timeout must be more than 0 seconds, not {timeout:g}.")
    if scheduler:
        from .cluster import Cluster

        return Cluster(scheduler, os.fspath(blender) if blender else None, timeout)
    return Pool(find_launcher(blender), jobs, timeout, verbose)


def run_batch(
    request: Request, entries: Sequence[Entry], workers: Workers, progress: BatchProgress | None
) -> BatchReport:
    """Runs a batch. The workers are closed if it is cut short, and otherwise keep running."""
    started, run, files = time.monotonic(), Run(request, entries, workers), {}
    try:
        for file in run.reports():
            files[file.source] = file
            if progress:
                progress(file, len(files), len(entries))
    except BaseException:
        workers.close()
        raise
    finally:
        run.sweep()
    return BatchReport([files[entry.source] for entry in entries], time.monotonic() - started)

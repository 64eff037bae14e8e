"""`southpaw export`: a batch, with its lines on the console and its report and depfile."""

import json
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..batch.api import find_workers, required, run_batch
from ..batch.config import checked
from ..batch.depfile import write_depfile
from ..batch.plan import Request, addon_paths, plan
from ..batch.results import BatchReport
from ..batch.watch import Watch
from ..errors import UsageError
from ..options import SPECS
from ..output import destination, replacing
from ..paths import expanded
from .console import Console


def export_command(arguments: Namespace, console: Console) -> bool:
    """Runs the command, and returns whether every file succeeded."""
    for name in filter(None, (arguments.report, arguments.depfile)):
        # `--report *.blend` with the name forgotten must not cost the first of them.
        if destination(expanded(name)).lower().endswith(".paw"):
            raise UsageError(f"{name} is no name for a report or a depfile.")
    request = Request(
        arguments.sources,
        arguments.output,
        checked({name: getattr(arguments, name) for name in SPECS}),
        arguments.config,
        arguments.collections,
        arguments.verify,
        arguments.force,
        addon_paths(arguments.addon or ()),
    )
    entries = plan(request) if arguments.watch else required(request)
    workers = find_workers(
        arguments.jobs, arguments.timeout, arguments.blender, arguments.scheduler, arguments.verbose
    )
    with closing(workers):
        if arguments.watch:
            _watch(Watch(request, workers, console.file), arguments, console)
        console.bar(0, len(entries))
        report = run_batch(request, entries, workers, console.file)
    if entries[0].root:
        console.summary(report)
    console.clear()
    _write_files(report, arguments)
    return report.ok


def _watch(watch: Watch, arguments: Namespace, console: Console) -> None:
    console.say("Watching for saves. Ctrl-C stops.")
    for report in watch.batches(console.error):
        _write_files(replace(report, files=list(watch.files.values())), arguments)
        console.summary(report)


def _write_files(report: BatchReport, arguments: Namespace) -> None:
    if arguments.depfile:
        write_depfile(expanded(arguments.depfile), report.files)
    if arguments.report:
        with replacing(expanded(arguments.report)) as file:
            file.write(
                json.dumps(report.to_json(), indent=2, default=Path.as_posix).encode() + b"\n"
            )

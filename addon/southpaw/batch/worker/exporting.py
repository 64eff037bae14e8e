"""One task, inside Blender: open the .blend, export it to drafts, and verify them."""

import traceback
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ...errors import Error, UsageError, not_found
from ...exporter import write_drafts
from ...options import Options
from ...output import Drafts, check_strict, destination, lies_within
from ...paths import folded
from ..tasks import Outcome, Task
from ..trust import confine
from . import blendfile
from .addons import addons_enabled, source_files
from .inputs import with_inputs


def run(task: Task) -> Outcome:
    """Does a task. It never raises: a failure is the outcome's `error`."""
    outcome = Outcome(Drafts(task.token))
    try:
        with addons_enabled(task.addons):
            blendfile.open_file(task.source, task.allow_scripts, task.windows)
            outcome = with_inputs(outcome, source_files(task.addons))
            exports = list(_collection_exports(task)) if task.collections else [_scene_export(task)]
            for output, options in exports:
                _export(output, options, task, outcome)
    except Error as failure:
        outcome = replace(outcome, error=str(failure), bad_usage=isinstance(failure, UsageError))
    except Exception as fault:  # noqa: BLE001 - A fault that one file meets must not end the batch.
        traceback.print_exc()
        cause = f"{type(fault).__name__}: {fault}".strip()
        outcome = replace(outcome, error=f"Unexpected {cause} (--verbose shows where).")
    if outcome.error:
        outcome.drafts.discard()
    return replace(outcome, warnings=list(dict.fromkeys(outcome.warnings)))


def _scene_export(task: Task) -> tuple[Path, Options]:
    output = Path(task.output)
    # A link in the place of the output can have come with the .blend.
    if not task.named_output and not lies_within(output, [*task.allowed_folders, output.parent]):
        raise Error(
            f"Cannot write {output}: it is a link to {destination(output)}. "
            "If you trust it, name it with -o."
        )
    return output, Options.parse({**task.defaults, **task.options})


def _collection_exports(task: Task) -> Iterator[tuple[Path, Options]]:
    from ...ui.collection_exporters import collection_exports
    from ...ui.trust import folders_outside_project

    exporters = collection_exports()
    if chosen := task.options.get("collection"):
        names = [stored.options["collection"] for stored in exporters]
        if chosen not in names:
            raise Error(not_found("collection with an exporter,", chosen, names))
        exporters = [stored for stored in exporters if stored.options["collection"] == chosen]
    for stored in exporters:
        author = f"The export of the collection {stored.options['collection']}"
        own = _without(stored.options, task.options)
        found = {} if task.trusted_defaults else _without(task.defaults, {*own, *task.options})
        if task.named_output:
            output, allowed = Path(task.output).parent / stored.within_home(), task.allowed_folders
            found |= own
        else:
            output = stored.destination()
            allowed = [*task.allowed_folders, str(output.parent)]
            for name, folder in folders_outside_project(replace(stored, options=own)).items():
                if not lies_within(folder, task.allowed_folders):
                    raise Error(
                        f"{author} sets {name} to write in {folder}, outside the project of its "
                        ".blend. To allow that, put a southpaw.toml in a folder above both, or "
                        "name one in or above that folder with --config."
                    )
        confine(found, output, allowed, author, "If you want it there, give it as a flag.")
        yield output, Options.parse({**task.defaults, **stored.options, **task.options})


def _without(options: Mapping[str, object], names: Container[str]) -> dict[str, object]:
    return {name: value for name, value in options.items() if name not in names}


def _export(output: Path, options: Options, task: Task, outcome: Outcome) -> None:
    """Adds one export's drafts, warnings and checks to the outcome."""
    if folded(output) in map(folded, outcome.drafts.named):
        raise Error(f"Two of its collection exporters would write {output}.")
    warnings = write_drafts(output, options, outcome.drafts).warnings
    blocked = blendfile.blocked_scripts()
    outcome.warnings.extend([*warnings, *blocked])
    check_strict(options, [*warnings, *blocked])
    if task.verify:
        from ...verify import verify

        verdict = verify(output, options, warnings, outcome.drafts.unfinished)
        if verdict.failures:
            raise Error("The export differs from Blender's scene: " + " ".join(verdict.failures))
        outcome.checks.extend([verdict.summary, *verdict.notes])

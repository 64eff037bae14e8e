"""One task, inside Blender: open the .blend, export it to drafts, and verify them."""

import traceback
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ...errors import Error, UsageError, not_found
from ...exporter import export
from ...options import Options
from ...paths import folded
from ...report import ExportWarning
from ..tasks import Outcome, Task
from . import blendfile
from .inputs import find_inputs


@dataclass(frozen=True)
class _Export:
    output: Path
    options: Options


def run(task: Task) -> Outcome:
    """Never raises: a failure is the outcome's `error`."""
    outcome = Outcome()
    try:
        blendfile.open_file(task.source, task.allow_scripts, task.windows)
        inputs = find_inputs()
        outcome = Outcome(
            inputs=inputs.paths, inputs_complete=inputs.complete, spent=inputs.remembered
        )
        for each in _collection_exports(task) if task.collections else [_scene_export(task)]:
            _write(each, task, outcome)
        outcome.warnings.extend(blendfile.blocked_scripts())
    except Error as error:
        message = str(error)
        for output, draft in outcome.drafts.items():
            message = message.replace(draft, output)
        return replace(outcome, error=message, bad_usage=isinstance(error, UsageError))
    except Exception as error:  # noqa: BLE001 - A fault that one file meets must not end the batch.
        traceback.print_exc()
        cause = f"{type(error).__name__}: {error}".strip()
        return replace(outcome, error=f"Unexpected {cause} (--verbose shows where).")
    return replace(outcome, warnings=list(dict.fromkeys(outcome.warnings)))


def _scene_export(task: Task) -> _Export:
    return _Export(Path(task.output), Options.parse({**task.defaults, **task.options}))


def _collection_exports(task: Task) -> list[_Export]:
    from ...ui.collection_exporters import collection_exports

    found, exports = collection_exports(), []
    if name := task.options.get("collection"):
        names = [each.options["collection"] for each in found]
        if name not in names:
            raise Error(not_found("collection with an exporter,", name, names))
        found = [each for each in found if each.options["collection"] == name]
    for stored in found:
        if task.confined:
            output = Path(task.output).parent / stored.within_home()
        else:
            output = stored.destination()
        options = Options.parse({**task.defaults, **stored.options, **task.options})
        exports.append(_Export(output, options))
    return exports


def _write(each: _Export, task: Task, outcome: Outcome) -> None:
    if folded(each.output) in map(folded, outcome.drafts):
        raise Error(f"Two of its collection exporters would write {each.output}.")
    draft = each.output.with_name(task.draft.format(len(outcome.drafts)))
    outcome.drafts[str(each.output)] = str(draft)
    report = export(draft, **asdict(each.options))
    outcome.warnings.extend(report.warnings)
    outcome.textures.extend(map(str, report.texture_files))
    if task.verify:
        outcome.checks.extend(_verified(draft, each.options, report.warnings))


def _verified(path: Path, options: Options, warnings: list[ExportWarning]) -> list[str]:
    from ...verify import verify

    verdict = verify(path, options, warnings)
    if verdict.failures:
        raise Error("The export differs from Blender's scene: " + " ".join(verdict.failures))
    return [verdict.summary, *verdict.notes]

"""One export: gather, cook, write."""

import os
from pathlib import Path
from typing import Any

from .cook.document import cook_document
from .cook.textures import CookedTextures
from .errors import Error, UsageError
from .options import Options
from .output import replacing
from .paths import expanded
from .paw.write.document import write
from .report import Progress, Report, Warnings


def export(
    filepath: str | os.PathLike[str], *, progress: Progress | None = None, **options: Any
) -> Report:
    """Writes the open Blender scene to a .paw file. `Options` lists the keywords.

    A failure raises `Error`, and leaves both the scene and any earlier file as they were.
    """
    chosen, warnings = Options.parse(options), Warnings()
    progress = progress or (lambda share, step: None)
    try:
        from .gather.job import Job
        from .gather.scene import gather
    except ModuleNotFoundError as error:
        raise Error(f"southpaw.export runs in Blender or with the bpy extra: {error}.") from error

    path = _destination(expanded(filepath).absolute())
    job = Job.start(chosen, warnings, progress)
    with gather(job) as snapshot:
        textures = CookedTextures(
            snapshot.materials, snapshot.world, snapshot.images, chosen, path, warnings
        )
        document = cook_document(snapshot, textures, chosen, warnings, progress)

    progress(0.85, "Writing")
    _check_strict(chosen, warnings)
    with textures, replacing(path) as file:
        size = write(document, file)
        _check_strict(chosen, warnings)  # Images are read, and can fail, as they are written.
        progress(1.0, "Done")
        textures.publish()
    return Report(path, size, list(warnings), tuple(textures.files))


def _destination(path: Path) -> Path:
    if path.suffix.lower() == ".blend":
        raise UsageError(f"Cannot write {path}: that is the name of a Blender file. Use .paw.")
    return path


def _check_strict(options: Options, warnings: Warnings) -> None:
    if options.strict and (messages := [warning.message for warning in warnings]):
        raise Error("A strict export allows no warnings. " + " ".join(messages))

"""One export: gather, cook, write."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .cook.document import cook_document
from .cook.textures import CookedTextures
from .errors import Error
from .options import Options
from .output import Drafts, check_strict, destination, images_and_prefabs
from .paths import expanded
from .paw.model import Document
from .paw.write.document import write
from .report import Progress, Report, Warnings

if TYPE_CHECKING:
    from .gather.job import Job


def export(
    filepath: str | os.PathLike[str], *, progress: Progress | None = None, **options: Any
) -> Report:
    """Writes the open Blender scene to a .paw file. `Options` lists the keywords.

    A failure raises `Error`, and leaves both the scene and any earlier file as they were.
    """
    chosen = Options.parse(options)
    with Drafts() as drafts:
        report = write_drafts(expanded(filepath).absolute(), chosen, drafts, progress)
        check_strict(chosen, report.warnings)
    return report


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """Has Python's garbage collector look only at young objects.

    The records of a large scene last until the end, and it would go through them again and again.
    """
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, 1 << 30)
    try:
        yield
    finally:
        gc.set_threshold(young, middle, old)


@_without_full_collections()
def write_drafts(
    path: Path, options: Options, drafts: Drafts, progress: Progress | None = None
) -> Report:
    """Writes the files of one export as drafts, which the caller puts in place."""
    warnings, progress = Warnings(), progress or (lambda share, step: None)
    try:
        from .gather.job import Job
    except ModuleNotFoundError as error:
        raise Error(f"southpaw.export runs in Blender or with the bpy extra: {error}.") from error

    destination(path)
    if not options.meshes:
        from .cook.clips.clips_only import CLIP_CODES, clips_only, without_surfaces

        options = without_surfaces(options)
    job = Job.start(options, warnings, progress)
    if options.prefab_dir:
        from .prefabs import PrefabWriter

        job = PrefabWriter(path, drafts, _document).with_prefabs(job)
    document = _document(job, path, drafts)
    document = document if options.meshes else clips_only(document)
    progress(0.85, "Writing")
    with drafts.writing(path) as file:
        size = write(document, file)
    progress(1.0, "Done")
    images, prefabs = images_and_prefabs(map(Path, drafts.shared))
    reported = [warning for warning in warnings if options.meshes or warning.code in CLIP_CODES]
    return Report(path, size, reported, tuple(images), tuple(prefabs))


def _document(job: "Job", path: Path, drafts: Drafts) -> Document:
    """Gathers and cooks the file at `path`. Its images are read later, as they are written."""
    from .gather.scene import gather

    options, warnings = job.options, job.warnings
    store = partial(drafts.share, path, options.texture_dir) if options.texture_dir else None
    with gather(job) as snapshot:
        textures = CookedTextures(
            snapshot.materials, snapshot.world, snapshot.images, options, store, warnings
        )
        return cook_document(snapshot, textures, options, warnings, job.progress)

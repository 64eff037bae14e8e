"""Writes each instanced collection once, as a shared .paw in `prefab_dir`."""

import io
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import bpy

from .errors import Error
from .gather.job import CopiesDiffer, Job, Prefab
from .gather.prefabs import prefab_collections
from .output import Drafts
from .paths import shared_folder
from .paw.model import Document
from .paw.schema.prefabs import MAX_PREFAB_DEPTH
from .paw.write.bounds import node_bounds
from .paw.write.document import write

MakeDocument = Callable[[Job, Path, Drafts], Document]
"""This gathers and cooks a job for the file at a path."""


class PrefabWriter:
    """A prefab's name depends on its bytes, so it is written before the files that refer to it."""

    def __init__(self, level: Path, drafts: Drafts, make_document: MakeDocument) -> None:
        self._level, self._drafts, self._make_document = level, drafts, make_document
        self._written: dict[bpy.types.Collection, Prefab | None] = {}

    def with_prefabs(self, job: Job, depth: int = 0) -> Job:
        """Writes the prefabs that a job's objects instance, and returns the job that knows them."""
        prefabs = {}
        for collection in prefab_collections(job):
            if collection not in self._written:
                self._written[collection] = self._attempt(job, collection, depth + 1)
            if prefab := self._written[collection]:
                # All prefabs lie in one folder, so one refers to another by its name alone.
                path = Path(prefab.path).name if depth else prefab.path
                prefabs[collection] = replace(prefab, path=path)
        return replace(job, prefabs=prefabs)

    def _attempt(self, outer: Job, collection: bpy.types.Collection, depth: int) -> Prefab | None:
        """Returns None, and takes back its nested prefabs, if the collection must stay inline."""
        written, shared_count = set(self._written), len(self._drafts.shared)
        try:
            return self._write(outer, collection, depth)
        except CopiesDiffer:
            for nested in self._written.keys() - written:
                if self._written[nested]:
                    del self._written[nested]
            self._drafts.withdraw(self._drafts.shared[shared_count:])
            return None

    def _write(self, outer: Job, collection: bpy.types.Collection, depth: int) -> Prefab:
        if depth > MAX_PREFAB_DEPTH:
            raise Error(
                f"Collection {collection.name!r} holds an instance of itself, "
                f"or prefabs are nested more than {MAX_PREFAB_DEPTH} deep."
            )
        job = outer.for_prefab(collection)
        options = job.options
        if options.texture_dir:  # It is relative to the level, wherever the prefabs lie.
            options = replace(options, texture_dir=str(self._folder(options.texture_dir)))
        job = replace(
            job,
            options=options,
            progress=lambda share, step: outer.progress(0.0, f"{collection.name}: {step}"),
        )
        path = self._folder(options.prefab_dir) / "prefab.paw"
        file = io.BytesIO()
        document = self._make_document(self.with_prefabs(job, depth), path, self._drafts)
        write(document, file)
        data, (_, bounds) = file.getvalue(), node_bounds(document)
        return Prefab(
            self._drafts.share(self._level, options.prefab_dir, collection.name, "paw", data),
            bounds if bounds.any() else None,
        )

    def _folder(self, option: str) -> Path:
        return Path(os.path.realpath(self._level.parent / shared_folder(option, self._level)))

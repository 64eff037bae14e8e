"""Has another Blender verify a copy of the scene, where it may play and spoil simulations."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..errors import Error
from ..gather.borrow.animation import animated_blocks
from ..gather.borrow.caches import all_point_caches, locked_caches
from ..gather.borrow.changes import Changes
from ..gather.borrow.quiet import Address, Value
from ..gather.job import Job
from ..options import Options
from ..paw.read.scene import load
from ..paw.read.tables import Tables
from ..report import Code, ExportWarning, Warnings
from .findings import Findings
from .reference.actions import animation_of
from .reference.simulations import replayed_fluids
from .reference.stage import assign_all
from .session import Session

_CARRIER = "Southpaw drivers"
"""The name of objects that hold the drivers of overrides, which Blender does not always save."""
_START = """
import bpy, importlib, json, os, sys
request = json.load(sys.stdin)
sys.path.insert(0, request["folder"])
importlib.import_module(request["module"]).answer(request)
os._exit(0)
"""


def verify_copy(
    file: Tables, job: Job, warnings: Sequence[ExportWarning], edits: Mapping[Address, Value]
) -> Findings:
    """Compares the unposed meshes and the clips. `edits` are the values that are not keyed yet."""
    package = Path(__file__).parents[1]
    with tempfile.TemporaryDirectory(prefix="southpaw-") as folder:
        copy = _save_copy(job, Path(folder))
        request = {
            "folder": str(package.parent),
            "module": f"{package.name}.verify.second_blender",
            "blend": str(copy),
            "path": str(file.path),
            "drafts": file.drafts,
            "prefab": job.prefab and job.prefab.name_full,
            "options": asdict(replace(job.options, scene=job.scene.name)),
            "layer": job.view_layer.name,
            "warnings": [astuple(warning) for warning in warnings],
            "edits": [[_label(block), *place, value] for (block, *place), value in edits.items()],
        }
        blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr"]
        command = [*(blender if bpy.app.binary_path else [sys.executable, "-c"]), _START]
        text = json.dumps(request, default=os.fspath).encode()
        run = subprocess.run(command, input=text, capture_output=True, check=False)
        if not copy.with_suffix(".json").exists():
            cause = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise Error(f"Cannot verify: Blender failed on a copy of the scene. {cause}".strip())
        return Findings.from_json(copy.with_suffix(".json").read_text("ascii"))


def _save_copy(job: Job, folder: Path) -> Path:
    """Saves the whole file, since writing only some data-blocks would drop their baked caches."""
    original = Path(bpy.data.filepath or "untitled.blend")
    copy, caches = folder / original.name, original.with_name(f"blendcache_{original.stem}")
    with Changes() as changes:
        for handlers in (bpy.app.handlers.save_pre, bpy.app.handlers.save_post):
            changes.callback(handlers.extend, handlers[:])
            handlers.clear()
        for block in (*bpy.data.actions, *bpy.data.collections):
            changes.set(block, "use_fake_user", block.use_fake_user or not block.users)
        for block in animated_blocks():
            if block.override_library and animation_of(block).drivers:
                carrier = bpy.data.objects.new(_CARRIER, None)
                changes.callback(bpy.data.objects.remove, carrier)
                carrier.use_fake_user, carrier[_CARRIER] = True, _label(block)
                _copy_drivers(block, carrier)
        changes.set(bpy.context.preferences.filepaths, "file_preview_type", "NONE")
        changes.set(bpy.data, "use_autopack", False)
        # Rebasing paths would outdate caches, but the copy must not have them locked.
        bpy.app.handlers.save_post.append(lambda *_: changes.enter_context(locked_caches()))
        changes.callback(bpy.app.handlers.save_post.clear)
        bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True, compress=False)
        job.evaluate()
    if bpy.data.filepath and caches.is_dir():
        shutil.copytree(caches, folder / caches.name)
    return copy


def _copy_drivers(source: bpy.types.ID, target: bpy.types.ID) -> None:
    drivers = target.animation_data_create().drivers
    for curve in animation_of(source).drivers:
        if not drivers.find(curve.data_path, index=curve.array_index):
            drivers.from_existing(src_driver=curve)


def _label(block: bpy.types.ID) -> str:
    return f"{block.id_type} {block.name_full}"


def answer(request: dict[str, Any]) -> None:
    """Runs in the other Blender."""
    copy = Path(request["blend"])
    options = Options.parse(request["options"])
    bpy.ops.wm.open_mainfile(filepath=str(copy), load_ui=False, use_scripts=options.allow_scripts)
    _keep_out_of_users_folders(copy.parent)
    job = Job.start(options, Warnings(), lambda share, step: None)
    prefab = {found.name_full: found for found in bpy.data.collections}.get(request["prefab"])
    job = replace(job, view_layer=job.scene.view_layers[request["layer"]], prefab=prefab)
    blocks = {_label(block): block for block in animated_blocks().values()}
    for carrier in [owner for owner in bpy.data.objects if owner.get(_CARRIER)]:
        if override := blocks.get(carrier[_CARRIER]):
            _copy_drivers(carrier, override)
        bpy.data.objects.remove(carrier)
    job.evaluate()
    edits = (edit for edit in request["edits"] if edit[0] in blocks)
    assign_all({(blocks[label], path, index): value for label, path, index, value in edits})
    findings = Findings([ExportWarning(Code(code), *rest) for code, *rest in request["warnings"]])
    with load(Path(request["path"]), request["drafts"]) as file, np.errstate(all="ignore"):
        Session(file, job, findings).run_on_copy()
    copy.with_suffix(".json").write_text(findings.to_json(), "ascii")


def _keep_out_of_users_folders(folder: Path) -> None:
    for cache in all_point_caches():
        if not cache.is_baked and (cache.id_data.library or cache.use_external):
            # Assigning these one by one would move or delete the files.
            for name in ("use_disk_cache", "use_external"):
                cache.point_caches.foreach_set(name, [False] * len(cache.point_caches))
    for number, domain in enumerate(replayed_fluids()):
        files, private = Path(bpy.path.abspath(domain.cache_directory)), folder / f"fluid{number}"
        domain.cache_directory = str(shutil.copytree(files, private) if files.is_dir() else private)

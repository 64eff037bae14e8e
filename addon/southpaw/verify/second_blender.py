"""Has another Blender verify the timeline of a copy of the scene, where it may play simulations."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..errors import Error
from ..gather.job import Job
from ..options import Options
from ..paw.read.scene import load
from ..paw.read.tables import Tables
from ..report import Code, ExportWarning, Warnings
from .findings import Findings, Verdict
from .session import Session

_FOLDER = "SOUTHPAW_VERIFY_FOLDER"
_START = f"""
import importlib, json, os, sys
with open(os.path.join(os.environ["{_FOLDER}"], "request.json"), encoding="utf-8") as file:
    request = json.load(file)
sys.path[:0] = request["search"]
importlib.import_module(request["module"]).answer(request)
os._exit(0)
"""


def verify_timeline(file: Tables, job: Job, warnings: Sequence[ExportWarning]) -> Verdict:
    package = Path(__file__).parents[1]
    with tempfile.TemporaryDirectory(prefix="southpaw-") as name:
        folder, original = Path(name), Path(bpy.data.filepath or "untitled.blend")
        bpy.data.libraries.write(str(folder / original.name), {job.scene}, path_remap="ABSOLUTE")
        if (
            bpy.data.filepath
            and (bakes := original.with_name(f"blendcache_{original.stem}")).is_dir()
        ):
            shutil.copytree(bakes, folder / bakes.name)
        request = {
            "search": [str(package.parent), *sys.path],
            "module": f"{package.name}.verify.second_blender",
            "blend": str(folder / original.name),
            "path": str(file.path),
            "drafts": file.drafts,
            "prefab": job.prefab and job.prefab.name_full,
            "scene": job.scene.name,
            "layer": job.view_layer.name,
            "options": asdict(job.options),
            "warnings": [astuple(warning) for warning in warnings],
        }
        (folder / "request.json").write_text(json.dumps(request, default=str), "utf-8")
        blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr"]
        command = [*(blender if bpy.app.binary_path else [sys.executable, "-c"]), _START]
        run = subprocess.run(
            command, env=os.environ | {_FOLDER: name}, capture_output=True, check=False
        )
        if not (answered := folder / "verdict.json").exists():
            cause = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise Error(f"Cannot verify: Blender failed to play the simulations. {cause}")
        return Verdict(**json.loads(answered.read_text("utf-8")))


def answer(request: dict[str, Any]) -> None:
    """Runs in the other Blender."""
    bpy.ops.wm.open_mainfile(filepath=request["blend"], load_ui=False, use_scripts=False)
    scene = bpy.data.scenes[request["scene"]]
    job = Job.start(Options.parse(request["options"]), Warnings(), lambda share, step: None)
    prefab = {found.name_full: found for found in bpy.data.collections}.get(request["prefab"])
    job = replace(job, scene=scene, view_layer=scene.view_layers[request["layer"]], prefab=prefab)
    findings = Findings([ExportWarning(Code(code), *rest) for code, *rest in request["warnings"]])
    with load(Path(request["path"]), request["drafts"]) as file, np.errstate(all="ignore"):
        Session(file, job, findings).run_simulated_timeline()
    verdict = json.dumps(asdict(findings.verdict()))
    Path(request["blend"]).with_name("verdict.json").write_text(verdict, "utf-8")

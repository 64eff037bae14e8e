"""The process that holds Blender. It reads one job as JSON from its standard input."""

import faulthandler
import json
import os
import shutil
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from statistics import median

import bpy

from . import probes, scenes
from .exporters import EXPORTERS, clip_bytes
from .results import Job, Result

_OUTPUT, _CACHE = Path("output"), Path("cache")


def build(builder: str, count: int, blend: str) -> None:
    """Saves one of `scenes`."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    getattr(scenes, builder)(count)
    bpy.ops.wm.save_as_mainfile(filepath=blend, compress=False)


def measure(job: Job) -> None:
    """Appends a line to results.jsonl for each file."""
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    _export(job)  # Loads the exporter's modules, which is not timed.
    # Sampling makes the clock of CPU time too coarse for a short export.
    clock = probes.BlenderClock(running=job.exporter == "southpaw" and not job.cpu)
    for blend in job.blends:
        result = _measured(job, blend, clock)
        with Path("results.jsonl").open("a") as file:
            print(json.dumps(asdict(result)), file=file)


def _measured(job: Job, blend: str, clock: probes.BlenderClock) -> Result:
    deadline = time.perf_counter() + job.budget
    times: list[float] = []
    memory, cpu, blender = None, 0.0, 0.0
    while not times or time.perf_counter() + times[-1] < deadline:
        _open(blend)
        before = None if times else probes.restart_peak_memory()
        faulthandler.dump_traceback_later(job.cap, exit=True)
        cpu, blender = cpu - _cpu_seconds(), blender - clock.seconds()
        times.append(_export(job))
        cpu, blender = cpu + _cpu_seconds(), blender + clock.seconds()
        faulthandler.cancel_dump_traceback_later()
        if before and (peak := probes.peak_memory()):
            memory = peak - before
    return Result(
        seconds=median(times),
        memory=memory,
        size=sum(path.stat().st_size for path in _OUTPUT.rglob("*") if path.is_file()),
        clip_bytes=clip_bytes(_OUTPUT),
        blender_share=min(blender / cpu, 1) if blender and cpu > 0.2 else None,
    )


def _cpu_seconds() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


def _open(blend: str) -> None:
    """Afresh, so that no export finds the triangles and normals of the one before."""
    with suppress(RuntimeError):  # Blender also raises this for a file that did load.
        bpy.ops.wm.open_mainfile(filepath=blend, load_ui=False)
    if not bpy.data.filepath or not Path(bpy.data.filepath).samefile(blend):
        raise RuntimeError(f"Blender cannot open {blend}.")
    bpy.context.evaluated_depsgraph_get()


def _export(job: Job) -> float:
    """Seconds for one export into an empty folder, with no bakes from an earlier one."""
    for folder in (_OUTPUT, _CACHE):
        shutil.rmtree(folder, ignore_errors=True)
    os.environ["SOUTHPAW_CACHE"] = str(_CACHE.resolve())
    _OUTPUT.mkdir()
    now = _cpu_seconds if job.cpu else time.perf_counter
    folder, start = _OUTPUT.resolve(), now()
    EXPORTERS[job.exporter](folder, job.options)
    return now() - start


if __name__ == "__main__":
    request = json.load(sys.stdin)
    if "builder" in request:
        build(**request)
    else:
        measure(Job(**request))
    os._exit(0)  # Freeing a large scene takes Blender seconds.

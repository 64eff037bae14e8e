"""A batch of real files against the two ways in which teams run glTF, all on one Blender."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from .results import Result, heading, row, speedup
from .runner import ENVIRONMENT

_CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"
_UNCHANGED = 1000
_COLD_CAP, _WARM_CAP = 200, 100
"""Seconds after which a rival is stopped, and its time so far stands as a lower bound."""

_GLTF = """
import bpy, contextlib, sys
output, *sources = sys.argv[sys.argv.index("--") + 1:]
for source in sources:
    print("@next", flush=True)
    with contextlib.suppress(RuntimeError):
        bpy.ops.wm.open_mainfile(filepath=source, use_scripts=False)
    with contextlib.suppress(RuntimeError):
        bpy.ops.export_scene.gltf(
            filepath=output, use_active_scene=True, export_apply=True, export_gn_mesh=True,
            export_cameras=True, export_lights=True, export_extras=True)
"""


def run(folder: Path, corpus: Path = _CORPUS) -> str:
    """The table, in Markdown."""
    blender = os.environ.get("SOUTHPAW_BLENDER") or shutil.which("blender")
    sources = sorted(corpus.rglob("*.blend"))
    if not blender or not sources:
        return "Not run: it needs a corpus, and a Blender program in SOUTHPAW_BLENDER or on PATH."
    ours, summary = _southpaw(blender, corpus, folder / "corpus", "--force")
    alone, _ = _southpaw(blender, corpus, folder / "corpus", "--force", "--jobs", "1")
    cold = _gltf(blender, sources, folder, 1, _COLD_CAP)
    warm = _gltf(blender, sources, folder, len(sources), _WARM_CAP)
    unchanged = _unchanged(blender, min(sources, key=lambda source: source.stat().st_size), folder)
    verdict = "target 1 s" if unchanged.seconds < 1 else "**misses 1 s**"
    lines = [
        heading(f"{len(sources)} files", "Time", "The batch is faster by"),
        row("`southpaw export`", ours, ""),
        row("`southpaw export --jobs 1`", alone, speedup(ours, alone)),
        row("glTF, one `blender --background` for each file", cold, speedup(ours, cold, 10)),
        row("glTF, one warm process", warm, speedup(ours, warm, 2)),
        "",
        f"The batch: {summary}.",
        f"A run over {_UNCHANGED:,} unchanged files takes {unchanged} ({verdict}).",
    ]
    return "\n".join(lines)


def _southpaw(blender: str, sources: Path, output: Path, *flags: str) -> tuple[Result, str]:
    """The time of the whole command, and its counts."""
    command = [sys.executable, "-m", "southpaw", "export", str(sources), "-o", str(output), *flags]
    started = time.perf_counter()
    process = subprocess.run(
        [*command, "--blender", blender], env=ENVIRONMENT, capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    if not (summaries := [line for line in process.stdout.splitlines() if " exported, " in line]):
        raise SystemExit(f"The batch did not run: {process.stderr}")
    return Result(seconds), summaries[-1].rpartition(" in ")[0]


def _gltf(blender: str, sources: Sequence[Path], folder: Path, at_once: int, cap: float) -> Result:
    """After a crash, a new process goes on with the next file."""
    command = [blender, "--background", "--factory-startup", "--python-expr", _GLTF, "--"]
    started = time.perf_counter()
    while sources:
        try:
            process = subprocess.run(
                [*command, folder / "scene.glb", *sources[:at_once]],
                env=ENVIRONMENT,
                capture_output=True,
                timeout=started + cap - time.perf_counter(),
            )
        except subprocess.TimeoutExpired:
            return Result(cap, capped=True)
        sources = sources[max(process.stdout.count(b"@next"), 1) :]
    seconds = time.perf_counter() - started
    if not (folder / "scene.glb").exists():
        return Result(note="failed")
    (folder / "scene.glb").unlink()
    return Result(seconds)


def _unchanged(blender: str, source: Path, folder: Path) -> Result:
    assets, build = folder / "assets", folder / "unchanged"
    for number in range(_UNCHANGED):
        copy = assets / str(number // 50) / f"{number}.blend"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    _southpaw(blender, assets, build)
    result, summary = _southpaw(blender, assets, build)
    if not summary.startswith(f"0 exported, {_UNCHANGED:,} up to date"):
        raise SystemExit(f"Unchanged files were not skipped: {summary}")
    return result

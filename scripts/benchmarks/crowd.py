"""Measures runtime/examples/crowd.c on a real character, alone and in a large level."""

import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

from .results import figure, heading, row
from .runner import ENVIRONMENT

_RUNTIME = Path(__file__).resolve().parents[2] / "runtime"
_ROBOT = "godot-tps-demo/enemies/red_robot/model/red_robot.blend"
_TARGET = 13_700
_BYSTANDERS = 5_000
_CASES = [
    ("`red_robot`, walking and idle", "alone.paw", "Walk-cycle", "Idle-cycle"),
    ("Its two busiest clips", "alone.paw", "NOEXP-TurnLeft45-noexp", "NOEXP-TurnRight45-noexp"),
    (f"Walking and idle among {_BYSTANDERS:,} nodes", "level.paw", "Walk-cycle", "Idle-cycle"),
]
"""Each has a title, a file and the two clips to blend."""

_NOTE = """\
Each figure is for one character in one frame: two clips sampled and blended, then world and
skinning matrices. The rig is exported with `bones="deform"`, and the program built with `gcc -O2`.
Callgrind counts the instructions. The time is the least CPU time of five runs with 1,000
characters, less that of loading."""


def run(folder: Path, corpus: Path) -> str:
    """Returns a Markdown table. It needs the corpus, GCC and Valgrind."""
    if not ((corpus / _ROBOT).exists() and shutil.which("gcc") and shutil.which("valgrind")):
        return "Not run: this needs the corpus, `gcc` and `valgrind`."
    program, source = folder / "crowd", _RUNTIME / "examples" / "crowd.c"
    subprocess.run(["gcc", "-O2", f"-I{_RUNTIME}", source, "-o", program, "-lm"], check=True)
    exporting = [sys.executable, "-m", __name__, str(corpus / _ROBOT), str(folder)]
    subprocess.run(exporting, check=True, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    lines = [heading("Clips", "Instructions", "Time")]
    for title, file, *clips in _CASES:
        command = [str(program), str(folder / file), "Armature", *clips]
        count = (_instructions(command, 101) - _instructions(command, 1)) / 1000
        seconds = (_seconds(command, 201) - _seconds(command, 1)) / 200_000
        cell = f"{count:,.0f} (target {_TARGET:,})"
        cell = cell if count <= _TARGET else f"**{count:,.0f} (misses {_TARGET:,})**"
        lines.append(row(title, cell, f"{figure(seconds * 1e6)} µs"))
    return "\n".join([*lines, "", _NOTE])


def _instructions(command: list[str], frames: int) -> int:
    counting = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={command[0]}.out"]
    done = subprocess.run(
        [*counting, *command, "10", str(frames)], check=True, capture_output=True, text=True
    )
    return int(re.findall(r"Collected : (\d+)", done.stderr)[0])


def _seconds(command: list[str], frames: int) -> float:
    times = []
    for _ in range(5):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*command, "1000", str(frames)], check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def _export(blend: str, folder: str) -> None:
    """Runs in a process of its own, which holds Blender."""
    import bpy

    import southpaw

    bpy.ops.wm.open_mainfile(filepath=blend)
    southpaw.export(Path(folder, "alone.paw"), bones="deform", bake="none")
    for number in range(_BYSTANDERS):
        bpy.data.scenes[0].collection.objects.link(bpy.data.objects.new(f"Prop{number}", None))
    southpaw.export(Path(folder, "level.paw"), bones="deform", bake="none")


if __name__ == "__main__":
    _export(*sys.argv[1:])

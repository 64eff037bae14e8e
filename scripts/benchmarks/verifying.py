"""Times `--verify` beside the export that it checks."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from .results import Result, heading, row
from .runner import ENVIRONMENT, Runner

_CASES = (
    ("{:,} small meshes", "meshes", 3000),
    ("{:,} animated objects", "movers", 200),
    ("A mesh of {:,} triangles", "smooth", 2_000_000),
    ("A character of {:,} triangles", "character", 50_000),
    ("{:,} instances", "instances", 1_000_000),
    ("Eight images of {:,} texels", "textures", 1 << 24),
)


def rows(runner: Runner) -> Iterator[str]:
    yield heading("Scene", "Export", "Verification", "Target: five exports and a second")
    for title, scene, count in _CASES:
        count = max(round(count * runner.size), 2)
        command = [sys.executable, "-m", __name__, scene, str(count), "cpu" * runner.cpu]
        subprocess.run(command, cwd=runner.folder, env=ENVIRONMENT, capture_output=True, check=True)
        export, check = map(float, (runner.folder / "verifying.txt").read_text().split())
        outcome = "met" if check <= 5 * export + 1 else "missed"
        yield row(title.format(count), Result(export), Result(check), outcome)


def _main(scene: str, count: str, cpu: str) -> None:
    import bpy

    import southpaw
    from southpaw.verify import verify

    from . import scenes

    clock = time.process_time if cpu else time.perf_counter
    bpy.ops.wm.read_homefile(use_empty=True)
    getattr(scenes, scene)(int(count))
    bpy.context.view_layer.update()
    started = clock()
    report = southpaw.export("verifying.paw")
    exported = clock()
    verdict = verify(report.path, southpaw.Options(), report.warnings)
    Path("verifying.txt").write_text(f"{exported - started} {clock() - exported}")
    assert not verdict.failures, verdict.failures


if __name__ == "__main__":
    _main(*sys.argv[1:])
    os._exit(0)  # bpy can crash or hang while Python shuts down.

"""What `prefab_dir` costs an export, and what it saves across levels."""

import os
import subprocess
import sys
import time
from pathlib import Path

from .results import figure, heading, row
from .runner import ENVIRONMENT

_LEVELS, _COLLECTIONS, _COPIES = 5, 40, 25


def run(folder: Path) -> str:
    """Returns the table, in Markdown. It is measured in a process of its own."""
    command = [sys.executable, "-m", __name__, str(folder)]
    scripts = Path(__file__).parents[1]
    subprocess.run(command, cwd=scripts, env=ENVIRONMENT, check=True, capture_output=True)
    return (folder / "table.md").read_text("utf-8")


def _build() -> None:
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    for number in range(_COLLECTIONS):
        bpy.ops.mesh.primitive_uv_sphere_add(segments=128, ring_count=64, radius=1 + number / 100)
        collection, statue = bpy.data.collections.new("Statue"), bpy.context.object
        collection.objects.link(statue)
        bpy.context.scene.collection.objects.unlink(statue)
        for copy in range(_COPIES):
            instancer = bpy.data.objects.new("Copy", None)
            instancer.instance_type, instancer.instance_collection = "COLLECTION", collection
            instancer.location = (3 * number, 3 * copy, 0)
            bpy.context.scene.collection.objects.link(instancer)
    bpy.context.view_layer.update()


def _measure(folder: Path) -> None:
    import southpaw

    _build()
    southpaw.export(folder / "warm.paw")
    title = f"{_COLLECTIONS} collections of 16,128 triangles, {_COPIES} instances of each"
    lines = [heading(title, "One export", f"Files of {_LEVELS} levels")]
    for label, prefab_dir in (("Default", ""), ("`prefab_dir`", "prefabs")):
        output, started = folder / f"levels-{prefab_dir}", time.perf_counter()
        for level in range(_LEVELS):
            southpaw.export(output / f"{level}.paw", prefab_dir=prefab_dir)
        seconds = (time.perf_counter() - started) / _LEVELS
        size = sum(path.stat().st_size for path in output.rglob("*.paw"))
        lines.append(row(label, f"{figure(seconds)} s", f"{figure(size / 1e6)} MB"))
    (folder / "table.md").write_text("\n".join(lines), "utf-8")


if __name__ == "__main__":
    _measure(Path(sys.argv[1]))
    os._exit(0)  # bpy can crash or hang while Python shuts down.

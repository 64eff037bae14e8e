"""Times the viewer in Chromium without a GPU, from its address to the first finished picture."""

import shutil
import statistics
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from .results import Result, amount, heading, row
from .runner import ENVIRONMENT

_SCENES = {
    "triangles": "One mesh of 1,000,000 triangles",
    "nodes": "20,000 nodes that share a cube",
    "meshes": "20,000 nodes, each with a cube of its own",
}
_FLAGS = [
    "--disable-background-networking",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]
_DRAWN = "body:not(.empty) #canvas[aria-busy=false]"
_WATCH = f"""new MutationObserver(() => {{
  if (document.querySelector("{_DRAWN}")) window.drawnAt ??= performance.now();
}}).observe(document, {{ subtree: true, attributeFilter: ["aria-busy"] }});"""
"""The page notes the moment itself, since Playwright looks for a selector only twice a second."""
_REPEATS = 3


def run(folder: Path) -> str:
    """Returns a Markdown table."""
    chromium = shutil.which("chromium")
    if not chromium or not find_spec("playwright"):
        return "Not run: this needs `chromium` and the Python package `playwright`."
    command = [sys.executable, "-m", __name__, str(folder)]
    subprocess.run(command, check=True, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    lines = [heading("Scene", "Size", "First picture (target: 2 s)")]
    for name, title in _SCENES.items():
        path = folder / f"{name}.paw"
        lines.append(row(title, amount(path.stat().st_size), Result(_seconds(chromium, path))))
    note = f"Each time is the median of {_REPEATS} new tabs of 1280 by 720, drawn by SwiftShader."
    return "\n".join([*lines, "", note])


def _seconds(chromium: str, path: Path) -> float:
    from playwright.sync_api import sync_playwright

    from southpaw.viewer.server import Server

    times = []
    with sync_playwright() as playwright, closing(Server(path)) as server:
        browser = playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
        for _ in range(_REPEATS):
            with closing(browser.new_page()) as page:
                page.add_init_script(_WATCH)
                page.goto(server.url)
                page.wait_for_selector(_DRAWN)
                times.append(page.evaluate("drawnAt") / 1000)
    return statistics.median(times)


def _export(folder: Path) -> None:
    """Runs in a process of its own, which holds Blender."""
    import bpy
    from mathutils import Matrix

    import southpaw

    from . import scenes, shapes

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scenes.smooth(1_000_000)
    southpaw.export(folder / "triangles.paw")
    bpy.data.objects.remove(bpy.data.objects[0])
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.data.meshes["Cube"]
    bpy.data.objects.remove(bpy.data.objects[0])
    nodes = [shapes.place(f"Crate{index}", cube) for index in range(20_000)]
    for index, node in enumerate(nodes):
        node.location = (index % 141 * 3, index // 141 * 3, 0)
    southpaw.export(folder / "nodes.paw")
    for index, node in enumerate(nodes):
        node.data = mesh = cube.copy()
        mesh.transform(Matrix.Scale(1 + index / 50_000, 4))
    southpaw.export(folder / "meshes.paw")


if __name__ == "__main__":
    _export(Path(sys.argv[1]))

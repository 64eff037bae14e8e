"""Times Southpaw beside Blender's own exporters, and prints Markdown as the results come.

Run it on an idle machine, with a Python that has the bpy package.
"""

import argparse
import os
import platform
import re
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from benchmarks import catalog, clip_error, cloth, comparisons, growth
from benchmarks.runner import Runner

ROOT = Path(__file__).resolve().parents[1]

METHOD = """\
Each exporter runs in a process of its own, with its modules loaded and the scene opened afresh and
evaluated before each timed export. A time is the median of the exports that fit in {budget:g} s, or
that of the first. Memory is what the first adds at its peak. Blender's share is the part of
Southpaw's CPU time that is sampled inside Blender and its libraries. Words in a cell name what
that exporter cannot write, and it then does not count as the fastest."""


def loading(runner: Runner) -> Iterator[str]:
    """Opening a file from C"""
    yield import_module("benchmarks.loading").run(_subfolder(runner, "loading"))


def crowd(runner: Runner) -> Iterator[str]:
    """Animating characters from C"""
    yield import_module("benchmarks.crowd").run(_subfolder(runner, "crowd"), runner.corpus)


def viewer(runner: Runner) -> Iterator[str]:
    """Opening a file in the viewer"""
    yield import_module("benchmarks.viewer").run(_subfolder(runner, "viewer"))


def batch(runner: Runner) -> Iterator[str]:
    """Batches"""
    yield import_module("benchmarks.batch").run(_subfolder(runner, "batch"))


def prefabs(runner: Runner) -> Iterator[str]:
    """Prefabs"""
    yield import_module("benchmarks.prefabs").run(_subfolder(runner, "prefabs"))


def baking(runner: Runner) -> Iterator[str]:
    """Baking colour, roughness and normal"""
    yield from import_module("benchmarks.baking").rows(runner)


def levels(runner: Runner) -> Iterator[str]:
    """Colliders and curves"""
    yield from import_module("benchmarks.levels").rows(runner)


def verifying(runner: Runner) -> Iterator[str]:
    """Verifying an export"""
    yield from import_module("benchmarks.verifying").rows(runner)


def _subfolder(runner: Runner, name: str) -> Path:
    (runner.folder / name).mkdir(exist_ok=True)
    return runner.folder / name


SECTIONS: dict[str, Callable[[Runner], Iterator[str]]] = {
    section.__name__: section
    for section in (
        comparisons.static,
        comparisons.characters,
        clip_error.clip_error,
        cloth.cloth,
        comparisons.cooked,
        comparisons.further,
        comparisons.corpus,
        growth.scaling,
        growth.interfaces,
        baking,
        loading,
        crowd,
        viewer,
        batch,
        prefabs,
        levels,
        verifying,
    )
}
"""Each one's docstring is its heading."""


def machine() -> str:
    """The hardware and the versions, in one sentence."""
    processor = platform.processor() or platform.machine()
    if (info := Path("/proc/cpuinfo")).exists():
        processor = [*re.findall(r"model name\s*: (.*)", info.read_text()), processor][0]
    return (
        f"{processor}, {os.cpu_count()} cores, {platform.system()}; Blender {version('bpy')}, "
        f"Python {platform.python_version()}, numpy {version('numpy')}."
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    add("--scene", nargs="+", default=["*"], help="names or patterns of scenes and corpus files")
    add("--exporter", nargs="+", default=list(catalog.LABELS), choices=catalog.LABELS)
    add("--size", type=float, default=1, help="factor on the size of every built scene")
    add("--cap", type=float, default=10, help="seconds after which a rival is stopped")
    add("--budget", type=float, default=2, help="seconds for which an export is repeated")
    add("--cpu", action="store_true", help="report CPU time, which a busy machine disturbs less")
    add("--corpus", type=Path, default=ROOT.parent / "shared" / "corpus", help="real .blend files")
    add("--folder", type=Path, default=ROOT / "build" / "bench", help="where scenes are kept")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"unknown section {name!r}; choose from {', '.join(SECTIONS)}")
    if find_spec("bpy") is None:
        parser.error("this Python has no bpy; use the one that scripts/demo.py sets up")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    sys.path.insert(0, str(ROOT / "addon"))
    arguments.folder.mkdir(parents=True, exist_ok=True)
    runner = Runner(
        folder=arguments.folder.resolve(),
        corpus=arguments.corpus.resolve(),
        size=arguments.size,
        cap=arguments.cap,
        budget=arguments.budget,
        cpu=arguments.cpu,
        scenes=arguments.scene,
        exporters=arguments.exporter,
    )
    print(machine(), METHOD.format(budget=runner.budget), sep="\n\n")
    if runner.cpu:
        print("\nTimes within Blender are CPU times.")
    for name in arguments.sections or SECTIONS:
        print(f"\n### {SECTIONS[name].__doc__}\n", flush=True)
        for line in SECTIONS[name](runner):
            print(line, flush=True)


if __name__ == "__main__":
    main()

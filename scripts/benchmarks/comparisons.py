"""The sections that set Southpaw beside other exporters. Each yields lines of Markdown."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import median

from . import catalog
from .catalog import LABELS, RIVALS, Case
from .results import UNKNOWN, Result, amount, figure, heading, row, share, speedup
from .runner import Runner

_PATIENCE = 6
"""Where a target needs glTF's memory or bytes, it gets this many caps to finish."""
_HEAVY = 100_000
"""Triangles."""


def static(runner: Runner) -> Iterator[str]:
    """Static scenes"""
    return _beside_all(runner, catalog.STATIC)


def further(runner: Runner) -> Iterator[str]:
    """Scenes that stress one thing each"""
    return _beside_all(runner, catalog.FURTHER)


def _beside_all(runner: Runner, cases: Iterable[Case]) -> Iterator[str]:
    """A table of times, then one of memory and file sizes."""
    names = [LABELS[name] for name in ("southpaw", *RIVALS)]
    yield heading("Scene", *names, "Against glTF", "Against the fastest", "Blender's share")
    amounts = []
    for case in runner.cases(cases):
        results = [_result(runner, case, name) for name in ("southpaw", *RIVALS)]
        ours, gltf, *_ = results
        timed = [result for result in results[1:] if result.timed and not result.note]
        fastest = min(timed, key=lambda result: result.seconds, default=Result())
        blender = UNKNOWN if ours.blender_share is None else f"{ours.blender_share:.0%}"
        ratios = speedup(ours, gltf, case.target), speedup(ours, fastest, 2)
        yield row(runner.title(case), *results, *ratios, blender)
        cells = [_amounts(result) for result in results]
        memory = share(ours.memory, gltf.memory, case.memory_target)
        amounts.append(row(runner.title(case), *cells, memory))
    yield "\n" + heading("Added memory / file size", *names, "Memory over glTF's")
    yield from amounts


def _result(runner: Runner, case: Case, exporter: str) -> Result:
    if exporter in case.lacks:
        return Result(note=case.lacks[exporter])
    patience = _PATIENCE if case.target and exporter == "gltf" else 1
    result = runner.measure(runner.blend(case), exporter, case.options, patience)
    return replace(result, note=case.skimps.get(exporter, "")) if result.timed else result


def _amounts(result: Result) -> str:
    return UNKNOWN if result.size is None else f"{amount(result.memory)} / {amount(result.size)}"


def characters(runner: Runner) -> Iterator[str]:
    """Characters and clips"""
    yield from _beside_all(runner, [catalog.CHARACTER])
    yield "\n" + heading(
        "Rig", "Southpaw", "glTF", "Faster", "Clips", "glTF's clips", "Bytes over glTF's"
    )
    for case in runner.cases([catalog.CHARACTER]):
        pair = [runner.measure(runner.blend(case), name, {}) for name in ("southpaw", "gltf")]
        yield _clip_row("The character", *pair)
    rigs = [file.path for file in runner.corpus_files() if file.animated_rig]
    ours = runner.measure_all(rigs, "southpaw", {}, 0)
    theirs = runner.measure_all(rigs, "gltf", {}, 0, _PATIENCE)
    for rig, our, their in zip(rigs, ours, theirs, strict=True):
        yield _clip_row(rig.name, our, their)


def _clip_row(title: str, ours: Result, gltf: Result) -> str:
    sizes = ours.clip_bytes, gltf.clip_bytes
    return row(title, ours, gltf, speedup(ours, gltf), *map(amount, sizes), share(*sizes, 0.5))


def cooked(runner: Runner) -> Iterator[str]:
    """`optimize` with `compact`, against glTF followed by gltfpack"""
    if not shutil.which("gltfpack"):
        yield "This section needs the native `gltfpack` on PATH."
        return
    options = {"optimize": True, "compact": True}
    yield heading("Scene", "Southpaw", LABELS["gltfpack"], "Faster", ".paw", ".glb")
    scenes = [(runner.title(case), runner.blend(case)) for case in runner.cases(catalog.COOKED)]
    scenes += [(f.path.name, f.path) for f in runner.corpus_files() if f.triangles >= _HEAVY]
    for title, blend in scenes:
        ours, theirs = (
            runner.measure(blend, name, options, 2) for name in ("southpaw", "gltfpack")
        )
        sizes = amount(ours.size), amount(theirs.size)
        yield row(title, ours, theirs, speedup(ours, theirs, 2), *sizes)


def corpus(runner: Runner) -> Iterator[str]:
    """Every file of the corpus, against glTF"""
    paths = [file.path for file in runner.corpus_files()]
    ours, theirs = (
        runner.measure_all(paths, name, {}, runner.budget / 10) for name in ("southpaw", "gltf")
    )
    pairs = {
        path.name: (our, their)
        for path, our, their in zip(paths, ours, theirs, strict=True)
        if our.timed and their.timed
    }
    if not pairs:
        yield f"No file of {runner.corpus} was exported by both."
        return
    ratios = {name: their.seconds / our.seconds for name, (our, their) in pairs.items()}
    sizes = {name: a.size / b.size for name, (a, b) in pairs.items() if a.size and b.size}
    failures = [sum(not result.timed for result in results) for results in (ours, theirs)]
    yield (
        f"Of {len(paths)} files, Southpaw failed on {failures[0]} and glTF on {failures[1]}. "
        f"The median speed against glTF is {speedup(Result(1), Result(median(ratios.values())), 4)}"
        f", and the median size {figure(median(sizes.values()))} times glTF's. "
        f"{sum(ratio < 1 for ratio in ratios.values())} files are slower than with glTF. These are "
        "the five slowest and the five largest against it.\n"
    )
    yield heading("File", "Southpaw", "glTF", "Faster", ".paw", ".glb", "Clips in each")
    worst = sorted(ratios, key=ratios.__getitem__)[:5] + sorted(sizes, key=sizes.__getitem__)[-5:]
    for name in dict.fromkeys(worst):
        our, their = pairs[name]
        files = amount(our.size), amount(their.size)
        clips = f"{amount(our.clip_bytes)} / {amount(their.clip_bytes)}"
        yield row(name, our, their, speedup(our, their, 1), *files, clips)

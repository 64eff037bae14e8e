"""Sets a baked cloth as morphs beside Blender's two exporters of vertex caches."""

from collections.abc import Iterator

from .catalog import CLOTH, LABELS, Case
from .results import amount, heading, row, share, speedup
from .runner import Runner

_CASES = (
    CLOTH,
    Case("faceted_cloth", "Faceted cloth, {:,} vertices, 120 frames", "faceted_cloth", 10_000),
)


def cloth(runner: Runner) -> Iterator[str]:
    """A baked cloth that swings from two corners"""
    yield heading("Cloth", "Southpaw", "Rival", "Faster", ".paw", "Rival's file", "Bytes over it")
    for case in runner.cases(_CASES):
        ours = runner.measure(runner.blend(case), "southpaw", {})
        for exporter in ("alembic", "animated_usd"):
            theirs = runner.measure(runner.blend(case), exporter, {})
            sizes = ours.size, theirs.size
            cells = speedup(ours, theirs, 1), *map(amount, sizes), share(*sizes, 0.5)
            yield row(f"{runner.title(case)}, against {LABELS[exporter]}", ours, theirs, *cells)

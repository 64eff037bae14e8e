"""Shows what a larger `clip_error` saves on a real rig that Blender has to play."""

from collections.abc import Iterator

from .results import amount, heading, row, share, speedup
from .runner import Runner

_TARGET_BYTES = 200_000


def clip_error(runner: Runner) -> Iterator[str]:
    """`clip_error` of 1 mm against the default, with deform bones"""
    yield heading("Rig", "At 1 mm", "At 0.1 mm", "Faster", "Clips", "At 0.1 mm", "Over 200 kB")
    for rig in (file.path for file in runner.corpus_files() if file.path.stem == "red_robot"):
        loose, exact = (
            runner.measure(rig, "southpaw", {"bones": "deform", "clip_error": error})
            for error in (1e-3, 1e-4)
        )
        sizes = amount(loose.clip_bytes), amount(exact.clip_bytes)
        over = share(loose.clip_bytes, _TARGET_BYTES, 1)
        yield row(rig.stem, loose, exact, speedup(loose, exact, 2), *sizes, over)

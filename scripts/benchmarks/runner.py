"""Builds scenes once, and runs each exporter on them in a process of its own."""

import csv
import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from .catalog import Case
from .results import Job, Result

_HERE = Path(__file__).resolve().parent
ENVIRONMENT = os.environ | {
    "PYTHONPATH": os.pathsep.join([str(_HERE.parent), str(_HERE.parents[1] / "addon")]),
    "PYTHONDONTWRITEBYTECODE": "",  # An installed add-on has its bytecode, as the rivals do.
}
OUR_CAP = 300
"""Seconds after which Southpaw counts as hung."""


@dataclass(frozen=True)
class CorpusFile:
    path: Path
    triangles: int
    animated_rig: bool


@dataclass(frozen=True)
class Runner:
    """The settings of one run of the benchmark."""

    folder: Path
    corpus: Path
    size: float
    cap: float
    budget: float
    cpu: bool
    scenes: Sequence[str]
    exporters: Sequence[str]
    _known: dict[str, Result] = field(default_factory=dict)

    def cases(self, cases: Iterable[Case]) -> list[Case]:
        """Those that were asked for."""
        return [case for case in cases if self._wanted(case.name)]

    def corpus_files(self) -> list[CorpusFile]:
        """Those that were asked for. There are none without the corpus's catalog.tsv."""
        if not (catalog := self.corpus / "catalog.tsv").is_file():
            return []
        rows = csv.DictReader(catalog.read_text("utf-8").splitlines(), delimiter="\t")
        return [
            CorpusFile(
                self.corpus / row["path"],
                int(row["triangles"]),
                int(row["bones"]) > 0 and int(row["actions"]) > 0,
            )
            for row in rows
            if self._wanted(Path(row["path"]).stem)
        ]

    def _wanted(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.scenes)

    def count(self, case: Case) -> int:
        return max(round(case.count * self.size), 10)

    def title(self, case: Case) -> str:
        return case.title.format(self.count(case))

    def blend(self, case: Case, count: int | None = None) -> Path:
        """The case's file, which is built again only when the builders or Blender change."""
        count = count or self.count(case)
        builders = ("scenes.py", "shapes.py", "baking.py", "levels.py")
        sources = b"".join((_HERE / name).read_bytes() for name in builders)
        stamp = hashlib.sha256(sources + version("bpy").encode()).hexdigest()[:8]
        blend = self.folder / "scenes" / f"{case.builder}-{count}-{stamp}" / "scene.blend"
        if not blend.exists():
            blend.parent.mkdir(parents=True, exist_ok=True)
            job = {"builder": case.builder, "count": count, "blend": str(blend)}
            if (process := _work(job, blend.parent)).returncode:
                raise SystemExit(f"Cannot build {case.name}:\n{process.stderr}")
        return blend

    def measure(
        self, blend: Path, exporter: str, options: Mapping[str, object], patience: float = 1
    ) -> Result:
        """One export in a fresh process. `patience` multiplies a rival's cap."""
        key = repr((blend, exporter, options))
        if key not in self._known:
            [self._known[key]] = self.measure_all([blend], exporter, options, self.budget, patience)
        return self._known[key]

    def measure_all(
        self,
        blends: Sequence[Path],
        exporter: str,
        options: Mapping[str, object],
        budget: float,
        patience: float = 1,
    ) -> list[Result]:
        """The files in one process, and in a new one after each that fails or passes the cap."""
        ours = exporter in ("southpaw", "operator")
        if ("southpaw" if ours else exporter) not in self.exporters:
            return [Result(note="not run")] * len(blends)
        cap = OUR_CAP if ours else self.cap * patience
        results: list[Result] = []
        while remaining := blends[len(results) :]:
            job = Job(exporter, options, list(map(str, remaining)), cap, budget, self.cpu)
            with TemporaryDirectory(dir=self.folder) as scratch:
                (lines := Path(scratch, "results.jsonl")).touch()
                process = _work(asdict(job), Path(scratch))
                results += [Result(**json.loads(line)) for line in lines.read_text().splitlines()]
            if len(results) == len(blends):
                break
            if "Timeout (" in process.stderr:
                results.append(Result(cap, capped=True))
            else:
                cause = [f"status {process.returncode}", *re.findall(r".*Error.*", process.stderr)][
                    -1
                ]
                print(f"{exporter} failed on {blends[len(results)]}: {cause}", file=sys.stderr)
                results.append(Result(note="failed"))
        return results


def _work(job: Mapping[str, object], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", f"{__package__}.worker"],
        input=json.dumps(job),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        cwd=folder,
        env=ENVIRONMENT,
    )

"""Reads a written file back and compares it with what Blender renders.

It shares no conversion with the exporter, so that a fault of one cannot cancel out.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..gather.borrow.changes import Changes
from ..gather.borrow.private import has_simulated_bodies
from ..gather.job import Job
from ..options import Options
from ..paw.read.scene import load
from ..report import ExportWarning, Warnings
from .findings import Findings, Verdict
from .reference.simulations import has_unbaked_simulations
from .reference.stage import apart
from .second_blender import verify_timeline
from .session import Session

__all__ = ["Verdict", "verify"]


def verify(
    path: str | os.PathLike[str],
    options: Options,
    warnings: Sequence[ExportWarning] = (),
    drafts: Mapping[str, str] | None = None,
) -> Verdict:
    """Compares a file with the open scene, given the options and the warnings of its export."""
    job, findings = Job.start(options, Warnings(), lambda share, step: None), Findings(warnings)
    played = []
    with load(Path(path), drafts) as level, np.errstate(all="ignore"):
        files = [(level, job)]
        for file, job in files:  # The list grows by each prefab that is met.
            simulates = options.clips == "scene" and has_unbaked_simulations(job.scene)
            with Changes() as changes:
                is_alone = job.prefab and not (simulates or has_simulated_bodies(job))
                session = Session(file, apart(changes, job) if is_alone else job, findings)
                session.run(play_timeline=not simulates)
            if simulates:
                played.append(verify_timeline(file.tables, job, warnings))
            for collection, node in session.prefabs:
                prefab = level.prefab(node)
                if not any(prefab is seen and other.prefab == collection for seen, other in files):
                    files.append((prefab, job.for_prefab(collection)))
    verdict = findings.verdict()
    return Verdict(
        verdict.failures + [failure for other in played for failure in other.failures],
        verdict.notes + [note for other in played for note in other.notes],
        verdict.summary,
    )

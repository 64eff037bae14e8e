"""Reads a written file back and compares it with what Blender renders.

It shares no conversion with the exporter, so that a fault of one cannot cancel out.
"""

import gc
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..gather.job import Job
from ..options import Options
from ..paw.read.scene import Scene, load
from ..report import ExportWarning, Warnings
from .findings import Findings, Verdict
from .reference.simulations import could_spoil_caches
from .second_blender import verify_copy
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
    with load(Path(path), drafts) as level, np.errstate(all="ignore"):
        _verify_files(level, job, findings, warnings)
    if sys.platform == "win32":  # A session's leftover arrays would keep the file from renaming.
        gc.collect()
    return findings.verdict()


def _verify_files(
    level: Scene, job: Job, findings: Findings, warnings: Sequence[ExportWarning]
) -> None:
    files = [(level, job)]
    for file, job in files:  # The list grows by each prefab that is met.
        session = Session(file, job, findings)
        if could_spoil_caches(job, file):
            findings.merge(verify_copy(file.tables, job, warnings, session.run_stored_pose()))
        else:
            session.run()
        for collection, node in session.prefabs:
            prefab = level.prefab(node)
            if not any(prefab is seen and other.prefab == collection for seen, other in files):
                files.append((prefab, job.for_prefab(collection)))

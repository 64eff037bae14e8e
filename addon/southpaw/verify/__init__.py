"""Reads a written file back and compares it with what Blender renders.

It shares no conversion with the exporter, so that a fault of one cannot cancel out.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..gather.job import Job
from ..options import Options
from ..paw.read.scene import load
from ..report import ExportWarning, Warnings
from .findings import Findings, Verdict
from .reference.simulations import has_unbaked_simulations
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
    simulates = options.clips == "scene" and has_unbaked_simulations(job.scene)
    with load(Path(path), drafts) as file, np.errstate(all="ignore"):
        Session(file, job, findings).run(play_timeline=not simulates)
    verdict = findings.verdict()
    if not simulates:
        return verdict
    played = verify_timeline(Path(path), job, warnings)
    return Verdict(
        verdict.failures + played.failures, verdict.notes + played.notes, verdict.summary
    )

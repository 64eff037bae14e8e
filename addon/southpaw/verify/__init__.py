"""Reads a written file back and compares it with what Blender renders.

Nothing here comes from the exporter, so a fault of its conversions cannot cancel out.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..options import Options
from ..paw.read.scene import Scene, load
from ..report import ExportWarning
from .checks.cameras import check_targets
from .checks.levels import level_faults
from .checks.materials import Materials
from .checks.nodes import check_hierarchy
from .checks.streams import stream_faults
from .findings import Findings, Verdict
from .reference.scope import Scope
from .session import Session

__all__ = ["Verdict", "verify"]


def verify(
    path: str | os.PathLike[str],
    options: Options,
    warnings: Sequence[ExportWarning] = (),
    drafts: Mapping[str, str] | None = None,
) -> Verdict:
    """Holds a file against the open scene, given the options and the warnings of its export."""
    findings, scope = Findings(warnings), Scope.of(options)
    with load(Path(path), drafts) as file, np.errstate(all="ignore"):
        session = Session(file, options, scope, findings)
        session.run()
        cycles = scope.scene.render.engine == "CYCLES"
        Materials(file, options, findings, cycles).check(session.materials, scope.scene.world)
        _check_file(file, options, findings)
    return findings.verdict()


def _check_file(file: Scene, options: Options, findings: Findings) -> None:
    check_targets(file, findings)
    check_hierarchy(file, findings)
    for mesh in file.meshes:
        for fault in (*stream_faults(mesh, options.compact), *level_faults(mesh)):
            findings.add(mesh.name, fault)

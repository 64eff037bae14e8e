"""Where the settings that came with somebody else's files may send a batch's output."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import UsageError
from ..options import SPECS
from ..output import lies_within
from ..paths import PathLike, shared_folder


def shared_folders(options: Mapping[str, object], paw: Path) -> dict[str, Path]:
    """Returns the folder that each option such as `texture_dir` names for this output."""
    return {
        name: paw.parent / shared_folder(str(options[name]), paw)
        for name in SPECS
        if name.endswith("_dir") and options.get(name)
    }


def confine(
    options: Mapping[str, object], paw: Path, allowed: Sequence[PathLike], author: str, advice: str
) -> None:
    """Refuses options from an untrusted `author` that would write outside the allowed folders."""
    for name, folder in shared_folders(options, paw).items():
        if not lies_within(folder, allowed):
            raise UsageError(
                f"{author} sets {name} to {os.path.realpath(folder)}, which is outside the output "
                f"folder and the folder of southpaw.toml. {advice}"
            )

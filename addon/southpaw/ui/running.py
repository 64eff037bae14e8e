"""Running an export from Blender's interface."""

from pathlib import Path

from ..errors import Error
from ..report import Report
from .messages import record
from .preview import pass_on_warnings
from .progress import status_bar
from .stored import StoredExport
from .trust import refuse_unchosen_folders


def run(stored: StoredExport, is_scripted: bool = False) -> Report:
    """Exports with a progress bar, and lists the warnings or the failure.

    Only the paths of a script's own call are followed wherever they lead.
    """
    from ..exporter import export  # brings numpy, which enabling the add-on can do without

    path = Path(stored.filepath)
    try:
        path = stored.destination()
        if not is_scripted:
            refuse_unchosen_folders(stored)
        with status_bar() as progress:
            report = export(path, progress=progress, **stored.options)
    except Exception as error:
        record(path, failure=str(error) if isinstance(error, Error) else repr(error))
        raise
    record(path, report.warnings)
    pass_on_warnings(report)
    return report

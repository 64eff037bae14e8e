"""Running an export from Blender's interface."""

from pathlib import Path

from ..errors import Error
from ..report import Report
from .messages import record
from .preview import pass_on_warnings
from .progress import status_bar
from .stored import StoredExport


def run(stored: StoredExport) -> Report:
    """Exports with a progress bar, and lists the warnings or the failure."""
    from ..exporter import export  # brings numpy, which enabling the add-on can do without

    path = Path(stored.filepath)
    try:
        path = stored.destination()
        with status_bar() as progress:
            report = export(path, progress=progress, **stored.options)
    except Exception as error:
        record(path, failure=str(error) if isinstance(error, Error) else repr(error))
        raise
    record(path, report.warnings)
    pass_on_warnings(report)
    return report

"""The viewers that the Preview button has opened, which follow later exports of their files."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from ..report import Report, grouped

if TYPE_CHECKING:
    from ..viewer.server import Server

_servers: dict[Path, "Server"] = {}


def show(report: Report) -> None:
    """Opens an export in the browser."""
    from ..viewer.server import Server  # brings numpy, which enabling the add-on can do without

    if report.path not in _servers:
        _servers[report.path] = Server(report.path)
    pass_on_warnings(report)
    bpy.ops.wm.url_open(url=_servers[report.path].url)


def pass_on_warnings(report: Report) -> None:
    """Gives an export's warnings to the viewer that shows its file, if there is one."""
    if server := _servers.get(report.path):
        server.warnings = [str(group) for group in grouped(report.warnings)]


def close_all() -> None:
    while _servers:
        _servers.popitem()[1].close()

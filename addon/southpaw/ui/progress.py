"""A progress bar in the status bar."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import bpy

from ..report import Progress

_PAUSE = 0.3
"""So many seconds pass before the bar appears, and between two drawings of it."""


@contextmanager
def status_bar() -> Iterator[Progress | None]:
    """Gives a callback that draws the bar, or None where there is no window."""
    if bpy.app.background or bpy.context.window is None:
        yield None
        return
    workspace = bpy.context.workspace
    due = time.monotonic() + _PAUSE

    def show(done: float, step: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            text = f"Southpaw: {step}"
            workspace.status_text_set(lambda bar, _: _draw(bar, done, text))
            _redraw()
            due = time.monotonic() + _PAUSE

    try:
        yield show
    finally:
        workspace.status_text_set(None)


def _draw(bar: bpy.types.Header, done: float, text: str) -> None:
    row = bar.layout.row()
    row.ui_units_x = 20
    row.progress(factor=done, text=text, type="BAR")


def _redraw() -> None:
    """An export holds Blender's main loop, and only this timing operator draws outside it."""
    with redirect_stdout(io.StringIO()):
        bpy.ops.wm.redraw_timer(type="DRAW_SWAP", iterations=1)

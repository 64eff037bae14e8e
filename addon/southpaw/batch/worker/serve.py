"""The life of a worker process: read a task, answer it, and end when the batch does."""

import gc
import os
import shutil
import sys
import threading
from queue import SimpleQueue
from typing import Any, BinaryIO

from ..tasks import Task, decode, encode

OLDEST_BLENDER = (4, 2)


def serve() -> None:
    """Answers tasks until standard input closes."""
    requests, replies = _take_pipes()
    messages: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, messages), daemon=True).start()

    greeting = messages.get()
    if tuple(greeting["python"]) == sys.version_info[:2]:
        sys.path += [path for path in greeting["packages"] if path not in sys.path]
    gc.disable()  # Starting makes many objects and next to no garbage.
    import bpy

    if bpy.app.version < OLDEST_BLENDER:
        sys.exit(f"It is Blender {bpy.app.version_string}, and Southpaw needs 4.2 or later")
    from .exporting import run

    gc.freeze()
    gc.enable()
    reply: Any = {"program": bpy.app.binary_path}
    while True:
        replies.write(encode(reply))
        replies.flush()
        reply = run(Task(**messages.get()))


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes out of the reach of Blender and of scripts, whose prints go to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _listen(requests: BinaryIO, messages: SimpleQueue[Any]) -> None:
    """Queues messages, and ends even a busy worker when the pipe closes with the batch."""
    try:
        for line in requests:
            if message := decode(line):
                messages.put(message)
        shutil.rmtree(sys.modules["bpy"].app.tempdir, ignore_errors=True)
    finally:
        os._exit(0)

"""One worker process, seen from the batch."""

import os
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from ..errors import Error
from .launcher import Launcher
from .tasks import decode, encode

# In a group of its own, a worker is spared the terminal's Ctrl-C, and dies with its children.
_DETACHED: dict[str, Any]
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
else:
    _DETACHED = {"start_new_session": True}

_SECONDS_TO_END = 0.5


class Ended(Exception):
    """The process ended instead of answering. The message says how."""


class Process:
    """Sends messages to a worker and waits for its answers."""

    def __init__(self, launcher: Launcher, verbose: bool) -> None:
        # While its far end is open here too, writing to a dead worker raises no SIGPIPE. Blender
        # does not ignore that signal as Python does, and would end with the user's unsaved work.
        far, near = os.pipe()
        self._far_end, self._requests = os.fdopen(far, "rb"), os.fdopen(near, "wb")
        # os.environ lacks what bpy sets for itself, such as an OCIO that another version refuses.
        pipe = subprocess.PIPE
        try:
            self._popen = subprocess.Popen(
                launcher.command(),
                stdin=far,
                stdout=pipe,
                stderr=pipe,
                env=os.environ,
                **_DETACHED,
            )
        except OSError as error:
            raise Error(f"Cannot start {launcher}: {error.strerror}.") from error
        self.last_words: deque[str] = deque(maxlen=1)
        self._verbose = verbose
        self._answers: SimpleQueue[Any] = SimpleQueue()
        self._readers = [
            threading.Thread(target=self._read, args=(stream,), daemon=True)
            for stream in (self._popen.stdout, self._popen.stderr)
        ]
        for reader in self._readers:
            reader.start()

    def ask(self, message: Any, timeout: float) -> Any:
        """Returns the answer to a message, or raises Ended or TimeoutError."""
        with suppress(ValueError):  # Another thread has stopped it, which the reader reports.
            self._requests.write(encode(message))
            self._requests.flush()
        try:
            answer = self._answers.get(timeout=min(timeout, threading.TIMEOUT_MAX))
        except Empty:
            raise TimeoutError from None
        if answer is None:
            self.stop()
            raise Ended(_ending(self._popen.returncode))
        return answer

    def hang_up(self) -> None:
        """Closes its input, upon which it ends by itself."""
        self._requests.close()
        self._far_end.close()

    def stop(self) -> None:
        """Hangs up and waits for the end, which comes by force if the process does not notice."""
        self.hang_up()
        self._readers[0].join(_SECONDS_TO_END)  # Wakes at once, where `wait` would poll.
        try:
            self._popen.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._kill()
            self._popen.wait()
        self._readers[-1].join(_SECONDS_TO_END)  # For its last words.

    def _kill(self) -> None:
        if sys.platform == "win32":
            tree = ["taskkill", "/F", "/T", "/PID", str(self._popen.pid)]
            subprocess.run(tree, capture_output=True, check=False, **_DETACHED)
        else:
            with suppress(OSError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.kill()

    def _read(self, stream: IO[bytes]) -> None:
        answers = stream is self._popen.stdout
        with stream:
            for line in stream:
                if answers and (answer := decode(line)):
                    self._answers.put(answer)
                elif text := line.decode(errors="replace").rstrip():
                    if not answers:
                        self.last_words.append(text)
                    if self._verbose:
                        print(text, file=sys.stderr)
        if answers:
            self._answers.put(None)


def _ending(status: int) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    return f"exit status {status:#x}" if status > 255 else f"exit status {status}"

"""Warm workers on this machine."""

import os
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from ..errors import Error
from .launcher import Launcher
from .process import Ended, Process
from .tasks import Outcome, Task

_SECONDS_TO_START = 300
_MOST_JOBS = 8
"""By default. Each worker holds a whole scene, and Blender uses several cores by itself."""


class Pool:
    """Starts workers as tasks need them, and replaces those that end."""

    def __init__(self, launcher: Launcher, jobs: int | None, timeout: float, verbose: bool) -> None:
        self._launcher, self._timeout, self._verbose = launcher, timeout, verbose
        self._threads = ThreadPoolExecutor(jobs or min(os.cpu_count() or 1, _MOST_JOBS))
        self._lock = threading.Lock()
        self._closed = False
        self._running: set[Process] = set()
        self._idle: list[Process] = []
        self._wrapped_program: dict[str, str] = {}

    def identity(self) -> str:
        return self._launcher.identity()

    def submit(self, task: Task) -> Future[Outcome]:
        return self._threads.submit(self.run, task)

    def run(self, task: Task) -> Outcome:
        """Does a task in the calling thread. Raises Error only if no worker can start."""
        with self._lock:
            # Scripts may change a worker for good, so such a file shares its worker with no other.
            warm = self._idle.pop() if self._idle and not task.allow_scripts else None
        process, started = warm or self._start(), time.monotonic()
        try:
            outcome = Outcome.from_json(process.ask(task, self._timeout))
        except TimeoutError:
            self._retire(process)
            outcome = Outcome(error=f"Timed out after {self._timeout:g} seconds.")
        except Ended as ending:
            self._retire(process)
            if warm:  # An earlier file may be to blame.
                return self.run(task)
            if task.windows and not task.allow_scripts:  # Old files' windows can crash it.
                return self.run(replace(task, windows=False))
            outcome = Outcome(error=f"Blender crashed ({ending}).")
        else:
            # An add-on that fails can be left half registered.
            if task.allow_scripts or outcome.needs_new_worker or (task.addons and outcome.error):
                self._retire(process)
            else:
                self._idle.append(process)
        inputs = outcome.inputs | self._wrapped_program
        return replace(outcome, inputs=inputs, seconds=time.monotonic() - started)

    def close(self) -> None:
        """Drops the tasks that wait, and ends all workers, busy or not."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
            self._idle.clear()
        running = list(self._running)
        for process in running:  # So that they end side by side.
            process.hang_up()
        for process in running:
            self._retire(process)
        self._threads.shutdown()

    def _start(self) -> Process:
        with self._lock:
            if self._closed:
                raise Error("The batch has ended.")
            process = Process(self._launcher, self._verbose)
            self._running.add(process)
        # With the same version of Python, Blender can use the encoders that were installed here.
        packages = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
        greeting = {"python": sys.version_info[:2], "packages": packages}
        try:
            program = process.ask(greeting, _SECONDS_TO_START)["program"]
        except (Ended, TimeoutError) as error:
            self._retire(process)
            cause = "".join(process.last_words).rstrip(".") or str(error) or "it does not answer"
            raise Error(f"Cannot start {self._launcher}: {cause}.") from error
        # A script that starts Blender stays the same when Blender is updated.
        if (
            Path(program).is_file()
            and Path(program).resolve() != Path(self._launcher.program).resolve()
        ):
            self._wrapped_program = {program: program}
        return process

    def _retire(self, process: Process) -> None:
        process.stop()
        self._running.discard(process)

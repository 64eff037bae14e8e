"""Workers on a Dask cluster whose machines see the same files at the same paths."""

from concurrent.futures import Future
from functools import cache
from importlib import import_module

from ..errors import Error, UsageError
from .cache.records import southpaw_identity
from .launcher import find_launcher
from .pool import Pool
from .tasks import Outcome, Task

_SECONDS_TO_CONNECT = 30


class Cluster:
    """A cluster acts as a Pool. Each Dask worker keeps a Pool, so a crash costs it nothing."""

    def __init__(self, address: str, blender: str | None, timeout: float) -> None:
        try:
            distributed = import_module("distributed")
        except ImportError as error:
            raise UsageError("--scheduler needs Dask: install Southpaw's cluster extra.") from error
        try:
            self._client = distributed.Client(
                address, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise Error(f"Cannot reach the Dask scheduler at {address}: {error}.") from error
        self._executor = self._client.get_executor(pure=False)
        self._blender, self._timeout = blender, timeout
        self._identity = ""

    def identity(self) -> str:
        """Identifies the workers' Blender, which all of them must share."""
        try:
            self._client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
            identities = self._client.run(_identity, self._blender)
        except TimeoutError as error:
            raise Error("The Dask scheduler has no workers.") from error
        except ImportError as error:
            raise Error(f"Install Southpaw on every machine of the cluster: {error}.") from error
        self._identity = next(iter(identities.values()))
        return self._identity

    def submit(self, task: Task) -> Future[Outcome]:
        expected = (southpaw_identity(), self._identity or self.identity())
        result: Future[Outcome] = Future()
        sent = self._executor.submit(_run, task, self._blender, self._timeout, expected)
        sent.add_done_callback(lambda sent: result.set_result(_outcome(sent)))
        return result

    def close(self) -> None:
        self._client.close()


def _outcome(sent: Future[Outcome]) -> Outcome:
    """Returns a task's outcome. Dask gives up on one that has ended several of its workers."""
    if sent.cancelled():
        return Outcome(error="The cluster dropped it.")
    if error := sent.exception():
        return Outcome(error=f"The cluster failed on it: {error}")
    return sent.result()


def _identity(blender: str | None) -> str:
    return find_launcher(blender).identity()


def _run(task: Task, blender: str | None, timeout: float, expected: tuple[str, str]) -> Outcome:
    pool = _pool(blender, timeout, _identity(blender))
    if (southpaw_identity(), pool.identity()) != expected:
        raise Error("Its machines must all have the same Southpaw, and its workers one Blender.")
    return pool.run(task)


@cache
def _pool(blender: str | None, timeout: float, identity: str) -> Pool:
    """The pool lives as long as the Dask worker. A Blender with a new `identity` gets a new one."""
    return Pool(find_launcher(blender), None, timeout, verbose=False)

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import southpaw
from support.pipeline import (
    COMMAND,
    CRASH,
    announced,
    announcing,
    blend,
    files,
    has_ended,
    running,
    wait_for,
)
from support.project import need_module

pytestmark = [pytest.mark.host, pytest.mark.slow]
DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@pytest.fixture
def cluster():
    """The address of a real scheduler, and its two workers by process id."""
    need_module("distributed")
    with ExitStack() as stack:
        note = Path("scheduler.json")
        scheduler = [*DASK, "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", note]
        stack.enter_context(running(scheduler))
        wait_for(lambda: note.exists() and note.read_text().endswith("}"))
        address = json.loads(note.read_text())["address"]
        worker = [*DASK, "worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny"]
        workers = [stack.enter_context(running([*worker, "--local-directory", "."])) for _ in "12"]
        yield address, {process.pid: process for process in workers}


def test_a_cluster_that_loses_a_worker_gives_the_bytes_of_a_local_run(cluster, tmp_path):
    address, workers = cluster
    pid = tmp_path / "pid"
    parent = tmp_path / "parent"
    hang = announcing(parent, announcing(pid)).replace("getpid", "getppid", 1)
    hang_once = f"import os\nif not os.path.exists({str(pid)!r}): exec({hang!r})"
    blend("assets/slow/a.blend", script=hang_once)
    blend("assets/slow/crash.blend", script=CRASH)
    for number in range(6):
        blend(f"assets/{number}.blend", x=number)
    Path("trusted.toml").write_text("[overrides.slow]\nallow_scripts = true")
    batch = [*COMMAND, "export", "assets", "-o", "remote", "--config", "trusted.toml"]

    with running([*batch, "--scheduler", address], stderr=subprocess.PIPE, text=True) as process:
        blender = announced(pid)
        workers[announced(parent)].kill()
        _, errors = process.communicate(timeout=240)
    assert (process.returncode, errors.count("\n")) == (1, 1), errors
    assert errors.startswith("assets/slow/crash.blend: error: Blender crashed")
    wait_for(lambda: has_ended(blender))

    Path("assets/slow/crash.blend").unlink()
    assert southpaw.export_files("assets", "local", config="trusted.toml").ok
    assert files("remote") == files("local")
    for name in files("local"):
        assert Path("remote", name).read_bytes() == Path("local", name).read_bytes()
    assert len(southpaw.export_files("assets", "remote", config="trusted.toml").skipped) == 7


def test_without_dask_the_extra_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = command("export", blend("a.blend"), "--scheduler", "tcp://127.0.0.1:1")
    assert result.status == 2
    assert "cluster extra" in result.err[0]

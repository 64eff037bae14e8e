"""Crashes, hangs, kills, full disks and rival runs, with real processes."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import southpaw
from southpaw.output import UNFINISHED
from support.pipeline import (
    COMMAND,
    CRASH,
    announced,
    announcing,
    blend,
    environment,
    files,
    has_ended,
    position,
    running,
    wait_for,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
BATCH = [*COMMAND, "export", "assets", "-o", "build"]


def scripts_only_in(*names):
    Path("trusted.toml").write_text(
        "".join(f'[overrides."{name}"]\nallow_scripts=true\n' for name in names)
    )
    return ["--config", "trusted.toml"]


def test_a_crash_fails_alone(command):
    blend("assets/crash.blend", script=CRASH)
    blend("assets/good.blend")
    result = command("export", "assets", "-o", "build", "-j", 1, *scripts_only_in("crash.*"))
    assert (result.status, files("build")) == (1, ["good.paw"])
    (line,) = result.err
    assert line.startswith("assets/crash.blend: error: Blender crashed (Killed")


@pytest.mark.slow
def test_a_hang_fails_alone_even_if_it_holds_pythons_lock(command, tmp_path):
    blend("assets/hang.blend", script=announcing(tmp_path / "pid", "sum(range(10**14))"))
    blend("assets/good.blend")
    result = command("export", "assets", "-o", "build", "--timeout", 4, *scripts_only_in("hang.*"))
    assert (result.status, files("build")) == (1, ["good.paw"])
    assert result.err == ["assets/hang.blend: error: Timed out after 4 seconds."]
    assert has_ended(announced(tmp_path / "pid"))


@pytest.mark.slow
def test_a_script_changes_no_other_file_and_its_chatter_stays_out(command):
    meddle = (
        "import bpy; print('@southpaw {}')\n"
        "def move(*_): bpy.data.objects['Crate'].location.x += 100\n"
        "bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(move))"
    )
    shutil.copy(blend("assets/a.blend", script=meddle), "assets/b.blend")
    result = command("export", "assets", "-j", 1, "--allow-scripts")
    assert (result.status, result.err, len(result.out)) == (0, [], 3)
    assert position("assets/a.paw") == position("assets/b.paw") == [101, 3, 2]
    assert "@southpaw {}" in command("export", "assets/a.blend", "--allow-scripts", "--verbose").err


@pytest.mark.slow
def test_a_warm_worker_that_died_is_not_held_against_the_next_file(warm, pool):
    source = blend("a.blend")
    southpaw.export_files(source)
    (process,) = pool._running
    os.killpg(process._popen.pid, signal.SIGKILL)
    assert southpaw.export_files(source).ok


def test_a_blender_that_cannot_start_ends_the_batch_with_its_last_words(command):
    Path("blender").write_text("#!/bin/sh\necho 'libX11.so.6: no such file' >&2\nexit 127")
    Path("blender").chmod(0o755)
    shutil.copy(blend("assets/a.blend"), "assets/b.blend")
    result = command("export", "assets", "--blender", "./blender")
    assert (result.status, len(result.err)) == (1, 1)
    assert result.err[0].endswith("blender: libX11.so.6: no such file.")


def test_unfinished_files_are_swept_unless_their_writer_lives(warm):
    blend("assets/a.blend")
    Path("build").mkdir()
    with subprocess.Popen(["true"]) as gone:
        pass
    dead, alive = (UNFINISHED.format(f"{pid}-0123abcd") for pid in (gone.pid, os.getpid()))
    Path("build", dead).touch()
    Path("build", alive).touch()
    southpaw.export_files("assets", "build")
    assert files("build") == [alive, "a.paw"]


@pytest.mark.host
@pytest.mark.slow
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_stopped_batch_leaves_no_worker_and_the_next_completes_it(name, status, tmp_path):
    hang_after_writing = (
        "import time, southpaw.batch.worker.blendfile as b\n"
        f"if not __import__('os').path.exists({str(tmp_path / 'pid')!r}):\n"
        f"    b.blocked_scripts = lambda: exec({announcing(tmp_path / 'pid')!r})"
    )
    blend("assets/hang.blend", script=hang_after_writing)
    blend("assets/good.blend")
    batch = [*BATCH, "-j", "2", *scripts_only_in("hang.*")]
    with running(batch, stderr=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        worker = announced(tmp_path / "pid")
        assert b"good.paw" in process.stdout.readline()
        process.send_signal(getattr(signal, name))
        assert (process.wait(60), process.stderr.read()) == (status, b"")
    wait_for(lambda: has_ended(worker))
    assert [name for name in files("build") if status == 130 or name[0] != "."] == ["good.paw"]
    result = subprocess.run(batch, env=environment(), capture_output=True, text=True)
    assert "1 exported, 1 up to date, 0 failed" in result.stdout
    assert files("build") == ["good.paw", "hang.paw"]


@pytest.mark.host
@pytest.mark.slow
def test_a_disk_that_fills_up_keeps_the_earlier_file():
    blend("assets/a.blend")
    Path("build").mkdir()
    Path("build/a.paw").write_text("earlier")
    limited = ["sh", "-c", 'ulimit -f 2; exec "$@"', "sh", *BATCH]
    settings = {"env": environment(PYTHONDONTWRITEBYTECODE="1"), "capture_output": True}
    result = subprocess.run(limited, text=True, **settings)
    assert result.returncode == 1
    assert result.stderr.endswith("build/a.paw: File too large.\n")
    assert (files("build"), Path("build/a.paw").read_text()) == (["a.paw"], "earlier")


@pytest.mark.host
@pytest.mark.slow
def test_two_runs_at_once_with_other_options_never_fool_a_third(warm):
    source = blend("a.blend")
    Path("assets").mkdir()
    for number in range(30):
        shutil.copy(source, f"assets/{number}.blend")
    with running([*BATCH, "-j1"]) as one, running([*BATCH, "-j1", "--scale", "2"]) as two:
        assert (one.wait(240), two.wait(240)) == (0, 0)
    assert {position(f"build/{name}")[0] for name in files("build")} <= {1, 2}
    southpaw.export_files("assets", "build", scale=2)
    assert [position(f"build/{name}")[0] for name in files("build")] == [2] * 30

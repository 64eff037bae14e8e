import signal
import subprocess
import sys
from pathlib import Path

import pytest

from southpaw.batch import watch
from southpaw.batch.plan import Request
from support.pipeline import COMMAND, blend, png, position, running


def test_each_save_exports_what_it_reaches(warm, monkeypatch):
    monkeypatch.setattr(watch, "_SECONDS_BETWEEN_LOOKS", 0)
    blend("assets/a.blend", image="//wood.png")
    Path("assets/broken.blend").touch()
    complaints = []

    def complain(text):
        complaints.append(text)
        Path("southpaw.toml").write_text('[overrides."new.*"]\nscale = 2')

    batches = watch.Watch(Request(["assets"], "build", {}), warm, lambda *_: None).batches(complain)

    def touched():
        return [(file.source.stem, file.status) for file in next(batches).files]

    assert touched() == [("a", "exported"), ("broken", "failed")]
    png("assets/wood.png")
    assert touched() == [("a", "exported")]
    blend("assets/new.blend")
    assert touched() == [("new", "exported")]
    Path("southpaw.toml").write_text("scael = 2")
    assert touched() == [("a", "skipped"), ("broken", "failed"), ("new", "exported")]
    assert len(complaints) == 1
    assert position("build/new.paw") == [2, 6, 4]


@pytest.mark.host
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_the_command_watches_until_ctrl_c():
    blend("a.blend")
    with running([*COMMAND, "export", "a.blend", "--watch"], stdout=subprocess.PIPE) as process:
        exports = (line for line in process.stdout if b"->" in line)
        next(exports)
        blend("a.blend", x=4)
        next(exports)
        assert position("a.paw") == [4, 3, 2]
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130

"""Make and Ninja read every depfile, run nothing in it, and rebuild after each change."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from southpaw.batch.depfile import write_depfile
from southpaw.batch.results import FileReport
from support.project import need_program

pytestmark = pytest.mark.host

ORDINARY = ["a b.png", "a#b$c.png", "C:/a:b.png", "wood (1).png", "나무+@,!{}~.png"]
SYNTAX = [f"a{character}b.png" for character in "\"%&'*;<=>?[\\^`|\t\r"]
HOSTILE = ["a\nX!=touch\tMARKER\nY=.png", "$(shell touch MARKER)", "a;touch MARKER", "a[1].png"]
AT_THE_ENDS = ["a ", "a:", "a\\", "lib(a)", "~", ".IGNORE"]


@pytest.fixture(params=["make", "ninja", "ninja with deps"])
def builds(request):
    """Gives a function that runs the tool for an output and an input, and says if it rebuilt."""
    program = need_program(request.param.split()[0])

    def build(output, needed):
        file = FileReport(Path("a.blend"), "exported", [Path(output)], inputs=[Path(needed)])
        write_depfile(Path("next.d"), [file])
        Path("log").unlink(missing_ok=True)
        recipe = 'cp next.d a.d && touch log "$$OUTPUT"'
        goal = "all: $(value OUTPUT)\n" if "=" in output else ""
        Path("Makefile").write_text(f"{goal}%.paw: a.blend\n\t{recipe}\n-include a.d\n")
        Path("build.ninja").write_text(
            f"rule export\n  command = {recipe}\n  depfile = a.d\n"
            + "  deps = gcc\n" * ("deps" in request.param)
            + f"build {output.replace('$', '$$').replace(' ', '$ ')}: export a.blend\n"
        )
        goals = [] if goal or "ninja" in request.param else [output]  # a=b would be a variable.
        variables = {**os.environ, "OUTPUT": output}
        done = subprocess.run([program, *goals], env=variables, capture_output=True)
        assert (done.returncode, done.stderr, Path("MARKER").exists()) == (0, b"", False)
        return Path("log").exists()

    Path("a.blend").touch()
    return build


def assert_follows(builds, output, name, exactly):
    for stale in (output, "a.d", ".ninja_deps", ".ninja_log"):
        Path(stale).unlink(missing_ok=True)
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).touch()
    assert builds(output, name), name
    assert not (builds(output, name) and exactly), name
    time.sleep(0.01)
    Path(name).touch()
    assert builds(output, name), name
    Path(name).unlink()
    assert builds(output, name), name


def test_an_ordinary_name_rebuilds_only_after_a_change(builds):
    for name in ORDINARY:
        assert_follows(builds, "a b.paw", name, exactly=True)


def test_a_name_that_a_tool_cannot_read_still_rebuilds(builds):
    for name in SYNTAX + HOSTILE + AT_THE_ENDS:
        assert_follows(builds, "a.paw", name, exactly=False)


def test_an_output_with_such_a_name_still_rebuilds(builds):
    for character in "%=;^`'&":
        assert_follows(builds, f"a{character}b.paw", "wood.png", exactly=False)

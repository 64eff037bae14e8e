"""The header compiles without a warning, its manual's examples work, and it matches the schema."""

import re
import subprocess
import sys

import pytest

from support.damage import FIXTURE
from support.header import HEADER, build
from support.project import ROOT

pytestmark = pytest.mark.host

COMPILERS = [
    *(f"{name} -std=c99" for name in ("gcc", "clang", "x86_64-w64-mingw32-gcc")),
    *(f"{name} -x c++ -std=c++20" for name in ("g++", "clang++", "x86_64-w64-mingw32-g++")),
]

AROUND_THE_EXAMPLES = """
#include <stdio.h>
#include <stdlib.h>
#define fail(why) (puts(why), 1)
#define submit(draw, matrix) printf("%u ", (draw)->index_count)
{include}
int main(int count, char **arguments) {{
    void *bytes = malloc(1 << 16);
    size_t size = fread(bytes, 1, 1 << 16, fopen(arguments[count - 1], "rb"));
    float aspect = 2, seconds = 2, joints[32];
    float placement[16] = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
{body}
    printf("%g", joints[0]);
}}
"""


@pytest.mark.slow
@pytest.mark.parametrize("command", COMPILERS)
def test_it_compiles_without_a_warning(command, tmp_path):
    """After windows.h, whose macros take common words such as `near` and `min`."""
    first = ["-include", "windows.h"] if "mingw" in command else []
    assert build(command, tmp_path / "walk.o", "-O2", "-c", *first).stat().st_size


def test_it_needs_nothing_that_allocates_and_serves_many_source_files(tmp_path):
    (source := tmp_path / "a.c").write_text('#include "southpaw.h"\n#include "southpaw.h"\n')
    declared = build("gcc", tmp_path / "a.o", "-c", source=source)
    defined = build("gcc", tmp_path / "b.o", "-c", "-DSOUTHPAW_IMPLEMENTATION", source=source)
    assert subprocess.check_output(["nm", "-g", declared], stderr=subprocess.DEVNULL) == b""
    needed = set(subprocess.check_output(["nm", "-uj", defined], text=True).split())
    assert {name for name in needed if not name.startswith(("mem", "str", "_"))} <= {
        *("copysign", "cos", "fabs", "floor", "fmax", "fmin", "sin", "sincos", "sqrt", "tan")
    }


def test_the_examples_in_its_opening_comment_run(tmp_path):
    manual = HEADER.read_text().partition("*/")[0]
    lines = [re.sub(r"  +\(in .*", "", line) for line in re.findall(r"^    .*", manual, re.M)]
    program = AROUND_THE_EXAMPLES.format(include="\n".join(lines[:2]), body="\n".join(lines[2:]))
    (source := tmp_path / "manual.c").write_text(program)
    built = build("gcc -std=c99", tmp_path / "manual", source=source)
    assert subprocess.check_output([built, FIXTURE], text=True) == "3 3 3 3 6 6 6 6 2"


def test_the_header_and_the_manual_match_the_schema():
    command = [sys.executable, ROOT / "scripts" / "generate.py", "--check"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

"""Runs what docs/cli.md and docs/pipeline.md show, and holds their tables to the code."""

import dataclasses
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

import southpaw
from proof.apis import need_preview
from southpaw.batch.plan import Request, plan
from southpaw.batch.results import FileReport
from southpaw.cli.arguments import COMMANDS, command_parser, flag
from southpaw.options import SPECS
from support.pipeline import COMMAND, blend, environment, files, png, position
from support.project import ROOT, examples, need_module, need_program


def table(page, heading):
    """The rows of the first table under a heading."""
    section = (ROOT / "docs" / page).read_text("utf-8").partition(f"# {heading}\n")[2]
    rows = re.search(r"^\|---.*\n((\|.*\n)+)", section, re.MULTILINE)[1]
    return [line[2:-2].split(" | ") for line in rows.splitlines()]


def test_the_table_of_options_lists_them_all():
    assert [row[0].strip("`") for row in table("cli.md", "Options")] == list(SPECS)


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "runtime"])
def test_every_flag_is_listed(name):
    flags = [action.option_strings for action in command_parser(name)._actions[1:]]
    own = [names[-1] for names in flags if names and names[0] not in map(flag, SPECS)]
    assert [row[0].strip("`") for row in table("cli.md", name)] == own


def test_every_key_of_the_report_is_listed():
    keys = [row[0].strip("`") for row in table("pipeline.md", "The report")]
    assert keys == [field.name for field in dataclasses.fields(FileReport)]


def test_the_config():
    Path("southpaw.toml").write_text(*examples("pipeline.md", "toml"))
    blend("assets/characters/hero.blend")
    blend("assets/props/cup_small.blend")
    assert [entry.defaults for entry in plan(Request(["assets"], None, {}))] == [
        {"max_texture_size": 2048, "forward": "-y", "bones": "deform"},
        {"max_texture_size": 512},
    ]


@pytest.fixture
def assets():
    """A crate whose texture has a name that a depfile must escape."""
    blend("assets/props/crate.blend", image="//old wood.png")
    png(texture := Path("assets/props/old wood.png"))
    return texture


@pytest.fixture
def shell(tmp_path):
    """Runs a program with `southpaw` on PATH, and returns what it prints."""
    need_program("sh")
    Path("bin").mkdir()
    Path("bin/southpaw").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    Path("bin/southpaw").chmod(0o755)
    env = environment(PATH=f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda *words: subprocess.check_output(words, env=env, text=True)


def test_the_batch_commands_and_the_python_call(assets, command, warm):
    for line in "".join(examples("pipeline.md", "sh")).splitlines():
        assert command(*shlex.split(line)[1:]).status == 0
    assert files("build") == ["props/crate.paw"]
    exec(examples("pipeline.md", "python")[0], {})
    assert position("build/props/crate.paw") == [-1, 3, -2]


@pytest.mark.host
@pytest.mark.slow
def test_the_four_commands(shell):
    need_preview()
    blend("scene.blend")
    shell("sh", "-ec", *examples("cli.md", "sh"))
    assert {"scene.paw", "scene.png", "third_party/southpaw/southpaw.h"} < set(files("."))


def builds_only_after_a_change(build, texture, output):
    assert "crate.blend ->" in build()
    assert "crate.blend ->" not in build()
    time.sleep(0.05)
    png(texture, red=0.25)
    assert "crate.blend ->" in build()
    assert southpaw.load(output).images[0].read() == texture.read_bytes()


@pytest.mark.host
@pytest.mark.slow
@pytest.mark.parametrize(
    ("recipe", "generator", "output"),
    [
        (0, "Ninja", "assets/props/crate.paw"),
        (1, "Ninja", "crate.paw"),
        (1, "Unix Makefiles", "crate.paw"),
    ],
)
def test_the_cmake_recipes(assets, shell, recipe, generator, output):
    Path("CMakeLists.txt").write_text(examples("pipeline.md", "cmake")[recipe])
    shell(need_program("cmake"), "-B", "build", "-G", generator)
    builds_only_after_a_change(
        lambda: shell("cmake", "--build", "build"), assets, f"build/{output}"
    )


@pytest.mark.host
@pytest.mark.slow
def test_the_make_recipe(assets, shell):
    Path("Makefile").write_text(*examples("pipeline.md", "make"))
    make, output = need_program("make"), "build/props/crate.paw"
    builds_only_after_a_change(lambda: shell(make, output), assets, output)
    assets.unlink()
    assert "crate.blend ->" in shell(make, output)


def test_a_depfile_escapes_names_and_lets_a_skipped_output_catch_up(command, warm):
    blend("assets/a $b.blend", image="//c #d.png")
    words = ["export", "assets", "-o", "build", "--depfile", "all.d"]
    command(*words)
    assert Path("all.d").read_text() == (
        "build/a\\ $$b.paw: assets/a\\ $$b.blend \\\n  assets/c\\ \\#d.png\nassets/c\\ \\#d.png:\n"
    )
    os.utime(output := Path("build/a $b.paw"), (0, 0))
    assert command(*words).out[0].startswith("0 exported")
    assert output.stat().st_mtime >= Path("assets/a $b.blend").stat().st_mtime


@pytest.mark.host
@pytest.mark.slow
def test_the_workflows_export_step_skips_what_its_cache_restores(assets, shell):
    workflow = need_module("yaml").safe_load(*examples("pipeline.md", "yaml"))
    *_, cache, export, _ = workflow["jobs"]["export"]["steps"]
    assert "1 exported" in shell("sh", "-ec", export["run"])
    assert files(cache["with"]["path"]) == ["props/crate.paw"]
    assert "1 up to date" in shell("sh", "-ec", export["run"])


@pytest.mark.host
@pytest.mark.slow
def test_the_guarding_test_passes_a_good_asset_and_fails_a_bad_one(assets):
    Path("test_assets.py").write_text(examples("pipeline.md", "python")[1])
    blend("assets/untextured.blend", image="//lost.png")
    words = [sys.executable, "-m", "pytest", "test_assets.py"]
    printed = subprocess.run(words, env=environment(), capture_output=True, text=True).stdout
    assert "FAILED test_assets.py::test_asset[assets/untextured.blend]" in printed
    assert "1 failed, 1 passed" in printed

"""Runs what the README shows, and follows every link in the docs."""

import re
import shlex

import bpy
import numpy as np
import pytest

from southpaw.cli.main import main
from support.project import ROOT, examples

README = "../README.md"


@pytest.fixture
def default_cube(tmp_path, monkeypatch):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    monkeypatch.chdir(tmp_path)


def test_the_python_example_puts_the_cube_in_view(default_cube):
    (example,) = examples(README, "python")
    names = {}
    exec(example, names)
    clip = names["upload"] @ (0, 0, 0, 1)
    assert np.abs(clip[:3]).max() < clip[3]


@pytest.mark.host
def test_the_commands_work(default_cube, tmp_path, capsys):
    (tmp_path / "assets").mkdir()
    for name in ("level.blend", "assets/prop.blend"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / name), copy=True)
    for line in examples(README, "sh")[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0
    assert (tmp_path / "build" / "prop.paw").exists()
    assert "Cube" in capsys.readouterr().out


@pytest.mark.host
@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]

"""The examples of docs/verify.md."""

import shlex

import bpy
import pytest

from southpaw.cli.main import main
from support import scenes
from support.project import examples


def test_the_script(scene, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    scenes.solid()
    exec(examples("verify.md", "python")[0], {})
    assert "Compared with Blender: 4 triangles" in capsys.readouterr().out


@pytest.mark.host
def test_the_command(scene, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    scenes.solid()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    assert main(shlex.split(examples("verify.md", "sh")[0])[1:]) == 0
    assert "Compared with Blender: 4 triangles" in "".join(capsys.readouterr())

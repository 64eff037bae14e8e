"""The command line enables the add-ons that it is given, for the settings that they declare."""

from pathlib import Path

import bpy
import pytest

import southpaw
from support.pipeline import new_scene, save

pytestmark = pytest.mark.usefixtures("warm")

PACKAGE = """
import bpy
from .teams import TEAMS

def register():
    bpy.types.Object.team = bpy.props.EnumProperty(items=[(team, team, "") for team in TEAMS])

def unregister():
    del bpy.types.Object.team
"""


@pytest.fixture(autouse=True)
def studio(in_empty_folder):
    Path("studio").mkdir()
    Path("studio/__init__.py").write_text(PACKAGE)
    Path("studio/teams.py").write_text("TEAMS = ['RED', 'BLUE']")
    bpy.types.Object.team = bpy.props.EnumProperty(items=[("RED", "", ""), ("BLUE", "", "")])
    new_scene().team = "BLUE"
    save("assets/a.blend")
    del bpy.types.Object.team


def team():
    return southpaw.load(Path("assets/a.paw").read_bytes()).node("Crate").properties["team"]


def test_an_enumeration_has_its_name_while_its_add_on_is_named(command):
    assert command("export", "assets", "--addon", "studio").status == 0
    assert team() == "BLUE"
    assert southpaw.export_files("assets", addon="studio").skipped
    Path("studio/teams.py").write_text("TEAMS = ['RED', 'YELLOW']")
    assert southpaw.export_files("assets", addon=["studio"]).exported
    assert team() == "YELLOW"
    assert southpaw.export_files("assets").exported
    assert team() == 1


def test_an_add_on_that_is_missing_is_named(command):
    result = command("export", "assets", "--addon", "assets")
    assert result.status == 2
    assert "assets is no add-on" in result.err[0]


@pytest.mark.slow
def test_an_add_on_that_fails_is_named():
    Path("studio/teams.py").write_text("raise ValueError('No teams')")
    with pytest.raises(southpaw.UsageError, match=r"Cannot enable .*studio.*No teams"):
        southpaw.export_files("assets/a.blend", addon="studio")

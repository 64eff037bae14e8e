"""How warnings are shown, and what `strict` and `accept` make of them."""

from pathlib import Path

import bpy
import pytest

import southpaw
from support.pipeline import blend, files, new_scene, png, save
from support.ui import add_volume

pytestmark = pytest.mark.usefixtures("warm")


def test_repeats_share_one_line_on_the_console_and_stay_apart_in_the_report(command):
    new_scene()
    for number in range(5):
        add_volume(f"Fog {number}")
    save("a.blend")
    (line,) = command("export", "a.blend").err
    assert line.startswith("a.blend: warning: Fog 0, Fog 1, Fog 2 and 2 more: ")
    assert len(southpaw.export_files("a.blend").warnings) == 5


@pytest.mark.parametrize(
    ("accept", "refused"),
    [
        ("unsupported_geometry:Fog", "Mist"),
        ("missing_image:*, *:Mi?t", "Fog"),
        ("unsupported_geometry:Fog, unsupported_geometry:Mist", None),
        (["unsupported_*"], None),
        ("unsupported_geometry", None),
    ],
)
def test_strict_lets_only_the_accepted_warnings_pass(accept, refused):
    new_scene()
    add_volume("Fog")
    add_volume("Mist")
    if refused:
        with pytest.raises(southpaw.Error, match=f"no warnings. {refused}: "):
            southpaw.export("a.paw", strict=True, accept=accept)
        assert files(".") == []
    else:
        assert len(southpaw.export("a.paw", strict=True, accept=accept).warnings) == 2


def test_a_batch_judges_a_file_again_when_accept_changes():
    blend("assets/a.blend", image="//lost.png")
    statuses = []
    for accept in ("missing_image:wood", "missing_image:wood", "missing_image:stone"):
        Path("southpaw.toml").write_text(f'strict = true\naccept = ["{accept}"]')
        statuses.append(southpaw.export_files("assets", "build").files[0].status)
    assert statuses == ["exported", "skipped", "failed"]


def test_a_failed_batch_leaves_nothing_in_the_texture_folder():
    png("wood.png")
    blend("assets/a.blend", image="//../wood.png", script="pass")
    report = southpaw.export_files("assets", "build", strict=True, texture_dir="maps")
    assert (report.ok, Path("build").exists()) == (False, False)

    bpy.data.texts.remove(bpy.data.texts[0])
    save("assets/b.blend")
    report = southpaw.export_files("assets", "build", strict=True, verify=True, texture_dir="maps")
    (texture,) = report.exported[0].texture_files
    assert files("build") == ["b.paw", f"maps/{texture.name}"]

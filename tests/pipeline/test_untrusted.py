"""Settings and links that came with somebody else's files write only where the user expects."""

from pathlib import Path

import bpy
import pytest

import southpaw
from support.pipeline import blend, files, link, png, save
from support.ui import add_exported_collection

ESCAPES = [r"..\..\outside", "{}/outside", "//../../outside"]


@pytest.fixture(autouse=True)
def assets(in_empty_folder, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    blend("game/assets/a.blend", image="//wood.png")
    png("game/assets/wood.png")


def add_exporter(**settings):
    bpy.data.meshes["Crate"].name = "Cube"
    southpaw.register()
    try:
        add_exported_collection("Box", **settings)
        save("game/assets/a.blend")
    finally:
        southpaw.unregister()


@pytest.mark.parametrize("folder", [*ESCAPES, "~/outside"])
def test_a_found_config_keeps_shared_files_inside(folder, tmp_path, request):
    if "~" not in folder:  # The shared worker has the real home folder.
        request.getfixturevalue("warm")
    Path("game/assets/southpaw.toml").write_text(f"texture_dir = '{folder.format(tmp_path)}'")
    with pytest.raises(southpaw.UsageError, match="--config"):
        southpaw.export_files("game/assets", "game/build")
    add_exporter()
    before = files(".")
    assert southpaw.export_files("game/assets", "game/build", collections=True).failed
    assert files(".") == before


@pytest.mark.parametrize(
    ("option", "output"), [("texture_dir", "game/build"), ("prefab_dir", None)]
)
@pytest.mark.parametrize("folder", ESCAPES)
def test_a_collection_exporter_keeps_shared_files_inside(folder, option, output, tmp_path, warm):
    add_exporter(**{option: folder.format(tmp_path)})
    before = files(".")
    (file,) = southpaw.export_files("game/assets", output, collections=True).failed
    assert f"Box sets {option}" in file.error
    assert files(".") == before


def test_the_user_can_send_shared_files_anywhere_and_an_exporter_within_the_project(warm):
    add_exporter(texture_dir="../maps")
    assert southpaw.export_files("game/assets", collections=True, texture_dir="../../mine").ok
    Path("game/southpaw.toml").touch()
    assert southpaw.export_files("game/assets", collections=True).ok
    assert files("mine") == files("game/maps") != []


@pytest.mark.parametrize(
    ("name", "target"), [("maps", "outside"), ("a.paw", "outside/b.paw"), (".southpaw", "outside")]
)
def test_a_link_among_the_assets_leads_no_output_outside(name, target, tmp_path, command, warm):
    Path("outside").mkdir()
    link(f"game/assets/{name}", tmp_path / target)
    Path("game/assets/southpaw.toml").write_text("texture_dir = 'maps'")
    assert (command("export", "game/assets").status == 0) == (name == ".southpaw")
    assert list(Path("outside").iterdir()) == []


@pytest.mark.parametrize("filepath", ["//../../outside/a.paw", "{}/outside/a.paw"])
def test_a_collection_exporter_leaves_its_project_only_for_a_named_config(filepath, tmp_path, warm):
    add_exporter(filepath=filepath.format(tmp_path))
    (file,) = southpaw.export_files("game/assets", collections=True).failed
    assert "outside the project" in file.error
    Path("outside").mkdir()  # This fails if the export has made it.
    Path("outside/southpaw.toml").touch()
    assert southpaw.export_files("game/assets", collections=True, config="outside/southpaw.toml").ok
    assert Path("outside/a.paw").exists()

import json
import shutil
import sys
from pathlib import Path

import bpy
import pytest

import southpaw
from support.pipeline import blend, files, new_scene, png, position, save
from support.scenes import window

pytestmark = pytest.mark.usefixtures("warm")


def test_a_folder_is_mirrored_without_backups_or_hidden_files(command):
    blend("assets/a.blend")
    blend("assets/props/deep/b.v2.blend", x=5)
    for name in ("a.blend1", "._a.blend", "notes.txt", "C.BLEND"):
        shutil.copy("assets/a.blend", f"assets/{name}")
    result = command("export", "assets", "-o", "build")
    assert (result.status, result.err) == (0, [])
    assert files("build") == ["C.paw", "a.paw", "props/deep/b.v2.paw"]
    assert position("build/props/deep/b.v2.paw") == [5, 3, 2]
    assert result.out[0].startswith("[1/3] ")
    assert result.out[-1].startswith("3 exported, 0 up to date, 0 failed, 0 warnings")


@pytest.mark.parametrize(
    ("sources", "outputs"),
    [
        (["assets/**/*.blend"], ["a.paw", "props/b.paw"]),
        (["assets/p*"], ["props/b.paw"]),
        (["assets/props/b.blend"], ["b.paw"]),
        (["assets", "assets/props/b.blend"], ["a.paw", "props/b.paw"]),
        (["assets/a.blend", "assets/a.blend1", "assets/props"], ["a.paw", "b.paw"]),
    ],
)
def test_files_folders_and_globs(sources, outputs):
    shutil.copy(blend("assets/props/b.blend"), "assets/a.blend")
    shutil.copy("assets/a.blend", "assets/a.blend1")
    assert southpaw.export_files(sources, "build").ok
    assert files("build") == outputs


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_linked_folders_are_followed_but_not_in_circles():
    blend("library/a.blend")
    Path("assets").mkdir()
    Path("assets/shared").symlink_to("../library")
    Path("assets/again").symlink_to(".")
    for name in ("itself", "itself.blend"):
        Path("assets", name).symlink_to(name)
    (failed,) = southpaw.export_files("assets", "build").failed
    assert failed.source.name == "itself.blend"
    assert files("build") == ["shared/a.paw"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_links_that_came_with_the_assets_overwrite_nothing_else():
    blend("assets/a.blend")
    southpaw.export_files("assets")
    (notes := Path("notes.txt").absolute()).write_text("mine")
    for written in (*Path("assets/.southpaw").iterdir(), Path("assets/a.paw")):
        written.unlink()
        written.symlink_to(notes)
        report = southpaw.export_files("assets")
        assert notes.read_text() == "mine"
    assert "it is a link" in report.failed[0].error


def test_inside_blender_paths_can_start_at_the_open_file():
    bpy.ops.wm.open_mainfile(filepath=str(blend("game/assets/a.blend")))
    assert southpaw.export_files("//", "//../build").ok
    assert files("game/build") == ["a.paw"]


@pytest.mark.parametrize("other", ["two/crate.blend", "two/CRATE.blend"])
def test_two_inputs_for_one_output_are_refused_before_anything_is_written(command, other):
    blend("one/crate.blend")
    blend(other)
    result = command("export", "one", "two", "-o", "build")
    assert result.status == 2
    assert f"{Path('one/crate.blend')} and {Path(other)} would both write" in result.err[0]
    assert not Path("build").exists()


def test_corrupt_files_fail_alone_by_name_and_cause(command):
    good = blend("assets/good.blend").read_bytes()
    Path("assets/cut.blend").write_bytes(good[: len(good) // 2])
    Path("assets/text.blend").write_text("version https://git-lfs.github.com/spec/v1\n")
    Path("assets/empty.blend").touch()
    result = command("export", "assets", "-o", "build", "--report", "report.json")
    assert (result.status, files("build"), len(result.err)) == (1, ["good.paw"], 3)
    report = json.loads(Path("report.json").read_text())
    assert report["summary"] == {"exported": 1, "skipped": 0, "failed": 3, "warnings": 0}
    by_source = {file["source"]: file for file in report["files"]}
    assert by_source["assets/good.blend"]["outputs"] == ["build/good.paw"]
    assert "Blender cannot read it" in by_source["assets/cut.blend"]["error"]
    assert "Git LFS" in by_source["assets/text.blend"]["error"]


@pytest.mark.skipif(bpy.app.version >= (4, 5), reason="reads the files of Blender 5")
def test_a_file_from_a_newer_blender_is_named_as_such():
    Path("a.blend").write_bytes(b"BLENDER17-01v0500" + bytes(64))
    assert "from Blender 5 or later" in southpaw.export_files("a.blend").failed[0].error


def test_a_file_that_turns_corrupt_is_not_mistaken_for_the_one_still_open():
    source = blend("a.blend")
    assert southpaw.export_files(source).ok
    source.write_text("no longer a Blender file")
    assert not southpaw.export_files(source).ok


def test_a_batch_leaves_the_open_scene_alone():
    blend("a.blend", x=5)
    crate = new_scene(x=7)
    assert southpaw.export_files("a.blend", "b.paw").ok
    assert (crate.location.x, bpy.data.filepath, position("b.paw")) == (7, "", [5, 3, 2])


def test_the_view_layer_that_was_active_is_exported():
    new_scene()
    scene, props = bpy.context.scene, bpy.data.collections.new("Props")
    scene.collection.children.link(props)
    props.objects.link(bpy.data.objects.new("Lamp", None))
    window().view_layer = scene.view_layers.new("Bare")
    bpy.context.view_layer.layer_collection.children["Props"].exclude = True
    southpaw.export_files(save("a.blend"))
    assert [node.name for node in southpaw.load("a.paw").nodes] == ["Crate"]


def test_bytes_do_not_depend_on_what_the_worker_saw_before():
    for folder, red in (("one", 1), ("two", 0)):
        blend(f"assets/{folder}/a.blend", image="//wood.png")
        png(f"assets/{folder}/wood.png", red)
    southpaw.export_files("assets", "build")
    for folder in ("one", "two"):
        bpy.ops.wm.open_mainfile(filepath=str(Path(f"assets/{folder}/a.blend").absolute()))
        alone = southpaw.export("alone.paw").path.read_bytes()
        assert Path(f"build/{folder}/a.paw").read_bytes() == alone


def test_a_terminal_gets_a_bar_that_is_gone_at_the_end(capsys, monkeypatch):
    from southpaw.cli.main import main

    shutil.copy(blend("assets/a.blend"), "assets/b.blend")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["export", "assets"])
    drawn = capsys.readouterr().err.split("\r")
    assert "[############------------] 1/2" in drawn
    assert drawn[-2].isspace()


def test_scripts_are_blocked_with_a_warning_for_each(tmp_path):
    blend("a.blend", script=f"open({str(tmp_path / 'ran')!r}, 'w')")
    crate = bpy.data.objects["Crate"]
    crate.driver_add("location", 0).driver.expression = "__import__('math').sqrt(81)"
    harmless = crate.driver_add("scale", 0).driver
    harmless.variables.new().name = "size"
    harmless.variables[0].targets[0].id, harmless.variables[0].targets[0].data_path = (
        crate,
        "pass_index",
    )
    harmless.expression = "round(1.2**2 + sin(size * frame * pi))"
    warnings = southpaw.export_files(save("a.blend")).warnings
    assert [(warning.code, warning.subject) for warning in warnings] == [
        ("blocked_script", "setup.py"),
        ("blocked_script", "Crate"),
    ]
    assert "driver of location was" in warnings[1].message
    assert not Path("ran").exists()
    assert position("a.paw")[0] != 9

    assert southpaw.export_files("a.blend", allow_scripts=True).warnings == []
    assert position("a.paw")[0] == 9
    Path("ran").unlink()
    assert not southpaw.export_files("a.blend", strict=True).ok
    assert not Path("ran").exists()


def test_a_blocked_driver_on_a_shape_key_names_its_hidden_object():
    crate = new_scene()
    crate.hide_viewport = True
    crate.shape_key_add()
    crate.shape_key_add(name="Dent").driver_add("value").driver.expression = "len(open.__name__)"
    (warning,) = southpaw.export_files(save("a.blend")).warnings
    assert (warning.code, warning.subject, warning.kind) == ("blocked_script", "Crate", "object")
    assert "Dent" in warning.message


def test_a_file_with_a_missing_library_is_exported_with_a_warning():
    library = blend("library.blend")
    new_scene()
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Crate"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    save("a.blend")
    library.unlink()
    (file,) = southpaw.export_files("a.blend").exported
    assert "missing_library" in [warning.code for warning in file.warnings]
    assert file.inputs == [library]


def test_a_path_cannot_start_at_a_file_that_was_never_saved():
    new_scene()
    with pytest.raises(southpaw.UsageError, match="has not been saved"):
        southpaw.export_files("//assets")

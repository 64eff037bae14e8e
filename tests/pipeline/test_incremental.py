import os
import shutil
from pathlib import Path

import bpy
import pytest

import southpaw
from southpaw.batch.api import export_files
from southpaw.batch.cache import records
from support.pipeline import blend, files, new_scene, png, position, save


@pytest.fixture
def exported(warm):
    """Runs a batch of assets/ and returns the names of the files that were not skipped."""

    def run(sources="assets", output="build", **settings):
        warm.tasks.clear()
        run.report = export_files(sources, output, **settings)
        assert len(warm.tasks) <= len(run.report.files) - len(run.report.skipped)
        return [file.source.stem for file in run.report.exported]

    return run


@pytest.fixture
def project(exported, tmp_path):
    """An exported project: `level` links `crate`, which has a texture; `rock` stands alone."""
    blend("assets/rock.blend")
    crate = blend("assets/props/crate.blend", image="//wood.png")
    png("assets/props/wood.png")
    new_scene()
    with bpy.data.libraries.load(str(crate), link=True) as (_, wanted):
        wanted.objects = ["Crate"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "assets" / "level.blend"))
    bpy.ops.file.make_paths_relative()
    bpy.ops.wm.save_mainfile()
    assert exported() == ["level", "crate", "rock"]


def keeping_its_time(path, content):
    earlier = Path(path).stat()
    Path(path).write_bytes(content)
    os.utime(path, ns=(earlier.st_atime_ns, earlier.st_mtime_ns))


def test_only_what_a_change_reaches_is_exported_again(project, exported):
    assert exported() == []
    png(texture := Path("assets/props/wood.png"), red=0.5)
    assert exported() == ["level", "crate"]
    assert southpaw.load("build/level.paw").images[0].read() == texture.read_bytes()
    blend("assets/props/crate.blend", x=4)
    assert exported() == ["level", "crate"]
    blend("assets/rock.blend", x=8)
    assert exported() == ["rock"]
    assert position("build/rock.paw") == [8, 3, 2]
    assert exported(force=True) == ["level", "crate", "rock"]


def test_an_output_that_is_gone_or_altered_is_made_again(project, exported):
    good = Path("build/rock.paw").read_bytes()
    Path("build/level.paw").unlink()
    keeping_its_time("build/rock.paw", good[:-1] + b"!")
    assert exported() == ["level", "rock"]
    assert Path("build/rock.paw").read_bytes() == good


def test_a_fresh_checkout_elsewhere_with_a_restored_build_is_up_to_date(project, exported):
    for folder in ("assets", "build"):
        shutil.copytree(folder, f"elsewhere/{folder}", copy_function=shutil.copy)
    assert exported("elsewhere/assets", "elsewhere/build") == []
    png("elsewhere/assets/props/wood.png", red=0.5)
    assert exported("elsewhere/assets", "elsewhere/build") == ["level", "crate"]


def test_an_untouched_batch_reads_no_asset(project, exported, monkeypatch):
    monkeypatch.setattr(records, "digest", lambda path: pytest.fail(f"read {path}"))
    assert exported() == []


def test_options_southpaw_and_blender_count_as_changes(exported, warm, monkeypatch):
    blend("assets/a.blend")
    exported()
    assert exported(scale=1, forward="+y", strict=True) == []
    assert exported(scale=2) == ["a"]
    Path("assets/southpaw.toml").write_text("scale = 2")
    assert exported() == []
    monkeypatch.setattr(records, "southpaw_identity", lambda: "newer")
    assert exported() == ["a"]
    warm.identity = lambda: "newer"
    assert exported() == ["a"]


def test_a_file_that_was_never_verified_is_not_skipped_by_verify(exported):
    blend("assets/a.blend")
    assert [exported(verify=verify) for verify in (False, True, True)] == [["a"], ["a"], []]
    assert exported.report.skipped[0].checks


def test_warnings_are_repeated_until_the_missing_image_appears(exported, command):
    blend("assets/a.blend", image="//wood.png")
    assert exported(strict=True) == []
    refused = exported.report.failed[0]
    assert (files("build"), refused.warnings[0].code) == ([], "missing_image")
    assert [exported(), exported()] == [["a"], []]
    assert exported.report.warnings == refused.warnings
    result = command("export", "assets", "-o", "build", "--strict")
    assert result.status == 1
    assert "[missing_image]" in result.err[0]
    assert refused.error in result.err[1]
    png("assets/wood.png")
    assert exported(strict=True) == ["a"]


def test_each_tile_of_an_image_is_an_input(exported, tmp_path):
    new_scene()
    image = bpy.data.images.new("tiles", 4, 4, tiled=True)
    image.tiles.new(1012)
    image.filepath, image.use_fake_user = "//wood.<UDIM>.png", True
    save("assets/a.blend")
    exported()
    names = [path.name for path in exported.report.files[0].inputs]
    assert names == ["wood.1001.png", "wood.1012.png"]


def test_a_tile_that_was_added_after_packing_is_an_input(exported):
    blend("assets/a.blend", image=str(Path("assets/wood.1001.png").absolute()))
    for number in (1001, 1002):
        png(f"assets/wood.{number}.png")
    image = bpy.data.images["wood"]
    image.source, image.filepath = "TILED", str(Path("assets/wood.<UDIM>.png").absolute())
    for tile in image.tiles[1:]:
        image.tiles.remove(tile)
    image.pack()
    image.tiles.new(1002)
    save("assets/a.blend")
    assert [exported(), exported()] == [["a"], []]
    png("assets/wood.1002.png", red=0.5)
    assert exported() == ["a"]


def test_a_shared_texture_file_is_an_output(exported):
    blend("assets/a.blend", image="//wood.png")
    png("assets/wood.png")
    exported(texture_dir="textures")
    (texture,) = Path("build/textures").iterdir()
    assert exported.report.files[0].texture_files == [texture]
    good = texture.read_bytes()
    keeping_its_time(texture, good[:-1] + b"!")
    assert exported(texture_dir="textures") == ["a"]
    assert southpaw.load("build/a.paw").images[0].read() == good


def test_a_save_during_the_export_is_not_lost(exported, warm):
    blend("assets/a.blend")
    submit = warm.submit

    def submit_then_save(task):
        (future := submit(task)).result()
        blend("assets/a.blend", x=6)
        return future

    warm.submit = submit_then_save
    exported()
    warm.submit = submit
    assert exported() == ["a"]
    assert position("build/a.paw") == [6, 3, 2]


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"recipe": 1}', b"\xff"])
def test_a_damaged_record_only_costs_an_export(exported, damage):
    blend("assets/a.blend")
    exported()
    next(Path("build/.southpaw").iterdir()).write_bytes(damage)
    assert [exported(), exported()] == [["a"], []]

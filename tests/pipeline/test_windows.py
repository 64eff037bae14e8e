"""What only Windows does. `.ci/windows` runs these under Wine, with a share and a built zip."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import bpy
import pytest

import southpaw
from southpaw.batch.cache import marks
from support.pipeline import COMMAND, blend, environment, files, new_scene, png, position, save
from support.project import need, run

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def test_a_batch_on_a_network_share_follows_its_libraries_and_tiles(warm, tmp_path):
    share = need(os.environ.get("SOUTHPAW_SHARE"), "a network share in SOUTHPAW_SHARE")
    folder = Path(share) / tmp_path.name
    library = blend(folder / "crate.blend", image=str(folder / "wood.1001.png"))
    png(folder / "wood.1001.png")
    image = bpy.data.images["wood"]
    image.source, image.filepath = "TILED", str(folder / "wood.<UDIM>.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(library))
    new_scene()
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Crate"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"), relative_remap=False)

    def status():
        (file,) = southpaw.export_files(folder / "level.blend", folder / "build").files
        assert (file.error, file.warnings) == ("", [])
        return file.status

    assert [status(), status()] == ["exported", "skipped"]
    png(folder / "wood.1001.png", red=0.5)
    assert [status(), status()] == ["exported", "skipped"]
    blend(library, x=4)
    assert [status(), status()] == ["exported", "skipped"]


def test_an_artist_can_save_a_file_while_it_is_hashed(monkeypatch):
    def save_meanwhile(file, algorithm, file_digest=marks.hashlib.file_digest):
        blend("a.blend", x=4)
        return file_digest(file, algorithm)

    blend("a.blend")
    monkeypatch.setattr(marks.hashlib, "file_digest", save_meanwhile)
    marks.digest("a.blend")
    bpy.ops.wm.open_mainfile(filepath=str(Path("a.blend").absolute()))
    assert bpy.data.objects["Crate"].location.x == 4


def test_an_export_waits_a_moment_for_an_engine_that_reads_the_file():
    def release_soon(share, step):
        if share == 1:
            threading.Timer(0.3, held.close).start()

    new_scene()
    southpaw.export("a.paw")
    with Path("a.paw").open("rb") as held:
        with pytest.raises(southpaw.Error, match="Close any program"):
            southpaw.export("a.paw", scale=3)
        southpaw.export("a.paw", scale=2, progress=release_soon)
    assert (files("."), position("a.paw")) == (["a.paw"], [2, 6, 4])


def test_a_verified_timeline_is_not_left_mapped(warm):
    new_scene().keyframe_insert("location")
    assert southpaw.export_files(save("a.blend"), clips="scene", verify=True).ok


def test_a_pipe_gets_every_name_and_can_be_closed():
    new_scene().name = "상자"
    southpaw.export("a.paw")
    words = [*COMMAND, "inspect", "a.paw"]
    assert "상자".encode() in subprocess.check_output(words, env=environment())
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, env=environment(), **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_the_installed_zip_exports_and_runs_a_batch_with_its_own_encoders(tmp_path):
    archive = need(os.environ.get("SOUTHPAW_ZIP"), "the zip for Windows in SOUTHPAW_ZIP")
    folder = tmp_path / "내 작업"
    blend(folder / "assets" / "a.blend", image="//wood.png")
    png(folder / "assets" / "wood.png")
    script = f"""
import os, sys, bpy, numpy
sys.path = [path for path in sys.path if not path.endswith("site-packages")]
bpy.ops.extensions.package_install_files(filepath={archive!r}, repo="user_default")
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("assets/a.blend"))
bpy.ops.export_scene.southpaw(filepath="//a.paw", textures="dds", optimize=True)
import ispc_texcomp
from bl_ext.user_default import southpaw
assert ".blender" in ispc_texcomp.__file__
os._exit(not southpaw.export_files("assets", "build", verify=True).ok)
"""
    run([sys.executable, "-c", script], folder)
    assert (
        position(folder / "assets" / "a.paw") == position(folder / "build" / "a.paw") == [1, 3, 2]
    )

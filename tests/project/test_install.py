"""The zip, the wheel and a git URL, installed outside the checkout to export, bake and view."""

import os
import re
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import southpaw
from southpaw.viewer.document import standalone_page
from support.project import ROOT, examples, need_program, real_blender, run
from support.ui import position, save_demo_scene

pytestmark = [pytest.mark.host, pytest.mark.slow]

ZIP = f"southpaw-{southpaw.__version__}.zip"
WINDMILL = pytest.approx([1.2, 2.2, 1.2])
FIND_HEADER = "from {}.resources import runtime_folder; print(runtime_folder() / 'southpaw.h')"
ADD_NOISE = """
import bpy
tree = bpy.data.materials["Needles"].node_tree
noise = tree.nodes.new("ShaderNodeTexNoise")
tree.links.new(noise.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
bpy.ops.wm.save_mainfile()
"""


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run([sys.executable, ROOT / "scripts" / "build.py", "-o", folder], folder)
    return folder


@pytest.fixture(scope="module")
def level(tmp_path_factory):
    """The demo scene, with a procedural colour that only a bake can export."""
    path = tmp_path_factory.mktemp("level") / "level.blend"
    save_demo_scene(path)
    run([real_blender(), "--background", path, "--python-expr", ADD_NOISE], path.parent)
    return path


@pytest.fixture
def folder(tmp_path, level):
    """A user's folder, with level.blend in it."""
    folder = tmp_path / "내 작업"
    folder.mkdir()
    shutil.copy(level, folder)
    return folder


def assert_baked_and_viewable(command, folder, name):
    with southpaw.load(folder / name) as file:
        assert file.material("Needles").baked
        assert file.material("Needles").base_color_map.image.width > 1
    run([*command, "view", name, "--html", "page.html"], folder)
    # The checkout's own page is the one that the viewer's tests open in a browser.
    pages = ((folder / "page.html").read_bytes(), standalone_page(folder / name))
    installed, own = (re.sub(rb'nonce(="|-)\w+', b"", page) for page in pages)
    assert installed == own


def path_with_blender(folder):
    (folder / "bin").mkdir()
    (folder / "bin" / "blender").symlink_to(real_blender())
    return f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"


def pip_install(folder, requirement):
    """Installs into a new environment, and returns the folder of its commands."""
    run([sys.executable, "-m", "venv", "--without-pip", "env"], folder)
    pip = [sys.executable, "-m", "pip", "--python", "env"]
    run([*pip, "install", "--no-compile", requirement], folder)
    return folder / "env" / "bin"


def assert_has_the_header(output, folder):
    (header,) = [line for line in output.splitlines() if line.endswith("southpaw.h")]
    assert header.startswith(str(folder))
    assert "paw_open" in (folder / header).read_text("utf-8")


def test_the_zip_installs_and_exports_as_the_manual_says(dist, folder):
    (folder / "dist").mkdir()
    shutil.copy(dist / ZIP, folder / "dist")
    path = path_with_blender(folder)
    for example in examples("blender.md", "sh"):
        run(["sh", "-ec", example], folder, PATH=path)
    assert position(folder / "build" / "level.paw", "Windmill") == WINDMILL

    blender = [real_blender(), "--background", "level.blend", "--python-exit-code", "1"]
    script = [*examples("blender.md", "python"), FIND_HEADER.format("bl_ext.user_default.southpaw")]
    assert_has_the_header(run([*blender, "--python-expr", "\n".join(script)], folder), folder)
    assert position(folder / "level.paw", "Windmill") == pytest.approx([-1.2, 2.2, -1.2])

    command = [real_blender(), "--command", "southpaw"]
    assert_baked_and_viewable(command, folder, "level.paw")
    assert "absent.paw" in run([*command, "inspect", "absent.paw"], folder, status=1)
    assert "Traceback" not in run([*command, "export", "--no-such-flag"], folder, status=2)


def test_the_platforms_zip_cooks_with_no_pip(dist, folder):
    archive = dist / ZIP.replace(".zip", "-linux_x64.zip")
    command = [real_blender(), "--command"]
    run([*command, "extension", "install-file", "-r", "user_default", "-e", archive], folder)
    cook = ["--textures", "dds", "--texture-dir", "textures", "--optimize", "--lods", "1"]
    run([*command, "southpaw", "export", "level.blend", "--verify", *cook], folder)
    assert {path.read_bytes()[:4] for path in (folder / "textures").iterdir()} == {b"DDS "}


@pytest.mark.parametrize(
    ("platform", "system", "machine"),
    [
        ("linux-x64", "linux", "x86_64"),
        ("windows-x64", "win32", "AMD64"),
        ("windows-arm64", "win32", "ARM64"),
        ("macos-arm64", "darwin", "arm64"),
        ("macos-x64", "darwin", "x86_64"),
    ],
)
def test_each_platforms_zip_holds_what_pip_would_install_there(dist, platform, system, machine):
    with zipfile.ZipFile(dist / ZIP.replace(".zip", f"-{platform.replace('-', '_')}.zip")) as zip_:
        manifest = tomllib.loads(zip_.read("blender_manifest.toml").decode())
        wheels = {f"./{name}" for name in zip_.namelist() if name.endswith(".whl")}
    assert manifest["platforms"] == [platform]
    assert set(manifest["wheels"]) == wheels
    assert all(platform[:3] in name and machine.lower() in name for name in wheels)

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    there = {"sys_platform": system, "platform_machine": machine, "python_version": "3.13"}
    cook = map(Requirement, project["optional-dependencies"]["cook"])
    wanted = {need.name for need in cook if not need.marker or need.marker.evaluate(there)}
    assert {Path(name).name.partition("-")[0] for name in wheels} == wanted


def test_the_wheel_exports_with_a_blender_program_and_reads_with_numpy_alone(dist, folder):
    commands = pip_install(folder, next(dist.glob("*.whl")))
    export = [commands / "southpaw", "export", "level.blend", "-o"]
    run([*export, "named.paw", "--blender", real_blender()], folder)
    run([*export, "found.paw"], folder, PATH=path_with_blender(folder))
    assert position(folder / "named.paw", "Windmill") == WINDMILL
    assert position(folder / "found.paw", "Windmill") == WINDMILL
    assert_baked_and_viewable([commands / "southpaw"], folder, "found.paw")
    assert "Turn" in run([commands / "southpaw", "inspect", "found.paw"], folder)
    assert_has_the_header(
        run([commands / "python", "-c", FIND_HEADER.format("southpaw")], folder), folder
    )


def test_a_git_url_with_the_bpy_extra_exports(folder):
    need_program("git")
    commands = pip_install(folder, f"southpaw-blender[bpy] @ git+{ROOT.as_uri()}")
    run([commands / "southpaw", "export", "level.blend", "--verify"], folder, PATH="")
    assert position(folder / "level.paw", "Windmill") == WINDMILL
    assert_baked_and_viewable([commands / "southpaw"], folder, "level.paw")
    shutil.rmtree(folder / "env")  # a gigabyte

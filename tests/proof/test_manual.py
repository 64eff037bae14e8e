"""The examples of the manual, and the example programs as a user runs them."""

import sys

import bpy
import numpy as np
import pytest

import southpaw
from proof import scenes
from proof.apis import RUNTIME, need_preview
from southpaw.paw import model
from southpaw.paw.enums import Format, Semantic
from support.format import document, encoded, quad, stream
from support.project import ROOT, examples, need_module, need_program

pytestmark = [pytest.mark.host, pytest.mark.slow]


def test_the_examples_run_as_written(machine, tmp_path):
    need_preview()
    need_program("x86_64-w64-mingw32-gcc")
    scenes.build((640, 360))
    southpaw.export(tmp_path / "scene.paw")
    (tmp_path / "first.c").write_text(*examples("engine.md", "c"))
    define = (
        f"southpaw() {{ PYTHONPATH='{ROOT / 'addon'}' '{sys.executable}' -m southpaw \"$@\"; }}\n"
    )
    printed = "".join(
        machine.run("sh", "-ec", define + block, cwd=tmp_path)
        for page in ("engine.md", "shaders.md", "viewer.md")
        for block in examples(page, "sh")
        if "southpaw view" not in block
    )
    (mirrored,) = [line for line in printed.splitlines() if line.startswith("Mirrored panel")]
    assert "1 x 12 indices" in mirrored and mirrored.endswith("counter-clockwise")
    assert (tmp_path / "southpaw" / "examples" / "d3d11.exe").exists()
    for name, size in ("scene.png", (640, 360)), ("views.png", (640, 4 * 360)):
        with need_module("PIL.Image").open(tmp_path / name) as picture:
            assert picture.size == size and np.asarray(picture).std() > 10

    glsl = "#version 330\n" + (RUNTIME / "shaders" / "southpaw.glsl").read_text()
    (tmp_path / "first.vert").write_text(glsl + "".join(examples("engine.md", "glsl")))
    (tmp_path / "first.hlsl").write_text(*examples("engine.md", "hlsl"))
    for arguments in ["first.vert"], ["-D", "-V", "-S", "vert", "-e", "main", "first.hlsl"]:
        machine.run(need_program("glslangValidator"), *arguments, cwd=tmp_path)


def test_an_example_frames_a_scene_without_a_camera(machine, scene, tmp_path):
    bpy.ops.mesh.primitive_cube_add(location=(30, 0, 5))
    path = southpaw.export(tmp_path / "cube.paw").path
    lit, *_ = machine.views("opengl in C", path, (64, 48))
    assert lit[24, 32].min() > 100
    assert lit[1:-1, 1:-1].sum() == lit.sum()


def test_an_example_leaves_joints_alone_where_there_is_no_skin(machine, tmp_path):
    joints = stream(Semantic.JOINTS, Format.UINT8X4, [[3, 0, 0, 0]] * 4)
    weights = stream(Semantic.WEIGHTS, Format.FLOAT32X4, [[1, 0, 0, 0]] * 4)
    node, pictures = model.Node("A", mesh=0, materials=(0,)), []
    for streams in [], [joints, weights]:
        (tmp_path / "a.paw").write_bytes(encoded(document([node], meshes=[quad(streams=streams)])))
        pictures.append(machine.views("opengl in C", tmp_path / "a.paw", (64, 48)))
    assert pictures[0].any() and (pictures[0] == pictures[1]).all()


def test_an_example_names_what_is_wrong_with_a_file(machine, scene, tmp_path):
    path = southpaw.export(tmp_path / "empty.paw").path
    path.write_bytes(path.read_bytes()[:-1])
    printed = machine.run(*machine.command("opengl"), path, tmp_path / "empty.png", check=False)
    assert "truncated" in printed

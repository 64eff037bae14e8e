"""The shader includes, where no graphics API here can run them."""

import re
import subprocess

import numpy as np
import pytest

import southpaw
from proof.apis import PROGRAMS, RUNTIME
from support.project import ROOT, need_program

pytestmark = pytest.mark.host

SHADERS = RUNTIME / "shaders"

METAL_STDLIB = """
#define GLM_FORCE_SWIZZLE
#include <glm/glm.hpp>
#include <glm/gtx/compatibility.hpp>
#define xyz xyz()
namespace metal = glm;
"""


@pytest.mark.parametrize("language", ["glsl", "hlsl", "wgsl", "metal"])
def test_each_language_has_the_functions_of_the_manual(language):
    source = (SHADERS / f"southpaw.{language}").read_text()
    manual = (ROOT / "docs" / "shaders.md").read_text(encoding="utf-8")
    defined = re.findall(r"^\w[\w ]* (paw_\w+)\(", source, re.MULTILINE)
    assert sorted(defined) == sorted(re.findall(r"^\| `(paw_\w+)\(", manual, re.MULTILINE))
    assert len(defined) > 10


@pytest.mark.parametrize("version", ["100", "120", "300 es", "330", "460"])
def test_the_glsl_compiles_in_old_and_new_versions(version):
    source = f"#version {version}\n{(SHADERS / 'southpaw.glsl').read_text()}void main() {{}}"
    command = [need_program("glslangValidator"), "--stdin", "-S", "frag"]
    result = subprocess.run(command, input=source, text=True, capture_output=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.slow
def test_the_metal_functions_agree_with_arithmetic(tmp_path):
    (tmp_path / "metal_stdlib").write_text(METAL_STDLIB)
    flags = ["-DGLM_ENABLE_EXPERIMENTAL", f"-I{tmp_path}", f"-I{SHADERS}", "-o", tmp_path / "metal"]
    subprocess.check_call([need_program("g++"), PROGRAMS / "metal.cpp", *flags])
    world = np.array([[0, 0, 2, 0], [1, -4, 0, 0], [-3, 0, 1, 0], [1, 3, 2, 1]])
    point = np.array([1, 2, 3, 1])
    normal = point[:3] @ np.linalg.inv(world[:3, :3]).T
    for projection in (
        southpaw.perspective("metal", 1, 2, 0.5, 10),
        southpaw.perspective("metal", 1, 2, 0.5, 10, reversed_z=True, infinite_far=True),
        southpaw.orthographic("metal", 4, 2, 0.5, 10),
    ):
        numbers = " ".join(map(str, [*world.flat, *projection.flat]))
        printed = subprocess.check_output([tmp_path / "metal"], input=numbers, text=True)
        expected = [
            (point @ world)[:3],
            normal / np.linalg.norm(normal),
            (0.75 * point @ world + 0.25 * point)[:3],
            (4, 5, 6),
            np.array([2, -1, -1]) / 6**0.5,
            np.array([0, -0.3, 0.9]) / 0.9**0.5,
            (3, 3, 3),
            np.array([0.04, 0.5, 1]) * 31 / 32 + 1 / 32,
            [1 / (4 * np.pi * 0.5**4)] * 3,
            [3 * 0.8 / (2 * np.pi) / (4 * 0.84)] * 3,
            ((0.44 / 2.44) ** 2, 0, 0),  # A quarter wave of the mean index cancels the reflection.
            np.exp([0, -0.5, -1]),
        ]
        np.testing.assert_allclose(np.loadtxt(printed.splitlines()), expected, atol=1e-4)

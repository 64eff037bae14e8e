"""Microsoft's own FXC and DXC compile the HLSL include and the examples' shaders."""

import os
from pathlib import Path

import pytest

from proof.apis import RUNTIME
from support.project import need

pytestmark = [pytest.mark.host, pytest.mark.slow]

FXC, DXC = "d3dcompiler_47.dll", "dxcompiler.dll"
SIGNATURES = {FXC: b"Microsoft (R) HLSL Shader Compiler", DXC: b"DXIL"}
"""What each compiler leaves in its output, and Wine's own does not."""

SHADER_MODEL_3 = """
sampler2D color_map : register(s0), normal_map : register(s1), palette : register(s2);
#define SAMPLE(map, uv) tex2D(map, uv)
#define FACING float facing : VFACE
#define IS_FRONT (facing > 0.0)
#define JOINTS float4
#define ROW(at, row) tex2Dlod(palette, float4((row + 0.5) / 4, (at + 0.5) / 256, 0, 0))
#define JOINT(at) paw_rows(ROW(at, 0), ROW(at, 1), ROW(at, 2), ROW(at, 3))
"""


@pytest.fixture
def compile_hlsl(machine, tmp_path):
    folder = need(os.environ.get("SOUTHPAW_HLSL"), "Microsoft's compilers in SOUTHPAW_HLSL")

    def run(compiler, source, entry, profile, check=True):
        include = (RUNTIME / "shaders" / "southpaw.hlsl").read_text()
        (tmp_path / "source.hlsl").write_text(include + source)
        library = "Z:" + str(Path(folder, compiler)).replace("/", "\\")
        arguments = [library, "source.hlsl", entry, profile, "code"]
        native = {"WINEDLLOVERRIDES": machine.environment["WINEDLLOVERRIDES"] + ";d3dcompiler_47=n"}
        command = machine.command("hlsl")
        return machine.run(*command, *arguments, cwd=tmp_path, check=check, variables=native)

    return run


@pytest.mark.parametrize(("compiler", "model"), [(FXC, 3), (FXC, 5), (DXC, 6)])
def test_the_examples_compile_without_a_warning(compile_hlsl, tmp_path, compiler, model):
    source = SHADER_MODEL_3 * (model == 3) + (RUNTIME / "examples" / "scene.hlsl").read_text()
    for entry in "vertex", "pixel":
        compile_hlsl(compiler, source, entry, f"{entry[0]}s_{model}_0")
        assert SIGNATURES[compiler] in (tmp_path / "code").read_bytes()


@pytest.mark.parametrize(("compiler", "model"), [(FXC, 5), (DXC, 6)])
def test_a_warning_fails(compile_hlsl, compiler, model):
    source = "float2 main(float4 v : V) : SV_Target { return paw_decode(v, v, v); }"
    assert "truncation" in compile_hlsl(compiler, source, "main", f"ps_{model}_0", check=False)

import pytest

from support.project import examples, need_module


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("materials.md", "base_color photo0.png RGB"),
        ("baking.md", "Material roughness 256 "),
        pytest.param("textures.md", ".ktx2 146 8 32 64", marks=pytest.mark.extras),
    ],
)
def test_the_example_runs(shader, photo, tmp_path, monkeypatch, capsys, page, printed):
    if page == "textures.md":
        need_module("ispc_texcomp")
    shader.set(base_color=shader.texture(photo()))
    if page == "baking.md":
        shader.set(roughness=shader.add("TexNoise"))
    monkeypatch.chdir(tmp_path)
    (example,) = examples(page, "python")
    exec(example)
    assert printed in capsys.readouterr().out

from support.geometry import grid
from support.project import examples


def test_the_example_runs(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene.frame_end = 10
    grid(cuts=4).modifiers.new("Wave", "WAVE")
    [example] = examples("deformation.md", "python")
    exec(example, names := {})
    assert names["triangles"][..., 1].max() > 0.1

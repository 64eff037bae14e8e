"""The examples of docs/format.md and docs/python.md run on the version 1 file."""

import re
import shutil

import numpy as np
import pytest

import southpaw
from support.damage import FIXTURE
from support.project import examples


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("level.paw", "moves.paw"):
        shutil.copy(FIXTURE, name)


def test_the_formats_reader_prints_where_the_nodes_are(capsys):
    [code] = examples("format.md", "python")
    exec(code, {})
    assert "Crate (1.0, 2.0, 3.0)\nLid/left (-2.0, 2.0, 3.0)\n" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["Camera", "Plan"])
@pytest.mark.parametrize("api", ["opengl", "vulkan"])
def test_the_formats_projection_is_the_stored_one(name, api):
    scene = southpaw.load(FIXTURE.read_bytes())
    camera, target = scene.camera(name), scene.target(api)
    extent, width, height = (8, 12, 8) if name == "Plan" else (0.72, 0.72, 0.48)
    numbers = [2 / width, (-2 if target.flip_y else 2) / height, *camera.shift * extent]
    names = dict(zip("xyijnfpq", [*numbers, *camera.clip_range, *target.depth_range], strict=True))
    [block] = [text for text in examples("format.md", "text") if text.startswith("PERSPECTIVE")]
    products = re.sub(r"(?<=[a-z)])(?=[a-z])", "*", block).splitlines()[1:]
    rows = [[eval(cell, names) for cell in re.split("  +", line.strip())] for line in products]
    matrix = np.hsplit(np.array(rows), 2)[name == "Plan"]
    np.testing.assert_allclose(matrix, camera.projection(api), atol=1e-6)


def test_the_python_examples_draw_the_scene(capsys):
    still, posed, retargeted = results = [{}, {}, {}]
    for code, names in zip(examples("python.md", "python"), results, strict=True):
        exec(code, names)
    assert (still["upload"] == still["matrix"].T).all()
    assert still["triangles"].shape == retargeted["triangles"].shape == (14, 3, 3)
    assert posed["hand"][3].tolist() == pytest.approx([0.1875, 1.375, 0.75, 1])
    assert "Lid/left 1 True ['Wood', 'Wood']" in capsys.readouterr().out

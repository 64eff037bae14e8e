"""The real window, driven by key presses. The screenshot in docs/ comes from this test."""

import json
from pathlib import Path

import pytest

from southpaw.options import SPECS
from support.project import need_module, need_program, real_blender, run
from support.ui import position, save_demo_scene

pytestmark = [pytest.mark.host, pytest.mark.slow]

WIDTH, HEIGHT = 1600, 900


def test_an_artist_exports_from_the_menu_and_then_by_saving(tmp_path):
    xvfb = [
        need_program("xvfb-run"),
        "-a",
        "-s",
        f"-screen 0 {WIDTH}x{HEIGHT}x24 -nocursor -fbdir .",
    ]
    blender = [real_blender(), "--factory-startup", "--enable-event-simulate"]
    window = ["--window-geometry", "0", "0", str(WIDTH), str(HEIGHT)]
    driver = ["--python", Path(__file__).with_name("window_driver.py"), "--", tmp_path]
    save_demo_scene(tmp_path / "island.blend")
    output = run([*xvfb, *blender, *window, "island.blend", *driver], tmp_path)
    assert "Traceback" not in output, output
    found = json.loads((tmp_path / "found.json").read_text())

    assert found["first path"] == str(tmp_path / "island.paw")
    assert position(tmp_path / "from_menu.paw", "Windmill") == pytest.approx([-1.2, 2.2, -1.2])
    assert any(0 < done < 1 for done in found["bar"])
    assert found["asks to save"]
    assert found["remembered"] == ["//island.paw", "-y"]
    assert position(tmp_path / "island.paw", "Windmill") == pytest.approx([-1.2, 3.2, -1.2])
    assert "Sea Mist" in found["failure"]

    assert found["common options"] == ["forward", "scale", "strict", "accept"]
    assert {name for name, spec in SPECS.items() if spec.section} < set(found["options"])

    for dump in tmp_path.glob("*.xwd"):
        pixels = dump.read_bytes()[-WIDTH * HEIGHT * 4 :]
        picture = need_module("PIL.Image").frombytes("RGB", (WIDTH, HEIGHT), pixels, "raw", "BGRX")
        picture.save(dump.with_suffix(".png"), optimize=True)

import re
from pathlib import Path

from southpaw.report import Code
from southpaw.space.targets import TARGETS

PAGE = (Path(__file__).parents[2] / "docs" / "conventions.md").read_text(encoding="utf-8")


def test_the_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    names = {}
    exec(example, names)
    assert names["endless"][2, 2] == 0


def test_the_table_of_targets_is_true():
    rows = re.findall(r"^\| (`.*?) \| (-?\d, 1 .*) \|$", PAGE, re.MULTILINE)
    listed = {name: row for names, row in rows for name in re.findall(r"`(\w+)`", names)}
    yes_no = ("no", "yes")
    assert listed == {
        name: f"{target.depth_range[0]}, 1 | {yes_no[target.flip_y]} | `{target.packing}` | "
        f"{yes_no[target.transpose]} | {'with' if target.texture_v_sign > 0 else 'against'} clip Y"
        for name, target in TARGETS.items()
    }


def test_every_warning_is_listed():
    assert [code for code in Code if f"`{code}`" not in PAGE] == []

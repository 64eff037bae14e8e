from pathlib import Path

import pytest

from southpaw import UsageError
from southpaw.batch.config import matches
from southpaw.batch.plan import Request, plan
from support.pipeline import blend, position


def options_of(text, source="props/a.blend", config=None, **options):
    Path(source).parent.mkdir(parents=True, exist_ok=True)
    Path(source).touch()
    Path("southpaw.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return plan(Request([source], "build", options, config))[0].defaults


def test_flags_beat_later_overrides_which_beat_earlier_ones(command, warm):
    for name in ("a", "props/b", "props/big/c"):
        blend(f"assets/{name}.blend")
    Path("southpaw.toml").write_text(
        'scale = 2\nforward = "-y"\n[overrides.props]\nscale = 3\n[overrides."**/big/*"]\nscale = 4'
    )
    command("export", "assets", "-o", "build", "--forward", "+y")
    assert [position(f"build/{name}.paw")[0] for name in ("a", "props/b", "props/big/c")] == [
        2,
        3,
        4,
    ]


def test_a_frame_and_patterns_come_from_the_config_or_from_flags(command, warm):
    blend("a.blend")
    Path("southpaw.toml").write_text('frame = 0\nattributes = ["_*", "sway"]')
    command("export", "a.blend", "--frame", "-3", "--keep-bones", "-ik*,Hand")
    (task,) = warm.tasks
    assert task.defaults == {"frame": 0, "attributes": "_*,sway"}
    assert task.options == {"frame": -3, "keep_bones": "-ik*,Hand"}


def test_the_nearest_config_stands_alone():
    Path("props").mkdir()
    Path("props/southpaw.toml").write_text("lods = 1")
    assert options_of("scale = 2") == {"lods": 1}


def test_a_config_as_notepad_saves_it():
    assert options_of(b"\xef\xbb\xbfscale = 2\r\nlods = 1\r\n") == {"scale": 2, "lods": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("max-texture-size = 4", "'max-texture-size'. Did you mean 'max_texture_size'?"),
        ('textures = "ktx"', "'ktx'. Did you mean 'ktx2'?"),
        ('[override."x"]\nlods = 1', "Did you mean 'overrides'?"),
        ('[overrides."unmatched"]\nlod = 1', "Did you mean 'lods'?"),
        ("[[overrides]]\nlods = 1", "An override is a table"),
        ("[overrides]\nlods = 1", "An override is a table"),
        ('strict = "yes"', "strict must be true or false"),
        (r'texture_dir = "..\textures"', "a backslash began an escape"),
        (r'[overrides."art\new"]', "a backslash began an escape"),
        ("\nforward = -y", "line 2"),
        ("scale = 2".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(UsageError, match=r"southpaw\.toml") as error:
        options_of(text)
    assert cause in str(error.value)


@pytest.mark.parametrize("text", ["allow_scripts = true", 'texture_dir = "../../outside"'])
def test_a_config_that_was_only_found_cannot_run_scripts_or_write_elsewhere(text):
    with pytest.raises(UsageError, match="--config"):
        options_of(text)
    assert options_of(text, config="southpaw.toml")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.blend", True),
        ("hero*", True),
        ("chars", True),
        ("art/chars/", True),
        ("./art/**", True),
        ("art\\Chars\\*.blend", True),
        ("art/**/chars/**/hero [2].blend", True),
        ("art/*.blend", False),
        ("/chars", False),
        ("chars/*", False),
        ("char", False),
    ],
)
def test_globs(pattern, expected):
    assert matches(pattern, ["art", "chars", "Hero [2].blend"]) is expected

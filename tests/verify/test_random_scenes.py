"""Whatever scene a seed makes, its export passes, and neither leaves a trace in it.

For a long run, set SOUTHPAW_SCENES to the number of tangled scenes.
"""

import os

import pytest

from support.dump import leaves_no_trace
from support.random_scenes import (
    needs_extras,
    plain_options,
    plain_scene,
    tangled_options,
    tangled_scene,
)

TANGLED = int(os.environ.get("SOUTHPAW_SCENES", "50"))
RARE = (159, 538, 846, 957, 1221, 1375, 1441, 1455)
"""These make folded, collapsed or nested geometry that is hard to compare."""
RARE += (10032, 10340, 10414, 10432, 10586, 10680, 10755, 10857, 10970, 11399, 13664, 13972)
"""These cross scatters with rigs, lights and switches, or export only a part of a scene."""


def seeds(quick, *slow):
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.slow) for seed in slow)]


def tangled_seeds(quick, *slow):
    return [
        pytest.param(
            seed,
            marks=[pytest.mark.slow] * (seed >= quick) + [pytest.mark.extras] * needs_extras(seed),
        )
        for seed in (*range(quick), *slow)
    ]


@pytest.mark.parametrize("seed", seeds(20, *range(20, 150), 348))
def test_a_plain_scene_passes(seed, exported):
    plain_scene(seed)
    assert exported(**plain_options(seed)).verdict().failures == []


@pytest.mark.parametrize("seed", tangled_seeds(10, *sorted({*range(10, TANGLED), *RARE})))
def test_a_tangled_scene_is_right_or_has_a_warning_for_the_object(seed, exported, tmp_path):
    tangled_scene(seed, tmp_path)
    assert exported(**tangled_options(seed)).verdict().failures == []


@pytest.mark.parametrize("seed", tangled_seeds(5, *range(5, TANGLED // 2)))
def test_duplicates_keep_their_differences(seed, exported, tmp_path):
    tangled_scene(seed, tmp_path, with_duplicates=True)
    assert exported(**tangled_options(seed)).verdict().failures == []


@pytest.mark.parametrize("seed", tangled_seeds(2, *range(2, TANGLED // 5)))
def test_a_tangled_scene_is_left_as_it_was(seed, exported, tmp_path, tmp_path_factory):
    tangled_scene(seed, tmp_path)
    options = tangled_options(seed)
    if "texture_dir" in options:  # Its files are outputs, so they go outside the watched folder.
        options["texture_dir"] = str(tmp_path_factory.mktemp("textures"))
    with leaves_no_trace(tmp_path):
        exported(**options).verdict()

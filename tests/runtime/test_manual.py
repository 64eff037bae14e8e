"""The examples of docs/animation.md, on a character that is made in Blender."""

import shlex

import numpy as np
import pytest
from numpy.testing import assert_allclose

import southpaw
from southpaw.cli.main import main
from support import clips
from support.header import build
from support.project import examples, run

pytestmark = pytest.mark.host

ENGINE = r"""
#include <stdio.h>
#include "southpaw.h"

static int footfalls, parts;
void on_event(character *hero, const char *name) { footfalls += hero && !strcmp(name, "Step"); }
void draw_part(const paw_draw *draw, const float *skinning) { parts += draw && skinning; }
void draw_weapon(const float world[16]) { for (int i = 0; i < 16; i++) printf("%g ", world[i]); }

int main(int count, char **arguments) {
    static uint64_t bytes[1 << 14];
    static float skinning[16 * 8];
    paw_scene file;
    if (paw_open(&file, bytes, fread(bytes, 1, sizeof bytes, fopen("hero.paw", "rb")))) return 1;
    load_characters(&file);
    character hero = new_character();
    for (int frame = 0; frame < 48; frame++)
        update_character(&hero, (float)atof(arguments[count - 1]), 0.5f, 1 / 32.0f);
    draw_character(&hero, skinning);
    printf("%d %d", footfalls, parts);
}
"""


@pytest.fixture
def hero(scene, tmp_path, monkeypatch):
    """Walk takes a second and Run half of one, and each carries the rig 1 and 2 along X."""
    rig = clips.arm(3, "Hero")
    rig.data.bones[2].name = "SOCKET_weapon"
    rig.data.collections.new("Upper").assign(rig.data.bones[1])
    root, spine = rig.pose.bones[:2]
    spine.rotation_mode = "XYZ"
    for name, last, turn, travel in [
        ("Idle", 49, 0.1, 0),
        ("Aim", 2, 1, 0),
        ("Run", 13, 0.4, 2),
        ("Walk", 25, 0.2, 1),
    ]:
        action = clips.new_action(rig, name)
        action.use_fake_user = True
        clips.key(root, "location", {1: (0, 0, 0), last: (travel, 0, 0)}, "LINEAR")
        clips.key(spine, "rotation_euler", {1: (turn, 0, 0), last: (0, 0, turn)}, "LINEAR")
        action.pose_markers.new("Step").frame = 2
    monkeypatch.chdir(tmp_path)
    return rig


def python_example(number):
    exec(examples("animation.md", "python")[number], variables := {})
    return variables


@pytest.mark.slow
def test_the_character_walks_and_runs_alike_in_c_and_python(hero, tmp_path):
    import bpy

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    [command] = examples("animation.md", "sh")
    assert main(shlex.split(command)[1:]) == 0
    (source := tmp_path / "game.c").write_text("".join([*examples("animation.md", "c"), ENGINE]))
    game = build("gcc -std=c99", tmp_path / "game", "-DSOUTHPAW_IMPLEMENTATION", source=source)
    idle, walk, ran = (np.array(run([game, gait], tmp_path).split(), float) for gait in "012")

    variables = python_example(0)
    assert_allclose(walk[:16], variables["weapon"].ravel(), atol=1e-4)
    assert variables["footfalls"] == ["Step", "Step"]
    assert [idle[16:].tolist(), walk[16:].tolist(), ran[16:].tolist()] == [[0, 1], [2, 1], [3, 1]]
    assert_allclose([idle[12], walk[12], ran[12]], [0, 1.5, 6], atol=0.3)


def test_a_clip_of_another_file_plays_as_in_blender(hero):
    triangles = python_example(1)["triangles"]
    clips.go_to(7)
    assert clips.distance(triangles.reshape(-1, 3), clips.blender_points()) < clips.TOLERANCE
    assert not southpaw.load("moves.paw").world_triangles().size

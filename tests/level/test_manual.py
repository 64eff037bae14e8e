"""The examples in docs/levels.md."""

import pytest

from support.header import build
from support.project import examples, run


def test_the_python_examples_run(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples("levels.md", "python"):
        exec(example, names)
    assert [node.name for node in names["opened"]] == ["Door"]


@pytest.mark.host
def test_the_c_example_runs(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples("levels.md", "python")[0], {})
    source = tmp_path / "level.c"
    source.write_text(PROGRAM.replace("EXAMPLE", *examples("levels.md", "c")), "utf-8")
    printed = run([build("gcc -std=c99", tmp_path / "level", source=source)], tmp_path)
    assert sorted(printed.splitlines()) == [
        "0 at 0 1 8",
        "0 at 2 0.5 3, 20 kg",
        "6 at 0 0 0",
        "guard -6 0 0",
    ]


PROGRAM = r"""
#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"
#include <stdio.h>

static void add_shape(const paw_body *body, const paw_collider *collider, const float *world) {
    printf("%u at %g %g %g", collider->shape, world[12], world[13], world[14]);
    printf(body ? ", %g kg\n" : "\n", body ? body->mass : 0);
}

EXAMPLE

int main(void) {
    static uint64_t bytes[1 << 14];
    paw_scene scene;
    paw_curve_point point;
    if (paw_open(&scene, bytes, fread(bytes, 1, sizeof bytes, fopen("level.paw", "rb")))) return 1;
    for (uint32_t i = 0; paw_node_at(&scene, i); i++) {
        add_to_physics(&scene, paw_node_at(&scene, i));
        if (guard_position(&point, &scene, paw_node_at(&scene, i), 0))
            printf("guard %g %g %g\n", point.position[0], point.position[1], point.position[2]);
    }
    return 0;
}
"""

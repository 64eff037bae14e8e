"""A level that Bullet builds from the file alone stops dropped bodies where Blender does."""

import itertools
from pathlib import Path

import bpy
import numpy as np
import pytest

from support.project import ROOT, need, need_program, run
from support.scenes import add, joint, left_handed, mesh, primitive, rigid_body

pytestmark = pytest.mark.host

BULLET = Path("/usr/include/bullet")
SECONDS = 3
SHAPES = ("BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL", "MESH")
SCALES = ((1, 1, 1), (1.5, 1, 0.75), (-1, 1.5, 1.25))
WEDGE = [(-1, -1, -0.6), (1.4, -1, -0.6), (1.4, 1, -0.6), (-1, 1, -0.6), (-1, -1, 2), (-1, 1, 1.5)]
WEDGE_FACES = [(3, 2, 1, 0), (0, 1, 4), (2, 3, 5), (1, 2, 5), (1, 5, 4), (0, 4, 5, 3)]


@pytest.fixture(scope="module")
def drop(tmp_path_factory):
    need(BULLET.exists(), "Bullet's headers, in libbullet-dev")
    folder = tmp_path_factory.mktemp("bullet")
    sources = ["-isystem", BULLET, "-I", ROOT / "runtime", Path(__file__).with_name("drop.cpp")]
    libraries = ["-lBulletDynamics", "-lBulletCollision", "-lLinearMath"]
    run([need_program("g++"), *sources, *libraries, "-o", "drop"], folder)
    return folder / "drop"


def wedge(name, **settings):
    return add(name, mesh(WEDGE, WEDGE_FACES), **settings)


def falling(owner, shape):
    """It can only move down, so that where it stops does not depend on how it rolls."""
    owner.lock_location, owner.lock_rotation = (True, True, False), (True, True, True)
    return rigid_body(owner, shape=shape, friction=0)


def probe(x, y):
    return falling(primitive("cube", size=0.3, location=(x, y, 3.5)), "SPHERE")


def assert_ends_as_in_blender(drop, export, scene, tolerance=0.02, **options):
    file = export(clips="none", **options)
    printed = run([drop, export.report.path, str(SECONDS)], drop.parent)
    rows = np.array([line.split() for line in printed.splitlines()], float)
    for frame in range(1, SECONDS * 24 + 2):
        scene.frame_set(frame)
    names = [file.nodes[int(index)].name for index in rows[:, 0]]
    places = [bpy.data.objects[name].matrix_world.translation for name in names]
    expected = left_handed(places, options.get("forward", "+y"))
    gaps = dict(zip(names, np.linalg.norm(rows[:, 1:] - expected, axis=1), strict=True))
    assert {name: gap for name, gap in gaps.items() if gap > tolerance} == {}
    return dict(zip(names, rows[:, 1:], strict=True))


@pytest.mark.parametrize("forward", ["+y", "-y"])
def test_bodies_stop_on_every_shape_scaled_and_mirrored(drop, scene, export, forward):
    for number, (shape, scale) in enumerate(itertools.product(SHAPES, SCALES)):
        placed = {"location": (8 * number, 0, 0), "rotation_euler": (0.2, 0.1, 0.5), "scale": scale}
        rigid_body(wedge(shape, **placed), "PASSIVE", shape)
        for x, y in ((0.05, 0.05), (-0.3, 0.35)):
            probe(8 * number + x, y).name = f"On {shape} {scale}"
    ends = assert_ends_as_in_blender(drop, export, scene, forward=forward)
    assert len(ends) == 2 * len(SHAPES) * len(SCALES)
    assert all(0 < height < 3 for _, height, _ in ends.values())


def test_every_shape_stops_on_the_floor_scaled_and_mirrored(drop, scene, export):
    rigid_body(primitive("cube", size=200, location=(0, 0, -100)), "PASSIVE", "BOX")
    for number, (shape, scale) in enumerate(itertools.product(SHAPES[:-1], SCALES)):
        placed = {
            "location": (8 * number - 70, 0, 4),
            "rotation_euler": (0.9, 0.4, 0),
            "scale": scale,
        }
        falling(wedge(f"{shape} {scale}", **placed), shape)
    assert len(assert_ends_as_in_blender(drop, export, scene, 0.03)) == 18


@pytest.mark.parametrize("scale", SCALES)
def test_bodies_stop_on_the_parts_of_a_compound(drop, scene, export, scale):
    whole = rigid_body(
        wedge("Whole", rotation_euler=(0, 0, 0.3), scale=scale), "PASSIVE", "COMPOUND"
    )
    for number, shape in enumerate(("BOX", "CAPSULE", "CONVEX_HULL")):
        placed = {
            "location": (5 * number, 0, 0),
            "rotation_euler": (0.4, 0, 1),
            "scale": (0.5,) * 3,
        }
        part = rigid_body(wedge(shape, parent=whole, **placed), "PASSIVE", shape)
        bpy.context.view_layer.update()
        probe(*part.matrix_world.translation.xy * np.sign(scale[0]))  # A mirror flips the shape.
    ends = assert_ends_as_in_blender(drop, export, scene)
    assert all(0 < height < 3 for _, height, _ in ends.values())


def test_groups_and_joints_decide_what_falls_and_how_far(drop, scene, export):
    frame = rigid_body(primitive("cube", scale=(1, 1, 0.1)), "PASSIVE", "BOX")
    frame.scale.x = -2
    probe(0, 0).rigid_body.collision_collections = [False, True, *[False] * 18]
    hatch = rigid_body(
        primitive("cube", size=1, location=(6, 0, 0)), shape="BOX", angular_damping=0.9
    )
    limits = {"use_limit_ang_z": True, "limit_ang_z_lower": -0.3, "limit_ang_z_upper": 0.7}
    joint(
        "HINGE",
        frame,
        hatch,
        {"location": (4, 0, 0), "rotation_euler": (np.pi / 2, 0, 0)},
        **limits,
    )
    drawer = rigid_body(primitive("cube", size=1, location=(0, 6, 0)), shape="BOX")
    limits = {"use_limit_lin_x": True, "limit_lin_x_lower": -0.2, "limit_lin_x_upper": 1.5}
    joint("SLIDER", frame, drawer, {"location": (0, 6, 0), "rotation_euler": (0, 1, 0)}, **limits)
    ends = assert_ends_as_in_blender(drop, export, scene)
    assert ends[hatch.name][1] == pytest.approx(-2 * np.sin(0.7), abs=0.02)
    assert min(height for _, height, _ in ends.values()) < -30

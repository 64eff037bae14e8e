"""Curves, colliders and other level data in the header."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import southpaw
from southpaw.paw import model
from support import damage
from support.documents import file_of
from support.format import document, encoded, matrix, quad
from support.header import Opened

pytestmark = pytest.mark.host

LEVEL = file_of("level")


def follow(file, curve, distance):
    point, direction = np.zeros(6, np.float32), np.zeros(3, np.float32)
    file.c.follow_curve(point, direction, file.scene, file.pointer(curve), distance)
    return point, direction


def test_a_curve_gives_its_point_and_direction_at_a_distance(c):
    """The path is a closed triangle with sides of 3, 4 and 5."""
    file = Opened(c, LEVEL)
    point, direction = follow(file, file.paw.node("Path").curves[0], 17)
    assert_allclose([*point, *direction], [3, 0, 2, 0.75, 1, 5, 0, 0, 1])


@pytest.mark.parametrize("closed", [False, True])
def test_curves_are_followed_as_in_python(c, closed):
    file = Opened(c, damage.changed(LEVEL, "curves", 0, "flags", closed))
    for curve in file.paw.node("Path").curves:
        for distance in (-1, 0, 1.5, 3, 7, 11.5, 12, 30):
            point, direction = follow(file, curve, distance)
            expected = [*curve.point(distance), curve.tilt(distance), curve.radius(distance)]
            assert_allclose(point[:5], expected, atol=1e-6)
            assert_allclose(direction, curve.direction(distance), atol=1e-6)


def test_a_property_leads_to_the_node_that_it_points_at(c):
    file = Opened(c, LEVEL)
    properties = int.from_bytes(file.paw.node("Trigger").raw["properties"].tobytes(), "little")
    opens = c.find_property(file.scene, properties, "opens")
    assert c.property_node(file.scene, opens) == c.find_node(file.scene, "Door")
    assert c.property_node(file.scene, None) is None


@pytest.mark.parametrize(("flag", "expected"), [("shadow_only", 1), ("no_shadow", 2)])
def test_a_draw_has_the_shadow_flags_of_its_node_or_scatter(c, flag, expected):
    node = model.Node("Proxy", mesh=0, materials=(0,), **{flag: True})
    scatter = model.Scatter(0, matrix()[None].astype("<f4"), 0, (0,), **{flag: True})
    for nodes, scatters in [([node], []), ([model.Node("Field")], [scatter])]:
        file = Opened(c, encoded(document(nodes, meshes=[quad()], scatters=scatters)))
        assert c.shadow_flags(file.scene) == expected


@pytest.mark.parametrize(
    ("table", "field", "value", "python_words", "c_words"),
    [
        ("attributes", "components", 2, "wrong size", "hierarchy"),
        ("curves", "line.count", 0, "no line", "curve"),
        ("colliders", "mesh", 0xFFFFFFFF, "lacks its mesh", "collider"),
        ("collision_meshes", "indices.count", 2, "splits a triangle", "collider"),
        ("collision_indices", "value", 3, "names no vertex", "names no vertex"),
    ],
)
def test_both_readers_refuse_damaged_level_data(c, table, field, value, python_words, c_words):
    data = damage.changed(LEVEL, table, slice(None), field, value)
    assert c_words in c.verdict(data)
    with pytest.raises(southpaw.Error, match=python_words):
        southpaw.load(data)

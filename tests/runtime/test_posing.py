"""The header's poses and draws, against the Python reader's and arithmetic."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import southpaw
from southpaw.paw import model
from southpaw.paw.enums import Motion
from support import damage
from support.format import (
    FLOATING,
    QUAD_TRIANGLES,
    RETARGETS,
    document,
    encoded,
    matrix,
    quad,
    rigs,
    track,
)
from support.header import Opened

pytestmark = pytest.mark.host

TIMES = [-1, 0, 0.2, 0.5, 0.75, 1, 1.3, 2, 9, math.nan]


@pytest.fixture(params=[bytes, damage.extended])
def file(c, request):
    return Opened(c, request.param(damage.FIXTURE.read_bytes()))


def close(actual, expected):
    assert_allclose(actual, expected, atol=2e-5)


def same_pose(actual, expected):
    close(actual.world, expected.world)
    close(actual.weights, expected.weights)
    others = [expected.visible, expected.lens, expected.color, expected.power]
    close(actual.nodes[:, 13:], np.column_stack(others))


def test_the_stored_pose_draws_the_same_with_and_without_a_pose(c, file):
    pose, expected = file.pose(), file.paw.world_triangles()
    close(file.triangles(), expected)
    close(file.triangles(pose), expected)
    c.world_matrices(pose.pose, file.scene)
    same_pose(pose, file.paw.pose())


@pytest.mark.parametrize("clip", ["Walk", "Stage"])
def test_clips_are_sampled_and_drawn_as_in_python(file, clip):
    for time in TIMES:
        same_pose(file.pose(clip, time), file.paw.pose(clip, time))
        close(file.triangles(file.pose(clip, time)), file.paw.world_triangles(clip, time))


def test_no_clip_is_the_rest_pose(file):
    same_pose(file.pose("No such clip"), file.paw.rest_pose())


@pytest.mark.parametrize("first", [None, "Walk"])
def test_poses_blend_as_in_python(c, file, first):
    a, b = file.pose(first, 2), file.pose("Stage", 0.8)
    c.blend(a.pose, file.scene, a.pose, b.pose, 0.3)
    c.world_matrices(a.pose, file.scene)
    same_pose(a, file.paw.pose(first, 2).blend(file.paw.pose("Stage", 0.8), 0.3))


def test_any_matrix_key_comes_back_and_blends_as_in_python(c):
    chance = np.random.default_rng(1)
    keys = chance.normal(size=(3, 100, 4, 4))
    keys[..., 3] = 0, 0, 0, 1
    keys[1, :10, :3] *= chance.integers(0, 2, (10, 3, 1))
    keys[1, 10, 1] = keys[1, 10, 0]
    tracks = [
        [track(node, Motion.MATRIX, [0], key[:, :3]) for node, key in enumerate(pose)]
        for pose in keys
    ]
    clips = [model.Clip(name, 1, 24, 0, held) for name, held in zip("abc", tracks, strict=True)]
    file = Opened(
        c, encoded(document([model.Node("")] * 100, dict(enumerate(keys[0])), clips=clips))
    )
    close(file.pose("b").world, keys[1])
    a, other = file.pose("a"), file.pose("c")
    c.blend(a.pose, file.scene, a.pose, other.pose, 0.4)
    c.world_matrices(a.pose, file.scene)
    close(a.world, file.paw.pose("a").blend(file.paw.pose("c"), 0.4).world)


@pytest.mark.parametrize("case", FLOATING)
def test_a_flat_armature_takes_a_floating_skin_from_its_origin(c, case):
    scene, triangles = FLOATING[case]
    file = Opened(c, encoded(scene))
    close(file.triangles(), triangles)
    close(file.triangles(file.pose("Still")), triangles)


def test_morphs_change_normals_too(c, file):
    normals, weights = np.zeros((4, 3), np.float32), np.array([0.5, 2], np.float32)
    c.apply_morphs(None, normals, file.scene, file.pointer(file.paw.mesh("Body")), weights)
    assert normals[:, 0].tolist() == [2, 0, 0.5, 0]


def matched(c, source, target, rig=None):
    """How many tracks matched, and the pose."""
    source, target = Opened(c, encoded(source)), Opened(c, encoded(target))
    nodes, pose = np.zeros(len(source.paw.nodes), np.uint32), target.pose()
    clip, rig = c.find_clip(source.scene, "Wave"), rig and c.find_node(target.scene, rig)
    count = c.match_clip(nodes, target.scene, rig, source.scene, clip)
    c.sample_matched(pose.pose, target.scene, nodes, source.scene, clip, 0)
    return count, pose


@pytest.mark.parametrize("case", RETARGETS)
def test_a_clip_plays_on_another_file(c, case):
    *files, heights = RETARGETS[case]
    count, pose = matched(c, *files)
    assert {node: y for node, y in enumerate(pose.nodes[:, 1]) if y} == heights
    assert count == len(heights)


def test_morphs_of_another_file_match_by_name(c):
    tracks = [track(3, Motion.WEIGHT, [0], [0.5], morph=index) for index in (0, 1)]
    count, pose = matched(
        c, rigs(["Hero"], tracks=tracks), rigs(["Hero"], morphs=["Blink", "Smile"])
    )
    assert (count, pose.weights.tolist()) == (1, [0, 0.5])


def test_a_level_of_detail_draws_its_own_triangles(file):
    levels = [draw.triangles(len(draw.mesh.lods)).reshape(-1, 3, 3) for draw in file.paw.draws()]
    close(file.triangles(level=5), np.concatenate(levels))


@pytest.mark.parametrize(
    ("world", "orthographic", "level"),
    [
        (matrix((0, 0, 4.9)), False, 0),
        (matrix((0, 0, 5.1)), False, 1),
        (matrix((0, 0, 49)), False, 1),
        (matrix((0, 0, 51)), False, 2),
        (matrix((0, 0, 51), (1, -2, 1), 1), False, 1),
        (matrix((0, 0, 5.5))[[2, 1, 0, 3]] * [[-1], [1], [1], [1]], False, 0),
        (matrix((0, 0, -100)), False, 0),
        (matrix((0, 0, 1000)), True, 1),
    ],
)
def test_the_level_is_the_coarsest_whose_error_stays_within_the_pixels(
    c, world, orthographic, level
):
    """With 90 degrees over 1,000 pixels, 1 cm covers a pixel at 5 m."""
    lods = [model.Lod([QUAD_TRIANGLES], error) for error in (0.01, 0.1)]
    file = Opened(c, encoded(document([], meshes=[quad(lods=lods)])))
    projection = southpaw.perspective("vulkan", math.pi / 2, 2, 0.1, 100)
    if orthographic:
        projection = southpaw.orthographic("vulkan", 40, 20, 0, 2000)
    view = matrix((0, 0, 3)).astype(np.float32)
    world = (world @ matrix((0, 0, -3))).astype(np.float32)
    mesh = file.pointer(file.paw.meshes[0])
    assert c.pick_lod(file.scene, mesh, world, view, projection, 1000, 1) == level

"""Sampling, blending and drawing in Python, against arithmetic."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import southpaw
from southpaw.paw import model
from southpaw.paw.enums import Interpolation, Motion
from support import damage
from support.format import (
    FLOATING,
    PATHS,
    QUAD,
    RETARGETS,
    document,
    encoded,
    lifts,
    matrix,
    namesakes,
    rigs,
    track,
    turned,
)


@pytest.fixture(scope="module")
def paw():
    return southpaw.load(damage.FIXTURE.read_bytes())


def close(actual, expected):
    assert_allclose(actual, expected, atol=2e-6)


def loaded(document):
    return southpaw.load(encoded(document))


def one_node(*clips, local=None):
    clips = [model.Clip(str(index), 1, 24, 0, tracks) for index, tracks in enumerate(clips)]
    return loaded(document([model.Node("A")], None if local is None else {0: local}, clips=clips))


def drawn(paw, name, pose=None):
    return next(draw for draw in paw.draws(pose) if draw.node.name == name)


@pytest.mark.parametrize(("path", "index"), PATHS.items())
def test_a_node_is_found_by_name_or_path(path, index):
    paw = loaded(namesakes())
    if index is None:
        with pytest.raises(southpaw.Error, match="Unknown node"):
            paw.node(path)
    else:
        assert paw.node(path).index == index


@pytest.mark.parametrize(("time", "moved"), [(-1, 0), (0.5, 0.25), (2, 1), (math.inf, 1)])
def test_a_coded_track_is_linear_and_holds_outside_its_keys(paw, time, moved):
    close(paw.pose("Walk", time).local[3], matrix((moved, 2 * moved, 1)))


@pytest.mark.parametrize(("time", "x"), [(0, 0), (0.5, 0.25), (1, 2), (1.5, 3.75), (3, 4)])
def test_a_cubic_track_is_a_bezier_curve(paw, time, x):
    close(paw.pose("Walk", time).local[7], matrix((x, 0, 0)))


@pytest.mark.parametrize(("time", "scale"), [(0.999, 1), (1, 2)])
def test_a_stepped_track_changes_at_its_key(paw, time, scale):
    close(paw.pose("Walk", time).scale[4], [scale] * 3)


@pytest.mark.parametrize(("time", "x"), [(0.25, 1.5), (0.5, -1), (0.75, -1.5)])
def test_equal_times_make_a_jump(paw, time, x):
    close(paw.pose("Stage", time).scale[8], [x, 1, 1])


def test_a_step_is_reached_at_a_frame_whose_time_rounds_up():
    step = track(0, Motion.VISIBLE, [0, 1 / 10], [1, 0], interpolation=Interpolation.STEP)
    assert float(np.float32(1 / 10)) > 1 / 10
    assert one_node([step]).pose("0", 1 / 10).hidden[0]


def test_a_rotation_is_normalised_and_keeps_its_sign():
    spin = track(0, Motion.ROTATION, [0, 1], [turned(0), turned(1.5 * math.pi)])
    close(one_node([spin]).pose("0", 0.5).local[0], matrix(turn=0.75 * math.pi))


def test_a_matrix_track_is_interpolated_number_by_number(paw):
    expected = (matrix() + matrix((0, 0, 1), (1, 2, 1), 1.0, 0.5)) / 2
    close(paw.pose("Stage", 0.5).local[0], expected)


@pytest.mark.parametrize("scale", [(0, 0, 0), (0, 1, 1), (1, 0, 2), (1, 1, 0), (1, -2, 3)])
def test_a_flat_or_mirrored_matrix_key_comes_back_exactly(scale):
    key = matrix((1, 2, 3), scale, 0.7, 0.5 * scale[0])
    close(one_node([track(0, Motion.MATRIX, [0], key[:, :3])]).pose("0").local[0], key)


def test_what_has_no_track_is_at_rest_and_not_as_stored(paw):
    close(paw.pose().local[5], matrix((0, 1, 0), turn=math.pi / 2))
    close(paw.pose("Stage").local[5], matrix((0, 1, 0)))
    close(paw.rest_pose().local[1], matrix((0, 1, 0), (-1, 1, 1), 0.3, 0.25))


def test_a_track_for_one_part_takes_the_others_from_the_record():
    paw = one_node(lifts(0), local=matrix((5, 0, 0), (2, 3, 4), 0.5))
    close(paw.pose("0").local[0], matrix((0, 1, 0), (2, 3, 4), 0.5))


def test_world_matrices_follow_a_long_chain():
    nodes = [model.Node("Link", index - 1 if index else None) for index in range(1000)]
    paw = loaded(document(nodes, dict.fromkeys(range(1000), matrix((0, 0, 1), turn=0.001))))
    assert_allclose(paw.rest_pose().world[-1], matrix((0, 0, 1000), turn=1), atol=1e-5)


def test_lenses_lights_and_weights_are_sampled(paw):
    pose = paw.pose("Stage", 0.5)
    close(pose.projection(paw.camera(), "d3d11")[0, 0], 150 / 36)
    close([*pose.color[11], pose.power[11]], [1, 0.5, 0.5, 15])
    close(paw.pose("Walk", 0.5).morph_weights(paw.node("Body")), [0.5, 0.25])


def test_a_view_matrix_ignores_the_size_of_the_scale(paw):
    close(matrix((0, 2, -10), turn=0.2) @ paw.rest_pose().view(paw.camera()), np.identity(4))


def test_blending_takes_the_shorter_way_without_shrinking():
    turns = ([track(0, Motion.ROTATION, [0], turned(angle))] for angle in (0, 1.5 * math.pi))
    paw = one_node(*turns)
    close(paw.pose("0").blend(paw.pose("1"), 0.5).local[0], matrix(turn=-math.pi / 4))


def test_sheared_and_mirrored_poses_blend_without_shrinking():
    keys = [matrix((0, 0, 2 * angle), (-1, 2, 1), angle, 0.5) for angle in (0, 2)]
    paw = one_node(*([track(0, Motion.MATRIX, [0], key[:, :3])] for key in keys), local=keys[0])
    close(paw.pose("0").blend(paw.pose("1"), 0.5).local[0], matrix((0, 0, 2), (-1, 2, 1), 1, 0.5))


def test_the_stored_pose_blends_like_any_other(paw):
    close(paw.pose().blend(paw.rest_pose(), 0.5).local[5], matrix((0, 1, 0), turn=math.pi / 4))


def test_a_vertex_is_morphed_and_then_skinned_by_both_sets_of_joints(paw):
    # The hand turns a quarter about (0, 1, 0), and has vertex 1, half of 2 and all of 3.
    close(drawn(paw, "Body").positions(), [[[0, 0, 0], [0, 1, 0], [0.5, 1.5, 1], [1, 2, 0]]])


def test_a_floating_skin_follows_its_node_before_its_bones(paw):
    # The node is 2 along X, and the armature at (0.5, 1, 1), where the arm doubles all lengths.
    [positions] = drawn(paw, "Cape", paw.pose("Walk", 1)).positions()
    close(positions[0], np.add((0.5, 1, 1), np.subtract((2, 0, 0), (0.5, 1, 1)) * 2))


@pytest.mark.parametrize("case", FLOATING)
@pytest.mark.parametrize("clip", [None, "Still"])
def test_a_flat_armature_takes_a_floating_skin_from_its_origin(case, clip):
    scene, triangles = FLOATING[case]
    close(loaded(scene).world_triangles(clip), triangles)


def test_hidden_nodes_are_not_drawn_unless_a_track_shows_them(paw):
    names = [draw.node.name for draw in paw.draws()]
    assert names == ["Crate", "Lid/left", "Body", "Cape", "Field", "Field"]
    assert [draw.node.name for draw in paw.draws(paw.pose("Stage", 0.5))][:2] == ["Crate", "Ghost"]


def test_a_scatter_draws_each_instance(paw):
    places = np.concatenate([draw.positions()[:, 0] for draw in paw.draws() if draw.scatter])
    close(places, [[9, 0, 5], [9, 9, 5], [9, 5, 5]])


@pytest.mark.parametrize(("clip", "time"), [(None, 0), ("Stage", 0.25), ("Stage", 0.75)])
def test_triangles_face_outward_through_every_mirror(paw, clip, time):
    a, b, c = paw.world_triangles(clip, time).swapaxes(0, 1)
    assert len(a) >= 14
    assert (np.cross(b - a, c - a)[:, 2] < 0).all()


def test_normals_go_through_the_inverse_transpose(paw):
    tilted = np.array([[1, 0, 1, 0], [0, -1, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    node = model.Node("A", mesh=0, materials=(0,))
    [draw] = loaded(document([node], {0: tilted}, meshes=rigs([], morphs=()).meshes)).draws()
    close(draw.positions(), [QUAD @ tilted[:3, :3]])
    close(draw.normals(), [[[0.5**0.5, 0, -(0.5**0.5)]] * 4])


@pytest.mark.parametrize("case", RETARGETS)
def test_a_clip_plays_on_another_file(case):
    source, target, rig, heights = RETARGETS[case]
    pose = loaded(target).pose(loaded(source).clip("Wave"), 0, rig)
    assert {node: y for node, y in enumerate(pose.translation[:, 1]) if y} == heights


def test_morphs_of_another_file_match_by_name():
    clip = loaded(rigs(["Hero"], tracks=[track(3, Motion.WEIGHT, [0], [0.5])])).clip("Wave")
    paw = loaded(rigs(["Hero"], morphs=["Blink", "Frown", "Smile"]))
    assert paw.pose(clip).weights.tolist() == [0, 0, 0.5]


def test_a_clip_that_matches_nothing_is_an_error():
    clip = loaded(rigs(["Hero"], tracks=lifts(1))).clip("Wave")
    with pytest.raises(southpaw.Error, match="Nothing that the clip Wave moves"):
        loaded(rigs(["Bird"], ["wing"])).world_triangles(clip)

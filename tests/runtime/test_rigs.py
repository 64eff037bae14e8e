"""Rigs in both readers: alone against the whole scene, and layers against arithmetic."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import southpaw
from southpaw.paw import model
from southpaw.paw.enums import Motion
from support import damage
from support.documents import rigs as random_rigs
from support.format import (
    QUAD,
    QUAD_TRIANGLES,
    RETARGETS,
    document,
    encoded,
    lifts,
    matrix,
    quad,
    rigs,
    track,
    turned,
)
from support.header import Opened

pytestmark = pytest.mark.host

PLACEMENT = matrix((5, 6, 7), (1, -2, 1), 0.4)


def close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


def assert_same_pose(actual, expected, placement=None):
    close(actual.world(placement), expected.world)
    close(actual.weights(), expected.weights)
    details = [expected.visible, expected.lens, expected.color, expected.power]
    close(actual.states()[:, 13:], np.column_stack(details))


def sorted_rows(triangles):
    """The two readers list draws in different orders."""
    rows = triangles.reshape(-1, 9)
    return rows[np.argsort(rows.sum(axis=1))]


@pytest.fixture(params=[(0, 1), (1, 6), (2, 19), (3, 70)], ids=str)
def level(c, request):
    return Opened(c, encoded(random_rigs.document(*request.param)))


def test_a_rig_holds_its_subtree_and_the_meshes_skinned_to_it(c):
    rig = (file := Opened(c, encoded(random_rigs.document(bones=2)))).rig("Hero")
    names = ["Hero", "bone0", "bone1", "Body", "Cape", "Torch"]
    assert [node.name for node in rig.python.nodes] == names
    assert [c.rig_node(rig.rig, slot) for slot in rig.slots] == rig.nodes
    assert (c.rig_node_count(rig.rig), c.rig_node(rig.rig, 6)) == (6, None)
    assert c.rig_slot(rig.rig, c.find_node(file.scene, "Crate")) == 0xFFFFFFFF
    with pytest.raises(southpaw.UsageError, match="Crate is not in the rig Hero"):
        rig.python.slot(file.paw.node("Crate"))


@pytest.mark.parametrize("top", [None, "Hero", "bone0"])
def test_a_rig_alone_is_posed_as_in_the_whole_scene(level, top):
    rig = level.rig(top)
    nodes, pose, clip = [node.index for node in rig.python.nodes], rig.pose(), rig.clip("A")
    for time in [math.nan, -math.inf, -1, *np.arange(0, 2.1, 0.3125), 0.5, 1, 2, math.inf]:
        whole = level.paw.pose("A", time)
        if top == "bone0":  # Its parent moves too, so the engine gives the parent's matrix.
            placement = whole.world[level.paw.node("Hero").index]
        else:
            placement = level.paw.node("Ship").world if top else np.identity(4)
        expected = rig.python.pose("A", time)
        level.c.rig_sample(pose.pose, clip, time)
        close(pose.world(placement), whole.world[nodes])
        assert_same_pose(pose, expected.placed(placement), placement)


def test_a_long_clip_with_crowded_and_repeated_key_times_is_followed(c):
    random = np.random.default_rng(0)
    times = [np.sort(random.integers(0, 3000, 400) ** 2) / 1e5 for _ in range(3)]
    moves = [random.random((400, 3)) for _ in range(3)]
    rig = arm(c, Long=[track(n, Motion.TRANSLATION, times[n], moves[n]) for n in range(3)])
    pose, clip = rig.pose(), rig.clip("Long")
    for time in [*times[0][::7], *random.uniform(0, 90, 40)]:
        c.rig_sample(pose.pose, clip, time)
        close(pose.states()[:, :3], rig.python.pose("Long", time).translation)


def test_flat_matrix_keys_come_back_on_a_rig(c):
    scales = [(0, 0, 0), (0, 1, 1), (1, 0, 2), (1, 1, 0), (1, -2, 3), (1e-9, 1e-9, 1e-9)]
    keys = [matrix((1, 2, 3), scale, 0.7, 0.5 * scale[0]) for scale in scales]
    rig = arm(c, Squash=[track(0, Motion.MATRIX, range(len(keys)), np.array(keys)[..., :3])])
    for time, key in enumerate(keys):
        assert_allclose(rig.pose("Squash", time).world()[0], key, atol=1e-6 * np.abs(key[:3]).max())


def test_a_placement_carries_the_rig_and_its_skins(level):
    rig, ship = level.rig("Hero"), level.paw.node("Ship")
    crates = 2 * sum(node.name == "Crate" for node in level.paw.nodes)
    whole = level.paw.world_triangles("B", 0.7)[crates:]
    move = np.linalg.inv(ship.world) @ PLACEMENT
    expected = whole @ move[:3, :3] + move[3, :3]
    expected = expected[:, ::-1] if np.linalg.det(move) < 0 else expected
    pose = rig.pose("B", 0.7)
    pose.world(PLACEMENT)
    close(sorted_rows(level.triangles(pose)), sorted_rows(expected))
    close(level.paw.world_triangles(rig.python.pose("B", 0.7).placed(PLACEMENT)), expected)


def test_joints_outside_a_rig_keep_their_stored_pose(level):
    rig = level.rig("Body")
    [stored] = (draw for draw in level.paw.draws() if draw.node.name == "Body")
    close(level.triangles(rig.pose()), stored.triangles()[0])
    close(level.paw.world_triangles(rig.python.pose()), stored.triangles()[0])


@pytest.mark.parametrize("masked", [False, True])
def test_layers_agree_in_both_readers(c, level, masked):
    rig = level.rig("Hero")
    mask = np.random.default_rng(0).choice([0, 0.5, 1], len(rig.nodes)) if masked else None
    pose, other = rig.pose("A", 0.4), rig.pose("B", 1.9)
    expected, other_expected = rig.python.pose("A", 0.4), rig.python.pose("B", 1.9)
    assert c.rig_layer(pose.pose, rig.clip("B"), 1.1, 0.6, rig.mask(mask)) == 0
    assert_same_pose(pose, expected := expected.layer("B", 1.1, 0.6, mask))
    assert c.rig_add(pose.pose, rig.clip("B"), 0.3, other.pose, 0.7, rig.mask(mask)) == 0
    assert_same_pose(pose, expected := expected.add("B", 0.3, 0.7, mask, other_expected))
    assert c.rig_blend(pose.pose, other.pose, 0.2, rig.mask(mask)) == 0
    assert_same_pose(pose, expected.blend(other_expected, 0.2, mask))
    c.rig_sample(pose.pose, rig.clip("No such clip"), 0)
    assert_same_pose(pose, rig.python.pose())


def arm(c, **clips):
    """Returns a rig of "Rig", "Arm" and "Hand" in a chain, with these tracks as its clips."""
    nodes = [model.Node("Rig"), model.Node("Arm", 0, bone=True), model.Node("Hand", 1, bone=True)]
    return Opened(
        c,
        encoded(
            document(
                nodes,
                clips=[model.Clip(name, 1, 24, 0, tracks) for name, tracks in clips.items()],
                bone_collections=[model.BoneCollection("Upper", 0, [1])],
            )
        ),
    ).rig("Rig")


def test_a_layer_takes_masked_nodes_to_the_clip_and_leaves_the_others(c):
    rig = arm(c, Lift=lifts(0, 1, 2), Turn=[track(2, Motion.ROTATION, [0], turned(1))])
    mask, pose = [0, 1, 0.5], rig.pose("Lift")
    expected = [matrix((0, 1, 0)), matrix((0, 1, 0)), matrix((0, 2.5, 0), turn=0.5)]
    c.rig_layer(pose.pose, rig.clip("Turn"), 0, 1, rig.mask(mask))
    close(pose.world(), expected)
    close(rig.python.pose("Lift").layer("Turn", 0, 1, np.array(mask)).world, expected)


def test_an_additive_layer_turns_in_the_nodes_own_space_and_multiplies_scales(c):
    def held(translation, rotation, scale):
        parts = {Motion.TRANSLATION: translation, Motion.ROTATION: rotation, Motion.SCALE: scale}
        return [track(0, motion, [0], value) for motion, value in parts.items()]

    quarter_about_x = np.identity(4)[[0, 2, 1, 3]] * [[1], [1], [-1], [1]]
    rig = arm(
        c,
        Base=held([1, 0, 0], [1, 0, 0, 1], [2, 2, 2]),
        Neutral=held([0, 1, 0], turned(0.25), [2, 2, 2]),
        Lean=held([0, 5, 0], turned(1.25), [6, 6, 6]),
    )
    expected = matrix(scale=(4, 4, 4), turn=0.5) @ quarter_about_x @ matrix((1, 2, 0))
    pose, neutral = rig.pose("Base"), rig.pose("Neutral")
    c.rig_add(pose.pose, rig.clip("Lean"), 0, neutral.pose, 0.5, None)
    close(pose.world()[0], expected)
    added = rig.python.pose("Base").add("Lean", 0, 0.5, reference=rig.python.pose("Neutral"))
    close(added.world[0], expected)


def test_adding_a_clip_to_the_rest_pose_gives_the_clip(c, level):
    rig = level.rig("Hero")
    pose, expected = rig.pose(), rig.python.pose("A", 0.8)
    c.rig_add(pose.pose, rig.clip("A"), 0.8, None, 1, None)
    assert_same_pose(pose, expected)
    close(rig.python.pose().add("A", 0.8).world, expected.world)


def test_poses_that_chase_each_other_keep_their_rotations(c):
    rig = arm(c, Spin=[track(0, Motion.ROTATION, [0, 1], [turned(0), turned(3)])])
    clip, poses = rig.clip("Spin"), [rig.pose(), rig.pose()]
    for frame in range(1000):
        c.rig_sample(poses[frame % 2].pose, clip, frame % 2)
        c.rig_blend(poses[frame % 2].pose, poses[1 - frame % 2].pose, 0.5, None)
    close(poses[1].world()[0], matrix(turn=2))


def test_masks_come_from_a_subtree_a_collection_or_a_clip(c):
    rig = arm(c, Lift=lifts(0, 2))
    mask = np.zeros(3, np.float32)
    assert c.mask_subtree(mask, rig.rig, rig.nodes[1], 1) == 2
    assert mask.tolist() == rig.python.subtree_mask("Arm").tolist() == [0, 1, 1]
    assert c.mask_collection(mask, rig.rig, "Upper", 0.5) == 1
    assert c.mask_collection(mask, rig.rig, "Lower", 9) == 0
    assert (mask.tolist(), rig.python.collection_mask("Upper").tolist()) == ([0, 0.5, 1], [0, 1, 0])
    assert c.mask_clip(mask, rig.clip("Lift"), 2) == 2
    assert (mask.tolist(), rig.python.clip_mask("Lift").tolist()) == ([2, 0.5, 2], [1, 0, 1])
    with pytest.raises(southpaw.Error, match="Did you mean 'Upper'"):
        rig.python.collection_mask("upper")


def test_a_node_that_is_set_by_hand_counts_until_the_next_sample(c):
    rig = arm(c, Lift=lifts(0))
    pose = rig.pose()
    state = pose.states()[1]
    state[:11] = 1, 2, 3, *turned(0.5), 2, 2, 2, 0.25
    assert c.rig_set(pose.pose, rig.nodes[1], state) == 0
    close(pose.world()[2], matrix((1, 2, 3), (2, 2, 2), 0.5, 0.25))
    c.rig_sample(pose.pose, rig.clip("Lift"), 0)
    close(pose.world()[2], matrix((0, 1, 0)))


def test_a_clip_or_pose_of_another_rig_is_refused(c):
    file = Opened(c, encoded(rigs(["Hero", "Foe"], tracks=lifts(1, 5))))
    hero, foe = file.rig("Hero"), file.rig("Foe")
    pose, other, clip = hero.pose(), foe.pose(), foe.clip("Wave")
    results = [
        c.rig_sample(pose.pose, clip, 0),
        c.rig_sample(pose.pose, None, 0),
        c.rig_layer(pose.pose, clip, 0, 1, None),
        c.rig_add(pose.pose, hero.clip("Wave"), 0, other.pose, 1, None),
        c.rig_blend(pose.pose, other.pose, 1, None),
        c.rig_set(pose.pose, foe.nodes[1], np.zeros(19, np.float32)),
    ]
    assert {c.result_text(result) for result in results} == {b"an argument is out of range"}
    close(pose.world(), [np.identity(4)] * 4)
    stranger = Opened(c, damage.FIXTURE.read_bytes()).scene
    assert c.rig_clip_size(hero.rig, stranger, None, None) == 0
    with pytest.raises(southpaw.UsageError, match="same rig"):
        hero.python.pose().blend(foe.python.pose(), 0.5)


def test_a_clip_of_several_namesakes_plays_each_ones_own_tracks(c):
    copies = rigs(["Door", "Door"], tracks=lifts(1, 5))
    copies = replace(copies, nodes=[*copies.nodes[:4], model.Node("Second"), *copies.nodes[5:]])
    rig = Opened(c, encoded(copies)).rig("Second")
    assert rig.pose("Wave").states()[:, 1].tolist() == [0, 6, 0, 0]
    assert rig.python.pose("Wave").translation[:, 1].tolist() == [0, 6, 0, 0]
    assert rig.python.node("arm").index == 5


@pytest.mark.parametrize("case", RETARGETS)
def test_a_clip_of_another_file_plays_on_a_rig(c, case):
    source, target, top, heights = RETARGETS[case]
    source, rig = Opened(c, encoded(source)), Opened(c, encoded(target)).rig(top)
    pose, expected = rig.pose(), [heights.get(node.index, 0) for node in rig.python.nodes]
    c.rig_sample(pose.pose, rig.clip("Wave", source), 0)
    assert pose.states()[:, 1].tolist() == expected
    assert rig.python.pose(source.paw.clip("Wave")).translation[:, 1].tolist() == expected


def test_a_rig_draws_only_the_prefabs_of_its_own_nodes(tmp_path):
    lamp = document([model.Node("Lamp", mesh=0, materials=(0,))], meshes=[quad()])
    nodes = [model.Node("Street", prefab="lamp.paw"), model.Node("Cart")]
    nodes.append(model.Node("Lantern", 1, prefab="lamp.paw"))
    (tmp_path / "lamp.paw").write_bytes(encoded(lamp))
    (tmp_path / "level.paw").write_bytes(encoded(document(nodes, {2: matrix((0, 2, 0))})))
    with southpaw.load(tmp_path / "level.paw") as level:
        triangles = level.world_triangles(level.rig("Cart").pose().placed(matrix((7, 0, 0))))
    close(triangles, QUAD[QUAD_TRIANGLES] + (7, 2, 0))


def test_memory_goes_by_the_rig_and_not_by_the_level(c):
    def sizes(bystanders):
        rig = Opened(c, encoded(random_rigs.document(bystanders=bystanders))).rig("Hero")
        return rig.rig.size, rig.pose().pose.size, rig.python.pose().world.size

    assert sizes(1) == sizes(300)


def test_a_morph_is_found_by_name(c):
    file = Opened(c, damage.FIXTURE.read_bytes())
    mesh = file.paw.mesh("Body")
    found = [c.find_morph(file.scene, file.pointer(mesh), name) for name in ("Frown", "Wink")]
    assert found == [1, 0xFFFFFFFF]
    assert mesh.morph("Frown") == mesh.morphs[1]
    with pytest.raises(southpaw.Error, match="Unknown morph 'Wink'"):
        mesh.morph("Wink")

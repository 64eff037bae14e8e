"""Which bones become nodes, and what the file says of them."""

import bpy
import numpy as np
import pytest

from support import clips as c
from support import scenes


def bone_parents(file):
    return {node.name: node.parent.name for node in file.nodes if node.bone}


@pytest.fixture
def rig(scene):
    """Its deform bones hang from a chain of controls, as a rig generator leaves them."""
    bones = {
        "Root": ((0, 0, 0), (0, 0.5, 0), ""),
        "ORG-hips": ((0, 0, 1), (0, 0, 1.3), ""),
        "DEF-hips": ((0, 0, 1), (0, 0, 1.2), "ORG-hips"),
        "chest control": ((0, 0, 1.3), (0, 0, 1.6), "ORG-hips"),
        "Chest": ((0, 0, 1.3), (0, 0, 1.6), "chest control"),
        "Arm": ((0.2, 0, 1.5), (0.6, 0, 1.5), "chest control"),
        "SOCKET_hand": ((0.6, 0, 1.5), (0.7, 0, 1.5), "Arm"),
        "aim": ((0, 2, 1.5), (0, 2.2, 1.5), ""),
        "pole": ((1, 2, 1.5), (1, 2.2, 1.5), ""),
    }
    rig = scenes.rig(bones)
    for bone in rig.data.bones:
        bone.use_deform = bone.name in {"DEF-hips", "Chest", "Arm"}
    c.skin(rig)
    for name in ("ORG-hips", "chest control", "Arm"):
        c.swing(rig.pose.bones[name])
    return rig


def test_deform_bones_make_one_tree_with_the_root_the_sockets_and_those_asked_for(rig, export):
    file = export(bones="deform", keep_bones="a?m, missing")
    assert bone_parents(file) == {
        "Root": "Rig",
        "DEF-hips": "Root",
        "Chest": "DEF-hips",
        "Arm": "Chest",
        "SOCKET_hand": "Arm",
        "aim": "Root",
    }
    c.assert_plays(file, "RigAction", 1, 11)


def test_bones_have_their_length_in_metres(rig, scene, export):
    scene.unit_settings.scale_length = 0.5
    file = export()
    assert file.node("Arm").length == pytest.approx(0.2)
    assert file.node("Rig").length == 0


def test_a_bone_collection_holds_the_exported_bones_of_those_within_it(rig, export):
    upper = rig.data.collections.new("Upper")
    members = {upper: "Chest", rig.data.collections.new("Arms", parent=upper): "Arm"}
    for collection, name in {**members, rig.data.collections.new("Controls"): "pole"}.items():
        collection.assign(rig.data.bones[name])
    collections = export(bones="deform").bone_collections
    found = {own.name: [bone.name for bone in own.bones] for own in collections}
    assert found == {"Upper": ["Chest", "Arm"], "Arms": ["Arm"]}
    assert {collection.armature.name for collection in collections} == {"Rig"}


def test_the_segments_of_a_bendy_bone_are_nodes_that_follow_its_curve(scene, export):
    rig = c.arm(2)
    rig.data.bones[0].bbone_segments = 3
    c.key(rig.pose.bones[0], "bbone_curveinx", {1: 0, 9: 0.4})
    c.swing(rig.pose.bones[1], (1, 9))
    file = export()
    for frame in (1, 4.5, 9):
        c.go_to(frame)
        bone = rig.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones[0]
        world = file.pose("RigAction", (frame - 1) / 24).world
        for segment in range(4):
            expected = (bone.matrix @ bone.bbone_segment_matrix(segment)).translation
            found = world[file.node(f"b0.segment{segment}").index, 3, :3]
            assert np.linalg.norm(found - scenes.left_handed(expected)) < c.TOLERANCE

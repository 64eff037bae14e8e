import bpy
import numpy as np
import pytest

from southpaw.paw.enums import Semantic
from support.scenes import (
    add,
    assert_as_rendered,
    assert_same_triangles,
    codes,
    collection,
    instance,
    layer,
    rendered_triangles,
    rig,
    solid,
)

CHAIN = {
    "Upper": ((0, 0, 0), (0, 0.2, 1), ""),
    "Middle": ((0, 0.2, 1), (0.3, 0, 2), "Upper"),
    "Lower": ((0.3, 0, 2), (0, 0, 3), "Middle"),
}


def posed(armature):
    random = np.random.default_rng(2)
    for bone in armature.pose.bones:
        bone.rotation_mode, bone.rotation_euler = "XYZ", random.normal(size=3) / 2
        bone.location, bone.scale = random.normal(size=3) / 4, random.uniform(0.5, 2, 3)
    return armature


def skinned(armature, weights=None, name="Body", into=None, **settings):
    """`weights` maps each group to the weights of the four vertices."""
    body = solid(name, into, **settings)
    weights = weights or {"Upper": (1, 0.2, 0, 0), "Lower": (0, 0.6, 0, 2 / 3), "Other": (1,) * 4}
    for group_name, values in weights.items():
        group = body.vertex_groups.new(name=group_name)
        for vertex, value in enumerate(values):
            if value:
                group.add([vertex], value, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = armature
    return body


@pytest.mark.parametrize("forward", ["+y", "-y"])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 0.5)])
def test_meshes_away_from_a_scaled_rig_deform_as_in_blender(scene, export, forward, scale):
    holder = add("Holder", scale=(1, 2, 0.5))
    armature = posed(rig(CHAIN, parent=holder, scale=scale, rotation_euler=(0.4, 0, 1)))
    skinned(armature, location=(1, 2, 0), parent=armature)
    skinned(armature, name="Loose", rotation_euler=(1, 0, 0), scale=(1, 1, -1))
    skinned(posed(rig(CHAIN, "Second", location=(5, 0, 0))), name="Other")
    file = export(forward=forward, scale=2)
    assert_as_rendered(file, forward, unit=2)
    assert len([node for node in file.nodes if node.skin]) == 3
    assert export.report.warnings == []


@pytest.mark.parametrize("inherit", ["FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE"])
def test_every_inherit_mode(scene, export, inherit):
    armature = posed(rig(CHAIN))
    armature.data.bones["Middle"].use_inherit_rotation = False
    armature.data.bones["Lower"].inherit_scale = inherit
    skinned(armature)
    assert_as_rendered(export())


def test_the_rest_pose_is_the_unposed_armature(scene, export):
    armature = posed(rig(CHAIN, location=(1, 0, 0)))
    skinned(armature, parent=armature)
    solid("Hat", parent=armature, parent_type="BONE", parent_bone="Lower", location=(1, 1, 0))
    file = export()
    armature.data.pose_position = "REST"
    assert_same_triangles(file.world_triangles(file.rest_pose()), rendered_triangles())
    np.testing.assert_allclose(export().node("Hat").local, file.node("Hat").local, atol=1e-5)


def test_a_plain_rig_gains_no_root_turn_or_mirror(scene, export):
    skinned(posed(rig(CHAIN)))
    file = export()
    assert [node.name for node in file.nodes if not node.parent] == ["Rig", "Body"]
    np.testing.assert_equal(file.node("Rig").world, np.identity(4))
    assert not any(node.mirrored for node in file.nodes)


@pytest.mark.parametrize(("bones", "limit", "kept"), [(3, 8, 3), (6, 8, 6), (6, 4, 4), (9, 8, 8)])
def test_the_largest_influences_are_kept_and_sum_to_one(scene, export, bones, limit, kept):
    names = [f"Bone {number}" for number in range(bones)]
    armature = rig(dict.fromkeys(names, ((0, 0, 0), (0, 0, 1), "")))
    skinned(armature, {name: [(number + 1) / 10] * 4 for number, name in enumerate(names)})
    node = export(influences=limit).node("Body")
    shares = np.arange(bones, bones - kept, -1)
    assert node.mesh.weights[0, :kept] == pytest.approx(shares / shares.sum())
    joints = [node.skin.joints[joint].node.name for joint in node.mesh.joints[0, :kept]]
    assert joints == names[::-1][:kept]
    assert sum(s.semantic == Semantic.WEIGHTS for s in node.mesh.streams) == 1 + (kept > 4)
    assert codes(export.report) == [("approximate_skin", "Body")] * (kept < bones)


def test_deform_bones_alone_hold_the_same_skin(scene, export):
    armature = posed(rig(CHAIN | {"Target": ((1, 1, 1), (1, 1, 2), "")}))
    for name in ("Middle", "Target"):
        armature.data.bones[name].use_deform = False
    reach = armature.pose.bones["Lower"].constraints.new("IK")
    reach.target, reach.subtarget = armature, "Target"
    skinned(armature, {"Upper": (1, 1, 0, 0), "Middle": (1, 1, 1, 1), "Lower": (0, 1, 1, 1)})
    file = export(bones="deform")
    assert [node.path for node in file.nodes if node.bone] == ["Rig/Upper", "Rig/Upper/Lower"]
    assert len(file.node("Body").skin.joints) == 2
    assert_as_rendered(file)


@pytest.mark.parametrize("invert", [False, True])
def test_a_modifiers_mask_is_exact(scene, export, invert):
    body = skinned(posed(rig(CHAIN)), {"Lower": (1, 1, 1, 1), "Mask": (0, 0.3, 1, 0.6)})
    body.modifiers[0].vertex_group, body.modifiers[0].invert_vertex_group = "Mask", invert
    assert_as_rendered(export())


def test_an_armature_parent_deforms_without_a_modifier(scene, export):
    armature = posed(rig(CHAIN))
    skinned(armature, parent=armature, parent_type="ARMATURE").modifiers.clear()
    file = export()
    assert file.node("Body").skin
    assert_as_rendered(file)


def test_envelopes_become_weights(scene, export):
    armature = posed(rig(CHAIN))
    for bone in armature.data.bones:
        bone.envelope_distance, bone.envelope_weight = 1.5, 0.7
    armature.data.bones["Upper"].use_envelope_multiply = True
    body = skinned(armature, {"Upper": (0, 1, 0, 0), "Lower": (0, 1, 0, 0)})
    body.modifiers[0].use_bone_envelopes = True
    assert_as_rendered(export())


def test_weights_pass_through_modifiers_above_the_armature(scene, export):
    sides = {"Arm.L": ((1, 0, 0), (2, 0, 0), ""), "Arm.R": ((-1, 0, 0), (-2, 0, 0), "")}
    body = skinned(posed(rig(sides)), {"Arm.L": (0, 1, 0.5, 1), "Arm.R": (0, 0, 0, 0)})
    for kind in ("TRIANGULATE", "SUBSURF", "MIRROR"):
        body.modifiers.new(kind, kind)
        body.modifiers.move(len(body.modifiers) - 1, 0)
    body.modifiers["SUBSURF"].render_levels = 1
    body.modifiers.new("Normals", "WEIGHTED_NORMAL")
    assert_as_rendered(export())
    assert export.report.warnings == []


def test_each_instance_of_a_rigged_collection_has_its_own_skin(scene, export):
    hero = collection("Hero", instance_offset=(0, 1, 0))
    skinned(posed(rig(CHAIN, into=hero)), into=hero)
    layer(hero).exclude = True
    instance("First", hero, location=(5, 0, 0))
    instance("Second", hero, scale=(-1, 1, 1))
    file = export()
    assert file.node("Second/Body").skin.armature == file.node("Second/Rig")
    assert len(file.meshes) == 1
    assert_as_rendered(file)


def test_a_library_override_is_posed(scene, export, tmp_path):
    hero = collection("Hero")
    armature = rig(CHAIN, into=hero)
    body = skinned(armature, into=hero, parent=armature)
    bpy.data.libraries.write(str(tmp_path / "hero.blend"), {hero})
    bpy.data.batch_remove([hero, body, armature])
    with bpy.data.libraries.load(str(tmp_path / "hero.blend"), link=True) as (_, linked):
        linked.collections = ["Hero"]
    scene.collection.children.link(linked.collections[0])
    local = linked.collections[0].override_hierarchy_create(scene, bpy.context.view_layer)
    if linked.collections[0] in scene.collection.children.values():
        scene.collection.children.unlink(linked.collections[0])
    posed(local.objects["Rig"])
    file = export()
    assert file.node("Body").skin
    assert_as_rendered(file)


def test_a_selected_mesh_brings_its_rig(scene, export):
    skinned(posed(rig(CHAIN))).select_set(True)
    bpy.data.objects["Rig"].select_set(False)
    assert_as_rendered(export(selection=True))


def test_copies_of_a_character_keep_their_own_settings_and_warnings(scene, export):
    first = skinned(posed(rig(CHAIN)))
    first.vertex_groups.new(name="Mask").add([0, 1], 0.5, "REPLACE")
    copies = {name: add(name, first.data) for name in ("Twin", "Masked", "Inverted", "Renamed")}
    for index, copy in enumerate(copies.values(), 1):
        copy.location.x = index
        copy.modifiers.new("Armature", "ARMATURE").object = first.modifiers[0].object
    for name in ("Masked", "Inverted"):
        copies[name].modifiers[0].vertex_group = "Mask"
    copies["Inverted"].modifiers[0].invert_vertex_group = True
    copies["Renamed"].modifiers[0].object = posed(rig({"Other": CHAIN["Upper"]}, "Other rig"))
    file = export()
    assert_as_rendered(file)
    assert file.node("Twin").mesh == file.node("Body").mesh
    assert len(file.meshes) == 4

    copies["Twin"].modifiers[0].use_deform_preserve_volume = True
    export()
    assert [warning.subject for warning in export.report.warnings] == ["Twin"]


def test_a_linked_skin_starts_from_its_basis_key(scene, export, tmp_path):
    body = skinned(posed(rig(CHAIN)))
    body.shape_key_add().data[0].co.x += 1
    bpy.data.libraries.write(str(tmp_path / "hero.blend"), {body})
    bpy.data.batch_remove(bpy.data.objects[:])
    with bpy.data.libraries.load(str(tmp_path / "hero.blend"), link=True) as (_, linked):
        linked.objects = ["Body", "Rig"]
    for owner in linked.objects:
        scene.collection.objects.link(owner)
    assert_as_rendered(export())

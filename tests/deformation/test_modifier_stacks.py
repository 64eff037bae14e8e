"""A skin under any stack of modifiers is right, or its warning says how far off it is."""

import re

import bpy
import numpy as np
import pytest

from support import clips, scenes

BONES = {
    f"b{number}": ((0, 0, number), (0, 0, number + 1), f"b{number - 1}") for number in range(2)
}


def tube(rig, name="Body", width=0.2, rings=9):
    """A square tube of 2 m whose weights pass evenly from the first bone to the second."""
    ring = [(-width, -width), (width, -width), (width, width), (-width, width)]
    points = [(x, y, z) for z in np.linspace(0, 2, rings) for x, y in ring]
    sides = [(side, (side + 1) % 4) for side in range(4)]
    faces = [
        (a + n, b + n, b + n + 4, a + n + 4) for n in range(0, len(points) - 4, 4) for a, b in sides
    ]
    faces += [(3, 2, 1, 0), tuple(range(len(points) - 4, len(points)))]
    body = scenes.add(name, scenes.mesh(points, faces, name), parent=rig)
    body.data.shade_smooth()
    body.data.uv_layers.new()
    lower, upper = (body.vertex_groups.new(name=bone) for bone in BONES)
    for index, (_, _, z) in enumerate(points):
        lower.add([index], 1 - z / 2, "REPLACE")
        upper.add([index], z / 2, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return body


@pytest.fixture
def rig(scene):
    return scenes.rig(BONES)


def evaluated(owner):
    return owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def stored_error(file):
    return clips.distance(file.world_triangles().reshape(-1, 3), clips.blender_points())


def preserve_volume(body):
    body.modifiers[0].use_deform_preserve_volume = True
    return "Preserve Volume"


def subdivision(body):
    body.modifiers.new("Subdivision", "SUBSURF")
    return "Subdivision comes after"


def second_armature(body):
    body.modifiers.new("Again", "ARMATURE").object = body.parent
    return "second armature"


def animated_input(body):
    clips.key(body.modifiers.new("Swell", "DISPLACE"), "strength", {1: 0, 11: 0.1})
    body.modifiers.move(1, 0)
    return "its mesh changes"


@pytest.mark.parametrize("build", [preserve_volume, subdivision, second_armature, animated_input])
def test_the_warning_names_the_cause_and_the_measured_size(rig, export, build):
    cause = build(tube(rig))
    export(clips="none")
    assert export.report.warnings == []

    clips.swing(rig.pose.bones["b1"])
    file = export()
    assert not file.node("Body").mesh.morphs
    [warning] = export.report.warnings
    assert (warning.code, warning.subject) == ("approximate_skin", "Body")
    assert cause in warning.message
    clips.go_to(11)
    [draw] = file.draws(file.pose("RigAction", 10 / 24))
    points = scenes.left_handed([vertex.co for vertex in evaluated(rig.children[0]).vertices])
    nearest = np.linalg.norm(draw.positions()[0][:, None] - points, axis=2).min(axis=1).max()
    assert 0.95 < float(re.search(r"([\d.]+) mm", warning.message)[1]) / 1000 / nearest < 3


def test_a_cause_without_an_effect_gives_no_warning(rig, export):
    body = tube(rig)
    preserve_volume(body), subdivision(body)
    clips.swing(rig.pose.bones["b0"])
    file = export()
    assert export.report.warnings == []
    clips.assert_plays(file, "RigAction", 1, 11, step=2)


@pytest.mark.parametrize("grouped", [False, True])
def test_envelopes_are_measured_only_where_they_weigh_a_vertex(rig, export, grouped):
    body, steps = tube(rig), []
    body.modifiers[0].use_bone_envelopes = True
    if not grouped:
        body.vertex_groups.clear()
    clips.swing(rig.pose.bones["b1"])
    file = export(progress=lambda share, step: steps.append(step))
    assert ("Measuring skins in RigAction" not in steps) == grouped
    clips.assert_plays(file, "RigAction", 1, 11, step=5)


def test_a_baked_simulation_on_a_skin_is_named(rig, export):
    cloth = tube(rig).modifiers.new("Cape", "CLOTH")
    cloth.point_cache.frame_end = bpy.context.scene.frame_end = 5
    with bpy.context.temp_override(point_cache=cloth.point_cache):
        bpy.ops.ptcache.bake(bake=True)
    assert export().node("Body").skin
    assert scenes.codes(export.report) == [("approximate_skin", "Body")]
    assert "Cape is a simulation" in export.report.warnings[0].message


@pytest.mark.parametrize("subdivided", [False, True])
def test_weights_are_those_that_the_armature_saw(rig, export, subdivided):
    body = tube(rig)
    if subdivided:
        body.modifiers.new("Subdivision", "SUBSURF")
    expected = export().meshes[0].weights
    mix = body.modifiers.new("Mix", "VERTEX_WEIGHT_MIX")
    mix.vertex_group_a, mix.vertex_group_b = BONES
    assert export().meshes[0].weights.tolist() == expected.tolist()


def test_copies_of_a_character_share_a_mesh_only_under_equal_stacks(rig, export):
    subdivision(body := tube(rig))
    for name in ("Same", "Finer"):
        bpy.context.collection.objects.link(copy := body.copy())
        copy.name = name
    copy.modifiers[1].levels = 2
    rig.pose.bones["b0"].location.x = 1
    file = export()
    assert file.node("Body").mesh == file.node("Same").mesh != file.node("Finer").mesh
    assert stored_error(file) < 1e-5


def test_a_remesh_after_the_armature_keeps_the_skin(rig, export):
    tube(rig).modifiers.new("Remesh", "REMESH").voxel_size = 0.1
    node = export().node("Body")
    upper = [joint.node.name for joint in node.skin.joints].index("b1")
    weights = (node.mesh.weights * (node.mesh.joints == upper)).sum(axis=1)
    np.testing.assert_allclose(weights, node.mesh.positions[:, 1] / 2, atol=0.02)
    assert export.report.warnings == []
    clips.swing(rig.pose.bones["b1"])
    export()
    assert scenes.codes(export.report) == [("approximate_skin", "Body")]


def project_uvs(body):
    projector = scenes.add("Projector", parent=body.parent, parent_type="BONE", parent_bone="b0")
    body.modifiers.new("Project", "UV_PROJECT").projectors[0].object = projector


def transfer_normals(body):
    transfer = body.modifiers.new("Transfer", "DATA_TRANSFER")
    transfer.object = tube(body.parent, "Proxy", 0.3, 3)
    transfer.object.hide_render, transfer.use_loop_data = True, True
    transfer.data_types_loops, transfer.loop_mapping = {"CUSTOM_NORMAL"}, "POLYINTERP_NEAREST"


def edit_normals(body):
    centre = scenes.add("Centre", parent=body.parent, parent_type="BONE", parent_bone="b0")
    edit = body.modifiers.new("Edit", "NORMAL_EDIT")
    edit.target = centre


def shrinkwrap(body):
    target = body.modifiers.new("Wrap", "SHRINKWRAP").target = tube(body.parent, "Target", 0.15)
    target.hide_render = True


@pytest.mark.parametrize("build", [project_uvs, transfer_normals, edit_normals, shrinkwrap])
def test_later_modifiers_see_the_mesh_in_the_pose_of_their_targets(rig, export, build):
    build(body := tube(rig))
    clips.with_shape_key(body, offset=(0.01, 0, 0)).value = build is shrinkwrap
    rig.pose.bones["b0"].rotation_quaternion = (0.7, 0.7, 0.1, 0)
    file = export()
    assert_same_corners(file, file.pose(), body)
    assert stored_error(file) < 1e-5


def test_a_morph_has_the_normals_that_a_later_modifier_gives_it_in_the_pose(rig, export):
    edit = (body := tube(rig)).modifiers.new("Edit", "NORMAL_EDIT")
    edit.target, edit.no_polynors_fix = scenes.add("Centre", location=(0, -1, 0)), True
    key = clips.with_shape_key(body, offset=(0.5, 0, 0))
    key.value, rig.pose.bones["b0"].rotation_quaternion = 0, (0.7, 0.7, 0.1, 0)
    file = export()
    pose = file.pose()
    key.value = pose.weights[0] = 1
    assert_same_corners(file, pose, body)


def assert_same_corners(file, pose, body):
    """Compares the position, normal and UV of each vertex with those of Blender's corners."""
    data = evaluated(body)
    draw = next(draw for draw in file.draws(pose) if draw.node.name == "Body")
    places = [data.vertices[loop.vertex_index].co for loop in data.loops]
    normals = [normal.vector for normal in data.corner_normals]
    uvs = [(corner.uv.x, 1 - corner.uv.y) for corner in data.uv_layers[0].data]
    expected = np.hstack([scenes.left_handed(places), scenes.left_handed(normals), uvs])
    actual = np.hstack([draw.positions()[0], draw.normals()[0], draw.mesh.uvs()])
    assert np.abs(actual - expected[:, None]).max(axis=2).min(axis=1).max() < 0.02


def test_projected_uvs_are_those_of_the_shape_keys_as_they_stand(rig, export):
    project_uvs(body := tube(rig))
    body.modifiers.move(1, 0)
    clips.with_shape_key(body, offset=(0.5, 0, 0)).value = 1
    uvs = export().node("Body").mesh.uvs()
    expected = [(corner.uv.x, 1 - corner.uv.y) for corner in evaluated(body).uv_layers[0].data]
    assert np.abs(uvs - np.array(expected)[:, None]).max(axis=2).min(axis=1).max() < 1e-5


def test_normals_that_a_clip_sets_anew_are_named(rig, export):
    edit = tube(rig).modifiers.new("Edit", "NORMAL_EDIT")
    edit.target, edit.no_polynors_fix = scenes.add("Centre"), True
    clips.key(edit.target, "location", {1: (0, 0, 1), 9: (0, 0, -1)})
    export()
    assert scenes.codes(export.report) == [("approximate_skin", "Body")]
    assert "degrees" in export.report.warnings[0].message


@pytest.mark.parametrize("mapping", ["STRAIGHT", "CURVED"])
@pytest.mark.parametrize("bones", ["all", "deform"])
def test_bendy_bones_bend(rig, export, mapping, bones):
    tube(rig, rings=14).location = (0.05, 0, 0.1)
    for bone in rig.data.bones:
        bone.bbone_segments, bone.bbone_mapping_mode, bone.bbone_curveoutz = 5, mapping, 0.2
    clips.key(rig.pose.bones["b0"], "bbone_curveinx", {1: 0, 11: 0.6})
    clips.swing(rig.pose.bones["b1"])
    file = export(bones=bones)
    assert export.report.warnings == []
    clips.assert_plays(file, "RigAction", 1, 11, step=1.7, tolerance=2e-4)


def test_a_skin_lists_only_the_joints_that_it_uses(rig, export):
    body = tube(rig)
    body.vertex_groups.remove(body.vertex_groups["b0"])
    body.vertex_groups["b1"].add(range(4), 1, "REPLACE")
    assert [joint.node.name for joint in export().node("Body").skin.joints] == ["b1"]


@pytest.mark.slow
def test_a_stock_rigify_human_is_within_a_millimetre(scene, export):
    import addon_utils  # Importing bpy puts it on the path.

    addon_utils.enable("rigify", default_set=True)
    try:
        bpy.ops.object.armature_basic_human_metarig_add()
        metarig = bpy.context.object
        bpy.ops.pose.rigify_generate()
        rig = metarig.data.rigify_target_rig
        bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        addon_utils.disable("rigify", default_set=True)
    for bone in metarig.data.bones:
        radius = 0.13 if bone.name.startswith(("spine", "pelvis", "breast")) else 0.06
        for centre in np.linspace(bone.head_local, bone.tail_local, int(bone.length / radius) + 2):
            scenes.primitive("ico_sphere", radius=radius, location=centre, subdivisions=1)
    bpy.data.objects.remove(metarig)
    for owner in scene.objects:
        owner.hide_render = owner.name.startswith("WGT-")
        owner.select_set(owner.name.startswith("Icosphere"))
    bpy.ops.object.join()
    bpy.context.object.modifiers.new("Remesh", "REMESH").voxel_size = 0.04
    bpy.ops.object.modifier_apply(modifier="Remesh")
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")

    bones = rig.pose.bones
    clips.key(bones["foot_ik.L"], "location", {1: (0, 0, 0.05), 9: (0, -0.3, 0.3)})
    clips.key(bones["hand_ik.R"], "location", {1: (0, 0, 0), 9: (0.2, -0.2, 0.1)})
    for name in ("chest", "head"):
        clips.swing(bones[name], (1, 9), (0.95, 0.2, 0.2, 0.1))
    file = export(bones="deform")
    assert export.report.warnings == []
    clips.assert_plays(file, file.clips[0].name, 1, 9, step=4, tolerance=1e-3)

"""A generated Rigify rig, with its hundreds of constraints and drivers."""

import bpy
import pytest

from support import clips as c


@pytest.fixture
def rig(scene):
    import addon_utils  # Importing bpy puts it on the path.

    addon_utils.enable("rigify", default_set=True)
    try:
        bpy.ops.object.armature_basic_human_metarig_add()
        metarig = bpy.context.object
        bpy.ops.pose.rigify_generate()
        generated = metarig.data.rigify_target_rig
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.data.objects.remove(metarig)
        yield generated
    finally:
        addon_utils.disable("rigify", default_set=True)


@pytest.mark.slow
def test_deform_bones_alone_move_the_skin_as_the_whole_rig_does(rig, export):
    for bone in rig.data.bones:
        bone.bbone_segments = 1
    c.skin(rig, size=0.03)
    bones = rig.pose.bones
    c.new_action(rig, "Step")
    c.key(bones["torso"], "location", {1: (0, 0, 0), 12: (0.05, 0, -0.2)})
    c.key(bones["foot_ik.L"], "location", {1: (0, 0, 0.05), 12: (0, -0.3, 0.2)})
    c.key(bones["upper_arm_parent.R"], '["IK_FK"]', {1: 0.0, 12: 1.0})
    for name in ("chest", "head", "upper_arm_fk.R"):
        c.swing(bones[name], (1, 12), (0.95, 0.2, 0.1, 0.2))

    whole, deform = export(), export(bones="deform")
    lost = {"unsupported_animation", "approximate_clip"}
    assert not [warning for warning in export.report.warnings if warning.code in lost]
    kept = {bone.name for bone in rig.data.bones if bone.use_deform}
    assert {node.name for node in deform.nodes} & set(bones.keys()) == {"root", *kept}
    assert [node.name for node in deform.node(rig.name).children if node.bone] == ["root"]
    for limb, parent in [
        ("thigh.L", "spine"),
        ("shoulder.R", "spine.003"),
        ("upper_arm.R", "shoulder.R"),
    ]:
        assert deform.node(f"DEF-{limb}").parent.name == f"DEF-{parent}"
    assert len(deform.clip("Step").tracks) < len(whole.clip("Step").tracks) / 2
    for owner in bpy.context.scene.objects:  # The shapes of the controls are not drawn.
        owner.hide_render = owner.name.startswith("WGT-")
    for file in (whole, deform):
        c.assert_plays(file, "Step", 1, 12, step=1)
        c.assert_plays(file, "Step", 1, 12, step=0.7, tolerance=2e-3)

"""Skins, morphs and clips."""

import bpy
import numpy as np
import pytest

from southpaw.paw.enums import Semantic
from southpaw.report import Code, ExportWarning
from southpaw.verify.reference.actions import played_by
from support import clips, scenes

MODES = ["actions", "nla", "scene"]


@pytest.fixture
def hero(scene):
    bones = {"Leg": ((0, 0, 0), (0, 0, 1), ""), "Arm": ((0, 0, 1), (0, 0, 1.8), "Leg")}
    rig = scenes.rig(bones)
    body = scenes.primitive("cylinder", vertices=6, radius=0.2, depth=1.8)
    body.name = body.data.name = "Body"
    body.parent, body.location = rig, (0, 0, 0.9)
    body.modifiers.new("Armature", "ARMATURE").object = rig
    for name, low, high in (("Leg", 0.9, 0.4), ("Arm", 0.1, 0.6)):
        group = body.vertex_groups.new(name=name)
        for vertex in body.data.vertices:
            group.add([vertex.index], high if vertex.co.z > 0 else low, "REPLACE")
    body.shape_key_add()
    key = body.shape_key_add(name="Smile")
    key.data[0].co.x += 0.5
    key.value = 0.5
    rig.pose.bones["Arm"].rotation_quaternion = (0.8, 0.6, 0, 0)
    return body


@pytest.fixture
def acting(hero):
    """Two actions in the NLA, which key different bones."""
    rig = hero.parent
    bpy.context.scene.frame_end = 13
    for name, bone in (("Kick", "Leg"), ("Wave", "Arm")):
        for frame, turn in ((1, (1, 0, 0, 0)), (13, (0.6, 0, 0, 0.8))):
            rig.pose.bones[bone].rotation_quaternion = turn
            rig.pose.bones[bone].keyframe_insert("rotation_quaternion", frame=frame)
        action, track = rig.animation_data.action, rig.animation_data.nla_tracks.new()
        action.name = track.name = name
        track.strips.new(name, 1, action)
        rig.animation_data.action = None
    bpy.context.scene.frame_set(5)
    return rig


def test_a_wrong_morph_weight_fails(hero, exported):
    export = exported()
    assert export.failures() == ""
    export.table("weights")[0] = 0.25
    assert "Body: its posed vertices are out of place by 12" in export.failures()


def test_a_wrong_inverse_bind_fails(hero, exported):
    export = exported()
    export.table("joints")["inverse_bind"][:, 3, 0] += 0.001
    assert "Body: its posed vertices are out of place by 1 mm" in export.failures()


def test_a_wrong_bone_fails(hero, exported):
    export = exported()
    export.table("nodes")[export.file.node("Arm").index]["world"][3, 0] += 0.001
    assert "Rig/Arm: its node is out of place by 1 mm" in export.failures()


def test_a_skinned_mesh_has_its_normals_compared(hero, exported):
    export = exported()
    export.stream("Body", Semantic.NORMAL)[0] *= -1
    warnings = [ExportWarning(Code.APPROXIMATE_SKIN, "Body", "")]
    assert "Body: it differs in its normals" in export.failures(warnings)


def test_an_approximation_is_measured_and_needs_its_own_warning(hero, exported):
    def posed():
        evaluated = hero.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.array([vertex.co for vertex in evaluated.data.vertices])

    linear = posed()
    hero.modifiers[0].use_deform_preserve_volume = True
    size = np.linalg.norm(posed() - linear, axis=1).max() * 1000
    export = exported()
    verdict, text = export.verdict(), f"Body: its posed vertices are out of place by {size:.3g} mm."
    assert (verdict.failures, verdict.notes) == ([], [text])
    others = [(Code.APPROXIMATE_SKIN, "Rig"), (Code.MISSING_UV, "Body")]
    assert export.failures([ExportWarning(*other, "") for other in others]) == text


@pytest.mark.parametrize("mode", MODES)
def test_a_clip_that_runs_late_fails(mode, acting, exported):
    export = exported(clips=mode)
    assert export.failures() == ""
    export.table("times")[:] *= 1.01
    assert "Body: its posed vertices are out of place" in export.failures()
    assert " of clip '" in export.failures()


@pytest.mark.parametrize("mode", MODES)
def test_a_lost_clip_fails(mode, acting, exported):
    export = exported(clips="none")
    export.options = type(export.options)(clips=mode)
    assert (
        f"{'Scene' if mode == 'scene' else 'Wave'}: the file lacks this clip" in export.failures()
    )


def test_a_clip_that_is_cut_short_fails(acting, exported):
    export = exported()
    export.table("clips")["duration"][0] -= 2 / 24
    assert "Kick: the clip is too short by 2 frames" in export.failures()


def test_a_fault_between_frames_alone_fails_unless_warned_about(scene, exported):
    cube = scenes.solid("Cube")
    for frame in range(1, 12):
        cube.location.x = frame
        cube.keyframe_insert("location", frame=frame)
    for curve in played_by(cube)[0].curves:
        for key in curve.keyframe_points:
            key.interpolation = "CONSTANT"
    export = exported()
    assert export.failures() == ""
    export.table("times")[:] -= 0.6 / 24 * (export.table("times") > 0)
    assert "Cube: it is out of place by 1 m on frame 3.5" in export.failures()
    clip = export.file.clips[0].name
    assert export.failures([ExportWarning(Code.APPROXIMATE_CLIP, clip, "", "action")]) == ""


def state(rig):
    scene, animation = bpy.context.scene, rig.animation_data
    bpy.context.view_layer.update()
    return (
        (scene.frame_float, scene.camera, scene.render.engine, scene.render.use_simplify),
        (animation.action, animation.use_nla, getattr(animation, "action_slot", None)),
        [(track.mute, track.is_solo) for track in animation.nla_tracks],
        [(bone.rotation_quaternion[:], bone.matrix.copy()) for bone in rig.pose.bones],
        [
            (owner.name, owner.mode, owner.select_get(), owner.location[:])
            for owner in scene.objects
        ],
        [(key.mute, key.value) for key in bpy.data.shape_keys[0].key_blocks],
        [len(blocks) for blocks in (bpy.data.images, bpy.data.cameras, bpy.data.collections)],
        bpy.app.handlers.frame_change_post[:],
    )


@pytest.mark.parametrize("broken", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_the_scene_is_left_as_it_was(mode, broken, acting, scene, exported, monkeypatch):
    acting.keyframe_insert("location", frame=3)
    acting.animation_data.nla_tracks[0].mute = scene.render.use_simplify = True
    export = exported(clips=mode)
    bpy.context.view_layer.update()
    acting.location.x = 7
    acting.pose.bones["Arm"].rotation_quaternion = (0, 1, 0, 0)
    heard = []
    bpy.app.handlers.frame_change_post.append(lambda *_: heard.append(True))
    before = state(acting)
    if broken:
        monkeypatch.setattr("southpaw.verify.playback.sample_frames", lambda *_: [2.5, 1e30])
        with pytest.raises((TypeError, ValueError)):
            export.verdict()
    else:
        export.verdict()
    assert state(acting) == before
    assert heard == []


def test_a_modifier_may_aim_at_another_posed_mesh(hero, exported):
    coat = hero.copy()
    coat.data, coat.scale = hero.data.copy(), (2, 2, 1)
    bpy.context.scene.collection.objects.link(coat)
    coat.modifiers.new("Shrinkwrap", "SHRINKWRAP").target = hero
    coat.modifiers.move(1, 0)
    coat.shape_key_clear()
    assert exported().failures() == ""


def test_what_viewports_leave_out_is_on_the_current_frame(scene, exported):
    cube = scenes.solid("Cube", hide_viewport=True)
    for frame in (1, 11):
        cube.location.x = frame
        cube.keyframe_insert("location", frame=frame)
    scene.frame_set(6)
    assert exported().failures() == ""
    assert (cube.hide_viewport, cube.location.x) == (True, 11)


@pytest.mark.parametrize(
    ("member", "fault"),
    [("positions", "is out of place by 250 mm"), ("normals", "differs in its normals")],
)
def test_a_morph_is_compared_even_if_no_pose_shows_it(member, fault, hero, exported):
    key = hero.data.shape_keys.key_blocks["Smile"]
    key.slider_max, key.driver_add("value").driver.expression = 0.5, "0"
    export = exported()
    assert export.failures() == ""
    export.writable(getattr(export.file.mesh("Body").morphs[0], member))[:, 1] += 0.25
    assert f"Body: its morph 'Smile' {fault}" in export.failures()
    assert (key.value, key.slider_max, key.mute) == (0, 0.5, False)


@pytest.mark.parametrize("modifier", ["SUBSURF", "MIRROR", "TRIANGULATE", "WEIGHTED_NORMAL"])
def test_morphs_pass_through_modifiers_masks_and_collapses(modifier, scene, exported):
    head = scenes.primitive("monkey")
    head.data.shade_smooth()
    head.modifiers.new("Modifier", modifier)
    head.vertex_groups.new(name="Half").add(range(200), 0.7, "REPLACE")
    basis, wide, masked, gone = (head.shape_key_add(from_mix=False) for _ in range(4))
    for number, point in enumerate(basis.data):
        wide.data[number].co.y *= 1.3
        masked.data[number].co.z += 0.1 * point.co.y
        gone.data[number].co *= number > 60
    masked.vertex_group, masked.relative_key = "Half", wide
    wide.value = masked.value = gone.value = 0
    assert exported().failures() == ""


@pytest.fixture
def marked(acting, scene):
    """A marker in a strip that is stretched, reversed and repeated, and one on the timeline."""
    bpy.data.actions["Kick"].pose_markers.new("Hit").frame = 4
    scene.timeline_markers.new("Cue", frame=2)
    strip = acting.animation_data.nla_tracks["Kick"].strips[0]
    strip.scale, strip.repeat, strip.use_reverse = 0.5, 2, True


@pytest.mark.parametrize("mode", MODES)
def test_an_event_that_is_late_or_lost_fails(mode, marked, exported):
    export = exported(clips=mode)
    assert export.failures() == ""
    frame = 4 if mode == "actions" else 11.5
    clip = export.file.clip("Scene" if mode == "scene" else "Kick")
    export.table("events")[clip.events[-1].index]["time"] += 1 / 24
    assert f"its event 'Hit' on frame {frame + 1} is no marker" in export.failures()
    export.table("clips")[clip.index]["events"]["count"] -= 1
    assert export.failures() == f"{clip.name}: the clip lacks its event 'Hit' on frame {frame}."


def _growing_lamp():
    lamp = scenes.add("Lamp", bpy.data.lights.new("Lamp", "AREA"))
    if hasattr(lamp.data, "normalize"):
        lamp.data.normalize = False
    clips.key(lamp, "scale", {11: (2, 3, 1), 1: (1, 1, 1)})
    clips.push_down(lamp)


def _self_driven():
    owner = scenes.solid()
    clips.key(owner, "hide_viewport", {1: False, 3: True, 8: False}, "CONSTANT")
    clips.drive(owner, "hide_render", "off", off=(owner, "hide_viewport"))
    clips.go_to(4)


def _muted_strip():
    for name, muted in (("Playing", False), ("Muted", True)):
        clips.key(owner := scenes.solid(name), "location", {1: (0, 0, 1), 9: (1, 2, 3)})
        track = clips.push_down(owner)
        track.name, track.strips[0].mute = "Shared", muted


def _strip_that_ends_between_frames():
    clips.key(owner := scenes.solid(), "location", {1: (0, 0, 1), 9: (1, 2, 3)})
    strip = clips.push_down(owner).strips[0]
    strip.scale, strip.extrapolation = 1.48857, "NOTHING"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "build", [_growing_lamp, _self_driven, _muted_strip, _strip_that_ends_between_frames]
)
def test_a_sound_file_of_an_awkward_animation_passes(scene, exported, build, mode):
    scene.frame_end = 14
    build()
    assert exported(clips=mode).verdict().failures == []


def test_a_stashed_action_passes_as_an_nla_clip(hero, exported):
    clips.swing(hero.parent.pose.bones["Leg"])
    clips.push_down(hero.parent).mute = True
    assert exported(clips="nla").failures() == ""


@pytest.mark.parametrize("frame", [None, 4])
def test_a_scene_on_a_negative_frame_stays_there(scene, exported, frame):
    clips.key(scenes.solid(), "location", {-9: (0, 0, 0), 9: (1, 0, 0)})
    scene.frame_set(-6)
    assert exported(frame=frame).failures() == ""
    assert scene.frame_current == -6

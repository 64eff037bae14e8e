"""Sampling leaves the user's scene as it was, and costs only what moves."""

import bpy
import pytest

import southpaw
from support import clips as c
from support import scenes

MODES = ["actions", "nla", "scene"]


class Cancelled(Exception):
    pass


def state():
    bpy.context.view_layer.update()
    scene, found = bpy.context.scene, {}
    for kind in (
        "objects",
        "meshes",
        "armatures",
        "shape_keys",
        "scenes",
        "actions",
        "collections",
    ):
        found[kind] = [(block.name, block.users) for block in getattr(bpy.data, kind)]
    for block in (*bpy.data.objects, *bpy.data.shape_keys):
        if animation := block.animation_data:
            found[block, "plays"] = (
                *(animation.action, getattr(animation, "action_slot", None)),
                *(animation.use_nla, animation.use_tweak_mode),
                [(track.mute, track.is_solo) for track in animation.nla_tracks],
            )
    for owner in bpy.data.objects:
        bones = owner.pose.bones if owner.pose else ()
        found[owner] = [holder.matrix_basis.copy() for holder in (owner, *bones)]
    found["keys"] = [key.value for keys in bpy.data.shape_keys for key in keys.key_blocks]
    return found, scene.frame_current, scene.frame_subframe, c.blender_points().tobytes()


@pytest.fixture
def busy(scene):
    """A rig in the middle of being animated, with edits that are not keyed yet."""
    rig, prop = c.arm(3), scenes.solid(location=(2, 0, 0))
    c.constrain(rig.pose.bones[2], "DAMPED_TRACK", target=prop, influence=0.5)
    for name in ("Muted", "Solo", "Active"):
        c.new_action(rig, name)
        c.swing(rig.pose.bones[0], turn=(1, len(name) / 9, 0, 0))
        if name != "Active":
            c.push_down(rig)
    rig.animation_data.nla_tracks["Muted"].mute = True
    shape = c.with_shape_key(prop)
    c.key(shape, "value", {1: 0, 9: 1})
    c.key(prop, "location", {1: (2, 0, 0), 9: (2, 1, 0)})
    scene.frame_end = 12
    c.go_to(4.25)
    rig.pose.bones[0].rotation_quaternion = (0.6, 0, 0.8, 0)
    rig.pose.bones[1].location = (0.1, 0.2, 0.3)
    prop.location.z, shape.value = 0.7, 0.123
    return rig


@pytest.mark.parametrize("mode", MODES)
def test_all_is_as_it_was_and_the_bytes_are_the_same(busy, export, mode):
    before = state()
    export(clips=mode)
    first = export.report.path.read_bytes()
    assert state() == before
    export(clips=mode)
    assert export.report.path.read_bytes() == first


@pytest.mark.parametrize("mode", MODES)
def test_all_is_as_it_was_after_a_cancel(busy, tmp_path, mode):
    def progress(share, step):
        if len(bpy.data.scenes) > 1:
            raise Cancelled

    busy.animation_data.nla_tracks["Solo"].is_solo = True
    before = state()
    with pytest.raises(Cancelled):
        southpaw.export(tmp_path / "scene.paw", clips=mode, progress=progress)
    assert state() == before


def test_tweak_mode_is_kept_and_hides_no_action(busy, export):
    animation = busy.animation_data
    animation.nla_tracks.active = animation.nla_tracks["Solo"]
    animation.nla_tracks["Solo"].strips[0].select = True
    animation.use_tweak_mode = True
    assert animation.action.name == "Solo"
    before = state()
    file = export()
    assert state() == before
    assert {"Muted", "Solo", "Active"} <= set(c.names(file))
    animation.use_tweak_mode = False
    bpy.data.objects["Solid"].animation_data_clear()
    bpy.data.shape_keys[0].animation_data_clear()
    c.play(busy, "Active")
    c.assert_plays(file, "Active", 1, 11)


@pytest.mark.parametrize("mode", MODES)
def test_simulation_caches_survive(scene, export, mode):
    rig = c.arm(2)
    c.constrain(rig.pose.bones[1], "LIMIT_SCALE")
    c.swing(rig.pose.bones[0])
    c.push_down(rig)
    cloth = bpy.data.objects["Rig skin"].modifiers.new("Cloth", "CLOTH")
    for name in ("Rock", "Bat"):
        bpy.context.view_layer.objects.active = body = scenes.solid(
            name, location=(len(name) * 5, 0, 0)
        )
        bpy.ops.rigidbody.object_add()
    body.rigid_body.kinematic = True
    c.constrain(body, "COPY_ROTATION", target=rig, subtarget="b0")
    scene.frame_end = 8
    for frame in range(1, 7):
        c.go_to(frame)
    caches = cloth.point_cache, scene.rigidbody_world.point_cache
    before = state(), [(cache.is_outdated, cache.info) for cache in caches]
    export(clips=mode)
    assert (state(), [(cache.is_outdated, cache.info) for cache in caches]) == before


def test_frame_handlers_do_not_run_and_are_kept(busy, export):
    calls = []
    handlers = bpy.app.handlers.frame_change_pre
    handlers.append(lambda *arguments: calls.append(arguments))
    try:
        export()
        assert not calls
        c.go_to(2)
        assert calls
    finally:
        handlers.pop()


def test_sampling_evaluates_no_vertices_and_nothing_that_stands_still(busy, tmp_path):
    scenes.primitive("uv_sphere")
    c.swing(c.arm(2, "Other", "x").pose.bones[0])
    seen = []

    def progress(share, step):
        if step == "Sampling Solo" and len(bpy.data.scenes) > 1:
            graph = bpy.data.scenes["Southpaw"].view_layers[0].depsgraph
            seen[:] = [(block.id_type, len(getattr(block, "vertices", ()))) for block in graph.ids]

    southpaw.export(tmp_path / "scene.paw", progress=progress)
    assert seen.count(("OBJECT", 0)) in {1, 2}  # The rig, and at most the prop that it tracks.
    assert not any(vertices for _, vertices in seen)

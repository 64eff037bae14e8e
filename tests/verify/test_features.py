"""Deformation, linked data, simulations, and the options that change what a file holds."""

import bpy
import numpy as np
import pytest

from southpaw.paw.enums import Semantic
from southpaw.report import Code, ExportWarning
from southpaw.verify.reference.render import Render
from support import clips, scenes
from support.dump import leaves_no_trace
from support.simulations import LAST_FRAME, point_caches, simulated_scene


def character(into=None):
    rig = scenes.rig({"root": ((0, 0, 0), (0, 0, 1), "")}, into=into)
    body = scenes.solid("Body", into, parent=rig)
    body.data.uv_layers.new()
    body.vertex_groups.new(name="root").add(range(4), 1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    clips.key(rig.pose.bones[0], "location", {9: (2, 0, 1), 1: (0, 0, 0)})
    return rig, body


def movers(count):
    for number in range(count):
        mover = scenes.solid(f"Mover{number}")
        clips.key(mover, "location", {1 + number % 3: (number, 0, 0), 20 + number: (0, 1, number)})


def test_independent_actions_take_no_more_evaluations_than_one(scene, exported, monkeypatch):
    frames, seek = [], Render.seek
    monkeypatch.setattr(Render, "seek", lambda *both: frames.append(both[1]) or seek(*both))
    counts = []
    for count in (1, 30):
        movers(count)
        frames.clear()
        assert exported().failures() == ""
        counts.append(len(frames))
    assert counts[0] == counts[1]


def test_a_fault_in_one_of_many_actions_names_its_clip(scene, exported):
    movers(5)
    export = exported()
    export.writable(export.file.clip("Mover3Action").tracks[0].values)[0] += 0.5
    [failure] = export.verdict().failures
    assert failure.startswith("Mover3: it is out of place")
    assert failure.endswith("of clip 'Mover3Action'.")


def test_two_clips_that_are_swapped_fail(scene, exported):
    for mover in (scenes.solid(), scenes.primitive("cube")):
        clips.key(mover, "location", {1: (0, 0, 0), 9: (1, 2, 3)})
    export = exported()
    export.table("clips")["name"] = export.table("clips")["name"][::-1].copy()
    assert len(export.verdict().failures) == 2


def test_a_warning_does_not_excuse_a_place_that_keys_alone_give(scene, exported):
    movers(1)
    export = exported()
    export.table("times")[:] *= 2
    warning = ExportWarning(Code.UNSUPPORTED_ANIMATION, "Mover0", "")
    assert "Mover0: it is out of place" in export.failures([warning])


def test_shuffled_triangles_are_found_across_chunks(scene, exported, monkeypatch):
    monkeypatch.setattr("southpaw.verify.matching.triangles._CHUNK", 16)
    scenes.primitive("monkey")
    export = exported()
    triangles = export.writable(export.file.meshes[0].indices).reshape(-1, 3)
    triangles[:] = np.roll(np.random.default_rng(0).permutation(triangles), 1, axis=1)
    assert export.failures() == ""
    triangles[500] = triangles[500, ::-1].copy()
    assert "faces the wrong way (1 of 968" in export.failures()


@pytest.mark.parametrize("use", ["instance", "link", "override"])
def test_a_linked_character_passes_beside_its_namesakes(use, scene, exported, tmp_path):
    body = character(asset := scenes.collection("Asset"))[1]
    body.shape_key_add()
    body.shape_key_add().data[0].co.x = 1
    bpy.data.libraries.write(str(tmp_path / "asset.blend"), {asset})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "asset.blend"), link=True) as (_, linked):
        linked.collections = ["Asset"]
    asset, scene = linked.collections[0], bpy.context.scene
    if use == "instance":
        scenes.instance("Copy", asset, location=(4, 0, 0))
    elif use == "link":
        scene.collection.children.link(asset)
    else:
        asset.override_hierarchy_create(scene, bpy.context.view_layer)
    character()[0].location.y = 5
    export = exported()
    assert export.failures() == ""
    export.writable(next(mesh for mesh in export.file.meshes if mesh.morphs).morphs[0].positions)[
        :
    ] = 0
    assert "is out of place by 1 m" in export.failures()


def test_a_shape_key_outside_its_slider_stays(scene, exported):
    body = character()[1]
    body.shape_key_add()
    key = body.shape_key_add()
    key.data[0].co.x, key.slider_min, key.value = 1, -1, -0.5
    key.id_data.key_blocks.foreach_set("slider_min", [0, 0])
    assert exported().failures() == ""
    assert (key.value, key.slider_min) == (-0.5, 0)


@pytest.mark.parametrize(
    ("semantic", "fault"),
    [(Semantic.UV, "posed, it differs in its UV map"), (Semantic.NORMAL, "posed normals are off")],
)
def test_a_posed_surface_is_compared(semantic, fault, scene, exported):
    body = character()[1]
    body.modifiers.new("Project", "UV_PROJECT").projectors[0].object = body.parent
    scene.frame_set(9)
    export = exported(clips="none")
    assert export.failures() == ""
    export.stream("Body", semantic)[:, 0] *= -1
    assert fault in export.failures()


@pytest.fixture
def wavy(scene):
    scene.frame_end = 12
    scenes.primitive("grid").modifiers.new("Wave", "WAVE")


def test_deformation_is_compared_in_the_timeline_clip(wavy, exported):
    movers(1)
    export = exported()
    assert export.failures() == ""
    export.writable(export.file.node("Grid").mesh.morphs[0].positions)[:] *= 1.1
    assert "Grid: its posed vertices are out of place" in export.failures()
    assert "of clip 'Scene'" in export.failures()


def test_deformation_that_is_frozen_fails(wavy, exported):
    export = exported(clips="none")
    export.options = type(export.options)()
    assert "Grid: its triangles are out of place" in export.failures()


def test_root_motion_is_put_back(scene, exported):
    character()
    export = exported(root_motion=True)
    assert export.failures() == ""
    export.writable(export.file.clips[0].root_motions[0].values)[:] *= 0.5
    assert "Rig/root: its node is out of place" in export.failures()


def test_a_file_without_meshes_has_its_nodes_compared(scene, exported):
    movers(1)
    export = exported(meshes=False)
    assert export.failures() == ""
    export.table("times")[:] *= 2
    assert "Mover0: its node is out of place" in export.failures()


def test_the_tolerance_follows_clip_error(scene, exported):
    movers(1)
    export = exported(clip_error=0.01)
    export.table("times")[:] *= 1.001
    assert export.failures() == ""
    export.options = type(export.options)()
    assert "Mover0: it is out of place" in export.failures()


def test_a_spare_action_is_played_on_its_object(scene, exported):
    door = scenes.solid("Door")
    clips.key(door, "location", {1: (0, 0, 0), 9: (0, 0, 2)})
    spare, door.animation_data.action = door.animation_data.action, None
    spare.use_fake_user = True
    export = exported()
    assert export.failures() == ""
    export.table("times")[:] *= 2
    assert "Door: it is out of place" in export.failures()


@pytest.mark.parametrize("options", [{"frame": 5}, {"modifiers": "render"}], ids=str)
def test_a_file_of_another_frame_or_level_fails_as_the_default(options, scene, exported):
    character()[1].modifiers.new("Subdivision", "SUBSURF")
    export = exported(**options)
    assert export.failures() == ""
    export.options = type(export.options)()
    assert "Body: " in export.failures()


def test_a_kept_bone_must_be_in_the_file(scene, exported):
    rig = scenes.rig(dict.fromkeys(("root", "Aim"), ((0, 0, 0), (0, 0, 1), "root")))
    rig.data.bones["Aim"].use_deform = False
    export = exported(bones="deform")
    assert export.failures() == ""
    export.options = type(export.options)(bones="deform", keep_bones="A*")
    assert export.failures() == "Rig/Aim: the file lacks its node."


@pytest.mark.parametrize("is_group", [False, True])
def test_an_attribute_for_the_engine_is_compared(is_group, scene, exported):
    plant = scenes.solid("Plant")
    if is_group:
        plant.vertex_groups.new(name="_sway").add([1], 0.5, "REPLACE")
    else:
        plant.data.attributes.new("_sway", "FLOAT", "FACE").data[1].value = 0.5
    export = exported()
    assert export.failures() == ""
    export.writable(export.file.mesh("Plant").attribute("_sway"))[:] *= 0.5
    assert "Plant: it differs in its attribute '_sway' by 0.25" in export.failures()


@pytest.mark.slow
def test_unbaked_simulations_are_played_on_a_copy(scene, exported, tmp_path):
    scene.frame_end = 8
    scenes.primitive("grid", x_subdivisions=2, y_subdivisions=2).modifiers.new("Cloth", "CLOTH")
    scenes.primitive("cube", location=(5, 0, 0))
    bpy.ops.rigidbody.object_add()
    export = exported(clips="scene")
    with leaves_no_trace(tmp_path):
        assert export.failures() == ""
    export.table("times")[:] *= 2
    failures = export.failures()
    assert "Cube: it is out of place" in failures
    assert "Grid: its posed vertices are out of place" in failures


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "baked"), [("actions", False), ("actions", True), ("scene", False)]
)
def test_a_scene_with_every_kind_of_simulation_passes(mode, baked, scene, exported, tmp_path):
    simulated_scene(scene)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "main.blend"))
    for cache in point_caches(scene):
        cache.frame_end = LAST_FRAME
    for frame in range(1, LAST_FRAME + 1):
        scene.frame_set(frame)
    for cache in point_caches(scene)[1:] if baked else ():  # All but the rigid bodies'.
        with bpy.context.temp_override(point_cache=cache):
            bpy.ops.ptcache.bake_from_cache()
    scene.frame_set(4)
    with leaves_no_trace(tmp_path):
        assert exported(clips=mode).failures() == ""


def test_a_fault_in_a_late_chunk_of_instances_fails(scene, exported, monkeypatch):
    monkeypatch.setattr("southpaw.verify.checks.rigid.CACHED_MATRICES", 16)
    scenes.scatter(scenes.primitive("grid"), scenes.solid())
    export = exported()
    instances = export.writable(export.file.scatters[0].instances)
    instances[40:] = instances[40:][::-1].copy()
    assert export.failures() == ""
    instances[100, 3, 1] += 0.01
    assert "Solid in Grid: it is out of place" in export.failures()


def test_the_keyed_property_of_a_hidden_object_is_that_of_the_stored_frame(scene, exported):
    clips.key(scenes.solid(hide_render=True), '["heat"]', {1: 0.25, 9: 0.75})
    scene.frame_set(9)
    export = exported(frame=1)
    assert export.file.node("Solid").properties == {"heat": 0.25}
    with leaves_no_trace():
        assert export.failures() == ""
    export.table("numbers")[:] = 0.75
    assert "Solid: its custom property 'heat' differs" in export.failures()


def test_a_body_whose_nodes_leave_only_instances_keeps_its_hull(scene, exported):
    scenes.rigid_body(scenes.scatter(scenes.solid(), scenes.primitive("cube")), "PASSIVE")
    assert exported().failures() == ""


def test_a_falling_body_with_shape_keys_is_cut_where_it_is(scene, exported):
    body = scenes.primitive("cube", calc_uvs=False)
    body.shape_key_add()
    body.shape_key_add().data[0].co.x -= 0.1
    cutter = scenes.primitive("cube", calc_uvs=False, location=(0.7, 0.6, -2.8))
    body.modifiers.new("Cut", "BOOLEAN").object = cutter
    scenes.rigid_body(body, shape="BOX")
    for frame in range(1, 14):
        scene.frame_set(frame)
    assert exported(clips="none").failures() == ""


def test_an_unbaked_body_is_not_compared_on_a_chosen_frame(scene, exported):
    scenes.rigid_body(scenes.solid("Crate"))
    for frame in range(1, 4):
        scene.frame_set(frame)
    export = exported(frame=12)
    assert "frame 12 may lack it" in export.warnings[0].message
    export.table("nodes")["world"][:, 3, 1] += 1
    export.table("nodes")["local"][:, 3, 1] += 1
    assert export.failures() == ""

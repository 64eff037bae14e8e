"""The options `modifiers` and `frame`."""

import bpy
import numpy as np
import pytest

from support.dump import leaves_no_trace
from support.scenes import (
    add,
    assert_as_rendered,
    assert_same_triangles,
    codes,
    primitive,
    rendered_triangles,
    rig,
    rigid_body,
    solid,
    spline,
)
from support.simulations import simulated_scene


def key(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def test_render_takes_the_switches_and_levels_of_a_render(scene, export):
    solid("Smooth").modifiers.new("Subdivision", "SUBSURF").render_levels = 2
    solid("Row", location=(4, 0, 0)).modifiers.new("Array", "ARRAY").show_viewport = False
    solid("Single", location=(8, 0, 0)).modifiers.new("Array", "ARRAY").show_render = False
    screw = solid("Screw", location=(12, 0, 0)).modifiers.new("Screw", "SCREW")
    screw.steps, screw.render_steps = 3, 5
    keyed = solid("Keyed", location=(16, 0, 0))
    keyed.shape_key_add()
    keyed.shape_key_add().data[0].co.z = -1
    keyed.modifiers.new("Subdivision", "SUBSURF").levels = 0
    pipe = spline("BEZIER", [(0, 5, 0), (2, 6, 0), (4, 5, 0)], resolution_u=2).data
    pipe.extrude, pipe.render_resolution_u = 0.5, 4
    text = add("Text", bpy.data.curves.new("Text", "FONT"), location=(0, 9, 0)).data
    text.body, text.resolution_u, text.render_resolution_u = "O", 1, 2
    ball = add("Ball", bpy.data.metaballs.new("Ball"), location=(0, -9, 0)).data
    ball.elements.new()
    ball.resolution, ball.render_resolution = 1.5, 1
    with leaves_no_trace():
        file = export(modifiers="render")
    assert_as_rendered(file)
    assert len(export().world_triangles()) < len(file.world_triangles())


def animated_scene(scene):
    armature, body = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")}), solid("Body")
    body.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = armature
    key(armature.pose.bones[0], "location", {1: (0, 0, 0), 9: (3, 0, 0)})
    body.shape_key_add()
    shape = body.shape_key_add()
    shape.data[0].co.z = -1
    key(shape, "value", {1: 0, 9: 1})
    key(solid("Row", location=(0, 5, 0)).modifiers.new("Array", "ARRAY"), "count", {1: 1, 9: 5})
    key(solid("Blinking", location=(0, 9, 0)), "hide_render", {1: False, 4: True})
    key(add("Lamp", bpy.data.lights.new("Lamp", "POINT")).data, "energy", {1: 1, 9: 9})
    scene["alarm"] = 0.0
    for frame in (1, 9):
        scene["alarm"] = float(frame)
        scene.keyframe_insert('["alarm"]', frame=frame)
    driver = solid("Driven", location=(0, -5, 0)).driver_add("location", 0).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type, variable.targets[0].data_path = "CONTEXT_PROP", '["alarm"]'
    for frame in (1, 4):
        camera = add(f"Camera {frame}", bpy.data.cameras.new("Camera"))
        scene.timeline_markers.new("Cut", frame=frame).camera = camera


def test_frame_gives_the_bytes_of_that_frame_wherever_the_playhead_is(scene, export):
    animated_scene(scene)
    scene.frame_set(5)
    export()
    expected = export.report.path.read_bytes()
    for playhead in (1, 5, 8):
        scene.frame_set(playhead)
        bpy.data.objects["Rig"].pose.bones[0].location.x = 99
        with leaves_no_trace():
            export(frame=5)
        assert export.report.path.read_bytes() == expected


@pytest.mark.parametrize("baked", [False, True])
def test_frame_reads_a_bake_and_names_a_simulation_without_one(scene, export, baked):
    rigid_body(primitive("cube"))
    for frame in range(1, 9):
        scene.frame_set(frame)
    expected = rendered_triangles()
    if baked:
        with bpy.context.temp_override(point_cache=scene.rigidbody_world.point_cache):
            bpy.ops.ptcache.bake_from_cache()
    scene.frame_set(1)
    assert_same_triangles(export(frame=8, clips="none").world_triangles(), expected)
    assert codes(export.report) == [("unsupported_animation", "Scene")] * (not baked)


@pytest.mark.parametrize("state", ["active", "not active", "other scene", "reopened"])
def test_multires_in_sculpt_mode_has_its_viewport_level_and_its_detail(
    scene, export, tmp_path, state
):
    owner = primitive("cube")
    modifier = owner.modifiers.new("Multires", "MULTIRES")
    for _ in range(2):
        bpy.ops.object.multires_subdivide(modifier="Multires")
    modifier.levels, modifier.sculpt_levels = 1, 2
    expected, name = export().world_triangles(), scene.name
    bpy.ops.object.mode_set(mode="SCULPT")
    if state == "not active":
        bpy.context.view_layer.objects.active = add("Other")
    elif state == "other scene":
        other = bpy.data.scenes.new("Other")
        other.collection.objects.link(owner)
        name = other.name
    elif state == "reopened":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sculpt.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "sculpt.blend"))
    mode = bpy.data.objects["Cube"].mode
    np.testing.assert_allclose(export(scene=name).world_triangles(), expected, atol=1e-6)
    assert bpy.data.objects["Cube"].mode == mode


@pytest.mark.slow
def test_frame_names_each_simulation_that_has_no_bake(scene, export):
    simulated_scene(scene)
    export(frame=1, clips="none")
    assert codes(export.report) == []
    export(frame=3, clips="none")
    named = {subject for _, subject in codes(export.report)}
    assert named == {"cloth", "skinned_cloth", "soft_body", "hair", "waves", "nodes", "Scene"}

"""What follows a simulation gets its track, and playing one harms nothing."""

from itertools import pairwise

import bpy
import pytest

from support import clips as c
from support import scenes
from support.dump import leaves_no_trace

LAST = 8


def cloth(owner):
    cache = owner.modifiers.new("Cloth", "CLOTH").point_cache
    cache.frame_end = LAST
    return lambda: bake(cache)


def node_zone(owner):
    step = ("GeometryNodeSetPosition", {"Offset": (0.1, 0, 0)})
    scenes.geometry_nodes(owner, step)
    tree = owner.modifiers[0].node_group
    start, end = (tree.nodes.new(f"GeometryNodeSimulation{side}") for side in ("Input", "Output"))
    start.pair_with_output(end)
    chain = [tree.nodes["Group Input"], start, tree.nodes["Set Position"], end]
    for source, target in zip(chain, [*chain[1:], tree.nodes["Group Output"]], strict=True):
        tree.links.new(source.outputs["Geometry"], target.inputs["Geometry"])

    def bake_zone():
        bpy.context.view_layer.objects.active = owner
        owner.modifiers[0].bake_directory = "//bake"
        owner.select_set(True)
        bpy.ops.object.simulation_nodes_cache_bake(selected=True)

    return bake_zone


def rigid_body(owner):
    bpy.context.view_layer.objects.active = owner
    bpy.ops.rigidbody.object_add()
    cache = bpy.context.scene.rigidbody_world.point_cache
    cache.frame_end = LAST
    return lambda: bake(cache)


def bake(cache):
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)


@pytest.mark.parametrize("simulate", [cloth, node_zone, rigid_body])
@pytest.mark.parametrize("baked", [False, True])
def test_what_follows_a_simulation_gets_its_track(scene, export, tmp_path, simulate, baked):
    """A bake plays with default options, and anything else in the timeline's own export."""
    scene.frame_end = LAST
    bake_it = simulate(surface := scenes.solid("Surface"))
    button = scenes.add("Button", parent=surface, parent_type="VERTEX")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "main.blend"))
    if baked:
        bake_it()
    c.go_to(1)
    file = export(clips="actions" if baked else "scene")
    assert not export.report.warnings
    start = button.matrix_world.translation.copy()
    for frame in range(1, LAST + 1):
        c.go_to(frame)
        place = file.pose(scene.name, (frame - 1) / 24).world[file.node("Button").index, 3, :3]
        assert place == pytest.approx(scenes.left_handed(button.matrix_world.translation), abs=2e-4)
    assert (button.matrix_world.translation - start).length > 0.1


def test_a_node_simulation_that_was_only_played_is_not_taken_for_baked(scene, export):
    node_zone(scenes.solid())
    scene.frame_end = LAST
    for frame in range(1, LAST + 1):
        c.go_to(frame)
    assert not export().clips
    assert scenes.codes(export.report) == [("unsupported_animation", "Solid")]


def test_a_ragdoll_can_be_exported_again_and_again(scene, export):
    """Freeing its joints after its bodies crashed Blender, on some runs."""
    scene.frame_end = 4
    links = [scenes.solid(location=(4 * number, 0, 0)) for number in range(6)]
    for link in links:
        rigid_body(link)
    links[0].rigid_body.type = "PASSIVE"
    for first, second in pairwise(links):
        bpy.context.view_layer.objects.active = joint = scenes.add(
            "Joint", location=second.location
        )
        bpy.ops.rigidbody.constraint_add(type="POINT")
        joint.rigid_body_constraint.object1, joint.rigid_body_constraint.object2 = first, second
    files = [export(clips="scene") for _ in range(6)]
    c.assert_plays(files[-1], scene.name, 1, 4, step=1)


def test_simulating_leaves_an_unkeyed_edit_of_a_material(scene, export, tmp_path):
    rigid_body(rock := scenes.solid())
    rock.data.materials.append(paint := bpy.data.materials.new("Paint"))
    c.key(paint, "line_priority", {1: 0, LAST: 70})
    c.key(paint, "roughness", {1: 0, LAST: 1})
    scene.frame_end = LAST
    c.go_to(1)
    paint.roughness = 0.25
    with leaves_no_trace(tmp_path):
        export(clips="scene")


@pytest.mark.parametrize("mode", ["actions", "scene"])
def test_baked_rigid_bodies_are_read_and_not_run_again(scene, export, tmp_path, mode):
    scene.frame_end = LAST
    bake_it = rigid_body(rock := scenes.solid("Rock"))
    c.constrain(scenes.solid("Follower"), "COPY_LOCATION", target=rock, use_x=False)
    if mode == "scene":  # Beside the bake, something has to be simulated.
        cloth(scenes.solid("Flag", location=(0, 9, 0)))
        scenes.add("Button", parent=bpy.data.objects["Flag"], parent_type="VERTEX")
    bake_it()
    scene.gravity = (5, 0, 0)
    c.go_to(1)
    with leaves_no_trace(tmp_path):
        file = export(clips=mode)
    for frame in range(1, LAST + 1):
        c.go_to(frame)
        world = file.pose(scene.name, (frame - 1) / 24).world
        for owner in scene.objects[:2]:
            place = scenes.left_handed(owner.matrix_world.translation)
            assert world[file.node(owner.name).index, 3, :3] == pytest.approx(place, abs=2e-4)
    assert rock.matrix_world.translation.z < -0.1


def test_a_bake_that_has_to_be_simulated_again_is_named(scene, export):
    scene.frame_end = 3
    cloth(sheet := scenes.solid("Sheet"))()
    sheet.modifiers.new("Collision", "COLLISION")
    cloth(scenes.solid("Flag", location=(0, 0, 9)))
    export(clips="scene")
    assert scenes.codes(export.report) == [("unsupported_animation", "Sheet")]


def test_halo_particles_are_not_simulated_to_watch_their_instances(scene, export):
    scene.frame_end, steps = LAST, []
    scenes.solid().modifiers.new("Sparks", "PARTICLE_SYSTEM")
    export(clips="scene", progress=lambda _, step: steps.append(step))
    assert steps
    assert "Simulating" not in steps

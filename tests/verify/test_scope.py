"""What counts as drawn."""

import bmesh
import bpy
import pytest

from support import scenes


def triangles(export):
    verdict = export.verdict()
    assert verdict.failures == []
    return verdict.summary.split(": ")[1].split(" triangles")[0]


@pytest.mark.parametrize("where", ["shown", "excluded", "in no scene"])
def test_a_collection_is_relative_to_its_offset(where, scene, exported):
    part = scenes.collection("Part", False if where == "in no scene" else None)
    part.instance_offset = (1, 2, 3)
    scenes.solid("Inside", part, location=(4, 0, 0))
    scenes.solid("Unrendered", scenes.collection("Child", part, hide_render=True))
    scenes.solid("Outside")
    if where == "excluded":
        scenes.layer(part).exclude = True
    export = exported(collection="Part")
    assert triangles(export) == "4"
    part.instance_offset.x = 0
    assert "Inside: it is out of place by 1 m" in export.failures()


def test_a_selection(scene, exported):
    parent = scenes.solid("Parent", location=(1, 0, 0))
    scenes.solid("Child", parent=parent).select_set(True)
    assert triangles(exported(selection=True)) == "4"


def test_another_scene_with_its_own_units(scene, exported):
    other = bpy.data.scenes.new("Other")
    other.unit_settings.scale_length = 0.01
    scenes.solid("There", other.collection, location=(1, 2, 3))
    scenes.primitive("cube")
    assert triangles(exported(scene="Other")) == "4"


def test_modifiers_count_at_their_viewport_settings(scene, exported):
    cube = scenes.primitive("cube")
    subdivision = cube.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels, subdivision.render_levels = 1, 3
    cube.modifiers.new("Mirror", "MIRROR").show_viewport = False
    scenes.geometry_nodes(
        cube, ("GeometryNodeSubdivideMesh", {"Level": ("GeometryNodeIsViewport", {}, 0)})
    )
    scene.render.use_simplify, scene.render.simplify_subdivision_render = True, 0
    tree = cube.modifiers["Nodes"].node_group
    links = {(link.from_socket, link.to_socket) for link in tree.links}
    assert triangles(exported()) == "48"
    assert (subdivision.render_levels, cube.modifiers["Mirror"].show_render) == (3, True)
    assert {(link.from_socket, link.to_socket) for link in tree.links} == links


def test_edit_mode_is_left_and_entered_again(scene, exported):
    cube = scenes.primitive("cube")
    cube.modifiers.new("Array", "ARRAY").show_in_editmode = False
    bpy.ops.object.mode_set(mode="EDIT")
    assert triangles(exported()) == "24"
    assert cube.mode == "EDIT"


def test_a_plain_mesh_is_read_in_edit_mode(scene, exported):
    cube = scenes.primitive("cube")
    bpy.ops.object.mode_set(mode="EDIT")
    edited = bmesh.from_edit_mesh(cube.data)
    bmesh.ops.delete(edited, geom=edited.faces[:1], context="FACES_ONLY")
    bmesh.update_edit_mesh(cube.data)
    assert triangles(exported()) == "10"
    assert edited.is_valid


def test_a_rig_stays_in_pose_mode_while_its_mesh_is_painted(scene, exported):
    rig = scenes.rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    rig.select_set(True)
    bpy.ops.object.mode_set(mode="POSE")
    body = scenes.solid()
    body.modifiers.new("Armature", "ARMATURE").object = rig
    body.select_set(True)
    bpy.context.view_layer.objects.active = body
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    assert triangles(exported()) == "4"
    assert (rig.mode, body.mode) == ("POSE", "WEIGHT_PAINT")


def test_dyntopo_stays_on(scene, exported):
    cube = scenes.primitive("cube")
    bpy.ops.object.mode_set(mode="SCULPT")
    bpy.ops.sculpt.dynamic_topology_toggle()
    assert triangles(exported()) == "12"
    assert cube.use_dynamic_topology_sculpting


def test_the_normals_of_sculpt_mode_do_not_count(scene, exported):
    scenes.primitive("monkey").data.shade_smooth()
    bpy.ops.object.mode_set(mode="SCULPT")
    bpy.context.view_layer.update()
    assert triangles(exported()) == "968"


@pytest.mark.parametrize("used", [False, True])
def test_the_active_view_layer_counts_even_if_renders_skip_it(scene, exported, used):
    scenes.solid("Inside", scenes.collection("Part"))
    scene.view_layers.new("Other").layer_collection.children["Part"].exclude = True
    scene.view_layers[0].use = used
    assert triangles(exported()) == "4"
    assert [layer.use for layer in scene.view_layers] == [used, True]


def test_a_volume_that_nodes_replace_with_a_mesh(scene, exported):
    scenes.join(scenes.add("Fog", bpy.data.volumes.new("Fog")), "GeometryNodeMeshCube")
    export = exported()
    assert (triangles(export), export.failures(warnings=[])) == ("12", "")


def test_a_custom_shape_that_renders_is_drawn(scene, exported):
    rig = scenes.rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    rig.pose.bones[0].custom_shape = scenes.primitive("cube")
    scenes.solid()
    assert triangles(exported()) == "16"


def test_numbers_that_are_not_numbers(scene, exported):
    scenes.solid("Vertex").data.vertices[0].co.x = float("nan")
    scenes.solid("Place").location.x = float("nan")
    export = exported()
    assert export.failures() == ""
    assert "Place: " in export.failures(warnings=[])


def test_an_empty_scene(scene, exported):
    assert exported().verdict().summary == "Compared with Blender: no content."


def test_a_prefab_whose_faces_repeat_an_instance_passes(scene, exported):
    leaves, prefab = (scenes.collection(name, parent=False) for name in ("Leaves", "Prefab"))
    scenes.solid("Leaf", leaves)
    repeater = scenes.solid("Repeater", prefab, instance_type="FACES")
    scenes.instance("Twig", leaves, prefab, parent=repeater, location=(0, 5, 0))
    scenes.instance("Tree", prefab)
    assert exported().verdict().failures == []

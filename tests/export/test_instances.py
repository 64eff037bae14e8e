import bpy
import numpy as np
import pytest

import southpaw
from support.scenes import (
    add,
    assert_as_rendered,
    assert_same_triangles,
    codes,
    collection,
    geometry_nodes,
    instance,
    join,
    layer,
    left_handed,
    mesh,
    primitive,
    rendered_triangles,
    rig,
    scatter,
    solid,
)

PLACED = {"location": (1, 2, 3), "rotation_euler": (0.3, 0.2, 0.1), "scale": (1, 2, 0.5)}


def particles(owner, source, count=7):
    settings = owner.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.hair_length = "HAIR", count, 10
    if isinstance(source, bpy.types.Collection):
        settings.render_type, settings.instance_collection = "COLLECTION", source
    else:
        settings.render_type, settings.instance_object = "OBJECT", source
    return settings


@pytest.mark.parametrize("as_instance", [False, True])
def test_a_scatter_is_one_mesh_and_an_array_of_matrices(scene, export, as_instance):
    ground = primitive("grid", x_subdivisions=9, y_subdivisions=9, size=40, location=(1, 2, 3))
    scatter(ground, solid(), as_instance, Rotation=(0.1, 0.2, 0.3))
    file = export()
    assert (len(file.meshes), len(file.nodes)) == (1, 2)
    assert [len(batch.instances) for batch in file.scatters] == [100]
    assert_as_rendered(file)
    points = file.world_triangles().reshape(-1, 3)
    assert (file.bounds[0] <= points + 1e-5).all()
    assert (file.bounds[1] >= points - 1e-5).all()


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 1)])
def test_mirrored_instances_are_a_batch_of_their_own(scene, export, scale):
    ground = scatter(primitive("plane"), solid(), Scale=("GeometryNodeInputPosition", {}, 0))
    ground.scale = scale
    for vertex in ground.data.vertices:
        vertex.co.z = 1
    ground.data.vertices[0].co.z = -1
    file = export(forward="-y")
    assert_as_rendered(file, "-y")
    for batch in file.scatters:
        assert set(np.linalg.det(batch.instances @ batch.node.world) < 0) == {batch.mirrored}
    assert len(file.scatters) == 2


def test_nested_collection_instances_keep_their_nodes_and_share_meshes(scene, export):
    inner = collection("Inner", False, instance_offset=(1, 0, 0))
    add("Socket", into=inner, parent=solid(into=inner, **PLACED), location=(0, 0, 1))["kind"] = (
        "gun"
    )
    outer = collection("Outer", False, instance_offset=(0, 5, 0))
    instance("Part", inner, outer, scale=(-1, 1, 1))
    instance("Left", outer, **PLACED)
    instance("Right", outer, location=(9, 0, 0))
    file = export(scale=3)
    assert len(file.meshes) == 1
    assert file.node("Right/Part/Solid/Socket").properties == {"kind": "gun"}
    assert_as_rendered(file, unit=3)


def test_an_excluded_collection_is_drawn_only_through_its_instances(scene, export):
    prefab = collection("Prefab")
    solid(into=prefab)
    layer(prefab).exclude = True
    instance("First", prefab, location=(5, 0, 0))
    instance("Second", prefab, location=(9, 0, 0))
    file = export()
    assert (len(file.meshes), len(file.world_triangles())) == (1, 8)
    assert_as_rendered(file)


def test_scatters_and_collection_instances_nest_both_ways(scene, export):
    bush = collection("Bush", False, instance_offset=(0, 0, 1))
    scatter(solid("Twigs", bush, **PLACED), solid("Leaf"))
    solid("Trunk", bush)
    instance("First", bush, location=(10, 0, 0))
    instance("Second", bush, scale=(1, -1, 1))
    scatter(solid("Garden", location=(0, 20, 0)), bush)
    assert_as_rendered(export())


@pytest.mark.parametrize("kind", ["VERTS", "FACES"])
@pytest.mark.parametrize("shown", [False, True])
@pytest.mark.parametrize("in_prefab", [False, True])
def test_vertex_and_face_instancing(scene, export, kind, shown, in_prefab):
    prefab = collection("Prefab", False) if in_prefab else None
    ground = solid("Ground", prefab, instance_type=kind, show_instancer_for_render=shown, **PLACED)
    solid("Repeated", prefab, parent=ground, location=(0, 0, 1))
    if prefab:
        instance("Placed", prefab, location=(4, 0, 0))
    file = export()
    assert_as_rendered(file)
    assert (file.node("Ground").hidden, file.node("Repeated").hidden) == (not shown, True)


def test_particles_are_at_their_full_count_whatever_the_viewport_shows(scene, export):
    emitter = solid("Emitter", show_instancer_for_render=False, **PLACED)
    settings = particles(emitter, solid(hide_render=True, hide_viewport=True))
    settings.display_percentage, settings.display_method = 30, "NONE"
    file = export()
    assert len(file.world_triangles()) == 7 * 4
    assert_as_rendered(file)
    assert (settings.display_percentage, settings.display_method) == (30, "NONE")


def test_emitted_particles_are_where_the_render_has_them(scene, export):
    settings, moved = particles(solid("Emitter"), solid()), add("Moved")
    settings.type, settings.frame_end = "EMITTER", 3
    moved["reach"] = 1.0
    moved.keyframe_insert('["reach"]')
    for frame in range(1, 6):
        scene.frame_set(frame)
    moved["reach"] = 2.0
    file = export()
    assert moved["reach"] == file.node("Moved").properties["reach"] == 2
    assert_as_rendered(file)


def test_many_scatters_each_keep_their_own_mesh(scene, export):
    for number in range(12):
        cube = ("GeometryNodeMeshCube", {"Size": (1, 2, number + 1)}, "Mesh")
        geometry_nodes(solid(), ("GeometryNodeInstanceOnPoints", {"Instance": cube}))
    assert_as_rendered(export())


def test_particles_on_a_flattened_emitter_keep_their_volume(scene, export):
    particles(solid("Emitter", scale=(3, 3, 0), location=(1, 1, 1)), solid())
    assert_as_rendered(export())


@pytest.mark.parametrize("method", [particles, scatter, None])
def test_render_visibility_decides_which_members_are_repeated(scene, export, method):
    kit = collection("Kit", False)
    solid("Plain", kit)
    solid("Unrendered", kit, hide_render=True, scale=(2, 2, 2))
    solid("Unseen", kit, hide_viewport=True, scale=(3, 3, 3))
    solid("In unseen", collection("Unseen", kit, hide_viewport=True), scale=(4, 4, 4))
    assert_as_rendered(repeat(kit, method, export))
    solid("In unrendered", collection("Unrendered", kit, hide_render=True), scale=(5, 5, 5))
    assert_as_rendered(export())


def repeat(kit, method, export):
    owner = solid("Ground") if method else instance("Placed", kit)
    if method:
        method(owner, kit)
    owner.hide_set(True)
    return export()


def test_an_instanced_metaball_is_drawn_as_part_of_the_scenes_own(scene, export):
    blob = collection("Blob")
    ball = add("Ball", bpy.data.metaballs.new("Ball"), blob).data
    ball.elements.new().radius = 1
    ball.render_resolution = ball.resolution
    instance("Copy", blob, location=(4, 0, 0))
    assert_as_rendered(export())


def test_instanced_text_is_drawn_once_for_each_instance(scene, export):
    bpy.ops.object.text_add()
    text = bpy.context.object
    text.data.body = "L"
    scatter(solid("Ground"), text)
    assert_as_rendered(export())
    assert export.report.warnings == []


def test_instanced_lights_keep_their_place_and_direction(scene, export):
    spot = add("Spot", bpy.data.lights.new("Spot", "SPOT"))
    ground = scatter(solid("Ground", location=(0, 0, 4)), spot)
    file = export()
    (lights,) = file.scatters
    worlds = lights.instances @ lights.node.world
    assert lights.light == file.node("Spot").light
    expected = [ground.matrix_world @ vertex.co for vertex in ground.data.vertices]
    np.testing.assert_allclose(worlds[:, 3, :3], left_handed(expected), atol=1e-6)
    np.testing.assert_allclose(worlds[:, 2, :3], [(0, -1, 0)] * 4, atol=1e-6)
    assert not lights.mirrored


def test_linked_objects_of_one_name_stay_apart(scene, export, tmp_path):
    for size in (1, 2):
        prefab = collection("Prefab", False)
        member = solid(into=prefab, hide_viewport=True)
        member.data.vertices[3].co.z = size
        bpy.data.libraries.write(str(tmp_path / f"{size}.blend"), {prefab})
        bpy.data.batch_remove([prefab, member, member.data])
    for size in (1, 2):
        with bpy.data.libraries.load(str(tmp_path / f"{size}.blend"), link=True) as (_, linked):
            linked.collections = ["Prefab"]
        instance(f"Copy {size}", linked.collections[0])
    file = export()
    assert [stored.name for stored in file.meshes] == ["Solid", "Solid"]
    assert_as_rendered(file)


def test_instances_that_multiply_past_the_limit_are_refused(scene, export):
    level = collection("Level", False)
    for _ in range(7):
        inner, level = level, collection("Level", False)
        for _ in range(10):
            instance("Copy", inner, level)
    instance("Top", level)
    with pytest.raises(southpaw.Error, match="expand to more than"):
        export()


@pytest.mark.parametrize("kind", ["faces", "nodes", "collection"])
@pytest.mark.parametrize("in_prefab", [False, True])
def test_a_repeated_child_has_instances_of_its_own_only_in_a_prefab(scene, export, kind, in_prefab):
    home = collection("Prefab") if in_prefab else None
    repeater = solid("Repeater", home, instance_type="VERTS")
    leaves = collection("Leaves")
    leaf = solid("Leaf", leaves, location=(0, 0, 7))
    child = instance("Child", leaves, home) if kind == "collection" else solid("Child", home)
    child.parent, child.location = repeater, (0, 5, 0)
    if kind == "nodes":
        scatter(child, leaf)
    if kind == "faces":
        child.instance_type = "FACES"
        solid("Twig", home, parent=child, location=(3, 0, 0))
    if in_prefab:
        instance("Copy", home, location=(20, 0, 0))
    assert_as_rendered(export())


@pytest.mark.parametrize("shown_in", ["viewport", "render"])
def test_show_instancer_follows_the_render_on_a_scattered_scatterer(scene, export, shown_in):
    inner = join(scatter(solid("Inner"), solid("Leaf")), "GeometryNodeMeshCube")
    inner.show_instancer_for_viewport = shown_in == "viewport"
    inner.show_instancer_for_render = shown_in == "render"
    scatter(solid("Outer", location=(9, 0, 0)), inner)
    assert_as_rendered(export())


@pytest.mark.parametrize("unseen", ["thinned", "modifier", "object", "frame"])
def test_unbaked_particles_that_the_viewport_skips_are_where_a_full_play_has_them(
    scene, export, unseen
):
    emitter = solid("Emitter")
    modifier = emitter.modifiers.new("Sparks", "PARTICLE_SYSTEM")
    settings = modifier.particle_system.settings
    settings.render_type, settings.instance_object = "OBJECT", solid("Spark")
    settings.count, settings.frame_end = 20, 4
    floor = primitive("plane", size=20, location=(0, 0, -0.2))
    floor.modifiers.new("Collision", "COLLISION")
    for frame in range(1, 12):
        scene.frame_set(frame)
    expected = rendered_triangles()
    settings.display_percentage = 50 if unseen == "thinned" else 100
    modifier.show_viewport, emitter.hide_viewport = unseen != "modifier", unseen == "object"
    for frame in range(1, 3 if unseen == "frame" else 12):
        scene.frame_set(frame)
    file = export(clips="none", frame=11 if unseen == "frame" else None)
    assert_same_triangles(file.world_triangles(), expected)
    assert codes(export.report) == []


@pytest.mark.parametrize("shown_in", ["viewport", "render"])
def test_a_particle_system_follows_its_switch_for_renders(scene, export, shown_in):
    emitter = solid("Emitter")
    particles(emitter, solid())
    emitter.modifiers[0].show_viewport = shown_in == "viewport"
    emitter.modifiers[0].show_render = shown_in == "render"
    assert_as_rendered(export())


@pytest.mark.parametrize("linked", [False, True])
def test_is_viewport_answers_as_in_a_render(scene, export, tmp_path, linked):
    ground = solid("Ground")
    geometry_nodes(
        ground,
        ("GeometryNodeDeleteGeometry", {"Selection": ("GeometryNodeIsViewport", {}, 0)}),
        ("GeometryNodeInstanceOnPoints", {"Instance": ("GeometryNodeMeshCube", {}, "Mesh")}),
    )
    if linked:
        tree = ground.modifiers[0].node_group
        bpy.data.libraries.write(str(tmp_path / "nodes.blend"), {tree})
        bpy.data.node_groups.remove(tree)
        with bpy.data.libraries.load(str(tmp_path / "nodes.blend"), link=True) as (_, loaded):
            loaded.node_groups = ["Nodes"]
        ground.modifiers[0].node_group = loaded.node_groups[0]
    assert len(export().world_triangles()) == 4 * 12
    assert not any(
        shown.is_instance for shown in bpy.context.evaluated_depsgraph_get().object_instances
    )


@pytest.mark.parametrize("nesting", ["nodes", "vertices"])
def test_scatters_that_multiply_past_the_limit_are_refused(scene, export, nesting):
    inner = solid("Leaf")
    for level in range(3):
        outer = add(f"Level {level}", mesh(np.zeros((700, 3)), []))
        if nesting == "nodes":
            scatter(outer, inner)
        else:
            outer.instance_type, inner.parent = "VERTS", outer
        inner = outer
    with pytest.raises(southpaw.Error, match=r"Level 2 .* instances.* at most 268,435,456"):
        export()


def test_a_repeated_metaball_is_drawn_where_it_stands(scene, export):
    ball = add("Ball", bpy.data.metaballs.new("Ball"), parent=solid(instance_type="FACES"))
    ball.data.elements.new()
    assert not export().node("Ball").hidden


@pytest.mark.parametrize("home", ["scene", "same prefab", "other prefab"])
def test_a_scattered_instancer_repeats_the_children_that_blender_finds_for_it(scene, export, home):
    prefab, other = collection("Prefab", False), collection("Other", False)
    into = {"scene": None, "same prefab": prefab, "other prefab": other}[home]
    bush = solid("Bush", into, instance_type="VERTS")
    solid("Leaf", into, parent=bush, location=(0, 0, 1))
    scatter(solid("Hedge", prefab, location=(0, 9, 0)), bush)
    scatter(solid("Garden", location=(0, -9, 0)), bush)
    instance("Copy", prefab, location=(20, 0, 0))
    assert_as_rendered(export())


def test_a_lone_instance_of_an_unseen_instancer_is_in_place(scene, export):
    for number in range(2):
        settings = {"instance_type": "FACES", "show_instancer_for_render": False}
        face = add("Face", mesh(faces=[(0, 1, 2)]), location=(9 * number, 0, 0), **settings)
        solid("Leaf", parent=face)
    assert_as_rendered(export())


def test_scatters_that_multiply_within_one_node_tree_are_refused(scene, export):
    ground = solid("Ground")
    line = ("GeometryNodeMeshLine", {"Count": 20_000}, "Mesh")
    inner = ("GeometryNodeInstanceOnPoints", {"Points": line, "Instance": line}, "Instances")
    outer = ("GeometryNodeInstanceOnPoints", {"Points": line, "Instance": inner}, "Instances")
    geometry_nodes(ground, ("GeometryNodeInstanceOnPoints", {"Instance": outer}))
    with pytest.raises(southpaw.Error, match="Ground brings the scene to 1,600,000,000 instances"):
        export()


def test_scattered_empties_bring_the_collections_that_they_instance(scene, export):
    leaves, tree = collection("Leaves", False, instance_offset=(0, 0, 1)), collection("Tree", False)
    solid("Leaf", leaves, **PLACED)
    solid("Trunk", tree, parent=add("Root", into=tree, location=(0, 2, 0)))
    instance("Crown", leaves, tree, **PLACED)
    scatter(solid("Forest", location=(9, 0, 0)), instance("Tree", tree, **PLACED))
    assert_as_rendered(export())


@pytest.mark.parametrize(
    "kinds",
    ["cccccccc", "oooooooo", "gggggggg", "jgjgjgj", "kkkk", "cccooooo", "ccvcvcgj", "ocokg"],
)
def test_nesting_ends_where_blender_stops_drawing(scene, export, kinds):
    """From the outside in: collection instances, vertex instancers, and Geometry Nodes that repeat
    an object, its geometry, that joined with a mesh, or a collection."""
    inner = solid("Leaf", collection("Level", False))
    for kind in reversed(kinds):
        source, home = inner.users_collection[0], collection("Level", False)
        if kind == "c":
            outer = instance("Outer", source, home)
        else:
            outer = add("Outer", mesh([(0, 0, 1)], []), home)
        if kind == "v":
            outer.instance_type, inner.parent = "VERTS", outer
            home.objects.link(inner)
        elif kind != "c":
            scatter(outer, source if kind == "k" else inner, as_instance=kind == "o")
        if kind == "j":
            join(outer, "GeometryNodeMeshCube")
        solid("Beside", home, location=(len(bpy.data.objects), 0, 0))
        inner = outer
    scene.collection.children.link(home)
    assert_as_rendered(export())


@pytest.mark.parametrize("use", ["alone", "instanced", "prefab"])
def test_nodes_on_an_empty_change_the_collection_that_it_instances(scene, export, use):
    kit, home = collection("Kit", False, instance_offset=(0, 1, 0)), collection("Home")
    solid(into=kit, **PLACED)
    empty = instance("Empty", kit, home)
    if bpy.app.version >= (5, 2):  # Before, an empty takes no modifiers.
        geometry_nodes(empty, ("GeometryNodeTransform", {"Translation": (0, 0, 5)}))
    if use == "instanced":
        instance("Copy", home, location=(0, 9, 0))
    assert_as_rendered(export(prefab_dir="prefabs" if use == "prefab" else ""))


def test_an_object_font_replaces_the_letters(scene, export):
    text = add("Text", bpy.data.curves.new("Text", "FONT"))
    text.data.body, text.data.family, text.instance_type = "aba", "Letter ", "VERTS"
    solid("Letter a")
    solid("Letter b", scale=(2, 2, 2))
    assert_as_rendered(export())


@pytest.mark.parametrize("kind", ["text with instances", "mesh with curves", "mesh with points"])
def test_show_instancer_hides_what_blender_hides(scene, export, kind):
    solid("Other", location=(9, 0, 0))
    if kind == "text with instances":
        owner = add("Text", bpy.data.curves.new("Text", "FONT"))
        owner.data.body = "L"
        join(scatter(owner, solid()), "GeometryNodeMeshCube")
    else:
        made = "GeometryNodePoints" if "points" in kind else "GeometryNodeCurvePrimitiveLine"
        owner = join(solid(), made)
    owner.show_instancer_for_render = False
    assert_as_rendered(export())


def test_the_geometry_of_a_metaball_can_be_scattered(scene, export):
    ball = add("Ball", bpy.data.metaballs.new("Ball"))
    ball.data.elements.new()
    ball.data.resolution = ball.data.render_resolution = 0.9
    scatter(solid("Ground"), ball, as_instance=False)
    assert_as_rendered(export())


def test_a_mesh_is_scattered_while_it_is_edited(scene, export):
    source = solid()
    scatter(solid("Ground"), source, as_instance=False)
    expected = rendered_triangles()
    bpy.context.view_layer.objects.active = source
    bpy.ops.object.mode_set(mode="EDIT")
    assert_same_triangles(export().world_triangles(), expected)


@pytest.mark.parametrize("kind", ["hair", "thinned", "plain"])
def test_particles_that_a_scatter_cannot_repeat_are_named(scene, export, kind):
    kit = collection("Kit", False)
    settings = particles(solid("Emitter", kit), solid())
    if kind == "hair":
        settings.render_type = "PATH"
    if kind == "thinned":
        settings.type, settings.display_percentage = "EMITTER", 50
    scatter(solid("Ground"), kit)
    export(clips="none")
    assert codes(export.report) == [("unsupported_geometry", "Emitter")] * (kind != "plain")


def test_a_skinned_particle_source_outside_the_scene_is_in_its_pose(scene, export, tmp_path):
    armature, kit = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")}), collection("Kit", False)
    kit.objects.link(armature)
    scene.collection.objects.unlink(armature)
    body = solid("Body", kit)
    body.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = armature
    for frame in (1, 3):
        armature.pose.bones[0].location.x = frame
        armature.pose.bones[0].keyframe_insert("location", frame=frame)
    particles(solid("Emitter"), body).display_method = "NONE"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert export(clips="none").scatters[0].mesh.positions[:, 0].min() == pytest.approx(1)


def test_a_repeated_child_with_an_animated_switch_is_drawn_as_blender_does(scene, export):
    leaf = solid("Leaf", parent=solid("Bush", instance_type="VERTS"), hide_render=True)
    leaf.keyframe_insert("hide_render", frame=1)
    assert_as_rendered(export())

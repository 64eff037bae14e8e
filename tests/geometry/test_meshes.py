import math

import bpy
import numpy as np
import pytest

from southpaw.paw.enums import ColorSpace, Semantic
from support.scenes import (
    add,
    assert_as_rendered,
    codes,
    geometry_nodes,
    join,
    left_handed,
    mesh,
    primitive,
    rig,
    scatter,
    solid,
)


def corners_in_blender(owner):
    """Position, normal and UV of each triangle's corners, in the file's space and order."""
    data = owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    loops = np.array([triangle.loops[:] for triangle in data.loop_triangles])[:, ::-1]
    points = left_handed([data.vertices[loop.vertex_index].co for loop in data.loops])
    normals = left_handed([normal.vector for normal in data.corner_normals])
    uvs = np.array([(item.uv.x, 1 - item.uv.y) for item in data.uv_layers[0].data])
    return np.hstack([points, normals, uvs])[loops]


def corners_in_file(found):
    return np.hstack([found.positions, found.normals, found.uvs()])[found.triangles()]


def with_materials(owner, *names):
    for name in names:
        material = name and (bpy.data.materials.get(name) or bpy.data.materials.new(name))
        owner.data.materials.append(material)
    return owner


@pytest.mark.parametrize("shading", ["flat", "smooth", "by angle", "custom"])
def test_corners_are_blenders_own(scene, export, shading):
    owners = [primitive("cylinder"), primitive("monkey"), primitive("cone", vertices=50)]
    for owner in owners:
        owner.data.vertices[0].co.x += 0.3
        if shading != "flat":
            owner.data.shade_smooth()
        if shading == "by angle":
            owner.data.set_sharp_from_angle(angle=0.6)
        if shading == "custom":
            normals = np.random.default_rng(1).normal(size=(len(owner.data.loops), 3))
            owner.data.normals_split_custom_set(normals / np.linalg.norm(normals, axis=1)[:, None])
    file = export()
    for owner in owners:
        actual = corners_in_file(file.node(owner.name).mesh)
        np.testing.assert_allclose(actual, corners_in_blender(owner), atol=1e-6)


def test_corners_that_agree_share_a_vertex(scene, export):
    primitive("cube")
    primitive("grid", x_subdivisions=4, y_subdivisions=4)
    primitive("cone", vertices=50).data.vertices.add(3)
    file = export()
    cone = corners_in_blender(bpy.data.objects["Cone"]).reshape(-1, 8)
    assert [found.vertex_count for found in file.meshes] == [24, 25, len(np.unique(cone, axis=0))]


@pytest.mark.parametrize(("side", "size"), [(254, 2), (255, 4)])
def test_indices_are_16_bit_where_they_fit(scene, export, side, size):
    primitive("grid", x_subdivisions=side, y_subdivisions=side, calc_uvs=False)
    found = export().meshes[0]
    assert (found.index_size, found.indices.max()) == (size, (side + 1) ** 2 - 1)


def test_every_uv_set_is_kept_with_the_rendered_one_first(scene, export):
    data = primitive("plane").data
    second = data.uv_layers.new(name="Second")
    second.active_render = True
    for item in second.data:
        item.uv = (3, 0.25)
    found = export().meshes[0]
    assert [stream.name for stream in found.streams_of(Semantic.UV)] == ["Second", "UVMap"]
    assert found.uvs().tolist() == [[3, 0.75]] * 4


@pytest.mark.parametrize("subdivisions", [1, 8])
@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_painted_colours_can_be_recovered(scene, export, domain, subdivisions):
    data = primitive("grid", x_subdivisions=subdivisions, y_subdivisions=subdivisions).data
    for kind in ("BYTE_COLOR", "FLOAT_COLOR"):
        for item in data.color_attributes.new(kind, kind, domain).data:
            item.color = (0.25, 0.5, 0.75, 0.2)
    found = export().meshes[0]
    byte, exact = (found.stream(Semantic.COLOR, name) for name in ("BYTE_COLOR", "FLOAT_COLOR"))
    assert (byte.color_space, exact.color_space) == (ColorSpace.SRGB, ColorSpace.LINEAR)
    assert np.unique(byte.elements, axis=0).tolist() == [[137, 188, 225, 51]]
    assert np.unique(exact.elements, axis=0)[0] == pytest.approx([0.25, 0.5, 0.75, 0.2])


@pytest.mark.parametrize("domain", ["POINT", "FACE", "CORNER"])
@pytest.mark.parametrize("deformer", [None, "skin", "shape key", "shape key under a modifier"])
def test_attributes_that_a_material_reads_by_name_are_kept(scene, export, domain, deformer):
    owner = with_materials(solid(), "Mapped")
    if deformer == "skin":
        owner.modifiers.new("Armature", "ARMATURE").object = rig(
            {"Bone": ((0, 0, 0), (0, 0, 1), "")}
        )
        owner.vertex_groups.new(name="Bone").add([0, 1], 1, "REPLACE")
    elif deformer:
        owner.shape_key_add()
        owner.shape_key_add().data[0].co.z += 1
    if deformer == "shape key under a modifier":
        owner.modifiers.new("Array", "ARRAY")
    for item in owner.data.attributes.new("uv_map", "FLOAT_VECTOR", domain).data:
        item.vector = (0.5, 0.25, 9)
    for item in owner.data.attributes.new("glow", "FLOAT", domain).data:
        item.value = 0.75
    owner.data.materials[0].use_nodes = True
    tree = owner.data.materials[0].node_tree
    uv, glow, texture = (tree.nodes.new(f"ShaderNode{n}") for n in [*["Attribute"] * 2, "TexImage"])
    uv.attribute_name, glow.attribute_name = "uv_map", "glow"
    texture.image = bpy.data.images.new("Image", 4, 4, is_data=True)
    tree.links.new(uv.outputs["Vector"], texture.inputs["Vector"])
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Roughness"])
    tree.links.new(glow.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    found = export().meshes[0]
    assert np.unique(found.uvs("uv_map"), axis=0).tolist() == [[0.5, 0.75]]
    assert np.unique(found.colors("glow"), axis=0).tolist() == [[0.75, 0.75, 0.75, 1]]
    assert export.report.warnings == []


def test_there_is_one_submesh_for_each_material_that_faces_use(scene, export):
    owner = with_materials(solid(), "Red", "Unused", None, "Red", "Blue")
    for face, slot in zip(owner.data.polygons, (3, 2, 0, 9), strict=True):
        face.material_index = slot
    file = export()
    node = file.node("Solid")
    assert [material.name for material in node.materials] == ["Red", "", "Blue"]
    assert [submesh.index_count for submesh in node.mesh.submeshes] == [6, 3, 3]
    assert "Unused" not in [material.name for material in file.materials]
    assert_as_rendered(file)


def test_a_face_past_the_materials_of_scattered_geometry_has_the_one_that_renders(scene, export):
    leaf = with_materials(solid("Leaf", hide_render=True), "Green")
    leaf.data.polygons[0].material_index = 1
    scatter(with_materials(solid(), "Red", "Blue"), leaf, as_instance=False)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    slots = [[slot.material for slot in found.object.material_slots] for found in instances]
    rendered = [material.name if material else "" for material in slots[-1]]
    assert [material.name for material in export().scatters[0].materials] == rendered


def test_objects_with_their_own_materials_share_a_mesh(scene, export):
    first = with_materials(solid(), "Red", "Red")
    first.data.polygons[0].material_index = 1
    slot = add("Second", first.data).material_slots[1]
    slot.link, slot.material = "OBJECT", bpy.data.materials.new("Gold")
    file = export()
    assert len(file.meshes) == 1
    assert [[material.name for material in node.materials] for node in file.nodes] == [
        ["Red", "Red"],
        ["Red", "Gold"],
    ]


def test_equal_modifiers_on_one_mesh_share_the_result(scene, export):
    data = mesh()
    for number, count in enumerate((2, 2, 3)):
        add(f"Row {number}", data).modifiers.new("Array", "ARRAY").count = count
    file = export()
    assert [node.mesh.index for node in file.nodes] == [0, 0, 1]
    assert_as_rendered(file)


def test_curves_text_surfaces_and_metaballs_become_meshes(scene, export):
    bpy.ops.curve.primitive_bezier_curve_add()
    bpy.context.object.data.bevel_depth = 0.1
    bpy.ops.object.text_add(location=(0, 3, 0))
    bpy.context.object.data.body = "L7"
    bpy.ops.curve.primitive_bezier_circle_add(location=(0, 6, 0))
    geometry_nodes(bpy.context.object, ("GeometryNodeFillCurve", {}))
    bpy.ops.surface.primitive_nurbs_surface_surface_add(location=(4, 0, 0))
    for x in (8, 9, 10):
        bpy.ops.object.metaball_add(location=(x, 0, 0), radius=1)
        bpy.context.object.data.render_resolution = bpy.context.object.data.resolution
    bpy.context.object.hide_render = True
    file = export()
    assert_as_rendered(file)
    assert (len(file.scatters), export.report.warnings) == (0, [])


def test_modifiers_apply_at_viewport_settings_whatever_simplify_says(scene, export):
    modifier = primitive("cube").modifiers.new("Subdivision", "SUBSURF")
    modifier.levels, modifier.render_levels = 2, 3
    scene.render.use_simplify, scene.render.simplify_subdivision = True, 0
    assert len(export().world_triangles()) == 12 * 4**2
    assert scene.render.use_simplify


@pytest.mark.parametrize("modified", [False, True])
def test_edits_in_edit_mode_are_exported(scene, export, modified):
    import bmesh  # The wheel provides it only once bpy is imported.

    cube = primitive("cube")
    if modified:
        cube.modifiers.new("Array", "ARRAY").show_in_editmode = False
    bpy.ops.object.mode_set(mode="EDIT")
    edited = bmesh.from_edit_mesh(cube.data)
    next(iter(edited.verts)).co.z = -7
    bmesh.update_edit_mesh(cube.data)
    triangles = export().world_triangles()
    assert (len(triangles), triangles[..., 1].min()) == (24 if modified else 12, -7)
    assert cube.mode == "EDIT"
    assert modified or edited.is_valid


def test_an_empty_mesh_is_a_node_without_one(scene, export):
    add("Empty", mesh([], []))
    assert export().node("Empty").mesh is None
    assert export.report.warnings == []


def test_vertices_that_are_not_numbers_are_named_and_spoil_nothing_else(scene, export):
    solid("Sound")
    solid("Broken").data.vertices[1].co = (math.nan, math.inf, 0)
    file = export(tangents="always")
    assert all(
        np.isfinite(stream.values).all() for found in file.meshes for stream in found.streams
    )
    assert codes(export.report) == [("invalid_number", "Broken")]


def test_a_normal_that_cancels_out_takes_a_triangles_own(scene, export):
    data = add("Sheet", mesh([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [(0, 1, 2), (2, 1, 0)])).data
    data.shade_smooth()
    data.normals_split_custom_set_from_vertices([(0, 0, 0)] * 3)
    normals = export().meshes[0].normals
    np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-6)


def test_what_is_not_triangles_gets_one_warning_each(scene, export):
    add("Smoke", bpy.data.volumes.new("Smoke"))
    add("Unrendered smoke", bpy.data.volumes.new("Smoke"), hide_render=True)
    solid("Hairy").modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
    export()
    names = ["Hairy", "Smoke"]
    assert sorted(codes(export.report)) == [("unsupported_geometry", name) for name in names]


@pytest.mark.parametrize(
    ("gap", "tangents", "vertices"), [(1e-7, "never", 4), (1e-7, "always", 6), (3e-6, "never", 5)]
)
def test_corners_that_differ_only_by_rounding_share_a_vertex(
    scene, export, gap, tangents, vertices
):
    square = mesh([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [(0, 1, 2), (0, 2, 3)])
    for corner, loop in zip(square.uv_layers.new().data, square.loops, strict=True):
        corner.uv = square.vertices[loop.vertex_index].co.xy
    square.uv_layers[0].data[0].uv.x = gap
    add("Square", square)
    assert export(tangents=tangents).meshes[0].vertex_count == vertices


@pytest.mark.parametrize(("kind", "grey"), [("INT", 1), ("BOOLEAN", 1), (None, 0)])
def test_a_colour_that_a_material_reads_is_always_there(scene, export, kind, grey):
    owner = with_materials(solid(), "Painted")
    if kind:
        owner.data.attributes.new("paint", kind, "POINT").data.foreach_set("value", [1] * 4)
    owner.data.materials[0].use_nodes = True
    tree = owner.data.materials[0].node_tree
    paint = tree.nodes.new("ShaderNodeAttribute")
    paint.attribute_name = "paint"
    tree.links.new(paint.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    assert export().meshes[0].colors("paint").tolist() == [[grey, grey, grey, 1]] * 12
    assert codes(export.report) == ([] if kind else [("missing_color", "Solid")])


def test_points_beside_the_mesh_of_a_text_are_kept(scene, export):
    text = add("Text", bpy.data.curves.new("Text", "FONT"))
    join(text, "GeometryNodePoints", "GeometryNodeMeshCube")
    node = export().node("Text")
    data = text.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    assert (len(node.mesh.triangles()), len(node.points)) == (len(data.loop_triangles), 1)


def test_hair_beside_a_mesh_is_kept(scene, export):
    hair = add("Hair", bpy.data.hair_curves.new("Hair"))
    hair.data.add_curves([3])
    join(hair, "GeometryNodeMeshCube")
    file = export()
    assert (len(file.world_triangles()), len(file.node("Hair").curves)) == (12, 1)

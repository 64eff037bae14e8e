import bpy
import numpy as np
import pytest

from southpaw.paw.enums import Semantic
from support.scenes import add, codes, left_handed, mesh, primitive


def mikktspace(owner):
    """Blender's own, on a mesh of the exported triangles with the original normals."""
    source = owner.data
    loops = [loop for triangle in source.loop_triangles for loop in triangle.loops]
    # A vertex for each normal, or rounding in custom normals would part corners that agree.
    corners = [(source.loops[n].vertex_index, *source.corner_normals[n].vector) for n in loops]
    vertices, faces = np.unique(corners, axis=0, return_inverse=True)
    points = [source.vertices[int(index)].co for index in vertices[:, 0]]
    triangulated = mesh(points, faces.reshape(-1, 3).tolist())
    triangulated.shade_smooth()
    triangulated.normals_split_custom_set_from_vertices(vertices[:, 1:].tolist())
    for item, loop in zip(triangulated.uv_layers.new().data, loops, strict=True):
        item.uv = source.uv_layers[0].data[loop].uv
    triangulated.calc_tangents()
    tangents = left_handed([loop.tangent for loop in triangulated.loops])
    signs = [[-loop.bitangent_sign] for loop in triangulated.loops]
    return np.hstack([tangents, signs]).reshape(-1, 3, 4)[:, ::-1]


def normal_mapped(owner, uv_map=""):
    material = bpy.data.materials.new("Bumpy")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    texture, normal = nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeNormalMap")
    texture.image, normal.uv_map = bpy.data.images.new("Normals", 4, 4, is_data=True), uv_map
    links.new(texture.outputs["Color"], normal.inputs["Color"])
    links.new(normal.outputs["Normal"], nodes["Principled BSDF"].inputs["Normal"])
    owner.data.materials.append(material)
    return owner


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("uvs", ["unwrapped", "mirrored", "one square a face"])
def test_tangents_are_mikktspace(scene, export, smooth, uvs):
    owners = [
        primitive("cylinder"),
        primitive("monkey"),
        primitive("torus"),
        primitive("uv_sphere"),
    ]
    for owner in owners:
        owner.data.vertices[0].co.x += 0.03
        if smooth:
            owner.data.shade_smooth()
        corners = owner.data.uv_layers[0].data
        for face in owner.data.polygons:
            for number, loop in enumerate(face.loop_indices):
                if uvs == "mirrored":
                    corners[loop].uv.x = abs(corners[loop].uv.x - 0.5)
                elif uvs == "one square a face":
                    angle = 2 * np.pi * (number + face.index % 3) / face.loop_total
                    corners[loop].uv = np.round([np.cos(angle), np.sin(angle)], 3)
    file = export(tangents="always")
    for owner in owners:
        found = file.node(owner.name).mesh
        edges = np.diff(found.uvs()[found.triangles()], axis=1)
        has_area = np.abs(np.linalg.det(edges)) > 1e-7
        actual, expected = found.tangents()[found.triangles()], mikktspace(owner)
        np.testing.assert_allclose(actual[has_area], expected[has_area], atol=5e-3)


def test_separate_vertices_with_equal_values_are_smoothed_as_one(scene, export):
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0), (1, 0, 0), (1, 1, 0)]
    owner = add("Soup", mesh(points, [(0, 1, 2), (3, 4, 5)]))
    for item, point in zip(owner.data.uv_layers.new().data, points, strict=True):
        item.uv = (3, 1) if point == (1, 1, 0) else point[:2]
    found = export(tangents="always").meshes[0]
    np.testing.assert_allclose(found.tangents()[found.triangles()], mikktspace(owner), atol=1e-3)


def test_degenerate_faces_get_unit_tangents_at_right_angles_to_their_normals(scene, export):
    owner = primitive("monkey")
    first, second = owner.data.polygons[0].vertices[:2]
    owner.data.vertices[first].co = owner.data.vertices[second].co
    for loop in owner.data.polygons[9].loop_indices:
        owner.data.uv_layers[0].data[loop].uv = (0.5, 0.5)
    add("No UVs", mesh())
    for found in export(tangents="always").meshes:
        tangents = found.tangents()
        np.testing.assert_allclose(np.linalg.norm(tangents[:, :3], axis=1), 1, atol=1e-6)
        np.testing.assert_allclose((tangents[:, :3] * found.normals).sum(axis=1), 0, atol=1e-5)
        assert set(tangents[:, 3]) <= {-1, 1}


@pytest.mark.parametrize("forward", ["+y", "-y"])
def test_the_bitangent_points_up_the_image_on_mirrored_uvs_too(scene, export, forward):
    primitive("plane")
    for item in primitive("plane").data.uv_layers[0].data:
        item.uv.x *= -1
    for found in export(tangents="always", forward=forward).meshes:
        tangents = found.tangents()
        bitangents = np.cross(found.normals, tangents[:, :3]) * tangents[:, 3:]
        np.testing.assert_allclose(bitangents, left_handed([(0, 1, 0)] * 4, forward), atol=1e-6)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("auto", [[], ["Detail"]]), ("always", [["UVMap"], ["UVMap", "Detail"]]), ("never", [[], []])],
)
def test_tangents_go_where_a_normal_map_needs_them(scene, export, mode, expected):
    primitive("plane")
    normal_mapped(primitive("cube"), "Detail").data.uv_layers.new(name="Detail")
    meshes = export(tangents=mode).meshes
    assert [
        [s.name for s in m.streams if s.semantic == Semantic.TANGENT] for m in meshes
    ] == expected


def test_a_textured_mesh_without_uvs_is_named(scene, export):
    normal_mapped(add("Bare", mesh()))
    export()
    assert codes(export.report) == [("missing_uv", "Bare")]


def test_a_large_mesh_gives_the_same_bits_every_time(scene, export):
    primitive("uv_sphere", segments=200, ring_count=100).data.shade_smooth()
    first, second = (export(tangents="always").meshes[0].tangents() for _ in range(2))
    assert first.tobytes() == second.tobytes()


def test_tangents_do_not_depend_on_how_the_work_is_divided(scene, export, monkeypatch):
    for item in primitive("monkey").data.uv_layers[0].data:
        item.uv.x = abs(item.uv.x - 0.5)
    bpy.context.object.data.shade_smooth()
    alone = export(tangents="always").meshes[0]
    add("Twin", bpy.context.object.data.copy())
    monkeypatch.setattr("southpaw.cook.meshes.tangents._BUCKET_CORNERS", 100)
    for found in export(tangents="always").meshes:
        np.testing.assert_equal(
            found.tangents()[found.triangles()], alone.tangents()[alone.triangles()]
        )

"""Levels of detail that an artist made."""

import bpy
import numpy as np
import pytest

from southpaw.report import Code
from support.geometry import (
    blender_triangles,
    distance,
    drawn_triangles,
    face_normals,
    need_meshoptimizer,
    paint,
    rig,
    shape_key,
    skin,
    sphere,
)

pytestmark = pytest.mark.extras


@pytest.fixture
def rocks(scene):
    need_meshoptimizer()
    return [sphere(f"Rock_LOD{level}", segments) for level, segments in enumerate((24, 12, 6))]


def assert_levels_lie_as_in_blender(draw, nodes):
    for lod, node in enumerate(nodes):
        expected = blender_triangles(node)
        assert len(drawn_triangles(draw, lod)) == len(expected)
        assert distance(drawn_triangles(draw, lod), expected) < 1e-4


def unmatched(export):
    return [
        warning.subject for warning in export.report.warnings if warning.code == Code.UNMATCHED_LOD
    ]


def test_named_objects_become_the_levels_of_one_mesh(rocks, export):
    assert len(export().draws()) == 3
    file = export(lods=1)
    [draw], [mesh] = file.draws(), file.meshes
    assert [node.name for node in file.nodes] == [rock.name for rock in rocks]
    assert draw.node.name == "Rock_LOD0"
    assert_levels_lie_as_in_blender(draw, rocks)
    expected = [distance(blender_triangles(rocks[0]), blender_triangles(r)) for r in rocks[1:]]
    assert [lod.error for lod in mesh.lods] == pytest.approx(expected, rel=1e-3)


def test_a_level_keeps_its_own_transform_even_a_mirrored_one(rocks, export):
    rocks[0].location, rocks[0].rotation_euler, rocks[0].scale = (0.3, 0, 0), (1, 2, 3), (2, 1, 1)
    rocks[1].scale, rocks[2].parent, rocks[2].location = (-1, 1.2, 1), rocks[1], (0, 0.1, 0)
    [draw] = export(lods=1, tangents="always", optimize=True).draws()
    assert_levels_lie_as_in_blender(draw, rocks)
    mesh = draw.mesh
    for lod in range(3):
        triangles, indices = drawn_triangles(draw, lod), mesh.triangles(lod=lod)
        facing = face_normals(triangles)
        assert (np.sum(facing * (triangles[:, 0] - triangles.mean(axis=(0, 1))), 1) > 0).all()
        assert (np.sum(facing * draw.normals()[0][indices[:, 0]], axis=1) > 0.7).all()
    tangents = mesh.tangents()
    assert np.abs(np.sum(tangents[:, :3] * mesh.normals, axis=1)).max() < 1e-4
    signs = [tangents[mesh.triangles(lod=lod), 3].mean() for lod in range(2)]
    assert signs[0] == -signs[1] != 0


def test_levels_laid_out_side_by_side_are_brought_together(rocks, export):
    rocks[1].location.x, rocks[2].location.x = 3, 6
    [draw] = export(lods=1).draws()
    rocks[1].location.x = rocks[2].location.x = 0
    assert_levels_lie_as_in_blender(draw, rocks)


def test_each_level_keeps_its_materials(rocks, export):
    paint(rocks[0], ["Stone", "Moss"], lambda at: at.z > 0)
    paint(rocks[1], ["Moss", "Stone"], lambda at: at.z < 0)
    paint(rocks[2], ["Baked"])
    [draw] = export(lods=1, optimize=True, compact=True).draws()
    assert [material.name for material in draw.materials] == ["Stone", "Moss", "Baked"]
    counts = [[len(draw.mesh.triangles(slot, lod)) for slot in range(3)] for lod in range(3)]
    assert counts == [[264, 264, 0], [60, 60, 0], [0, 0, 24]]
    assert draw.mesh.positions[draw.mesh.triangles(1, 1), 1].min() > -1e-3


def test_levels_with_unlike_attributes_keep_their_values(rocks, export):
    rocks[1].data.uv_layers[0].name = "Other"
    rocks[2].data.uv_layers.remove(rocks[2].data.uv_layers[0])
    for rock, kind in zip(rocks, ("FLOAT_COLOR", "BYTE_COLOR"), strict=False):
        for item in rock.data.color_attributes.new("Tint", kind, "POINT").data:
            item.color = (0.25, 0.5, 0.75, 1)
    alone, [mesh] = export().mesh("Rock_LOD1"), export(lods=1).meshes
    for name in ("", "Other"):
        assert np.array_equal(mesh.uvs(name)[mesh.triangles(lod=1)], alone.uvs()[alone.triangles()])
    for lod, color in enumerate([(0.25, 0.5, 0.75, 1)] * 2 + [(1, 1, 1, 1)]):
        assert np.abs(mesh.colors()[mesh.triangles(lod=lod)] - color).max() < 0.005


def test_each_level_follows_its_own_bones(rocks, export):
    armature = rig(7)
    rocks[1].location, rocks[1].rotation_euler = (0.1, 0, 0), (0, 1, 0)
    skin(rocks[0], armature, lambda at: {1: 1, 2: abs(at.x)})
    skin(rocks[1], armature, lambda at: {2: 1, 3: abs(at.y)})
    skin(rocks[2], armature, lambda at: dict.fromkeys(range(6), 0.5))
    [draw] = export(lods=1).draws()
    assert_levels_lie_as_in_blender(draw, rocks)


def test_morphs_of_one_name_move_together_and_others_keep_their_clips(rocks, export, scene):
    rocks[1].rotation_euler = (1, 0, 0)
    keys = [shape_key(rock, "Tall", lambda at: (0, 0, at.z)) for rock in rocks[:2]]
    keys.append(shape_key(rocks[2], "Wide", lambda at: (at.x, 0, 0)))
    for frame, value in ((1, 0.25), (11, 1)):
        for key in keys:
            key.value = value
            key.keyframe_insert("value", frame=frame)
    scene.frame_end = 11
    scene.frame_set(1)
    file = export(lods=1, clips="scene")
    assert [morph.name for morph in file.meshes[0].morphs] == ["Tall", "Wide"]
    assert_levels_lie_as_in_blender(file.draws()[0], rocks)
    scene.frame_set(11)
    assert_levels_lie_as_in_blender(file.draws(file.pose(file.clips[0], 10 / 24))[0], rocks)


def test_copies_of_a_prefab_share_one_mesh(rocks, export, scene):
    prefab = bpy.data.collections.new("Prefab")
    rocks[1].location.x = 0.1
    for rock in rocks:
        prefab.objects.link(rock)
    for index in range(3):
        copy = bpy.data.objects.new(f"Copy{index}", None)
        copy.instance_type, copy.instance_collection = "COLLECTION", prefab
        copy.location, copy.rotation_euler = (37.1 * index, 5, 0), (index, 1, 0)
        scene.collection.objects.link(copy)
    file = export(lods=1)
    assert (len(file.draws()), len(file.meshes), len(file.meshes[0].lods)) == (4, 1, 2)


def test_duplicates_form_a_family_of_their_own(rocks, export):
    copies = [sphere(f"Rock_LOD{level}.001", 16 >> level, location=(9, 0, 0)) for level in (0, 1)]
    draws = {draw.node.name: draw for draw in export(lods=1).draws()}
    assert list(draws) == ["Rock_LOD0", "Rock_LOD0.001"]
    assert_levels_lie_as_in_blender(draws["Rock_LOD0.001"], copies)


def test_levels_without_a_first_are_drawn_and_named_in_a_warning(rocks, export):
    rocks[0].name = "Boulder_LOD0"
    file = export(lods=1)
    assert len(file.draws()) == 3
    assert len(file.node("Boulder_LOD0").mesh.lods) == 1
    assert unmatched(export) == ["Rock_LOD1", "Rock_LOD2"]


@pytest.mark.parametrize("fault", ["skinned", "flat", "apart"])
def test_a_level_that_cannot_fit_stays_an_object(rocks, export, fault):
    if fault == "skinned":
        skin(rocks[1], rig(2), lambda at: {1: 1})
    elif fault == "flat":
        rocks[1].scale.z = 0
    else:
        for vertex in rocks[1].data.vertices:
            vertex.co.x += 5
    draws = export(lods=1).draws()
    assert [draw.node.name for draw in draws] == ["Rock_LOD0", "Rock_LOD1"]
    assert_levels_lie_as_in_blender(draws[0], rocks[::2])
    assert unmatched(export) == ["Rock_LOD1"]


def test_a_scatter_of_the_first_level_gets_all_levels(rocks, export):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    source, result = map(tree.nodes.new, ("GeometryNodeObjectInfo", "NodeGroupOutput"))
    source.inputs["Object"].default_value, source.inputs["As Instance"].default_value = rocks[0], 1
    tree.links.new(source.outputs["Geometry"], result.inputs[0])
    sphere("Field").modifiers.new("Scatter", "NODES").node_group = tree
    file = export(lods=1)
    assert len(file.meshes) == 1
    assert_levels_lie_as_in_blender(next(draw for draw in file.draws() if draw.scatter), rocks)

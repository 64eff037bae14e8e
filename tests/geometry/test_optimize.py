import sys
from collections import deque

import bmesh
import bpy
import numpy as np
import pytest

import southpaw
from southpaw.cook.meshes import meshoptimizer
from support.geometry import need_meshoptimizer, paint, rig, shape_key, skin, sphere
from support.project import need_module


def miss_ratio(triangles):
    """Vertices shaded for each triangle, with a first-in first-out cache of 16."""
    cache, misses = deque(maxlen=16), 0
    for index in triangles.ravel().tolist():
        if index not in cache:
            cache.append(index)
            misses += 1
    return misses / len(triangles)


def corners(file, submesh):
    """All that the submesh's corners hold when posed, a row for each triangle, sorted."""
    [draw] = file.draws()
    values = np.hstack([draw.positions()[0], *(stream.values for stream in draw.mesh.streams)])
    return sorted(values[draw.mesh.triangles(submesh)].tolist())


@pytest.mark.extras
@pytest.mark.parametrize("materials", [1, 12])
def test_the_cache_misses_no_more_than_with_meshoptimizer_alone(scene, export, materials):
    library = need_module("almeshopt")
    ball = sphere(segments=96)
    paint(ball, map(str, range(materials)), lambda at: int((at.z + 1) / 2 * materials))
    edited = bmesh.new()
    edited.from_mesh(ball.data)
    edited.faces.sort(key=lambda face: face.index * 2003 % len(edited.faces))
    edited.to_mesh(ball.data)
    plain, optimized = export().meshes[0], export(optimize=True).meshes[0]
    assert miss_ratio(plain.triangles()) > 1.5
    for submesh in range(materials):
        indices = plain.triangles(submesh).astype(np.uint32).ravel()
        best = library.optimize_vertex_cache(indices, plain.vertex_count).reshape(-1, 3)
        assert miss_ratio(optimized.triangles(submesh)) <= 1.02 * miss_ratio(best)


@pytest.mark.extras
def test_vertices_come_in_order_of_first_use(scene, export):
    need_meshoptimizer()
    paint(sphere(), "AB", lambda at: at.x > 0)
    mesh = export(optimize=True, lods=2).meshes[0]
    vertices, first_uses = np.unique(mesh.indices, return_index=True)
    assert len(vertices) == mesh.vertex_count
    assert (np.diff(first_uses) > 0).all()


@pytest.mark.extras
def test_every_triangle_keeps_its_material_skin_and_morphs(scene, export):
    need_meshoptimizer()
    ball = sphere(segments=16)
    paint(ball, "ABC", lambda at: (at.x > 0) + (at.z > 0.9))
    shape_key(ball, "Nose", lambda at: (0, 0, max(at.y, 0)))
    skin(ball, rig(2), lambda at: {0: 1, 1: abs(at.x)})
    plain, optimized = export(tangents="always"), export(tangents="always", optimize=True)
    assert not np.array_equal(plain.meshes[0].indices, optimized.meshes[0].indices)
    for submesh in range(3):
        assert corners(optimized, submesh) == corners(plain, submesh)


@pytest.mark.extras
def test_cooking_large_and_small_meshes_gives_the_same_bytes_each_time(scene, export):
    need_meshoptimizer()
    for index, segments in enumerate((96, 8, 100, 12)):
        sphere(f"Ball{index}", segments)
    files = []
    for _ in range(2):
        file = export(optimize=True, compact=True, lods=1)
        files.append(export.report.path.read_bytes())
    assert files[0] == files[1]
    assert [len(node.mesh.triangles()) for node in file.nodes] == [9024, 48, 9800, 120]


@pytest.mark.extras
def test_scenes_without_faces_cook(scene, export):
    need_meshoptimizer()
    assert not export(optimize=True, compact=True, lods=2).meshes
    bpy.ops.mesh.primitive_circle_add()
    assert len(export(optimize=True, compact=True, lods=2).world_triangles()) == 0


@pytest.mark.parametrize("option", [{"optimize": True}, {"lods": 2}])
def test_an_option_without_its_library_says_what_to_install(scene, tmp_path, monkeypatch, option):
    monkeypatch.setitem(sys.modules, "almeshopt", None)
    monkeypatch.setattr(meshoptimizer, "_IN_BLENDER", ())
    sphere()
    with pytest.raises(southpaw.Error, match=f"{next(iter(option))} needs .*pip install"):
        southpaw.export(tmp_path / "scene.paw", **option)
    assert not list(tmp_path.iterdir())

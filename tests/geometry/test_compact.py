import sys

import bpy
import numpy as np
import pytest

from southpaw.cook.meshes.compact import compacted
from southpaw.paw.enums import Format, Semantic
from southpaw.paw.model import Mesh, Stream
from support.geometry import blender_triangles, grid, rig, skin, sphere


def vertex_bytes(mesh):
    return sum(stream.elements.nbytes for stream in mesh.streams)


def assert_within_stated_errors(compact, exact):
    for coded, original in zip(compact.streams, exact.streams, strict=True):
        assert np.abs(coded.values - original.values.astype(float)).max() <= coded.error


def test_every_stream_is_within_its_error_at_half_the_bytes(scene, export):
    ball = sphere(radius=3.7)
    random = np.random.default_rng(1)
    colors = ball.data.color_attributes.new("Tint", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", random.uniform(0, 4, 4 * len(colors.data)))
    skin(ball, rig(7), lambda point: dict(enumerate(random.uniform(0.01, 1, 7))))
    exact = export(tangents="always").meshes[0]
    compact = export(tangents="always", compact=True).meshes[0]
    assert {stream.semantic for stream in compact.streams} == set(Semantic)
    assert vertex_bytes(compact) <= vertex_bytes(exact) / 2
    assert_within_stated_errors(compact, exact)
    assert compact.streams[0].error < 7.4 / 64000
    assert (compact.tangents()[:, 3].round(5) == exact.tangents()[:, 3]).all()
    codes = np.hstack([s.elements for s in compact.streams if s.semantic == Semantic.WEIGHTS])
    assert (codes.sum(axis=1) == 255).all()
    assert (np.diff(codes.astype(int)) <= 0).all()


def test_a_plain_mesh_halves_without_any_package(scene, export, monkeypatch):
    monkeypatch.setitem(sys.modules, "almeshopt", None)
    sphere()
    assert vertex_bytes(export(compact=True).meshes[0]) * 2 == vertex_bytes(export().meshes[0])


def test_normals_in_any_direction_are_within_the_bound():
    normals = np.random.default_rng(2).normal(size=(200_000, 3)).astype(np.float32)
    normals[:6] = np.concatenate([np.identity(3), -np.identity(3)])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    streams = [Stream(kind, Format.FLOAT32X3, normals) for kind in list(Semantic)[:2]]
    coded = compacted(Mesh("", streams, [], np.zeros((2, 3))), 1).streams[1]
    x, y = (coded.data / 65535 * coded.scale[:2] + coded.offset[:2]).T
    z = 1 - abs(x) - abs(y)
    x, y = np.where(z < 0, [np.copysign(1 - abs(y), x), np.copysign(1 - abs(x), y)], [x, y])
    decoded = np.stack([x, y, z] / np.sqrt(x * x + y * y + z * z), axis=1)
    assert coded.error / 2 < np.abs(decoded - normals).max() <= coded.error
    assert np.allclose(decoded[:6], normals[:6], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("tiles", "shift", "format"),
    [(20, -7.3, Format.UNORM16X2), (1, 500, Format.UNORM16X2), (3000, 0, Format.FLOAT32X2)],
)
def test_tiling_uvs_stay_within_a_quarter_texel(scene, export, tiles, shift, format):
    for corner in sphere().data.uv_layers[0].uv:
        corner.vector = np.multiply(corner.vector, tiles) + shift
    exact, compact = export().meshes[0], export(compact=True).meshes[0]
    assert compact.stream(Semantic.UV).format == format
    assert np.abs(compact.uvs() - exact.uvs()).max() <= 0.25 / 1000
    assert_within_stated_errors(compact, exact)


@pytest.mark.parametrize(
    ("radius", "scale", "format"),
    [
        (50, 1, Format.UNORM16X4),
        (4000, 1, Format.FLOAT32X3),
        (1, 1000, Format.FLOAT32X3),
        (4000, 0.001, Format.UNORM16X4),
        (1e-4, 1, Format.UNORM16X4),
    ],
)
def test_no_coordinate_moves_a_millimetre_in_the_world(scene, export, radius, scale, format):
    ball = sphere(radius=radius)
    ball.scale = (scale,) * 3
    file = export(compact=True)
    assert file.meshes[0].streams[0].format == format
    assert np.abs(file.world_triangles()[:, ::-1] - blender_triangles(ball)).max() < 1e-3


def test_the_largest_instance_decides_whether_positions_are_quantised(scene, export):
    sphere().parent = carrier = grid(size=2000, cuts=1)
    carrier.instance_type, carrier.use_instance_faces_scale = "FACES", True
    assert export(compact=True).mesh("Ball").streams[0].format == Format.FLOAT32X3


def test_an_engine_in_centimetres_gets_the_same_streams(scene, export):
    sphere(radius=20)
    assert export(compact=True, scale=100).meshes[0].streams[0].format == Format.UNORM16X4


def test_neighbouring_tiles_of_one_size_meet_exactly(scene, export):
    for name, shift in (("West", -1.55), ("East", 1.55)):
        for vertex in grid(name, size=3.1).data.vertices:
            x, y = round(vertex.co.x + shift, 4), round(vertex.co.y, 4)
            vertex.co = (x + 0.123, y, np.sin(3 * y) * np.exp(x / 9))
    file = export(compact=True)
    edges = [file.mesh(name).positions for name in ("West", "East")]
    west, east = (np.unique(edge[abs(edge[:, 0] - 0.123) < 0.01], axis=0) for edge in edges)
    assert len(west) == 21
    assert np.abs(west - east).max() < 1e-6


def test_round_numbers_stay_exact_and_inside_the_bounds(scene, export):
    bpy.ops.mesh.primitive_cube_add(size=3)
    sphere(radius=0.7311)
    file = export(compact=True)
    assert np.abs(np.abs(file.mesh("Cube").positions) - 1.5).max() < 1e-6
    positions = file.mesh("Ball").positions
    ends = [positions.min(axis=0), positions.max(axis=0)]
    assert np.abs(file.mesh("Ball").bounds - ends).max() < 1e-6


@pytest.mark.parametrize("place", [0, 0.3, 1e5])
def test_a_mesh_that_is_one_point_survives(scene, export, place):
    for vertex in grid(cuts=1).data.vertices:
        vertex.co = (place,) * 3
    compact = export(compact=True).meshes[0]
    assert np.abs(compact.positions - np.float32(place)).max() <= compact.streams[0].error < 1e-3

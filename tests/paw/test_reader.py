"""What southpaw.load gives, from the kept version 1 file, a fresh one and one that has grown."""

import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import southpaw
from southpaw.paw import enums, model, schema
from southpaw.space.targets import TARGETS
from support import damage
from support.format import PROPERTIES, QUAD, document, encoded, every_table, matrix, quad

SOUND = damage.FIXTURE.read_bytes()
FILES = {
    "version 1": lambda: SOUND,
    "fresh": lambda: encoded(every_table()),
    "unknown table and longer records": lambda: damage.extended(SOUND),
    "bytes after the end": lambda: SOUND + b"more",
}


@pytest.fixture(scope="module", params=FILES)
def paw(request):
    return southpaw.load(FILES[request.param]())


def test_the_file_uses_every_table(paw):
    assert [name for name in schema.FIRST_TABLES if not len(paw.tables[name])] == []


def test_nodes_have_their_matrices_flags_and_links(paw):
    crate, lid = paw.node("Crate"), paw.node("Lid/left")
    assert crate.world.dtype == np.float32
    expected = [[0, 2, 0, 0], [-3, 0, 0, 0], [0, 0, 4, 0], [1, 2, 3, 1]]
    assert_allclose(crate.world, expected, atol=1e-6)
    assert_allclose(lid.local @ crate.world, lid.world, atol=1e-6)
    assert (lid.mirrored, lid.sheared, lid.hidden, crate.mirrored) == (True, True, False, False)
    assert (lid.parent, crate.parent, crate.children) == (crate, None, [lid, paw.node("Ghost")])
    assert [collection.name for collection in crate.collections] == ["Props", "Wooden"]
    assert paw.collection("Wooden").parent == paw.collection("Props")
    assert paw.node("Lamp").light.kind is enums.LightKind.SPOT
    assert [len(scatter.instances) for scatter in paw.node("Field").scatters] == [2, 1, 1]


def test_properties_keep_their_types_on_every_owner(paw):
    assert repr(paw.node("Crate").properties) == repr(PROPERTIES)
    assert paw.properties == {"gravity": 9.81}
    assert paw.mesh("Crate").properties == {"kind": "wood"}
    assert paw.material("Wood").properties == {"a": 1}
    assert paw.light("Bulb").properties == {"on": True}
    assert paw.collection("Wooden").properties == {"layer": 2}


def test_streams_are_found_by_semantic_and_name(paw):
    mesh = paw.mesh("Crate")
    assert_array_equal(mesh.positions, QUAD)
    assert_array_equal(mesh.uvs(), QUAD[:, :2])
    assert_array_equal(mesh.uvs("Lightmap"), QUAD[:, :2] * 2)
    assert_allclose(mesh.colors("Paint"), [[1, 0.2, 0, 1]] * 4)
    assert (mesh.uvs("Other"), mesh.joints) == (None, None)
    assert paw.mesh("Body").joints[1].tolist() == [1, 0, 0, 0, 1, 0, 0, 0]


def test_triangles_come_by_submesh_and_level(paw):
    mesh = paw.mesh("Crate")
    assert mesh.triangles().tolist() == [[0, 1, 2], [0, 2, 3]]
    assert mesh.triangles(1).tolist() == [[0, 2, 3]]
    assert mesh.triangles(lod=1).tolist() == [[0, 1, 2]]
    assert mesh.triangles(1, lod=1).tolist() == []


def test_a_part_that_a_mesh_cannot_have_is_an_error(paw):
    mesh = paw.mesh("Crate")
    with pytest.raises(southpaw.UsageError, match="Crate has no submesh 2"):
        mesh.triangles(2)
    with pytest.raises(southpaw.UsageError, match="Crate has no level of detail 2"):
        mesh.triangles(lod=2)
    with pytest.raises(southpaw.UsageError, match="Semantic, not 'uv'"):
        mesh.stream("uv")


def test_compact_streams_are_decoded(paw):
    mesh = paw.mesh("Pebble")
    assert_allclose(mesh.positions, QUAD * (2, 3, 1) + (-1, 0, 5))
    assert_allclose(mesh.uvs(), QUAD[:, :2] * 4)
    half = 0.5**0.5
    assert_allclose(mesh.normals, [[0, 0, 1], [0, 0, -1], [1, 0, 0], [-half, 0, -half]], atol=1e-4)
    assert_allclose(mesh.tangents(), [[1, 0, 0, -1]] * 4, atol=1 / 250)


def test_materials_lead_to_textures_images_and_levels(paw):
    maps = paw.material("Wood").maps
    assert list(maps) == ["base_color", "roughness"]
    assert (maps["base_color"].uv_set, maps["base_color"].wrap) == ("Map", enums.Wrap.MIRROR)
    image = maps["roughness"].image
    assert image.read() == bytes(range(32))
    assert [(level.offset, level.size, level.row_pitch) for level in image.levels] == [
        (8, 16, 16),
        (24, 8, 8),
    ]
    assert paw.environment == paw.image("Wood")


def test_a_material_says_how_it_reflects(paw):
    assert [(material.ior, material.specular) for material in paw.materials] == [
        (1.5, 1),
        (1.25, 0.5),
    ]


def test_targets_are_those_that_were_written(paw):
    assert paw.targets == list(TARGETS.values())
    assert (paw.target("opengl").depth_range, paw.target("opengl").transpose) == ((-1, 1), True)


def test_a_camera_has_its_projection_at_any_aspect(paw):
    camera = paw.camera()
    assert camera == paw.camera("Camera")
    assert_allclose(camera.clip_range, [0.1, 100])
    assert_allclose(camera.projection("vulkan").diagonal()[:2], [100 / 36, -150 / 36], 1e-6)
    assert_allclose(camera.projection("d3d11", aspect=2)[1, 1], 200 / 36, 1e-6)
    near_point = (0, 0, 0.1, 1) @ camera.projection("d3d11", reversed_z=True, infinite_far=True)
    assert near_point[2] / near_point[3] == pytest.approx(1)


def test_clips_have_tracks_and_events(paw):
    walk = paw.clip("Walk")
    assert ([clip.name for clip in paw.clips], walk.duration) == (["Walk", "Stage"], 2)
    assert [(event.name, event.time) for event in walk.events] == [("Step", 0.5)]
    assert_allclose(walk.tracks[0].keys, [[0, 0, 1], [1, 2, 1]], 1e-6)
    assert walk.tracks[4].keys[:, 0].tolist() == [0, 2, 4]


def test_every_attribute_can_be_read(paw):
    assert damage.read_everything(paw.tables["file"].tobytes())


@pytest.mark.parametrize(
    ("find", "name", "message"),
    [
        ("node", "Crates", "Unknown node 'Crates'. Did you mean 'Crate'?"),
        ("node", "Crate/hand.L", "Unknown node 'Crate/hand.L'."),
        ("clip", "walk", "Unknown clip 'walk'. Did you mean 'Walk'?"),
        ("camera", "Hero", "Unknown camera 'Hero'. Choose from: Camera, Plan."),
        ("target", "d3d10", "Unknown target 'd3d10'."),
    ],
)
def test_an_unknown_name_is_an_error_that_helps(find, name, message):
    with pytest.raises(southpaw.Error) as error:
        getattr(southpaw.load(SOUND), find)(name)
    assert str(error.value).startswith(message)


def test_an_empty_scene_has_no_triangles_and_no_camera():
    paw = southpaw.load(encoded(document([])))
    assert paw.world_triangles().shape == (0, 3, 3)
    with pytest.raises(southpaw.Error, match="no active camera"):
        paw.camera()


def test_an_image_file_is_read_beside_the_scene_and_checked(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "a.paw").write_bytes(SOUND)
    with southpaw.load(tmp_path / "a.paw") as paw:
        with pytest.raises(southpaw.Error, match=r"Cannot read .*wood\.png"):
            paw.image("Wood").read()
        (tmp_path / "maps" / "wood.png").write_bytes(b"outside")
        assert paw.image("Wood").read() == b"outside"
        (tmp_path / "maps" / "wood.png").write_bytes(b"another file")
        with pytest.raises(southpaw.Error, match="not the image that was exported"):
            paw.image("Wood").read()


@pytest.mark.parametrize("name", ["missing.paw", ".", "a\0b"])
def test_a_path_that_is_no_file_is_an_error(tmp_path, name):
    with pytest.raises(southpaw.Error, match="Cannot read"):
        southpaw.load(tmp_path / name)


def is_mapped(path):
    """Windows refuses to replace a mapped file; Linux lists it."""
    if sys.platform == "linux":
        return str(path) in Path("/proc/self/maps").read_text()
    try:
        path.write_bytes(path.read_bytes())
    except OSError:
        return True
    return False


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS neither locks nor lists mapped files")
class TestLettingGo:
    @pytest.fixture
    def path(self, tmp_path):
        (tmp_path / "a.paw").write_bytes(SOUND)
        return tmp_path / "a.paw"

    def test_closing_unmaps_the_file_while_matrices_and_records_are_kept(self, path):
        with southpaw.load(path) as paw:
            node, pose = paw.node("Crate"), paw.pose("Walk", 1)
            kept = node.world, node.mesh.positions, paw.world_triangles(), pose.world
            assert is_mapped(path)
        assert not is_mapped(path)
        assert kept[0][3].tolist() == [1, 2, 3, 1]
        with pytest.raises(southpaw.Error, match="is closed"):
            _ = node.name

    def test_an_array_into_the_file_outlives_closing(self, path):
        with southpaw.load(path) as paw:
            indices = paw.mesh("Crate").indices
        assert indices[:3].tolist() == [0, 1, 2]
        del indices
        assert not is_mapped(path)

    def test_dropping_the_scene_unmaps_the_file(self, path):
        paw = southpaw.load(path)
        paw.world_triangles("Walk"), paw.nodes, paw.node("Hero/hand.L")
        del paw
        assert not is_mapped(path)

    def test_a_refused_file_is_not_left_mapped(self, path):
        path.write_bytes(damage.changed(SOUND, "meshes", 0, "index_size", 3))
        with pytest.raises(southpaw.Error) as kept:
            southpaw.load(path)
        assert not is_mapped(path)
        assert str(path) in str(kept.value)


def test_a_small_file_that_instances_too_much_is_refused_before_memory_is_taken():
    mesh = quad(submeshes=[np.zeros((20_000, 3), "<u2")])
    scatter = model.Scatter(0, np.tile(matrix().astype("<f4"), (10_000, 1, 1)), 0, (0,))
    paw = southpaw.load(encoded(document([model.Node("A")], meshes=[mesh], scatters=[scatter])))
    with pytest.raises(southpaw.Error, match="200,000,000 triangles are too many"):
        paw.world_triangles()

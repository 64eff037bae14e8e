"""paw_open and paw_check accept what southpaw.load accepts, and look-ups find the same records."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

import southpaw
from southpaw.paw import model
from southpaw.paw.enums import Semantic
from southpaw.paw.material_inputs import INPUTS
from support import damage, documents
from support.faults import SOUND, at_the_limits, faults
from support.format import PATHS, document, encoded, every_table, namesakes
from support.header import Header, Opened, aligned, scene_memory

pytestmark = pytest.mark.host

REFLECTANCES = [(1.5, 1, 0.04), (3, 2, 0.5), (1, 1, 0), (9, 2, 1), (-1, 0.5, 0.5)]


@pytest.fixture(params=[bytes, damage.extended])
def file(c, request):
    return Opened(c, request.param(SOUND))


def span(record, field):
    """A paw_span travels in one register."""
    return int.from_bytes(record.raw[field].tobytes(), "little")


def test_sound_files_open(c):
    fresh = [encoded(every_table()), encoded(document([]))]
    for data in [SOUND, damage.extended(SOUND), SOUND + b"more", *fresh, *at_the_limits()]:
        assert c.verdict(data) is None


def test_each_broken_rule_is_named(c):
    for data, rule, words in faults():
        assert words in (c.verdict(data) or ""), rule


def test_a_file_cut_at_any_length_is_refused(c):
    for length in range(len(SOUND)):
        assert c.verdict(SOUND[:length]) == "the file is truncated"
        assert c.verdict(damage.cut(SOUND, length))


def test_bulk_data_is_left_to_the_second_call(c):
    data, scene = aligned(damage.changed(SOUND, "meshes", 1, "joint_count", 1)), scene_memory()
    assert c.open(scene, data, len(data)) == 0
    assert c.result_text(c.check(scene)) == b"an index names no vertex or joint"


def test_misaligned_bytes_are_refused_and_leave_the_scene_empty(c):
    data, scene = aligned(bytes(4) + SOUND), scene_memory() + 1
    assert b"multiple of 8" in c.result_text(c.open(scene, data[4:], len(SOUND)))
    assert c.find_node(scene, "Crate") is None


@pytest.mark.slow
def test_both_readers_judge_alike_with_any_one_number_changed(tmp_path):
    c, refused = Header.built("gcc", tmp_path), 0
    for at in damage.whole_numbers(SOUND):
        for value in damage.neighbours(*struct.unpack_from("<I", SOUND, at)):
            data = SOUND[:at] + struct.pack("<I", value) + SOUND[at + 4 :]
            try:
                southpaw.load(data)
            except southpaw.Error as error:
                assert c.verdict(data), (at, value, error)
                refused += 1
            else:
                assert c.verdict(data) is None, (at, value)
    assert refused > 2000


def test_nodes_are_found_by_name_or_path(c):
    scene = (file := Opened(c, encoded(namesakes()))).scene
    for path, index in PATHS.items():
        assert c.find_node(scene, path) == (index and file.pointer(file.paw.nodes[index])), path


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("node", "Hero/hand.L"),
        ("camera", "Plan"),
        ("mesh", "Body"),
        ("material", "Wood"),
        ("image", "Rough"),
        ("light", "Bulb"),
        ("collection", "Wooden"),
        ("clip", "Stage"),
    ],
)
def test_records_are_found_by_name(c, file, kind, name):
    find = getattr(c, f"find_{kind}")
    assert find(file.scene, name) == file.pointer(getattr(file.paw, kind)(name))
    assert find(file.scene, name[:-1]) is None


def test_a_record_gives_its_index_back(c, file):
    assert c.node_index(file.scene, c.find_node(file.scene, "hand.L")) == 5
    assert c.node_index(file.scene, None) == 0xFFFFFFFF


@pytest.mark.parametrize(("ior", "specular", "share"), REFLECTANCES)
def test_reflectance_follows_fresnels_equation(c, ior, specular, share):
    material = model.Material(factors={"ior": (ior,), "specular": (specular,)})
    file = Opened(c, encoded(document([], materials=[material])))
    assert c.reflectance(file.pointer(file.paw.materials[0])) == pytest.approx(share)
    assert file.paw.materials[0].reflectance == pytest.approx(share)


def test_a_missing_stream_decodes_to_zeros(c, file):
    c.decode(value := np.ones(4, np.float32), file.scene, None, 0)
    assert not value.any()


def test_properties_are_found_at_their_own_depth(c, file):
    scene, top = file.scene, span(file.paw.node("Crate"), "properties")

    def number(within, name, n=0):
        return c.property_number(scene, c.find_property(scene, within, name), n, 99)

    assert [number(top, name) for name in ("solid", "lives", "mass", "last")] == [1, -3, 2.5, 1]
    assert [number(top, "cell", 2), number(top, "cell", 3), number(top, "gold")] == [3, 99, 99]
    assert c.property_text(scene, c.find_property(scene, top, "label"), None).decode() == "상자 📦"
    assert c.property_text(scene, c.find_property(scene, top, "mass"), "none") == b"none"
    loot = c.members(scene, c.find_property(scene, top, "loot"))
    items = c.members(scene, c.find_property(scene, loot, "items"))
    assert (number(loot, "gold"), number(loot, "last")) == (7, 99)
    assert c.property_text(scene, c.nth_property(scene, items, 0), None) == b"key"
    assert c.nth_property(scene, items, 2) is None


def test_streams_are_found_and_decoded_as_in_python(c, file):
    crate = file.paw.mesh("Crate")
    for name, index in [(None, 3), ("", 3), ("Lightmap", 4)]:
        found = c.find_stream(file.scene, file.pointer(crate), Semantic.UV, name)
        assert found == file.pointer(crate.streams[index])
    value = np.zeros(4, np.float32)
    for stream in (stream for mesh in file.paw.meshes for stream in mesh.streams):
        for vertex, expected in enumerate(stream.values):
            c.decode(value, file.scene, file.pointer(stream), vertex)
            assert_allclose(value, np.pad(expected, (0, 4 - len(expected))), atol=1e-6)


def test_a_level_lies_in_the_embedded_file_or_in_the_callers(c, file):
    image = file.paw.image("Rough")
    level = file.pointer(image.levels[1])
    texels = c.level_data(file.scene, file.pointer(image), level, None)
    assert file.bytes[texels - file.bytes.ctypes.data] == 24
    outside = file.pointer(file.paw.image("Wood"))
    assert c.level_data(file.scene, outside, level, 1000) == 1024
    assert c.level_data(file.scene, outside, level, None) is None


def test_material_inputs_and_extra_textures_are_as_in_python(c):
    file, found = Opened(c, documents.file_of("materials")), np.zeros(5, np.uint32)
    for material in file.paw.materials:
        for name, row in INPUTS.items():
            c.read_input(found, file.scene, file.pointer(material), row.kind)
            texture = material.maps.get(name)
            assert found[4] == (texture.index if texture else 0xFFFFFFFF)
            assert (found[1:4].view(np.float32) == getattr(material, row.factor)).all()
    material = next(material for material in file.paw.materials if material.extra_maps)
    for label, texture in material.extra_maps.items():
        extra = c.find_extra_texture(file.scene, file.pointer(material), label)
        assert extra == file.pointer(texture)
    assert c.find_extra_texture(file.scene, file.pointer(material), "No such label") is None


def test_attributes_are_found_by_name(c):
    file = Opened(c, documents.file_of("attributes"))
    attributes = next(mesh.attributes for mesh in file.paw.meshes if mesh.attributes)
    within = attributes[0].index | len(attributes) << 32
    for attribute in attributes:
        assert c.find_attribute(file.scene, within, attribute.name) == file.pointer(attribute)
    assert c.find_attribute(file.scene, within, "_missing") is None

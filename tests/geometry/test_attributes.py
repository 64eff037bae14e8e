"""Attributes and vertex groups that are kept for the engine, or that a material reads."""

import bpy
import numpy as np
import pytest

from support.geometry import grid, need_meshoptimizer, rig, shape_key, skin, sphere
from support.scenes import codes, solid


def store(owner, name, kind, domain, values, member="value"):
    attribute = owner.data.attributes.new(name, kind, domain)
    attribute.data.foreach_set(member, np.ravel(values).tolist())


def store_height(owner, name="_height"):
    store(owner, name, "FLOAT", "POINT", [vertex.co.z for vertex in owner.data.vertices])


@pytest.mark.parametrize(
    ("kind", "member", "value"),
    [
        ("FLOAT", "value", [0.25]),
        ("INT", "value", [2**30 + 1]),
        ("INT8", "value", [-7]),
        ("BOOLEAN", "value", [True]),
        ("INT32_2D", "value", [3, -4]),
        ("FLOAT2", "vector", [1, 2]),
        ("FLOAT_VECTOR", "vector", [1, 2, 3]),
        ("FLOAT_COLOR", "color", [0.25, 0.5, 0.75, 1]),
        ("QUATERNION", "value", [0.5, -0.5, 0.5, 0.5]),
        ("FLOAT4X4", "value", list(range(16))),
    ],
)
def test_every_type_of_number_is_kept_exactly(scene, export, kind, member, value):
    store(solid(), "_data", kind, "POINT", [value] * 4, member)
    assert export().meshes[0].attribute("_data").tolist() == [value] * 12


def test_the_patterns_choose_attributes_and_vertex_groups(scene, export):
    owner = solid()
    for name in ("_a", "b"):
        store_height(owner, name)
        owner.vertex_groups.new(name=f"{name} group").add([3], 0.5, "REPLACE")
    for patterns, names in (
        (None, ["_a", "_a group"]),
        ("b*, _a", ["_a", "b", "b group"]),
        ("", []),
    ):
        assert (
            sorted(found.name for found in export(attributes=patterns).meshes[0].attributes)
            == names
        )
    mesh = export().meshes[0]
    assert mesh.attribute("b") is None
    assert (mesh.attribute("_a group")[:, 0] == 0.5 * (mesh.positions[:, 1] == 3)).all()


def test_values_on_faces_split_the_vertices_however_little_they_differ(scene, export):
    store(grid(cuts=2), "_tiny", "FLOAT", "FACE", [0, 1e-9, 2e-9, 3e-9])
    mesh = export().meshes[0]
    expected = np.float32([0, 1e-9, 2e-9, 3e-9]).repeat(6)
    assert mesh.attribute("_tiny")[mesh.indices, 0].tolist() == expected.tolist()


@pytest.mark.extras
def test_values_stay_on_their_vertices_through_every_option(scene, export):
    need_meshoptimizer()
    owners = [sphere("Hero"), sphere("Rock_LOD0", 16), sphere("Rock_LOD1", 8), sphere("Small", 6)]
    for owner in owners:
        store_height(owner)
    shape_key(owners[0], "Tall", lambda at: (0, 0, at.z), 0)
    skin(owners[0], rig(1), lambda at: {0: 1})
    meshes = export(optimize=True, compact=True, lods=2, tangents="always").meshes
    assert len(meshes) == 3
    for mesh in meshes:
        np.testing.assert_allclose(mesh.attribute("_height")[:, 0], mesh.positions[:, 1], atol=1e-4)


def test_an_attribute_of_edges_is_named(scene, export):
    store(solid(), "_stiff", "FLOAT", "EDGE", [1.0] * 6)
    assert not export().meshes[0].attributes
    assert codes(export.report) == [("unsupported_property", "Solid")]


def test_a_material_reads_a_vertex_group(scene, export):
    owner = solid()
    owner.vertex_groups.new(name="pin").add(range(4), 0.5, "REPLACE")
    material = bpy.data.materials.new("Surface")
    material.use_nodes = True
    owner.data.materials.append(material)
    tree = material.node_tree
    pin = tree.nodes.new("ShaderNodeAttribute")
    pin.attribute_name = "pin"
    tree.links.new(pin.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    assert export().meshes[0].colors("pin").tolist() == [[0.5, 0.5, 0.5, 1]] * 12
    assert export.report.warnings == []

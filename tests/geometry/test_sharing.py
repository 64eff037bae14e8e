"""What is equal is stored once."""

import numpy as np
import pytest

from support.geometry import shape_key
from support.scenes import add, assert_as_rendered, mesh, solid

CHANGES = {
    "a vertex": lambda owner: setattr(owner.data.vertices[3], "co", (0, 0, 1)),
    "shading": lambda owner: owner.data.shade_smooth(),
    "a UV map": lambda owner: owner.data.uv_layers.new(),
    "a property": lambda owner: owner.data.__setitem__("mass", 2),
    "an attribute": lambda owner: owner.data.attributes.new("_sway", "FLOAT", "POINT"),
    "a shape key": lambda owner: shape_key(owner, "Up", lambda at: (0, 0, 1), 0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_meshes_are_shared_by_content_whatever_their_names(scene, export, change):
    owners = [solid(name, location=(3 * place, 0, 0)) for place, name in enumerate("ABC")]
    CHANGES[change](owners[2])
    file = export()
    assert [file.node(name).mesh.name for name in "ABC"] == ["A", "A", "C"]
    assert_as_rendered(file)


@pytest.mark.parametrize(("lift", "vertices"), [(0, 4), (1, 5)])
def test_compact_merges_vertices_that_become_equal_unless_a_morph_parts_them(
    scene, export, lift, vertices
):
    points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (1e-7, 0, 0), (1, 1, 0), (0, 1, 0)]
    square = add("Square", mesh(points, [(0, 1, 2), (3, 4, 5)]))
    shape_key(square, "Slide", lambda at: (lift * (0 < at.x < 0.5) / 4, 0, 0))
    plain, compact = export(), export(compact=True)
    assert (plain.meshes[0].vertex_count, compact.meshes[0].vertex_count) == (6, vertices)
    np.testing.assert_allclose(compact.world_triangles(), plain.world_triangles(), atol=1e-5)


@pytest.mark.parametrize(
    ("kind", "setting", "value"),
    [
        ("SUBSURF", "subdivision_type", "SIMPLE"),
        ("MIRROR", "use_axis", (False, True, False)),
        ("ARRAY", "count", 3),
    ],
)
def test_linked_duplicates_share_a_mesh_only_under_equal_modifiers(
    scene, export, kind, setting, value
):
    first = solid("First")
    copies = [add(name, first.data) for name in ("Same", "Other")]
    added = [owner.modifiers.new(kind, kind) for owner in (first, *copies)]
    setattr(added[2], setting, value)
    file = export(modifiers="render")
    assert file.node("First").mesh == file.node("Same").mesh != file.node("Other").mesh
    assert_as_rendered(file)

"""A file that is damaged in one way fails, by the object's name and the size of the fault."""

import bpy
import numpy as np
import pytest

from southpaw.paw.enums import NodeFlag, Semantic
from southpaw.report import Code, ExportWarning
from support import scenes
from support.materials import Shader


@pytest.fixture
def furnished(scene):
    crate = scenes.primitive("monkey", location=(1, 2, 3), rotation=(0.3, 0.5, 0.7))
    crate.name = crate.data.name = "Crate"
    crate.data.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT")
    for name in ("Wood", "Iron"):
        crate.data.materials.append(bpy.data.materials.new(name))
    crate.data.polygons[0].material_index = 1
    scenes.solid("Mirror", scale=(-1, 1, 1), parent=crate)
    scenes.add("Socket", parent=crate, location=(0, 1, 0))
    scenes.scatter(
        scenes.solid("Field"), scenes.solid("Stone", hide_render=True, location=(5, 0, 0))
    )
    scenes.add("Camera", bpy.data.cameras.new("Camera"), location=(0, -9, 2))
    scenes.add("Lamp", bpy.data.lights.new("Lamp", "SPOT"), rotation_euler=(1, 0, 0))


def node(export, name):
    return export.table("nodes")[export.file.node(name).index]


def indices(export):
    return export.writable(export.file.mesh("Crate").indices).reshape(-1, 3)


def flip_winding(export):
    indices(export)[:] = indices(export)[:, ::-1].copy()


def flip_one_triangle(export):
    indices(export)[7] = indices(export)[7, ::-1].copy()


def repeat_a_triangle(export):
    indices(export)[7] = indices(export)[8]


def transpose(export):
    node(export, "Crate")["world"][:3, :3] = export.file.node("Crate").world[:3, :3].T


def move_a_node(export):
    node(export, "Crate")["world"][3, 0] += 0.001


def move_a_local_matrix(export):
    node(export, "Socket")["local"][3, 0] += 0.5


def move_an_empty(export):
    node(export, "Socket")["world"][3, 0] += 0.25


def forget_the_mirror(export):
    node(export, "Mirror")["flags"] ^= NodeFlag.MIRRORED.value


def hide(export):
    node(export, "Crate")["flags"] ^= NodeFlag.HIDDEN.value


def reveal(export):
    node(export, "Stone")["flags"] ^= NodeFlag.HIDDEN.value


def lose_an_instance(export):
    export.table("scatters")[0]["instances"]["count"] -= 1


def stack_two_instances(export):
    export.table("instances")[0] = export.table("instances")[1]


def move_a_vertex(export):
    export.stream("Crate", Semantic.POSITION)[5, 0] += 0.002


def turn_a_normal(export):
    export.stream("Crate", Semantic.NORMAL)[5] *= -1


def flip_v(export):
    uvs = export.stream("Crate", Semantic.UV)
    uvs[:, 1] = 1 - uvs[:, 1]


def darken_a_color(export):
    export.stream("Crate", Semantic.COLOR)[5, 0] -= 0.125


def flip_bitangents(export):
    export.stream("Crate", Semantic.TANGENT)[:, 3] *= -1


def swap_materials(export):
    first = node(export, "Crate")["materials"]["first"]
    slots = export.table("slots")[first : first + 2]
    slots[:] = slots[::-1].copy()


def recolor(export):
    export.table("materials")[export.file.material("Wood").index]["base_color"][1] -= 0.25


def projection(export, target):
    names = [record.name for record in export.file.targets]
    return export.table("projections")[names.index(target)]


def use_the_other_depth_range(export):
    projection(export, "opengl")[:] = projection(export, "d3d11")


def leave_y_unflipped(export):
    projection(export, "vulkan")[1, 1] *= -1


def widen_the_lens(export):
    projection(export, "metal")[0, 0] *= 0.99


def transpose_the_view(export):
    export.table("cameras")[0]["view"][:3, :3] = export.file.cameras[0].view[:3, :3].T


def misstate_a_target(export):
    export.table("targets")[0]["depth_range"][0] = -1


def dim_the_light(export):
    export.table("lights")[0]["power"] -= 2


def reverse_the_light(export):
    node(export, "Lamp")["world"][2] *= -1


def narrow_the_spot(export):
    export.table("lights")[0]["angle"] -= 0.25


FAULTS = {
    flip_winding: "Crate: it faces the wrong way (968 of 968 triangles)",
    flip_one_triangle: "Crate: it faces the wrong way (1 of 968 triangles)",
    repeat_a_triangle: "Crate: it repeats some triangles in place of others (1 of 968",
    transpose: "Crate: it is out of place by",
    move_a_node: "Crate: it is out of place by 1 mm",
    move_a_local_matrix: "Socket: its local matrix departs from its world matrix",
    move_an_empty: "Socket: its node is out of place by 250 mm",
    forget_the_mirror: "Mirror: it faces the wrong way",
    hide: "Crate: the file lacks it",
    reveal: "Stone: the file draws what Blender does not",
    lose_an_instance: "Stone in Field: the file lacks it (1 of 4 copies",
    stack_two_instances: "Stone in Field: it is out of place by 1 m",
    move_a_vertex: "Crate: its triangles are out of place by 2 mm",
    turn_a_normal: "Crate: it differs in its normals",
    flip_v: "Crate: it differs in its UV map 'UVMap'",
    darken_a_color: "Crate: it differs in its colour attribute 'Dirt' by 0.125",
    flip_bitangents: "Crate: its bitangents point against its UVs",
    swap_materials: "Crate: it differs in its materials",
    recolor: "Wood: its base_color is off by 0.25",
    use_the_other_depth_range: "Camera: its clip depth is off by 1 (on opengl)",
    leave_y_unflipped: "(on vulkan)",
    widen_the_lens: "Camera: its picture is off by 0.5 % of its size (on metal)",
    transpose_the_view: "Camera: its view misjudges depth",
    misstate_a_target: "d3d9: its depth range",
    dim_the_light: "Lamp: its light differs in colour times power by 2",
    reverse_the_light: "Lamp: its light differs in direction",
    narrow_the_spot: "Lamp: its light differs in angle and blend by 0.25",
}


@pytest.mark.parametrize("damage", FAULTS, ids=lambda damage: damage.__name__)
def test_a_fault_is_named(damage, furnished, exported):
    export = exported(tangents="always")
    damage(export)
    assert FAULTS[damage] in export.failures()


def test_a_sound_file_passes_and_says_what_was_compared(furnished, exported):
    verdict = exported(tangents="always").verdict()
    assert (verdict.failures, verdict.notes) == ([], [])
    assert "988 triangles, 1 camera, 1 light, 7 nodes" in verdict.summary
    assert "2 materials" in verdict.summary


def test_the_order_of_triangles_corners_and_instances_is_free(furnished, exported):
    export = exported()
    body = indices(export)[:966]
    body[:] = np.roll(body[::-1], 1, axis=1)
    export.table("instances")[:] = export.table("instances")[::-1].copy()
    assert export.failures() == ""


def test_one_of_two_coinciding_instances_is_missed(scene, exported):
    points = scenes.add("Field", scenes.mesh([(1, 2, 3)] * 50, []))
    scenes.scatter(points, scenes.solid("Stone", hide_render=True))
    export = exported()
    assert export.failures() == ""
    lose_an_instance(export)
    assert "(1 of 50 copies" in export.failures()


def test_warnings_do_not_excuse_other_kinds_of_fault(furnished, exported):
    export = exported()
    flip_winding(export)
    move_a_node(export)
    failures = export.failures([ExportWarning(code, "Crate", "") for code in Code])
    assert "faces the wrong way" in failures
    assert "out of place" in failures


def test_what_is_not_triangles_must_be_warned_about(scene, exported):
    operators = bpy.ops.object
    add = operators.grease_pencil_add if bpy.app.version >= (4, 3) else operators.gpencil_add
    add(type="MONKEY")
    export = exported()
    assert export.failures() == ""
    assert "Suzanne: its G" in export.failures(warnings=[])


def test_so_must_what_lies_beside_the_mesh_of_a_text(scene, exported):
    text = scenes.add("Sign", bpy.data.curves.new("Sign", "FONT"))
    scenes.join(text, "GeometryNodeVolumeCube", "GeometryNodeMeshCube")
    export = exported()
    assert export.failures() == ""
    assert "Sign: its VOLUME geometry is lost" in export.failures(warnings=[])


@pytest.mark.parametrize("kind", ["INT", "BOOLEAN", None])
def test_a_colour_from_an_odd_or_missing_attribute(scene, exported, kind):
    shader = Shader()
    mesh = shader.object.data
    mesh.color_attributes.remove(mesh.color_attributes["Paint"])
    if kind:
        mesh.attributes.new("Mask", kind, "FACE").data[0].value = 1
    shader.set(base_color=shader.add("Attribute", attribute_name="Mask"))
    export = exported()
    assert export.failures() == ""
    export.stream("Material", Semantic.COLOR)[:, 0] = 100
    assert "it differs in its colour attribute 'Mask'" in export.failures()


@pytest.mark.parametrize("other", [{"forward": "-y"}, {"scale": 1.001}, {"collection": "Part"}])
def test_a_file_of_other_options_fails(other, furnished, exported):
    scenes.solid("Piece", scenes.collection("Part"))
    export = exported(**other)
    assert export.failures() == ""
    export.options = type(export.options)()
    assert "Crate: " in export.failures()


@pytest.mark.parametrize("nodes", [True, False])
@pytest.mark.parametrize("name", ["ior", "specular"])
def test_the_reflectance_of_a_material_is_compared(name, nodes, furnished, exported):
    wood = bpy.data.materials["Wood"]
    wood.specular_intensity = 0.25
    if nodes:
        if not wood.node_tree:
            wood.use_nodes = True
        inputs = wood.node_tree.nodes["Principled BSDF"].inputs
        inputs["IOR"].default_value, inputs["Specular IOR Level"].default_value = 1.25, 0.25
    export = exported()
    assert export.failures() == ""
    export.table("materials")[export.file.material("Wood").index][name] += 0.5
    assert export.failures() == f"Wood: its {name} is off by 0.5."


@pytest.fixture
def hairy(scene):
    """Leaves on a prism, whose sides are quads and whose caps are n-gons."""
    prism = scenes.primitive("cylinder", vertices=5)
    settings = prism.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.render_type = "HAIR", 30, "OBJECT"
    settings.instance_object = scenes.solid("Leaf", hide_render=True)


def leaf(export, on_cap):
    """The matrix of an instance, to be changed in place."""
    instances = export.table("instances")
    return instances[np.flatnonzero((np.abs(instances[:, 3, 1]) > 0.9999) == on_cap)[0]]


@pytest.mark.parametrize("on_cap", [True, False])
def test_the_turn_of_hair_is_open_only_on_an_ngon(on_cap, hairy, exported):
    export = exported()
    assert export.failures() == ""
    matrix = leaf(export, on_cap)
    matrix[:3, :3] = matrix[:3, [1, 2, 0]]
    verdict = export.verdict()
    if on_cap:
        assert verdict.failures == []
        assert "turns hair on n-gons by chance" in verdict.notes[0]
    else:
        assert "Leaf in Cylinder: it is out of place" in verdict.failures[0]


@pytest.mark.parametrize("rows", [slice(0, 3), 3], ids=["size", "root"])
def test_hair_on_an_ngon_still_has_its_size_and_root(rows, hairy, exported):
    export = exported()
    leaf(export, on_cap=True)[rows, :3] *= 1.01
    assert "Leaf in Cylinder: it is out of place" in export.failures()


@pytest.mark.parametrize("is_skinned", [False, True])
@pytest.mark.parametrize(("modifier", "count"), [("BEVEL", 3), ("BEVEL", 9999), ("SOLIDIFY", 3)])
def test_only_a_bevel_may_move_some_uvs(exported, modifier, count, is_skinned):
    crate = scenes.primitive("monkey")
    crate.name = crate.data.name = "Crate"
    crate.modifiers.new("Shape", modifier)
    if is_skinned:
        crate.modifiers.new("Skin", "ARMATURE").object = scenes.rig(
            {"Bone": ((0, 0, 0), (0, 0, 1), "")}
        )
        crate.vertex_groups.new(name="Bone").add(range(len(crate.data.vertices)), 1, "REPLACE")
    export = exported()
    export.stream("Crate", Semantic.UV)[:count] += 0.02
    assert ("UV map" in export.failures()) == ((modifier, count) != ("BEVEL", 3))

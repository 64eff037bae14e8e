"""The inputs beyond a metallic-roughness surface."""

import bpy
import numpy as np
import pytest

import southpaw
from southpaw.paw.enums import AlphaMode, Compression, InputKind
from southpaw.paw.material_inputs import DIRECTIONS, INPUTS, Usage
from support.documents import file_of
from support.dump import leaves_no_trace
from support.materials import Shader, warned
from support.project import need_module
from support.scenes import add, collection, instance

RED = (0.8, 0.1, 0.05, 1)
SCALED = {"emission": 1.0, "specular": 2.0, "subsurface_radius": 0.5}


def switch_on(shader, row):
    shader.set(emission_strength=1.0, subsurface_scale=0.5)
    if row.layer:
        shader.feed(shader.bsdf, {INPUTS[row.layer].socket: 0.5})
    shader.set(tangent=shader.add("Tangent", direction_type="UV_MAP"))


PLAIN = [name for name, row in INPUTS.items() if row.socket and row.usage is not Usage.NORMAL]
if bpy.app.version < (4, 3):
    PLAIN.remove("diffuse_roughness")


@pytest.mark.host
def test_every_kind_has_its_row():
    assert [row.kind for row in INPUTS.values()] == list(InputKind)


@pytest.mark.parametrize("name", PLAIN)
def test_a_socket_becomes_a_factor_or_an_untouched_map(shader, photo, export, tmp_path, name):
    row, scale = INPUTS[name], SCALED.get(name, 1.0)
    switch_on(shader, row)
    typed = RED[: np.size(shader.bsdf.inputs[row.socket].default_value)]
    shader.feed(shader.bsdf, {row.socket: typed if len(typed) > 1 else typed[0]})
    found = export().material("Material")
    assert getattr(found, name) == pytest.approx(np.multiply(typed[:3], scale))
    assert not found.maps

    shader.feed(shader.bsdf, {row.socket: shader.texture(photo(space="Non-Color"))})
    found = export().material("Material")
    assert getattr(found, name) == pytest.approx(scale)
    assert getattr(found, f"{name}_map").image.read() == (tmp_path / "photo0.png").read_bytes()
    assert (list(found.maps), warned(export)) == ([name], [])


def test_a_plain_material_has_blenders_defaults_and_stores_none(shader, export):
    scene = export()
    assert not len(scene.tables["surfaces"])
    for name in set(PLAIN) - {*SCALED, "base_color"}:
        typed = np.ravel(shader.bsdf.inputs[INPUTS[name].socket].default_value)[:3]
        assert getattr(scene.materials[0], name) == pytest.approx(typed), name


@pytest.mark.parametrize("seed", range(8))
def test_a_lone_shader_gives_the_same_as_one_among_other_nodes(shader, export, seed):
    random = np.random.default_rng(seed)
    layers = {INPUTS[row.layer].socket for row in INPUTS.values() if row.layer}
    for socket in shader.bsdf.inputs:
        if socket.type in ("VALUE", "RGBA") and random.random() < 0.8 - 0.7 * (
            socket.name in layers
        ):
            socket.default_value = random.uniform(0, 1.5, np.shape(socket.default_value)).tolist()
    shader.material.use_backface_culling = seed % 2
    shader.bsdf.mute, shader.tree.links[0].is_muted = seed == 6, seed == 7
    export()
    alone = export.report.path.read_bytes()
    shader.add("NodeFrame")
    export()
    assert export.report.path.read_bytes() == alone


def test_a_layer_that_is_off_is_not_read(shader, export):
    shader.set(coat_roughness=shader.add("TexNoise"), sheen_tint=RED)
    assert not export().material("Material").inputs
    assert not warned(export)


@pytest.mark.parametrize("name", DIRECTIONS)
def test_directions_get_tangents(shader, photo, export, name):
    row = INPUTS[name]
    switch_on(shader, row)
    shader.set(tangent=shader.add("Tangent", direction_type="UV_MAP", uv_map="Second"))
    if row.usage is Usage.NORMAL:
        node = shader.add("NormalMap", {0: 0.25, 1: shader.texture(photo())}, uv_map="Second")
        shader.feed(shader.bsdf, {row.socket: node})
    scene = export()
    tangents = [
        stream.name for stream in scene.meshes[0].streams if stream.semantic.name == "TANGENT"
    ]
    assert tangents == [scene.materials[0].tangent_set] == ["Second"]
    assert getattr(scene.materials[0], row.factor) == (0.25 if row.usage is Usage.NORMAL else 0)


@pytest.mark.parametrize(
    ("kind", "inputs", "expected"),
    [
        ("BsdfGlass", {"Roughness": 0.25}, {"transmission": 1, "roughness": 0.25, "specular": 1}),
        ("BsdfRefraction", {"IOR": 1.25}, {"transmission": 1, "ior": 1.25, "specular": 0}),
        ("BsdfSheen", {"Color": RED}, {"sheen": 1, "sheen_tint": RED[:3], "base_color": 0}),
        ("BsdfDiffuse", {"Roughness": 0.5}, {"diffuse_roughness": 0.5, "roughness": 1}),
        (
            "SubsurfaceScattering",
            {"Radius": (1, 2, 3), "Scale": 0.5},
            {"subsurface": 1, "subsurface_radius": (0.5, 1, 1.5)},
        ),
    ],
)
def test_other_shaders_become_their_layer(shader, export, kind, inputs, expected):
    shader.surface(shader.add(kind, inputs))
    found = export().material("Material")
    for name, value in expected.items():
        assert getattr(found, name) == pytest.approx(value), name
    assert not warned(export)


@pytest.mark.parametrize(("amount", "turns"), [(0.5, 0.375), (-0.5, 0.125)])
def test_a_glossy_shaders_anisotropy_gives_the_same_highlight(shader, export, amount, turns):
    tangent = shader.add("Tangent", direction_type="UV_MAP")
    inputs = {"Anisotropy": amount, "Rotation": 0.125, "Tangent": tangent}
    shader.surface(shader.add("BsdfAnisotropic", inputs))
    found = export().material("Material")
    assert np.sqrt(1 - 0.9 * found.anisotropy) == pytest.approx(1 - abs(amount))
    assert found.anisotropy_rotation == turns


def test_lengths_are_in_metres(scene, shader, export):
    scene.unit_settings.scale_length = 0.01
    shader.set(subsurface_weight=1.0, subsurface_radius=(1, 2, 3), subsurface_scale=2.0)
    absorbing = shader.add("VolumeAbsorption", {"Color": (1, 0.5, 0, 1), "Density": 3.0})
    shader.feed(shader.output, {"Volume": absorbing})
    found = export().material("Material")
    assert found.subsurface_radius == pytest.approx([0.02, 0.04, 0.06])
    assert found.absorption == pytest.approx([0, 150, 300])
    assert not warned(export)


def test_an_unlit_material_keeps_its_vertex_colours(shader, photo, export):
    assert not export().material("Material").unlit
    paint = shader.add("VertexColor", layer_name="Paint")
    shader.surface(shader.mix("MULTIPLY", 1.0, shader.texture(photo()), paint))
    found = export().material("Material")
    assert (found.unlit, found.color_set, warned(export)) == (True, "Paint", [])
    np.testing.assert_allclose(shader.shade(found, "emission"), shader.cycles(), atol=1e-3)


def test_a_labelled_image_that_feeds_nothing_is_kept(shader, photo, export, tmp_path):
    shader.texture(photo(1), shader.add("UVMap", uv_map="Second"), label="lightmap")
    shader.texture(photo(2))
    shader.set(base_color=shader.texture(photo(3), label="Base Color"))
    scene = export()
    ((label, texture),) = scene.material("Material").extra_maps.items()
    assert (label, texture.uv_set, len(scene.images)) == ("lightmap", "Second", 2)
    assert texture.image.read() == (tmp_path / "photo1.png").read_bytes()
    assert not export(textures="none").material("Material").extra_maps


@pytest.mark.extras
def test_later_inputs_are_compressed_by_their_use(shader, photo, export):
    need_module("ispc_texcomp")
    image = shader.texture(photo())
    shader.set(coat_weight=image, coat_tint=image, coat_normal=shader.add("NormalMap", {1: image}))
    shader.texture(photo(1, "Non-Color", alpha=True), label="flow")
    found = export(textures="dds").material("Material")
    stored = {name: texture.image for name, texture in (found.maps | found.extra_maps).items()}
    assert {
        name: (image.compression, image.color_space.name) for name, image in stored.items()
    } == {
        "coat": (Compression.BC4, "DATA"),
        "coat_tint": (Compression.BC7, "SRGB"),
        "coat_normal": (Compression.BC5, "DATA"),
        "flow": (Compression.BC7, "DATA"),
    }


def test_a_keyed_input_stays_a_factor_at_0_and_1(shader, photo, export):
    shader.set(emission_color=shader.texture(photo()))
    for name in ("Emission Strength", "Alpha"):
        shader.bsdf.inputs[name].keyframe_insert("default_value")
    found = export().material("Material")
    assert (list(found.maps), found.emission.any()) == (["emission"], False)
    assert found.alpha_mode == AlphaMode.BLEND
    still = export(clips="none").material("Material")
    assert (still.maps, still.alpha_mode) == ({}, AlphaMode.OPAQUE)


@pytest.mark.parametrize("name", ["Thing", "Bühne 北"])
@pytest.mark.parametrize("output", ["Color", "Random", "Location", "Object Index", "tint"])
def test_what_is_read_of_the_object_is_a_factor_on_each(shader, photo, export, name, output):
    if output == "tint":
        read = shader.add("Attribute", attribute_type="OBJECT", attribute_name=output)
    else:
        read = shader.add("ObjectInfo").outputs[output]
    shader.surface(shader.mix("MULTIPLY", 1.0, shader.texture(photo()), read))
    other = Shader(name)
    other.object.data = shader.object.data
    other.object.color, other.object.location, other.object.pass_index = RED, (1, 2, 3), 2
    other.object["tint"] = (0.25, 0.5, 1.0)
    scene = export()
    assert (len(scene.images), warned(export)) == (1, [])
    for side in (shader, other):
        bpy.ops.object.select_all(action="DESELECT")
        found = side.shade(scene.node(side.object.name).materials[0], "emission")
        np.testing.assert_allclose(found, side.cycles(), atol=2e-3)


@pytest.mark.parametrize("options", [{}, {"frame": 5}])
def test_each_nested_instance_has_blenders_random_number(shader, export, options):
    shader.surface(shader.add("ObjectInfo").outputs["Random"])
    inner, outer = collection("Inner", parent=False), collection("Outer", parent=False)
    add("Unrendered", None, inner, hide_render=True)
    collection("Child", inner).objects.link(shader.object)
    for x in (1, 2):
        instance(f"Nested {x}", inner, outer, location=(x, 0, 0))
        instance(f"Top {x}", outer, location=(10 * x, 0, 0))
    expected = {
        listed.matrix_world.translation.x: listed.random_id % 2**32 / 2**32
        for listed in bpy.context.evaluated_depsgraph_get().object_instances
        if listed.is_instance and listed.object.type == "MESH"
    }
    shader.object.hide_viewport = bool(options)
    with leaves_no_trace():
        nodes = [node for node in export(**options).nodes if node.mesh and node.parent]
    found = {node.world[3, 0]: node.materials[0].emission[0] for node in nodes}
    assert len(found) == 4
    assert found == pytest.approx(expected)


def test_an_attribute_of_the_view_layer_is_a_factor(scene, shader, export):
    scene["glow"], shader.object["glow"] = (0.25, 0.5, 1.0), 9.0
    shader.surface(shader.add("Attribute", attribute_type="VIEW_LAYER", attribute_name="glow"))
    assert export().materials[0].emission == pytest.approx(shader.cycles()[0])


def test_a_keyed_property_that_a_material_reads_of_its_object_warns(shader, export):
    shader.object["heat"] = 0.5
    shader.object.keyframe_insert('["heat"]')
    shader.surface(shader.add("Attribute", attribute_type="OBJECT", attribute_name="heat"))
    assert export().materials[0].emission.tolist() == [0.5] * 3
    assert warned(export) == [("unsupported_animation", "Material")]


@pytest.mark.host
def test_the_reader_gives_stored_inputs_and_defaults():
    plain, lacquer, sign = southpaw.load(file_of("materials")).materials
    assert (lacquer.coat, lacquer.coat_tint.tolist()) == (0.75, [1, 0.5, 0.25])
    assert (lacquer.specular, list(lacquer.maps)) == (2, ["specular", "coat"])
    assert (plain.coat, sign.coat_ior, sign.coat_map, sign.unlit) == (0, 1.5, None, True)

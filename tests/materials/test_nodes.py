"""Each tree lights a surface. The file must give the light that Cycles does."""

import math

import bpy
import numpy as np
import pytest

from southpaw.gather.materials.functions import MATH
from southpaw.paw.enums import Channel
from support import clips
from support.materials import Tree, warned

TINT = (0.9, 0.4, 0.2, 1)


@pytest.fixture
def matches_cycles(shader, export):
    def check(source, tolerance=0.01):
        shader.set(emission_color=source, emission_strength=1.0)
        expected = np.maximum(shader.cycles(), 0)
        material = export(bake_size=32).material("Material")
        found = np.broadcast_to(np.maximum(shader.shade(material, "emission"), 0), expected.shape)
        np.testing.assert_allclose(found, expected, atol=tolerance, rtol=0.01)
        assert not warned(export)
        return material

    return check


def choices(node, name):
    return [item.identifier for item in node.bl_rna.properties[name].enum_items]


OPERATIONS = [name for name in choices(bpy.types.ShaderNodeMath, "operation") if name in MATH]


def test_every_math_operation_is_known():
    assert choices(bpy.types.ShaderNodeMath, "operation") == OPERATIONS


@pytest.mark.parametrize("first", range(0, len(OPERATIONS), 3))
def test_math(shader, photo, matches_cycles, first):
    parts = shader.add("SeparateColor", {0: shader.texture(photo(space="Non-Color"))}).outputs
    signed = shader.math("MULTIPLY_ADD", parts[0], 3.0, -1.1)
    results = []
    for operation in OPERATIONS[first : first + 3]:
        node = shader.math(operation)
        count = sum(socket.enabled for socket in node.inputs)
        shader.feed(node, dict(enumerate([signed, parts[1], parts[2]][:count])))
        results.append(shader.math("ADD", shader.math("ARCTANGENT", node), 2.0))
    matches_cycles(shader.add("CombineColor", dict(enumerate(results))), 1e-3)


@pytest.mark.parametrize("mode", choices(bpy.types.ShaderNodeMix, "blend_type"))
def test_two_images_blend(shader, photo, matches_cycles, mode):
    first, second = shader.texture(photo(1)), shader.texture(photo(2, size=(8, 8)))
    matches_cycles(shader.mix(mode, 0.7, first, second))


def ramp(shader, source, interpolation):
    node = shader.add("ValToRGB", {0: source})
    node.color_ramp.interpolation = interpolation
    node.color_ramp.elements.new(0.3).color = TINT
    return node


def curves(shader, source):
    node = shader.add("RGBCurve", {0: 0.8, 1: source})
    node.mapping.curves[3].points.new(0.4, 0.6)
    node.mapping.curves[0].points.new(0.5, 0.3)
    node.mapping.update()
    return node


def float_curve(shader, source):
    node = shader.add("FloatCurve", {1: source})
    node.mapping.curves[0].points.new(0.4, 0.7)
    node.mapping.update()
    return node


def through_hsv(shader, source):
    hue, saturation, value = shader.add("SeparateColor", {0: source}, mode="HSV").outputs
    return shader.add("CombineColor", {0: saturation, 1: hue, 2: value}, mode="HSV")


def map_range(kind):
    inputs = {1: 0.1, 2: 0.6, 3: 0.9, 4: 0.2}
    return lambda s, x: s.add("MapRange", {0: x, **inputs}, interpolation_type=kind)


ADJUSTMENTS = {
    "invert": lambda s, x: s.add("Invert", {0: 0.8, 1: x}),
    "hue": lambda s, x: s.add("HueSaturation", {0: 0.3, 1: 1.4, 2: 0.8, 3: 0.9, 4: x}),
    "gamma": lambda s, x: s.add("Gamma", {0: x, 1: 0.6}),
    "contrast": lambda s, x: s.add("BrightContrast", {0: x, 1: 0.1, 2: 0.5}),
    "clamp": lambda s, x: s.add("Clamp", {0: x, 1: 0.5, 2: 0.2}, clamp_type="RANGE"),
    "grey": lambda s, x: s.add("RGBToBW", {0: x}),
    "vector": lambda s, x: s.math("ADD", s.add("VectorMath", {0: x}, operation="NORMALIZE"), 0.1),
    "legacy mix": lambda s, x: s.add("MixRGB", {0: x, 1: TINT, 2: x}, blend_type="SCREEN"),
    "float mix": lambda s, x: s.add("Mix", {0: x, 1: 0.2, 2: 0.9}),
    "eased ramp": lambda s, x: ramp(s, x, "EASE"),
    "stepped ramp": lambda s, x: ramp(s, x, "CONSTANT"),
    "curves": curves,
    "bright curves": lambda s, x: curves(s, s.mix("ADD", 1.0, x, TINT)),
    "float curve": float_curve,
    "hsv": through_hsv,
    **{
        kind: map_range(kind)
        for kind in choices(bpy.types.ShaderNodeMapRange, "interpolation_type")
    },
}


@pytest.mark.parametrize("name", ADJUSTMENTS)
def test_adjusted_image(shader, photo, matches_cycles, name):
    matches_cycles(ADJUSTMENTS[name](shader, shader.texture(photo())))


@pytest.mark.parametrize("constant", [False, True])
def test_an_empty_range(shader, photo, matches_cycles, constant):
    value = 0.2 if constant else shader.texture(photo())
    matches_cycles(shader.add("MapRange", {0: value, 1: 0.5, 2: 0.5, 3: 0.3}, clamp=False))


def test_constants_fold(shader, matches_cycles):
    color = shader.add("RGB")
    color.outputs[0].default_value = (0.2, 0.7, 0.4, 1)
    for name in ("invert", "hue", "gamma", "contrast", "curves", "hsv", "legacy mix", "eased ramp"):
        color = ADJUSTMENTS[name](shader, color)
    assert not matches_cycles(color).maps


def test_factors_leave_the_image_alone(shader, photo, matches_cycles, tmp_path):
    tinted = shader.mix("MULTIPLY", 0.6, shader.texture(photo()), TINT, clamp_result=True)
    scaled = shader.add("VectorMath", {0: tinted}, operation="SCALE")
    scaled.inputs["Scale"].default_value = 3
    texture = matches_cycles(scaled).emission_map
    assert texture.image.read() == (tmp_path / "photo0.png").read_bytes()


@pytest.mark.parametrize("kind", ["POINT", "TEXTURE", "VECTOR"])
def test_mapping(shader, photo, matches_cycles, kind):
    node = shader.add("Mapping", {0: shader.add("UVMap", uv_map="Second"), 1: (0, 0.25, 0.1)})
    node.vector_type = kind
    shader.feed(node, {"Rotation": (0.2, -0.3, math.radians(30)), "Scale": (2, -0.7, 1.5)})
    again = shader.add("VectorMath", {0: node, 1: (0.1, 0.3, 0)}, operation="SUBTRACT")
    assert matches_cycles(shader.texture(photo(), again)).emission_map.uv_set == "Second"


def test_swapped_coordinates_and_the_nodes_own_mapping(shader, photo, matches_cycles):
    u, v, _ = shader.add("SeparateXYZ", {0: shader.add("TexCoord").outputs["UV"]}).outputs
    texture = shader.texture(photo(), shader.add("CombineXYZ", {0: v, 1: u}))
    texture.texture_mapping.scale, texture.texture_mapping.translation = (2, 3, 1), (0.3, 0, 0)
    matches_cycles(texture)


def test_a_fixed_coordinate_picks_from_a_palette(shader, photo, matches_cycles):
    matches_cycles(shader.texture(photo(), shader.add("CombineXYZ", {0: 0.3, 1: 0.8})))


@pytest.mark.parametrize("extension", ["EXTEND", "CLIP", "MIRROR"])
def test_wrap(shader, photo, matches_cycles, extension):
    matches_cycles(shader.texture(photo(), extension=extension))


def test_a_clipped_decal_leaves_the_colour_around_it(shader, photo, matches_cycles):
    decal = shader.texture(photo(alpha=True), extension="CLIP")
    matches_cycles(shader.mix("MIX", decal.outputs["Alpha"], TINT, decal), 0.02)


def group(name, inputs, outputs):
    tree = bpy.data.node_groups.new(name, "ShaderNodeTree")
    for side, sockets in (("INPUT", inputs), ("OUTPUT", outputs)):
        for socket, kind in sockets.items():
            tree.interface.new_socket(socket, in_out=side, socket_type=f"NodeSocket{kind}")
    built = Tree(tree)
    return built, built.add("NodeGroupInput").outputs, built.add("NodeGroupOutput")


def test_nested_groups_keep_each_use_apart(shader, photo, matches_cycles):
    inner, given, out = group("Inner", {"A": "Color", "B": "Float"}, {"C": "Color"})
    inner.feed(out, {0: inner.mix("MULTIPLY", 1.0, given["A"], given["B"])})
    outer, given, out = group("Outer", {"A": "Color", "Grey": "Color"}, {"C": "Color"})
    halved = outer.add("Group", {0: given["A"], 1: 0.5}, node_tree=inner.tree)
    outer.feed(out, {0: outer.add("Group", {0: halved, 1: given["Grey"]}, node_tree=inner.tree)})
    rerouted = shader.add(
        "NodeReroute", {0: shader.add("NodeReroute", {0: shader.texture(photo())})}
    )
    material = matches_cycles(shader.add("Group", {0: rerouted, 1: TINT}, node_tree=outer.tree))
    assert material.emission_map.image.name == "photo0.png"


def test_an_unplugged_group_vector_means_the_uvs(shader, photo, matches_cycles):
    inner, given, out = group("Inner", {"Vector": "Vector"}, {"C": "Color"})
    inner.feed(out, {0: inner.texture(photo(), given["Vector"])})
    inner.tree.interface.items_tree["Vector"].hide_value = True
    matches_cycles(shader.add("Group", node_tree=inner.tree))


def test_a_hidden_group_input_keeps_its_value(shader, matches_cycles):
    inner, given, out = group("Inner", {"A": "Color"}, {"C": "Color"})
    inner.feed(out, {0: inner.add("Invert", {1: given["A"]})})
    node = shader.add("Group", {0: TINT}, node_tree=inner.tree)
    inner.tree.interface.items_tree["A"].hide_value = True
    matches_cycles(node)


def test_muted_nodes_and_links(shader, photo, matches_cycles):
    passed = shader.add("Invert", {1: shader.texture(photo())}, mute=True)
    product = shader.mix("MULTIPLY", 1.0, passed, TINT)
    shader.feed(product, {0: shader.texture(photo(2))})
    product.inputs[0].links[0].is_muted = True
    assert matches_cycles(product).emission_map.image.name == "photo0.png"


def through(shader, source, entry, exit_):
    inner, given, out = group("Through", {"A": entry}, {"B": exit_})
    inner.feed(out, {0: given["A"]})
    return shader.add("Group", {0: source}, node_tree=inner.tree)


def swatch(shader):
    node = shader.add("RGB")
    node.outputs[0].default_value = TINT
    return node


SOURCES = {
    "image": lambda s, x: x,
    "vector": lambda s, x: s.add("VectorMath", {0: x, 1: (1, -2.5, 0.5)}),
    "RGB node": lambda s, x: swatch(s),
    "folded colour": lambda s, x: s.mix("MIX", 0.5, TINT, (0, 1, 0, 1)),
    "folded vector": lambda s, x: s.add("CombineXYZ", {0: 2.5, 1: -3, 2: 0.2}),
    "mixed RGB node": lambda s, x: s.mix("MIX", 0.5, swatch(s), (0, 1, 0, 1)),
}
PASSAGES = {
    "muted ramp": lambda s, x: s.add("ValToRGB", {0: x}, mute=True),
    "muted grey": lambda s, x: s.add("RGBToBW", {0: x}, mute=True),
    "float entry": lambda s, x: through(s, x, "Float", "Color"),
    "float exit": lambda s, x: through(s, x, "Color", "Float"),
    "switch": lambda s, x: through(s, x, "Bool", "Color"),
    "vector to number": lambda s, x: s.math("ABSOLUTE", through(s, x, "Vector", "Vector")),
}


@pytest.mark.parametrize("passage", PASSAGES)
@pytest.mark.parametrize("source", SOURCES)
def test_types_convert_where_cycles_converts_them(shader, photo, matches_cycles, source, passage):
    value = SOURCES[source](shader, shader.texture(photo(space="Non-Color")))
    matches_cycles(PASSAGES[passage](shader, value))


def test_for_eevee_too_a_muted_ramp_keeps_the_colour(shader, export):
    shader.set(base_color=PASSAGES["muted ramp"](shader, swatch(shader)))
    assert export().material("Material").base_color == pytest.approx(TINT[:3])


@pytest.mark.parametrize("fed", [False, True])
def test_a_muted_node_with_a_loose_end(shader, matches_cycles, fed):
    shader.set(emission_color=TINT)
    matches_cycles(shader.add("Invert", {1: shader.add("NodeReroute")} if fed else {}, mute=True))


def test_a_lost_node_behind_a_reroute_counts_as_unplugged(shader, export):
    shader.set(base_color=TINT)
    shader.set(base_color=shader.add("NodeReroute", {0: shader.add("TexNoise").outputs["Color"]}))
    assert export(bake="none").material("Material").base_color == pytest.approx(TINT[:3])
    assert warned(export) == [("procedural_input", "Material")]


@pytest.mark.parametrize("typed", [False, True])
def test_a_colour_that_leaves_a_group_as_a_shader(shader, photo, export, typed):
    shader.surface(through(shader, TINT if typed else shader.texture(photo()), "Color", "Shader"))
    expected, material = shader.cycles(), export().material("Material")
    np.testing.assert_allclose(shader.shade(material, "emission"), expected, atol=0.01)


def test_separate_color_in_a_group_keeps_both_channels(shader, photo, export):
    inner, given, out = group("Split", {"A": "Color"}, {"G": "Float", "B": "Float"})
    parts = inner.add("SeparateColor", {0: given["A"]}).outputs
    inner.feed(out, {0: parts[1], 1: parts[2]})
    node = shader.add("Group", {0: shader.texture(photo(space="Non-Color"))}, node_tree=inner.tree)
    shader.set(roughness=node.outputs["G"], metallic=node.outputs["B"])
    expected, paw = shader.cycles("ROUGHNESS"), export()
    material = paw.material("Material")
    np.testing.assert_allclose(shader.shade(material, "roughness"), expected[:, :1], atol=1e-3)
    assert (material.roughness_map.channel, material.metallic_map.channel) == (
        Channel.GREEN,
        Channel.BLUE,
    )
    assert (len(paw.images), material.metallic) == (1, 1)


@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize(
    "sockets", [("Color", "Shader"), ("Shader", "Shader"), ("Shader", "Color")]
)
def test_a_shader_socket_linked_into_a_colour(shader, matches_cycles, sockets, real):
    shader.set(emission_color=(0.1, 0.2, 0.3, 1))
    source = shader.add("Emission", {0: TINT}) if real else swatch(shader)
    matches_cycles(through(shader, source, *sockets))


@pytest.mark.parametrize("deformer", ["skin", "shape key"])
def test_copies_of_a_character_keep_their_own_object_colours(shader, export, deformer):
    shader.set(base_color=shader.add("ObjectInfo").outputs["Color"])
    body = clips.skin(clips.arm()) if deformer == "skin" else shader.object
    body.data.materials.append(shader.material)
    if deformer == "shape key":
        clips.with_shape_key(body)
    twin = body.copy()
    bpy.context.scene.collection.objects.link(twin)
    body.color, twin.color = (1, 0, 0, 1), (0, 0, 1, 1)
    file = export()
    first, second = file.node(body.name), file.node(twin.name)
    assert first.mesh == second.mesh
    assert first.materials[0].base_color.tolist() == [1, 0, 0]
    assert second.materials[0].base_color.tolist() == [0, 0, 1]


def test_a_factor_can_take_a_base_colour_past_one(shader, photo, export):
    shader.set(base_color=shader.mix("MULTIPLY", 1.0, shader.texture(photo()), (2, 2, 2, 1)))
    shader.feed(shader.bsdf, {"Specular IOR Level": 0.0})
    expected = shader.cycles("DIFFUSE", pass_filter={"COLOR"})
    assert expected.max() > 1.5
    found = shader.shade(export().material("Material"), "base_color")
    np.testing.assert_allclose(found, expected, atol=0.01)

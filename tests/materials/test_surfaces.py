import bpy
import numpy as np
import pytest

from southpaw.paw.enums import AlphaMode, Channel, ColorSpace, Filter
from support.materials import Shader, noise, texels, warned

RED = (0.8, 0.1, 0.05, 1)


def test_principled_constants(shader, export):
    shader.set(base_color=RED, metallic=0.25, roughness=0.75, alpha=0.5)
    shader.set(emission_color=(0, 0.5, 1, 1), emission_strength=4.0)
    shader.material.use_backface_culling, shader.material["surface"] = True, "wood"
    found = export().material("Material")
    np.testing.assert_allclose([found.base_color, found.emission], [RED[:3], (0, 2, 4)])
    assert (found.metallic, found.roughness, found.alpha) == (0.25, 0.75, 0.5)
    assert (found.alpha_mode, found.cull_back_faces) == (AlphaMode.BLEND, True)
    assert found.properties == {"surface": "wood"}
    assert not warned(export)


def test_without_nodes_the_viewport_settings_count(shader, export):
    material = shader.material
    material.diffuse_color, material.metallic, material.specular_intensity = RED, 0.25, 0.125
    if bpy.app.version < (5, 0):
        material.use_nodes = False
    else:
        shader.tree.nodes.clear()
    found = export().material("Material")
    np.testing.assert_allclose([*found.base_color, found.metallic], [*RED[:3], 0.25])
    assert (found.ior, found.specular) == (1.5, 0.25)


@pytest.mark.parametrize(
    ("kind", "base", "emission", "metallic"),
    [
        ("BsdfDiffuse", 1, 0, 0),
        ("BsdfAnisotropic", 1, 0, 1),
        ("Emission", 0, 1, 0),
        ("RGB", 0, 1, 0),
    ],
)
def test_simple_shaders(shader, export, kind, base, emission, metallic):
    node = shader.add(kind)
    (node.inputs or node.outputs)[0].default_value = RED
    shader.surface(node)
    found = export().material("Material")
    np.testing.assert_allclose(
        [found.base_color, found.emission], np.outer((base, emission), RED[:3])
    )
    assert found.metallic == metallic
    assert not warned(export)


@pytest.mark.parametrize(("engine", "expected"), [("CYCLES", 0), ("BLENDER_WORKBENCH", 1)])
def test_the_output_for_the_scenes_renderer_counts(scene, shader, export, engine, expected):
    shader.output.target, scene.render.engine = "CYCLES", engine
    shader.add(
        "OutputMaterial", {0: shader.add("BsdfPrincipled", {"Metallic": 1.0})}, target="EEVEE"
    )
    assert export().material("Material").metallic == expected


@pytest.mark.parametrize("kind", ["MixShader", "AddShader"])
def test_emission_joins_a_surface(shader, photo, export, kind):
    shader.set(base_color=shader.texture(photo()))
    shaders = [
        shader.add("BsdfDiffuse", {0: shader.texture(photo())}),
        shader.add("Emission", {0: RED}),
    ]
    inputs = [0.25, *shaders] if kind == "MixShader" else shaders
    shader.surface(shader.add(kind, dict(enumerate(inputs))))
    found = export().material("Material")
    colors = shader.cycles("DIFFUSE", pass_filter={"COLOR"})
    np.testing.assert_allclose(shader.shade(found, "base_color"), colors, atol=1e-3)
    np.testing.assert_allclose(shader.shade(found, "emission"), shader.cycles(), atol=1e-3)
    assert not warned(export)


@pytest.mark.parametrize("transparent", [1, 2])
def test_mixing_with_transparent_gives_alpha(shader, photo, export, transparent):
    texture = shader.texture(photo(alpha=True))
    inputs = {0: texture.outputs["Alpha"], transparent: shader.add("BsdfTransparent")}
    shader.surface(shader.add("MixShader", {**inputs, 3 - transparent: shader.add("Emission")}))
    found = export().material("Material")
    np.testing.assert_allclose(shader.shade(found, "alpha"), shader.cycles()[:, :1], atol=3e-3)
    assert found.alpha_mode == AlphaMode.BLEND
    assert not warned(export)


@pytest.mark.parametrize(
    ("back", "is_double_sided", "is_culled", "is_lost"),
    [
        ("BsdfTransparent", 0, True, False),
        ("BsdfTransparent", 1, False, False),
        ("Emission", 0, False, True),
    ],
)
def test_back_faces(shader, photo, export, back, is_double_sided, is_culled, is_lost):
    shader.set(base_color=shader.texture(photo()))
    is_front = shader.math("SUBTRACT", 1.0, shader.add("NewGeometry").outputs["Backfacing"])
    factor = shader.math("MAXIMUM", is_front, is_double_sided)
    shader.surface(shader.add("MixShader", {0: factor, 1: shader.add(back), 2: shader.bsdf}))
    found = export().material("Material")
    assert (found.cull_back_faces, found.alpha_mode) == (is_culled, AlphaMode.OPAQUE)
    assert (found.base_color_map.image.name, found.baked) == ("photo0.png", False)
    assert warned(export) == [("unsupported_shader", "Material")] * is_lost


def hard_ramp(shader, alpha):
    node = shader.add("ValToRGB", {0: alpha})
    node.color_ramp.interpolation, node.color_ramp.elements[1].position = "CONSTANT", 0.35
    return node


@pytest.mark.parametrize(
    "clip",
    [
        lambda s, x: s.math("ROUND", x),
        lambda s, x: s.math("GREATER_THAN", x, 0.3),
        lambda s, x: s.math("SUBTRACT", 1.0, s.math("LESS_THAN", s.math("MULTIPLY", x, 0.8), 0.3)),
        lambda s, x: s.math("LESS_THAN", 0.7, x, use_clamp=True),
        lambda s, x: s.math("LESS_THAN", x, 0.7),
        hard_ramp,
    ],
)
def test_alpha_clip(shader, photo, export, clip):
    shader.set(alpha=clip(shader, shader.texture(photo(alpha=True)).outputs["Alpha"]))
    shader.set(emission_strength=1.0)
    found = export().material("Material")
    assert found.alpha_mode == AlphaMode.MASK
    drawn = shader.shade(found, "alpha")[:, 0] >= found.alpha_cutoff
    np.testing.assert_array_equal(drawn, shader.cycles()[:, 0] > 0.5)
    assert 0 < drawn.mean() < 1


def test_alpha_of_an_image_without_one_is_opaque(shader, photo, export):
    shader.set(alpha=shader.texture(photo()).outputs["Alpha"])
    found = export().material("Material")
    assert (found.alpha_mode, found.maps) == (AlphaMode.OPAQUE, {})


def test_a_colour_attribute_multiplies(shader, photo, export):
    paint = shader.add("VertexColor", layer_name="Paint")
    color = shader.mix("MULTIPLY", 1.0, paint, shader.texture(photo()))
    shader.surface(shader.add("BsdfDiffuse", {0: color}))
    expected = shader.cycles("DIFFUSE", pass_filter={"COLOR"})
    shader.surface(shader.bsdf)
    shader.set(base_color=color, alpha=paint.outputs["Alpha"])
    found = export().material("Material")
    np.testing.assert_allclose(shader.shade(found, "base_color"), expected, atol=1e-3)
    assert (found.color_set, found.vertex_alpha, found.alpha_mode) == (
        "Paint",
        True,
        AlphaMode.BLEND,
    )


@pytest.mark.parametrize(
    "adjust", [lambda s, x: s.add("Invert", {1: x}), lambda s, x: s.math("MULTIPLY", x, 2.5)]
)
def test_gloss_and_boosted_maps_are_baked(shader, photo, export, adjust):
    shader.set(roughness=adjust(shader, shader.texture(photo())))
    found = export().material("Material")
    expected = shader.cycles("ROUGHNESS")[:, :1]
    np.testing.assert_allclose(shader.shade(found, "roughness"), expected, atol=3e-3)
    assert found.roughness <= 1


def test_normal_map(shader, photo, export):
    texture = shader.texture(photo(space="Non-Color"), interpolation="Cubic")
    shader.set(normal=shader.add("NormalMap", {0: 0.5, 1: texture}, uv_map="Second"))
    found = export().material("Material")
    assert (found.normal_strength, found.tangent_set) == (0.5, "Second")
    assert (found.normal_map.filter, found.normal_map.image.color_space) == (
        Filter.CUBIC,
        ColorSpace.DATA,
    )
    bare = export(textures="none")
    assert not bare.images
    assert "TANGENT" in [stream.semantic.name for stream in bare.meshes[0].streams]


def test_directx_normals_get_their_green_flipped(shader, photo, export):
    color, node = shader.texture(photo(space="Non-Color")), shader.add("NormalMap")
    if hasattr(node, "convention"):
        node.convention = "DIRECTX"
    else:
        red, green, blue = shader.add("SeparateColor", {0: color}).outputs
        color = shader.add("CombineColor", {0: red, 1: shader.add("Invert", {1: green}), 2: blue})
    shader.set(normal=shader.feed(node, {"Color": color}))
    expected = noise() * (1, -1, 1, 1) + (0, 1, 0, 0)
    np.testing.assert_allclose(texels(export().images[0]), expected, atol=1e-5)


def test_gltf_occlusion_group(shader, photo, export):
    tree = bpy.data.node_groups.new("glTF Material Output.001", "ShaderNodeTree")
    tree.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
    red = shader.add("SeparateColor", {0: shader.texture(photo(space="Non-Color"))})
    shader.add("Group", {0: shader.mix("MIX", 0.25, (1, 1, 1, 1), red)}, node_tree=tree)
    found = export().material("Material")
    assert (found.occlusion_strength, found.occlusion_map.channel) == (0.25, Channel.RED)


def test_unbaked_inputs_give_one_warning_and_count_as_unplugged(shader, export):
    shader.set(base_color=RED)
    shader.set(base_color=shader.add("TexChecker"), roughness=shader.add("TexNoise"))
    np.testing.assert_allclose(export(bake="none").material("Material").base_color, RED[:3])
    assert warned(export) == [("procedural_input", "Material")]
    assert "Checker Texture" in export.report.warnings[0].message


def test_unused_nodes_do_not_warn(shader, export):
    shader.set(base_color=shader.mix("MIX", 0.0, RED, shader.add("TexNoise")))
    shader.set(emission_color=shader.add("TexNoise"), emission_strength=0.0)
    export()
    assert not warned(export)


@pytest.mark.parametrize(
    "layer",
    [
        lambda s, image: s.add("TexNoise"),
        lambda s, image: s.texture(image, s.add("UVMap", uv_map="Second")),
    ],
)
def test_the_first_image_survives_a_layer_that_is_lost(shader, photo, export, layer):
    shader.set(
        base_color=shader.mix("MULTIPLY", 1.0, shader.texture(photo()), layer(shader, photo(1)))
    )
    found = export(bake="none").material("Material")
    assert (found.base_color_map.image.name, *found.base_color) == ("photo0.png", 1, 1, 1)
    assert warned(export) == [("procedural_input", "Material")]


@pytest.mark.parametrize(
    ("code", "build"),
    [
        ("unsupported_shader", lambda s, x: s.surface(s.add("BsdfToon"))),
        ("unsupported_shader", lambda s, x: s.feed(s.output, {"Volume": s.add("VolumeScatter")})),
        (
            "procedural_input",
            lambda s, x: s.feed(s.output, {"Displacement": s.add("Displacement")}),
        ),
        ("procedural_input", lambda s, x: s.set(normal=s.add("Bump", {"Height": s.texture(x)}))),
        ("procedural_input", lambda s, x: s.set(normal=s.add("NormalMap", space="OBJECT"))),
        ("procedural_input", lambda s, x: s.set(metallic=s.add("VertexColor"))),
        ("procedural_input", lambda s, x: s.set(metallic=s.texture(x, s.add("TexCoord")))),
        ("procedural_input", lambda s, x: s.set(metallic=s.texture(x, projection="BOX"))),
        (
            "procedural_input",
            lambda s, x: s.set(
                metallic=s.texture(x, s.add("VectorMath", {0: s.add("UVMap")}, operation="SINE"))
            ),
        ),
        (
            "unsupported_shader",
            lambda s, x: s.surface(
                s.add(
                    "BsdfAnisotropic",
                    {"Anisotropy": 0.8, "Tangent": s.add("Tangent", direction_type="UV_MAP")},
                )
            ),
        ),
        ("missing_image", lambda s, x: s.set(metallic=s.add("TexImage"))),
        ("invalid_number", lambda s, x: s.set(metallic=s.math("EXPONENT", 1000.0))),
    ],
)
def test_what_the_file_cannot_hold_without_baking_warns(shader, photo, export, code, build):
    build(shader, photo())
    export(bake="none")
    assert warned(export) == [(code, "Material")]


def test_an_add_ons_shader_with_sockets_that_hold_no_value(shader, export):
    class BareSocket(bpy.types.NodeSocket):
        bl_label = "Bare"

        def draw(self, context, layout, node, text):
            layout.label(text=text)

    class ForeignShader(bpy.types.ShaderNode):
        bl_label = "Foreign"

    register, unregister = bpy.utils.register_classes_factory((BareSocket, ForeignShader))
    register()
    try:
        node = shader.tree.nodes.new("ForeignShader")
        node.inputs.new("BareSocket", "Roughness")
        shader.surface(node.outputs.new("NodeSocketShader", "Shader"))
        export()
    finally:
        shader.tree.nodes.clear()
        unregister()
    assert warned(export) == [("unsupported_shader", "Material")]


def test_shared_parts_of_a_tree_are_read_once(shader, photo, export):
    value = shader.texture(photo())
    for _ in range(40):
        value = shader.math("MAXIMUM", value, value)
    shader.set(metallic=value)
    surface = shader.bsdf
    for _ in range(40):
        surface = shader.add("MixShader", {1: surface, 2: surface})
    shader.surface(surface)
    assert "metallic" in export().material("Material").maps


def test_a_cycle_or_a_long_chain_does_not_stop_the_export(shader, export):
    first = shader.math("ADD")
    shader.set(metallic=shader.feed(first, {0: shader.math("ADD", first)}))
    other = Shader("Long")
    value = other.math("ADD", 0.25, 0.25)
    for _ in range(260):
        value = other.math("ADD", value, 0.001)
    other.set(metallic=value)
    assert export().material("Long").metallic == pytest.approx(0.26 + 0.5, abs=1e-4)
    assert not warned(export)


def test_colours_of_a_wider_working_space_become_rec709(shader, export):
    shader.set(base_color=(0.5, 0.25, 0.125, 1))
    if bpy.app.version >= (5, 0):
        bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=True)
        assert shader.bsdf.inputs["Base Color"].default_value[0] < 0.45
    np.testing.assert_allclose(
        export().material("Material").base_color, (0.5, 0.25, 0.125), atol=2e-3
    )

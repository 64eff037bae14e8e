"""What is baked must look as the scene itself does in Cycles."""

import bpy
import numpy as np
import pytest

from southpaw.paw.enums import AlphaMode, Semantic
from support.looks import assert_alike, drawn, new_material, rendered
from support.materials import Tree, texels, warned
from support.scenes import add, collection, geometry_nodes, instance, mesh, primitive, rig, scatter

pytestmark = pytest.mark.usefixtures("scene")

SIZE = 128
RED = (0.8, 0.1, 0.05, 1)


def ball(**settings):
    """A smooth sphere that is turned and stretched, with UVs that do not overlap."""
    owner = primitive("uv_sphere", segments=16, ring_count=8)
    owner.data.shade_smooth()
    owner.rotation_euler, owner.scale, owner.location = (0.9, 0.4, 0.2), (2.5, 2, 1.5), (0.2, 0, 1)
    for name, value in settings.items():
        setattr(owner, name, value)
    return owner


def without_uvs(owner):
    owner.data.uv_layers.remove(owner.data.uv_layers[0])
    return owner


def noise(built, vector=None, scale=1.0):
    inputs = {"Scale": scale, "Detail": 0.0} | ({"Vector": vector} if vector else {})
    return built.add("TexNoise", inputs).outputs["Color"]


def coordinates(built, name, **settings):
    return built.add("TexCoord", **settings).outputs[name]


def uv_sets(file):
    return [stream.name for stream in file.meshes[0].streams_of(Semantic.UV)]


@pytest.fixture
def check(export):
    """Plugs a source into an input, and compares that input of the file with Cycles."""

    def run(built, source, name="base_color", tolerance=0.03, **options):
        built.feed(built.bsdf, {name.replace("_", " ").title(): source})
        file = export(**{"bake_size": SIZE} | options)
        assert not warned(export)
        assert_alike(drawn(file, name), rendered(built, source), tolerance)
        return file

    return run


def attribute(built, owner):
    heights = owner.data.attributes.new("height", "FLOAT", "POINT")
    heights.data.foreach_set("value", [vertex.co.x / 2 + 0.5 for vertex in owner.data.vertices])
    return built.add("ValToRGB", {0: built.add("Attribute", attribute_name="height").outputs[2]})


def in_groups(built, owner):
    for name in ("Inner", "Outer"):
        tree = bpy.data.node_groups.new(name, "ShaderNodeTree")
        tree.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketColor")
        group = Tree(tree)
        inner = bpy.data.node_groups["Inner"]
        source = noise(group, scale=2.0) if tree == inner else group.add("Group", node_tree=inner)
        group.add("NodeGroupOutput", {0: source})
    return built.add("Group", node_tree=tree)


SOURCES = {
    "generated": lambda built, owner: noise(built, scale=3.0),
    "object": lambda built, owner: noise(built, coordinates(built, "Object")),
    "other object": lambda built, owner: noise(
        built,
        coordinates(built, "Object", object=add("Empty", location=(1, 2, 3), scale=(2, 3, 2))),
    ),
    "position": lambda built, owner: noise(built, built.add("NewGeometry"), 0.5),
    "slope": lambda built, owner: built.add(
        "VectorMath", {0: built.add("NewGeometry").outputs["Normal"]}, operation="ABSOLUTE"
    ),
    "uv": lambda built, owner: noise(built, coordinates(built, "UV"), 4.0),
    "offset": lambda built, owner: built.add(
        "VectorMath", {0: built.add("Displacement", {"Scale": 0.5})}, operation="ABSOLUTE"
    ),
    "attribute": attribute,
    "groups": in_groups,
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_procedural_colour(check, source):
    built = new_material(owner := ball())
    file = check(built, SOURCES[source](built, owner))
    assert (uv_sets(file), file.materials[0].baked) == (["UVMap"], True)


def test_box_projection(check, photo):
    built, image = new_material(ball()), photo(size=(3, 3))
    settings = {"projection": "BOX", "projection_blend": 0.5, "interpolation": "Linear"}
    check(built, built.texture(image, coordinates(built, "Generated"), **settings))


@pytest.mark.parametrize(
    ("name", "output"), [("", "Color"), ("Paint", "Color"), ("Paint", "Alpha")]
)
def test_an_image_that_is_placed_by_vertex_colours(check, photo, name, output):
    built = new_material(owner := ball())
    paint = owner.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    for value, vertex in zip(paint.data, owner.data.vertices, strict=True):
        value.color = np.array([*vertex.co.zyx, vertex.co.y]) / 3 + 0.5
    owner.data.color_attributes.render_color_index = 0
    place = built.add("VertexColor", layer_name=name).outputs[output]
    image = photo(size=(3, 3), space="Non-Color")
    check(built, built.texture(image, place, interpolation="Linear"))


def test_layers_on_different_uv_sets(check, photo):
    built = new_material(owner := ball())
    second = owner.data.uv_layers.new(name="Second")
    for corner in second.data:
        corner.uv = corner.uv.yx
    first = built.texture(photo(1, size=(3, 3)), interpolation="Linear")
    other = built.texture(
        photo(2, size=(3, 3)), built.add("UVMap", uv_map="Second"), interpolation="Linear"
    )
    check(built, built.mix("MIX", 0.5, first, other))


@pytest.mark.parametrize("modifier", ["SUBSURF", "ARRAY", "SIMPLE_DEFORM", "DISPLACE"])
def test_generated_coordinates_under_modifiers(check, modifier):
    built = new_material(owner := primitive("monkey", size=3, rotation=(-1.2, 0, 0)))
    owner.modifiers.new("Modifier", modifier)
    if modifier == "SUBSURF":
        owner.modifiers[0].render_levels = 1
    check(built, noise(built, scale=2.0), tolerance=0.02)


def test_a_scatter_of_a_shaped_mesh_has_the_generated_coordinates_of_its_basis(check):
    built = new_material(owner := ball(hide_render=True))
    owner.shape_key_add()
    key = owner.shape_key_add()
    key.value = 1
    for point in key.data:
        point.co.x += 0.4 * point.co.z
    scatter(add("Field", mesh([(0, 0, 0)], []), scale=(2.5, 2.5, 2.5)), owner)
    check(built, noise(built, scale=2.0))


def test_a_mesh_that_is_pressed_into_a_line_does_not_stop_the_export(export):
    """Rounding gives these faces an area but no normal, on which Smart UV Project never ends."""
    start = (0.568516731262207, -0.11692661046981812, 4.249422550201416)
    near = (0.8952860236167908, 0.2698379158973694, 3.7519824504852295)
    far = (0.904259443283081, 0.28045886754989624, 3.7383222579956055)
    faces = [(0, 2, 1), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)]
    built = new_material(add("Line", mesh([start, near, start, start, far, start], faces)))
    built.feed(built.bsdf, {"Base Color": noise(built)})
    assert len(export(bake_size=64).world_triangles()) == 8


def test_each_island_keeps_its_random_number(check):
    built = new_material(primitive("monkey", size=4, rotation=(-1.2, 0, 0)))
    check(built, built.add("NewGeometry").outputs["Random Per Island"])


def test_a_text_object(check):
    text = bpy.data.curves.new("Text", "FONT")
    text.body, text.size, text.offset, text.align_x, text.align_y = "B", 7, 0.05, "CENTER", "CENTER"
    built = new_material(add("Text", text))
    check(built, coordinates(built, "Generated"))


def test_a_deformed_mesh_and_its_applied_copy_have_their_own_generated_coordinates(check):
    built = new_material(owner := ball(location=(-1.5, 0, 0)))
    owner.modifiers.new("Twist", "SIMPLE_DEFORM").angle = 1.5
    twisted = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
    applied = add("Applied", bpy.data.meshes.new_from_object(twisted), location=(1.5, 0, 0))
    applied.rotation_euler, applied.scale = owner.rotation_euler, owner.scale
    assert len(check(built, noise(built, coordinates(built, "Generated"), 3.0)).meshes) == 2


def bump(built, **inputs):
    height = noise(built, coordinates(built, "Object"), 1.5)
    return built.add("Bump", {"Height": height, "Distance": 0.5, **inputs})


@pytest.mark.parametrize("make", [ball, lambda: without_uvs(ball(scale=(-2, 2.5, 1.5)))])
def test_bump_becomes_a_normal_map(check, make):
    built = new_material(make())
    file = check(built, bump(built), "normal", 0.06)
    assert file.materials[0].tangent_set == file.materials[0].normal_map.uv_set == uv_sets(file)[0]


def test_a_procedural_normal_map_on_uvs_alone_keeps_its_tangents(check):
    built = new_material(ball())
    color = built.mix("MIX", 0.5, (0.5, 0.5, 1, 1), noise(built, coordinates(built, "UV"), 4.0))
    check(built, built.add("NormalMap", {"Color": color}), "normal", 0.04)


def test_two_normal_maps_that_are_added_are_baked_once_for_any_turn(check):
    built = new_material(owner := ball(scale=(1.5,) * 3, location=(-1.5, 0, 0)))
    add("Turned", owner.data, scale=(1.5,) * 3, location=(1.5, 0, 0))
    color = built.mix("MIX", 0.5, (0.5, 0.5, 1, 1), noise(built, coordinates(built, "UV"), 4.0))
    maps = {side: built.add("NormalMap", {0: 1.0 + side, 1: color}) for side in (0, 1)}
    total = built.add("VectorMath", {0: built.add("VectorMath", maps)}, operation="NORMALIZE")
    assert len(check(built, total, "normal", 0.04).materials) == 1


def test_displacement_becomes_a_normal_map(export):
    built = new_material(ball())
    height = noise(built, coordinates(built, "Object"), 1.5)
    built.feed(built.output, {"Displacement": built.add("Displacement", {0: height, "Scale": 0.3})})
    found = drawn(export(bake_size=SIZE), "normal")
    assert_alike(found, rendered(built, built.add("NewGeometry").outputs["Normal"]), 0.06)
    assert not warned(export)


def test_many_inputs_come_apart_again(export):
    built = new_material(ball())
    built.feed(built.bsdf, {"Coat Weight": 1.0, "Emission Strength": 5.0})
    names = ("base_color", "metallic", "roughness", "alpha", "coat_tint", "coat_roughness", "ior")
    sources = {}
    for number, name in enumerate(("emission_color", *names)):
        color = noise(built, scale=2 + number / 4)
        sources[name] = (
            color if name.endswith(("color", "tint")) else built.add("RGBToBW", {0: color})
        )
        built.feed(
            built.bsdf, {"IOR" if name == "ior" else name.replace("_", " ").title(): sources[name]}
        )
    file = export(bake_size=SIZE)
    assert file.materials[0].alpha_mode == AlphaMode.BLEND
    assert_alike(drawn(file, "emission") / 5, rendered(built, sources["emission_color"]), 0.02)
    for name in names:
        assert_alike(drawn(file, name), rendered(built, sources[name]), 0.02)


def test_a_mask_mixes_whole_shaders(export):
    built = new_material(ball())
    mask = built.add("RGBToBW", {0: noise(built, scale=2.0)})
    built.feed(built.bsdf, {"Base Color": RED, "Roughness": 0.9})
    metal = built.add("BsdfAnisotropic", {"Color": (0, 1, 1, 1), "Roughness": 0.1})
    built.feed(built.output, {0: built.add("MixShader", {0: mask, 1: built.bsdf, 2: metal})})
    file = export(bake_size=SIZE)
    assert not warned(export)
    assert_alike(drawn(file, "metallic"), rendered(built, mask))
    assert_alike(
        drawn(file, "base_color"), rendered(built, built.mix("MIX", mask, RED, (0, 1, 1, 1)))
    )


def test_exact_inputs_stay_beside_a_baked_one(export, photo, tmp_path):
    built = new_material(without_uvs(ball()))
    built.feed(built.bsdf, {"Roughness": noise(built), "Base Color": built.texture(photo())})
    built.feed(built.bsdf, {"Metallic": 0.3})
    (material,) = export(bake_size=16).materials
    assert material.base_color_map.image.read() == (tmp_path / "photo0.png").read_bytes()
    assert (material.metallic, material.roughness_map.image.width) == (pytest.approx(0.3), 16)


def test_a_procedural_cutout_is_a_mask(export):
    built = new_material(ball())
    built.feed(built.bsdf, {"Alpha": built.add("TexChecker").outputs[1]})
    assert export(bake_size=16).materials[0].alpha_mode == AlphaMode.MASK


def test_a_constant_that_only_cycles_knows_is_a_factor(shader, export):
    shader.surface(shader.add("Blackbody", {0: 3000.0}))
    file = export()
    np.testing.assert_allclose(file.materials[0].emission, shader.cycles()[0], rtol=1e-5)
    assert (file.images, warned(export)) == ([], [])


def test_fresnel_is_taken_head_on_with_a_warning(export):
    built = new_material(without_uvs(ball()))
    built.feed(built.bsdf, {"Metallic": built.add("Fresnel", {"IOR": 2.0})})
    file = export()
    assert file.materials[0].metallic == pytest.approx(1 / 9, abs=1e-4)
    assert (uv_sets(file), warned(export)) == ([], [("procedural_input", "Material")])
    assert "head-on" in export.report.warnings[0].message


def test_the_radial_tangent_of_anisotropy_becomes_an_angle(export):
    built = new_material(primitive("plane", size=5))
    built.feed(built.bsdf, {"Anisotropic": 0.5, "Anisotropic Rotation": 0.125})
    file = export(bake_size=SIZE)
    angles = (drawn(file, "anisotropy_rotation")[:, 0] - 0.125) * 2 * np.pi
    found = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    assert_alike(found, rendered(built, built.add("NewGeometry").outputs["Tangent"]), 0.05, 0.9)
    assert file.meshes[0].tangents(file.materials[0].tangent_set) is not None


def test_ambient_occlusion_sees_other_objects(export):
    built = new_material(primitive("plane", size=5))
    wall = primitive("cube", size=4, location=(4.6, 0, 0))
    built.feed(built.bsdf, {"Base Color": built.add("AmbientOcclusion", {"Distance": 3.0})})
    shades = texels(export(bake_size=32).material("Material").base_color_map.image)[..., 0]
    assert shades[:, -2:].mean() < 0.9 < shades[:, :8].min()
    wall.location.x = 20
    assert not export(bake_size=32).material("Material").maps


class TestUvSets:
    def test_overlapping_uvs_are_left_alone_and_a_set_is_added(self, check):
        built = new_material(owner := ball())
        for corner in owner.data.uv_layers[0].data:
            corner.uv.x = abs(corner.uv.x - 0.5)
        file = check(built, noise(built, scale=3.0))
        assert uv_sets(file) == ["UVMap", "Bake"]
        assert file.meshes[0].uvs()[:, 0].max() == pytest.approx(0.5)

    def test_a_later_set_without_overlaps_is_used(self, check):
        built = new_material(owner := ball())
        owner.data.uv_layers.new(name="Lightmap")
        for first, second in zip(*(layer.data for layer in owner.data.uv_layers), strict=True):
            first.uv, second.uv = (0, 0), second.uv * 3
        file = check(built, noise(built, scale=3.0))
        assert (uv_sets(file), file.materials[0].base_color_map.uv_set) == (
            ["UVMap", "Lightmap"],
            "Lightmap",
        )

    def test_a_spiral_does_not_fold_onto_itself(self, check):
        turns = np.linspace(0, 4 * np.pi, 25)
        points = [(r * np.cos(a), r * np.sin(a), a / 8) for a in turns for r in (1, 2.8)]
        faces = [(2 * i, 2 * i + 1, 2 * i + 3, 2 * i + 2) for i in reversed(range(24))]
        built = new_material(add("Ramp", mesh(points, faces)))
        check(built, built.add("SeparateXYZ", {0: coordinates(built, "Generated")}).outputs[2])

    def test_each_material_of_a_mesh_has_its_own_image(self, export):
        owner = without_uvs(ball())
        first, second = new_material(owner), new_material(owner, name="Second")
        for face in owner.data.polygons:
            face.material_index = face.center.x > 0
        sources = noise(first, scale=2.0), coordinates(second, "Generated")
        for built, source in zip((first, second), sources, strict=True):
            built.feed(built.bsdf, {"Base Color": source})
        found = drawn(export(bake_size=SIZE), "base_color")
        for built, source in zip((first, second), sources, strict=True):
            assert_alike(found, rendered(built, source))

    def test_no_background_reaches_any_mip_level(self, export):
        built = new_material(without_uvs(primitive("monkey")))
        built.feed(built.bsdf, {"Roughness": built.math("MULTIPLY_ADD", noise(built), 0.2, 0.7)})
        assert texels(export(bake_size=64).images[0]).min() > 0.7

    def test_an_island_smaller_than_a_texel_gets_its_own_colour(self, export):
        points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0.001, 0, 1), (0, 0.001, 1)]
        built = new_material(add("Specks", mesh(points, [(0, 1, 2), (3, 4, 5)])))
        height = built.add("SeparateXYZ", {0: coordinates(built, "Object")}).outputs[2]
        built.feed(built.bsdf, {"Roughness": height})
        file = export(bake_size=32)
        u, v = (file.meshes[0].uvs()[file.meshes[0].positions[:, 1] > 0].mean(axis=0) * 32).astype(
            int
        )
        assert texels(file.images[0])[v, u, 0] == 1

    def test_a_small_mesh_of_many_parts_gets_room_or_a_warning(self, export):
        points = np.random.default_rng(0).uniform(0, 0.001, (1200, 3))
        built = new_material(add("Dust", mesh(points, np.arange(1200).reshape(-1, 3).tolist())))
        built.feed(built.bsdf, {"Base Color": noise(built)})
        assert (export().images[0].width, warned(export)) == (64, [])
        assert export(bake_size=16).meshes[0].uvs().max() <= 1 + 1e-6  # Blender rounds on Windows.
        assert warned(export) == [("unsupported_shader", "Dust")]


class TestSharing:
    def pair(self):
        first = ball(scale=(1.3, 1.3, 1.3), location=(-1.5, 0, 0))
        second = add("Second", first.data, scale=(1.3, 1.3, 1.3), location=(1.5, 1, 0))
        return new_material(first), second

    def test_a_material_on_uvs_alone_is_baked_once(self, check):
        built = new_material(ball(scale=(1, 1, 1)), plane := primitive("plane", size=5))
        for corner in plane.data.uv_layers[0].data:
            corner.uv.x = 2 * corner.uv.x - 1
        file = check(built, noise(built, coordinates(built, "UV"), 2.0))
        assert (len(file.images), len(file.materials)) == (1, 1)

    def test_copies_share_what_follows_the_mesh(self, check):
        built, _ = self.pair()
        built.feed(built.bsdf, {"Normal": bump(built)})
        assert len(check(built, noise(built, scale=3.0)).materials) == 1

    @pytest.mark.parametrize("forward", ["+y", "-y"])
    def test_copies_differ_by_their_place(self, check, export, forward):
        built, _ = self.pair()
        file = check(built, noise(built, built.add("NewGeometry"), 0.5))
        assert (len(file.meshes), len(file.materials)) == (1, 2)
        other = export(bake_size=SIZE, forward=forward, scale=4)
        np.testing.assert_allclose(texels(other.images[1]), texels(file.images[1]), atol=0.005)

    @pytest.mark.parametrize("repeated", [False, True])
    def test_copies_differ_by_their_random_number(self, check, repeated):
        built, second = self.pair()
        if repeated:
            members = collection("Members", parent=False)
            members.objects.link(second)
            instance("Instance", members, location=(-1, -3, 0))
        random = built.add("ObjectInfo").outputs["Random"]
        shifted = built.add("VectorMath", {0: coordinates(built, "Object"), 1: random})
        assert len(check(built, noise(built, shifted)).materials) == 2 + repeated

    @pytest.mark.parametrize("repeater", ["collections", "scatter", "vertex", "prefab"])
    def test_an_instance_reads_its_outermost_instancer(self, export, repeater):
        members, outer = collection("Members", parent=False), collection("Outer", parent=False)
        built = new_material(source := add("Source", ball(hide_render=True).data, members))
        if repeater == "scatter":
            scatter(top := add("Top", mesh([(0.25, 0.5, 0)], [])), source)
        elif repeater == "vertex":
            source.parent = top = add("Top", mesh([(0.25, 0.5, 0)], []), instance_type="VERTS")
            bpy.context.scene.collection.objects.link(source)
        else:
            instance("Inner", members, outer, location=(0.25, 0.5, 0))["tint"] = 0.125
            top = instance("Top", outer)
        top.color, top["tint"], source["tint"] = RED, 0.5, 0.25
        info = built.add("ObjectInfo").outputs
        value = info["Color"]
        if repeater != "prefab":
            tint = built.add("Attribute", attribute_type="INSTANCER", attribute_name="tint")
            for term in (tint, info["Location"], info["Random"]):
                value = built.add("VectorMath", {0: value, 1: term})
        built.feed(built.bsdf, {"Emission Color": value, "Emission Strength": 1.0})
        (draw,) = export(prefab_dir="prefabs" * (repeater == "prefab")).draws()
        expected = rendered(built, value).max(axis=0)
        assert (draw.materials[0].emission, warned(export)) == (pytest.approx(expected, 1e-2), [])

    def test_a_scatter_takes_the_attribute_of_its_first_instance(self, export):
        built = new_material(owner := ball())
        tint = built.add("Attribute", attribute_type="INSTANCER", attribute_name="tint")
        built.feed(built.bsdf, {"Base Color": tint})
        stored = ("GeometryNodeStoreNamedAttribute", {"Name": "tint", "Value": 0.25})
        geometry_nodes(owner, ("GeometryNodeGeometryToInstance", {}), stored)
        owner.modifiers[0].node_group.nodes["Store Named Attribute"].domain = "INSTANCE"
        (draw,) = export().draws()
        expected = rendered(built, tint).max(axis=0)
        assert (draw.materials[0].base_color, warned(export)) == (pytest.approx(expected), [])

    @pytest.mark.parametrize("placed", [False, True])
    def test_a_scatter_keeps_one_mesh(self, export, placed):
        built = new_material(source := ball(hide_render=True))
        vector = built.add("NewGeometry") if placed else None
        built.feed(built.bsdf, {"Base Color": noise(built, vector)})
        scatter(add("Field", mesh()), source)
        (scattered,) = export(bake_size=16).node("Field").scatters
        assert (len(scattered.instances), "base_color" in scattered.materials[0].maps) == (4, True)
        assert warned(export) == [("unsupported_shader", "Field")] * placed


def test_a_skin_and_a_morph_are_baked_at_rest(export):
    built = new_material(owner := without_uvs(ball()))
    built.feed(built.bsdf, {"Base Color": noise(built, coordinates(built, "Object"))})
    at_rest = export(bake_size=32).images[0].read()
    armature = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    owner.vertex_groups.new(name="Bone").add(range(50), 1, "REPLACE")
    owner.modifiers.new("Skin", "ARMATURE").object = armature
    armature.pose.bones[0].location.x = 1
    owner.shape_key_add()
    key = owner.shape_key_add()
    key.data[0].co.x, key.value = 3, 1
    assert export(bake_size=32).images[0].read() == at_rest


def test_a_keyed_strength_plays_beside_a_bake_and_a_keyed_texture_warns(export):
    built = new_material(ball())
    checker = built.add("TexChecker", {"Color1": (0.5, 0.5, 0.5, 1)})
    built.feed(built.bsdf, {"Emission Color": checker})

    def key(socket):
        for frame, value in ((1, 0), (25, 4)):
            socket.default_value = value
            socket.keyframe_insert("default_value", frame=frame)
        bpy.context.scene.frame_set(1)

    key(built.bsdf.inputs["Emission Strength"])
    file = export(bake_size=16)
    (material,) = file.materials
    brightest = texels(material.emission_map.image).max() * file.pose(file.clips[0], 1).value(
        material, "emission"
    )
    assert (material.emission.tolist(), warned(export)) == ([0, 0, 0], [])
    assert brightest == pytest.approx([2, 2, 2])
    key(checker.inputs["Scale"])
    export(bake_size=16)
    assert warned(export) == [("unsupported_animation", "Material")]


def test_a_normal_map_overrides_displacement_as_in_cycles(export, photo, tmp_path):
    built = new_material(ball())
    height = noise(built, coordinates(built, "Object"), 1.5)
    built.feed(built.output, {"Displacement": built.add("Displacement", {0: height, "Scale": 0.3})})
    image = built.texture(photo(space="Non-Color", size=(2, 2)), interpolation="Linear")
    built.feed(built.bsdf, {"Normal": (normal := built.add("NormalMap", {"Color": image}))})
    file = export()
    assert file.images[0].read() == (tmp_path / "photo0.png").read_bytes()
    assert_alike(drawn(file, "normal"), rendered(built, normal), 0.04)


@pytest.mark.parametrize(
    ("kind", "output", "space", "motion", "is_lost"),
    [
        ("NewGeometry", "Position", None, "Carrier location", True),
        ("NewGeometry", "Normal", None, "Carrier location", False),
        ("NewGeometry", "Normal", None, "Carrier rotation_euler", True),
        ("ObjectInfo", "Location", None, "Carrier location", True),
        ("TexCoord", "Object", None, "Carrier location", False),
        ("TexCoord", "Object", "Carrier", "Carrier location", False),
        ("TexCoord", "Object", "Projector", "Projector location", True),
    ],
)
def test_a_texture_that_slides_over_its_object_is_named(
    export, kind, output, space, motion, is_lost
):
    objects = {name: add(name) for name in ("Carrier", "Projector")}
    built = new_material(owner := ball(parent=objects["Carrier"]))
    source = built.add(kind, **{"object": objects[space]} if space else {})
    built.feed(built.bsdf, {"Base Color": noise(built, source.outputs[output])})
    mover, path = motion.split()
    for frame in (1, 3):
        getattr(objects[mover], path).x = frame
        objects[mover].keyframe_insert(path, frame=frame)
    export(bake_size=8)
    assert warned(export) == [("unsupported_shader", owner.name)] * is_lost


def test_a_procedural_glass_beside_an_emission(export):
    built = new_material(ball())
    color = noise(built, scale=3.0)
    glass, glow = built.add("BsdfGlass", {"Color": color}), built.add("Emission")
    built.feed(built.output, {0: built.add("MixShader", {0: 0.25, 1: glass, 2: glow})})
    passed = np.sqrt(drawn(export(bake_size=SIZE), "base_color"))
    assert_alike(passed, 0.75 * rendered(built, color), 0.02)


@pytest.mark.parametrize("is_baked", [False, True])
@pytest.mark.parametrize("engine", ["CYCLES", "BLENDER_WORKBENCH"])
def test_from_instancer_gives_the_meshes_own_uvs(scene, export, photo, engine, is_baked):
    built, scene.render.engine = new_material(ball()), engine
    place = built.add("UVMap", from_instancer=True)
    image = built.texture(photo(size=(3, 3), space="Non-Color"), place, interpolation="Linear")
    source = noise(built, place, 4.0) if is_baked else image
    built.feed(built.bsdf, {"Base Color": source})
    file = export(bake_size=SIZE)
    assert warned(export) == [("unsupported_shader", "Material")] * (engine == "CYCLES")
    place.from_instancer = False
    assert_alike(drawn(file, "base_color"), rendered(built, source))

"""Materials against Cycles, and values that a clip changes."""

import bpy
import numpy as np
import pytest

from southpaw.paw.enums import Semantic
from southpaw.report import Code, ExportWarning
from support import clips, scenes
from support.dump import leaves_no_trace
from support.materials import Tree, noise, saved

INPUTS = {
    "colour": "Base Color",
    "roughness": "Roughness",
    "metallic": "Metallic",
    "emission": "Emission Color",
    "normal": "Normal",
}


@pytest.fixture
def tree(scene):
    """The material Stone, on a ball that is moved, turned and mirrored."""
    ball = scenes.primitive("uv_sphere", segments=16, ring_count=8, location=(3, 1, 2))
    ball.name, ball.rotation_euler, ball.scale = "Ball", (1, 2, 3), (-1, 1, 1)
    ball.data.shade_smooth()
    ball.data.materials.append(material := bpy.data.materials.new("Stone"))
    if not material.node_tree:
        material.use_nodes = True
    tree = Tree(material.node_tree)
    tree.bsdf = material.node_tree.nodes["Principled BSDF"]
    return tree


def waves(tree, socket):
    """Feeds an input from a smooth pattern in the object's space, and returns the pattern."""
    place = tree.add("TexCoord").outputs["Object"]
    pattern = tree.add("TexWave", {"Vector": place, "Scale": 0.15})
    source = pattern.outputs["Fac"]
    if socket == "Normal":
        source = tree.add("Bump", {"Height": source, "Distance": 0.3})
    tree.feed(tree.bsdf, {socket: source, "Emission Strength": 3.0 * (socket == "Emission Color")})
    return pattern


@pytest.mark.parametrize("quantity", INPUTS)
def test_a_bake_passes_until_the_pattern_changes(quantity, tree, exported):
    pattern = waves(tree, INPUTS[quantity])
    export = exported(forward="-y", scale=2, bake_size=128)
    verdict = export.verdict()
    assert (verdict.failures, verdict.notes) == ([], [])
    pattern.inputs["Phase Offset"].default_value = 2
    assert f"Stone: its {quantity} differs from Cycles' by 0." in export.failures()


def test_a_bake_on_the_wrong_uvs_fails(tree, exported):
    waves(tree, "Base Color")
    export = exported()
    export.table("textures")["transform"][:, 2, 0] += 0.25
    assert "Stone: its colour differs" in export.failures()


def test_what_is_not_baked_needs_the_warning_of_its_own_material(tree, exported):
    waves(tree, "Base Color")
    export = exported(bake="none")
    assert export.failures() == ""
    assert "Stone: its colour differs" in export.verdict().notes[0]
    namesake = ExportWarning(Code.PROCEDURAL_INPUT, "Stone", "", "object")
    assert "Stone: its colour differs" in export.failures([namesake])


def test_negative_emission_counts_as_none(tree, exported):
    level = tree.math("SUBTRACT", waves(tree, "Emission Color").outputs["Fac"], 0.5)
    tree.feed(tree.bsdf, {"Emission Color": level})
    assert exported(bake_size=128).failures() == ""


def test_a_mix_with_a_partly_transparent_shader_passes(tree, exported):
    faint = tree.add("BsdfPrincipled", {"Roughness": 1.0, "Alpha": 0.2})
    tree.feed(tree.bsdf, {"Roughness": 0.1})
    mask = tree.add("TexWave", {"Vector": tree.add("TexCoord").outputs["Object"], "Scale": 0.15})
    mixed = tree.add("MixShader", {0: mask.outputs["Fac"], 1: tree.bsdf, 2: faint})
    tree.feed(tree.tree.nodes["Material Output"], {"Surface": mixed})
    assert exported(bake_size=128).failures() == ""


def test_a_mix_of_values_is_compared(tree, exported, tmp_path):
    texture = tree.texture(saved(tmp_path / "dirt.png", noise(size=(2, 2))))
    mixed = tree.mix("MULTIPLY", 1.0, texture, (1, 0.5, 0.25, 1))
    tree.feed(tree.bsdf, {"Base Color": mixed})
    export = exported()
    assert export.failures() == ""
    export.table("materials")[export.file.material("Stone").index]["base_color"] = 1
    assert "Stone: its colour differs" in export.failures()


def test_flipped_tangents_show_in_a_normal_map(tree, exported, tmp_path):
    tilted = saved(tmp_path / "tilt.png", np.tile([0.7, 0.5, 0.95, 1], (4, 4, 1)), "Non-Color")
    tree.feed(tree.bsdf, {"Normal": tree.add("NormalMap", {"Color": tree.texture(tilted)})})
    export = exported()
    assert export.failures() == ""
    export.stream("Sphere", Semantic.TANGENT)[:, :3] *= -1
    assert "Stone: its normal differs" in export.failures()


def test_looking_leaves_the_materials_and_unsaved_paint(tree, exported, tmp_path):
    waves(tree, "Roughness")
    export = exported()
    canvas = saved(tmp_path / "canvas.png", noise())
    canvas.pixels[0] = 1 / 255
    with leaves_no_trace():
        assert "shaded points" in export.verdict().summary
    assert canvas.is_dirty
    assert canvas.pixels[0] == pytest.approx(1 / 255)


def test_a_huge_image_is_shrunk_and_still_compared(tree, exported, tmp_path, monkeypatch):
    monkeypatch.setattr("southpaw.verify.matching.images.MOST_TEXELS", 10)
    tree.feed(tree.bsdf, {"Base Color": tree.texture(image := saved(tmp_path / "a.png", noise()))})
    export = exported()
    assert export.failures() == ""
    image.colorspace_settings.name = "Non-Color"
    assert "Stone: its base_color map differs" in export.failures()


def keyed_roughness(tree):
    clips.key(tree.bsdf.inputs["Roughness"], "default_value", {1: 0.1, 9: 0.9})
    return "Stone: its roughness is off"


def keyed_property(tree):
    ball = bpy.data.objects["Ball"]
    for frame in (1, 9):
        ball["heat"] = float(frame)
        ball.keyframe_insert('["heat"]', frame=frame)
    return "Ball: its custom property 'heat' is off"


@pytest.mark.parametrize("mode", ["actions", "scene"])
@pytest.mark.parametrize("animate", [keyed_roughness, keyed_property])
def test_an_animated_value_is_compared(animate, mode, tree, scene, exported):
    scene.frame_end, fault = 9, animate(tree)
    export = exported(clips=mode)
    assert export.failures() == ""
    export.table("times")[:] *= 2
    assert fault in export.failures()


def test_an_animated_material_without_a_clip_fails(tree, exported):
    fault = keyed_roughness(tree)
    export = exported(clips="none")
    export.options = type(export.options)()
    assert fault in export.failures()


def joined_copy(ball):
    """A second object that draws the ball in its place, but with other normals."""
    twin = scenes.add("Twin", scenes.mesh([], []), scale=(1, 5, 0.2))
    info = ("GeometryNodeObjectInfo", {"Object": ball}, "Geometry")
    scenes.geometry_nodes(twin, ("GeometryNodeJoinGeometry", {0: info}))
    twin.modifiers[0].node_group.nodes["Object Info"].transform_space = "RELATIVE"
    return twin


def test_meshes_that_coincide_pass_and_a_fault_on_them_still_fails(tree, exported):
    pattern = waves(tree, "Base Color")
    joined_copy(bpy.data.objects["Ball"])
    export = exported()
    assert export.failures() == ""
    pattern.inputs["Phase Offset"].default_value = 2
    assert "its colour differs" in export.failures()


def test_meshes_that_coincide_within_one_instance_pass(tree, scene, exported):
    waves(tree, "Base Color")
    ball, asset = bpy.data.objects["Ball"], scenes.collection("Asset", parent=False)
    for member in (ball, joined_copy(ball)):
        member.users_collection[0].objects.unlink(member)
        asset.objects.link(member)
    scenes.instance("Copy", asset)
    verdict = exported().verdict()
    assert verdict.failures == []
    assert "could not be seen" in verdict.notes[0]


def test_ambient_occlusion_is_compared_with_the_objects_around(tree, exported):
    tree.feed(
        tree.bsdf, {"Base Color": tree.add("AmbientOcclusion", {"Distance": 3}).outputs["AO"]}
    )
    wall = scenes.primitive("plane", size=20, location=(3, 1, 0.9))
    export = exported()
    verdict = export.verdict()
    assert (verdict.failures, verdict.notes) == ([], [])
    wall.location.z = 3.1
    export.table("nodes")["world"][export.file.node("Plane").index, 3, 1] = 3.1
    export.table("nodes")["local"][export.file.node("Plane").index, 3, 1] = 3.1
    assert export.failures().startswith("Stone: its colour differs")


def test_a_radial_tangent_passes(tree, exported):
    tree.feed(tree.bsdf, {"Anisotropic": 0.5, "Metallic": 1})
    assert exported().failures() == ""


@pytest.mark.parametrize("kind", ["baked", "image"])
def test_a_world_passes_until_it_turns(kind, scene, exported, tmp_path):
    scene.world = bpy.data.worlds.new("Sky")
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    tree = Tree(scene.world.node_tree)
    turn = tree.add("Mapping", {"Vector": tree.add("TexCoord"), "Rotation": (0.2, 0, 1)})
    if kind == "baked":
        sky = tree.add("TexWave", {"Vector": turn, "Scale": 0.15})
    else:
        wave = 0.5 + 0.4 * np.sin(np.linspace(0, 2 * np.pi, 64))
        picture = saved(tmp_path / "sky.png", np.tile(wave[:, None] ** [1, 2, 1, 0], (32, 1, 1)))
        sky = tree.add("TexEnvironment", {"Vector": turn}, image=picture)
    tree.feed(tree.tree.nodes["Background"], {"Color": sky, "Strength": 30})
    export = exported(forward="-y")
    with leaves_no_trace():
        assert export.failures() == ""
    turn.inputs["Rotation"].default_value[2] = 2
    assert "Sky: its colour differs from Cycles'" in export.failures()


@pytest.mark.parametrize("kind", ["below zero", "mirror ball", "moved", "colour as strength"])
def test_an_unusual_world_passes(kind, scene, exported, tmp_path):
    scene.world = bpy.data.worlds.new("Sky")
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    tree = Tree(scene.world.node_tree)
    background, direction = tree.tree.nodes["Background"], tree.add("TexCoord")
    picture = saved(tmp_path / "sky.png", noise(size=(2, 2)), "Non-Color")
    sky = tree.add("TexEnvironment", image=picture)
    tree.feed(background, {"Color": direction if kind == "below zero" else sky})
    if kind == "mirror ball":
        sky.projection = "MIRROR_BALL"
    elif kind == "moved":
        tree.feed(sky, {"Vector": tree.add("Mapping", {0: direction, "Location": (0, 0, 0.3)})})
    elif kind == "colour as strength":
        (color := tree.add("RGB")).outputs[0].default_value = (1, 0.5, 0, 1)
        tree.feed(background, {"Strength": color})
    assert exported(bake_size=256).failures() == ""


def test_a_ball_that_is_half_transparent_passes(tree, exported):
    tree.feed(tree.bsdf, {"Alpha": 0.5})
    verdict = exported().verdict()
    assert (verdict.failures, verdict.notes) == ([], [])


def test_rough_metal_with_single_scattering_passes(tree, exported):
    tree.bsdf.distribution = "GGX"
    tree.feed(tree.bsdf, {"Metallic": 1.0, "Roughness": 0.9})
    export = exported()
    with leaves_no_trace():
        assert export.verdict().failures == []


@pytest.mark.parametrize("output", ["Color", "Alpha"])
def test_an_image_that_feeds_normal_directly_is_a_direction_in_the_world(
    tree, exported, tmp_path, output
):
    image = saved(tmp_path / "tilt.png", np.tile((0.5, 0.4, 1, 0.8), (4, 4, 1)), "Non-Color")
    tree.feed(tree.bsdf, {"Normal": tree.texture(image).outputs[output]})
    verdict = exported(bake_size=128).verdict()
    assert (verdict.failures, verdict.notes) == ([], [])

"""How baking runs: its sizes, its cache, its progress, and what it leaves behind."""

import shutil

import bpy
import numpy as np
import pytest

import southpaw
from southpaw.gather.materials.baking import targets
from southpaw.gather.materials.baking.cycles import CyclesScene
from support.dump import leaves_no_trace
from support.looks import new_material
from support.materials import Tree, noise, saved, warned
from support.project import need_module
from support.scenes import add, primitive, solid


@pytest.fixture(autouse=True)
def cache(scene, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SOUTHPAW_CACHE", str(folder))
    return folder


@pytest.fixture
def passes(monkeypatch):
    """The size of each image that Cycles baked."""
    sizes, bake = [], CyclesScene.bake
    monkeypatch.setattr(CyclesScene, "bake", lambda *given: sizes.append(given[2]) or bake(*given))
    return sizes


@pytest.fixture
def rock(tmp_path):
    """A material that reads a bit of everything, on a mesh without UVs."""
    built = new_material(owner := solid("Rock"))
    owner.data.attributes.new("wear", "FLOAT", "POINT")
    tree = bpy.data.node_groups.new("Grain", "ShaderNodeTree")
    tree.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketColor")
    group = Tree(tree)
    placed = group.add("TexCoord", object=add("Projector")).outputs["Object"]
    image = saved(tmp_path / "grain.png", noise())
    ramp = group.add("ValToRGB", {0: group.texture(image, placed, projection="BOX")})
    group.add("NodeGroupOutput", {0: ramp})
    wear = built.add("Attribute", attribute_name="wear")
    color = built.mix("ADD", 0.5, built.add("Group", node_tree=tree), wear)
    grain = built.add("TexNoise")
    built.add("TexCoord", object=bpy.data.objects["Projector"])
    built.texture(image)
    built.bsdf.inputs["IOR"].keyframe_insert("default_value")
    bump = built.add("Bump", {"Height": grain, "Distance": 0.1})
    built.feed(built.bsdf, {"Base Color": color, "Roughness": grain, "Normal": bump})
    return built


def test_colour_roughness_and_normal_take_one_pass(rock, export, passes):
    assert list(export(bake_size=16).materials[0].maps) == ["base_color", "roughness", "normal"]
    assert passes == [(16, 16)]


def test_bakes_give_the_same_bytes_with_or_without_the_cache(rock, export, passes, cache):
    steps = []

    def exported():
        export(bake_size=16, progress=lambda share, step: steps.append(step))
        return export.report.path.read_bytes()

    first = exported()
    assert (exported(), len(passes), steps.count("Baking Material")) == (first, 1, 1)
    shutil.rmtree(cache)
    assert (exported(), len(passes)) == (first, 2)


def test_only_what_a_bake_reads_makes_it_stale(rock, export, passes, tmp_path):
    other, objects, nodes = solid("Other"), bpy.data.objects, bpy.data.node_groups[0].nodes
    mesh = objects["Rock"].data
    harmless = [
        lambda: setattr(other, "location", (1, 2, 3)),
        lambda: setattr(nodes["Color Ramp"], "location", (50, 50)),
        lambda: rock.feed(rock.bsdf, {"Metallic": 0.5}),
        lambda: bpy.context.scene.frame_set(9),
    ]
    harmful = [
        lambda: setattr(objects["Rock"], "location", (1, 0, 0)),
        lambda: setattr(objects["Projector"], "location", (1, 0, 0)),
        lambda: setattr(nodes["Color Ramp"].color_ramp.elements[0], "position", 0.25),
        lambda: setattr(nodes["Image Texture"], "projection_blend", 0.5),
        lambda: rock.feed(rock.tree.nodes["Noise Texture"], {"Scale": 2.0}),
        lambda: saved(tmp_path / "grain.png", noise(1)),
        lambda: setattr(mesh.attributes["wear"].data[0], "value", 1),
        lambda: setattr(mesh.vertices[0], "co", (-1, 0, 0)),
    ]
    export(bake_size=8)
    for number, edit in enumerate(harmless + harmful):
        passes.clear()
        edit()
        export(bake_size=8)
        assert len(passes) == (edit in harmful), number


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_baking_leaves_no_trace(rock, export, mode):
    bpy.context.view_layer.objects.active = solid("Edited")
    bpy.ops.object.mode_set(mode=mode)
    with leaves_no_trace():
        assert export(bake_size=8).material("Material").baked


def test_progress_names_the_material_and_can_cancel(rock, tmp_path):
    second = new_material(solid("Second"), name="Moss")
    second.feed(second.bsdf, {"Roughness": second.add("TexNoise")})
    steps = []

    def progress(share, step):
        steps.append(step)
        if sum(step.startswith("Baking") for step in steps) == 2:
            raise KeyboardInterrupt

    with leaves_no_trace(tmp_path), pytest.raises(KeyboardInterrupt):
        southpaw.export(tmp_path / "a.paw", progress=progress, bake_size=8)
    assert set(steps[-2:]) == {"Baking Material", "Baking Moss"}


def test_a_failed_bake_leaves_no_trace(rock, export, monkeypatch, tmp_path):
    monkeypatch.setattr("southpaw.gather.materials.baking.cycles.TARGET_UV", "Missing")
    with leaves_no_trace(tmp_path), pytest.raises(southpaw.Error, match="could not bake"):
        export(bake_size=8)


def test_baking_prints_nothing(rock, export, capfd):
    capfd.readouterr()
    export(bake_size=8)
    assert capfd.readouterr() == ("", "")


def test_sizes_go_by_area_within_the_budget(export, monkeypatch):
    planes = [primitive("plane", size=size) for size in (0.01, 0.09, 0.18, 50)]
    built = new_material(*planes)
    built.feed(built.bsdf, {"Roughness": built.add("TexNoise")})

    def widths():
        return [material.roughness_map.image.width for material in export(bake_size=200).materials]

    assert widths() == [32, 64, 128, 200]
    monkeypatch.setattr(targets, "BUDGET", (200**2 + 64**2 + 2 * 32**2) / 1024**2)
    assert widths() == [32, 32, 64, 200]
    assert max(image.width for image in export(max_texture_size=16).images) == 16


def test_a_small_object_keeps_the_detail_of_an_image(export, photo):
    built = new_material(primitive("plane", size=0.01))
    image = built.texture(photo(size=(64, 64)))
    built.feed(built.bsdf, {"Roughness": built.math("ADD", image, built.add("TexNoise"))})
    assert export().images[0].width == 64


@pytest.mark.extras
def test_bakes_are_compressed_like_any_image(rock, export):
    need_module("ispc_texcomp")
    rock.feed(rock.bsdf, {"Emission Color": rock.add("TexNoise"), "Emission Strength": 2.0})
    images = export(bake_size=16, textures="ktx2", texture_dir="maps").images
    assert sorted(image.compression.name for image in images) == ["BC4", "BC5", "BC7", "BC7"]
    assert len(export.report.texture_files) == 4


def test_a_missing_image_in_a_bake_counts_as_unplugged(rock, export, tmp_path):
    (tmp_path / "grain.png").unlink()
    found = export(bake_size=8, clips="none").materials[0]
    assert found.base_color == pytest.approx(np.full(3, 0.5), abs=0.01)
    assert warned(export) == [("missing_image", "grain.png")]


def test_unsaved_painting_is_baked_and_survives(rock, export, photo):
    images = [bpy.data.images["grain.png"], photo()]
    for image in images:
        image.pixels = [0, 0, 0, 1] * 64
    found = export(bake_size=8).materials[0]
    assert found.base_color == pytest.approx(np.zeros(3), abs=0.01)
    assert all(image.is_dirty and image.pixels[:] == (0, 0, 0, 1) * 64 for image in images)


@pytest.mark.slow
def test_a_dense_mesh_gives_the_same_normals_every_time(export, cache):
    built = new_material(primitive("uv_sphere", segments=128, ring_count=64))
    built.feed(built.bsdf, {"Normal": built.add("Bump", {"Height": built.add("TexNoise")})})
    first = export(bake_size=256).images[0].read()
    shutil.rmtree(cache)
    assert export(bake_size=256).images[0].read() == first

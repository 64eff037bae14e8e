"""With `prefab_dir`, a level and its shared files together draw what Blender renders."""

import shlex
import shutil
import struct
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest

import southpaw
from southpaw.resources import runtime_folder
from southpaw.verify import verify
from support.pipeline import blend, files, new_scene, png, save
from support.project import examples, need_program
from support.scenes import (
    add,
    assert_as_rendered,
    assert_same_triangles,
    collection,
    instance,
    layer,
    primitive,
    rig,
    scatter,
    solid,
)


@pytest.fixture
def statue(scene):
    """A square with two statues, one of them mirrored. A statue holds two instances of an urn."""
    urn = collection("Urn", False, instance_offset=(0, 0, 1))
    solid("Jar", urn, location=(0, 0, 2))
    statue = collection("Statue", False, instance_offset=(5, 0, 0))
    solid("Figure", statue, location=(6, 0, 0), rotation_euler=(0.3, 0, 1))
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"), statue, location=(5, 0, 3))
    instance("Left", urn, statue, location=(3, 0, 0))
    instance("Right", urn, statue, location=(7, 0, 0), scale=(-1, 1, 2))
    instance("Statue", statue, location=(0, 10, 0), rotation_euler=(0, 0, 0.5))
    instance("Mirrored", statue, location=(20, 0, 0), scale=(1, -2, 1))
    solid("Ground")
    return statue


def exported(path="level.paw", **options):
    """Exports with prefabs, verifies all files, and returns the level."""
    options = {"prefab_dir": "prefabs", **options}
    warnings = southpaw.export(path, **options).warnings
    assert verify(path, southpaw.Options(**options), warnings).failures == []
    return southpaw.load(path)


def stems(folder):
    return [name.partition("-")[0] for name in files(folder)]


@pytest.mark.parametrize(("forward", "scale"), [("+y", 1), ("-y", 0.5)])
def test_nested_and_mirrored_prefabs_are_written_once_and_drawn_as_rendered(statue, forward, scale):
    instance("Unseen", statue, location=(99, 0, 0), hide_render=True)
    level = exported(forward=forward, scale=scale)
    assert_as_rendered(level, forward, scale)
    assert stems("prefabs") == ["Statue", "Urn"]
    assert [mesh.name for mesh in level.meshes] == ["Ground"]
    assert level.node("Statue").prefab == level.node("Mirrored").prefab != ""
    assert level.prefab("Statue").prefab("Left").name == "Urn"
    corners = level.world_triangles().reshape(-1, 3)
    assert (level.bounds[0] - 1e-4 <= corners).all() and (corners <= level.bounds[1] + 1e-4).all()
    assert level.bounds[1, 0] < 50


def test_what_the_view_layer_or_the_viewport_hides_is_still_in_a_prefab(scene):
    kit = collection("Kit")
    solid("Shown", kit, hide_viewport=True)
    solid("Unrendered", kit, hide_render=True)
    scatter(solid("Field", collection("Part", kit)), solid("Seed", collection("Seeds", False)))
    layer(kit).children["Part"].exclude = True
    instance("Copy", kit, location=(4, 0, 0), hide_viewport=True)
    assert_as_rendered(exported())


def test_a_prefab_inherits_the_shadow_flags_of_its_node(statue):
    bpy.data.objects["Statue"].visible_camera = False
    bpy.data.objects["Left"].visible_shadow = False
    flags = [
        sorted((draw.node.name, draw.shadow_only, draw.no_shadow) for draw in level.draws())
        for level in (exported(), southpaw.load(southpaw.export("inline.paw").path))
    ]
    assert flags[0] == flags[1]
    assert flags[0].count(("Jar", True, True)) == 1


def test_a_prefab_holds_its_colliders_and_its_own_references(statue):
    solid("UCX_Figure", statue)
    bpy.data.objects["Lamp"]["lights"] = bpy.data.objects["Figure"]
    prefab = exported().prefab("Statue")
    assert [collider.shape.name for collider in prefab.node("Figure").colliders] == ["HULL"]
    assert prefab.node("Lamp").properties["lights"].node == prefab.node("Figure")


def test_a_skinned_prefab_follows_its_mirrored_node_and_keeps_its_pose(scene):
    hero = collection("Hero", False)
    armature, body = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")}), solid("Body", hero)
    hero.objects.link(armature)
    scene.collection.objects.unlink(armature)
    body.modifiers.new("Armature", "ARMATURE").object = armature
    body.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
    armature.pose.bones[0].location.x = 2
    copy = instance("Copy", hero, location=(4, 0, 0), scale=(-1, 1, 1))
    copy.keyframe_insert("location")
    level = exported()
    assert_as_rendered(level)
    assert_same_triangles(level.world_triangles(level.clips[0]), level.world_triangles())


def test_a_collection_that_blender_draws_otherwise_in_an_instance_stays_inline(statue):
    bed = collection("Bed", False)
    solid("Flower", bed, parent=solid("Soil", bed, instance_type="VERTS"))
    instance("Ornament", statue, bed)
    instance("Bed", bed, location=(0, -9, 0))
    level = exported()
    assert (level.node("Bed").prefab, level.node("Ornament").prefab) == ("", "")
    assert_as_rendered(level)


@pytest.mark.parametrize(
    ("kind", "output"), [("ShaderNodeObjectInfo", "Random"), ("ShaderNodeNewGeometry", "Position")]
)
def test_a_collection_whose_copies_look_different_stays_inline(statue, kind, output):
    material = bpy.data.materials.new("Weathered")
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    roughness = tree.nodes["Principled BSDF"].inputs["Roughness"]
    tree.links.new(tree.nodes.new(kind).outputs[output], roughness)
    bpy.data.meshes["Figure"].materials.append(material)
    shared = southpaw.export("shared.paw", prefab_dir="prefabs", bake_size=32)
    assert shared.path.read_bytes() == southpaw.export("a.paw", bake_size=32).path.read_bytes()
    assert (shared.prefab_files, Path("prefabs").exists()) == ((), False)


def test_linked_collections_of_one_name_keep_their_own_content(scene):
    for x in (1, 2):
        part = collection("Part", False)
        solid("Piece", part, location=(x, 0, 0))
        bpy.data.libraries.write(str(Path(f"{x}.blend").absolute()), {part})
        bpy.data.batch_remove([*part.objects, part])
    for x in (1, 2):
        with bpy.data.libraries.load(str(Path(f"{x}.blend").absolute()), link=True) as (_, wanted):
            wanted.collections = ["Part"]
        instance("Copy", wanted.collections[0], location=(0, 5 * x, 0))
    assert_as_rendered(exported())
    assert stems("prefabs") == ["Part", "Part"]


def test_a_prefab_takes_nothing_from_its_level(statue, scene, tmp_path):
    first = exported("a.paw", prefab_dir=tmp_path / "shared")
    scene.name, scene["difficulty"], scene.world = "Other", 3, bpy.data.worlds.new("Sky")
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    strength = scene.world.node_tree.nodes["Background"].inputs["Strength"]
    for frame in (1, 9):
        strength.default_value = scene["difficulty"] = frame
        strength.keyframe_insert("default_value", frame=frame)
        scene.keyframe_insert('["difficulty"]', frame=frame)
    primitive("cube").keyframe_insert("location")
    bpy.data.objects["Statue"].location.x = 7
    second = exported("deep/b.paw", prefab_dir=tmp_path / "shared")
    assert second.node("Statue").prefab == f"../{first.node('Statue').prefab}"
    assert stems("shared") == ["Statue", "Urn"]


def test_a_clip_plays_in_every_prefab_or_only_below_a_rig(statue, scene):
    jar = bpy.data.objects["Jar"]
    for frame in (25, 1):
        jar.location.z = 1 + frame
        jar.keyframe_insert("location", frame=frame)
    level = exported()
    name = jar.animation_data.action.name

    def heights(**confined):
        draws = level.draws(level.pose(name, 1.0, **confined))
        return sorted(draw.matrices[0, 3, 1] for draw in draws if draw.node.name == "Jar")

    assert heights() == pytest.approx([25, 25, 50, 50])
    assert heights(rig="Mirrored") == pytest.approx([1, 2, 25, 50])


@pytest.mark.parametrize("changed", ["Jar", "Right", "Mirrored"])
def test_verify_finds_a_fault_at_any_depth(statue, changed):
    exported()
    bpy.data.objects[changed].location.x += 0.1
    failures = verify("level.paw", southpaw.Options(prefab_dir="prefabs")).failures
    assert [failure.partition(":")[0] for failure in failures] == [changed]


def test_only_a_file_with_references_raises_the_version(statue):
    exported()
    paths = ["level.paw", *(f"prefabs/{name}" for name in files("prefabs"))]
    assert [struct.unpack_from("<I", Path(path).read_bytes(), 8)[0] for path in paths] == [2, 2, 1]


def test_a_failed_export_leaves_no_prefab(statue):
    add("Fog", bpy.data.volumes.new("Fog"), statue)
    with pytest.raises(southpaw.Error, match="Fog"):
        exported(strict=True)
    assert list(Path().iterdir()) == []


def test_a_prefab_that_is_missing_or_places_itself_is_named(statue):
    exported().close()
    outer, inner = sorted(Path("prefabs").iterdir())
    shutil.copy(outer, inner)
    with southpaw.load("level.paw") as level, pytest.raises(southpaw.Error, match="places itself"):
        level.draws()
    inner.unlink()
    with pytest.raises(southpaw.Error, match=f"Cannot read .*{inner.name}"):
        southpaw.load("level.paw").draws()
    with pytest.raises(southpaw.Error, match=r"relative to a \.paw"):
        southpaw.load(Path("level.paw").read_bytes()).draws()


def test_prefabs_that_multiply_past_the_limit_are_refused_at_once(scene):
    inner = collection("Seed", False)
    solid("Seed", inner)
    for _ in range(8):
        outer = collection("Level", False)
        for _ in range(8):
            instance("Copy", inner, outer).hide_viewport = True
        inner = outer
    instance("All", inner).hide_viewport = True
    with pytest.raises(southpaw.Error, match="expand to more than"):
        southpaw.load(southpaw.export("a.paw", prefab_dir="prefabs").path).draws()


def link_crate(level):
    new_scene()
    with bpy.data.libraries.load(str(Path("crate.blend").absolute()), link=True) as (_, wanted):
        wanted.collections = ["Crate"]
    instance("Copy", wanted.collections[0])
    save(level)


def save_crate(x):
    blend("crate.blend", x, image="//wood.png")
    collection("Crate").objects.link(bpy.data.objects["Crate"])
    save("crate.blend")


def test_a_batch_shares_prefabs_and_their_textures_and_follows_them(warm, command):
    def batch():
        words = "export levels -o build --prefab-dir a/prefabs --texture-dir maps --depfile all.d"
        return command(*words.split(), "--verify").out[-1].partition(",")[0]

    png("wood.png")
    save_crate(x=1)
    for name in "ab":
        link_crate(f"levels/{name}.blend")
    assert [batch(), batch()] == ["2 exported", "0 exported"]
    assert stems("build") == ["a.paw", "a/prefabs/Crate", "b.paw", "maps/wood"]
    with southpaw.load("build/a.paw") as level:
        assert level.prefab("Copy").images[0].read() == Path("wood.png").read_bytes()
    (prefab,) = Path("build/a/prefabs").iterdir()
    assert f"  {prefab.as_posix()}\n" in Path("all.d").read_text()
    prefab.unlink()
    assert [batch(), prefab.exists()] == ["2 exported", True]
    save_crate(x=2)
    assert batch() == "2 exported"
    assert southpaw.load("build/a.paw").prefab("Copy").node("Crate").world[3, 0] == 2


@pytest.mark.host
def test_the_guide(statue, warm, command, capsys):
    save("levels/square.blend")
    assert command(*shlex.split(*examples("prefabs.md", "sh"))[1:]).status == 0
    exec(*examples("prefabs.md", "python"), {})
    printed = capsys.readouterr().out
    assert (printed.startswith("28 triangles"), printed.count("Lamp shines")) == (True, 2)

    shutil.copytree(runtime_folder(), "southpaw")
    Path("level.c").write_text(*examples("prefabs.md", "c"))
    subprocess.run([need_program("cc"), "-Wall", "-Werror", "level.c", "-lm"], check=True)
    lines = [line.replace(",", "").split() for line in subprocess.getoutput("./a.out").splitlines()]
    depsgraph = bpy.context.evaluated_depsgraph_get()
    expected = [
        (*shown.matrix_world.translation.xzy, shown.matrix_world.is_negative)
        for shown in depsgraph.object_instances
        if shown.object.type == "MESH"
    ]
    found = [(*map(float, line[2:5]), int(line[6])) for line in lines]
    assert np.array(sorted(found)) == pytest.approx(
        np.array(sorted(np.round(expected, 3).tolist()))
    )

"""An export writes no file but its outputs, and leaves every property of the scene as it was."""

import bpy
import pytest

import southpaw
from southpaw.verify import verify
from support.dump import leaves_no_trace
from support.looks import new_material
from support.scenes import add, collection, geometry_nodes, primitive, rig, solid
from support.simulations import LAST_FRAME, add_zone, point_caches, simulated_scene

CLIPS = ["actions", "nla", "scene", "none"]
STATES = [
    "played to disk",
    "baked to disk",
    *(pytest.param(state, marks=pytest.mark.slow) for state in ("played", "baked", "hidden")),
]
CHECKED = [False, pytest.param(True, marks=pytest.mark.slow)]


def prepare(scene, folder, state):
    """Stops in the middle, so that there are cached frames both before and after."""
    simulated_scene(scene)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "main.blend"))
    caches = point_caches(scene)
    for number, cache in enumerate(caches):
        cache.frame_end = LAST_FRAME
        if "disk" in state and number:  # A rigid-body cache on disk crashes the bpy module.
            cache.name, cache.use_disk_cache = f"cache{number}" * (number % 2), True
    for frame in range(1, LAST_FRAME + 1):
        scene.frame_set(frame)
    for cache in caches if "baked" in state else ():
        with bpy.context.temp_override(point_cache=cache):
            bpy.ops.ptcache.bake_from_cache()
    scene.frame_set(4)
    for owner in bpy.data.objects if state == "hidden" else ():
        owner.hide_viewport = bool(owner.modifiers)


def run(folder, checked, **options):
    report = southpaw.export(folder / "scene.paw", **options)
    if checked:
        verify(report.path, southpaw.Options(**options), report.warnings)


def height_of_node_simulation(scene):
    """Going to the first frame discards a cache that Blender holds to be outdated."""
    for frame in (1, LAST_FRAME):
        scene.frame_set(frame)
    evaluated = bpy.data.objects["nodes"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return evaluated.to_mesh().vertices[0].co.z


@pytest.mark.parametrize("checked", CHECKED)
@pytest.mark.parametrize("state", STATES)
def test_no_simulation_is_touched_in_any_clips_mode(scene, tmp_path, state, checked):
    prepare(scene, tmp_path, state)
    assert any(tmp_path.glob("blendcache*/cache*")) == ("disk" in state)
    with leaves_no_trace(tmp_path):
        for clips in CLIPS:
            run(tmp_path, checked, clips=clips)
    if state != "hidden":
        assert height_of_node_simulation(scene) == pytest.approx(LAST_FRAME / 10)


@pytest.mark.parametrize("checked", CHECKED)
@pytest.mark.parametrize("options", [{"frame": 1}, {"frame": 9}, {"modifiers": "render"}], ids=str)
def test_no_simulation_is_touched_by_another_frame_or_level(scene, tmp_path, options, checked):
    prepare(scene, tmp_path, "played to disk")
    with leaves_no_trace(tmp_path):
        run(tmp_path, checked, clips="none", **options)
    assert height_of_node_simulation(scene) == pytest.approx(LAST_FRAME / 10)


@pytest.mark.parametrize("checked", CHECKED)
def test_no_cache_is_touched_by_leaving_a_paint_mode(scene, tmp_path, checked):
    prepare(scene, tmp_path, "played to disk")
    bpy.context.view_layer.objects.active = bpy.data.objects["cloth"]
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    for frame in range(1, 5):
        scene.frame_set(frame)
    with leaves_no_trace(tmp_path):
        run(tmp_path, checked, clips="none")


@pytest.mark.parametrize("edit", ["EDIT", "WEIGHT_PAINT", "linked Is Viewport", "target"])
def test_a_simulation_goes_on_after_what_blender_counts_as_an_edit(scene, tmp_path, edit):
    owner, cloth = primitive("grid"), solid("Cloth")
    owner.name = "nodes"
    geometry_nodes(
        cloth, ("GeometryNodeDeleteGeometry", {"Selection": ("GeometryNodeIsViewport", {}, 0)})
    )
    bpy.data.libraries.write(str(tmp_path / "nodes.blend"), {cloth.modifiers[0].node_group})
    cloth.modifiers.clear()
    if edit == "linked Is Viewport":
        with bpy.data.libraries.load(str(tmp_path / "nodes.blend"), link=True) as (_, linked):
            linked.node_groups = ["Nodes"]
        linked.node_groups[0].nodes["Delete Geometry"].mute = True
        for user in (owner, cloth):
            user.modifiers.new("Linked", "NODES").node_group = linked.node_groups[0]
    cloth.modifiers.new("Cloth", "CLOTH")
    add_zone(owner)
    if edit == "target":
        wrap = solid().constraints.new("SHRINKWRAP")
        wrap.target, wrap.shrinkwrap_type = owner, "TARGET_PROJECT"
    if edit != "linked Is Viewport":
        bpy.ops.object.mode_set(mode="EDIT" if edit == "target" else edit)
    for frame in (*range(1, LAST_FRAME + 1), 4):
        scene.frame_set(frame)
    with leaves_no_trace(tmp_path):
        run(tmp_path, False, clips="none")
    assert southpaw.load(tmp_path / "scene.paw").node("nodes").bounds[0, 1] == pytest.approx(0.4)
    assert owner.evaluated_get(bpy.context.view_layer.depsgraph).modifiers[-1].show_viewport
    if edit != "target":  # Here the zone starts again, as the limits say.
        assert height_of_node_simulation(scene) == pytest.approx(LAST_FRAME / 10)


@pytest.mark.parametrize("clips", ["actions", "scene"])
@pytest.mark.parametrize("simulation", ["cloth", "zone"])
@pytest.mark.parametrize("reason", ["skin", "shape key", "bake", "shared mesh"])
def test_a_simulation_goes_on_after_its_object_was_copied(
    scene, tmp_path, reason, simulation, clips
):
    owner = copied = primitive("grid")
    owner.name, scene.frame_end = "nodes", LAST_FRAME
    if reason == "shared mesh":
        copied = add("Twin", owner.data)
    if reason in ("skin", "shared mesh"):
        copied.vertex_groups.new(name="Bone").add([0], 1, "REPLACE")
        copied.modifiers.new("Skin", "ARMATURE").object = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    elif reason == "shape key":
        for _ in range(2):
            owner.shape_key_add()
    else:
        built = new_material(owner)
        built.feed(built.bsdf, {"Base Color": built.add("TexNoise").outputs["Color"]})
    copied.modifiers.new("Smooth", "SMOOTH")
    geometry_nodes(copied, ("GeometryNodeSetPosition", {}))
    owner.modifiers.new("Cloth", "CLOTH") if simulation == "cloth" else add_zone(owner)
    for frame in (*range(1, LAST_FRAME + 1), 4):
        scene.frame_set(frame)
    with leaves_no_trace(tmp_path):
        run(tmp_path, False, clips=clips, bake_size=4)
    if simulation == "zone":
        assert height_of_node_simulation(scene) == pytest.approx(LAST_FRAME / 10)


@pytest.mark.parametrize("checked", CHECKED)
@pytest.mark.parametrize("modifier", [None, "SUBSURF"])
def test_overrides_leak_no_users_of_their_linked_data(scene, tmp_path, modifier, checked):
    character = collection("Character", False)
    armature = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    scene.collection.objects.unlink(armature)
    character.objects.link(armature)
    armature.pose.bones[0].constraints.new("LIMIT_SCALE")
    armature.pose.bones[0].keyframe_insert("location")
    body = solid("Body", character, parent=armature)
    body.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
    body.shape_key_add()
    driver = body.shape_key_add().driver_add("value").driver
    driver.variables.new().targets[0].id = armature  # This has Blender override the mesh too.
    body.modifiers.new("Armature", "ARMATURE").object = armature
    if modifier:
        body.modifiers.new("Modifier", modifier)
    bpy.data.libraries.write(str(tmp_path / "character.blend"), {character})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "character.blend"), link=True) as (_, linked):
        linked.collections = ["Character"]
    linked.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    assert bpy.context.scene.objects["Body"].data.override_library
    with leaves_no_trace(tmp_path):
        for clips in CLIPS:
            run(tmp_path, checked, clips=clips)


@pytest.mark.parametrize("harm", ["cache", "user", "value", "vertex", "file"])
def test_the_dump_notices_harm(scene, tmp_path, harm):
    owner = primitive("uv_sphere")
    owner.modifiers.new("Cloth", "CLOTH")
    for frame in (1, 2):
        scene.frame_set(frame)
    harms = {
        "cache": owner.update_tag,
        "user": lambda: setattr(owner.data, "use_fake_user", True),
        "value": lambda: setattr(scene.render, "fps", 30),
        "vertex": lambda: owner.data.vertices.foreach_set("co", [0] * 3 * len(owner.data.vertices)),
        "file": (tmp_path / "stray").touch,
    }
    with pytest.raises(AssertionError), leaves_no_trace(tmp_path):
        harms[harm]()

"""Whatever moves a mesh's vertices becomes morphs, and what morphs cannot hold is named."""

import re

import bpy
import numpy as np
import pytest

from southpaw.cook.meshes import morph_fitting
from southpaw.gather.deformation import recording
from support import clips, geometry, scenes

MOVE = {1: (0, 0, 0), 9: (0.5, 0.2, 0.6)}


@pytest.fixture
def sheet(scene):
    """A grid of 2 m, in a scene of nine frames."""
    scene.frame_end = 9
    return geometry.grid(cuts=6)


def modifier(owner, kind, **settings):
    added = owner.modifiers.new(kind.title(), kind)
    for name, value in settings.items():
        setattr(added, name, value)
    return added


def moving(name="Mover", data=None, **settings):
    clips.key(mover := scenes.add(name, data, **settings), "location", MOVE)
    return mover


def offset_by(owner, offset):
    scenes.geometry_nodes(owner, ("GeometryNodeSetPosition", {"Offset": offset}))


def hook(sheet):
    modifier(sheet, "HOOK", object=moving(), falloff_radius=1).vertex_indices_set(range(30))


def hook_on_a_bone(sheet):
    rig = scenes.rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    modifier(sheet, "HOOK", object=rig, subtarget="Bone").vertex_indices_set(range(9))
    clips.swing(rig.pose.bones[0], (1, 9))


def lattice(sheet):
    cage = scenes.add("Cage", bpy.data.lattices.new("Cage"), scale=(2, 2, 2))
    modifier(sheet, "LATTICE", object=cage)
    clips.key(clips.with_shape_key(cage), "value", {1: 0, 9: 1})


def keyed_input(sheet):
    clips.key(modifier(sheet, "SIMPLE_DEFORM"), "angle", {1: 0, 9: 3})


def stepped_input(sheet):
    clips.key(modifier(sheet, "SOLIDIFY"), "thickness", {1: 0.1, 4: 0.5, 9: 0.2}, "CONSTANT")


def switched_on(sheet):
    twist = modifier(sheet, "SIMPLE_DEFORM")
    clips.key(twist, "show_viewport", {1: False, 6: True, 9: True}, "CONSTANT")


def driven_input(sheet):
    clips.drive(modifier(sheet, "SOLIDIFY"), "thickness", "x + 0.1", x=(moving(), "location[0]"))


def global_displacement(sheet):
    clouds = bpy.data.textures.new("Clouds", "CLOUDS")
    clouds.noise_scale, clouds.noise_depth = 1, 0
    modifier(sheet, "DISPLACE", texture=clouds, texture_coords="GLOBAL")
    clips.key(sheet, "location", MOVE)


def nodes_that_read_their_object(sheet):
    itself = ("GeometryNodeSelfObject", {}, 0)
    offset_by(sheet, ("GeometryNodeObjectInfo", {"Object": itself}, "Location"))
    clips.key(sheet, "location", MOVE)


def nodes_that_read_the_camera(sheet):
    bpy.context.scene.camera = moving(data=bpy.data.cameras.new("Camera"))
    camera = ("GeometryNodeInputActiveCamera", {}, 0)
    offset_by(sheet, ("GeometryNodeObjectInfo", {"Object": camera}, "Location"))


def nodes_that_read_the_time(sheet):
    offset_by(sheet, ("GeometryNodeInputSceneTime", {}, "Seconds"))


def boolean_collection(sheet):
    bpy.data.objects.remove(sheet)
    cutters = scenes.collection("Cutters")
    cutter = scenes.add(
        "Cutter", scenes.primitive("cube", calc_uvs=False).data, cutters, hide_render=True
    )
    clips.key(cutter, "location", {1: (1.5, 1.2, 1.1), 9: (1.4, 1.2, 1.1)})
    modifier(bpy.context.object, "BOOLEAN", operand_type="COLLECTION", collection=cutters)


def bevel_object(_):
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.1)
    profile = bpy.context.object
    profile.hide_render, profile.data.resolution_u = True, 1
    clips.key(profile, "scale", {1: (1, 1, 1), 9: (3, 2, 1)})
    bpy.ops.curve.primitive_bezier_curve_add()
    bpy.context.object.data.bevel_mode, bpy.context.object.data.bevel_object = "OBJECT", profile


def absolute_keys(sheet):
    keys = clips.with_shape_key(sheet).id_data
    keys.use_relative = False
    clips.key(keys, "eval_time", {1: 0, 9: 10})


def edited_normals(sheet):
    modifier(sheet, "NORMAL_EDIT", target=moving(), no_polynors_fix=True)


def wave(sheet):
    modifier(sheet, "WAVE")


def wave_then_triangulate(sheet):
    wave(sheet)
    modifier(sheet, "TRIANGULATE")


def shape_key_and_twist(sheet):
    clips.key(clips.with_shape_key(sheet), "value", {1: 0.3, 9: 1})
    modifier(sheet, "SIMPLE_DEFORM", angle=2)
    clips.with_shape_key(sheet, "Unused")


def mesh_cache(sheet, folder):
    points = np.array([vertex.co for vertex in sheet.data.vertices])
    frames = np.float32([points * (1 + frame * frame / 100) for frame in range(10)])
    header = np.array([1, len(points), 0, 0x3F800000, len(frames)], "<i4").tobytes()
    (folder / "grow.pc2").write_bytes(b"POINTCACHE2\0" + header + frames.tobytes())
    modifier(sheet, "MESH_CACHE", cache_format="PC2", filepath=str(folder / "grow.pc2"))


def assert_plays(file, name=None, step=0.37):
    clips.assert_plays(file, name or file.clips[0].name, 1, 9, step, tolerance=1e-3)


def stated_metres(warning):
    return float(re.search(r"([\d.]+) mm", warning.message)[1]) / 1000


@pytest.mark.parametrize(
    "build",
    [
        *(hook, hook_on_a_bone, lattice, keyed_input, stepped_input, driven_input),
        *(global_displacement, boolean_collection, bevel_object, absolute_keys, wave),
        *(nodes_that_read_their_object, nodes_that_read_the_camera, nodes_that_read_the_time),
        *(wave_then_triangulate, switched_on),
    ],
)
def test_the_file_moves_as_blender_does(sheet, export, build):
    build(sheet)
    clips.go_to(3)
    file = export()
    assert export.report.warnings == []
    assert clips.distance(file.world_triangles().reshape(-1, 3), clips.blender_points()) < 1e-5
    assert len(file.clips) == 1
    assert_plays(file)


def test_faces_that_a_boolean_only_numbers_anew_still_play(sheet, export):
    boolean_collection(sheet)
    clips.key(bpy.data.objects["Cutter"], "location", {9: (0.3, 1.2, 1.1)})
    assert_plays(export())


def test_a_mesh_cache_plays(sheet, export, tmp_path):
    mesh_cache(sheet, tmp_path)
    file = export()
    assert len(file.meshes[0].morphs) == 1
    assert_plays(file)


def test_shape_keys_stay_first_and_the_added_morphs_hold_the_rest(sheet, export):
    shape_key_and_twist(sheet)
    clips.go_to(4)
    file = export()
    assert [morph.name for morph in file.meshes[0].morphs[:2]] == ["Smile", "Unused"]
    assert clips.distance(file.world_triangles().reshape(-1, 3), clips.blender_points()) < 1e-3
    assert_plays(file)


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("build", [keyed_input, wave, edited_normals])
def test_normals_follow(sheet, export, build, smooth):
    sheet.data.shade_smooth() if smooth else sheet.data.shade_flat()
    build(sheet)
    file = export()
    clips.go_to(7)
    data = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    expected = scenes.left_handed([normal.vector for normal in data.corner_normals])
    [draw] = file.draws(file.pose(file.clips[0], 6 / 24))
    loops = np.array([triangle.loops[:] for triangle in sheet.data.loop_triangles])[:, ::-1]
    actual = draw.normals().reshape(-1, 3)[draw.mesh.triangles()]
    tolerance = 0.01 if build is edited_normals else 0.1
    assert np.linalg.norm(actual - expected[loops], axis=2).mean() < tolerance


@pytest.mark.parametrize("by", ["a shape key", "a hook"])
def test_an_edge_that_turns_sharp_as_the_mesh_folds_gets_a_crease(sheet, export, by):
    if by == "a hook":
        half = [vertex.index for vertex in sheet.data.vertices if vertex.co.x > 0.1]
        modifier(sheet, "HOOK", object=(hinge := scenes.add("Hinge"))).vertex_indices_set(half)
        clips.key(hinge, "rotation_euler", {1: (0, 0, 0), 9: (0, -np.pi / 2, 0)})
    else:
        fold = geometry.shape_key(sheet, "Fold", lambda at: np.multiply((-1, 0, 1), max(at.x, 0)))
        clips.key(fold, "value", {1: 0, 9: 1})
    angle = ("GeometryNodeInputMeshEdgeAngle", {}, 0)
    is_flat = ("ShaderNodeMath", {0: angle, 1: 0.5}, 0)
    scenes.geometry_nodes(sheet, ("GeometryNodeSetShadeSmooth", {"Shade Smooth": is_flat}))
    nodes = {node.type: node for node in sheet.modifiers[-1].node_group.nodes}
    nodes["MATH"].operation, nodes["SET_SHADE_SMOOTH"].domain = "LESS_THAN", "EDGE"
    clips.go_to(1)
    file = export()
    [draw] = file.draws(file.pose(file.clips[0], 8 / 24))
    assert np.abs(draw.normals()[0]).max(axis=1).min() > 0.97  # A smooth fold would have 0.71.


def test_a_brief_motion_between_the_first_frames_that_are_compared_is_found(
    scene, sheet, export, monkeypatch
):
    monkeypatch.setattr(recording, "_FIRST_LOOK", 0)
    scene.frame_end = 100
    modifier(sheet, "WAVE", time_offset=70, lifetime=2, damping_time=1)
    shown = export().world_triangles("Scene", 70 / 24).reshape(-1, 3)
    clips.go_to(71)
    assert shown[:, 1].max() > 0.01
    assert clips.distance(shown, clips.blender_points()) < 1e-3


def test_one_brief_key_of_a_modifier_among_many_is_found(sheet, export, monkeypatch):
    monkeypatch.setattr(recording, "_FIRST_LOOK", 0)
    smooth = modifier(sheet, "SMOOTH")
    clips.key(smooth, "factor", dict.fromkeys(range(1, 101), 0) | {71: 1}, "LINEAR")
    clips.go_to(1)
    file = export()
    clips.go_to(71)
    shown = file.world_triangles(file.clips[0], 70 / 24).reshape(-1, 3)
    assert clips.distance(shown, clips.blender_points()) < 1e-3


def test_what_only_time_moves_goes_into_one_more_clip(sheet, export):
    wave(sheet)
    moving()
    file = export()
    assert clips.names(file) == ["MoverAction", "Scene"]
    assert list(clips.tracks(file, "MoverAction")) == [("Mover", "TRANSLATION")]
    assert not export(clips="none").meshes[0].morphs


def test_other_users_of_the_mesh_stay_still_and_instances_move(sheet, export):
    scenes.add("Still", sheet.data, location=(0, 5, 0))
    scenes.collection("Flags").objects.link(sheet)
    scenes.instance("Flag", bpy.data.collections["Flags"], location=(5, 0, 0), scale=(-1, 1, 1))
    keyed_input(sheet)
    file = export()
    assert sorted(bool(mesh.morphs) for mesh in file.meshes) == [False, True]
    assert_plays(file)


def test_objects_that_deform_alike_share_their_morphs(sheet, export):
    wave(sheet)
    for place, speed in ((3, 0.25), (6, 0.1)):
        modifier(scenes.add("Copy", sheet.data, location=(place, 0, 0)), "WAVE", speed=speed)
    file = export()
    assert [node.mesh == file.node("Sheet").mesh for node in file.nodes] == [True, True, False]
    assert_plays(file, step=2.3)


@pytest.mark.extras
def test_levels_of_detail_keep_their_own_deformation(sheet, export):
    geometry.need_meshoptimizer()
    sheet.name, coarse = "Flag_LOD0", geometry.grid("Flag_LOD1", 3)
    wave(sheet)
    modifier(coarse, "WAVE", speed=0.1)
    file = export(lods=1, optimize=True, compact=True)
    clips.go_to(6)
    [draw] = file.draws(file.pose("Scene", 5 / 24))
    for level, owner in enumerate((sheet, coarse)):
        drawn, expected = geometry.drawn_triangles(draw, level), geometry.blender_triangles(owner)
        assert clips.distance(drawn.reshape(-1, 3), expected.reshape(-1, 3)) < 1e-3


@pytest.mark.parametrize("baked", [False, True])
def test_cloth_plays_if_it_is_baked_or_the_timeline_is_asked_for(sheet, export, baked):
    sheet.vertex_groups.new(name="Pins").add([0, 6], 1, "REPLACE")
    cloth = modifier(sheet, "CLOTH")
    cloth.settings.vertex_group_mass, cloth.point_cache.frame_end = "Pins", 9
    scenes.solid("Badge", parent=sheet, parent_type="VERTEX").parent_vertices[0] = 40
    if baked:
        with bpy.context.temp_override(point_cache=cloth.point_cache):
            bpy.ops.ptcache.bake(bake=True)
    else:
        assert not export().meshes[0].morphs
        assert "Bake" in export.report.warnings[0].message
    file = export(clips="actions" if baked else "scene")
    assert export.report.warnings == []
    assert_plays(file, "Scene", step=1)


def test_a_modifier_that_moves_along_with_its_target_adds_nothing(sheet, export):
    modifier(sheet, "MIRROR", mirror_object=scenes.add("Plane", parent=sheet, location=(2, 0, 0)))
    clips.key(sheet, "location", MOVE)
    assert not export().meshes[0].morphs
    assert export.report.warnings == []


@pytest.mark.parametrize("limit", ["morphs", "samples"])
def test_past_a_limit_the_warning_states_the_error(sheet, export, monkeypatch, limit):
    modifier(sheet, "WAVE", speed=0.7, width=0.5, narrowness=4)
    if limit == "morphs":
        monkeypatch.setattr(morph_fitting, "MAX_MORPHS", 2)
    else:
        monkeypatch.setattr(recording, "_MOST_NUMBERS", 1)
    file, errors = export(), []
    for frame in np.arange(1, 9, 0.125):
        clips.go_to(frame)
        actual = file.world_triangles("Scene", (frame - 1) / 24).reshape(-1, 3)
        errors.append(clips.distance(actual, clips.blender_points()))
    [warning] = export.report.warnings
    assert warning.code == "approximate_morph"
    assert 0.5 < stated_metres(warning) / max(errors) < 3


def test_a_motion_that_no_morphs_hold_is_not_followed_finely(scene, export):
    scene.frame_end, played = 120, []
    clips.key(mover := scenes.add("Mover"), "location", {1: (0, 0, 0), 120: (0, 0, 9)}, "LINEAR")
    clouds = bpy.data.textures.new("Clouds", "CLOUDS")
    settings = {"texture_coords": "OBJECT", "texture_coords_object": mover, "strength": 0.3}
    modifier(geometry.grid(cuts=20), "DISPLACE", texture=clouds, **settings)
    file, errors = export(clips="scene", progress=lambda _, step: played.append(step)), []
    assert 120 < sum(step.startswith("Recording") for step in played) < 6 * 120
    for frame in np.arange(1, 120, 1.37):
        clips.go_to(frame)
        actual = file.world_triangles("Scene", (frame - 1) / 24).reshape(-1, 3)
        errors.append(clips.distance(actual, clips.blender_points()))
    [warning] = export.report.warnings
    assert 0.8 < stated_metres(warning) / max(errors) < 3


def build_up(sheet):
    modifier(sheet, "BUILD", frame_duration=8)
    return "Sheet", "faces change"


def growing_array(sheet):
    clips.key(modifier(sheet, "ARRAY"), "count", {1: 1, 9: 4})
    moving()
    return "Sheet", "faces change"


def sliding_hole(sheet):
    bpy.data.objects.remove(sheet)
    cutter = scenes.primitive("cube", calc_uvs=False, scale=(0.1, 0.1, 2))
    clips.key(cutter, "location", {1: (-0.7, -0.5, 0), 9: (0.7, 0.4, 0)})
    modifier(scenes.primitive("cube", calc_uvs=False), "BOOLEAN", object=cutter)
    return "Cube.001", "faces change"


def parting_metaballs(_):
    for _ in range(2):
        bpy.ops.object.metaball_add()
    clips.key(bpy.context.object, "location", MOVE)
    return "Mball", "faces change"


def sliding_uvs(sheet):
    modifier(sheet, "UV_WARP", object_from=scenes.add("Origin"), object_to=moving())
    return "Sheet", "UV map 'UVMap' by 0."


def scatter_on_a_wave(sheet):
    wave(sheet)
    scenes.scatter(sheet, scenes.solid("Leaf"))
    return "Sheet", "instances move"


def scatter_that_a_clip_reveals(sheet):
    clips.key(sheet, "hide_render", {1: True, 5: False})
    sheet.hide_render = True
    return scatter_on_a_wave(sheet)


def scatter_of_a_morphing_source(sheet):
    scenes.scatter(sheet, leaf := scenes.solid("Leaf"))
    clips.key(clips.with_shape_key(leaf), "value", {1: 0, 9: 1})
    return "Sheet", "instances move 374 mm"


def scatter_of_turning_normals(sheet):
    scenes.scatter(sheet, leaf := scenes.solid("Leaf", hide_render=True))
    modifier(leaf, "NORMAL_EDIT", target=moving(), no_polynors_fix=True)
    return "Sheet", "instances change their normals"


def scatter_of_sliding_uvs(sheet):
    scenes.scatter(sheet, leaf := geometry.grid("Leaf", cuts=1))
    leaf.hide_render = True
    modifier(leaf, "UV_PROJECT").projectors[0].object = moving()
    return "Sheet", "instances change their UV map"


def last_of_many_instances(sheet):
    bpy.data.objects.remove(sheet)
    field = geometry.grid("Field", cuts=50)
    modifier(field, "HOOK", object=moving()).vertex_indices_set([51 * 51 - 1])
    scenes.scatter(field, scenes.solid("Leaf"))
    return "Field", "instances move 806 mm"


def repeated_child(sheet):
    sheet.instance_type = "VERTS"
    moving(data=scenes.mesh(), parent=sheet)
    return "Sheet", "instances move 806 mm"


def repeater_of_baked_cloth(sheet):
    sheet.instance_type = "VERTS"
    scenes.solid(parent=sheet)
    cache = modifier(sheet, "CLOTH").point_cache
    cache.frame_end = 9
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
    return "Sheet", "instances move"


def repeater_with_a_shape_key(sheet):
    sheet.instance_type = "VERTS"
    scenes.solid(parent=sheet)
    clips.key(clips.with_shape_key(sheet), "value", {1: 0, 9: 1})
    return "Sheet", "instances move 374 mm"


def hair_on_a_skin(_):
    rig = clips.arm(1)
    clips.swing(rig.pose.bones[0])
    settings = modifier(rig.children[0], "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.render_type, settings.count = "HAIR", "OBJECT", 3
    settings.instance_object = scenes.solid("Tuft")
    return "Rig skin", "instances move"


@pytest.mark.parametrize(
    "build",
    [
        *(sliding_hole, last_of_many_instances, scatter_of_turning_normals),
        *(scatter_that_a_clip_reveals, scatter_of_sliding_uvs, repeater_of_baked_cloth),
        *(build_up, growing_array, parting_metaballs, sliding_uvs, scatter_on_a_wave),
        *(scatter_of_a_morphing_source, repeated_child, repeater_with_a_shape_key, hair_on_a_skin),
    ],
)
def test_what_morphs_cannot_hold_gets_one_warning(sheet, export, build):
    subject, words = build(sheet)
    export()
    assert scenes.codes(export.report) == [("unsupported_animation", subject)]
    assert words in export.report.warnings[0].message


def test_a_scatter_that_only_moves_as_a_whole_gives_no_warning(sheet, export):
    scenes.scatter(sheet, scenes.solid("Leaf"))
    clips.key(sheet, "location", MOVE)
    export()
    assert export.report.warnings == []

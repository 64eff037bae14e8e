import bpy
import numpy as np
import pytest

from support.scenes import add, assert_as_rendered, codes, left_handed, mesh, primitive, rig, solid


def shape_key(owner, name, moves, value=0.0, **settings):
    if not owner.data.shape_keys:
        owner.shape_key_add(name="Basis")
    key = owner.shape_key_add(name=name, from_mix=False)
    for vertex, move in moves.items():
        key.data[vertex].co = np.add(key.data[vertex].co, move)
    for setting, chosen in (settings | {"value": value}).items():
        setattr(key, setting, chosen)
    return key


def half_cube():
    points = [(x, y, z) for x in (0, 1) for y in (-1, 1) for z in (-1, 1)]
    faces = [(4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    half = add("Half", mesh(points, faces))
    half.modifiers.new("Mirror", "MIRROR")
    return half


@pytest.mark.parametrize("forward", ["+y", "-y"])
def test_a_morph_holds_only_what_changes(scene, export, forward):
    owner = primitive("grid")
    owner.data.shade_smooth()
    shape_key(owner, "Bump", {60: (0.01, 0.02, 0.03)}, slider_min=-1, slider_max=2)
    (morph,) = export(forward=forward, scale=2).meshes[0].morphs
    assert (morph.name, morph.range.tolist()) == ("Bump", [-1, 2])
    assert len(morph.vertices) <= 9
    moves = morph.positions[morph.positions.any(axis=1)]
    np.testing.assert_allclose(moves, left_handed([(0.02, 0.04, 0.06)], forward), atol=1e-6)


@pytest.mark.parametrize("smooth", [False, True])
def test_normals_follow_the_key_where_it_creases_a_flat_sheet(scene, export, smooth):
    owner = primitive("grid", x_subdivisions=2, y_subdivisions=2)
    if smooth:
        owner.data.shade_smooth()
    shape_key(owner, "Peak", {4: (0, 0, 1)}, 1.0)
    (draw,) = export().draws()
    data = owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    loops = np.array([triangle.loops[:] for triangle in data.loop_triangles])[:, ::-1]
    expected = left_handed([normal.vector for normal in data.corner_normals])[loops]
    actual = draw.normals().reshape(-1, 3)[draw.mesh.triangles()]
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_relative_masked_muted_and_driven_keys_blend_as_in_blender(scene, export):
    owner = solid()
    first = shape_key(owner, "First", {0: (1, 2, 3)}, 0.5)
    shape_key(owner, "Relative", {1: (0, 0, 1)}, -0.5, relative_key=first, slider_min=-1)
    owner.vertex_groups.new(name="Mask").add([2], 0.25, "REPLACE")
    shape_key(owner, "Masked", {2: (1, 0, 0), 3: (1, 0, 0)}, 1.0, vertex_group="Mask")
    shape_key(owner, "Muted", {3: (0, 5, 0)}, 1.0, mute=True)
    shape_key(owner, "Driven", {3: (0, 0, 1)}).driver_add("value").driver.expression = "0.75"
    file = export()
    assert list(file.node("Solid").weights) == [0.5, -0.5, 1, 0, 0.75]
    assert_as_rendered(file)


@pytest.mark.parametrize("relative", [False, True])
def test_a_pinned_key_shows_alone(scene, export, relative):
    owner = solid(show_only_shape_key=True)
    shape_key(owner, "Other", {0: (1, 2, 3)}, 1.0)
    shape_key(owner, "Pinned", {1: (1, 0, 1)}, 0.25)
    owner.active_shape_key_index, owner.data.shape_keys.use_relative = 2, relative
    assert_as_rendered(export())


def test_absolute_keys_are_exported_as_they_stand(scene, export):
    owner = solid()
    shape_key(owner, "Later", {0: (1, 2, 3)})
    keys = owner.data.shape_keys
    keys.use_relative, keys.eval_time = False, 4
    owner.modifiers.new("Armature", "ARMATURE").object = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    owner.vertex_groups.new(name="Bone").add([0], 1, "REPLACE")
    assert_as_rendered(export())
    assert len(keys.key_blocks) == 2


@pytest.mark.parametrize("value", [0.4, 1.0])
def test_keys_survive_mirror_and_subdivision_under_a_skin(scene, export, value):
    half = half_cube()
    half.modifiers.new("Subdivision", "SUBSURF").render_levels = 1
    armature = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    armature.pose.bones[0].rotation_quaternion = (0.8, 0.6, 0, 0)
    half.modifiers.new("Armature", "ARMATURE").object = armature
    half.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    shape_key(half, "Pull", {7: (0.3, 0.2, 0.1)}, value)
    file = export()
    assert [morph.name for morph in file.node("Half").mesh.morphs] == ["Pull"]
    assert_as_rendered(file)
    assert export.report.warnings == []


def test_a_key_through_solidify_is_exact_at_one_and_says_that_blends_are_not(scene, export):
    owner = solid()
    owner.modifiers.new("Solidify", "SOLIDIFY").thickness = 0.3
    shape_key(owner, "Pull", {3: (2, 1, -1)}, 1.0)
    assert_as_rendered(export())
    assert codes(export.report) == [("approximate_morph", "Solid")]


def test_a_key_that_tears_the_mirror_seam_is_named_and_breaks_nothing(scene, export):
    shape_key(half_cube(), "Tear", {0: (0.5, 0, 0)})
    assert_as_rendered(export())
    (warning,) = export.report.warnings
    assert "'Tear'" in warning.message
    assert "Mirror" in warning.message


@pytest.mark.parametrize("is_smooth", [False, True])
def test_a_key_that_tears_the_mirror_seam_moves_all_else(scene, export, is_smooth):
    half = half_cube()
    half.data.polygons.foreach_set("use_smooth", [is_smooth] * len(half.data.polygons))
    key = shape_key(half, "Tear", {0: (0.02, 0.3, 0), 7: (0.3, 0.2, 0.1)}, 1.0)
    file = export()
    [warning] = [found for found in export.report.warnings if "'Tear'" in found.message]
    assert "up to 20 mm" in warning.message
    key.data[0].co.x -= 0.02
    assert_as_rendered(file)


def test_a_key_that_changes_the_faces_moves_nothing(scene, export):
    owner = solid()
    owner.modifiers.new("Remesh", "REMESH").voxel_size = 0.2
    shape_key(owner, "Pull", {3: (2, 1, -1)})
    assert not len(export().meshes[0].morphs[0].vertices)
    assert "moves nothing" in export.report.warnings[0].message


def test_a_key_that_would_turn_a_quads_diagonal_keeps_its_shape(scene, export):
    owner = primitive("plane")
    owner.modifiers.new("Triangulate", "TRIANGULATE")
    shape_key(owner, "One way", {0: (-1, -1, 0)}, 1.0)
    shape_key(owner, "The other", {1: (1, -1, 0)}, 1.0)
    points = np.unique(export().world_triangles().reshape(-1, 3), axis=0)
    assert points.tolist() == [[-2, 0, -2], [-1, 0, 1], [1, 0, 1], [2, 0, -2]]


def test_objects_that_share_keys_share_a_mesh(scene, export):
    owner = solid()
    shape_key(owner, "Pull", {0: (1, 2, 3)}, 0.5)
    add("Twin", owner.data, location=(5, 0, 0))
    file = export()
    assert len(file.meshes) == 1
    assert_as_rendered(file)
    posed = file.world_triangles()[:4].reshape(-1, 3)
    np.testing.assert_allclose(file.node("Solid").bounds, [posed.min(axis=0), posed.max(axis=0)])


@pytest.mark.parametrize("modifier", [None, "ARRAY"])
@pytest.mark.parametrize("overridden", [False, True])
def test_the_keys_of_a_linked_mesh_move_it(scene, export, tmp_path, modifier, overridden):
    owner = solid()
    shape_key(owner, "Pull", {0: (1, 2, 3)}, 0.5)
    if modifier:
        owner.modifiers.new("Modifier", modifier)
    bpy.data.libraries.write(str(tmp_path / "hero.blend"), {owner})
    bpy.data.batch_remove([owner, owner.data])
    with bpy.data.libraries.load(str(tmp_path / "hero.blend"), link=True) as (_, linked):
        linked.objects = ["Solid"]
    scene.collection.objects.link(owner := linked.objects[0])
    if overridden:
        owner.override_create(remap_local_usages=True).data.override_create(remap_local_usages=True)
    before = bpy.data.meshes[:], bpy.data.shape_keys[:]
    assert_as_rendered(export())
    assert (bpy.data.meshes[:], bpy.data.shape_keys[:]) == before


def test_corrective_smooth_works_against_the_basis(scene, export):
    owner = primitive("grid")
    shape_key(owner, "Spike", {60: (0, 0, 1)}, 1.0)
    owner.modifiers.new("Smooth", "CORRECTIVE_SMOOTH")
    assert_as_rendered(export())


def test_one_evaluation_serves_a_key_of_every_mesh(scene, export):
    for count in range(1, 9):
        half = half_cube()
        half.location.y = 3 * count
        for number in range(count):
            shape_key(half, f"Key {number}", {4 + number % 4: (count, number, 0)}, 0.25)
    updates = []
    bpy.app.handlers.depsgraph_update_post.append(handler := lambda *_: updates.append(1))
    try:
        file = export()
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(handler)
    assert 8 <= len(updates) < sum(range(1, 9))
    assert_as_rendered(file)


def test_a_lattice_parent_deforms_the_mesh_and_its_keys(scene, export):
    cage = add("Cage", bpy.data.lattices.new("Cage"), scale=(9, 9, 9))
    cage.data.points[0].co_deform.x -= 0.5
    shape_key(solid(parent=cage, parent_type="LATTICE"), "Pull", {0: (0.1, 0.2, 0.3)}, 1.0)
    assert_as_rendered(export())


def test_a_rigid_body_keeps_its_keys_and_its_single_user(scene, export):
    owner = primitive("cube")
    bpy.ops.rigidbody.object_add()
    owner.modifiers.new("Array", "ARRAY")
    owner.modifiers.new("Collision", "COLLISION")
    shape_key(owner, "Pull", {0: (0, 1, 2)}, 1.0)
    assert_as_rendered(export())
    assert owner.data.users == 1

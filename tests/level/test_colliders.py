import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from support.scenes import (
    LOPSIDED,
    add,
    assert_as_rendered,
    assert_same_triangles,
    codes,
    collection,
    instance,
    joint,
    left_handed,
    mesh,
    primitive,
    rendered_triangles,
    rigid_body,
    scatter,
    solid,
)

PLACED = {"location": (1, 2, 3), "rotation_euler": (0.3, 0.2, 0.1), "scale": (1, 2, 0.5)}


def named(name, kind="cube", parent=None, **arguments):
    owner = primitive(kind, **arguments)
    owner.name, owner.parent = name, parent
    return owner


def world_triangles(node, collider):
    world = collider.local @ node.world
    points = collider.mesh.positions @ world[:3, :3] + world[3, :3]
    return points[collider.mesh.triangles()[:, :: -1 if np.linalg.det(world) < 0 else 1]]


def world_corners(node, collider):
    world = collider.local @ node.world
    signs = np.array(np.meshgrid(*[[-1, 1]] * 3)).reshape(3, -1).T
    return (signs * collider.half_extents) @ world[:3, :3] + world[3, :3]


def assert_same_points(actual, expected):
    gaps = np.abs(np.asarray(actual)[:, None] - expected).max(axis=2)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-4


def test_a_body_has_its_settings(scene, export):
    crate = rigid_body(solid("Crate"), mass=7, friction=0.25, restitution=0.75, linear_damping=0.5)
    crate.rigid_body.collision_collections[3] = crate.lock_location[2] = True
    rigid_body(solid("Floor"), "PASSIVE")
    rigid_body(solid("Lift"), "PASSIVE", kinematic=True)
    solid("Scenery")
    scene.gravity = (1, 2, -3)
    file = export()
    body = file.node("Crate").body
    assert (body.kind.name, body.mass, body.friction, body.restitution) == (
        "DYNAMIC",
        7,
        0.25,
        0.75,
    )
    assert (body.linear_damping, body.groups) == (0.5, 0b1001)
    assert body.freedom.tolist() == [[1, 0, 1], [1, 1, 1]]
    assert [file.node(name).body.kind.name for name in ("Floor", "Lift")] == ["STATIC", "KINEMATIC"]
    assert (file.node("Scenery").body, file.node("Scenery").colliders) == (None, [])
    assert (file.gravity.tolist(), codes(export.report)) == ([1, -3, 2], [])


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("BOX", (0.5, 1.5, 1)),
        ("SPHERE", (1.5, 1.5, 1.5)),
        *((shape, (1, 1.5, 1)) for shape in ("CAPSULE", "CYLINDER", "CONE")),
    ],
)
def test_a_primitive_takes_the_size_of_the_mesh_and_stands_on_the_origin(
    scene, export, shape, expected
):
    rigid_body(solid(), shape=shape)
    (collider,) = export(scale=2).node("Solid").colliders
    assert (collider.shape.name, collider.mesh) == (shape, None)
    np.testing.assert_allclose(collider.half_extents, np.multiply(expected, 2))
    np.testing.assert_array_equal(collider.local, np.identity(4))


def test_a_hull_has_only_the_outer_points_and_faces_outward(scene, export):
    owner = solid(**PLACED)
    expected = rendered_triangles()
    owner.data = mesh([*LOPSIDED, (0.25, 0.5, 0.5)], [])
    rigid_body(owner, shape="CONVEX_HULL")
    node = export().node("Solid")
    assert_same_triangles(world_triangles(node, node.colliders[0]), expected)
    assert (node.colliders[0].shape.name, len(node.colliders[0].mesh.positions)) == ("HULL", 4)


@pytest.mark.parametrize(("source", "kept"), [("BASE", 0), ("DEFORM", 1), ("FINAL", 2)])
def test_a_mesh_collider_has_the_modifiers_of_its_source(scene, export, source, kept):
    owner = rigid_body(solid(), "PASSIVE", "MESH", mesh_source=source)
    owner.modifiers.new("Displace", "DISPLACE")
    owner.modifiers.new("Array", "ARRAY")
    node = export().node("Solid")
    for modifier in owner.modifiers[kept:]:
        modifier.show_render = False
    assert_same_triangles(world_triangles(node, node.colliders[0]), rendered_triangles())


def test_a_mesh_collider_has_the_triangles_of_a_larger_mesh(scene, export):
    rigid_body(primitive("monkey"), "PASSIVE", "MESH")
    node = export().node("Suzanne")
    assert_same_triangles(world_triangles(node, node.colliders[0]), rendered_triangles())


def test_a_mirror_that_changes_a_bodys_shape_is_named(scene, export):
    rigid_body(solid("Ramp", scale=(-1, 1, 1)), "PASSIVE", "MESH")
    rigid_body(named("Block"), "PASSIVE", "MESH").scale.x = -1
    export()
    assert codes(export.report) == [("mirrored_collider", "Ramp")]


@pytest.mark.parametrize(
    "name", ["UCX_Wall", "UCX_Wall_02", "UCX_Wall.001", "Wall-convcolonly", "Wall-ColOnly.003"]
)
def test_a_named_mesh_is_a_collider_of_its_namesake_and_is_not_drawn(scene, export, name):
    wall = add("Wall", **PLACED)
    solid(name, location=(4, 0, 1), rotation_euler=(1, 0, 0), scale=(-1, 1, 2))
    expected = rendered_triangles()
    wall.scale.y = -2
    file = export()
    (collider,) = file.node("Wall").colliders
    assert collider.shape.name == ("MESH" if "ColOnly" in name else "HULL")
    assert_same_triangles(world_triangles(file.node("Wall"), collider), expected)
    assert (len(file.world_triangles()), file.node(name).hidden) == (0, True)


@pytest.mark.parametrize(("name", "shape"), [("Floor-col", "MESH"), ("Rock-convcol.001", "HULL")])
def test_col_is_both_drawn_and_a_collider(scene, export, name, shape):
    solid(name, parent=add("Group"), **PLACED)
    solid("Multi-color")
    file = export()
    assert [node.name for node in file.nodes if node.colliders] == [name]
    assert file.node(name).colliders[0].shape.name == shape
    assert_as_rendered(file)


def test_a_collider_belongs_to_its_namesake_or_its_parent_or_itself(scene, export):
    crates = [solid("Crate") for _ in range(3)]
    named("UBX_Crate_01.002")
    named("UBX_Crate.007", parent=crates[1])
    named("UBX_Lid", parent=crates[0])
    named("Barrier-colonly")
    counts = {node.name: len(node.colliders) for node in export().nodes if node.colliders}
    assert counts == {"Crate": 1, "Crate.001": 1, "Crate.002": 1, "Barrier-colonly": 1}


@pytest.mark.parametrize("applied", [False, True])
def test_a_named_box_fits_its_mesh(scene, export, applied):
    add("Wall", **PLACED)
    box = named("UBX_Wall")
    matrix = Matrix.LocRotScale((3, 1, 0), Euler((0.4, 0.1, 1)), (1, 2, 3))
    expected = left_handed([matrix @ vertex.co for vertex in box.data.vertices])
    if applied:
        box.data.transform(matrix)
    else:
        box.matrix_basis = matrix
    node = export().node("Wall")
    assert_same_points(world_corners(node, node.colliders[0]), expected)


@pytest.mark.parametrize("turn", [(0, 0, 0), (np.pi / 2, 0, 0), (0.5, 0.7, 0)])
def test_a_named_capsule_lies_along_its_long_side(scene, export, turn):
    add("Pipe")
    capsule = named("UCP_Pipe", "cylinder", radius=0.5, depth=4, location=(1, 2, 3))
    capsule.data.transform(Euler(turn).to_matrix().to_4x4())
    named("USP_Pipe", "uv_sphere", radius=2).scale = (1, 1.5, 1)
    found = {collider.shape.name: collider for collider in export().node("Pipe").colliders}
    np.testing.assert_allclose(found["CAPSULE"].half_extents, (0.5, 2, 0.5), atol=3e-3)
    axis = left_handed(Euler(turn).to_matrix().col[2])
    assert abs(found["CAPSULE"].local[1, :3] @ axis) == pytest.approx(1, abs=1e-5)
    np.testing.assert_allclose(found["CAPSULE"].local[3, :3], (1, 3, 2), atol=1e-5)
    np.testing.assert_allclose(found["SPHERE"].half_extents, (3, 3, 3), atol=1e-5)


def test_an_uneven_scale_does_not_shear_a_turned_collider(scene, export):
    box = named("UBX_Wall")
    box.data.transform(Euler((0.4, 0.1, 1)).to_matrix().to_4x4())
    box.scale = (1, 2, 3)
    node = export().node("UBX_Wall")
    axes = (node.colliders[0].local @ node.world)[:3, :3]
    np.testing.assert_allclose(np.triu(axes @ axes.T, 1), 0, atol=1e-5)


def test_named_colliders_replace_a_bodys_own_shape_in_each_copy(scene, export):
    kit = collection("Kit")
    kit.objects.link(rigid_body(solid("Table"), shape="SPHERE"))
    for number in range(2):
        solid(f"UCX_Table_{number}", kit, location=(number, 0, 0))
    instance("Copy", kit, location=(9, 0, 0))
    file = export()
    for node in (file.node("Table"), file.node("Copy/Table")):
        assert [collider.shape.name for collider in node.colliders] == ["HULL", "HULL"]
        assert node.body.kind.name == "DYNAMIC"
    assert len(file.colliders) == 2


def test_a_scatter_repeats_named_colliders_without_drawing_them(scene, export):
    tree = collection("Tree", False)
    solid("Tree", tree)
    solid("UCX_Tree", tree, scale=(2, 2, 2))
    scatter(primitive("plane"), tree)
    file = export()
    (solids,) = (found for found in file.scatters if found.colliders)
    assert (len(file.world_triangles()), solids.mesh, len(solids.instances)) == (16, None, 4)
    np.testing.assert_allclose(solids.instances[:, 0, 0], 2)
    assert_same_points(solids.colliders[0].mesh.positions, left_handed(LOPSIDED))


def test_a_joint_connects_the_bodies_of_its_own_copy(scene, export):
    kit = collection("Kit")
    bodies = [rigid_body(solid(name)) for name in ("Frame", "Door")]
    for member in (*bodies, joint("HINGE", *bodies, use_breaking=True, breaking_threshold=3)):
        kit.objects.link(member)
    instance("Copy", kit)
    found = export().node("Copy/Joint").joint
    assert (found.kind.name, found.first.path, found.second.path) == (
        "HINGE",
        "Copy/Frame",
        "Copy/Door",
    )
    assert (found.breaking_impulse, found.enabled, found.collides) == (3, True, False)
    assert found.upper.tolist() == (-found.lower).tolist() == [[0, 0, 0], [0, np.inf, 0]]


def test_a_joint_without_both_bodies_is_named(scene, export):
    bodies = [rigid_body(solid(name)) for name in ("Frame", "Door")]
    for member in (bodies[0], joint("FIXED", *bodies)):
        member.select_set(True)
    assert export(selection=True).node("Joint").joint is None
    assert codes(export.report) == [("unsupported_property", "Joint")]


@pytest.mark.parametrize("forward", ["+y", "-y"])
@pytest.mark.parametrize(
    ("kind", "axis"),
    [
        ("HINGE", "ang_z"),
        ("SLIDER", "lin_x"),
        ("PISTON", "ang_x"),
        *((kind, axis) for kind in ("GENERIC", "GENERIC_SPRING") for axis in ("ang_y", "lin_z")),
        ("MOTOR", "ang"),
        ("MOTOR", "lin"),
    ],
)
def test_limits_and_motors_say_where_blender_takes_the_second_body(
    scene, export, kind, axis, forward
):
    scene.use_gravity = False
    anchor = rigid_body(solid("Anchor", scale=(-1, 2, 1)), "PASSIVE", "BOX")
    moved = rigid_body(solid("Moved", rotation_euler=(1, 0, 0)), shape="SPHERE")
    limits = {f"use_limit_{axis}": True, f"limit_{axis}_lower": 0.3, f"limit_{axis}_upper": 0.301}
    settings = {f"use_motor_{axis}": True} if kind == "MOTOR" else limits
    joint(kind, anchor, moved, {"rotation_euler": (0.2, 0.4, 0.6)}, **settings)
    for frame in range(1, 7):
        scene.frame_set(frame)
    found = export(forward=forward, clips="none").node("Joint").joint
    inside = (
        found.second_frame
        @ found.second.world
        @ np.linalg.inv(found.first_frame @ found.first.world)
    )
    sines = np.array([inside[1, 2], inside[2, 0], inside[0, 1]])
    motion = np.array([inside[3, :3], np.arcsin(sines)])
    if kind == "MOTOR":
        np.testing.assert_allclose(motion / np.abs(motion).max(), found.velocity, atol=0.01)
    else:
        is_set = np.isfinite(found.lower) & (found.lower != 0)
        assert is_set.sum() == 1
        np.testing.assert_allclose(motion[is_set], found.lower[is_set], atol=0.01)
        assert (found.lower <= found.upper).all()


def test_a_scatter_repeats_the_colliders_of_a_rigid_body(scene, export):
    scatter(primitive("plane"), rigid_body(solid("Rock"), "PASSIVE", "BOX"))
    (rocks,) = export().scatters
    assert rocks.mesh
    assert rocks.colliders[0].half_extents.tolist() == [0.5, 1.5, 1]


def test_a_sheared_box_becomes_a_hull(scene, export):
    wall = add("Wall", scale=(1, 3, 1))
    box = named("UBX_Wall", parent=wall, rotation=(0, 0, 0.5))
    bpy.context.view_layer.update()
    expected = left_handed([box.matrix_world @ vertex.co for vertex in box.data.vertices])
    node = export().node("Wall")
    assert_same_points(world_triangles(node, node.colliders[0]).reshape(-1, 3), expected)


def test_a_named_collider_is_read_in_edit_mode(scene, export):
    named("UBX_Wall", size=3)
    bpy.ops.object.mode_set(mode="EDIT")
    assert export().node("UBX_Wall").colliders[0].half_extents.tolist() == [1.5] * 3


def test_the_hull_of_a_dented_mesh_spans_the_dent(scene, export):
    ball = named("UCX_Ball", "ico_sphere", subdivisions=1)
    ball.data.vertices[0].co *= 0.1
    (hull,) = export().node("UCX_Ball").colliders
    assert_same_points(hull.mesh.positions, left_handed([v.co for v in ball.data.vertices[1:]]))


def test_a_fixed_joint_locks_every_axis(scene, export):
    joint("FIXED", rigid_body(solid("First")), rigid_body(solid("Second")))
    found = export().node("Joint").joint
    assert found.lower.tolist() == found.upper.tolist() == [[0, 0, 0]] * 2

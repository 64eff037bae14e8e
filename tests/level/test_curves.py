import itertools

import bpy
import numpy as np
import pytest

from support.scenes import (
    add,
    codes,
    collection,
    geometry_nodes,
    instance,
    join,
    left_handed,
    mesh,
    primitive,
    scatter,
    solid,
    spline,
)

POINTS = [(0, 0, 0), (2, 1, 0), (3, 3, 1), (1, 5, 2), (-1, 4, 0), (-3, 2, 1), (-2, 0, 3)]


def blender_line(owner, forward="+y"):
    evaluated = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return left_handed([vertex.co[:] for vertex in evaluated.to_mesh().vertices], forward)


def distances(points, line):
    """From each point to the nearest segment of the line."""
    starts, steps = line[:-1], np.diff(line, axis=0)
    offsets = points[:, None] - starts
    along = ((offsets * steps).sum(axis=2) / (steps * steps).sum(axis=1).clip(1e-20)).clip(0, 1)
    return np.linalg.norm(offsets - along[..., None] * steps, axis=2).min(axis=1)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("kind", ["POLY", "BEZIER"])
def test_a_line_has_the_points_that_blender_evaluates(scene, export, kind, closed):
    owner = spline(kind, POINTS, use_cyclic_u=closed, resolution_u=5)
    for control in owner.data.splines[0].bezier_points[2:4]:
        control.handle_left_type = control.handle_right_type = "VECTOR"
    (curve,) = export(forward="-y", scale=2).node("Path").curves
    expected = blender_line(owner, "-y") * 2
    expected = np.vstack([expected, expected[:1]]) if closed else expected
    np.testing.assert_allclose(curve.line["position"], expected, atol=1e-5)
    assert (curve.kind.name, curve.closed, codes(export.report)) == (kind, closed, [])
    assert curve.length == pytest.approx(np.linalg.norm(np.diff(expected, axis=0), axis=1).sum())
    np.testing.assert_allclose(curve.controls["position"], left_handed(POINTS, "-y") * 2)


def test_nurbs_follow_blender_in_every_mode(scene, export):
    weighted = [(*point, 1 + index % 3) for index, point in enumerate(POINTS[:6])]
    owners = [
        spline("NURBS", weighted, order_u=order, resolution_u=48, **modes)
        for order in (2, 3, 4)
        for switches in itertools.product([False, True], repeat=3)
        for modes in [
            dict(zip(("use_cyclic_u", "use_endpoint_u", "use_bezier_u"), switches, strict=True))
        ]
    ]
    file = export()
    for owner in owners:
        (curve,), expected = file.node(owner.name).curves, blender_line(owner)
        line = curve.line["position"]
        expected = np.vstack([expected, expected[:1]]) if curve.closed else expected
        assert distances(expected, line).max() < 0.01, owner.name
        assert distances(line, expected).max() < 0.1, owner.name  # Blender 4 cuts corners.
        np.testing.assert_allclose(line[0], expected[0], atol=1e-4, err_msg=owner.name)
        assert curve.order == owner.data.splines[0].order_u
        assert curve.controls["weight"].tolist() == [point[3] for point in weighted]


def test_points_and_directions_at_a_distance(scene, export):
    corners = [(0, 0, 0), (3, 0, 0), (3, 0, 0), (3, 4, 0)]
    spline("POLY", corners, "Open")
    spline("POLY", corners, "Loop", use_cyclic_u=True)
    spline("POLY", [(1, 2, 3)], "Dot")
    file = export()
    (line,), (loop,), (dot,) = (file.node(name).curves for name in ("Open", "Loop", "Dot"))
    assert (line.length, loop.length, dot.length) == (7, 12, 0)
    assert line.point([-1, 1.5, 5, 99]).tolist() == [[0, 0, 0], [1.5, 0, 0], [3, 0, 2], [3, 0, 4]]
    assert line.direction([-1, 3, 99]).tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 1]]
    np.testing.assert_allclose(loop.point([13, -2.5]), [(1, 0, 0), (1.5, 0, 2)])
    np.testing.assert_allclose(loop.direction(8), (-0.6, 0, -0.8))
    assert (dot.point(1).tolist(), dot.direction(1).tolist()) == ([1, 3, 2], [0, 0, 0])


def test_tilt_turns_as_blenders_does_and_radius_follows_the_line(scene, export):
    owner = spline("BEZIER", [(0, 0, 0), (4, 0, 0)])
    owner.data.extrude = 1
    first, last = owner.data.splines[0].bezier_points
    first.tilt, last.tilt, last.radius = 0.5, 0.5, 3
    (curve,) = export().node("Path").curves
    assert curve.radius(curve.length / 2) == pytest.approx(2, abs=1e-5)
    tilt, up = curve.tilt(0), np.array([0, 1, 0])
    turned = up * np.cos(tilt) + np.cross(curve.direction(0), up) * np.sin(tilt)
    np.testing.assert_allclose(
        max(blender_line(owner)[:2].tolist(), key=lambda p: p[1]), turned, atol=1e-5
    )


@pytest.mark.parametrize("change", ["hook", "shape key", "array"])
def test_a_curve_is_exported_as_its_modifiers_leave_it(scene, export, change):
    owner = spline("POLY", POINTS)
    if change == "hook":
        hook = owner.modifiers.new("Hook", "HOOK")
        hook.object = add("Handle", location=(0, 0, 5))
        hook.vertex_indices_set([1])
        hook.matrix_inverse.identity()
    elif change == "shape key":
        owner.shape_key_add()
        key = owner.shape_key_add()
        key.data[1].co.z, key.value = 5, 1
    else:
        owner.modifiers.new("Array", "ARRAY")
    lines = [curve.line["position"] for curve in export().node("Path").curves]
    assert not np.array_equal(np.vstack(lines), left_handed(POINTS))
    np.testing.assert_allclose(np.vstack(lines), blender_line(owner), atol=1e-5)


def test_copies_of_a_collection_share_their_curves(scene, export):
    kit = collection("Kit", False)
    spline("BEZIER", POINTS, into=kit)
    for name in ("First", "Second"):
        instance(name, kit)
    file = export()
    assert file.node("First/Path").curves == file.node("Second/Path").curves == file.curves


def test_loose_edges_become_chains_and_loose_vertices_points(scene, export):
    points = np.random.default_rng(1).random((16, 3))
    branches, loop = (
        [(3, 4), (4, 5), (6, 5), (5, 7), (8, 7)],
        [(9, 10), (11, 12), (11, 10), (12, 9)],
    )
    data = bpy.data.meshes.new("Wires")
    data.from_pydata(points, [*branches, *loop, (0, 13)], [(0, 1, 2)])
    add("Wires", data)
    node = export().node("Wires")
    expected = left_handed(points)

    def numbers(positions):
        return np.abs(positions[:, None] - expected).sum(axis=2).argmin(axis=1).tolist()

    found = [(numbers(curve.line["position"]), curve.closed) for curve in node.curves]
    assert sorted((min(chain, chain[::-1]), closed) for chain, closed in found) == [
        ([0, 13], False),
        ([3, 4, 5], False),
        ([5, 6], False),
        ([5, 7, 8], False),
        ([9, 10, 11, 12, 9], True),
    ]
    assert numbers(node.points["position"]) == [14, 15]
    assert (len(node.mesh.triangles()), codes(export.report)) == (1, [])


def test_hair_curves_are_smooth_lines_with_their_radius(scene, export):
    data = bpy.data.hair_curves.new("Hair")
    data.add_curves([3, 4])
    data.position_data.foreach_set("vector", np.ravel(POINTS))
    data.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.25] * 7)
    add("Hair", data)
    wire = add("Wire", mesh(faces=[]))
    source = ("GeometryNodeObjectInfo", {"Object": bpy.data.objects["Hair"]}, "Geometry")
    geometry_nodes(wire, ("GeometryNodeCurveToMesh", {}))
    tree = wire.modifiers[0].node_group
    info = tree.nodes.new(source[0])
    info.inputs["Object"].default_value = bpy.data.objects["Hair"]
    tree.links.new(info.outputs["Geometry"], tree.nodes["Curve to Mesh"].inputs[0])
    curves = export(scale=2).node("Hair").curves
    lines = np.concatenate([curve.line for curve in curves])
    np.testing.assert_allclose(lines["position"], blender_line(wire) * 2, atol=1e-5)
    np.testing.assert_allclose(lines["radius"], 0.5, atol=1e-6)
    assert ([curve.kind.name for curve in curves], codes(export.report)) == (
        ["CATMULL_ROM"] * 2,
        [],
    )


def test_curves_and_points_from_nodes_are_written_at_each_instance(scene, export):
    ground = primitive("plane")
    line = ("GeometryNodeCurvePrimitiveLine", {"End": (0, 0, 3)}, "Curve")
    geometry_nodes(ground, ("GeometryNodeInstanceOnPoints", {"Instance": line}))
    geometry_nodes(solid("Dust"), ("GeometryNodeMeshToPoints", {"Radius": 0.25}))
    join(solid("Both"), "GeometryNodeCurvePrimitiveCircle")
    file = export()
    tips = [curve.point(3) for curve in file.node("Plane").curves]
    np.testing.assert_allclose(tips, left_handed([(*v.co[:2], 3) for v in ground.data.vertices]))
    dust = file.node("Dust").points
    np.testing.assert_allclose(
        dust["position"], left_handed([v.co for v in bpy.data.meshes["Dust"].vertices])
    )
    assert dust["radius"].tolist() == [0.25] * 4
    assert [curve.closed for curve in file.node("Both").curves] == [True]
    assert (len(file.world_triangles()), codes(export.report)) == (4, [])


def test_a_point_that_is_not_a_number_is_named(scene, export):
    spline("POLY", POINTS).data.splines[0].points.foreach_set("tilt", [np.nan] * 7)
    assert np.isfinite(export().curves[0].line["tilt"]).all()
    assert codes(export.report) == [("invalid_number", "Path")]


def test_loose_vertices_are_kept_with_shape_keys_and_on_instances(scene, export):
    keyed = add("Keyed", mesh(faces=[(0, 1, 2)]))
    keyed.shape_key_add()
    keyed.shape_key_add().value = 0
    ground = scatter(primitive("plane"), keyed)
    file = export()
    assert file.node("Keyed").points["position"].tolist() == [[0.25, 3, 0.5]]
    expected = [np.add(vertex.co, (0.25, 0.5, 3)) for vertex in ground.data.vertices]
    np.testing.assert_allclose(file.node("Plane").points["position"], left_handed(expected))


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("mode", ["LINEAR", "CARDINAL", "BSPLINE", "EASE"])
def test_tilt_and_radius_are_interpolated_as_the_spline_asks(scene, export, mode, closed):
    """Blender extrudes a level curve into a ribbon, whose rungs show its radius and tilt."""
    level = [(x, y, 0) for x, y, _ in POINTS]
    owner = spline("BEZIER", level, use_cyclic_u=closed, resolution_u=4, tilt_interpolation=mode)
    owner.data.extrude, owner.data.twist_mode = 0.5, "Z_UP"
    made = owner.data.splines[0]
    made.radius_interpolation = mode
    for index, control in enumerate(made.bezier_points):
        control.tilt, control.radius = 0.2 + index**2 % 5 / 5, 1 + index**2 % 3
    line = export().node("Path").curves[0].line[: -1 if closed else None]
    rungs = np.diff(blender_line(owner).reshape(-1, 2, 3), axis=1)[:, 0]
    rungs = np.roll(rungs, -4 * closed, axis=0)  # A closed ribbon starts at the last point.
    lengths = np.linalg.norm(rungs, axis=1)
    np.testing.assert_allclose(line["radius"], lengths, atol=1e-4)
    np.testing.assert_allclose(np.cos(line["tilt"]), np.abs(rungs[:, 1]) / lengths, atol=1e-4)


def test_an_instancer_does_not_take_the_points_of_an_object_with_its_mesh(scene, export):
    shared = mesh(POINTS, [])
    solid(parent=add("Instancer", shared, instance_type="VERTS"))
    add("Points", shared)
    file = export()
    assert [len(file.node(name).points) for name in ("Instancer", "Points")] == [0, len(POINTS)]


@pytest.mark.parametrize("knots", ["0 1 2 3 4 5 6 7", "-5 -1 0 0.5 1 10 12 30"])
def test_nurbs_with_imported_knots_follow_blender_or_are_named(scene, export, tmp_path, knots):
    ends = " ".join(knots.split()[2::3])
    lines = [f"v {x} {x % 2 * 2} 0" for x in range(5)]
    lines += ["cstype bspline", "deg 2", f"curv {ends} 1 2 3 4 5", f"parm u {knots}", "end"]
    (tmp_path / "path.obj").write_text("\n".join(lines))
    bpy.ops.wm.obj_import(filepath=str(tmp_path / "path.obj"))
    (owner,) = scene.objects
    is_off = distances(blender_line(owner), export().curves[0].line["position"]).max() > 0.01
    assert codes(export.report) == [("unsupported_geometry", owner.name)] * bool(is_off)
    assert is_off == (knots[0] == "-" and bpy.app.version >= (4, 5))

"""Curves, points and colliders have no tracks, so a clip that changes them gives a warning."""

import bpy
import pytest

from support.scenes import add, codes, geometry_nodes, join, mesh, rig, rigid_body, solid, spline

POINTS = [(0, 0, 0), (1, 0, 0), (1, 1, 0)]


def lift(holder, name):
    """Keys a rise of half a metre."""
    for frame in (1, 11):
        getattr(holder, name).z = frame / 20
        holder.keyframe_insert(name, frame=frame)


def drifting(owner):
    time = ("GeometryNodeInputSceneTime", {}, 0)
    geometry_nodes(owner, ("GeometryNodeSetPosition", {"Offset": time}))
    bpy.context.scene.frame_end = 11
    return owner


def hair():
    curves = bpy.data.hair_curves.new("Hair")
    curves.add_curves([2])
    return add("Hair", curves)


CHANGING = {
    "hair": hair,
    "loose vertices": lambda: add("Dust", mesh(faces=[])),
    "curves of nodes": lambda: join(add("Wire", mesh([], [])), "GeometryNodeCurvePrimitiveLine"),
    "points of nodes": lambda: join(solid(), "GeometryNodePoints"),
    "named collider": lambda: solid("UCX_Other"),
    "deforming body": lambda: rigid_body(
        solid(), "PASSIVE", "MESH", mesh_source="FINAL", use_deform=True
    ),
}


@pytest.mark.parametrize("kind", CHANGING)
def test_what_nodes_move_is_named(scene, export, kind):
    solid("Other")
    owner = drifting(CHANGING[kind]())
    export()
    is_seen = kind != "curves of nodes" or bpy.app.version >= (4, 5)
    assert codes(export.report) == [("unsupported_animation", owner.name)] * is_seen


def test_a_keyed_shape_key_of_loose_vertices_is_named(scene, export):
    dust = add("Dust", mesh(faces=[]))
    dust.shape_key_add()
    key = dust.shape_key_add()
    key.data[0].co.z += 0.5
    for frame, key.value in ((1, 0), (11, 1)):
        key.keyframe_insert("value", frame=frame)
    export()
    assert ["move 500 mm" in warning.message for warning in export.report.warnings] == [True]


@pytest.mark.parametrize("has_surface", [False, True])
def test_a_keyed_spline_is_named_with_its_move_unless_its_mesh_follows(scene, export, has_surface):
    curve = spline("BEZIER", POINTS, resolution_u=2).data
    curve.bevel_depth = 0.1 * has_surface
    for control in curve.splines[0].bezier_points:
        control.handle_left_type = control.handle_right_type = "FREE"
    lift(curve.splines[0].bezier_points[0], "co")
    export()
    assert ["move 500 mm" in warning.message for warning in export.report.warnings] == (
        [] if has_surface else [True]
    )


@pytest.mark.parametrize("moved", ["Door", "UBX_Door"])
def test_a_collider_goes_with_its_owner_and_is_named_if_it_moves_by_itself(scene, export, moved):
    solid("Door")
    solid("UBX_Door")
    lift(bpy.data.objects[moved], "location")
    export()
    assert codes(export.report) == [("unsupported_animation", moved)] * (moved == "UBX_Door")


def test_a_collider_on_a_bone_stays_on_that_bone(scene, export):
    on_bone = {"parent_type": "BONE", "parent_bone": "Hand"}
    on_bone = {"parent": rig({"Hand": ((0, 0, 0), (0, 0, 1), "")}), **on_bone}
    solid("Hero")
    for name in ("UCX_Hero", "Sword", "UCX_Sword"):
        solid(name, **on_bone)
    assert {node.name for node in export().nodes if node.colliders} == {"UCX_Hero", "Sword"}

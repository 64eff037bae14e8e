"""`--verify` notices each edit of level data that was made after the export."""

import bpy
import pytest

import southpaw
from southpaw.verify import verify
from support.scenes import add, geometry_nodes, joint, primitive, rigid_body, solid, spline

EDITS = {
    "Crate.rigid_body.mass": (2, "mass differs"),
    "Crate.rigid_body.kinematic": (True, "wrong kind"),
    "Crate.rigid_body.collision_shape": ("BOX", "wrong shapes"),
    "Floor.rigid_body.mesh_source": ("BASE", "differs from the simulation's"),
    "Joint.rigid_body_constraint.limit_ang_z_upper": (0.1, "limit_ang_z differs"),
    "Joint.rigid_body_constraint.object1": (None, "gives it a joint"),
    "UBX_Wall.data.vertices[0].co": ((-2, -1, -1), "no collider fits it"),
    "Wall.empty_display_size": (2, "size differs"),
    "Crate.visible_shadow": (False, "no_shadow differs"),
    "Lamp.data.use_custom_distance": (True, "range differs"),
    "Camera.data.dof.focus_distance": (2, "focus distance differs"),
    "Path.data.splines[0].bezier_points[1].tilt": (1, "control points differ"),
    "Path.data.splines[0].resolution_u": (1, "length of a curve differs"),
    "Wire.data.vertices[0].co": ((9, 9, 9), "loose edges differs"),
    "Dust.data.vertices[0].co": ((9, 9, 9), "points are misplaced"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_after_the_export_is_a_failure(scene, export, edit):
    floor = rigid_body(solid("Floor"), "PASSIVE", "MESH", mesh_source="FINAL")
    floor.modifiers.new("Array", "ARRAY")
    joint("HINGE", floor, rigid_body(solid("Crate")), use_limit_ang_z=True)
    add("Wall")
    primitive("cube").name = "UBX_Wall"
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    add("Camera", bpy.data.cameras.new("Camera"))
    spline("BEZIER", [(0, 0, 0), (1, 1, 0), (2, 0, 0)])
    add("Wire", bpy.data.meshes.new("Wire")).data.from_pydata([(0, 0, 0), (1, 0, 0)], [(0, 1)], [])
    geometry_nodes(solid("Dust"), ("GeometryNodeMeshToPoints", {}))
    export(clips="none")

    (name, _, path), (value, expected) = edit.partition("."), EDITS[edit]
    holder, _, member = path.rpartition(".")
    owner = bpy.data.objects[name]
    setattr(owner.path_resolve(holder) if holder else owner, member, value)
    failures = verify(export.report.path, southpaw.Options(clips="none")).failures
    assert any(expected in failure for failure in failures), failures

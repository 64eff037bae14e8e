"""Empties, shadows, ranges and focus."""

import bpy
import pytest

from southpaw import Options
from southpaw.verify import verify
from support.scenes import add, collection, instance, rig, scatter, solid


def test_an_empty_has_its_shape_and_size(scene, export):
    kinds = bpy.types.Object.bl_rna.properties["empty_display_type"].enum_items.keys()
    for kind in kinds:
        add(kind, empty_display_type=kind, empty_display_size=1.5)
    solid()
    file = export(scale=2)
    assert [(file.node(kind).shape.name, file.node(kind).size) for kind in kinds] == [
        (kind, 3) for kind in kinds
    ]
    assert (file.node("Solid").shape.name, file.node("Solid").size) == ("NONE", 0)


def test_ray_visibility_passes_through_instances_and_scatters(scene, export):
    kit = collection("Kit", False)
    solid("Member", kit)
    instance("Copy", kit, visible_camera=False)
    solid("Child", parent=solid("Proxy", visible_camera=False))
    scatter(solid("Lawn"), solid("Blade", visible_shadow=False))
    scatter(solid("Shades", visible_camera=False), solid("Shade"))
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"), visible_camera=False)
    file = export()
    assert {node.name for node in file.nodes if node.shadow_only} == {
        "Copy",
        "Member",
        "Proxy",
        "Shades",
    }
    assert {node.name for node in file.nodes if node.no_shadow} == {"Blade"}
    flags = {found.node.name: (found.shadow_only, found.no_shadow) for found in file.scatters}
    assert flags == {"Lawn": (False, True), "Shades": (True, False)}
    assert len(file.world_triangles()) == 4 * (3 + 4)


def test_indirect_only_hides_the_objects_of_a_collection_from_the_camera(scene, export):
    proxies, kit = collection("Proxies"), collection("Kit", False)
    solid("Member", kit)
    instance("Copy", kit, proxies)
    instance("Seen", kit)
    solid("Proxy", proxies)
    solid("Nested", collection("Inner", proxies))
    scene.render.engine = "CYCLES"
    layer = bpy.context.view_layer
    layer.layer_collection.children["Proxies"].indirect_only = True
    found = {node.path for node in export().nodes if node.shadow_only}
    hidden = {owner.name for owner in scene.objects if owner.indirect_only_get(view_layer=layer)}
    assert found == {*hidden, "Copy/Member"} == {"Copy", "Copy/Member", "Proxy"}
    assert verify(export.report.path, Options()).failures == []


def test_a_light_has_a_range_only_with_a_custom_distance(scene, export):
    for name in ("Near", "Endless"):
        light = add(name, bpy.data.lights.new(name, "SPOT")).data
        light.cutoff_distance, light.use_custom_distance = 6, name == "Near"
    file = export(scale=0.5)
    assert (file.light("Near").range, file.light("Endless").range) == (3, 0)


@pytest.mark.parametrize(("target", "expected"), [(None, 3), ("object", 5), ("bone", 7)])
def test_a_camera_has_its_focus(scene, export, target, expected):
    dof = add("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 1)).data.dof
    dof.use_dof, dof.focus_distance, dof.aperture_fstop = True, 3, 1.5
    if target:
        dof.focus_object = rig({"Eye": ((0, 0, -2), (0, 1, 0), "")}, location=(9, 0, -4))
        dof.focus_subtarget = "Eye" * (target == "bone")
    camera = export(scale=2).camera("Camera")
    assert (camera.depth_of_field, camera.focus_distance, camera.fstop) == (True, 2 * expected, 1.5)


def test_what_a_scattered_object_scatters_has_its_ray_visibility(scene, export):
    grass = scatter(solid("Grass", visible_shadow=False), solid("Blade"), as_instance=False)
    scatter(solid("Meadow"), grass)
    (blades,) = [found for found in export().scatters if found.node.name == "Meadow"]
    assert (len(blades.instances), blades.no_shadow, blades.shadow_only) == (16, True, False)

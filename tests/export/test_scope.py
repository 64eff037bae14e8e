import bpy
import numpy as np
import pytest

import southpaw
from support.scenes import (
    add,
    assert_as_rendered,
    collection,
    instance,
    layer,
    rig,
    scatter,
    solid,
)


def hidden(file):
    return {node.name for node in file.nodes if node.hidden}


def test_the_eye_and_monitor_icons_change_nothing(scene, export):
    group = collection("Group")
    owners = [solid(into=group), scatter(solid("Ground", group), solid("Source")), solid("Free")]
    owners[0].modifiers.new("Array", "ARRAY")
    export()
    plain = export.report.path.read_bytes()
    for icon in (layer(group), group, *owners):
        icon.hide_viewport = True
        export()
        assert export.report.path.read_bytes() == plain
        assert icon.hide_viewport


@pytest.mark.parametrize("by", ["key", "driver"])
def test_an_animated_monitor_icon_changes_nothing(scene, export, by):
    owner = solid(hide_viewport=True, location=(1, 2, 3))
    owner.modifiers.new("Array", "ARRAY")
    if by == "key":
        owner.keyframe_insert("hide_viewport")
    else:
        owner.driver_add("hide_viewport").driver.expression = "1"
    scene.frame_set(1)
    assert_as_rendered(export())
    assert owner.hide_viewport


def test_an_object_hidden_in_the_viewport_is_where_its_animation_puts_it(scene, export):
    owner = solid()
    for frame in (1, 10):
        owner.location.x = frame
        owner.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    owner.hide_viewport = True
    scene.frame_set(10)
    assert export().node("Solid").world[3, 0] == 10


def test_what_is_disabled_in_renders_keeps_its_mesh_and_is_flagged(scene, export):
    off = collection("Off", hide_render=True)
    solid("Child", parent=solid("Own", hide_render=True))
    solid("Nested", collection("Inner", off))
    off.objects.link(solid("Also elsewhere"))
    prefab = collection("Prefab", False)
    solid("Member", prefab)
    instance("Instancer", prefab, off)
    file = export()
    assert hidden(file) == {"Own", "Nested", "Instancer", "Member"}
    assert all(node.mesh for node in file.nodes if node.name != "Instancer")
    assert_as_rendered(file)


def test_a_bones_custom_shape_is_drawn_if_it_renders(scene, export):
    bones = rig(dict.fromkeys("AB", ((0, 0, 0), (0, 0, 1), ""))).pose.bones
    bones["A"].custom_shape = solid("Widget", collection("Widgets", hide_render=True))
    bones["B"].custom_shape = solid("Wheel", location=(3, 0, 0))
    file = export()
    assert hidden(file) == {"Widget"}
    assert_as_rendered(file)


def test_a_selected_child_stays_in_place_without_its_parent(scene, export):
    top = add("Top", location=(0, 0, 1))
    child = solid("Child", parent=add("Middle", parent=top, location=(5, 0, 0)))
    top.select_set(True)
    child.select_set(True)
    file = export(selection=True)
    assert [node.path for node in file.nodes] == ["Top", "Top/Child"]
    assert file.node("Child").local[3].tolist() == [5, 0, 0, 1]


def test_an_empty_selection_is_an_error(scene, export):
    solid()
    with pytest.raises(southpaw.Error, match="nothing is selected"):
        export(selection=True)


@pytest.mark.parametrize("excluded", [False, True])
def test_a_collection_is_exported_relative_to_its_offset(scene, export, excluded):
    asset = collection("Asset", instance_offset=(10, 0, 0))
    solid(into=asset, location=(11, 0, 0)).modifiers.new("Array", "ARRAY")
    solid("Other")
    layer(asset).exclude = excluded
    file = export(collection="Asset")
    assert [node.world[3, 0] for node in file.nodes] == [1]
    assert len(file.world_triangles()) == 8
    assert layer(asset).exclude == excluded


def test_another_scene_is_exported_in_its_own_units(scene, export):
    solid()
    other = bpy.data.scenes.new("Other")
    other.unit_settings.scale_length = 2
    solid("There", other.collection, location=(1, 0, 0)).modifiers.new("Array", "ARRAY")
    file = export(scene="Other")
    np.testing.assert_equal([node.world[3, 0] for node in file.nodes], [2])
    assert len(file.world_triangles()) == 8
    assert bpy.context.scene == scene


def test_a_background_scene_is_drawn_too(scene, export):
    scene.background_set = bpy.data.scenes.new("Backdrop")
    scatter(solid("Far", scene.background_set.collection, location=(0, 9, 0)), solid())
    assert_as_rendered(export())


@pytest.mark.parametrize("option", ["scene", "collection"])
def test_an_unknown_name_is_an_error_that_offers_the_nearest(scene, export, option):
    scene.name = collection("Level").name
    with pytest.raises(southpaw.UsageError, match=r"'levl'\. Did you mean 'Level'"):
        export(**{option: "levl"})


def test_many_objects_that_the_viewport_disables_are_drawn_and_stay_disabled(
    scene, export, tmp_path
):
    prop = solid("Linked", location=(0, 9, 0), hide_viewport=True)
    prop.modifiers.new("Array", "ARRAY")
    bpy.data.libraries.write(str(tmp_path / "props.blend"), {prop})
    bpy.data.objects.remove(prop)
    for number in range(3):
        local = solid(location=(9 * number, 0, 0), hide_viewport=True)
        local.modifiers.new("Array", "ARRAY")
    solid("Follower").constraints.new("COPY_SCALE").target = local
    with bpy.data.libraries.load(str(tmp_path / "props.blend"), link=True) as (_, linked):
        linked.objects = ["Linked"]
    scene.collection.objects.link(linked.objects[0])
    assert_as_rendered(export())
    assert [shown.name for shown in bpy.context.evaluated_depsgraph_get().objects] == ["Follower"]


@pytest.mark.parametrize("by", ["key", "driver"])
@pytest.mark.parametrize("is_read", [False, True])
def test_a_hidden_objects_property_is_where_its_animation_puts_it(scene, export, by, is_read):
    owner = solid("Hidden")
    owner["heat"] = 1.0
    if by == "driver":
        owner.driver_add('["heat"]').driver.expression = "frame"
    for frame in (1, 10) if by == "key" else ():
        owner["heat"] = float(frame)
        owner.keyframe_insert('["heat"]', frame=frame)
    if is_read:
        solid().modifiers.new("Mirror", "MIRROR").mirror_object = owner
    scene.frame_set(1)
    owner.hide_viewport = True
    scene.frame_set(10)
    before = owner["heat"]
    assert export(clips="none").node("Hidden").properties == {"heat": 10}
    assert owner["heat"] == before


@pytest.mark.parametrize("keyed", ["modifier", "node group", "source"])
def test_what_only_a_hidden_parent_reads_is_at_the_frame(scene, export, keyed):
    """Its shown child has the viewport evaluate the place of the parent, and nothing else."""
    kit = collection("Kit", False)
    source, parent = solid("Source", kit), scatter(solid("Parent", hide_viewport=True), kit)
    solid("Child", parent=parent).modifiers.new("Needs a graph of its own", "SUBSURF")
    nodes = parent.modifiers[0].node_group.nodes
    holder, name = {
        "modifier": (parent.modifiers.new("Array", "ARRAY"), "relative_offset_displace"),
        "node group": (nodes["Instance on Points"].inputs["Scale"], "default_value"),
        "source": (source, "location"),
    }[keyed]
    parent.modifiers.move(len(parent.modifiers) - 1, 0)
    for frame in (1, 3):
        setattr(holder, name, (frame, frame, frame))
        holder.keyframe_insert(name, frame=frame)
    for frame in (1, 2):
        scene.frame_set(frame)
    assert_as_rendered(export(clips="none", modifiers="render"))

"""Custom properties, add-on settings, pointers to objects and the attributes of instances."""

import addon_utils
import bpy
import numpy as np
import pytest
from bpy import props

from support.scenes import (
    add,
    codes,
    collection,
    geometry_nodes,
    instance,
    join,
    left_handed,
    primitive,
    rig,
    scatter,
    solid,
)

TEAMS = [("RED", "Red", ""), ("BLUE", "Blue", "")]


class Drop(bpy.types.PropertyGroup):
    chance: props.FloatProperty(default=0.5)


class Enemy(bpy.types.PropertyGroup):
    health: props.IntProperty(default=100)
    team: props.EnumProperty(items=TEAMS)
    hates: props.EnumProperty(items=TEAMS, options={"ENUM_FLAG"})
    tint: props.FloatVectorProperty(subtype="COLOR")
    guards: props.PointerProperty(type=bpy.types.Object)
    drops: props.CollectionProperty(type=Drop)


@pytest.fixture
def studio_add_on(scene):
    register, unregister = bpy.utils.register_classes_factory((Drop, Enemy))
    register()
    bpy.types.Object.enemy = props.PointerProperty(type=Enemy)
    bpy.types.Scene.home_team = props.EnumProperty(items=TEAMS)

    def disable():
        if hasattr(bpy.types.Object, "enemy"):
            del bpy.types.Object.enemy, bpy.types.Scene.home_team
            unregister()

    yield disable
    disable()


def test_an_add_ons_settings_are_exported_where_they_are_set(scene, export, studio_add_on):
    orc, gate = add("Orc").enemy, add("Gate")
    orc.team, orc.hates, orc.guards, orc.drops.add().name = "BLUE", {"RED"}, gate, "gold"
    scene.home_team = "BLUE"
    assert gate.enemy.health == 100
    file = export()
    assert file.node("Orc").properties == {
        "enemy": {
            "health": 100,
            "team": "BLUE",
            "hates": ["RED"],
            "tint": [0, 0, 0],
            "guards": "Gate",
            "drops": [{"name": "gold", "chance": 0.5}],
        }
    }
    assert file.node("Orc").properties["enemy"]["guards"].node == file.node("Gate")
    assert (file.node("Gate").properties, file.properties) == ({}, {"home_team": "BLUE"})


def test_the_settings_of_a_disabled_add_on_are_exported_as_stored(scene, export, studio_add_on):
    add("Orc").enemy.team = "BLUE"
    scene.home_team = "BLUE"
    studio_add_on()
    file = export()
    assert (file.node("Orc").properties, file.properties) == (
        {"enemy": {"team": 1}},
        {"home_team": 1},
    )
    if bpy.app.version >= (5, 0):  # Before, they are custom properties like any other.
        assert sorted(subject for _, subject in codes(export.report)) == ["Orc", "Scene"]


def test_the_settings_of_blenders_own_add_ons_are_left_out(scene, export):
    addon_utils.enable("rigify", default_set=True)
    try:
        owner = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
        owner.pose.bones[0].rigify_type, owner.data.rigify_rig_basename = "basic.raw_copy", "Hero"
        owner.cycles.use_motion_blur, scene.cycles.samples, owner["cycles_left"] = False, 3, 2
        file = export()
    finally:
        addon_utils.disable("rigify", default_set=True)
    assert [node.properties for node in file.nodes] == [{"cycles_left": 2}, {}]
    assert file.properties == {}


def test_cameras_and_armatures_keep_their_properties(scene, export):
    add("Camera", bpy.data.cameras.new("Camera")).data["shake"] = 0.5
    owner = rig({})
    owner.data["race"], owner.data["rank"], owner["rank"] = "orc", 1, 2
    file = export()
    assert file.camera("Camera").properties == {"shake": 0.5}
    assert file.node("Rig").properties == {"race": "orc", "rank": 2}


def test_each_switch_opens_the_door_of_its_own_copy(scene, export):
    doorway, room = collection("Doorway", False), collection("Room", False)
    door, exit_ = add("Door", into=doorway), add("Exit")
    instance("Doorway", doorway, room)
    switch = add("Switch", into=room)
    switch["opens"], switch["wiring"] = (
        door,
        {"to": exit_, "unused": bpy.data.objects.new("Spare", None)},
    )
    for name in ("East", "West"):
        instance(name, room)["entrance"] = door
    scene["goal"] = exit_
    file = export()
    for name in ("East", "West"):
        properties = file.node(f"{name}/Switch").properties
        assert (properties["opens"], properties["opens"].node.path) == (
            "Door",
            f"{name}/Doorway/Door",
        )
        assert file.node(properties["opens"]) == file.node(name).properties["entrance"].node
        assert properties["wiring"]["to"].node == file.properties["goal"].node == file.node("Exit")
        assert properties["wiring"]["unused"].node is None


def store(owner, name, value, domain="INSTANCE"):
    geometry_nodes(owner, ("GeometryNodeStoreNamedAttribute", {"Name": name}))
    tree = owner.modifiers[-1].node_group
    node = tree.nodes["Store Named Attribute"]
    node.data_type, node.domain = "FLOAT_VECTOR", domain
    tree.links.new(tree.nodes.new(value).outputs[0], node.inputs["Value"])


@pytest.mark.parametrize("beside", [None, "GeometryNodeCurvePrimitiveLine"])
@pytest.mark.parametrize("source", ["mesh", "text"])
def test_each_instance_keeps_its_attributes(scene, export, source, beside):
    """Text is read from Blender's list of instances, and a mesh from arrays where there are any."""
    shown = solid() if source == "mesh" else add("Text", bpy.data.curves.new("Text", "FONT"))
    if source == "text":
        shown.data.body = "L"
    ground = primitive("cube")
    geometry_nodes(ground, ("GeometryNodeDistributePointsOnFaces", {"Density": 1}))
    scatter(ground, shown, Scale=("GeometryNodeInputPosition", {}, 0))
    store(ground, "_root", "GeometryNodeInputPosition")
    store(ground, "private", "GeometryNodeInputPosition")
    if beside:
        join(ground, beside)
    file = export()
    assert len(file.scatters) == 2
    for found in file.scatters:
        np.testing.assert_allclose(
            left_handed(found.attribute("_root")), found.instances[:, 3, :3], atol=1e-6
        )
        assert found.attribute("private") is None


def test_children_repeated_on_vertices_get_the_attributes_of_those(scene, export):
    ground = solid("Ground", instance_type="VERTS")
    ground.data.attributes.new("_phase", "INT", "POINT").data.foreach_set("value", [5, 6, 7, 8])
    solid(parent=ground)
    assert export().scatters[0].attribute("_phase").tolist() == [[5], [6], [7], [8]]


def test_the_attributes_of_nested_instances_are_kept_or_named(scene, export):
    inner = scatter(solid("Inner"), solid("Leaf"))
    store(inner, "_root", "GeometryNodeInputPosition")
    geometry_nodes(inner, ("GeometryNodeGeometryToInstance", {}))
    found = export().scatters[0].attribute("_root")
    if bpy.app.version < (4, 5):
        assert codes(export.report) == [("unsupported_property", "Inner")]
    else:
        assert found.tolist() == [list(vertex.co) for vertex in inner.data.vertices]


def test_text_that_would_be_cut_short_is_named(scene, export):
    add("Sign")["text"] = "a\0b"
    assert export().node("Sign").properties == {}
    assert codes(export.report) == [("unsupported_property", "Sign")]


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Settings lie apart only from Blender 5 on.")
def test_the_copy_of_a_deleted_custom_property_does_not_come_back(scene, export, studio_add_on):
    """Blender copies the custom properties of an older file to the settings of add-ons."""
    settings = scene.bl_system_properties_get(do_create=True)
    settings["deleted"], settings["changed"], scene["changed"] = 1, 2, 3
    scene.home_team, scene["home_team"] = "BLUE", 0
    studio_add_on()
    assert export().properties == {"changed": 3, "home_team": 1}

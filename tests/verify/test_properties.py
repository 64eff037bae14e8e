"""Custom properties."""

import bpy
import pytest

from southpaw.paw.enums import PropertyType
from southpaw.paw.schema import MAX_PROPERTY_DEPTH
from support import scenes

LABELS = ["Scene", "Props", "Crate", "Planks", "Wood", "Bulb", "Rig/Hand", "Rig/Foot"]


@pytest.fixture
def owners(scene):
    """One of each kind that has properties, by its label in a failure."""
    props = scenes.collection("Props")
    crate = scenes.add("Crate", scenes.mesh(name="Planks"), props)
    crate.data.materials.append(wood := bpy.data.materials.new("Wood"))
    lamp = scenes.add("Lamp", bpy.data.lights.new("Bulb", "POINT"))
    rig = scenes.rig(dict.fromkeys(["Hand", "Foot"], ((0, 0, 0), (0, 0, 1), "")))
    bones = rig.data.bones["Hand"], rig.pose.bones["Foot"]
    return dict(
        zip(LABELS, [scene, props, crate, crate.data, wood, lamp.data, *bones], strict=True)
    )


def test_a_wrong_value_fails_on_every_kind_of_owner(owners, exported):
    for owner in owners.values():
        owner["health"] = 3
    export = exported()
    assert export.failures() == ""
    export.table("numbers")[:] = 4
    expected = {f"{label}: its custom property 'health' differs (4 for 3)." for label in LABELS}
    assert set(export.verdict().failures) == expected


def test_every_type_passes_and_a_wrong_one_fails(owners, exported):
    crate = owners["Crate"]
    crate["solid"], crate["unknown"], crate["raw"] = True, float("nan"), b"ab"
    crate["loot"] = {"odds": [0.1, 0.9], "items": [{"name": "칼"}], "look": owners["Wood"]}
    crate["flags"], crate["nothing"], crate["empty"] = [True, False], None, []
    export = exported()
    assert export.failures() == ""
    types = export.table("properties")["type"]
    types[types == PropertyType.BOOL] = PropertyType.INT
    assert export.failures() == "Crate: its custom property 'solid' differs (1 for true)."


def test_a_property_on_one_side_only_fails(owners, exported):
    owners["Crate"]["old"] = 1
    export = exported()
    owners["Crate"]["new"] = owners["Crate"].pop("old")
    assert export.verdict().failures == [
        "Crate: the file lacks its custom property 'new'.",
        "Crate: the file gives it a custom property 'old'.",
    ]


def test_one_that_is_nested_too_deeply_needs_its_warning(owners, exported):
    value = 1
    for _ in range(MAX_PROPERTY_DEPTH + 1):
        value = {"in": value}
    owners["Crate"]["deep"] = value
    export = exported()
    assert export.failures() == ""
    assert "lacks its custom property 'deep'" in export.failures(warnings=[])

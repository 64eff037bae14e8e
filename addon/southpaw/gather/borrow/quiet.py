"""Changes properties without tagging their owners as edited.

No dependency graph that exists notices such a change, so no simulation loses its cache, and nothing
is evaluated again when it is undone. A graph that is built afterwards sees it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import bpy
import numpy as np

from ...arrays import Array
from ..versions import new_curves
from .changes import Changes, plain_value

Address = tuple[bpy.types.ID, str, int]
"""What an F-curve animates: a data-block, a path in it, and an index, which is 0 but in arrays."""

Value = bool | int | float | str


def address_of(owner: bpy.types.bpy_struct, name: str) -> Address:
    """Returns the address of a property that is not an array."""
    assert owner.id_data
    return owner.id_data, owner.path_from_id(name), 0


def value_at(address: Address) -> Value:
    """Returns a property's value. It raises ValueError or IndexError if there is none."""
    block, path, index = address
    value = plain_value(block.path_resolve(path))
    found: Value = value[index] if isinstance(value, list) else value
    return found


def set_quietly(changes: Changes, values: Mapping[Address, Value]) -> bool:
    """Sets properties that can be animated, on linked data too. Returns whether any differed."""
    before = {place: old for place, new in values.items() if (old := value_at(place)) != new}
    keep_quietly(changes, before)
    _set_those_that_differ({address: values[address] for address in before})
    return bool(before)


def keep_quietly(changes: Changes, values: Mapping[Address, Value]) -> None:
    """Gives properties these values when `changes` ends."""
    changes.callback(_set_those_that_differ, values)


def _set_those_that_differ(values: Mapping[Address, Value]) -> None:
    if differing := {place: new for place, new in values.items() if value_at(place) != new}:
        armature = bpy.data.armatures.new("Southpaw")
        rig = bpy.data.objects.new("Southpaw", armature)
        rig.data = armature  # This gives it a pose.
        try:
            _apply_as_pose(rig, _with_whole_quaternions(differing))
        finally:
            bpy.data.batch_remove([rig, armature])


def _with_whole_quaternions(values: Mapping[Address, Value]) -> dict[Address, Value]:
    """A pose resets the parts of a quaternion that it lacks, so all four go in, in order."""
    whole: dict[Address, Value] = {}
    for (block, path, index), value in values.items():
        if path.endswith("rotation_quaternion") and (block, path, index) not in whole:
            whole |= {(block, path, part): value_at((block, path, part)) for part in range(4)}
        whole[block, path, index] = value
    return whole


def set_members_quietly(
    changes: Changes, members: Any, name: str, values: Mapping[Any, Value]
) -> bool:
    """Sets a property that cannot be animated, on some members of one of Blender's collections.

    Returns whether any differed. Linked members can only be assigned, and so are tagged.
    """
    before = {
        member: old for member, new in values.items() if (old := getattr(member, name)) != new
    }
    if before:
        changes.callback(_set_members, members, name, before)
        _set_members(members, name, values)
    return bool(before)


def set_editable(members: Any, name: str, values: Sequence[Any] | Array) -> None:
    """Gives each member its value without a tag, unless it is linked or an override forbids that.

    `foreach_set` hands the value of a member that it skips to the next one, so those go last.
    """
    is_skipped = [member.is_property_readonly(name) for member in members]
    ordered = np.asarray(values)[np.argsort(is_skipped, kind="stable")]
    members.foreach_set(name, ordered.ravel().tolist())


def _apply_as_pose(rig: bpy.types.Object, values: Mapping[Address, Value]) -> None:
    """Applying an action as a pose tags only the rig, wherever the paths of its curves lead."""
    action = bpy.data.actions.new("Southpaw")
    try:
        curves = new_curves(action)
        for number, ((block, path, index), value) in enumerate(values.items()):
            # A pointer to linked shape keys would leave the user's file with an error on opening.
            is_key = isinstance(block, bpy.types.Key)
            rig[str(number)] = cast(bpy.types.Key, block).user if is_key else block
            start = f'["{number}"]' + ".shape_keys" * is_key
            joined = start + (path if path.startswith("[") else f".{path}")
            curves.new(joined, index=index).keyframe_points.insert(0, _number(block, path, value))
        rig.pose.apply_pose_from_action(action)
    finally:
        bpy.data.actions.remove(action)
    for address, value in values.items():
        if value_at(address) == value:
            continue
        owner, name = _owner_and_name(*address[:2])
        if isinstance(owner, bpy.types.ShapeKey) and name == "value":
            _set_outside_slider(owner, value)
        else:  # A curve holds neither a double nor every menu's choice.
            assign(address, value)


def _set_outside_slider(key: bpy.types.ShapeKey, value: Value) -> None:
    """Sets a value past the key's range, as older files have, which Blender would clamp."""
    keys = cast(bpy.types.Key, key.id_data).key_blocks
    with Changes() as widened:
        set_members_quietly(widened, keys, "slider_min", dict.fromkeys(keys, -10))
        set_members_quietly(widened, keys, "slider_max", dict.fromkeys(keys, 10))
        _set_members(keys, "value", {key: value})


def _number(block: bpy.types.ID, path: str, value: Value) -> float:
    if not isinstance(value, str):
        return value
    owner, name = _owner_and_name(block, path)
    choice = getattr(owner.bl_rna.properties.get(name), "enum_items", {}).get(value)
    return choice.value if choice else 0


def _owner_and_name(block: bpy.types.ID, path: str) -> tuple[Any, str]:
    holder, _, name = path.rpartition('["' if path.endswith('"]') else ".")
    return block.path_resolve(holder) if holder else block, name


def assign(address: Address, value: Value) -> None:
    """Assigns a property in the ordinary way, which tags its owner."""
    block, path, index = address
    owner, name = _owner_and_name(block, path)
    found: Any = block.path_resolve(path)
    if isinstance(plain_value(found), list):
        found[index] = value
    elif name.endswith('"]'):
        owner[bpy.utils.unescape_identifier(name[:-2])] = value
    else:
        setattr(owner, name, value)


def _set_members(members: Any, name: str, values: Mapping[Any, Value]) -> None:
    set_editable(members, name, [values.get(member, getattr(member, name)) for member in members])
    for member, value in values.items():
        if getattr(member, name) != value:
            setattr(member, name, value)

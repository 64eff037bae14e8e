"""Where the Blender versions differ in what `gather` reads."""

from collections.abc import Iterator
from typing import Any

import bpy

HAS_GEOMETRY_SETS = hasattr(bpy.types, "GeometrySet")
"""From 4.5, all instances of an object can be read as one array."""

HAS_SLOTS = bpy.app.version >= (4, 4)

HAS_FREE_NORMALS = bpy.app.version >= (4, 5)
"""Whether custom normals can be a plain attribute of vectors."""

FOLDS_CONSTANTS = bpy.app.version >= (5, 0)
"""Whether Blender works out constant shader nodes itself, converting at every socket on the way."""

_PASSES = {
    "diffuse_color": ("DiffCol", "Diffuse Color"),
    "glossy_color": ("GlossCol", "Glossy Color"),
    "transmission_color": ("TransCol", "Transmission Color"),
    "emit": ("Emit", "Emission"),
    "material_index": ("IndexMA", "Material Index"),
    "normal": ("Normal", "Normal"),
    "position": ("Position", "Position"),
}
PASS_NAMES = {switch: names[bpy.app.version >= (5, 0)] for switch, names in _PASSES.items()}
"""The name of the render pass that each `use_pass_` switch of a view layer turns on."""

Slot = Any
"""One user's share of an action. Before 4.4 an action has a single one, here called None."""


def geometry_set(owner: bpy.types.Object) -> Any:
    """Returns all that an object evaluates to, or None before 4.5 or if it is not evaluated."""
    try:
        return owner.evaluated_geometry() if HAS_GEOMETRY_SETS else None
    except TypeError:
        return None


def action_slots(action: bpy.types.Action) -> list[Slot]:
    return action.slots[:] if HAS_SLOTS else [None]


def slot_curves(action: bpy.types.Action, slot: Slot) -> list[bpy.types.FCurve]:
    if not HAS_SLOTS:
        return action.fcurves[:]
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips)
    return [curve for bag in bags if bag for curve in bag.fcurves]


def action_curves(action: bpy.types.Action) -> Iterator[bpy.types.FCurve]:
    """The curves of all of an action's slots."""
    for slot in action_slots(action):
        yield from slot_curves(action, slot)


def new_curves(action: bpy.types.Action) -> Any:
    """Returns the collection in which to make the curves of a new action for an object."""
    if not HAS_SLOTS:
        return action.fcurves
    strip = action.layers.new("Layer").strips.new()
    return strip.channelbags.new(action.slots.new("OBJECT", "Slot")).fcurves


def assigned(user: Any) -> list[tuple[bpy.types.Action, Slot]]:
    """What a strip or animation data plays, if anything. In tweak mode, the action set aside."""
    tweaking = getattr(user, "use_tweak_mode", False)
    action = user.action_tweak_storage if tweaking else user.action
    if action is None or not HAS_SLOTS:
        return [(action, None)] if action else []
    handle = user.action_slot_handle_tweak_storage if tweaking else user.action_slot_handle
    return [(action, slot) for slot in action.slots if slot.handle == handle]


def assign(animation: bpy.types.AnimData, action: bpy.types.Action, slot: Slot) -> None:
    if HAS_SLOTS:
        animation.action, animation.action_slot = action, slot
    elif suits(action, slot, animation.id_data):
        animation.action = action
    else:  # A later Blender gave it to several kinds of data-block, and this one plays it on all.
        kind, action.id_root = action.id_root, animation.id_data.id_type
        animation.action = action
        action.id_root = kind


def suits(action: bpy.types.Action, slot: Slot, owner: bpy.types.ID) -> bool:
    """Whether Blender lets this kind of data-block play the slot."""
    kind = slot.target_id_type if HAS_SLOTS else action.id_root
    return kind in {owner.id_type, "UNSPECIFIED", ""}


def node_modifier_inputs(modifier: Any) -> Iterator[tuple[Any, str, bool]]:
    """Yields where each input lies: its holder, its name, and whether that is an item's key."""
    if not hasattr(modifier, "properties"):  # Before 5.2 they are custom properties.
        yield from ((modifier, key, True) for key, _ in modifier.items())
    elif inputs := modifier.properties and modifier.properties.inputs:
        sockets = (getattr(inputs, member.identifier) for member in inputs.bl_rna.properties)
        yield from ((socket, "value", False) for socket in sockets if hasattr(socket, "value"))


def stored_settings(owner: Any) -> dict[str, Any]:
    """Returns the values that add-ons keep on an owner. Before 5.0 they are custom properties."""
    holder = owner.bl_system_properties_get() if bpy.app.version >= (5, 0) else owner
    return dict(holder.items()) if holder else {}


def own_slot_count(owner: bpy.types.Object) -> int:
    """How many material slots an object keeps for a mesh that has fewer. Before 4.4, none."""
    return len(owner.original.material_slots) if bpy.app.version >= (4, 4) else 0


def uses_nodes(owner: Any) -> bool:
    """Whether a material or world does. From 5.0 all do, and asking is deprecated."""
    return owner.node_tree is not None and (bpy.app.version >= (5, 0) or owner.use_nodes)


def share_of_parent_bone(owner: bpy.types.Object) -> float:
    """How far along its parent bone an object hangs. Before 5.2 it is always the tail."""
    return getattr(owner, "parent_bone_head_tail_factor", 1.0)


def converts_in_passing(target: str, node: bpy.types.Node, output: bpy.types.NodeSocket) -> bool:
    """Whether a value takes the type of `output` of a reroute, muted node or group's border."""
    if FOLDS_CONSTANTS:
        return bpy.app.version >= (5, 3) and output.type == "BOOLEAN"
    return target == "CYCLES" or (node.type, node.mute, output.type) == ("GROUP", False, "VALUE")


def loose_ends_give_zero(target: str) -> bool:
    """Whether a reroute or muted node that nothing feeds gives 0, or else counts as no link."""
    return target == "CYCLES" and bpy.app.version < (5, 0)


def light_tint(light: Any) -> tuple[float, ...]:
    """What a light's temperature, from 4.5, multiplies its colour by."""
    return tuple(light.temperature_color) if getattr(light, "use_temperature", False) else (1, 1, 1)


def light_gain(light: Any, owner: bpy.types.Object) -> float:
    """What a light's exposure and Normalize switch, from 4.5, multiply its power by."""
    if bpy.app.version < (4, 5):
        return 1.0
    area = 1.0 if light.normalize else light.area(matrix_world=owner.matrix_world)
    return 2**light.exposure * area


def light_nodes(light: Any, scene: bpy.types.Scene) -> bpy.types.NodeTree | None:
    """The node tree that shades a light. Before 5.1 it is optional, and only Cycles reads it."""
    used = bpy.app.version >= (5, 1) or (light.use_nodes and scene.render.engine == "CYCLES")
    return light.node_tree if used else None

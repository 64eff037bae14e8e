"""Finds animated properties, and reads them from a dependency graph."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

import bpy

from ..versions import action_curves, assigned, slot_curves
from .quiet import Address, Value, value_at

_ANIMATED_KINDS = (
    *("objects", "shape_keys", "armatures", "cameras", "lights", "meshes", "curves", "lattices"),
    *("metaballs", "materials", "worlds", "node_groups", "particles", "textures", "scenes"),
)


def animated_blocks() -> dict[bpy.types.ID, bpy.types.ID]:
    """Maps each data-block with animation data to itself, or a node tree to its owner."""
    found: dict[bpy.types.ID, bpy.types.ID] = {}
    for kind in _ANIMATED_KINDS:
        blocks = getattr(bpy.data, kind)
        found |= {block: block for block in blocks if block.animation_data}
        if kind in {"lights", "materials", "worlds"}:
            trees = ((block.node_tree, block) for block in blocks)
            found |= {tree: block for tree, block in trees if tree and tree.animation_data}
    return found


def animated_values(
    blocks: Mapping[bpy.types.ID, bpy.types.ID], depsgraph: bpy.types.Depsgraph | None = None
) -> dict[Address, Value]:
    """Returns the keyed and driven values of some `animated_blocks`, from a graph if given."""
    values = {}
    for block, owner in blocks.items():
        source = owner.evaluated_get(depsgraph) if depsgraph else owner
        prefix = "" if block == owner else "node_tree."
        places = ((prefix + curve.data_path, curve.array_index) for curve in _curves(block))
        for place in dict.fromkeys(places):  # A rig's actions mostly key the same channels.
            with suppress(ValueError, IndexError):  # An action can name what is gone.
                if isinstance(value := value_at((source, *place)), Value):
                    values[(owner, *place)] = value
    return values


def animated_properties(block: bpy.types.Object | bpy.types.NodeTree) -> set[str]:
    """Returns the data paths that drivers, the assigned action or NLA strips change."""
    if (animation := block.animation_data) is None:
        return set()
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    played = (pair for user in (animation, *strips) for pair in assigned(user))
    keyed = (curve for action, slot in played for curve in slot_curves(action, slot))
    return {curve.data_path for curve in (*animation.drivers, *keyed)}


def stale_blocks(
    depsgraph: bpy.types.Depsgraph, hidden: Iterable[bpy.types.Object]
) -> dict[bpy.types.ID, bpy.types.ID]:
    """Returns the `animated_blocks` that may miss frame changes, as no shown object is their user.

    A graph that holds such a block evaluates only those of its values that a shown object reads.
    """
    animated, layer = animated_blocks(), depsgraph.view_layer
    shown = {*layer.objects, layer.id_data}.difference(hidden, disabled_members())
    others = set(animated.values()) - shown
    users = bpy.data.user_map() if any(block.id_type != "OBJECT" for block in others) else {}

    def is_shown(block: bpy.types.ID) -> bool:
        found, last = {block}, {block}
        while last:  # The search goes up as far as the nearest objects and scenes.
            inner = (used for used in last if used.id_type not in {"OBJECT", "SCENE"})
            last = {user for used in inner for user in users[used]} - found
            found |= last
        return not shown.isdisjoint(found)

    return {block: owner for block, owner in animated.items() if not is_shown(owner)}


def disabled_members() -> set[bpy.types.Object]:
    """Returns the objects of the collections that are disabled in viewports."""
    disabled = (collection for collection in bpy.data.collections if collection.hide_viewport)
    return {member for collection in disabled for member in collection.all_objects}


def _curves(block: bpy.types.ID) -> Iterator[bpy.types.FCurve]:
    animation = block.path_resolve("animation_data")
    assert isinstance(animation, bpy.types.AnimData)
    yield from animation.drivers
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    for action in dict.fromkeys(
        filter(None, (animation.action, *(strip.action for strip in strips)))
    ):
        yield from action_curves(action)

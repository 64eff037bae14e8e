"""The settings that make the viewport evaluate what a render would, each set quietly."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product

import bpy

from ..job import Job
from ..links import repeats_children, repeats_objects
from .animation import animated_properties
from .changes import Changes
from .quiet import Address, Value, address_of, set_members_quietly, set_quietly

_RENDER_LEVELS = {
    "show_viewport": "show_render",
    "levels": "render_levels",
    "steps": "render_steps",
    "viewport_resolution": "resolution",
}
_SIMPLIFIED = {"SUBSURF", "MULTIRES", "PARTICLE_SYSTEM"}


def use_export_settings(changes: Changes, job: Job) -> bool:
    """Sets what decides the shape of meshes. Returns whether the viewport shows anything else."""
    differs = [_mute_is_viewport(changes)]
    if job.options.modifiers == "render":
        differs.append(_use_render_levels(changes))
    if bpy.data.particles and any(
        modifier.type == "PARTICLE_INSTANCE" for modifier in _modifiers()
    ):
        differs.append(show_rendered_particles(changes))
    if job.scene.render.use_simplify:
        differs.append(any(modifier.type in _SIMPLIFIED for modifier in _modifiers()))
    return any(differs)


def show_rendered_particles(changes: Changes) -> bool:
    """Has the viewport instance the particles that a render does. Returns whether it did not."""
    values: dict[Address, Value] = {}
    for settings in bpy.data.particles:
        if repeats_objects(settings):
            wanted: dict[str, Value] = {"display_method": "RENDER", "display_percentage": 100}
            if settings.type == "HAIR":  # An instance points along its strand.
                wanted["display_step"] = settings.render_step
            if settings.child_type != "NONE":
                wanted["child_percent"] = settings.rendered_child_count
            values |= {address_of(settings, name): value for name, value in wanted.items()}
    for modifier in _modifiers() if values else ():
        if modifier.type == "PARTICLE_SYSTEM":
            values[address_of(modifier, "show_viewport")] = modifier.show_render
    return _override(changes, values)


def hide_as_rendered(changes: Changes) -> bool:
    """Has instancers repeat what they would in a render. Returns whether they might not have."""
    collections = bpy.data.collections
    flags = {collection: collection.hide_render for collection in collections}
    instancers = {
        address_of(owner, "show_instancer_for_viewport"): owner.show_instancer_for_render
        for owner in bpy.data.objects
        if owner.show_instancer_for_viewport != owner.show_instancer_for_render
    }
    differs = [
        _set_hidden(changes, {owner: _is_never_repeated(owner) for owner in bpy.data.objects}),
        set_members_quietly(changes, collections, "hide_viewport", flags),
        _override(changes, instancers),
    ]
    return any(differs)


def _is_never_repeated(owner: bpy.types.Object) -> bool:
    """A parent repeats a child that is disabled in renders, if that switch is keyed or driven."""
    if not owner.hide_render or "hide_render" not in animated_properties(owner):
        return owner.hide_render
    parent = owner.parent
    while parent and not repeats_children(parent):
        parent = parent.parent
    return parent is None


def show_everything(changes: Changes, but: Collection[bpy.types.Object] = ()) -> bool:
    """Enables every collection, and every object but these. Returns whether any was not so."""
    differs = _set_hidden(changes, {owner: owner in but for owner in bpy.data.objects})
    collections = bpy.data.collections
    flags = dict.fromkeys(collections, False)
    return set_members_quietly(changes, collections, "hide_viewport", flags) or differs


def _set_hidden(changes: Changes, flags: Mapping[bpy.types.Object, bool]) -> bool:
    """Disables or enables objects in viewports. Returns whether any was not so already."""
    values: dict[Address, Value] = {
        (owner, "hide_viewport", 0): flag
        for owner, flag in flags.items()
        if owner.hide_viewport != flag
    }
    if values:
        changes.keep_selection()
    return _override(changes, values)


def _override(changes: Changes, values: Mapping[Address, Value]) -> bool:
    """Sets the values, and mutes the drivers that would set them back."""
    if not set_quietly(changes, values):
        return False
    for block in {block for block, _, _ in values}:
        animation = getattr(block, "animation_data", None)
        drivers = animation.drivers if animation else ()
        overriding = (curve for curve in drivers if (block, curve.data_path, 0) in values)
        set_members_quietly(changes, drivers, "mute", dict.fromkeys(overriding, True))
    return True


def _mute_is_viewport(changes: Changes) -> bool:
    """Mutes the Is Viewport nodes, which then give the False of a render."""
    differs = [
        set_members_quietly(
            changes, tree.nodes, "mute", dict.fromkeys(_is_viewport_nodes(tree), True)
        )
        for tree in bpy.data.node_groups
        if tree.users
    ]
    return any(differs)


def _is_viewport_nodes(tree: bpy.types.NodeTree) -> Iterable[bpy.types.Node]:
    return (node for node in tree.nodes if node.type == "IS_VIEWPORT" and node.outputs[0].is_linked)


def _use_render_levels(changes: Changes) -> bool:
    values: dict[Address, Value] = {}
    for modifier in _modifiers():
        for viewport, render in _RENDER_LEVELS.items():
            if hasattr(modifier, viewport) and hasattr(modifier, render):
                values[address_of(modifier, viewport)] = getattr(modifier, render)
    values |= {
        address_of(ball, "resolution"): ball.render_resolution for ball in bpy.data.metaballs
    }
    differs = [_override(changes, values)]
    for curve, name in product(bpy.data.curves, ("resolution_u", "resolution_v")):
        if level := getattr(curve, f"render_{name}"):  # At 0, a render takes the viewport's.
            # Text follows the curve's own resolution, and anything else that of its splines.
            splines = dict.fromkeys(curve.splines, level)
            differs.append(set_members_quietly(changes, curve.splines, name, splines))
            if not splines:
                differs.append(set_members_quietly(changes, bpy.data.curves, name, {curve: level}))
    return any(differs)


def _modifiers() -> Iterator[bpy.types.Modifier]:
    return (modifier for owner in bpy.data.objects for modifier in owner.modifiers)

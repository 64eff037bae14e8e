"""Shows meshes without their armatures and shape keys."""

from collections.abc import Iterable

import bpy

from ...gather.borrow.changes import Changes


def unpose(changes: Changes, sources: Iterable[bpy.types.Object]) -> None:
    """Turns off the armatures of these objects, and mutes their shape keys at a value of 1."""
    for source in sources:
        parent = source.parent
        if source.parent_type == "ARMATURE" and parent and parent.type == "ARMATURE":
            changes.set(parent.data, "pose_position", "REST")
        changes.callback(source.update_tag, refresh={"DATA"})
        source.update_tag(refresh={"DATA"})  # A modifier's switch for renders tags nothing.
        for modifier in source.modifiers:
            if modifier.type == "ARMATURE":
                changes.set(modifier, "show_render", False)
        if relative_keys(source) and (keys := source.data.shape_keys):
            changes.set(source, "show_only_shape_key", False)
            _hold(changes, keys)


def relative_keys(source: bpy.types.Object) -> list[bpy.types.ShapeKey]:
    keys = getattr(source.data, "shape_keys", None)
    return keys.key_blocks[1:] if keys and keys.use_relative else []


def _hold(changes: Changes, keys: bpy.types.Key) -> None:
    for curve in keys.animation_data.drivers if keys.animation_data else ():
        changes.set(curve, "mute", True)
    for key in keys.key_blocks[1:]:
        changes.set(key, "mute", True)
        # Any assignment clamps a value that lies outside its slider, so that one is left as it is.
        if key.slider_min <= key.value <= key.slider_max:
            changes.set(key, "slider_max", max(key.slider_max, 1))
            changes.set(key, "slider_min", min(key.slider_min, 0))
            changes.set(key, "value", 1)

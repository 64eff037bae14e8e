"""Takes back the users that data gains by mistake when Blender makes a copy."""

import ctypes
import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from .changes import Changes


def keep_users(changes: Changes) -> None:
    """Gives each overridden data-block the count of users that it has now, when `changes` ends."""
    if bpy.data.libraries:
        kinds = (kind for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION")
        blocks = (block for kind in kinds for block in getattr(bpy.data, kind.identifier))
        overrides = filter(None, (block.override_library for block in blocks))
        for linked in set(filter(None, (override.reference for override in overrides))):
            changes.callback(_set_users, linked, linked.users)


@contextmanager
def copying_nodes(owner: bpy.types.ID) -> Iterator[None]:
    """Blender 4.2 counts twice all that the node tree in the copy of a material or world uses."""
    used: list[bpy.types.ID | None] = []
    if tree := getattr(owner, "node_tree", None):
        names = ("image", "node_tree", "object", "script", "ies")
        used += [getattr(node, name, None) for node in tree.nodes for name in names]
        if animation := tree.animation_data:
            strips = (strip for track in animation.nla_tracks for strip in track.strips)
            used += [user.action for user in (animation, *strips)]
    counts = {block: block.users + uses for block, uses in Counter(used).items() if block}
    yield
    for block, count in counts.items():
        _set_users(block, count)


def _set_users(block: bpy.types.ID, count: int) -> None:
    """Blender's API cannot lower the count, so it is found as the word that a new user raises."""
    if (users := block.users) <= count:
        return
    holder = bpy.data.texts.new("Southpaw")
    words = ctypes.cast(block.as_pointer(), ctypes.POINTER(ctypes.c_int32))
    for index in (index for index in itertools.count() if words[index] == users):
        holder["user"] = block
        is_count = words[index] == users + 1
        del holder["user"]
        if is_count:
            words[index] = count
            break
    bpy.data.texts.remove(holder)

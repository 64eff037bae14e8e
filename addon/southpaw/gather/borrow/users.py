"""Takes back the users that data gains by mistake when Blender makes a copy.

Every copy of an override leaks a user of the linked data, and a copy that is given another mesh can
leak one of its own materials. Before Blender 4.4, so does the copy of a scene, material or world,
for what its collection or its nodes use.
"""

import ctypes
import itertools

import bpy
import numpy as np

from ...arrays import Ints
from ..buffers import read
from ..versions import HAS_SLOTS
from .changes import Changes
from .quiet import set_editable

_HEADER_WORDS = 128
"""The search for the count ends sooner, within the header that every data-block starts with."""

_SKIPPED = {"all_ids", "brushes", "palettes"}
"""Entering a paint mode again may rightly give a brush or a palette a user."""

_KINDS = [
    kind.identifier
    for kind in bpy.types.BlendData.bl_rna.properties
    if kind.type == "COLLECTION" and kind.identifier not in _SKIPPED
]


def keep_users(changes: Changes) -> None:
    """Gives each data-block the count of users that it has now. Call it before any other change."""
    for kind in _KINDS:
        if blocks := getattr(bpy.data, kind):
            counts = [read(blocks, name, np.int32) for name in ("session_uid", "users")]
            changes.callback(_restore, kind, *counts)
    if not HAS_SLOTS:  # An older file's action also takes the type of its first user for good.
        kinds = read(bpy.data.actions, "id_root", np.int32)
        changes.callback(_untype, set(itertools.compress(bpy.data.actions[:], kinds == 0)))


def _untype(actions: set[bpy.types.Action]) -> None:
    if actions:
        kinds = read(bpy.data.actions, "id_root", np.int32)
        kinds[[action in actions for action in bpy.data.actions]] = 0
        set_editable(bpy.data.actions, "id_root", kinds)


def _restore(kind: str, identities: Ints, counts: Ints) -> None:
    blocks = getattr(bpy.data, kind)
    if not np.array_equal(read(blocks, "session_uid", np.int32), identities):
        return
    if (grown := read(blocks, "users", np.int32) > counts).any():
        for block, count in zip(itertools.compress(blocks[:], grown), counts[grown], strict=True):
            _lower_users(block, int(count))


def _lower_users(block: bpy.types.ID, count: int) -> None:
    """Lowers the count, as Blender's API cannot. It is the word that a new user raises."""
    users, holder = block.users, bpy.data.texts.new("Southpaw")
    words = ctypes.cast(block.as_pointer(), ctypes.POINTER(ctypes.c_int32))
    for index in (index for index in range(_HEADER_WORDS) if words[index] == users):
        holder["user"] = block
        is_raised, is_count = block.users == users + 1, words[index] == users + 1
        del holder["user"]
        if is_count:
            words[index] = count
        if is_count or not is_raised:  # A new user can replace one that only keeps a block alive.
            break
    bpy.data.texts.remove(holder)

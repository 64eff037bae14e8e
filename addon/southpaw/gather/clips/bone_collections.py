"""Reads bone collections, from which an engine makes masks for its clips."""

from collections import defaultdict
from collections.abc import Sequence

import bpy

from ...paw import model
from ..objects.placements import Placement


def read_bone_collections(placements: Sequence[Placement]) -> list[model.BoneCollection]:
    """Returns those that hold an exported bone. A bendy bone's segments go with it."""
    rigs: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for node, placement in enumerate(placements if bpy.data.armatures else ()):
        if placement.bone and placement.frame is not None:
            rigs[placement.frame][placement.bone].append(node)
    found = []
    for rig, nodes in rigs.items():
        for collection in placements[rig].object.data.collections_all:
            bones = {
                node for bone in collection.bones_recursive for node in nodes.get(bone.name, ())
            }
            if bones:
                found.append(model.BoneCollection(collection.name, rig, sorted(bones)))
    return found

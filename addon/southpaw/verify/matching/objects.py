"""Finds the Blender object of each node. Objects of different libraries can share a name."""

from collections import defaultdict
from functools import cache

import bpy
import numpy as np

from ...paw.read.scene import Scene
from ...paw.read.views import Node
from ..reference.drawn import read_drawn
from ..reference.scope import Scope, is_below

_Object = bpy.types.Object


def match_objects(
    file: Scene, scope: Scope, depsgraph: bpy.types.Depsgraph
) -> list[_Object | None]:
    """A bone gets its armature, and the node that holds an emitter's scatters gets the emitter."""
    named, places = defaultdict(list), defaultdict(list)
    for candidate in bpy.data.objects:
        named[candidate.name].append(candidate)
    namesakes = {candidate for group in named.values() if len(group) > 1 for candidate in group}
    for shown in read_drawn(depsgraph, scope, namesakes) if namesakes else ():
        places[shown.source].append(shown)

    in_layer = set(scope.layer.objects if namesakes else ())

    @cache
    def members(instancer: _Object | None) -> set[_Object]:
        if instancer is None:
            background = scope.scene.background_set.objects if scope.scene.background_set else ()
            return {*scope.layer.objects, *background} if scope.objects is None else scope.objects
        collection = instancer.instance_type == "COLLECTION" and instancer.instance_collection
        return set(collection.all_objects) if collection else set()

    def unlikeness(candidate: _Object, node: Node, parent: _Object | None) -> tuple[float, ...]:
        belongs = candidate in members(parent) or (parent and is_below(candidate.parent, [parent]))
        gaps = [
            np.abs(shown.matrices[:, 3, :3] - node.world[3, :3]).max(axis=1).min()
            for shown in places[candidate]
            if parent or shown.owner == candidate
        ]
        return (
            not belongs,
            (node.parent, candidate) in taken,
            node.hidden == bool(gaps),
            node.hidden != candidate.hide_render,
            min(gaps, default=0),
            bool(node.mesh) and node.mesh.name != getattr(candidate.data, "name", ""),
            candidate not in members(None),
            candidate not in in_layer,
        )

    objects: list[_Object | None] = []
    taken: set[tuple[Node | None, _Object]] = set()
    for node in file.nodes:
        parent = objects[node.parent.index] if node.parent else None
        candidates = named[node.name]
        if parent and (node.bone or (not candidates and node.name == f"{parent.name} instances")):
            candidates = [parent]
        elif len(candidates) > 1:
            ranks = [unlikeness(candidate, node, parent) for candidate in candidates]
            candidates = [candidates[ranks.index(min(ranks))]]
            taken.add((node.parent, candidates[0]))
        objects.append(candidates[0] if candidates else None)
    return objects

"""Plays a clip on the nodes of another file, or of another rig, matched by name."""

from collections import defaultdict

import numpy as np

from ...arrays import Array
from ...errors import Error
from ..enums import Motion
from .clips import Clip
from .hierarchy import Hierarchy
from .tables import Tables
from .views import Node


def bind(tables: Tables, clip: Clip, rig: Node | None = None) -> Array:
    """The clip's track records, with the nodes and morphs of `tables` that they move."""
    tracks = clip.tables.span("tracks", clip.raw["tracks"])
    if clip.tables is tables and rig is None:
        return tracks
    tracks, kept = tracks.copy(), np.zeros(len(tracks), bool)
    moved = tracks["node"].tolist()
    matches = _matches(Hierarchy(tables), rig, Hierarchy(clip.tables), moved)
    for index, (track, source) in enumerate(zip(tracks, moved, strict=True)):
        if (node := matches.get(source)) is None:
            continue
        if track["motion"] == Motion.WEIGHT:
            name, known = _morphs(clip.tables, source)[track["morph"]], _morphs(tables, node)
            if name not in known:
                continue
            track["morph"] = known.index(name)
        track["node"], kept[index] = node, True
    if len(tracks) and not kept.any():
        raise Error(f"Nothing that the clip {clip.name} moves has a namesake to play on.")
    return tracks[kept]


def _morphs(tables: Tables, node: int) -> list[str]:
    mesh = Node(tables, node).mesh
    return tables.texts(tables.span("morphs", mesh.raw["morphs"])["name"]) if mesh else []


def _matches(
    ours: Hierarchy, rig: Node | None, theirs: Hierarchy, moved: list[int]
) -> dict[int, int]:
    """Objects match by name, an armature otherwise by a bone's, and bones within their armature."""
    inside = ours.subtree(rig.index) if rig else range(len(ours.names))
    namesakes: dict[tuple[str, bool], dict[int, int]] = defaultdict(dict)
    for node, holder in enumerate(ours.objects):
        if holder in inside:
            namesakes[ours.names[node], ours.bones[node]].setdefault(holder, node)

    def alike(node: int) -> dict[int, int]:
        return namesakes[theirs.names[node], theirs.bones[node]]

    objects: dict[int, int] = {}
    taken: set[int] = set()
    for node in [theirs.objects[node] for node in moved] + moved:
        free = (holder for holder in alike(node) if holder not in taken)
        if theirs.objects[node] not in objects and (holder := next(free, -1)) >= 0:
            objects[theirs.objects[node]] = holder
            taken.add(holder)
    found = {node: alike(node).get(objects.get(theirs.objects[node], -1)) for node in moved}
    return {node: match for node, match in found.items() if match is not None} | objects

"""Finds what a clip moves: its own nodes, or their namesakes in another file or another rig."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...errors import Error
from ..enums import Motion
from .clips import Clip
from .hierarchy import Hierarchy
from .records import Record, views
from .subtree import Subtree, below
from .tables import Tables
from .values import ValueKey
from .views import Node


@dataclass(frozen=True)
class Binding:
    """A clip's track records, with the nodes, morphs and values that they move in a scene."""

    tracks: Array
    value_tracks: Array
    value_keys: list[ValueKey]


def bind(tables: Tables, clip: Clip, rig: Node | None = None) -> Binding:
    """Binds a clip to a scene. Nodes match by name if it is another file's, or goes on one rig."""
    tracks = clip.tables.span("tracks", clip.raw["tracks"]).copy()
    if clip.tables is tables and rig is None:
        return _with_values(tracks, tables, clip, None)
    moved, kept = tracks["node"].tolist(), np.zeros(len(tracks), bool)
    owners = [track.record.index for track in clip.value_tracks if isinstance(track.record, Node)]
    matches = _matches(tables, rig, Hierarchy(clip.tables), moved + owners)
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
    return _with_values(tracks[kept], tables, clip, matches)


def bind_to_subtree(subtree: Subtree, clip: Clip) -> Binding:
    """Takes the tracks of the subtree's own nodes. If the clip has none, nodes match by name."""
    if clip not in subtree.bindings:
        tracks = clip.tables.span("tracks", clip.raw["tracks"])
        own = tracks[subtree.slots(tracks["node"]) >= 0]
        if clip.tables is subtree.tables and (len(own) or not len(tracks)):
            nodes = {node: node for node in subtree.nodes.tolist()}
            subtree.bindings[clip] = _with_values(own, subtree.tables, clip, nodes)
        else:
            subtree.bindings[clip] = bind(subtree.tables, clip, subtree.top)
    binding: Binding = subtree.bindings[clip]
    return binding


def _with_values(
    tracks: Array, tables: Tables, clip: Clip, nodes: dict[int, int] | None
) -> Binding:
    """`nodes` maps the clip's nodes to the scene's, or is None if they are the same."""

    def owners(record: Record) -> list[Record]:
        if isinstance(record, Node) and nodes is not None:
            return [Node(tables, nodes[record.index])] if record.index in nodes else []
        if record.tables is tables:
            return [record]
        candidates = views(tables, record.table)
        return [ours for ours in candidates if ours.table == "info" or ours.name == record.name]

    pairs = [(track, owner) for track in clip.value_tracks for owner in owners(track.record)]
    records = clip.tables["value_tracks"][[track.index for track, _ in pairs]]
    keys = [ValueKey(owner, track.name, track.custom) for track, owner in pairs]
    return Binding(tracks, records, keys)


def _morphs(tables: Tables, node: int) -> list[str]:
    mesh = Node(tables, node).mesh
    return tables.texts(tables.span("morphs", mesh.raw["morphs"])["name"]) if mesh else []


def _matches(
    tables: Tables, rig: Node | None, theirs: Hierarchy, moved: list[int]
) -> dict[int, int]:
    """Objects match by name, an armature otherwise by a bone's, and bones within their armature."""
    ours = Hierarchy(tables)
    inside = below(tables, rig.index) if rig else np.ones(len(ours.names), bool)
    namesakes: dict[tuple[str, bool], dict[int, int]] = defaultdict(dict)
    for node, holder in enumerate(ours.objects):
        if inside[holder]:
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

"""Lays out the nodes: objects, their bones, and the members of collection instances."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import bpy

from ...errors import Error
from ..job import Job, Prefab
from ..level.names import is_only_collider
from ..links import repeats_children
from ..meshes.skins import deforming_rig
from ..rna import data_of
from ..skeleton import kept_joints
from .placements import MOST_LEVELS, Placement, Role
from .scope import Members, Scope, instanced_collection

MAX_NODES = 1 << 22
"""Nested collection instances multiply, so a small file can ask for billions."""


def lay_out(job: Job, scope: Scope) -> list[Placement]:
    """Returns all nodes, parents first, and those of the scene before those of instances."""
    layout = _Layout(job, scope)
    placements = layout.arrange(scope.top)
    instancers = [pair for pair in _instancers(placements) if pair[1] not in job.prefabs]
    if len(placements) + sum(layout.size(collection) for _, collection in instancers) > MAX_NODES:
        raise Error(f"The collection instances expand to more than {MAX_NODES:,} nodes.")
    for index, collection in instancers:  # The list grows as instances expand.
        first, level = len(placements), placements[index].level + 1
        members = layout.members(collection)
        instancers += _instancers(members, first)
        placements += [
            member._replace(
                parent=index if member.parent is None else first + member.parent,
                frame=index if member.frame is None else first + member.frame,
                rig=None if member.rig is None else first + member.rig,
                # Blender melts an instanced ball into the scene's own, and never draws it alone.
                concealed=member.concealed or member.object.type == "META" or level > MOST_LEVELS,
                level=level,
            )
            for member in members
        ]
    return placements


def placed_prefabs(job: Job, placements: Sequence[Placement]) -> dict[int, Prefab]:
    """Returns for each node the file that stands for the members of its collection instance."""
    return {
        index: job.prefabs[collection]
        for index, collection in (_instancers(placements) if job.prefabs else ())
        if collection in job.prefabs and placements[index].frame is None
    }


def hidden_flags(placements: Sequence[Placement]) -> list[bool]:
    """Returns which nodes a render leaves out, as the objects' `hide_render` stands now."""
    own = [placement.concealed or placement.object.hide_render for placement in placements]
    return passed_to_members(placements, own)


def passed_to_members(placements: Sequence[Placement], flags: list[bool]) -> list[bool]:
    """Also flags the bones of each flagged armature, and the members of each flagged instance."""
    for index, placement in enumerate(placements if any(flags) else ()):
        if placement.frame is not None and flags[placement.frame]:
            flags[index] = True
    return flags


def is_repeated(owner: bpy.types.Object) -> bool:
    """Returns whether its parent repeats it, in place of drawing it as it stands."""
    return owner.parent is not None and repeats_children(owner.parent) and owner.type != "META"


class _Layout:
    """Arranges the scene, and each instanced collection once."""

    def __init__(self, job: Job, scope: Scope) -> None:
        self._scope = scope
        self._options = job.options
        self._arranged: dict[bpy.types.Collection, list[Placement]] = {}
        self._sizes: dict[bpy.types.Collection, int | None] = {}

    def members(self, collection: bpy.types.Collection) -> list[Placement]:
        """Returns the nodes that an instance of a collection adds, with indices from the first."""
        if collection not in self._arranged:
            self._arranged[collection] = self.arrange(self._scope.members(collection))
        return self._arranged[collection]

    def size(self, collection: bpy.types.Collection) -> int:
        """Returns how many nodes an instance of a collection adds, at any depth."""
        if collection not in self._sizes:
            self._sizes[collection] = None
            members = self.members(collection)
            nested = sum(self.size(inner) for _, inner in _instancers(members))
            self._sizes[collection] = len(members) + nested
        if (size := self._sizes[collection]) is None:
            raise Error(f"Collection {collection.name!r} holds an instance of itself.")
        return size

    def arrange(self, members: Members) -> list[Placement]:
        """Returns the nodes of these objects, and of any armature that they need."""
        rigs = {owner: rig for owner in members.rendered if (rig := deforming_rig(owner))}
        rendered = dict.fromkeys(rigs.values(), True) | members.rendered
        on_bones = {owner: owner.parent_bone for owner in rendered if owner.parent_type == "BONE"}
        sockets = defaultdict(set)
        for child, bone in on_bones.items():
            sockets[child.parent].add(bone)
        placements: list[Placement] = []
        # The node of each object and bone, by the object and the bone's name or "".
        nodes: dict[tuple[bpy.types.Object | None, str], int] = {}
        for owner, ancestor in _parents_first(rendered):
            parent, concealed = None, not rendered[owner] or is_only_collider(owner)
            if owner.parent:
                socket = owner.parent, on_bones.get(owner, "")
                parent = nodes.get(socket, nodes.get((ancestor, "")))
                concealed = concealed or (members is self._scope.top and is_repeated(owner))
            index = nodes[owner, ""] = len(placements)
            placements.append(
                Placement(owner, parent=parent, offset=members.offset, concealed=concealed)
            )
            if owner.type == "ARMATURE":
                armature = data_of(owner, bpy.types.Armature)
                for (bone, segment), above in kept_joints(armature, self._options, sockets[owner]):
                    nodes.setdefault((owner, bone), len(placements))
                    parent = nodes[owner, above]
                    placements.append(
                        Placement(owner, Role.BONE, bone, parent, index, segment=segment)
                    )
        for owner, rig in rigs.items():
            index = nodes[owner, ""]
            placements[index] = placements[index]._replace(rig=nodes[rig, ""])
        return placements


def _instancers(
    placements: Sequence[Placement], first: int = 0
) -> Iterator[tuple[int, bpy.types.Collection]]:
    """Yields each node that instances a collection, counted from `first`, with that collection."""
    for index, placement in enumerate(placements, first):
        if placement.role is Role.OBJECT and (collection := instanced_collection(placement.object)):
            yield index, collection


def _parents_first(
    objects: dict[bpy.types.Object, bool],
) -> Iterator[tuple[bpy.types.Object, bpy.types.Object | None]]:
    """Yields each object with its nearest ancestor among them. Long chains forbid recursion."""
    nearest: dict[bpy.types.Object | None, bpy.types.Object | None] = {None: None}
    for start in objects:
        chain: list[bpy.types.Object] = []
        owner: bpy.types.Object | None = start
        while owner and owner not in nearest:
            chain.append(owner)
            nearest[owner] = None
            owner = owner.parent
        above = nearest[owner]
        for link in reversed(chain):
            if link in objects:
                yield link, above
                above = link
            nearest[link] = above

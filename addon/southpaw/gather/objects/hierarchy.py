"""Lays out the nodes: objects, their bones, and the members of collection instances."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat

import bpy

from ...errors import Error
from ..job import Job, Prefab
from ..level.names import is_only_collider
from ..meshes.skins import deforming_rig
from ..skeleton import kept_joints
from .placements import MOST_LEVELS, Placement, Role
from .scope import Members, Scope, repeats_children

MAX_NODES = 1 << 22
"""Nested collection instances multiply, so a small file can ask for billions."""


def lay_out(job: Job, scope: Scope) -> list[Placement]:
    """Returns all nodes, parents first, and those of the scene before those of instances."""
    layout = _Layout(job, scope)
    placements = layout.arrange(scope.top)
    instancers = [
        index
        for index, placement in enumerate(placements)
        if _instanced(placement) and not placed_prefab(job, placement)
    ]
    if len(placements) + sum(layout.size(placements[index]) for index in instancers) > MAX_NODES:
        raise Error(f"The collection instances expand to more than {MAX_NODES:,} nodes.")
    for index in instancers:  # The list grows as instances expand.
        first, level = len(placements), placements[index].level + 1
        members = layout.instanced_by(placements[index])
        instancers += [node for node, member in enumerate(members, first) if _instanced(member)]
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


def placed_prefab(job: Job, placement: Placement) -> Prefab | None:
    """Returns the file that stands for the members of a collection instance, if there is one."""
    collection = _instanced(placement) if job.prefabs and placement.frame is None else None
    return job.prefabs.get(collection) if collection else None


def hidden_flags(placements: Sequence[Placement]) -> list[bool]:
    """Returns which nodes a render leaves out, as the objects' `hide_render` stands now."""
    flags: list[bool] = []
    for placement in placements:
        inherited = placement.frame is not None and flags[placement.frame]
        flags.append(inherited or placement.concealed or placement.object.hide_render)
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

    def instanced_by(self, placement: Placement) -> list[Placement]:
        """Returns the nodes that a collection instance adds, with indices from the first."""
        if (collection := _instanced(placement)) is None:
            return []
        if collection not in self._arranged:
            self._arranged[collection] = self.arrange(self._scope.members(collection))
        return self._arranged[collection]

    def size(self, placement: Placement) -> int:
        """Returns how many nodes a collection instance adds, at any depth."""
        if (collection := _instanced(placement)) is None:
            return 0
        if collection not in self._sizes:
            self._sizes[collection] = None
            members = self.instanced_by(placement)
            self._sizes[collection] = len(members) + sum(map(self.size, members))
        if (size := self._sizes[collection]) is None:
            raise Error(f"Collection {collection.name!r} holds an instance of itself.")
        return size

    def arrange(self, members: Members) -> list[Placement]:
        """Returns the nodes of these objects, and of any armature that they need."""
        rigs = {owner: rig for owner in members.rendered if (rig := deforming_rig(owner))}
        rendered = dict.fromkeys(rigs.values(), True) | members.rendered
        parents = {owner: parent for owner in rendered if (parent := owner.parent)}
        on_bones = {owner: owner.parent_bone for owner in parents if owner.parent_type == "BONE"}
        sockets = defaultdict(set)
        for child, bone in on_bones.items():
            sockets[parents[child]].add(bone)
        placements: list[Placement] = []
        nodes: dict[tuple[bpy.types.Object | None, str], int] = {}
        for owner, ancestor in _parents_first(rendered) if parents else zip(rendered, repeat(None)):
            parent, concealed = None, not rendered[owner] or is_only_collider(owner)
            if owner in parents:
                socket = parents[owner], on_bones.get(owner, "")
                parent = nodes.get(socket, nodes.get((ancestor, "")))
                concealed = concealed or (members is self._scope.top and is_repeated(owner))
            index = nodes[owner, ""] = len(placements)
            placements.append(
                Placement(owner, parent=parent, offset=members.offset, concealed=concealed)
            )
            if owner.type == "ARMATURE" and isinstance(owner.data, bpy.types.Armature):
                for (bone, segment), above in kept_joints(
                    owner.data, self._options, sockets[owner]
                ):
                    nodes.setdefault((owner, bone), len(placements))
                    parent = nodes[owner, above]
                    placements.append(
                        Placement(owner, Role.BONE, bone, parent, index, segment=segment)
                    )
        for owner, rig in rigs.items():
            index = nodes[owner, ""]
            placements[index] = placements[index]._replace(rig=nodes[rig, ""])
        return placements


def _instanced(placement: Placement) -> bpy.types.Collection | None:
    owner = placement.object
    instances = placement.role is Role.OBJECT and owner.instance_type == "COLLECTION"
    return owner.instance_collection if instances else None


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

"""Lays out the nodes: objects, their bones, and the members of collection instances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import bpy

from ...errors import Error
from ..job import Job, Prefab
from ..level.names import is_only_collider
from ..meshes.skins import deforming_rig
from ..skeleton import Joint, kept_joints
from .scope import Members, Scope, repeats_children

MAX_NODES = 1 << 22
"""Nested collection instances multiply, so a small file can ask for billions."""


class Role(Enum):
    """What a node stands for."""

    OBJECT = auto()
    BONE = auto()
    CARRIER = auto()
    """Holds the scatters of an object that is not drawn itself, and moves with it."""
    ANCHOR = auto()
    """Holds the scatters of an object without an inverse, at the origin of its collection."""


@dataclass(frozen=True, slots=True)
class Placement:
    """One node. An object has one for each time that the scene or an instance repeats it."""

    object: bpy.types.Object
    role: Role = Role.OBJECT
    bone: str = ""
    parent: int | None = None
    frame: int | None = None
    """The node whose space Blender's own matrix is in: a bone's armature, or an instancer."""
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    """The origin of the collection that holds it."""
    concealed: bool = False
    """Not drawn, whatever the object's own `hide_render` says."""
    rig: int | None = None
    """The armature that deforms it."""
    segment: int | None = None
    """Which end of a bendy bone's segments it is."""

    @property
    def joint(self) -> Joint:
        return Joint(self.bone, self.segment)


def lay_out(job: Job, scope: Scope) -> list[Placement]:
    """All nodes, parents first, and those of the scene before those of instances."""
    layout = _Layout(job, scope)
    placements = list(layout.arrange(scope.top))
    expanded = (placement for placement in placements if not placed_prefab(job, placement))
    if sum(map(layout.size, expanded)) > MAX_NODES:
        raise Error(f"The collection instances expand to more than {MAX_NODES:,} nodes.")
    for index, placement in enumerate(placements):  # The list grows as instances expand.
        if placed_prefab(job, placement):
            continue
        members, first = layout.instanced_by(placement), len(placements)
        placements += [
            replace(
                member,
                parent=index if member.parent is None else first + member.parent,
                frame=index if member.frame is None else first + member.frame,
                rig=None if member.rig is None else first + member.rig,
                # Blender melts an instanced ball into the scene's own, and never draws it alone.
                concealed=member.concealed or member.object.type == "META",
            )
            for member in members
        ]
    return placements


def placed_prefab(job: Job, placement: Placement) -> Prefab | None:
    """Returns the file that stands for the members of a collection instance, if there is one."""
    collection = _instanced(placement) if job.prefabs and placement.frame is None else None
    return job.prefabs.get(collection) if collection else None


def hidden_flags(placements: Sequence[Placement]) -> list[bool]:
    """Which nodes a render leaves out, as the objects' `hide_render` stands now."""
    flags: list[bool] = []
    for each in placements:
        inherited = each.frame is not None and flags[each.frame]
        flags.append(inherited or each.concealed or each.object.hide_render)
    return flags


def is_repeated(owner: bpy.types.Object) -> bool:
    """Whether it is such a child, and so not drawn where it stands. A metaball always is."""
    return owner.parent is not None and repeats_children(owner.parent) and owner.type != "META"


class _Layout:
    """Arranges the scene, and each instanced collection once."""

    def __init__(self, job: Job, scope: Scope) -> None:
        self._scope = scope
        self._options = job.options
        self._arranged: dict[bpy.types.Collection, list[Placement]] = {}
        self._sizes: dict[bpy.types.Collection, int | None] = {}

    def instanced_by(self, placement: Placement) -> list[Placement]:
        """The nodes that a collection instance adds, with indices counted from the first."""
        if (collection := _instanced(placement)) is None:
            return []
        if collection not in self._arranged:
            self._arranged[collection] = self.arrange(self._scope.members(collection))
        return self._arranged[collection]

    def size(self, placement: Placement) -> int:
        """How many nodes this one expands to."""
        if (collection := _instanced(placement)) is None:
            return 1
        if collection not in self._sizes:
            self._sizes[collection] = None
            self._sizes[collection] = sum(map(self.size, self.instanced_by(placement)))
        if (size := self._sizes[collection]) is None:
            raise Error(f"Collection {collection.name!r} holds an instance of itself.")
        return 1 + size

    def arrange(self, members: Members) -> list[Placement]:
        """The nodes of these objects, and of any armature that they need."""
        rigs = {each: rig for each in members.rendered if (rig := deforming_rig(each))}
        rendered = dict.fromkeys(rigs.values(), True) | members.rendered
        sockets = {(e.parent, e.parent_bone) for e in rendered if e.parent_type == "BONE"}
        placements: list[Placement] = []
        numbers: dict[tuple[bpy.types.Object, str], int] = {}
        for each, parent in _parents_first(rendered):
            socket = each.parent_bone if each.parent_type == "BONE" else ""
            above = numbers.get((each.parent, socket), numbers.get((parent, "")))
            repeated = members is self._scope.top and is_repeated(each)
            concealed = not rendered[each] or repeated or is_only_collider(each)
            frame = numbers[each, ""] = len(placements)
            placements.append(
                Placement(each, parent=above, offset=members.offset, concealed=concealed)
            )
            if isinstance(each.data, bpy.types.Armature):
                own_sockets = {bone for rig, bone in sockets if rig == each}
                for (bone, segment), bone_parent in kept_joints(
                    each.data, self._options, own_sockets
                ):
                    numbers.setdefault((each, bone), len(placements))
                    above = numbers[each, bone_parent]
                    placements.append(
                        Placement(each, Role.BONE, bone, above, frame, segment=segment)
                    )
        for each, rig in rigs.items():
            index = numbers[each, ""]
            placements[index] = replace(placements[index], rig=numbers[rig, ""])
        return placements


def _instanced(placement: Placement) -> bpy.types.Collection | None:
    owner = placement.object
    instances = placement.role is Role.OBJECT and owner.instance_type == "COLLECTION"
    return owner.instance_collection if instances else None


def _parents_first(
    objects: dict[bpy.types.Object, bool],
) -> Iterator[tuple[bpy.types.Object, bpy.types.Object | None]]:
    """Each object with its nearest ancestor among them. Chains can be too long for recursion."""
    nearest: dict[bpy.types.Object | None, bpy.types.Object | None] = {None: None}
    for each in objects:
        chain = []
        while each not in nearest:
            chain.append(each)
            nearest[each] = None
            each = each.parent
        above = nearest[each]
        for link in reversed(chain):
            if link in objects:
                yield link, above
                above = link
            nearest[link] = above

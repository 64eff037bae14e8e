"""The nodes that one pose holds: the whole scene, or one rig."""

from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array, Ints, Mask, Matrices
from ...errors import UsageError
from ...space.transform import inverses
from ..fields import NONE
from .records import Record
from .tables import Tables, indices, members
from .views import Node


class Subtree:
    """A top node, all below it, and any other node that is skinned to an armature among those.

    Without a top node it holds the whole scene. A node's slot is its place in `nodes`.
    """

    def __init__(self, tables: Tables, top: Node | None = None) -> None:
        self.tables, self.top = tables, top
        records = tables["nodes"]
        inside = below(tables, top.index) if top else np.ones(len(records), bool)
        skinned = np.append(inside[tables["skins"]["armature"]], False)[indices(records["skin"])]
        self.nodes = np.flatnonzero(inside | skinned)
        self._inside: Mask = inside[self.nodes]
        self.bindings: dict[Record, Any] = {}
        """The clips that have played on it, each with its `retarget.Binding`."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Subtree) and (other.tables, other.top) == (self.tables, self.top)

    def __hash__(self) -> int:
        return hash((self.tables, self.top))

    @property
    def records(self) -> Array:
        """The records of the nodes. They are not kept, as they would keep the file mapped."""
        return self.tables["nodes"][self.nodes] if self.top else self.tables["nodes"]

    def slots(self, nodes: Ints) -> Ints:
        """Returns the slots of node indices, with -1 for the nodes that it does not hold."""
        places = np.searchsorted(self.nodes, nodes)
        return np.where(np.append(self.nodes, -2)[places] == nodes, places, -1)

    def slot(self, node: Node) -> int:
        """Returns the slot of a node that it holds."""
        if node.tables is not self.tables:
            raise UsageError(f"The node {node.name} belongs to another scene.")
        if not self.top:
            return node.index
        if (slot := int(self.slots(np.array(node.index)))) < 0:
            raise UsageError(f"The node {node.name} is not in the rig {self.top.name}.")
        return slot

    @cached_property
    def parents(self) -> Ints:
        """The slot of each node's parent, or -1 for the top and for nodes that are not below it."""
        parents = self.slots(indices(self.records["parent"]))
        return np.where(self._inside & (parents >= 0) & self._inside[parents], parents, -1)

    @cached_property
    def weights(self) -> tuple[Ints, Ints]:
        """For each of a pose's morph weights, its node's slot and its place in the file."""
        return members(self.records["weights"])

    def first_weights(self, slots: Ints) -> Ints:
        """Returns where the morph weights of these slots start in a pose."""
        return np.searchsorted(self.weights[0], slots)

    def outside_world(self, nodes: Ints, placement: Matrices | None) -> Matrices:
        """Returns stored world matrices (n, 4, 4), moved along with a placement. -1 is no node."""
        stored = np.tile(np.identity(4), (len(nodes), 1, 1))
        stored[nodes >= 0] = self.tables["nodes"]["world"][nodes[nodes >= 0]]
        if placement is None:
            return stored
        parent = self.top.parent if self.top else None
        moved = stored @ inverses(parent.world[None]) @ placement if parent else stored @ placement
        moved[nodes == (parent.index if parent else -1)] = placement
        return moved


def below(tables: Tables, top: int) -> Mask:
    """Marks a node and all below it. Each pass doubles how far up it looks."""
    above = tables["nodes"]["parent"].copy()
    inside: Mask = np.arange(len(above)) == top
    while (going := above != NONE).any():
        inside[going] |= inside[above[going]]
        above[going] = above[above[going]]
    return inside

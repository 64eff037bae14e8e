"""One character or door, posed alone, and the masks that confine a layer to some of its nodes."""

import numpy as np

from ...arrays import Floats, Ints
from ...errors import Error, not_found
from .clips import Clip
from .hierarchy import Hierarchy
from .pose import Pose, clip_pose, find_clip, subtree_at_rest
from .records import views
from .retarget import bind_to_subtree
from .subtree import Subtree, below
from .views import Node


class Rig:
    """The nodes that are posed together. Its poses and masks have one row for each of them."""

    def __init__(self, subtree: Subtree, hierarchy: Hierarchy) -> None:
        self._subtree, self._hierarchy = subtree, hierarchy

    @property
    def nodes(self) -> list[Node]:
        """The rig's nodes, in the order of their slots."""
        return views(self._subtree.tables, "nodes", self._subtree.nodes.tolist())

    def node(self, path: str | Node) -> Node:
        """Finds a node by name or path, as the scene does, but only within the rig."""
        if isinstance(path, Node):
            return path
        index = self._hierarchy.find(path, self._subtree.nodes.tolist())
        return Node(self._subtree.tables, index)

    def slot(self, node: str | Node) -> int:
        """Returns the node's row in the arrays of a pose."""
        return self._subtree.slot(self.node(node))

    def pose(self, clip: str | Clip | None = None, time: float = 0.0) -> Pose:
        """Samples a clip of this file or another. Without a clip it gives the rest pose."""
        if clip is None:
            return subtree_at_rest(self._subtree)
        return clip_pose(self._subtree, clip, time)

    def subtree_mask(self, top: str | Node) -> Floats:
        """Returns 1 for a node and all below it, and 0 for the others."""
        inside = below(self._subtree.tables, self.node(top).index)
        return inside[self._subtree.nodes].astype(float)

    def collection_mask(self, name: str) -> Floats:
        """Returns 1 for the bones of the bone collections of this name, and 0 for the others."""
        tables = self._subtree.tables
        records = tables["bone_collections"]
        records = records[self._subtree.slots(records["armature"]) >= 0]
        if name not in (names := tables.texts(records["name"])):
            raise Error(not_found("bone collection", name, names))
        spans = records["bones"][np.array(names) == name]
        return self._mask(np.concatenate([tables.span("bone_members", span) for span in spans]))

    def clip_mask(self, clip: str | Clip) -> Floats:
        """Returns 1 for the nodes that a clip has tracks for, and 0 for the others."""
        binding = bind_to_subtree(self._subtree, find_clip(self._subtree.tables, clip))
        return self._mask(binding.tracks["node"])

    def _mask(self, nodes: Ints) -> Floats:
        return np.isin(self._subtree.nodes, nodes).astype(float)

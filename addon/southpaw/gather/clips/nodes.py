"""The nodes that can change, by the data-block whose values they show."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import bpy

from ...paw import model
from ...paw.model.nodes import ancestors
from ..job import Job
from ..objects.placements import Placement, Role
from .dependencies import closure

REST = {
    "location": (0, 0, 0),
    "scale": (1, 1, 1),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
}
"""The channels of a bone or an object, with their values for a bone at rest."""

ChannelSet = dict[str, set[int]]
"""Array indices by data path."""


@dataclass(frozen=True)
class AnimatedNodes:
    """The file's nodes as they stand on the current frame, and what each stands for in Blender."""

    job: Job
    placements: Sequence[Placement]
    records: Sequence[model.Node]
    transforms: model.Transforms
    reset_channels: Mapping[bpy.types.ID, ChannelSet] = field(default_factory=dict)
    """For each rig that has actions, the channels that are at rest unless a clip keys them."""
    spare_actions: Container[bpy.types.Object] = ()
    """The objects that are given an action which nothing plays."""

    @cached_property
    def showing(self) -> dict[bpy.types.ID, list[int]]:
        """The nodes that show each data-block: an object's own and its bones', or its users'."""
        nodes: dict[bpy.types.ID, list[int]] = defaultdict(list)
        for node, (placement, record) in enumerate(zip(self.placements, self.records, strict=True)):
            owner = placement.object
            if placement.role in {Role.OBJECT, Role.BONE}:
                nodes[owner].append(node)
            if record.weights and owner.data.shape_keys and not owner.show_only_shape_key:
                nodes[owner.data.shape_keys].append(node)
            elif owner.data and (record.camera or record.light is not None):
                nodes[owner.data].append(node)
        return {block: own for block, own in nodes.items() if not self._is_fixed(block, own)}

    @cached_property
    def using(self) -> dict[bpy.types.ID | None, list[int]]:
        """The nodes of each object and its bones, also under the object's data."""
        nodes: dict[bpy.types.ID | None, list[int]] = defaultdict(list)
        for node, placement in enumerate(self.placements):
            if placement.role in {Role.OBJECT, Role.BONE}:
                nodes[placement.object].append(node)
                nodes[placement.object.data].append(node)
        return nodes

    def follows_its_parent(self, node: int) -> bool:
        """Tells whether the node's parent is Blender's own, with only a fixed matrix between."""
        placement = self.placements[node]
        owner, above = placement.object, None
        if placement.parent is not None and placement.parent != placement.frame:
            above = self.placements[placement.parent]
        if placement.segment is not None:
            return False
        if placement.bone:
            parent_bone = owner.data.bones[placement.bone].parent
            return (parent_bone.name if parent_bone else None) == (above.bone if above else None)
        if (parent := owner.parent) is None:
            return True
        if above and above.bone:
            return not above.object.data.bones[above.bone].use_relative_parent
        on_path = parent.type == "CURVE" and parent.data.use_path
        plain = owner.parent_type in {"OBJECT", "ARMATURE"} and not on_path
        return plain and above is not None and above.object == parent

    def ancestors(self, node: int) -> list[int]:
        """Returns the nodes above this one, nearest first."""
        return ancestors(self.records, node)

    def hidden_with(self, objects: Iterable[bpy.types.Object]) -> list[int]:
        """Returns the nodes that vanish when the objects are disabled in renders, parents first."""
        own_nodes = (node for owner in objects for node in self._hidden_by[owner])
        return sorted(closure(own_nodes, self._hidden_by.__getitem__))

    @cached_property
    def _hidden_by(self) -> dict[bpy.types.Object | int | None, list[int]]:
        """The nodes of each object, and the nodes in the space of each node."""
        nodes: dict[bpy.types.Object | int | None, list[int]] = defaultdict(list)
        for node, placement in enumerate(self.placements):
            nodes[placement.object].append(node)
            nodes[placement.frame].append(node)
        return nodes

    def _is_fixed(self, block: bpy.types.ID, nodes: list[int]) -> bool:
        """Tells whether this is an object whose local matrix never changes."""
        if not isinstance(block, bpy.types.Object):
            return False
        if block.animation_data or block.constraints or block.pose or block.rigid_body:
            return False
        return block not in self.spare_actions and all(map(self.follows_its_parent, nodes))

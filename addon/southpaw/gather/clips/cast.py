"""The nodes that can change, by the data-block whose values they show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import bpy

from ...paw import model
from ..job import Job
from ..objects.hierarchy import Placement, Role
from .dependencies import closure
from .plans import Cue

REST = {
    "location": (0, 0, 0),
    "scale": (1, 1, 1),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
}
"""The channels of a bone or an object, with their values for a bone at rest."""

Indices = dict[str, set[int]]
"""Channels, as the indices of each path."""


@dataclass(frozen=True)
class Cast:
    job: Job
    placements: Sequence[Placement]
    nodes: Sequence[model.Node]
    transforms: model.Transforms
    rested: dict[bpy.types.ID, Indices] = field(default_factory=dict)
    """For each rig that has actions, the channels that are at rest unless a clip keys them."""

    @cached_property
    def shown_by(self) -> dict[bpy.types.ID, list[int]]:
        """An object has its own and its bones' nodes. Data has those of its users."""
        found = defaultdict(list)
        for index, (each, node) in enumerate(zip(self.placements, self.nodes, strict=True)):
            if each.role in {Role.OBJECT, Role.BONE}:
                found[each.object].append(index)
            if node.weights and not each.object.show_only_shape_key:
                found[each.object.data.shape_keys].append(index)
            elif node.camera or node.light is not None:
                found[each.object.data].append(index)
        return {block: nodes for block, nodes in found.items() if not self._is_fixed(block, nodes)}

    def follows_its_parent(self, node: int) -> bool:
        """Whether the node's parent is Blender's own, with nothing but a fixed matrix between."""
        each = self.placements[node]
        above = None if each.parent in {None, each.frame} else self.placements[each.parent or 0]
        if each.bone:
            parent = each.object.data.bones[each.bone].parent
            return (parent.name if parent else None) == (above.bone if above else None)
        if (parent := each.object.parent) is None:
            return True
        if above and above.bone:
            return not above.object.data.bones[above.bone].use_relative_parent
        on_path = parent.type == "CURVE" and parent.data.use_path
        plain = each.object.parent_type in {"OBJECT", "ARMATURE"} and not on_path
        return plain and above is not None and above.object == parent

    def hidden_with(self, objects: Iterable[bpy.types.Object]) -> list[int]:
        """The nodes that vanish when these objects are disabled in renders, parents first."""
        start = (node for each in objects for node in self._hidden_by[each])
        return sorted(closure(start, self._hidden_by.__getitem__))

    def rest_channels(self, cues: Iterable[Cue]) -> None:
        """Notes the bone channels that these key."""
        for cue in cues:
            if getattr(cue.owner, "pose", None):
                rested = self.rested.setdefault(cue.owner, {})
                for path, curves in cue.curves.paths.items():
                    rested.setdefault(path, set()).update(curves)

    @cached_property
    def _hidden_by(self) -> dict[bpy.types.Object | int | None, list[int]]:
        """The nodes of each object, and those in the frame of each node."""
        found = defaultdict(list)
        for index, each in enumerate(self.placements):
            found[each.object].append(index)
            found[each.frame].append(index)
        return found

    def _is_fixed(self, block: bpy.types.ID, nodes: list[int]) -> bool:
        """Such an object's local matrix never changes, however its parent moves."""
        if not isinstance(block, bpy.types.Object):
            return False
        if block.animation_data or block.constraints or block.pose or block.rigid_body:
            return False
        return all(map(self.follows_its_parent, nodes))

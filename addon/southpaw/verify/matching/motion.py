"""Narrows a comparison to what moves, so that a clip takes no longer in a larger scene."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from copy import copy
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Mask
from ...paw.read.pose import Pose
from ...paw.read.tables import indices
from ..comparison import Comparison
from ..reference.drawn import read_drawn, read_plain_objects
from ..reference.space import ROUNDING

_Object = bpy.types.Object
_PLAIN_TYPES = ("MESH", "ARMATURE", "EMPTY", "CAMERA", "LIGHT")


class Motion:
    """Knows which objects must be compared together, such as an instancer and its members."""

    def __init__(self, stored: Comparison) -> None:
        self._stored, file = stored, stored.file
        self._parents = indices(file.tables["nodes"]["parent"])
        self._nodes = defaultdict[_Object | None, list[int]](list)
        self._users = defaultdict[bpy.types.ID | None, list[_Object]](list)
        for index, source in enumerate(stored.objects):
            self._nodes[source].append(index)
        for source in filter(None, self._nodes):
            self._users[source.data].append(source)
        self._groups: dict[_Object, set[_Object]] = {}
        self._instancing: set[_Object] = set()
        for drawn in stored.drawn:
            if drawn.owner != drawn.source or not drawn.direct:
                self._join(drawn.source, drawn.owner)
                self._instancing |= {drawn.source, drawn.owner}
        skins = indices(file.tables["nodes"]["skin"])
        self._skinned = np.flatnonzero(skins >= 0)
        self._armatures = file.tables["skins"]["armature"][skins[self._skinned]]
        rest = file.rest_pose()
        rounding = ROUNDING * np.abs(stored.pose.world).max(axis=(1, 2), keepdims=True)
        self._posed = ~(np.abs(rest.world - stored.pose.world) <= rounding).all(axis=(1, 2))

    def _join(self, first: _Object, second: _Object) -> None:
        groups = (self._groups.setdefault(member, {member}) for member in (first, second))
        smaller, larger = sorted(groups, key=len)
        if smaller is not larger:
            larger |= smaller
            self._groups |= dict.fromkeys(smaller, larger)

    def moved_with(self, nodes: Sequence[int]) -> Mask:
        """Marks all that a clip with tracks for these nodes can take away from the stored pose."""
        moved, above = self._posed.copy(), self._parents.copy()
        moved[nodes] = True
        while (going := above >= 0).any():
            moved[going] |= moved[above[going]]
            above[going] = above[above[going]]
        rigs = {self._stored.objects[index] for index in np.flatnonzero(moved).tolist()}
        moved[self._skinned] |= np.array(
            [self._stored.objects[n] in rigs for n in self._armatures], bool
        )
        return moved

    def objects(self, nodes: Mask, blocks: Iterable[bpy.types.ID]) -> set[_Object]:
        """Finds the objects of these nodes and data-blocks, and those that go with them."""
        moving = {self._stored.objects[index] for index in np.flatnonzero(nodes).tolist()}
        for block in blocks:
            moving.update([block] if isinstance(block, _Object) else self._users.get(block, ()))
        found: set[_Object] = set()
        for source in filter(None, moving):
            if source not in found:
                found |= self._groups.get(source, {source})
        return found

    def narrowed(self, comparison: Comparison, objects: Set[_Object]) -> Comparison:
        """Reads what these objects draw in Blender, and hides all others in the file's pose."""
        depsgraph = comparison.depsgraph
        is_plain = self._instancing.isdisjoint(objects) and all(
            source.type in _PLAIN_TYPES and not source.evaluated_get(depsgraph).is_instancer
            for source in objects
        )
        drawn = (read_plain_objects if is_plain else read_drawn)(
            depsgraph, comparison.scope, objects
        )
        shown = np.zeros(len(self._parents), bool)
        shown[[index for source in objects for index in self._nodes.get(source, ())]] = True
        return replace(comparison, drawn=drawn, pose=_showing(comparison.pose, shown))


def _showing(pose: Pose, nodes: Mask) -> Pose:
    """Hides the other nodes in a copy, which keeps the matrices that the pose has worked out."""
    narrowed = copy(pose)
    vars(narrowed)["hidden"] = pose.hidden | ~nodes
    return narrowed

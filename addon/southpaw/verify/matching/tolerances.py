"""How far a clip may stray from Blender, which goes by the size of what it moves."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np

from ...arrays import Floats, Mask
from ...paw.enums import NodeFlag
from ...paw.read.pose import Pose
from ...paw.read.tables import indices
from ..comparison import Comparison
from ..reference.space import moved

HUMAN = 1.8
"""The size in metres at which a clip's tolerance is stated."""
MEASURED_TOLERANCE = 5e-4
"""The share of its size by which a mesh that modifiers move may be off without a warning."""
_LEAST_SLACK = 1e-6
"""Metres. An object that is scaled to nothing has no size to take a share of."""
_WITH_SURFACES = ("MESH", "CURVE", "FONT", "SURFACE", "META")
_CORNERS = np.array(list(product([False, True], repeat=3)))


class Tolerances:
    """A node's size is the longest side of the box around its root and all that hangs on that."""

    def __init__(self, stored: Comparison) -> None:
        """The dependency graph of `stored` must still be valid."""
        file = stored.file
        nodes, self._share = file.tables["nodes"], stored.options.clip_error / HUMAN
        self._names = np.array(file.tables.texts(nodes["name"]), object)
        parents = indices(nodes["parent"])
        self._roots = np.where(parents < 0, np.arange(len(nodes)), parents)
        while (self._roots != self._roots[self._roots]).any():
            self._roots = self._roots[self._roots]
        boxes = np.concatenate([file.tables["meshes"]["bounds"], np.zeros((1, 2, 3))])
        boxes = boxes[indices(nodes["mesh"])]
        is_leaf = ~np.isin(np.arange(len(nodes)), parents) & ~boxes.any(axis=(1, 2))
        # An empty counts as 2 m, for whatever an engine hangs on it.
        boxes[is_leaf & (nodes["flags"] & NodeFlag.BONE.value == 0)] = [[-1], [1]]
        for node, source in () if stored.options.meshes else stored.object_nodes:
            if source.type in _WITH_SURFACES:  # The file lacks the mesh that its clips are for.
                corners = np.array(source.evaluated_get(stored.depsgraph).bound_box)
                _grow(boxes[node.index], stored.scope.space.vectors(corners))
        for scatter in file.scatters:
            own = scatter.mesh.bounds if scatter.mesh else np.zeros((2, 3))
            sample = scatter.instances[:: len(scatter.instances) // 10_000 + 1]
            _grow(boxes[scatter.node.index], moved(_corners(own), sample).reshape(-1, 3))
        boxes[:, 0], boxes[:, 1] = boxes[:, 0].clip(max=0), boxes[:, 1].clip(min=0)
        self._corners = _corners(boxes)

    def slack(self, poses: Iterable[Pose], moving: Mask) -> dict[str, float]:
        """Gives metres for the name of each node near a moving one, by its size in these poses."""
        chosen = np.flatnonzero(np.isin(self._roots, self._roots[moving]))
        roots, sizes = self._roots[chosen], np.zeros(len(self._roots))
        for pose in poses:
            points = moved(self._corners[chosen], pose.world[chosen])
            low, high = np.full((len(sizes), 3), np.inf), np.full((len(sizes), 3), -np.inf)
            np.minimum.at(low, roots, points.min(axis=1))
            np.maximum.at(high, roots, points.max(axis=1))
            sizes[roots] = np.fmax(sizes[roots], (high[roots] - low[roots]).max(axis=1))
        slack = defaultdict[str, float](float)
        for name, size in zip(self._names[chosen], sizes[roots].tolist(), strict=True):
            slack[name] = max(slack[name], self._share * size, _LEAST_SLACK)
        return slack


def _grow(box: Floats, points: Floats) -> None:
    """Has a box (2, 3) hold these points too."""
    box[:] = np.minimum(box[0], points.min(axis=0)), np.maximum(box[1], points.max(axis=0))


def _corners(boxes: Floats) -> Floats:
    """Returns the corners (..., 8, 3) of boxes (..., 2, 3)."""
    return np.where(_CORNERS, boxes[..., 1:, :], boxes[..., :1, :])

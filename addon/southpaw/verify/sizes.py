"""How far a clip may stray from Blender, which goes by the size of what it moves."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np

from ..paw.read.pose import Pose
from ..paw.read.scene import Scene
from .reference.space import moved

_TOLERANCE = 1e-4 / 1.8
"""Of the size: 0.1 mm on a human."""

_CORNERS = np.array(list(product([False, True], repeat=3)))


class Sizes:
    """A node's size is the longest side of the box around its root and all that hangs on that."""

    def __init__(self, file: Scene) -> None:
        self._names = [node.name for node in file.nodes]
        self._roots = np.arange(len(file.nodes))
        boxes = np.zeros((len(file.nodes), 2, 3))
        parents = set(file.tables["nodes"]["parent"].tolist())
        for node in file.nodes:
            if node.parent:
                self._roots[node.index] = self._roots[node.parent.index]
            if node.mesh:
                boxes[node.index] = node.mesh.bounds
            elif not node.bone and node.index not in parents:
                boxes[node.index] = [[-1], [1]]  # Metres, for whatever an engine hangs on it.
        for scatter in file.scatters:
            box, own = (
                boxes[scatter.node.index],
                scatter.mesh.bounds if scatter.mesh else np.zeros((2, 3)),
            )
            points = moved(np.where(_CORNERS, own[1], own[0]), scatter.instances).reshape(-1, 3)
            box[:] = np.minimum(box[0], points.min(axis=0)), np.maximum(box[1], points.max(axis=0))
        boxes[:, 0], boxes[:, 1] = boxes[:, 0].clip(max=0), boxes[:, 1].clip(min=0)
        self._corners = np.where(_CORNERS, boxes[:, 1:], boxes[:, :1])

    def slack(self, poses: Iterable[Pose]) -> dict[str, float]:
        """Metres for each node's name, from its greatest size in any of these poses."""
        sizes = np.zeros(len(self._roots))
        for pose in poses:
            points = moved(self._corners, pose.world)
            low, high = np.full((len(sizes), 3), np.inf), np.full((len(sizes), 3), -np.inf)
            np.minimum.at(low, self._roots, points.min(axis=1))
            np.maximum.at(high, self._roots, points.max(axis=1))
            sizes = np.fmax(sizes, (high - low).max(axis=1))
        slack = defaultdict[str, float](float)
        for name, size in zip(self._names, sizes[self._roots].tolist(), strict=True):
            slack[name] = max(slack[name], _TOLERANCE * size)
        return slack

"""Finds where each material is shown: on which faces, and at which places in the world."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...arrays import Matrices
from ...snapshot.scene import Snapshot
from ..job import Job
from ..objects.hierarchy import Placement
from .object_inputs import Instance
from .readings import Reading
from .submeshes import Submesh


@dataclass(frozen=True, eq=False)
class Use:
    """One submesh of a node or scatter, with its material."""

    submesh: Submesh
    reading: Reading
    owner: bpy.types.Object
    """The original object of the node."""
    matrices: Matrices
    """The world matrices (instances, 4, 4), as Blender has them."""
    scatters: bool


class Places:
    """Gives the nodes of a snapshot back their places in Blender's world."""

    def __init__(self, job: Job, snapshot: Snapshot, placements: Sequence[Placement]) -> None:
        self._job, self._world, self._placements = job, snapshot.transforms.world, placements
        self._to_file = np.identity(4)
        self._to_file[:3, :3] = job.basis.points(np.identity(3))
        self._from_file = np.linalg.inv(self._to_file)
        self._from_file[3, :3] = placements[0].offset  # The file's origin is its collection's.

    def matrices(self, node: int, instances: Matrices | None = None) -> Matrices:
        """Returns (n, 4, 4) for a node, or for the instances of one of its scatters."""
        world = self._world[node][None] if instances is None else instances @ self._world[node]
        return (self._to_file @ world @ self._from_file).swapaxes(1, 2)

    def instance(self, node: int) -> Instance:
        placement, depsgraph = self._placements[node], self._job.depsgraph
        owner = placement.object.evaluated_get(depsgraph)
        if placement.frame is None:
            return Instance(owner)
        [matrix], instancer = self.matrices(node), self._placements[placement.frame].object
        _, random = min(
            self._random_ids[placement.object],
            key=lambda listed: abs(listed[0] - matrix).sum(),
            default=(None, None),
        )
        return Instance(owner, matrix, random, instancer.evaluated_get(depsgraph))

    @cached_property
    def _random_ids(self) -> dict[bpy.types.Object, list[tuple[Matrices, int]]]:
        """The matrix and random number of every repetition of each object."""
        found = defaultdict(list)
        for listed in self._job.depsgraph.object_instances:
            if listed.is_instance and listed.parent.instance_type == "COLLECTION":
                found[listed.object.original].append(
                    (np.array(listed.matrix_world), listed.random_id)
                )
        return found

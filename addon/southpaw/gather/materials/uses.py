"""Finds where each material is shown: on which faces, and at which places in the world."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...arrays import Matrices
from ...paw.model import Node, Scatter
from ...snapshot.meshes import CornerMesh
from ...snapshot.scene import Snapshot
from ..borrow.changes import Changes
from ..borrow.private import private_job
from ..borrow.settings import show_everything
from ..job import Job
from ..objects.placements import Placement
from .object_inputs import Instance, ObjectInput
from .readings import Reading
from .submeshes import Submesh

Variant = Callable[[bpy.types.Material, Instance], Reading]
"""Reads a material as it is on one object."""

Repetitions = dict[tuple[object, object], list[tuple[Matrices, int | None]]]

_SAMPLED_INSTANCES = 1024
"""So many of a scatter's instances show how large they get, and whether they differ."""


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


class SceneUses:
    """Lists the uses of each node and scatter of a snapshot, whose materials index `readings`."""

    def __init__(
        self,
        job: Job,
        snapshot: Snapshot,
        placements: Sequence[Placement],
        readings: Sequence[Reading],
        variant: Variant,
    ) -> None:
        self._job, self._world, self._placements = job, snapshot.transforms.world, placements
        self._readings, self._variant = readings, variant
        self._to_file = np.identity(4)
        self._to_file[:3, :3] = job.basis.points(np.identity(3))
        self._from_file = np.linalg.inv(self._to_file)
        self._from_file[3, :3] = placements[0].offset  # The file's origin is its collection's.
        self.submeshes = list(map(_submeshes, snapshot.meshes))
        self.of_nodes = [self._of_node(index, node) for index, node in enumerate(snapshot.nodes)]
        self.of_scatters = list(map(self._of_scatter, snapshot.scatters))
        self.all = [use for uses in (*self.of_nodes, *self.of_scatters) for use in uses]

    def _of_node(self, index: int, node: Node) -> list[Use]:
        if node.mesh is None:
            return []
        uses, matrices = [], self._in_blender(self._world[index][None])
        for submesh, material in zip(self.submeshes[node.mesh], node.materials, strict=True):
            reading = self._readings[material]
            if reading.object_values and isinstance(reading.source, bpy.types.Material):
                reading = self._variant(reading.source, self._instance(index, matrices[0], reading))
            uses.append(Use(submesh, reading, self._placements[index].object, matrices, False))
        return uses

    def _of_scatter(self, scatter: Scatter) -> list[Use]:
        if scatter.mesh is None:
            return []
        sampled = scatter.instances[:: len(scatter.instances) // _SAMPLED_INSTANCES + 1]
        matrices = self._in_blender(sampled @ self._world[scatter.node])
        owner = self._placements[scatter.node].object
        return [
            Use(submesh, self._readings[material], owner, matrices, True)
            for submesh, material in zip(
                self.submeshes[scatter.mesh], scatter.materials, strict=True
            )
        ]

    def _in_blender(self, matrices: Matrices) -> Matrices:
        return (self._to_file @ matrices @ self._from_file).swapaxes(1, 2)

    def _instance(self, node: int, matrix: Matrices, reading: Reading) -> Instance:
        chain = [self._placements[node]]
        while (frame := chain[-1].frame) is not None:
            chain.append(self._placements[frame])
        owner, *instancers = (place.object.evaluated_get(self._job.depsgraph) for place in chain)
        if not instancers:
            return Instance(owner)
        random = None
        if ObjectInput("Random") in reading.object_values:
            listed = self._repetitions.get((chain[0].object, chain[-1].object), [(matrix, None)])
            _, random = min(listed, key=lambda found: abs(found[0] - matrix).sum())
        return Instance(owner, matrix, random, instancers)

    @cached_property
    def _repetitions(self) -> Repetitions:
        """The matrices and random numbers of each object, under each instancer of the scene."""
        top = (place.object for place in self._placements if place.frame is None)
        instancers = dict.fromkeys(owner for owner in top if owner.instance_collection)
        found: Repetitions = defaultdict(list)
        with Changes() as changes:
            show_everything(changes)
            for listed in private_job(changes, self._job, instancers).depsgraph.object_instances:
                if listed.is_instance:
                    key = listed.object.original, listed.parent.original
                    found[key].append((np.array(listed.matrix_world), listed.random_id))
        return found


def _submeshes(mesh: CornerMesh) -> list[Submesh]:
    count = 1 if mesh.triangle_slots is None else int(mesh.triangle_slots.max()) + 1
    return [Submesh(mesh, number) for number in range(count)]

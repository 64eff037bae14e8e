"""Finds where each material is shown: on which faces, and at which places in the world."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Matrices
from ...paw.model import Node, Scatter
from ...snapshot.meshes import CornerMesh
from ...snapshot.scene import Snapshot
from ..job import Job
from ..objects.placements import Placement
from .instances import Instance, InstanceReader
from .object_inputs import ObjectValues
from .readings import Reading
from .submeshes import Submesh
from .tree import Source

Variant = Callable[[Source, bpy.types.Object, ObjectValues], int]
"""Reads a material with the values that it takes from an object, and returns its index."""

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
        self._world, self._placements = snapshot.transforms.world, placements
        self._readings, self._variant = readings, variant
        self._to_file = np.identity(4)
        self._to_file[:3, :3] = job.basis.points(np.identity(3))
        self._from_file = np.linalg.inv(self._to_file)
        self._from_file[3, :3] = placements[0].offset  # The file's origin is its collection's.
        tops = [
            place.object
            for place in placements
            if place.object.instance_collection and place.frame is None
        ]
        tops += (
            self._outermost(lone.node) for lone in snapshot.scatters if len(lone.instances) == 1
        )
        self._instances = InstanceReader(job, dict.fromkeys(tops))
        self.submeshes = list(map(_submeshes, snapshot.meshes))
        self.of_nodes = [self._of_node(index, node) for index, node in enumerate(snapshot.nodes)]
        self.of_scatters = list(map(self._of_scatter, snapshot.scatters))
        self.all = [use for uses in (*self.of_nodes, *self.of_scatters) for use in uses]

    def _of_node(self, index: int, node: Node) -> list[Use]:
        if node.mesh is None:
            return []
        placement, matrices = self._placements[index], self._in_blender(self._world[index][None])
        instance = None
        if placement.frame is not None:
            instance = Instance(placement.object.name, matrices[0], self._outermost(index))
        return [
            Use(submesh, self._reading(material, instance), placement.object, matrices, False)
            for submesh, material in zip(self.submeshes[node.mesh], node.materials, strict=True)
        ]

    def _of_scatter(self, scatter: Scatter) -> list[Use]:
        """All instances get the materials of the first."""
        if scatter.mesh is None:
            return []
        owner, world = self._placements[scatter.node].object, self._world[scatter.node]
        sampled = scatter.instances[:: len(scatter.instances) // _SAMPLED_INSTANCES + 1]
        matrices, submeshes = self._in_blender(sampled @ world), self.submeshes[scatter.mesh]
        name = submeshes[0].mesh.owner
        first = Instance(name, matrices[0], self._outermost(scatter.node), owner)
        return [
            Use(submesh, self._reading(material, first), owner, matrices, True)
            for submesh, material in zip(submeshes, scatter.materials, strict=True)
        ]

    def _in_blender(self, matrices: Matrices) -> Matrices:
        return (self._to_file @ matrices @ self._from_file).swapaxes(1, 2)

    def _outermost(self, node: int) -> bpy.types.Object:
        """Returns the instancer of the scene itself that a node lies in, or else its own object."""
        while (frame := self._placements[node].frame) is not None:
            node = frame
        return self._placements[node].object

    def _reading(self, material: int, instance: Instance | None) -> Reading:
        reading = self._readings[material]
        if not (instance and reading.source and reading.object_values):
            return reading
        values = self._instances.values(instance, reading)
        return self._readings[self._variant(reading.source, instance.instancer, values)]


def _submeshes(mesh: CornerMesh) -> list[Submesh]:
    count = 1 if mesh.triangle_slots is None else int(mesh.triangle_slots.max()) + 1
    return [Submesh(mesh, number) for number in range(count)]

"""Counts instances without expanding them, as nesting can multiply a few thousand into billions."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from ...errors import Error
from ...paw.schema import MAX_RECORDS
from ..buffers import read
from ..job import Job
from ..links import repeats_children
from ..rna import original
from ..versions import HAS_GEOMETRY_SETS, geometry_set
from .instance_probes import estimated_counts, modifier_nodes
from .scope import instanced_collection


def refuse_too_many(job: Job, owners: Sequence[bpy.types.Object]) -> None:
    """Raises an error if these objects scatter more than a file can hold."""
    counter = _Counter(job.depsgraph, {} if HAS_GEOMETRY_SETS else _estimates(job, owners))
    total = 0.0
    for owner in owners:
        if (total := total + counter.scattered_by(owner)) > MAX_RECORDS:
            raise Error(
                f"{owner.name} brings the scene to {total:,.0f} instances, and a file holds at "
                f"most {MAX_RECORDS:,}."
            )


def _estimates(job: Job, owners: Sequence[bpy.types.Object]) -> dict[bpy.types.Object, float]:
    """Estimates what nodes scatter, if the file has enough that do for instances to multiply."""
    kind = "INSTANCE_ON_POINTS"
    scattering = [
        owner for owner in owners if any(node.type == kind for node in modifier_nodes(owner))
    ]
    uses = (tree.users for tree in bpy.data.node_groups for node in tree.nodes if node.type == kind)
    if not scattering or sum(uses) < 2:
        return {}
    return dict(zip(scattering, estimated_counts(job, scattering), strict=True))


class _Counter:
    """Counts each object once. `estimates` stand in for the nodes that Blender cannot be asked."""

    def __init__(
        self, depsgraph: bpy.types.Depsgraph, estimates: Mapping[bpy.types.Object, float]
    ) -> None:
        self._depsgraph, self._estimates = depsgraph, estimates
        self._counts: dict[bpy.types.Object, float] = {}

    def scattered_by(self, owner: bpy.types.Object) -> float:
        """Returns how many objects and meshes an original object's instances draw."""
        if owner not in self._counts:
            self._counts[owner] = 0  # Blender ends a circle of instancers too.
            self._counts[owner] = self._count(owner, owner.evaluated_get(self._depsgraph))
        return self._counts[owner]

    def _count(self, owner: bpy.types.Object, evaluated: bpy.types.Object) -> float:
        count = self._estimates.get(owner, 0.0)
        if collection := instanced_collection(owner):
            count += self._drawn(collection)
        elif repeats_children(owner) and isinstance(mesh := evaluated.data, bpy.types.Mesh):
            places = mesh.vertices if owner.instance_type == "VERTS" else mesh.polygons
            count += len(places) * sum(map(self._drawn, owner.children))
        for system in owner.particle_systems:
            count += self._particles(system.settings)
        has_nodes = any(modifier.type == "NODES" for modifier in owner.modifiers)
        if has_nodes and (geometry := geometry_set(evaluated)) is not None:
            count += self._instanced(geometry)
        return count

    def _particles(self, settings: bpy.types.ParticleSettings) -> float:
        count = settings.count * (settings.child_type == "NONE" or settings.rendered_child_count)
        if settings.render_type == "OBJECT":
            return count * self._drawn(settings.instance_object)
        if settings.render_type != "COLLECTION" or not (kit := settings.instance_collection):
            return 0
        choices = 1 if settings.use_whole_collection else max(len(kit.all_objects), 1)
        return count * self._drawn(kit) / choices

    def _instanced(self, geometry: Any) -> float:
        if (cloud := geometry.instances_pointcloud()) is None or not len(cloud.points):
            return 0
        uses = np.bincount(read(cloud.attributes[".reference_index"].data, "value", np.int32))
        references = zip(uses.tolist(), geometry.instance_references(), strict=False)
        return float(
            sum(count * self._drawn(reference) for count, reference in references if count)
        )

    def _drawn(self, source: Any) -> float:
        """Returns how much one instance of an object, a collection or a geometry set draws."""
        if source is None:
            return 0
        if isinstance(source, bpy.types.Collection):
            return sum(map(self._drawn, source.all_objects))
        if isinstance(source, bpy.types.Object):
            return (source.type != "EMPTY") + self.scattered_by(original(source))
        return any((source.mesh, source.curves, source.pointcloud)) + self._instanced(source)

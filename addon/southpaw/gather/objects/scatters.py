"""The instances that Geometry Nodes, particles, vertices and faces make."""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...report import Code
from ...space.transform import inverses, is_flat
from ..borrow.changes import Changes
from ..borrow.private import private_job
from ..borrow.replay import is_emitted, needs_replay, replayed
from ..borrow.settings import hide_as_rendered, show_everything, show_rendered_particles
from ..buffers import stack_matrices
from ..job import Job
from ..level.curves import Outline, read_data
from ..level.outlines import placed
from ..meshes.library import MeshLibrary
from .hierarchy import repeats_children
from .instance_arrays import InstanceArrays, NeedsListing
from .instance_attributes import outer_attributes
from .instance_counts import refuse_too_many
from .instance_list import is_own_mesh, read_listed
from .instance_probes import realized_curves
from .instance_sources import MESHED_TYPES, Batch, Source, SourceReader
from .lights import Lights
from .losses import warn_of_missing_bakes
from .scope import Scope

__all__ = ["MESHED_TYPES", "ScatterReader", "Scattered", "is_own_mesh", "may_scatter"]

_SCATTERING = {"NODES", "PARTICLE_SYSTEM"}


@dataclass(frozen=True)
class Scattered:
    """All that one object scatters, relative to that object."""

    batches: dict[Source, Batch]
    """These are in the file's space."""
    outlines: list[Outline]
    """Each copy of a curve or point cloud is written out. These are in Blender's space."""
    in_world: bool = False
    """The object's matrix has no inverse, so all is relative to the world instead."""


def may_scatter(owner: bpy.types.Object) -> bool:
    """Returns whether the object can have instances other than those of a collection."""
    modifiers = owner.modifiers
    return repeats_children(owner) or any(modifier.type in _SCATTERING for modifier in modifiers)


class ScatterReader:
    def __init__(self, job: Job, scope: Scope, meshes: MeshLibrary, lights: Lights) -> None:
        self._job, self._scope, self._meshes = job, scope, meshes
        self._sources = SourceReader(job, meshes, lights)

    def read(
        self, objects: Collection[bpy.types.Object], hidden: Container[bpy.types.Object]
    ) -> dict[bpy.types.Object, Scattered]:
        """Returns the instances of the export's `objects`, of which the viewport skips `hidden`."""
        job, found, alike = self._job, {}, defaultdict(list)
        owners = [owner for owner in objects if may_scatter(owner)]
        refuse_too_many(job, owners)
        for owner in owners:
            try:
                arrays = InstanceArrays(job, self._sources, owner.evaluated_get(job.depsgraph))
                found[owner] = self._converted(owner, arrays.read())
            except NeedsListing:
                # With a repeater's children brought into the scene, others would repeat them.
                replays = needs_replay(job, owner, owner in hidden)
                alike[replays, owner.hide_render, repeats_children(owner)].append(owner)
        for (replays, *_), listed in alike.items():
            found |= self._read_listed(listed, objects, replays)
        for owner in filter(self._sources.with_hidden_curves.__contains__, owners):
            found[owner] = self._with_realized_curves(owner, found[owner])
        self._meshes.forget_addresses()
        kept = (owner for owner in owners if owner in found)
        return {
            owner: found[owner] for owner in kept if found[owner].batches or found[owner].outlines
        }

    def _read_listed(
        self, owners: list[bpy.types.Object], objects: Container[bpy.types.Object], replays: bool
    ) -> dict[bpy.types.Object, Scattered]:
        """Reads from a dependency graph that lists these objects' instances as a render would."""
        job, found = self._job, {}
        attributes = {owner: outer_attributes(job, owner) for owner in owners}
        # A vertex or face instancer repeats only those of its descendants that are in the scene.
        repeaters = filter(repeats_children, owners)
        children = (child for owner in repeaters for child in owner.children_recursive)
        shown = dict.fromkeys([*owners, *(child for child in children if child in objects)])
        systems = (system for owner in owners for system in owner.particle_systems)
        with Changes() as changes:
            needs_private = [
                show_rendered_particles(changes),
                (show_everything if owners[0].hide_render else hide_as_rendered)(changes),
                # In a file that was just opened, emitted particles have not read their cache.
                any(is_emitted(system.settings) for system in systems),
                not all(owner.visible_get(view_layer=job.view_layer) for owner in shown),
            ]
            originals = {owner: owner for owner in owners}
            if replays:
                job, copies = replayed(changes, job, owners)
                originals = {copy: owner for owner, copy in copies.items()}
            elif any(needs_private):
                job = private_job(changes, job, shown | self._scope.repeated_in_scene())
            depsgraph = job.evaluate()
            self._meshes.forget_addresses()
            listing = {source: attributes[owner] for source, owner in originals.items()}
            listed = read_listed(depsgraph, self._sources, listing)
            for source, owner in originals.items():
                evaluated = source.evaluated_get(depsgraph)
                warn_of_missing_bakes(job.warnings, owner.name, evaluated)
                found[owner] = self._from_world(owner, evaluated, listed.get(source, {}))
        return found

    def _with_realized_curves(self, owner: bpy.types.Object, scattered: Scattered) -> Scattered:
        with Changes() as changes:
            curves = read_data(realized_curves(changes, self._job, owner), self._job.basis.unit)
        clouds = [outline for outline in scattered.outlines if not outline.splines]
        return replace(scattered, outlines=[*clouds, curves] if curves else clouds)

    def _from_world(
        self, owner: bpy.types.Object, evaluated: bpy.types.Object, batches: Mapping[Source, Batch]
    ) -> Scattered:
        world = stack_matrices([evaluated.matrix_world.transposed()])
        if is_flat(world)[0]:
            return replace(self._converted(owner, batches), in_world=True)
        relative = {
            source: replace(batch, matrices=(batch.matrices @ inverses(world)).astype(np.float32))
            for source, batch in batches.items()
        }
        return self._converted(owner, relative)

    def _converted(self, owner: bpy.types.Object, batches: Mapping[Source, Batch]) -> Scattered:
        converted, outlines = {}, []
        for source, batch in batches.items():
            if not np.isfinite(batch.matrices).all():
                text = "some instances' transforms are not numbers, so those are left out."
                self._job.warnings.add(Code.INVALID_NUMBER, owner.name, text)
                batch = batch.taken(np.isfinite(batch.matrices).all(axis=(1, 2)))
            if not len(batch.matrices):
                continue
            if source.outline:
                outlines.append(placed(owner.name, source.outline, batch.matrices))
            else:
                matrices = self._job.basis.matrices(batch.matrices, source.light is not None)
                converted[source] = replace(batch, matrices=matrices)
        return Scattered(converted, outlines)

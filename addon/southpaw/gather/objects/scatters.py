"""The instances that Geometry Nodes, particles, vertices and faces make."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import bpy
import numpy as np

from ...report import Code
from ...space.transform import inverses, is_flat
from ...threads import chunks
from ..borrow.changes import Changes
from ..borrow.private import private_job
from ..borrow.replay import is_emitted, needs_replay, particle_sources, replayed
from ..borrow.settings import hide_as_rendered, show_everything, show_rendered_particles
from ..buffers import stack_matrices
from ..job import Job
from ..level.curves import Outline, read_data
from ..level.outlines import placed
from ..links import repeats_children
from ..meshes.library import MeshLibrary
from .instance_arrays import InstanceArrays, NeedsListing
from .instance_attributes import outer_attributes, warn_of_inner_attributes
from .instance_counts import refuse_too_many
from .instance_list import read_listed
from .instance_probes import realized_curves
from .instance_sources import Batch, Source, SourceReader
from .lights import Lights
from .losses import warn_of_missing_bakes, warn_of_particle_hair
from .placements import Placement, Role
from .scope import Scope, has_scattering_modifier

_CHUNK = 1 << 12
"""So many matrices stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Scattered:
    """All that one object scatters, relative to that object."""

    batches: dict[Source, Batch]
    """These are in the file's space."""
    outlines: list[Outline]
    """Each copy of a curve or point cloud is written out. These are in Blender's space."""
    in_world: bool = False
    """The object's matrix has no inverse, so all is relative to the world instead."""


@dataclass(frozen=True)
class _Listing:
    """What the objects have in common whose instances one dependency graph can list."""

    repeated: tuple[bpy.types.Object, ...]
    is_hidden: bool
    replays: bool
    level: int


def _has_too_many_loose_parts(outline: Outline, batch: Batch) -> bool:
    """Loose parts of a scattered mesh are mostly there by accident, and must not swell the file."""
    return outline.is_loose and outline.size * len(batch.matrices) > 1_000_000


class ScatterReader:
    """Reads instances as arrays where it can, and else from Blender's list of them."""

    def __init__(self, job: Job, scope: Scope, meshes: MeshLibrary, lights: Lights) -> None:
        self._job, self._scope, self._meshes = job, scope, meshes
        self._sources = SourceReader(job, meshes, lights)

    def read(
        self, placements: Sequence[Placement], hidden: Container[bpy.types.Object]
    ) -> dict[int, Scattered]:
        """Returns what each node scatters. The viewport skips the objects that are `hidden`."""
        job, nodes = self._job, defaultdict(list)
        for index, placement in enumerate(placements):
            owner = placement.object
            if placement.role is Role.OBJECT and (
                has_scattering_modifier(owner) or repeats_children(owner)
            ):
                nodes[owner, placement.level].append(index)
        if not nodes:
            return {}
        refuse_too_many(job, list(dict.fromkeys(owner for owner, _ in nodes)))
        found: dict[int, Scattered] = {}
        alike: dict[_Listing, dict[bpy.types.Object, list[int]]] = defaultdict(dict)
        repeated = cache(self._scope.repeated)
        for (owner, level), copies in nodes.items():
            try:
                arrays = InstanceArrays(job, self._sources, owner.evaluated_get(job.depsgraph))
                found |= dict.fromkeys(copies, self._converted(owner, arrays.read(level)))
            except NeedsListing:
                replays = needs_replay(job, owner, owner in hidden)
                for index in copies:
                    frame = placements[index].frame
                    home = None if frame is None else placements[frame].object.instance_collection
                    children = repeated(home, placements[index].concealed)
                    listing = _Listing(children, owner.hide_render, replays, level)
                    alike[listing].setdefault(owner, []).append(index)
        for listing, indices in alike.items():
            for owner, scattered in self._read_listed(list(indices), listing).items():
                if owner in self._sources.with_hidden_curves:
                    scattered = self._with_realized_curves(owner, scattered)
                found |= dict.fromkeys(indices[owner], scattered)
        for emitter in self._sources.emitters:
            warn_of_particle_hair(job.warnings, emitter)
            if needs_replay(job, emitter, emitter.hide_viewport):
                text = "a scatter repeats its particles as the viewport cached them. Bake them."
                job.warnings.add(Code.UNSUPPORTED_GEOMETRY, emitter.name, text)
        self._meshes.forget_addresses()
        return {node: made for node, made in sorted(found.items()) if made.batches or made.outlines}

    def _read_listed(
        self, owners: list[bpy.types.Object], listing: _Listing
    ) -> dict[bpy.types.Object, Scattered]:
        """Reads from a dependency graph that lists these objects' instances as a render would."""
        job, found = self._job, {}
        attributes = {owner: outer_attributes(job, owner) for owner in owners}
        for owner, outer in attributes.items():
            warn_of_inner_attributes(job, owner, outer)
        systems = (system for owner in owners for system in owner.particle_systems)
        with Changes() as changes:
            needs_private = [
                show_rendered_particles(changes),
                (show_everything if listing.is_hidden else hide_as_rendered)(changes),
                # In a file that was just opened, emitted particles have not read their cache.
                any(is_emitted(system.settings) for system in systems),
                not all(owner.visible_get(view_layer=job.view_layer) for owner in owners),
                job.evaluated_scene != job.scene or listing.repeated != self._scope.repeated(None),
                job.options.collection or job.prefab,
            ]
            originals = {owner: owner for owner in owners}
            if listing.replays:
                job, copies = replayed(changes, job, owners)
                originals = {copy: owner for owner, copy in copies.items()}
            elif any(needs_private):
                # Blender gives metaballs a mesh only in the scene that holds them.
                candidates = job.view_layer.objects if bpy.data.metaballs else ()
                balls = (ball for ball in candidates if ball.type == "META")
                shown = dict.fromkeys((*owners, *listing.repeated, *balls))
                job = private_job(changes, job, shown, particle_sources())
            depsgraph = job.evaluate()
            self._meshes.forget_addresses()
            wanted = {source: attributes[owner] for source, owner in originals.items()}
            listed = read_listed(depsgraph, self._sources, wanted, listing.level)
            for source, owner in originals.items():
                evaluated = source.evaluated_get(depsgraph)
                warn_of_missing_bakes(job.warnings, owner.name, evaluated)
                found[owner] = self._from_world(owner, evaluated, listed.get(source, {}))
        return found

    def _with_realized_curves(self, owner: bpy.types.Object, scattered: Scattered) -> Scattered:
        with Changes() as changes:
            curves = read_data(realized_curves(changes, self._job, owner), self._job.basis.unit)
        others = [found for found in scattered.outlines if found.is_loose or not found.splines]
        return replace(scattered, outlines=[*others, curves] if curves else others)

    def _from_world(
        self, owner: bpy.types.Object, evaluated: bpy.types.Object, batches: Mapping[Source, Batch]
    ) -> Scattered:
        """Makes instances in the world relative to their evaluated owner, and converts them."""
        world = stack_matrices([evaluated.matrix_world.transposed()])
        if is_flat(world)[0]:
            return replace(self._converted(owner, batches), in_world=True)
        to_owner = inverses(world)[0]
        for batch in batches.values():
            rows = batch.matrices.reshape(-1, 4)
            for part in chunks(len(rows)):
                rows[part] = rows[part] @ to_owner
        return self._converted(owner, batches)

    def _converted(self, owner: bpy.types.Object, batches: Mapping[Source, Batch]) -> Scattered:
        """Converts to the file's space, in place where it can, as matrices may fill gigabytes."""
        converted, outlines = {}, []
        users = Counter(id(batch.matrices) for batch in batches.values())
        for source, batch in batches.items():
            is_shared = users[id(batch.matrices)] > 1
            parts = chunks(len(batch.matrices), _CHUNK)
            if not all(np.isfinite(batch.matrices[part]).all() for part in parts):
                text = "some instances' transforms are not numbers, so those are left out."
                self._job.warnings.add(Code.INVALID_NUMBER, owner.name, text)
                batch = batch.taken(np.isfinite(batch.matrices).all(axis=(1, 2)))
            if not len(batch.matrices):
                continue
            if (outline := source.outline) and _has_too_many_loose_parts(outline, batch):
                text = "its instances' million loose edges and vertices are left out. Delete those."
                self._job.warnings.add(Code.UNSUPPORTED_GEOMETRY, owner.name, text)
            elif outline:
                outlines.append(placed(owner.name, outline, batch.matrices))
            if source.use or source.solid or source.light is not None:
                matrices = np.empty_like(batch.matrices) if is_shared else batch.matrices
                looks = source.light is not None
                for part in chunks(len(matrices), _CHUNK):
                    matrices[part] = self._job.basis.matrices(batch.matrices[part], looks)
                converted[source] = replace(batch, matrices=matrices)
        return Scattered(converted, outlines)

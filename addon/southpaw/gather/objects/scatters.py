"""The instances that Geometry Nodes, particles, vertices and faces make."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...arrays import Matrices
from ...report import Code
from ...space.transform import inverses, is_flat
from ..borrow.changes import Changes
from ..borrow.private import private_job
from ..borrow.replay import is_emitted, needs_replay, replayed
from ..borrow.settings import hide_as_rendered, show_everything, show_rendered_particles
from ..buffers import read, stack_matrices
from ..job import Job
from ..meshes.library import MeshLibrary, Use
from ..versions import HAS_GEOMETRY_SETS
from .hierarchy import repeats_children
from .instance_counts import refuse_too_many
from .lights import Lights
from .losses import KINDS, warn_of_geometry, warn_of_missing_bakes

MESHED_TYPES = {"MESH", "CURVE", "FONT", "SURFACE", "META"}
"""Object types whose own node gets a mesh."""

SCATTERING = {"NODES", "PARTICLE_SYSTEM"}
"""The modifiers that can make instances."""

_NO_LEVEL = 2**31 - 1
"""Fills the unused end of an instance's `persistent_id`."""

Shown = Use | int
"""A mesh, or the index of a light."""


@dataclass(frozen=True)
class Scattered:
    """All that one object scatters."""

    batches: dict[Shown, Matrices]
    """In file space, relative to the object."""
    in_world: bool = False
    """The object's matrix has no inverse, so the batches are relative to the world instead."""


def may_scatter(owner: bpy.types.Object) -> bool:
    """Whether the object can have instances other than those of a collection."""
    return repeats_children(owner) or any(each.type in SCATTERING for each in owner.modifiers)


class _TooIntricate(Exception):
    """These instances need Blender's own iterator."""


class ScatterReader:
    def __init__(self, job: Job, meshes: MeshLibrary, lights: Lights) -> None:
        self._job = job
        self._meshes = meshes
        self._lights = lights

    def read(
        self, objects: Collection[bpy.types.Object], hidden: Container[bpy.types.Object]
    ) -> dict[bpy.types.Object, Scattered]:
        """Returns the instances of the export's `objects`, of which the viewport skips `hidden`."""
        job, found, intricate = self._job, {}, []
        owners = [owner for owner in objects if may_scatter(owner)]
        refuse_too_many(job, owners)
        for owner in owners:
            try:
                found[owner] = self._from_geometry(owner.evaluated_get(job.depsgraph))
            except _TooIntricate:
                intricate.append(owner)
        kinds = defaultdict(list)
        for owner in intricate:
            # With a repeater's children brought into the scene, others would repeat them.
            replays = needs_replay(job, owner, owner in hidden)
            kinds[owner.hide_render, repeats_children(owner), replays].append(owner)
        for (_, _, replays), alike in kinds.items():
            found |= self._read_listed(alike, objects, replays)
        self._meshes.forget_addresses()
        return {owner: found[owner] for owner in owners if owner in found and found[owner].batches}

    def _read_listed(
        self, owners: list[bpy.types.Object], objects: Collection[bpy.types.Object], replays: bool
    ) -> dict[bpy.types.Object, Scattered]:
        """Reads from a dependency graph that lists these objects' instances as a render would."""
        job, shown = self._job, _with_repeated_children(owners, objects)
        with Changes() as changes:
            differs = show_rendered_particles(changes)
            differs |= (show_everything if owners[0].hide_render else hide_as_rendered)(changes)
            sources = {owner: owner for owner in owners}
            systems = (system for owner in owners for system in owner.particle_systems)
            # Emitted particles of a file that was just opened have not been read from their cache.
            differs |= any(is_emitted(system.settings) for system in systems)
            differs |= not all(owner.visible_get(view_layer=job.view_layer) for owner in shown)
            if replays:
                job, sources = replayed(changes, job, owners)
            elif differs:
                job = private_job(changes, job, shown)
            self._meshes.forget_addresses()
            depsgraph = job.evaluate()
            for owner, source in sources.items():
                warn_of_missing_bakes(job.warnings, owner.name, source.evaluated_get(depsgraph))
            found = self._from_iterator(depsgraph, set(sources.values()))
            return {owner: found[source] for owner, source in sources.items() if source in found}

    def _from_geometry(self, owner: bpy.types.Object) -> Scattered:
        """Reads Geometry Nodes instances as whole arrays, which is far faster than one by one."""
        if not HAS_GEOMETRY_SETS or owner.is_instancer or owner.particle_systems:
            raise _TooIntricate
        parts = defaultdict(list)
        own_mesh = owner.type not in MESHED_TYPES
        for shown, matrices in self._geometry(owner, owner.evaluated_geometry(), None, own_mesh):
            parts[shown].append(np.identity(4, np.float32)[None] if matrices is None else matrices)
        joined = {key: np.concatenate(each) if each[1:] else each[0] for key, each in parts.items()}
        return Scattered(self._converted(owner, joined))

    def _geometry(
        self, owner: bpy.types.Object, geometry: Any, matrices: Matrices | None, mesh: bool = True
    ) -> Iterator[tuple[Shown, Matrices | None]]:
        """What a geometry set draws at each of `matrices`; None stands for the identity."""
        if _holds_more_than_meshes(geometry):
            raise _TooIntricate
        if mesh and geometry.mesh and (use := self._meshes.add(owner, geometry.mesh)):
            yield use, matrices
        if (cloud := geometry.instances_pointcloud()) is None or not len(cloud.points):
            return
        transforms = read(cloud.attributes["instance_transform"].data, "value", np.float32, 4, 4)
        handles = read(cloud.attributes[".reference_index"].data, "value", np.int32)
        order = np.argsort(handles, kind="stable")
        references = geometry.instance_references()
        ends = np.cumsum(np.bincount(handles, minlength=len(references)))
        for reference, chosen in zip(references, np.split(order, ends[:-1]), strict=True):
            if reference is None or not len(chosen):
                continue
            placed = transforms if len(chosen) == len(order) else transforms[chosen]
            if matrices is not None:
                placed = (placed[None] @ matrices[:, None]).reshape(-1, 4, 4)
            yield from self._reference(owner, reference, placed)

    def _reference(
        self, owner: bpy.types.Object, reference: Any, matrices: Matrices
    ) -> Iterator[tuple[Shown, Matrices | None]]:
        if isinstance(reference, bpy.types.Collection):
            collection = reference.original
            if any(each.hide_render for each in (collection, *collection.children_recursive)):
                raise _TooIntricate
            for member in collection.all_objects:
                if not member.hide_render and member != owner.original:
                    member = member.evaluated_get(self._job.view_layer.depsgraph)
                    inside = stack_matrices([member.matrix_world.transposed()])[0]
                    inside[3, :3] -= collection.instance_offset
                    yield from self._reference(owner, member, inside @ matrices)
        elif isinstance(reference, bpy.types.Object):
            reference = reference.original.evaluated_get(self._job.view_layer.depsgraph)
            repeated = reference.parent and reference.parent.is_instancer
            nested = may_scatter(reference) or reference.is_instancer
            if reference.type not in {"MESH", "LIGHT"} or nested or repeated:
                raise _TooIntricate
            if (shown := self._shown(reference, owner)) is not None:
                yield shown, matrices
        else:
            yield from self._geometry(owner, reference, matrices)

    def _from_iterator(
        self, depsgraph: bpy.types.Depsgraph, owners: set[bpy.types.Object]
    ) -> dict[bpy.types.Object, Scattered]:
        evaluated = {each.evaluated_get(depsgraph): each for each in owners}
        parts: dict[bpy.types.Object, dict[Shown | None, list[Any]]] = defaultdict(dict)
        lists: dict[tuple[Any, ...], list[Any]] = {}
        for instance in depsgraph.object_instances:
            if (owner := instance.parent) not in evaluated:
                continue
            source = instance.object
            key = (owner, source.original, source.data)
            if owner.type != "MESH" and is_own_mesh(instance):
                continue
            if (matrices := lists.get(key)) is None:
                shown = self._shown(source, owner)
                matrices = lists[key] = parts[owner].setdefault(shown, [])
            matrices.append(instance.matrix_world.transposed())

        found = {}
        for owner, batches in parts.items():
            world = stack_matrices([owner.matrix_world.transposed()])
            flat = bool(is_flat(world)[0])
            into = np.identity(4) if flat else inverses(world)
            relative = {
                shown: (stack_matrices(matrices) @ into).astype(np.float32)
                for shown, matrices in batches.items()
                if shown is not None
            }
            found[evaluated[owner]] = Scattered(self._converted(owner, relative), flat)
        return found

    def _shown(self, source: bpy.types.Object, owner: bpy.types.Object) -> Shown | None:
        """What one instance of an evaluated object draws."""
        if source.type == "LIGHT":
            return self._lights.index(source)
        original = source.original
        if source.type in KINDS and not owner.hide_render and not _is_curve_outline(source):
            warn_of_geometry(self._job.warnings, owner.name, KINDS[source.type])
        unseen = not original.show_instancer_for_render and original != owner.original
        if source.type != "MESH" or (unseen and (source.is_instancer or source.particle_systems)):
            return None
        if source.data.is_editmode:
            return self._meshes.add(original.evaluated_get(self._job.depsgraph))
        return self._meshes.add(source, source.data)

    def _converted(
        self, owner: bpy.types.Object, batches: dict[Shown, Matrices]
    ) -> dict[Shown, Matrices]:
        converted = {}
        for shown, matrices in batches.items():
            if not np.isfinite(matrices).all():
                text = "some instances' transforms are not numbers, so those are left out."
                self._job.warnings.add(Code.INVALID_NUMBER, owner.name, text)
                matrices = matrices[np.isfinite(matrices).all(axis=(1, 2))]
            if len(matrices):
                converted[shown] = self._job.basis.matrices(matrices, isinstance(shown, int))
        return converted


def _holds_more_than_meshes(geometry: Any) -> bool:
    return any((geometry.pointcloud, geometry.volume, geometry.grease_pencil, geometry.curves))


def is_own_mesh(instance: bpy.types.DepsgraphObjectInstance) -> bool:
    """Blender lists the mesh of a curve or text as an instance, but its node already has it."""
    owner = instance.parent
    return (
        owner.type in MESHED_TYPES
        and instance.object.type == "MESH"
        and instance.persistent_id[1] == _NO_LEVEL
        and instance.object.original == owner.original
    )


def _is_curve_outline(source: bpy.types.Object) -> bool:
    """A curve or text object lists its splines beside its mesh."""
    return source.type == "CURVES" and source.original.type in {"CURVE", "FONT", "SURFACE"}


def _with_repeated_children(
    owners: list[bpy.types.Object], objects: Collection[bpy.types.Object]
) -> list[bpy.types.Object]:
    """A vertex or face instancer repeats only those of its descendants that are in the scene."""
    repeaters = filter(repeats_children, owners)
    children = (child for each in repeaters for child in each.children_recursive)
    return list(dict.fromkeys([*owners, *(child for child in children if child in objects)]))

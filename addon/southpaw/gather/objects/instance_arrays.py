"""Reads Geometry Nodes instances as whole arrays, which is far faster than one by one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ..buffers import read_values, stack_matrices
from ..job import Job
from ..rna import original
from ..versions import geometry_set
from .instance_attributes import chosen_attributes
from .instance_sources import MESHED_TYPES, Batch, Source, SourceReader, joined

_ONCE = Batch(np.identity(4, np.float32)[None])

Found = Iterator[tuple[Source | None, Batch]]


class NeedsListing(Exception):
    """Only Blender's own list of instances can tell what these are."""


class InstanceArrays:
    """Reads one evaluated object."""

    def __init__(self, job: Job, sources: SourceReader, owner: bpy.types.Object) -> None:
        self._job, self._sources, self._owner = job, sources, owner

    def read(self) -> dict[Source, Batch]:
        """Returns the instances relative to the object, in Blender's space."""
        owner = self._owner
        if owner.is_instancer or owner.particle_systems:
            raise NeedsListing
        parts = defaultdict(list)
        for source, batch in self._geometry(owner, geometry_set(owner), _ONCE, owner.type):
            if source:
                parts[source].append(batch)
        return {source: joined(batches) for source, batches in parts.items()}

    def _geometry(
        self, maker: bpy.types.Object, geometry: Any, batch: Batch, own: str = ""
    ) -> Found:
        """Yields what a geometry set draws at each instance, but for what an `own` object has."""
        if geometry is None or geometry.volume or geometry.grease_pencil:
            raise NeedsListing
        for data, skipped in (
            (geometry.mesh, own in MESHED_TYPES),
            (geometry.curves, own in {"CURVES", "CURVE", "FONT"}),
            (geometry.pointcloud, own == "POINTCLOUD"),
        ):
            if data and not skipped:
                yield self._sources.of_data(maker, data), batch
        if (cloud := geometry.instances_pointcloud()) is None or not len(cloud.points):
            return
        attributes = cloud.attributes
        transforms = read_values(attributes["instance_transform"], "value", np.float32, 4, 4)
        instances = Batch(transforms, chosen_attributes(self._job, self._owner.name, attributes))
        handles = read_values(attributes[".reference_index"], "value", np.int32)
        order = np.argsort(handles, kind="stable")
        references = geometry.instance_references()
        ends = np.cumsum(np.bincount(handles, minlength=len(references)))
        for reference, rows in zip(references, np.split(order, ends[:-1]), strict=True):
            if reference is None or not len(rows):
                continue
            placed = _nested(instances if len(rows) == len(order) else instances.taken(rows), batch)
            if isinstance(reference, bpy.types.Collection):
                yield from self._collection(original(reference), placed)
            elif isinstance(reference, bpy.types.Object):
                yield from self._object(original(reference), placed)
            else:
                yield from self._geometry(maker, reference, placed)

    def _collection(self, collection: bpy.types.Collection, batch: Batch) -> Found:
        if any(inner.hide_render for inner in (collection, *collection.children_recursive)):
            raise NeedsListing
        for member in collection.all_objects:
            if not member.hide_render and member != self._owner.original:
                world = member.evaluated_get(self._job.depsgraph).matrix_world
                inside = stack_matrices([world.transposed()])[0]
                inside[3, :3] -= collection.instance_offset
                yield from self._object(member, Batch(inside @ batch.matrices, batch.attributes))

    def _object(self, member: bpy.types.Object, batch: Batch) -> Found:
        evaluated = member.evaluated_get(self._job.depsgraph)
        is_repeated = member.parent and member.parent.is_instancer
        emits = evaluated.is_instancer or evaluated.particle_systems
        if emits or is_repeated or member.type not in {"MESH", "LIGHT"}:
            raise NeedsListing
        yield self._sources.of_object(self._owner, evaluated), batch
        if any(modifier.type == "NODES" for modifier in member.modifiers):
            is_plain = member.visible_camera and member.visible_shadow
            if member.hide_render or not (is_plain and member.show_instancer_for_render):
                raise NeedsListing
            yield from self._geometry(evaluated, geometry_set(evaluated), batch, "MESH")


def _nested(inner: Batch, outer: Batch) -> Batch:
    """Repeats the inner instances at each outer one. Their own attributes win, as in a shader."""
    if outer is _ONCE:
        return inner
    count = len(inner.matrices)
    attributes = {name: values.repeat(count, axis=0) for name, values in outer.attributes.items()}
    for name, values in inner.attributes.items():
        attributes[name] = np.tile(values, (len(outer.matrices), 1))
    return Batch((inner.matrices[None] @ outer.matrices[:, None]).reshape(-1, 4, 4), attributes)

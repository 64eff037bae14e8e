"""Reads Geometry Nodes instances as whole arrays, which is far faster than one by one.

Each part is read once in its own space, and then repeated at the instances around it.
A `level` is a depth of nesting as Blender counts it, which stops at `MOST_LEVELS`.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...arrays import Matrices
from ..buffers import read_values, stack_matrices
from ..job import Job
from ..rna import original
from ..versions import geometry_set
from .instance_attributes import chosen_attributes
from .instance_sources import MESHED_TYPES, Batch, Source, SourceReader, joined
from .placements import MOST_LEVELS
from .scope import instanced_collection

_PLAIN_TYPES = {"MESH", "LIGHT", "EMPTY", "ARMATURE", "CAMERA", "LATTICE"}
"""Blender lists an instanced object of these types as it is."""
_FEW = 16
_IDENTITY = np.identity(4, np.float32)[None]

Found = Iterator[tuple[Source | None, Batch]]


class NeedsListing(Exception):
    """Only Blender's own list of instances can tell what these are."""


class InstanceArrays:
    """Reads the instances of one evaluated object."""

    def __init__(self, job: Job, sources: SourceReader, owner: bpy.types.Object) -> None:
        self._job, self._sources, self._owner = job, sources, owner

    def read(self, level: int) -> dict[Source, Batch]:
        """Returns the instances relative to the object, in Blender's space."""
        owner = self._owner
        if owner.is_instancer or owner.particle_systems:
            raise NeedsListing
        parts = defaultdict(list)
        for source, batch in self._geometry(owner, geometry_set(owner), level, owner.type):
            if source:
                parts[source].append(batch)
        return {source: joined(batches) for source, batches in parts.items()}

    def _geometry(self, maker: bpy.types.Object, geometry: Any, level: int, own: str = "") -> Found:
        """Yields what a geometry set draws, but for what an object of the `own` type has itself."""
        if level >= MOST_LEVELS:
            return
        if geometry is None or geometry.volume or geometry.grease_pencil:
            raise NeedsListing
        mesh = geometry.mesh if own != "MESH" else None
        curves = geometry.curves if own not in {"CURVES", "CURVE", "FONT"} else None
        points = geometry.pointcloud if own != "POINTCLOUD" else None
        for data in filter(None, (None if own in MESHED_TYPES else mesh, curves, points)):
            yield self._sources.of_data(self._owner, maker, data), _once()
        level += any((mesh, curves, points))
        cloud = geometry.instances_pointcloud()
        if level >= MOST_LEVELS or cloud is None or not len(cloud.points):
            return
        attributes = cloud.attributes
        transforms = read_values(attributes["instance_transform"], "value", np.float32, 4, 4)
        instances = Batch(transforms, chosen_attributes(self._job, self._owner.name, attributes))
        handles = read_values(attributes[".reference_index"], "value", np.int32)
        references = geometry.instance_references()
        order = np.argsort(handles, kind="stable")
        ends = np.cumsum(np.bincount(handles, minlength=len(references)))
        for reference, rows in zip(references, np.split(order, ends[:-1]), strict=True):
            if reference is None or not len(rows):
                continue
            if isinstance(reference, bpy.types.Collection):
                inner = self._collection(original(reference), level + 1)
            elif isinstance(reference, bpy.types.Object):
                inner = self._object(original(reference), level)
            else:
                inner = self._geometry(maker, reference, level + 1)
            outer = instances if len(rows) == len(order) else instances.taken(rows)
            yield from _repeated(inner, outer)

    def _collection(self, collection: bpy.types.Collection, level: int) -> Found:
        if level >= MOST_LEVELS:
            return
        if any(inner.hide_render for inner in (collection, *collection.children_recursive)):
            raise NeedsListing
        for member in collection.all_objects:
            if not member.hide_render and member != self._owner.original:
                world = member.evaluated_get(self._job.depsgraph).matrix_world
                inside = stack_matrices([world.transposed()])
                inside[0, 3, :3] -= collection.instance_offset
                yield from _repeated(self._object(member, level), Batch(inside))

    def _object(self, member: bpy.types.Object, level: int) -> Found:
        evaluated = member.evaluated_get(self._job.depsgraph)
        has_nodes = any(modifier.type == "NODES" for modifier in member.modifiers)
        collection = instanced_collection(member)
        is_repeated = member.parent and member.parent.is_instancer
        emits = (evaluated.is_instancer and not collection) or evaluated.particle_systems
        is_unusual = member.type not in ({"MESH"} if has_nodes else _PLAIN_TYPES)
        if emits or is_repeated or is_unusual:
            raise NeedsListing
        # Blender takes inner instances out of the world's space, which a flat object prevents.
        is_shown = member.show_instancer_for_render and not member.hide_render
        if (has_nodes or collection) and not (is_shown and evaluated.matrix_world.determinant()):
            raise NeedsListing
        yield self._sources.of_object(self._owner, evaluated), _once()
        if has_nodes:
            yield from self._geometry(evaluated, geometry_set(evaluated), level + 1, "MESH")
        elif collection:
            yield from self._collection(collection, level + 1)


def _once() -> Batch:
    return Batch(_IDENTITY.copy())


def _repeated(found: Found, outer: Batch) -> Found:
    """Repeats inner instances at each outer one. Their own attributes win, as in a shader."""
    for source, inner in found:
        if source:
            count = len(inner.matrices)
            attributes = {
                name: rows.repeat(count, axis=0) for name, rows in outer.attributes.items()
            }
            for name, rows in inner.attributes.items():
                attributes[name] = np.tile(rows, (len(outer.matrices), 1))
            yield source, Batch(_products(inner.matrices, outer.matrices), attributes)


def _products(inner: Matrices, outer: Matrices) -> Matrices:
    """Multiplies each inner matrix by each outer one, in large products, as small ones are slow."""
    if np.array_equal(inner, _IDENTITY):
        return outer
    rows = inner.reshape(-1, 4)
    if len(inner) > _FEW:
        return (rows @ outer).reshape(-1, 4, 4)
    spread = np.kron(rows.T, np.identity(4, np.float32))
    return (outer.reshape(-1, 16) @ spread).reshape(-1, 4, 4)

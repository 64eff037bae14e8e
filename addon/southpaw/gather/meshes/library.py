"""The meshes of an export, each kept once however many objects and instances show it."""

import zlib
from collections.abc import Hashable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import cast

import bpy
import numpy as np

from ...arrays import Array, run_starts
from ...snapshot.meshes import CornerMesh, MeshHandover
from ...threads import taken
from ..job import Job
from ..materials import Shading
from ..objects.properties import read_properties
from ..versions import own_slot_count
from .arrays import has_loose_parts, mesh_data, read_mesh, temporary_mesh
from .attributes import read_engine_attributes
from .material_layers import with_layers_for_materials, with_named_attributes
from .modifiers import stack_identity

_DIGEST_ROWS = 4096


@dataclass(frozen=True, slots=True)
class Use:
    """A use is a mesh with a material for each slot that its faces have."""

    mesh: int
    materials: tuple[int, ...]
    has_loose_parts: bool = field(default=False, compare=False)
    """Whether Blender's mesh also has edges or vertices that are in no face."""


@dataclass(slots=True)
class _Source:
    """What was read from one of Blender's meshes, which many objects may share."""

    mesh: CornerMesh
    used_slots: list[int]
    materials: list[bpy.types.Material | None]
    """The material in each used slot."""
    has_loose_parts: bool
    uses: dict[tuple[int, ...], Use] = field(default_factory=dict)
    """The use that each list of materials led to."""


@dataclass(slots=True)
class _Entry:
    """One mesh of the file."""

    mesh: CornerMesh
    used_slots: list[int]
    owners: dict[tuple[int, ...], list[str]] = field(default_factory=dict)
    """Each list of materials that the mesh is shown with, and objects that do so."""


class MeshLibrary:
    def __init__(self, job: Job, shading: Shading) -> None:
        self._job = job
        self._shading = shading
        self._entries: list[_Entry] = []
        self._by_identity: dict[Hashable, _Source | None] = {}
        self._by_digest: dict[int, list[int]] = {}

    def add(self, owner: bpy.types.Object, source: bpy.types.Mesh | None = None) -> Use | None:
        """Returns how an evaluated object shows a mesh, or None if that has no faces.

        `source` is Blender's mesh, by default the object's own.
        """
        identity = None
        if owner.type == "MESH" and (source is None or source == owner.data):
            # Asking for the data makes Blender carry out a Subdivision that it has put off.
            identity = (source is None and stack_identity(owner)) or owner.data.as_pointer()
        if identity in self._by_identity:
            known = self._by_identity[identity]
            return self._use(owner, None, known) if known else None
        block = source or cast("bpy.types.ID", owner.original.data)
        with nullcontext(source) if source else temporary_mesh(owner) as source:
            if source is None:
                return None
            mesh = read_mesh(source, block.name, owner.name, own_slot_count(owner))
            known = self._completed(owner, source, block, mesh) if mesh else None
            if identity:
                self._by_identity[identity] = known
            return self._use(owner, source, known) if known else None

    def add_deformed(
        self, owners: Sequence[bpy.types.Object], source: bpy.types.Mesh, mesh: CornerMesh
    ) -> list[Use]:
        """Does as `add` for objects that share a mesh with a skin or shape keys, read already.

        Their materials can still differ, by what those read of each object.
        """
        known = self._completed(
            owners[0], source, cast("bpy.types.ID", owners[0].original.data), mesh
        )
        return [self._use(owner, source, known) for owner in owners]

    def forget_addresses(self) -> None:
        """Call this after an evaluation, which can put another mesh where one was."""
        self._by_identity.clear()

    def finish(self) -> tuple[MeshHandover, dict[Use, tuple[int, ...]]]:
        """Returns the meshes, and for each use its materials by submesh."""
        meshes, materials = [], {}
        for index, entry in enumerate(self._entries):
            mesh, by_submesh = _with_merged_slots(entry)
            shown_with = [
                (self._shading.readings[number].material, owner)
                for numbers, owners in entry.owners.items()
                for number in numbers
                for owner in owners
            ]
            meshes.append(with_layers_for_materials(self._job, mesh, shown_with))
            for before, after in zip(entry.owners, by_submesh, strict=True):
                materials[Use(index, before)] = after
        self._entries.clear()
        self._by_identity.clear()
        return MeshHandover(meshes), materials

    def _completed(
        self, owner: bpy.types.Object, source: bpy.types.Mesh, block: bpy.types.ID, mesh: CornerMesh
    ) -> _Source:
        """Adds the engine's own data: the attributes of `source`, and the properties of `block`."""
        attributes = read_engine_attributes(self._job, owner, source)
        properties = read_properties(block, self._job.warnings)
        if attributes or properties:
            mesh = replace(mesh, attributes=attributes, properties=properties)
        slots, shown = _used_slots(mesh), source.materials[:]
        materials = [shown[slot] if slot < len(shown) else None for slot in slots]
        return _Source(mesh, slots, materials, has_loose_parts(source, mesh.corner_vertices))

    def _use(self, owner: bpy.types.Object, source: bpy.types.Mesh | None, known: _Source) -> Use:
        """`source` is the mesh that `known` was read from, by default the object's own."""
        materials = self._materials(owner, known)
        if materials not in known.uses:
            mesh, source = known.mesh, source or mesh_data(owner)
            for number in materials:
                mesh = with_named_attributes(mesh, owner, source, self._shading.readings[number])
            index = self._index(mesh, known.used_slots)
            self._entries[index].owners.setdefault(materials, []).append(owner.name)
            known.uses[materials] = Use(index, materials, known.has_loose_parts)
        return known.uses[materials]

    def _index(self, mesh: CornerMesh, used_slots: list[int]) -> int:
        """Finds the entry with this content, whatever its name, or adds one."""
        digest = 0
        for array in (mesh.positions, *(layer.data for layer in mesh.layers)):
            # An even sample of a long array tells most meshes apart.
            digest = zlib.crc32(array[:: len(array) // _DIGEST_ROWS + 1].tobytes(), digest)
        alike = self._by_digest.setdefault(digest, [])
        for index in alike:
            if _same(self._entries[index].mesh, mesh):
                return index
        alike.append(len(self._entries))
        self._entries.append(_Entry(mesh, used_slots))
        return alike[-1]

    def _materials(self, owner: bpy.types.Object, known: _Source) -> tuple[int, ...]:
        """Returns the materials of the used slots. The object's own override those of the mesh."""
        own_slots, numbers = owner.material_slots[:], []
        for slot, material in zip(known.used_slots, known.materials, strict=True):
            if slot < len(own_slots) and own_slots[slot].link == "OBJECT":
                material = own_slots[slot].material or material
            numbers.append(self._shading.index(material and material.original, owner))
        return tuple(numbers)


def _used_slots(mesh: CornerMesh) -> list[int]:
    """Faces of one material mostly come in runs, so only the starts of runs are counted."""
    if (slots := mesh.triangle_slots) is None:
        return [0]
    return np.bincount(slots[run_starts(slots)]).nonzero()[0].tolist()


def _with_merged_slots(entry: _Entry) -> tuple[CornerMesh, list[tuple[int, ...]]]:
    """Slots that have the same material in every use become one submesh."""
    if entry.mesh.triangle_slots is None:
        return entry.mesh, list(entry.owners)
    columns = list(zip(*entry.owners, strict=True))
    numbers = {column: number for number, column in enumerate(dict.fromkeys(columns))}
    submesh_of_slot = np.zeros(entry.used_slots[-1] + 1, np.uint16)
    submesh_of_slot[entry.used_slots] = [numbers[column] for column in columns]
    slots = taken(submesh_of_slot, entry.mesh.triangle_slots) if len(numbers) > 1 else None
    return replace(entry.mesh, triangle_slots=slots), list(zip(*numbers, strict=True))


def _same(first: CornerMesh, second: CornerMesh) -> bool:
    return first is second or (
        _labels(first) == _labels(second)
        and all(map(np.array_equal, _arrays(first), _arrays(second)))
    )


def _labels(mesh: CornerMesh) -> list[object]:
    """Returns all of a mesh's content that is not an array."""
    layers = [(layer.semantic, layer.name, layer.on_corners) for layer in mesh.layers]
    keys = [(key.name, key.range) for key in mesh.shape_keys]
    attributes = [(item.name, item.on_corners, item.data.dtype) for item in mesh.attributes]
    structure = mesh.normals.on_corners, mesh.triangle_slots is None, list(mesh.bake_arrays)
    return [layers, keys, attributes, structure, repr(mesh.properties)]


def _arrays(mesh: CornerMesh) -> Iterator[Array]:
    yield from (mesh.positions, mesh.normals.data, mesh.corner_vertices, mesh.triangles)
    yield from (layer.data for layer in mesh.layers)
    yield from mesh.bake_arrays.values()
    yield from (attribute.data for attribute in mesh.attributes)
    if mesh.triangle_slots is not None:
        yield mesh.triangle_slots
    for key in mesh.shape_keys:
        yield from (key.positions.rows, key.positions.values, key.normals.rows, key.normals.values)

"""The meshes of an export, each kept once however many objects and instances show it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np

from ...arrays import Array, run_starts
from ...snapshot.meshes import CornerMesh
from ...threads import taken
from ..job import Job
from ..materials import Shading
from ..objects.properties import read_properties
from .arrays import disposable_mesh, read_mesh
from .needs import add_named_attributes, fill_missing_colors, tangent_sets_for, warn_of_missing_uvs


@dataclass(frozen=True, slots=True)
class Use:
    """A mesh with a material for each slot that its faces use."""

    mesh: int
    materials: tuple[int, ...]


@dataclass(slots=True)
class _Entry:
    mesh: CornerMesh
    slots: list[int]
    uses: dict[tuple[int, ...], str] = field(default_factory=dict)
    """Each list of materials that it is shown with, and an object that does so."""


class MeshLibrary:
    def __init__(self, job: Job, shading: Shading) -> None:
        self._job = job
        self._shading = shading
        self._entries: list[_Entry] = []
        self._by_address: dict[int, int | None] = {}
        self._by_content: dict[tuple[str, int], list[int]] = {}

    def forget_addresses(self) -> None:
        """Call after an evaluation, which can put another mesh where one was."""
        self._by_address.clear()

    def use_object(self, owner: bpy.types.Object) -> Use | None:
        """The mesh of an evaluated mesh, curve, text, surface or metaball object."""
        address = owner.data.as_pointer() if owner.type == "MESH" else None
        if address in self._by_address:
            return self.use(owner, owner.data)
        try:
            mesh = disposable_mesh(owner)
            if mesh is None:
                return None
            index = self._read(owner, mesh, owner.original.data)
            if address:
                self._by_address[address] = index
            return None if index is None else self._used(owner, mesh.materials[:], index, mesh)
        finally:
            owner.to_mesh_clear()

    def use(self, owner: bpy.types.Object, mesh: bpy.types.Mesh) -> Use | None:
        """An evaluated mesh as `owner` shows it."""
        address = mesh.as_pointer()
        if address not in self._by_address:
            self._by_address[address] = self._read(owner, mesh, mesh)
        index = self._by_address[address]
        return None if index is None else self._used(owner, mesh.materials[:], index, mesh)

    def use_copy(self, owner: bpy.types.Object, mesh: bpy.types.Mesh) -> Use | None:
        """The same for a mesh that is about to be freed, so that its address says nothing."""
        index = self._read(owner, mesh, mesh)
        return None if index is None else self._used(owner, mesh.materials[:], index, mesh)

    def use_read(self, owner: bpy.types.Object, materials: list[Any], mesh: CornerMesh) -> Use:
        """The same for a mesh that the caller has read, with the materials of its slots."""
        return self._used(owner, materials, self._keep(mesh, owner.original.data))

    def complete(self, owner: bpy.types.Object, mesh: CornerMesh, source: bpy.types.Mesh) -> None:
        """Adds to such a mesh the attributes of its source that its materials read by name."""
        for each in self._materials(owner, source.materials[:], _used_slots(mesh)):
            add_named_attributes(mesh, source, self._shading.materials[each])

    def finish(self) -> tuple[list[CornerMesh], dict[Use, tuple[int, ...]]]:
        """The meshes, and for each use its materials by submesh."""
        meshes, materials = [], {}
        for index, entry in enumerate(self._entries):
            mesh, uses = entry.mesh, list(entry.uses)
            if mesh.parts is not None:
                mesh, uses = _merged(entry)
            shown = {each: owner for use, owner in entry.uses.items() for each in use}
            needs = [(self._shading.materials[each], owner) for each, owner in shown.items()]
            warn_of_missing_uvs(self._job.warnings, mesh, needs)
            fill_missing_colors(self._job.warnings, mesh, needs)
            if tangent_sets := tangent_sets_for(self._job.options.tangents, mesh, needs):
                mesh = replace(mesh, tangent_sets=tangent_sets)
            meshes.append(mesh)
            for before, after in zip(entry.uses, uses, strict=True):
                materials[Use(index, before)] = after
        self._entries.clear()
        return meshes, materials

    def _read(self, owner: bpy.types.Object, mesh: bpy.types.Mesh, source: Any) -> int | None:
        read = read_mesh(mesh, source.name, owner.name)
        return None if read is None else self._keep(read, source)

    def _keep(self, mesh: CornerMesh, source: Any) -> int:
        if properties := read_properties(source, self._job.warnings):
            mesh = replace(mesh, properties=properties)
        digest = zlib.crc32(mesh.layers[0].data[:4096].tobytes())
        alike = self._by_content.setdefault((mesh.name, digest), [])
        for index in alike:
            if _same(self._entries[index].mesh, mesh):
                return index
        alike.append(len(self._entries))
        self._entries.append(_Entry(mesh, _used_slots(mesh)))
        return alike[-1]

    def _used(self, owner: bpy.types.Object, slots: list[Any], index: int, mesh: Any = None) -> Use:
        entry = self._entries[index]
        materials = self._materials(owner, slots, entry.slots)
        if materials not in entry.uses:
            entry.uses[materials] = owner.name
            for each in materials if mesh else ():
                add_named_attributes(entry.mesh, mesh, self._shading.materials[each])
        return Use(index, materials)

    def _materials(
        self, owner: bpy.types.Object, slots: list[Any], used: list[int]
    ) -> tuple[int, ...]:
        """Those of the `used` slots, where the object's own take the place of the mesh's."""
        shown = slots or [None]
        for position, slot in enumerate(owner.material_slots[: len(shown)]):
            if slot.link == "OBJECT" and slot.material:
                shown[position] = slot.material
        return tuple([self._shading.index(shown[e] and shown[e].original) for e in used])


def _used_slots(mesh: CornerMesh) -> list[int]:
    """Faces of one material mostly come in runs, so only the starts of runs are counted."""
    if (slots := mesh.parts) is None:
        return [0]
    return np.bincount(slots[run_starts(slots)]).nonzero()[0].tolist()


def _merged(entry: _Entry) -> tuple[CornerMesh, list[tuple[int, ...]]]:
    """Slots that have the same material in every use become one submesh."""
    assert entry.mesh.parts is not None
    columns = list(zip(*entry.uses, strict=True))
    numbers = {column: number for number, column in enumerate(dict.fromkeys(columns))}
    submesh_of_slot = np.zeros(entry.slots[-1] + 1, np.uint16)
    submesh_of_slot[entry.slots] = [numbers[column] for column in columns]
    parts = taken(submesh_of_slot, entry.mesh.parts) if len(numbers) > 1 else None
    return replace(entry.mesh, parts=parts), list(zip(*numbers, strict=True))


def _same(first: CornerMesh, second: CornerMesh) -> bool:
    def labels(mesh: CornerMesh) -> list[object]:
        layers = [(layer.semantic, layer.name, layer.on_corners) for layer in mesh.layers]
        keys = [(key.name, key.range) for key in mesh.shape_keys]
        return [layers, keys, mesh.properties, mesh.parts is None]

    return labels(first) == labels(second) and all(
        map(np.array_equal, _arrays(first), _arrays(second))
    )


def _arrays(mesh: CornerMesh) -> Iterator[Array]:
    yield from (layer.data for layer in mesh.layers)
    yield from (mesh.corner_vertices, mesh.triangles)
    if mesh.parts is not None:
        yield mesh.parts
    for key in mesh.shape_keys:
        yield from (key.positions.rows, key.positions.values)

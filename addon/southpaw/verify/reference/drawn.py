"""All that a render's dependency graph holds, with the places where it stands."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import bpy
import numpy as np

from ...arrays import Floats, Matrices
from ...threads import chunks
from .colliders import is_undrawn_collider
from .scope import Scope

CACHED_MATRICES = 1000
"""So many matrices are worked on at once, in the cache and without numpy starting threads."""
_WITHOUT_GEOMETRY = ("EMPTY", "ARMATURE", "CAMERA")


@dataclass(frozen=True, eq=False)
class Drawn:
    """One object or piece of geometry, at one or many places."""

    source: bpy.types.Object
    """The original object that it is, or that made it."""
    owner: bpy.types.Object
    """The original object of the scene that is or instances it."""
    kind: str
    data: Any
    """The evaluated mesh, light or camera, which is valid until the next evaluation."""
    materials: tuple[bpy.types.Material | None, ...]
    direct: bool
    """It is the object itself, in the scene or in a collection instance; not part of a scatter."""
    matrices: Matrices
    """(n, 4, 4) in file space."""
    reach: float
    """Metres: the largest coordinate that went into the matrices, other than their own."""

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def names(self) -> list[str]:
        """The objects whose warnings can be about it."""
        return [self.source.name, self.owner.name]

    @property
    def label(self) -> str:
        return self.name if self.owner == self.source else f"{self.name} in {self.owner.name}"

    @property
    def has_faces(self) -> bool:
        return self.kind == "MESH" and len(self.data.polygons) > 0


def read_drawn(
    depsgraph: bpy.types.Depsgraph, scope: Scope, only: Collection[bpy.types.Object] | None = None
) -> list[Drawn]:
    """Lists what is in the scope; with `only`, what these objects are or instance."""
    numbers: dict[tuple[Any, ...], int] = {}
    descriptions, groups = [], []
    for instance in depsgraph.object_instances:
        shown = instance.object
        assert shown
        key = (instance.parent, shown.original, shown.data, instance.show_self)
        if (number := numbers.get(key)) is None:
            number = numbers[key] = len(numbers)
            wanted = only is None or key[1] in only or (key[0] and key[0].original in only)
            # An instance's object is a temporary one, so this cannot wait.
            descriptions.append(_described(shown, key[0], depsgraph) if wanted else None)
        groups.append(number)
    columns = np.empty((len(groups), 4, 4), np.float32)
    depsgraph.object_instances.foreach_get("matrix_world", columns.ravel())
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.cumsum(np.bincount(np.array(groups, int)))[:-1])
    found: list[Drawn] = []
    for (parent, source, data, visible), description, copies in zip(
        numbers, descriptions, members, strict=False
    ):
        if description and (visible or description[0] in _WITHOUT_GEOMETRY):
            evaluated = source.evaluated_get(depsgraph)
            rows = np.empty((len(copies), 4, 4))
            for chunk in chunks(len(copies), CACHED_MATRICES):
                rows[chunk] = scope.space.from_columns(columns[copies[chunk]])
            found += _drawn(evaluated, parent, data, description, rows, scope)
    return _with_edited_meshes(found, depsgraph)


def read_plain_objects(
    depsgraph: bpy.types.Depsgraph, scope: Scope, only: Collection[bpy.types.Object]
) -> list[Drawn]:
    """Lists objects that neither are nor have instances, without a walk over all instances."""
    found: list[Drawn] = []
    for shown in depsgraph.objects:
        if shown.original in only:
            rows = scope.space.matrices(shown.matrix_world)
            found += _drawn(
                shown, None, shown.data, _described(shown, None, depsgraph), rows, scope
            )
    return _with_edited_meshes(found, depsgraph)


def _with_edited_meshes(found: list[Drawn], depsgraph: bpy.types.Depsgraph) -> list[Drawn]:
    """A mesh in Edit Mode has no arrays until it is converted."""
    edited = {drawn.source for drawn in found if drawn.kind == "MESH" and drawn.data.is_editmode}
    meshes = {source: source.evaluated_get(depsgraph).to_mesh() for source in edited}
    return [
        replace(drawn, data=meshes[drawn.source]) if drawn.source in meshes else drawn
        for drawn in found
    ]


_Description = tuple[str, tuple[bpy.types.Material | None, ...], bool]
"""The `kind`, `materials` and `direct` of a `Drawn`."""


def _described(
    shown: bpy.types.Object, parent: bpy.types.Object | None, depsgraph: bpy.types.Depsgraph
) -> _Description:
    source = shown.original
    direct = not parent or (
        (parent.instance_type == "COLLECTION" or parent.original == source)
        and (source.type != "MESH" or shown.data == source.evaluated_get(depsgraph).data)
    )
    materials = tuple(slot.material and slot.material.original for slot in shown.material_slots)
    return shown.type, materials or (None,), direct


def _drawn(
    evaluated: bpy.types.Object,
    parent: bpy.types.Object | None,
    data: Any,
    description: _Description,
    matrices: Floats,
    scope: Scope,
) -> Iterator[Drawn]:
    kind, materials, direct = description
    source, owner = evaluated.original, (parent or evaluated).original
    assert source and owner
    if parent and owner in scope.prefab_instancers:
        return
    if kind != "EMPTY" and any(map(is_undrawn_collider, (evaluated, owner))):
        return
    if scope.objects is None or owner in scope.objects:
        places = [placed.matrix_world.translation[:] for placed in (evaluated, parent) if placed]
        lengths = [abs(number) for number in chain(scope.space.origin.tolist(), *places)]
        reach = max(length for length in lengths if length < np.inf) * scope.space.unit
        if kind in ("CAMERA", "LIGHT"):
            matrices = scope.space.looking(matrices)
        yield Drawn(source, owner, kind, data, materials, direct, matrices, reach)

"""All that a render's dependency graph holds, with the places where it stands."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import bpy
import numpy as np

from ...arrays import Matrices
from .scope import Scope


@dataclass(frozen=True, eq=False)
class Drawn:
    """One object or piece of geometry, at one or many places. Valid until the next evaluation."""

    source: bpy.types.Object
    """The original object that it is, or that made it."""
    owner: str
    """The object of the scene that is or instances it."""
    kind: str
    data: Any
    materials: tuple[bpy.types.Material | None, ...]
    direct: bool
    """It is the object itself, in the scene or in a collection instance; not part of a scatter."""
    matrices: Matrices
    """(n, 4, 4) in file space."""
    reach: float
    """Metres: the largest coordinate that went into the matrices, other than their own."""
    evaluated: bpy.types.Object
    """`source` on this frame."""

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def label(self) -> str:
        return self.name if self.owner == self.name else f"{self.name} in {self.owner}"


def read_drawn(depsgraph: bpy.types.Depsgraph, scope: Scope) -> list[Drawn]:
    """Within the scope, and without the custom shapes of bones."""
    poses = (each.pose for each in bpy.data.objects if each.pose)
    widgets = {bone.custom_shape for pose in poses for bone in pose.bones}
    groups: dict[tuple[Any, ...], tuple[Any, list[Any]]] = {}
    for instance in depsgraph.object_instances:
        shown = instance.object
        key = (instance.parent, shown.original, shown.data, instance.show_self)
        if key not in groups:
            groups[key] = _described(instance, depsgraph), []
        groups[key][1].append(instance.matrix_world.copy())

    found = []
    for (parent, source, data, visible), ((kind, materials, direct), matrices) in groups.items():
        owner = parent.original if parent else source
        unseen = not visible and kind not in ("EMPTY", "ARMATURE", "CAMERA")
        if unseen or owner in widgets or (direct and source in widgets):
            continue
        if scope.objects is None or owner in scope.objects:
            numbers = chain.from_iterable(row[:] for matrix in matrices for row in matrix[:])
            placed = scope.space.matrices(np.fromiter(numbers, float), kind in ("CAMERA", "LIGHT"))
            evaluated = source.evaluated_get(depsgraph)
            reach = _reach([evaluated, parent], scope)
            found.append(
                Drawn(source, owner.name, kind, data, materials, direct, placed, reach, evaluated)
            )
    return found


def _described(instance: Any, depsgraph: bpy.types.Depsgraph) -> tuple[str, tuple[Any, ...], bool]:
    """An instance's object is a temporary one, so this cannot wait."""
    shown, parent = instance.object, instance.parent
    source = shown.original
    direct = not parent or (
        (parent.instance_type == "COLLECTION" or parent.original == source)
        and (source.type != "MESH" or shown.data == source.evaluated_get(depsgraph).data)
    )
    materials = tuple(slot.material and slot.material.original for slot in shown.material_slots)
    return shown.type, materials or (None,), direct


def _reach(objects: list[bpy.types.Object | None], scope: Scope) -> float:
    places = [scope.space.origin, *(each.matrix_world.translation[:] for each in objects if each)]
    return float(np.abs(np.nan_to_num(places, posinf=0, neginf=0)).max()) * scope.space.unit

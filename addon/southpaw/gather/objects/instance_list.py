"""Reads instances one by one from the list that a dependency graph gives."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...arrays import Matrices
from ..rna import numbers
from .instance_attributes import OuterAttributes
from .instance_sources import MESHED_TYPES, Batch, Source, SourceReader
from .placements import MOST_LEVELS

_NO_LEVEL = 2**31 - 1
"""This fills the unused end of an instance's `persistent_id`, which starts at the innermost."""


@dataclass(slots=True)
class _Listed:
    """Where some instances are in Blender's list, and their rows of attributes."""

    places: list[int] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)


class _RowFinder:
    """Follows one object's instances, to tell which outermost one each belongs to."""

    def __init__(self, attributes: OuterAttributes) -> None:
        self._rows = attributes.rows
        self._level, self._identity, self._row = -1, _NO_LEVEL, -1

    def row(self, instance: bpy.types.DepsgraphObjectInstance) -> int:
        """Returns -1 for the object's own mesh, curves or points, which Blender lists first."""
        levels = [level for level in numbers(instance.persistent_id) if level != _NO_LEVEL]
        if _is_own_part(instance):
            self._level = -2  # The instances then lie one level deeper.
            return -1
        if (identity := levels[max(self._level, -len(levels))]) != self._identity:
            # Where IDs repeat, Blender makes up others.
            self._row = identity if self._rows is None else self._rows.get(identity, self._row + 1)
            self._identity = identity
        return self._row


def read_listed(
    depsgraph: bpy.types.Depsgraph,
    sources: SourceReader,
    owners: Mapping[bpy.types.Object, OuterAttributes],
    level: int,
) -> dict[bpy.types.Object, dict[Source, Batch]]:
    """Returns in Blender's world what these original objects draw within `level` instances."""
    originals = {owner.evaluated_get(depsgraph): owner for owner in owners}
    finders = {
        key: _RowFinder(owners[owner]) for key, owner in originals.items() if owners[owner].values
    }
    found: dict[bpy.types.Object, dict[Source | None, _Listed]] = defaultdict(dict)
    known: dict[tuple[object, ...], _Listed] = {}
    meshed = {owner for owner in originals if owner.type != "MESH"}
    place = -1
    for place, instance in enumerate(depsgraph.object_instances):
        if (owner := instance.parent) not in originals:
            continue
        row = finders[owner].row(instance) if finders and owner in finders else None
        if owner in meshed and is_own_mesh(instance):
            continue
        if level and numbers(instance.persistent_id)[max(MOST_LEVELS - level, 0)] != _NO_LEVEL:
            continue
        instanced = instance.object
        assert instanced
        if (listed := known.get(key := (owner, instanced.original, instanced.data))) is None:
            source = sources.of_object(owner, instanced)
            listed = known[key] = found[originals[owner]].setdefault(source, _Listed())
        listed.places.append(place)
        if row is not None:
            listed.rows.append(row)
    # An instance's own `matrix_world` is slower, and can be wrong for the first in the list.
    matrices = np.empty((place + 1, 4, 4), np.float32)
    depsgraph.object_instances.foreach_get("matrix_world", matrices.ravel())
    return {
        owner: {
            source: _batch(listed, matrices, owners[owner])
            for source, listed in parts.items()
            if source
        }
        for owner, parts in found.items()
    }


def is_own_mesh(instance: bpy.types.DepsgraphObjectInstance) -> bool:
    """Returns whether an instance is the mesh of a curve or text, which its node has already."""
    is_meshed = instance.parent.type in MESHED_TYPES and instance.object.type == "MESH"
    return is_meshed and _is_own_part(instance)


def _is_own_part(instance: bpy.types.DepsgraphObjectInstance) -> bool:
    is_own = instance.object.original == instance.parent.original
    return is_own and numbers(instance.persistent_id)[1] == _NO_LEVEL


def _batch(listed: _Listed, matrices: Matrices, attributes: OuterAttributes) -> Batch:
    rows = np.array(listed.rows, np.intp)
    values = {
        name: column.take(rows, axis=0, mode="clip") * (rows >= 0)[:, None]
        for name, column in attributes.values.items()
    }
    return Batch(matrices[listed.places], values)

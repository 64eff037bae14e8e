"""Warns if a clip changes the UVs, colours or materials on a mesh, which no track can hold."""

from functools import cached_property

import bpy
import numpy as np

from ...arrays import Array
from ...paw.enums import Semantic
from ...report import Code, Warnings
from ..meshes.arrays import read_mesh
from .shapes import Evaluated, ExportedShape, mesh_of

_TOLERANCE = 1e-3
_ORDER = "the order of its corners"


class ValueWatch:
    """Compares the values on one mesh with those of the stored pose, and warns at most once."""

    def __init__(self, warnings: Warnings, shape: ExportedShape) -> None:
        self._warnings, self._shape, self._has_warned = warnings, shape, False

    def check(self, evaluated: Evaluated) -> None:
        if self._has_warned or not (change := self._change(evaluated)):
            return
        text = (
            f"a clip changes {change}, which the file cannot animate, so it is as on the stored "
            "frame. Animate that in the material or in the engine."
        )
        self._warnings.add(Code.UNSUPPORTED_ANIMATION, self._shape.owner.name, text)
        self._has_warned = True

    def _change(self, evaluated: Evaluated) -> str:
        values, stored = _read(evaluated[self._shape.owner]), self._stored
        is_reordered = not np.array_equal(values.pop(_ORDER, ()), stored.get(_ORDER, ()))
        for label in [label for label in values if label in stored]:
            now, before = values[label], stored[label]
            if now.shape != before.shape:
                continue
            if is_reordered:  # A face that is cut up anew has other corners, but the same values.
                now, before = _extremes(now), _extremes(before)
            if now.dtype.kind != "f":
                if (now != before).any():
                    return label
            elif (size := np.abs(now - before).max()) > _TOLERANCE:
                return f"{label} by {size:.2g}"
        return ""

    @cached_property
    def _stored(self) -> dict[str, Array]:
        return _read(self._shape.stored()[self._shape.owner])


def _extremes(values: Array) -> Array:
    return np.sort(values, axis=0)[[0, -1]]


def _read(owner: bpy.types.Object) -> dict[str, Array]:
    """Returns what a mesh has besides its shape, by how a warning names it."""
    with mesh_of(owner) as source:
        if not (source and (mesh := read_mesh(source, "", ""))):
            return {}
        names = np.array([getattr(material, "name", "") for material in source.materials] or [""])
    slots = mesh.triangle_slots
    slots = np.zeros(len(mesh.triangles), np.intp) if slots is None else slots
    values = {_ORDER: mesh.corner_vertices, "its materials": names[slots]}
    for layer in mesh.layers:
        kind = "UV map" if layer.semantic is Semantic.UV else "colour attribute"
        data = layer.data / np.float32(255) if layer.data.dtype == np.uint8 else layer.data
        values[f"its {kind} {layer.name!r}"] = data
    return values

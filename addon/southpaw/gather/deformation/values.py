"""Finds changes to the UVs, colours or materials on a mesh, which no track can hold."""

from dataclasses import dataclass, field
from typing import Self

import bpy
import numpy as np

from ...arrays import Array
from ...paw.enums import Semantic
from ..meshes.arrays import read_corner_vertices, read_layers, read_triangle_slots

_TOLERANCE = 1e-3


@dataclass(frozen=True)
class SurfaceValues:
    """All that a mesh has at one moment besides its shape."""

    corner_vertices: Array
    by_label: dict[str, Array] = field(default_factory=dict)
    """A label is how a warning names the values."""

    @classmethod
    def read(cls, mesh: bpy.types.Mesh | None) -> Self:
        if not (mesh and mesh.polygons):
            return cls(np.zeros(0))
        names = np.array([getattr(material, "name", "") for material in mesh.materials] or [""])
        slots = read_triangle_slots(mesh, len(names))
        values = {"materials": names[[0] * len(mesh.loop_triangles) if slots is None else slots]}
        for layer in read_layers(mesh):
            kind = "UV map" if layer.semantic is Semantic.UV else "colour attribute"
            data = layer.data / np.float32(255) if layer.data.dtype == np.uint8 else layer.data
            values[f"{kind} {layer.name!r}"] = data
        return cls(read_corner_vertices(mesh), values)

    def change_from(self, earlier: Self) -> str:
        """Returns the first change as a warning names it, or else an empty string."""
        is_reordered = not np.array_equal(self.corner_vertices, earlier.corner_vertices)
        for label, now in self.by_label.items():
            before = earlier.by_label.get(label)
            if before is None or now.shape != before.shape:
                continue
            if is_reordered:  # A face that is cut up anew has other corners, but the same values.
                now, before = (np.sort(values, axis=0)[[0, -1]] for values in (now, before))
            if now.dtype.kind != "f":
                if (now != before).any():
                    return label
            elif (size := np.abs(now - before).max()) > _TOLERANCE:
                return f"{label} by {size:.2g}"
        return ""

"""The shape that the file gives an object, and how Blender's differs from it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

import bpy
import numpy as np

from ...arrays import Array, Floats, longest, zeroed
from ...paw.enums import Semantic
from ...report import Code
from ...snapshot.deformation import Sample
from ...snapshot.meshes import CornerMesh
from ..buffers import read
from ..job import Job
from ..links import active_modifiers
from ..meshes.arrays import (
    mesh_data,
    move_vertices,
    read_corner_vertices,
    read_mesh,
    read_normals,
    read_positions,
    temporary_mesh,
)
from ..meshes.distance import farthest
from ..meshes.morphs import morph_weights
from ..meshes.skinning import Skinning, morphed, transformed
from ..meshes.skins import Binding, deforming_rig
from ..meshes.tolerance import tolerance_of

Evaluated = Mapping[bpy.types.Object, bpy.types.Object]
"""Maps objects to what Blender has evaluated for them at one moment."""

_VALUE_TOLERANCE = 1e-3
"""UVs and colours may change by this much without a warning."""
_SURFACE_POINTS = 1000
"""Surfaces with different vertices are compared at about so many points of each."""


class ExportedShape:
    """The mesh that the file has for one object, with its shape keys and its skin."""

    def __init__(
        self,
        job: Job,
        owner: bpy.types.Object,
        nodes: Sequence[int],
        mesh: CornerMesh | None,
        binding: Binding | None,
    ) -> None:
        """`mesh` is None if the object has no faces on the stored frame."""
        self._job, self.owner, self.nodes, self.mesh, self.binding = (
            job,
            owner,
            nodes,
            mesh,
            binding,
        )
        self.rig = deforming_rig(owner) if binding else None
        self.objects = [owner, self.rig] if self.rig else [owner]
        self.vertex_count = len(mesh.positions) if mesh else 0
        self.tolerance = tolerance_of(job, owner, mesh.positions if mesh else np.zeros((1, 3)))
        self._triangulates = "TRIANGULATE" in (
            modifier.type for modifier in active_modifiers(owner)
        )

    def stored(self) -> Evaluated:
        """Returns its objects in the stored pose."""
        depsgraph = self._job.evaluate()
        return {owner: owner.evaluated_get(depsgraph) for owner in self.objects}

    def sample(self, evaluated: Evaluated) -> Sample | None:
        """Returns what Blender's mesh adds to the file's, or None if it has other faces."""
        with _mesh_of(evaluated[self.owner]) as source:
            if self.mesh is None:
                return None if source and source.polygons else Sample(*np.zeros((2, 0, 3)))
            if not (source and self._has_the_vertices(source)):
                return None
            positions, on_corners = read_positions(source), self.mesh.normals.on_corners
            if not self._triangulates or self._has_the_faces(source):
                normals = read_normals(source, on_corners)
            else:  # Triangulate has turned some diagonals, which the file keeps as they were.
                with temporary_mesh(self.stored()[self.owner]) as stored:
                    assert stored
                    normals = read_normals(move_vertices(stored, positions), on_corners)
        weights, keys = morph_weights(evaluated[self.owner]), self.mesh.shape_keys
        weights = weights if keys else ()
        positions -= morphed(self.mesh.positions, [key.positions for key in keys], weights)
        normals -= morphed(self.mesh.normals.data, [key.normals for key in keys], weights)
        return Sample(zeroed(positions), zeroed(normals))

    def skin_error(self, evaluated: Evaluated) -> float:
        """Returns how far the skinned mesh of the file is from Blender's."""
        assert self.mesh and self.rig
        owner, mesh = evaluated[self.owner], self.mesh
        offsets = [key.positions for key in mesh.shape_keys]
        unposed = morphed(mesh.positions, offsets, morph_weights(owner))
        posed = transformed(unposed, self._skinning.matrices(owner, evaluated[self.rig]))
        source = mesh_data(owner)
        positions = read_positions(source)
        if self._has_the_vertices(source):
            return longest(posed - positions)
        if not len(triangles := read(source.loop_triangles, "vertices", np.int32, 3)):
            return longest(np.ptp(posed, axis=0))
        own_triangles = mesh.corner_vertices[mesh.triangles]
        return max(
            farthest(_some(posed[own_triangles[:, 0]]), positions, triangles),
            farthest(_some(positions[triangles[:, 0]]), posed, own_triangles),
        )

    def warn_of_changed_values(self, evaluated: Evaluated) -> bool:
        """Warns if UVs, colours or materials differ from the stored ones, and tells if they do."""
        for label, values in _surface_values(evaluated[self.owner]).items():
            stored = self._stored_values.get(label)
            if stored is None or stored.shape != values.shape or self._triangulates:
                continue
            change = np.abs(values - stored).max() if values.dtype.kind == "f" else 0
            if change > _VALUE_TOLERANCE or (values.dtype.kind != "f" and (values != stored).any()):
                size = f" by {change:.2g}" if change else ""
                text = (
                    f"a clip changes {label}{size}, which the file cannot animate, so it is as on "
                    "the stored frame. Animate that in the material or in the engine."
                )
                self._job.warnings.add(Code.UNSUPPORTED_ANIMATION, self.owner.name, text)
                return True
        return False

    @cached_property
    def _skinning(self) -> Skinning:
        assert self.mesh and self.rig and self.binding
        return Skinning(self.mesh, self.stored()[self.rig], self.binding.joints)

    @cached_property
    def _stored_values(self) -> dict[str, Array]:
        return _surface_values(self.stored()[self.owner])

    def _has_the_vertices(self, source: bpy.types.Mesh) -> bool:
        """Tells whether each vertex of `source` is the file's vertex of the same index."""
        assert self.mesh
        counts = len(source.vertices), len(source.loops)
        if counts != (self.vertex_count, len(self.mesh.corner_vertices)):
            return False
        return self._triangulates or self._has_the_faces(source)

    def _has_the_faces(self, source: bpy.types.Mesh) -> bool:
        assert self.mesh
        return np.array_equal(read_corner_vertices(source), self.mesh.corner_vertices)


def _mesh_of(owner: bpy.types.Object) -> AbstractContextManager[bpy.types.Mesh | None]:
    return nullcontext(mesh_data(owner)) if owner.type == "MESH" else temporary_mesh(owner)


def _some(points: Floats) -> Floats:
    return points[:: len(points) // _SURFACE_POINTS + 1]


def _surface_values(owner: bpy.types.Object) -> dict[str, Array]:
    """Returns what a mesh has besides its shape, by how a warning names it."""
    with _mesh_of(owner) as source:
        if not (source and (mesh := read_mesh(source, "", ""))):
            return {}
        names = np.array([getattr(material, "name", "") for material in source.materials] or [""])
    values = {
        "its materials": names[:1] if mesh.triangle_slots is None else names[mesh.triangle_slots]
    }
    for layer in mesh.layers:
        kind = "UV map" if layer.semantic is Semantic.UV else "colour attribute"
        data = layer.data / np.float32(255) if layer.data.dtype == np.uint8 else layer.data
        values[f"its {kind} {layer.name!r}"] = data
    return values

"""The shape that the file gives an object, and how Blender's differs from it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

import bpy
import numpy as np

from ...arrays import zeroed
from ...snapshot.deformation import Sample
from ...snapshot.meshes import CornerMesh
from ..job import Job
from ..links import active_modifiers
from ..meshes.arrays import (
    mesh_data,
    move_vertices,
    read_corner_vertices,
    read_normals,
    read_positions,
    temporary_mesh,
)
from ..meshes.morphs import morph_weights
from ..meshes.skinning import morphed
from ..meshes.skins import Binding, deforming_rig
from ..meshes.tolerance import tolerance_of

Evaluated = Mapping[bpy.types.Object, bpy.types.Object]
"""Maps objects to what Blender has evaluated for them at one moment."""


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
        self.has_custom_normals = False
        """Whether any mesh that was sampled has had them."""
        self.vertex_count = len(mesh.positions) if mesh else 0
        self.tolerance = tolerance_of(job, owner, mesh.positions if mesh else np.zeros((1, 3)))
        self.modifier_types = {modifier.type for modifier in active_modifiers(owner)}
        self.triangulates = "TRIANGULATE" in self.modifier_types

    def stored(self) -> Evaluated:
        """Returns its objects in the stored pose."""
        depsgraph = self._job.evaluate()
        return {owner: owner.evaluated_get(depsgraph) for owner in self.objects}

    def sample(self, evaluated: Evaluated) -> Sample | None:
        """Returns what Blender's mesh adds to the file's, or None if it has other faces."""
        with mesh_of(evaluated[self.owner]) as source:
            if self.mesh is None:
                return None if source and source.polygons else Sample(*np.zeros((2, 0, 3)))
            if not (source and self.has_the_vertices(source)):
                return None
            self.has_custom_normals |= source.has_custom_normals
            positions, on_corners = read_positions(source), self.mesh.normals.on_corners
            if not self.triangulates or self._has_the_faces(source):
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

    def has_the_vertices(self, source: bpy.types.Mesh) -> bool:
        """Tells whether each vertex of `source` is the file's vertex of the same index."""
        assert self.mesh
        counts = len(source.vertices), len(source.loops)
        if counts != (self.vertex_count, len(self.mesh.corner_vertices)):
            return False
        return self.triangulates or self._has_the_faces(source)

    def _has_the_faces(self, source: bpy.types.Mesh) -> bool:
        assert self.mesh
        return np.array_equal(read_corner_vertices(source), self.mesh.corner_vertices)


def mesh_of(owner: bpy.types.Object) -> AbstractContextManager[bpy.types.Mesh | None]:
    """Gives the mesh of an evaluated object of any type, for the length of a block."""
    return nullcontext(mesh_data(owner)) if owner.type == "MESH" else temporary_mesh(owner)

"""The shape that the file gives an object, and how Blender's differs from it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

import bpy
import numpy as np

from ...arrays import Floats, Ints, zeroed
from ...paw.enums import Format, Semantic
from ...report import Code
from ...snapshot.deformation import Sample
from ...snapshot.meshes import CornerMesh, Layer
from ..buffers import read, read_cache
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
from ..meshes.modifiers import may_crease
from ..meshes.morphs import morph_weights
from ..meshes.skins import Binding, deforming_rig
from ..meshes.tolerance import tolerance_of
from .matching import Corners, match_corners
from .values import SurfaceValues

Evaluated = Mapping[bpy.types.Object, bpy.types.Object]
"""Maps objects to what Blender has evaluated for them at one moment."""

_AREA_TOLERANCE = 0.005
_NO_VECTORS = np.zeros((0, 3), np.float32)
_NO_NORMALS = Layer(Semantic.NORMAL, Format.FLOAT32X3, _NO_VECTORS)
_NO_FACES = CornerMesh(
    "", "", _NO_VECTORS, _NO_NORMALS, (), np.zeros(0, int), np.zeros((0, 3), int)
)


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
        self._job, self.owner, self.nodes = job, owner, nodes
        self.mesh, self.binding = mesh or _NO_FACES, binding
        self.rig = deforming_rig(owner) if binding else None
        self.objects = [owner, self.rig] if self.rig else [owner]
        self.has_custom_normals = False
        """Whether any mesh that was sampled has had them."""
        self.vertex_count = len(self.mesh.positions)
        self.tolerance = tolerance_of(job, owner, mesh.positions if mesh else np.zeros((1, 3)))
        self.modifier_types = {modifier.type for modifier in active_modifiers(owner)}
        self._triangulates = "TRIANGULATE" in self.modifier_types
        self._matches: dict[bytes, Ints | None] = {}
        self._has_other_values = False
        self.sampled_normals = self._choose_normals() if mesh and not self.rig else np.arange(0)

    def _choose_normals(self) -> Ints:
        """Returns the normals that a sample keeps: all, or the first of each face if it is flat."""
        with mesh_of(self.stored()[self.owner]) as stored:
            if stored and may_crease(self.owner, stored):
                self.mesh = self.mesh.with_corner_normals()
            elif stored and stored.normals_domain == "FACE" and self._has_the_faces(stored):
                return read(stored.polygons, "loop_start", np.int32)
        return np.arange(len(self.mesh.normals.data))

    def stored(self) -> Evaluated:
        """Returns its objects in the stored pose."""
        depsgraph = self._job.evaluate()
        return {owner: owner.evaluated_get(depsgraph) for owner in self.objects}

    def sample(self, evaluated: Evaluated) -> Sample | None:
        """Returns what Blender's mesh adds to the file's, or None if it has other faces."""
        with mesh_of(evaluated[self.owner]) as source:
            if self.mesh is _NO_FACES:
                return None if source and source.polygons else Sample(_NO_VECTORS, _NO_VECTORS)
            if not (source and (arrays := self._in_file_order(source))):
                return None
            self.has_custom_normals |= source.has_custom_normals
        (positions, normals), weights = arrays, morph_weights(evaluated[self.owner])
        positions -= self.mesh.morphed_positions(weights)
        normals -= self.mesh.morphed_normals(weights).take(self.sampled_normals, axis=0)
        return Sample(zeroed(positions), zeroed(normals))

    def check_values(self, evaluated: Evaluated) -> None:
        """Warns, at most once, if its UVs, colours or materials differ from the stored ones."""
        if self._has_other_values:
            return
        if change := self._values(evaluated).change_from(self._stored_values):
            self._has_other_values = True
            text = (
                f"a clip changes its {change}, which the file cannot animate, so it is as on the "
                "stored frame. Animate that in the material or in the engine."
            )
            self._job.warnings.add(Code.UNSUPPORTED_ANIMATION, self.owner.name, text)

    @cached_property
    def _stored_values(self) -> SurfaceValues:
        return self._values(self.stored())

    def _values(self, evaluated: Evaluated) -> SurfaceValues:
        with mesh_of(evaluated[self.owner]) as source:
            return SurfaceValues.read(source)

    def has_the_vertices(self, source: bpy.types.Mesh) -> bool:
        """Tells whether each vertex of `source` is the file's vertex of the same index."""
        return self._has_the_counts(source) and (self._triangulates or self._has_the_faces(source))

    def folds_faces(self, evaluated: Evaluated, sample: Sample) -> bool:
        """Tells whether the file's triangles overlap, where Blender cuts an n-gon up anew."""
        with mesh_of(evaluated[self.owner]) as source:
            if not (source and source.polygons) or self.mesh.shape_keys:
                return False
            if read(source.polygons, "loop_total", np.int32).max() <= 4:
                return False
            expected = read(source.loop_triangles, "area", np.float32).sum()
        positions = self.mesh.positions + sample.positions
        a, b, c = positions[self.mesh.corner_vertices[self.mesh.triangles.T]]
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        return bool(area > expected * (1 + _AREA_TOLERANCE))

    def _in_file_order(self, source: bpy.types.Mesh) -> tuple[Floats, Floats] | None:
        """Returns the positions and the sampled normals of `source`, if it has the file's faces."""
        if not self._has_the_counts(source):
            return None
        positions, on_corners = read_positions(source), self.mesh.normals.on_corners
        rows = self.sampled_normals
        if self._has_the_faces(source):
            if on_corners and source.normals_domain == "FACE" and len(source.polygons) == len(rows):
                return positions, read_cache(source.polygon_normals, "vector", np.float32, 3)
            return positions, read_normals(source, on_corners).take(rows, axis=0)
        with temporary_mesh(self.stored()[self.owner]) as stored:
            if not (stored and self._has_the_counts(stored) and self._has_the_faces(stored)):
                return None
            if self._triangulates:  # It has turned diagonals, which the file keeps as they were.
                return positions, read_normals(move_vertices(stored, positions), on_corners)[rows]
            order = (numbering := read_corner_vertices(source)).tobytes()
            if order not in self._matches:
                self._matches[order] = match_corners(Corners.read(stored), Corners.read(source))
        if (corners := self._matches[order]) is None:
            return None
        vertices = np.arange(self.vertex_count)
        vertices[self.mesh.corner_vertices] = numbering[corners]
        normals = read_normals(source, on_corners)[corners if on_corners else vertices]
        return positions[vertices], normals[rows]

    def _has_the_counts(self, source: bpy.types.Mesh) -> bool:
        counts = len(source.vertices), len(source.loops)
        return counts == (self.vertex_count, len(self.mesh.corner_vertices))

    def _has_the_faces(self, source: bpy.types.Mesh) -> bool:
        return np.array_equal(read_corner_vertices(source), self.mesh.corner_vertices)


def mesh_of(owner: bpy.types.Object) -> AbstractContextManager[bpy.types.Mesh | None]:
    """Gives the mesh of an evaluated object of any type, for the length of a block."""
    return nullcontext(mesh_data(owner)) if owner.type == "MESH" else temporary_mesh(owner)

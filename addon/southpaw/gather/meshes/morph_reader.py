"""Reads shape keys as morph targets, taking them through the mesh's modifiers."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

import bpy
import numpy as np

from ...arrays import Floats, longest, zeroed
from ...report import Code
from ...snapshot.meshes import CornerMesh, Deltas, ShapeKey
from ..job import Job
from ..links import active_modifiers
from .arrays import mesh_data, read_corner_vertices, read_normals, read_positions
from .morphs import key_positions, morph_keys, morph_weights
from .remerged import read_remerged
from .tolerance import tolerance_of
from .vertex_groups import Weights, read_groups

STILL_NORMAL = 1e-5
"""A normal whose components change by less than this gets no delta."""

Result = TypeVar("Result")
Steps = Generator[None, None, Result]
"""Work that yields whenever it waits for the dependency graph to be evaluated."""

Reshape = Callable[[Floats], Steps[bpy.types.Mesh]]
"""Returns the mesh that the modifiers make of these positions, valid until the next step."""


@dataclass(frozen=True)
class MorphReader:
    job: Job
    owner: bpy.types.Object
    mesh: CornerMesh
    """What the modifiers make of the basis."""
    reshape: Reshape
    modified: bool = False
    """Whether any modifier applies."""
    refit: Callable[[Floats], bpy.types.Mesh] | None = None
    """Moves the vertices of `mesh` itself; given where keys might only turn its diagonals."""

    def read(self) -> Steps[CornerMesh]:
        """Returns the mesh with its shape keys."""
        basis = key_positions(self.owner.data.shape_keys.reference_key)
        weights = np.array(morph_weights(self.owner), np.float32)
        keys, now, halfway = [], basis.copy(), basis.copy()
        blended = np.zeros_like(weights)  # This is 1 for the keys that go into the blends.
        for number, (key, offsets) in enumerate(self._offsets(basis)):
            shape_key, is_exact = yield from self._shape_key(key, basis, offsets)
            keys.append(shape_key)
            if self.modified and is_exact and len(shape_key.positions.rows):
                blended[number] = 1
                now += offsets * weights[number]
                halfway += offsets / 2
        mesh = replace(self.mesh, shape_keys=tuple(keys))
        if self.modified:
            blends = [(now, weights * blended), (halfway, blended / 2)]
            yield from self._check_blends(mesh, blends)
        return mesh

    def _offsets(self, basis: Floats) -> Iterator[tuple[bpy.types.ShapeKey, Floats]]:
        """Yields how far each key moves the unmodified mesh, at a value of 1."""
        groups: Callable[[], Weights] = cache(lambda: read_groups(mesh_data(self.owner)))
        first = self.owner.data.shape_keys.reference_key
        for key in morph_keys(self.owner):
            start = basis if key.relative_key == first else key_positions(key.relative_key)
            offsets = key_positions(key) - start
            if group := self.owner.vertex_groups.get(key.vertex_group):
                offsets *= groups().of(group.index, len(offsets))[:, None]
            if not np.isfinite(offsets).all():
                text = f"shape key {key.name!r} holds values that are not numbers, taken as 0."
                self.job.warnings.add(Code.INVALID_NUMBER, self.owner.name, text)
                zeroed(offsets)
            yield key, offsets

    def _shape_key(
        self, key: bpy.types.ShapeKey, basis: Floats, offsets: Floats
    ) -> Steps[tuple[ShapeKey, bool]]:
        """Returns the key, and whether Blender's mesh keeps its vertices under it."""
        empty = ShapeKey(key.name, Deltas.none(), Deltas.none(), (key.slider_min, key.slider_max))
        if not offsets.any():
            return empty, True
        cause = f"shape key {key.name!r}"
        shaped = yield from self.reshape(basis + offsets)
        if exact := self._with_own_faces(shaped, cause):
            normals = read_normals(exact, self.mesh.normals.on_corners)
            return self._moved(empty, read_positions(exact), normals), True
        advice = "Keep merged vertices together in the key, or apply the modifiers."
        if remerged := read_remerged(shaped, self.mesh):
            size = tolerance_of(self.job, self.owner, self.mesh.positions).text(remerged.error)
            self._warn(
                f"{cause} changes which vertices {self._modifiers()} merge. The file keeps those "
                f"of the basis, which are up to {size} from Blender's. {advice}"
            )
            return self._moved(empty, remerged.positions, remerged.normals), False
        self._warn(
            f"{cause} changes which faces {self._modifiers()} make, so it moves nothing. {advice}"
        )
        return empty, False

    def _moved(self, key: ShapeKey, positions: Floats, normals: Floats) -> ShapeKey:
        return replace(
            key,
            positions=Deltas.between(self.mesh.positions, positions),
            normals=Deltas.between(self.mesh.normals.data, normals, STILL_NORMAL),
        )

    def _with_own_faces(self, shaped: bpy.types.Mesh, cause: str) -> bpy.types.Mesh | None:
        """Returns a result of the modifiers on the faces of `mesh`, unless it has others."""
        if len(shaped.vertices) != len(self.mesh.positions):
            return None
        corners = self.mesh.corner_vertices
        if not self.modified or np.array_equal(read_corner_vertices(shaped), corners):
            return shaped
        if not self.refit or len(shaped.loops) != len(corners):
            return None
        self._warn(
            f"Triangulate splits faces another way under {cause}; the file keeps one way. "
            "Set its quad method to Fixed."
        )
        return self.refit(read_positions(shaped))

    def _check_blends(
        self, mesh: CornerMesh, blends: Iterable[tuple[Floats, Floats]]
    ) -> Steps[None]:
        """Each key is exact alone at 1, but a modifier need not be linear in between."""
        error = 0.0
        for positions, weights in blends:
            reshaped = yield from self.reshape(positions)
            shaped = self._with_own_faces(reshaped, "a blend of its shape keys")
            if shaped is None:
                self._warn(
                    f"a blend of its shape keys changes which faces {self._modifiers()} make."
                )
                return
            morphed = mesh.morphed_positions(weights.tolist())
            error = max(error, longest(read_positions(shaped) - morphed))
        tolerance = tolerance_of(self.job, self.owner, mesh.positions)
        if error > tolerance.distance:
            self._warn(
                f"a blend of its shape keys is {tolerance.text(error)} from what "
                f"{self._modifiers()} make of it. Apply those to see what an engine draws."
            )

    def _modifiers(self) -> str:
        names = ", ".join(modifier.name for modifier in active_modifiers(self.owner))
        return f"its modifiers ({names})"

    def _warn(self, text: str) -> None:
        self.job.warnings.add(Code.APPROXIMATE_MORPH, self.owner.name, text)

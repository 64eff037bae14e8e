"""The copies of each rigid mesh, as Blender and the file each draw them."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import bpy
import numpy as np

from ...arrays import Floats, Mask, Matrices
from ...paw.read.draws import Draw
from ..comparison import Comparison
from ..reference.drawn import Drawn
from ..reference.meshes import read_positions
from ..reference.space import ROUNDING, Space
from .tolerances import HUMAN, MEASURED_TOLERANCE

_PROBES = np.array([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]], bool)
"""Four corners of a box, which settle where all of it is."""


@dataclass(eq=False)
class Expected:
    """One mesh of Blender's, with the copies that the file has not been found to draw yet."""

    drawn: Drawn
    key: Hashable
    """It stays equal while the mesh is unchanged."""
    triangles: int
    box: Floats
    unmatched: Mask
    any_turn: bool = False
    """Whether only the origin and the size of each copy count."""

    def probes(self, matrices: Matrices) -> Floats:
        """Returns where these matrices put the mesh, as (n, k) metres."""
        corners = (matrices.reshape(-1, 16) @ self._to_probes).reshape(-1, 4, 3)
        if not self.any_turn:
            return corners.reshape(-1, 12)
        sides = np.linalg.norm(corners[:, :, None] - corners[:, None], axis=3).reshape(-1, 16)
        # A side sums the rounding of six coordinates.
        return np.hstack([matrices[:, 3, :3], sides / 4])

    def tolerance(self, matrices: Matrices) -> Floats:
        """Returns what rounding can do to the probes, as (n, 1) metres."""
        sizes = np.abs(matrices.transpose(1, 2, 0), order="C")[:, :3].max(axis=1)
        spread = sizes[:3].max(axis=0) * np.abs(self.box).max()
        return ROUNDING * (sizes[3] + spread + self.drawn.reach)[:, None]

    @cached_property
    def is_collapsed(self) -> bool:
        """Whether every copy has a scale of zero but for rounding, at which any mesh will do."""
        return all(np.abs(matrix[:3, :3]).max() < ROUNDING / 4 for matrix in self.drawn.matrices)

    @cached_property
    def _to_probes(self) -> Floats:
        """(16, 12): takes a flattened matrix to the corners that it places."""
        corners = np.ones((4, 4))
        corners[:, :3] = np.where(_PROBES, self.box[1], self.box[0])
        return (corners.T[:, None, :, None] * np.eye(4, 3)[:, None]).reshape(16, 12)


@dataclass(eq=False)
class Found:
    """The draws that share a node's name, a mesh and its materials."""

    name: str
    draw: Draw
    key: Hashable
    triangles: int
    matrices: Matrices
    mirrored: Mask
    unmatched: Mask

    @property
    def object_name(self) -> str:
        return self.name.removesuffix(" instances") if self.draw.scatter else self.name

    def slack(self, comparison: Comparison) -> float:
        """Gives the metres by which a clip may be off. Instances may move as a mesh may."""
        factor = MEASURED_TOLERANCE * HUMAN / comparison.options.clip_error
        return comparison.slack.get(self.name, 0) * (max(1, factor) if self.draw.scatter else 1)


def expected_meshes(
    drawn: Iterable[Drawn], space: Space, revisions: Counter[bpy.types.ID]
) -> list[Expected]:
    """`revisions` counts how often Blender has evaluated each object's modifiers again."""
    meshes: dict[bpy.types.Mesh, tuple[Hashable, int, Floats]] = {}
    expected, made = [], Counter[bpy.types.Object]()
    for shown in drawn:
        source, mesh = shown.source, shown.data
        if mesh not in meshes:
            positions = read_positions(mesh, space)
            made[source] += 1
            origin = (source, made[source], revisions[source]) if source.modifiers else source.data
            key: Hashable = origin, zlib.crc32(positions.data)
            box = np.array([positions.min(axis=0), positions.max(axis=0)], float)
            meshes[mesh] = key, len(mesh.loop_triangles), box
        key, count, box = meshes[mesh]
        unmatched = np.ones(len(shown.matrices), bool)
        expected.append(Expected(shown, (key, count, shown.materials), count, box, unmatched))
    return expected


def found_meshes(draws: Iterable[Draw]) -> list[Found]:
    groups = defaultdict(list)
    for draw in draws:
        tables = draw.mesh.tables
        slots = tables.span("slots", (draw.scatter or draw.node).raw["materials"])
        groups[draw.node.name, (tables, draw.mesh.index, slots.tobytes())].append(draw)
    found, triangles = [], dict[Hashable, int]()
    for (name, key), group in groups.items():
        if key not in triangles:
            triangles[key] = len(group[0].mesh.triangles())
        parts = [draw.matrices for draw in group]
        mirrored = np.array([draw.mirrored for draw in group]).repeat(list(map(len, parts)))
        matrices = parts[0] if len(parts) == 1 else np.concatenate(parts)
        unmatched = np.ones(len(matrices), bool)
        found.append(Found(name, group[0], key, triangles[key], matrices, mirrored, unmatched))
    return found

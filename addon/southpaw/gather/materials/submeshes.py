"""The faces of a mesh that share a material, and the UV sets that the export adds for them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np

from ...arrays import Floats, Ints, Mask, zeroed
from ...paw.enums import Format, Semantic
from ...snapshot.meshes import CornerMesh, Layer


@dataclass(frozen=True, eq=False)
class Submesh:
    mesh: CornerMesh
    number: int
    added: dict[str, Floats] = field(default_factory=dict)
    """New UV sets (corners, 2) by name, of which only the submesh's own corners count."""

    @cached_property
    def triangles(self) -> Ints:
        """(n, 3) corners."""
        slots = self.mesh.triangle_slots
        return self.mesh.triangles if slots is None else self.mesh.triangles[slots == self.number]

    @cached_property
    def face_starts(self) -> Ints:
        """A face of the mesh starts at each corner that no triangle joins to an earlier one."""
        triangles, corners = self.mesh.triangles, len(self.mesh.corner_vertices)
        opened, closed = (
            np.bincount(end(triangles, 1), minlength=corners) for end in (np.min, np.max)
        )
        return np.append(0, np.flatnonzero((opened - closed).cumsum()[:-1] == 0) + 1)

    @cached_property
    def corner_faces(self) -> Ints:
        sizes = np.diff(self.face_starts, append=len(self.mesh.corner_vertices))
        return np.arange(len(sizes)).repeat(sizes)

    @cached_property
    def corners(self) -> Mask:
        """Which corners of the whole mesh belong to the submesh."""
        return np.bincount(self.triangles.ravel(), minlength=len(self.mesh.corner_vertices)) > 0

    @cached_property
    def area_vectors(self) -> Floats:
        """The normal (n, 3) of each triangle, as long as its area."""
        points = self.mesh.positions[self.mesh.corner_vertices[self.triangles]].astype(float)
        sides = points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]
        return zeroed(np.cross(*sides) / 2)

    def has_uvs(self, name: str) -> bool:
        return any(name in ("", layer.name) for layer in self.mesh.layers_of(Semantic.UV))

    def uvs(self, name: str) -> Floats:
        """Returns a UV set (corners, 2), or zeros if it is missing. No name means the default."""
        for layer in self.mesh.layers_of(Semantic.UV):
            if name in ("", layer.name):
                return zeroed(self.on_corners(layer).copy())
        return np.zeros((len(self.mesh.corner_vertices), 2), np.float32)

    def uv_areas(self, uvs: Floats) -> Floats:
        points = uvs[self.triangles].astype(float)
        first, second = (points[:, 1] - points[:, 0]).T, (points[:, 2] - points[:, 0]).T
        return abs(first[0] * second[1] - first[1] * second[0]) / 2

    def on_corners(self, layer: Layer) -> Floats:
        return layer.data if layer.on_corners else layer.data[self.mesh.corner_vertices]


def unused_name(stem: str, meshes: Iterable[CornerMesh], taken: Iterable[str] = ()) -> str:
    used = {*taken, *(layer.name for mesh in meshes for layer in mesh.layers)}
    names = (f"{stem}.{number:03}" if number else stem for number in count())
    return next(name for name in names if name not in used)


def with_added_uvs(mesh: CornerMesh, submeshes: Iterable[Submesh]) -> CornerMesh:
    """The new sets follow the artist's."""
    added: dict[str, Floats] = {}
    for submesh in submeshes:
        for name, uvs in submesh.added.items():
            joined = added.setdefault(name, np.zeros(uvs.shape, np.float32))
            joined[submesh.corners] = uvs[submesh.corners]
    layers = [Layer(Semantic.UV, Format.FLOAT32X2, uvs, True, name) for name, uvs in added.items()]
    return replace(mesh, layers=(*mesh.layers, *layers))

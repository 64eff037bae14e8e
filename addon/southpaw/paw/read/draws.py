"""All that a pose draws, as a flat list, and its vertices in the world."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from operator import attrgetter

import numpy as np

from ...arrays import Floats, Ints, Matrices, normalized
from ...errors import Error
from ...threads import chunks
from ..enums import NodeFlag
from ..fields import NONE
from .materials import Material
from .meshes import Mesh
from .pose import Pose
from .records import views
from .views import Node, Scatter

MAX_TRIANGLES = 1 << 27
"""`world_triangles` gives at most this many, or 4.5 GiB. A small file can instance far more."""


@dataclass(frozen=True, eq=False)
class Draw:
    """One mesh, drawn once for a node or once for each instance of a scatter."""

    pose: Pose
    node: Node
    scatter: Scatter | None = None

    @cached_property
    def mesh(self) -> Mesh:
        return (self.scatter or self.node).mesh

    @property
    def materials(self) -> list[Material]:
        """It has one material for each submesh."""
        return (self.scatter or self.node).materials

    @property
    def mirrored(self) -> bool:
        """Whether the front face is flipped."""
        mirrored = bool(self.pose.mirrored[self.pose.slot(self.node)])
        return mirrored ^ self.node.mirrored ^ self.scatter.mirrored if self.scatter else mirrored

    @property
    def shadow_only(self) -> bool:
        """Whether the camera does not see it."""
        return (
            self.scatter or self.node
        ).shadow_only or NodeFlag.SHADOW_ONLY in self.pose.inherited

    @property
    def no_shadow(self) -> bool:
        """Whether it casts no shadow."""
        return (self.scatter or self.node).no_shadow or NodeFlag.NO_SHADOW in self.pose.inherited

    @property
    def count(self) -> int:
        """It is drawn this many times."""
        return len(self.scatter.instances) if self.scatter else 1

    @property
    def matrices(self) -> Matrices:
        """The world matrices (instances, 4, 4). `skinning`, if any, takes their place."""
        world = self.pose.world[self.pose.slot(self.node)]
        if not self.scatter:
            return world[None]
        return (self.scatter.instances.reshape(-1, 4) @ world).reshape(-1, 4, 4)

    @cached_property
    def skinning(self) -> Matrices | None:
        """The matrices (joints, 4, 4) that take a skinned mesh into the world."""
        if self.scatter or not self.node.skin or not self.mesh.joint_count:
            return None
        return self.pose.skinning_matrices(self.node)

    @property
    def weights(self) -> Floats:
        """The weight of each morph. A scatter has none."""
        return np.zeros(0) if self.scatter else self.pose.morph_weights(self.node)

    def positions(self) -> Floats:
        """Returns the positions (instances, vertices, 3) in the world, morphed and skinned."""
        return self._placed(self.mesh.positions)

    def normals(self) -> Floats | None:
        """Returns the unit normals (instances, vertices, 3) in the world."""
        if (normals := self.mesh.normals) is None:
            return None
        normals = self.mesh.morphed(normals, "normals", self.weights)
        if self.skinning is None:
            turned = normals @ _cofactors(self.matrices)
        else:
            cofactors = _cofactors(self._blended(self.skinning))
            turned = np.einsum("vi,vij->vj", normals, cofactors)[None]
        return normalized(-turned if self.mirrored else turned)

    def triangles(self, lod: int = 0) -> Floats:
        """Returns the triangles (instances, n, 3, 3) in the world, wound to face outward."""
        return self._wound(self.positions(), self.mesh.triangles(lod=lod))

    def _wound(self, positions: Floats, corners: Ints) -> Floats:
        corners = corners[:, ::-1] if self.mirrored else corners
        return positions.astype(np.float32).take(corners, axis=1)

    def _placed(self, positions: Floats) -> Floats:
        positions = self.mesh.morphed(positions, "positions", self.weights)
        if self.skinning is None:
            matrices = self.matrices
            return positions @ matrices[:, :3, :3] + matrices[:, 3:, :3]
        matrices = self._blended(self.skinning)
        return (np.einsum("vi,vij->vj", positions, matrices[:, :3]) + matrices[:, 3])[None]

    def _blended(self, skinning: Matrices) -> Floats:
        """Returns each vertex's own matrix (vertices, 4, 3)."""
        joints, weights = self.mesh.joints, self.mesh.weights
        assert joints is not None and weights is not None
        rows, result = skinning[:, :, :3].reshape(-1, 12), np.empty((len(joints), 1, 12))
        for part in chunks(len(joints), 4096):
            np.matmul(weights[part, None], rows.take(joints[part], axis=0), out=result[part])
        return result.reshape(-1, 4, 3)


def draws(pose: Pose) -> list[Draw]:
    """Lists the nodes that show a mesh, in order, and then the scatters."""
    tables, shown = pose.tables, pose.subtree.nodes[~pose.hidden]
    with_meshes = shown[tables["nodes"]["mesh"][shown] != NONE].tolist()
    result = [Draw(pose, Node(tables, index)) for index in with_meshes]
    for scatter in views(
        tables, "scatters", np.flatnonzero(np.isin(tables["scatters"]["node"], shown))
    ):
        if scatter.mesh:
            result.append(Draw(pose, scatter.node, scatter))
    return result


def world_triangles(listed: Sequence[Draw]) -> Floats:
    """Returns the triangles (n, 3, 3) of these draws as float32, in their order."""
    corners, positions = cache(Mesh.triangles), cache(attrgetter("positions"))
    drawn = [draw for draw in listed if len(corners(draw.mesh)) and not draw.shadow_only]
    sizes = [draw.count * len(corners(draw.mesh)) for draw in drawn]
    vertices = sum(draw.count * draw.mesh.vertex_count for draw in drawn)
    if (most := max(sum(sizes), vertices // 3)) > MAX_TRIANGLES:
        raise Error(f"{most:,} triangles are too many for one array. Walk scene.draws() instead.")
    result = np.empty((sum(sizes), 3, 3), np.float32)
    for draw, size, end in zip(drawn, sizes, accumulate(sizes), strict=True):
        triangles = draw._wound(draw._placed(positions(draw.mesh)), corners(draw.mesh))
        result[end - size : end] = triangles.reshape(-1, 3, 3)
    return result


def _cofactors(matrices: Floats) -> Floats:
    """Returns the inverse transposes times their determinants, which exist even at zero scale."""
    return np.cross(matrices[:, [1, 2, 0], :3], matrices[:, [2, 0, 1], :3])

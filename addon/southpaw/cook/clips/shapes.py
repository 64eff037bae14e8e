"""How far geometry reaches from each node."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ...arrays import Floats
from ...paw import model
from ...snapshot.meshes import CornerMesh
from ...space.basis import Basis


@dataclass(frozen=True)
class Shapes:
    """What hangs on the nodes, in each one's own space. A mesh is measured when asked for."""

    still: model.Document
    """The scene without its clips and meshes."""
    meshes: Sequence[CornerMesh]
    basis: Basis
    bone_lengths: dict[int, float]
    """By node, in file units. A rig without a skin may meet one in another file."""

    def radii(self) -> Floats:
        """(nodes,). A node with nothing on it counts as a metre, since an engine may add some."""
        radius, parents = self._radius, {each.parent for each in self.still.nodes}
        nodes = enumerate(self.still.nodes)
        radii = np.array(
            [float(n not in parents) if e.mesh is None else radius(e.mesh) for n, e in nodes]
        )
        radii[list(self.bone_lengths)] = list(self.bone_lengths.values())
        measured = {}
        for index, node in enumerate(self.still.nodes):
            if node.skin and node.mesh is not None:
                key = node.mesh, node.skin.inverse_binds.tobytes()
                if key not in measured:
                    measured[key] = self._joint_radii(node.mesh, node.skin)
                np.maximum.at(radii, node.skin.joints, measured[key])
            if node.posed_bounds is not None:
                radii[index] = max(radii[index], _longest(node.posed_bounds))
        for each in self.still.scatters:
            size = 1.0 if each.mesh is None else radius(each.mesh)
            far = _longest(each.instances[:, 3, :3]) + size * _longest(each.instances[:, :3, :3])
            radii[each.node] = max(radii[each.node], far)
        return radii

    def skin_sizes(self) -> dict[int, float]:
        """By armature, how large its largest skin is in the world. A pose cannot make it larger."""
        sizes: dict[int, float] = {}
        for node, world in zip(self.still.nodes, self.still.transforms.world, strict=True):
            if node.skin and node.mesh is not None and node.posed_bounds is not None:
                sides = np.ptp(node.posed_bounds, axis=0).clip(max=2 * self._radius(node.mesh))
                size = (sides @ np.abs(world[:3, :3])).max()
                sizes[node.skin.armature] = max(sizes.get(node.skin.armature, 0), float(size))
        return sizes

    def morph_size(self, node: int, morph: int) -> float:
        """Its longest delta."""
        mesh = self.still.nodes[node].mesh
        assert mesh is not None
        return _longest(self.meshes[mesh].shape_keys[morph].positions.values) * self.basis.unit

    @cached_property
    def _radius(self) -> Callable[[int], float]:
        """Of a mesh."""
        meshes, unit = self.meshes, self.basis.unit
        return cache(lambda mesh: _longest(meshes[mesh].positions) * unit)

    def _joint_radii(self, mesh: int, skin: model.Skin) -> Floats:
        """How far from each joint its farthest vertex lies."""
        points = self.basis.points(self.meshes[mesh].positions)
        joints, weights = self.meshes[mesh].influences()
        vertices, ranks = np.nonzero(weights > 0.01)
        joints = joints[vertices, ranks]
        order = joints.argsort(kind="stable")
        groups = np.split(vertices[order], np.bincount(joints).cumsum()[:-1])
        radii = np.zeros(len(skin.joints))
        for joint, (group, bind) in enumerate(zip(groups, skin.inverse_binds, strict=False)):
            radii[joint] = _longest(points.take(group, axis=0) @ bind[:3, :3] + bind[3, :3])
        return radii


def _longest(vectors: Floats) -> float:
    squares = np.einsum("...i,...i->...", vectors, vectors)
    return float(np.sqrt(squares.max(initial=0, where=np.isfinite(squares))))

"""Measures how far geometry reaches from each node, which is how far an error in it carries."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ...arrays import Floats, longest
from ...snapshot.clips import SkinBinding
from ...snapshot.scene import Snapshot
from ...space.basis import Basis
from ...space.transform import inverses, row_lengths
from ..skins import paths_to_common_ancestor


class Reach:
    """Measures what hangs on the nodes, in each one's own space, as it is asked for."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, meshes, unit = snapshot, snapshot.meshes, snapshot.unit
        self._mesh_radius = cache(lambda mesh: longest(meshes[mesh].positions) * unit)

    def radii(self) -> Floats:
        """Returns (nodes,). A node with nothing on it counts as a metre, as an engine may add some.

        A bone counts as at least its length, since its rig may meet a skin in another file.
        """
        nodes, radius = self._snapshot.nodes, self._mesh_radius
        parents, world = {node.parent for node in nodes}, self._snapshot.transforms.world
        radii = np.zeros(len(nodes))
        for index, node in enumerate(nodes):
            if node.mesh is not None:
                posed = 0 if node.posed_bounds is None else longest(node.posed_bounds)
                radii[index] = max(radius(node.mesh), posed)
            else:
                radii[index] = node.length if node.bone else index not in parents
        measured: dict[tuple[int, bytes, bytes], Floats] = {}
        for skin in self._snapshot.skins:
            if (mesh := nodes[skin.node].mesh) is not None:
                to_armature = world[skin.node] @ inverses(world[[skin.armature]])[0]
                to_armature = to_armature.round(5) + 0.0  # Copies of a character then match.
                key = mesh, skin.rest.tobytes(), to_armature.tobytes()
                if key not in measured:
                    measured[key] = self._joint_radii(mesh, skin, to_armature)
                np.maximum.at(radii, skin.joints, measured[key])
        for scatter in self._snapshot.scatters:
            instances = scatter.instances
            size = 1.0 if scatter.mesh is None else radius(scatter.mesh)
            farthest = longest(instances[:, 3, :3]) + size * longest(instances[:, :3, :3])
            radii[scatter.node] = max(radii[scatter.node], farthest)
        return radii

    def skin_sizes(self) -> dict[int, float]:
        """Returns the world size of each armature's largest skin. No pose makes it larger."""
        sizes: dict[int, float] = {}
        for skin in self._snapshot.skins:
            node = self._snapshot.nodes[skin.node]
            world = self._snapshot.transforms.world[skin.node]
            if node.mesh is not None and node.posed_bounds is not None:
                sides = np.ptp(node.posed_bounds, axis=0).clip(max=2 * self._mesh_radius(node.mesh))
                size = float((sides @ np.abs(world[:3, :3])).max())
                sizes[skin.armature] = max(sizes.get(skin.armature, 0), size)
        return sizes

    def skin_movers(self) -> Iterator[tuple[int, int, float]]:
        """Yields each node that can move a skin against its armature, that armature, and a factor.

        The node's error enters the skin's vertices both before and after the bones pose them, so
        it grows by that factor.
        """
        world = self._snapshot.transforms.world
        for skin in self._snapshot.skins:
            up, down = paths_to_common_ancestor(self._snapshot.nodes, skin.node, skin.armature)
            scales = row_lengths(world[[skin.armature, *skin.joints]]).max(axis=1)
            factor = 1 + float(scales.max() / max(scales[0], 1e-9))
            yield from ((node, skin.armature, factor) for node in (*up, *down))

    def morph_size(self, node: int, morph: int) -> float:
        """Returns the morph's longest delta."""
        mesh = self._snapshot.nodes[node].mesh
        assert mesh is not None
        deltas = self._snapshot.meshes[mesh].shape_keys[morph].positions.values
        return longest(deltas) * self._snapshot.unit

    def _joint_radii(self, mesh: int, skin: SkinBinding, to_armature: Floats) -> Floats:
        """Returns how far from each joint its farthest vertex lies."""
        source = self._snapshot.meshes[mesh]
        basis = Basis(self._snapshot.forward, self._snapshot.unit)
        points = basis.points(source.positions) @ to_armature[:3, :3] + to_armature[3, :3]
        joints, weights = source.influences()
        vertices, ranks = np.nonzero(weights > 0.01)
        joints = joints[vertices, ranks]
        order = joints.argsort(kind="stable")
        groups = np.split(vertices[order], np.bincount(joints).cumsum()[:-1])
        radii = np.zeros(len(skin.joints))
        for joint, (group, head) in enumerate(zip(groups, skin.rest[:, 3, :3], strict=False)):
            radii[joint] = longest(points.take(group, axis=0) - head)
        return radii

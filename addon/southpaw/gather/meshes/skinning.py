"""Poses a skinned mesh as an engine does."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...arrays import Floats, Matrices
from ...snapshot.meshes import CornerMesh
from ...space.transform import inverses
from ..buffers import read
from ..skeleton import JointMatrices, segment_joints


def is_posed(rig: bpy.types.Object) -> bool:
    """Tells whether any deform bone of an evaluated rig is away from rest."""
    moves = read(rig.pose.bones, "matrix_channel", np.float32, 4, 4) - np.identity(4)
    deforming = [bone.bone.use_deform for bone in rig.pose.bones]
    return bool(np.abs(moves[deforming]).max(initial=0) > 1e-4)


class Skinning:
    """Blends the joints of a rig for each vertex of a mesh, in the mesh's own space."""

    def __init__(self, mesh: CornerMesh, rig: bpy.types.Object, joints: Sequence[str]) -> None:
        self._joints, self._weights = mesh.influences()
        wanted = set(joints)
        bendy = [
            bone.name
            for bone in rig.data.bones
            if any(joint.name in wanted for joint in segment_joints(bone))
        ]
        self._reader = JointMatrices(rig, bendy)
        rows = {joint.name: row for row, joint in enumerate(self._reader.joints)}
        self._rows = [rows.get(name, 0) for name in joints]
        self._unmoved = [name == "" for name in joints]
        self._inverse_rests = inverses(
            self._reader.read(rig, posed=False)[self._rows].astype(float)
        )

    def matrices(self, owner: bpy.types.Object, rig: bpy.types.Object) -> Matrices:
        """Returns (vertices, 4, 4) for row vectors, from the evaluated objects."""
        moves = self._inverse_rests @ self._reader.read(rig)[self._rows]
        moves[self._unmoved] = np.identity(4)
        to_rig = np.array(rig.matrix_world.inverted_safe() @ owner.matrix_world).T[None]
        joints = to_rig @ moves @ inverses(to_rig)
        rows = joints.astype(np.float32).reshape(-1, 16).take(self._joints, axis=0)
        return (self._weights[:, None] @ rows).reshape(-1, 4, 4)


def transformed(positions: Floats, matrices: Matrices) -> Floats:
    """Applies one matrix to each position."""
    return np.einsum("vi,vij->vj", positions, matrices[:, :3, :3]) + matrices[:, 3, :3]

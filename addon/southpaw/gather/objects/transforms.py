"""Reads the local, world and rest matrices of the nodes."""

from collections.abc import Callable, Sequence
from itertools import compress

import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats, Ints, Mask, Matrices
from ...paw import model
from ...report import Code
from ...space.transform import determinants, inverses, is_flat
from ..buffers import stack_matrices
from ..job import Job
from ..rna import numbers
from ..skeleton import Joint, JointMatrices, segment_matrices
from ..versions import share_of_parent_bone
from .placements import Placement, Role

Evaluate = Callable[[int, bpy.types.Object], bpy.types.Object]
"""It returns what stands for an object, evaluated at the frame of this index."""

_IDENTITY = np.identity(4, np.float32)[None]
_SHRUNK = 0.02**2
"""A parent has shrunk to almost nothing at this share of the square of its largest size."""


def looks_along_z(owner: bpy.types.Object) -> bool:
    """Returns whether the object's node has the basis of cameras and lights."""
    return owner.type in {"CAMERA", "LIGHT"}


def parent_offset(owner: bpy.types.Object) -> Matrix:
    """Returns what lies between an object's own channels and its parent, or that parent's bone."""
    on_bone = owner.parent_type == "BONE" and owner.parent and owner.parent.type == "ARMATURE"
    if on_bone and (bone := owner.parent.data.bones.get(owner.parent_bone)):
        along = bone.length * share_of_parent_bone(owner)
        return Matrix.Translation((0, along, 0)) @ owner.matrix_parent_inverse
    return owner.matrix_parent_inverse


def read_transforms(job: Job, placements: list[Placement]) -> model.Transforms:
    """Reads the stored pose. A node that no local matrix can place loses its parent."""
    transforms = _read(job, placements)
    return _read(job, placements) if _free_from_flat_parents(placements, transforms) else transforms


def _read(job: Job, placements: Sequence[Placement]) -> model.Transforms:
    depsgraph, nodes = job.evaluate(), NodeMatrices(job, placements)
    evaluated = [owner.evaluated_get(depsgraph) for owner in nodes.objects]
    own = nodes.own_matrices(nodes.read(evaluated)[None])
    local = nodes.local_matrices(own, lambda _, owner: owner.evaluated_get(depsgraph))[0]
    local = world = rest = nodes.converted(local)
    if any(placement.parent is not None for placement in placements):
        world = job.basis.matrices(nodes.world_matrices(own[0]), nodes.looks)
    if any(placement.bone for placement in placements):
        unposed = nodes.own_matrices(nodes.read(evaluated, posed=False)[None])
        unposed = nodes.converted(unposed[0] @ inverses(nodes.parent_matrices(unposed)[0]))
        rest = np.where(nodes.bones[:, None, None], unposed, local)
    return model.Transforms(local, world, rest, _scale_signs(job, placements, rest))


class NodeMatrices:
    """Takes Blender's matrices to those of the nodes, for one frame or for many.

    A node's own matrix is Blender's, transposed: an object's is in the world, and a bone's in its
    armature. Links are arrays, with -1 for none.
    """

    def __init__(self, job: Job, placements: Sequence[Placement]) -> None:
        self._job, self._placements = job, placements
        self.objects = list(dict.fromkeys(placement.object for placement in placements))
        looks = [looks_along_z(placement.object) for placement in placements]
        self.bones: Mask = np.array([placement.role is Role.BONE for placement in placements], bool)
        self.looks: Mask = np.array(looks, bool)
        self._parents = _indices([placement.parent for placement in placements])
        self._frames = _indices([placement.frame for placement in placements])
        self._parent_looks: Mask = np.array([*looks, False]).take(self._parents)
        offsets = [placement.offset for placement in placements]
        self._offsets = np.array(offsets) if any(map(any, offsets)) else None
        self._nested = any(placement.parent != placement.frame for placement in placements)
        self._largest_parents: Floats = np.zeros(len(placements))

        indices = {owner: index for index, owner in enumerate(self.objects)}
        bendy: dict[bpy.types.Object, list[str]] = {
            placement.object: [] for placement in placements if placement.bone
        }
        for placement in placements:
            if placement.segment is not None:
                bendy[placement.object].append(placement.bone)
        self._rigs: dict[int, JointMatrices] = {}
        # The rows of what `read` returns are the identity, the objects, and then the joints.
        joint_rows: dict[tuple[bpy.types.Object, Joint], int] = {}
        for rig, bones in bendy.items():
            reader = self._rigs[indices[rig]] = JointMatrices(
                rig.evaluated_get(job.depsgraph), bones
            )
            first = 1 + len(indices) + len(joint_rows)
            joint_rows |= {(rig, joint): row for row, joint in enumerate(reader.joints, first)}
        self._rows = [
            joint_rows[placement.object, placement.joint]
            if placement.bone
            else (1 + indices[placement.object]) * (placement.role is not Role.WORLD_INSTANCES)
            for placement in placements
        ]

    def read(self, evaluated: Sequence[bpy.types.Object], posed: bool = True) -> Matrices:
        """Returns one frame's matrices, given the evaluated stand-ins for `objects`."""
        parts = [_IDENTITY, stack_matrices(owner.matrix_world.transposed() for owner in evaluated)]
        parts += [joints.read(evaluated[index], posed) for index, joints in self._rigs.items()]
        return np.concatenate(parts)

    def own_matrices(self, found: Matrices) -> Matrices:
        """Returns the own matrices (frames, nodes, 4, 4) from a stack of what `read` gave."""
        own = found.take(self._rows, axis=1).astype(float)
        if not np.isfinite(own).all():
            invalid = ~np.isfinite(own).all(axis=(2, 3))
            own[invalid] = _IDENTITY
            text = "its transform is not a number, so it is placed at the origin."
            for placement in compress(self._placements, invalid.any(axis=0)):
                self._job.warnings.add(Code.INVALID_NUMBER, placement.object.name, text)
        if self._offsets is not None:
            own[..., 3, :3] -= self._offsets
        return own

    def parent_matrices(self, own: Matrices) -> Matrices:
        """Returns each node's parent, in the space of the node's own matrix."""
        parents = self._parents
        above = own.take(parents, axis=1)
        if self._rigs:
            on_bone = self.bones[parents] & ~self.bones & (parents >= 0)
            above[:, on_bone] = above[:, on_bone] @ own[:, self._frames[parents[on_bone]]]
        above[:, parents == self._frames] = _IDENTITY
        return above

    def local_matrices(self, own: Matrices, evaluate: Evaluate) -> Matrices:
        """Returns the local matrices (frames, nodes, 4, 4) in Blender's space.

        A parent that is flat, or has shrunk to almost nothing, cannot be divided out. There the
        node's own channels are read, which takes another look at that frame.
        """
        if not self._nested:
            return own
        above = self.parent_matrices(own)
        local = own @ inverses(above.reshape(-1, 4, 4)).reshape(above.shape)
        sizes = np.einsum("fnij,fnij->ifn", above[..., :3, :3], above[..., :3, :3]).min(axis=0)
        self._largest_parents = np.maximum(self._largest_parents, sizes.max(axis=0))
        doubtful = is_flat(above) | (sizes < _SHRUNK * self._largest_parents)
        for frame, index in np.argwhere(doubtful).tolist():
            placement = self._placements[index]
            authored = _authored_local(placement, evaluate(frame, placement.object))
            if np.allclose(authored @ above[frame, index], own[frame, index], atol=1e-5):
                local[frame, index] = authored
        return local

    def world_matrices(self, own: Matrices) -> Matrices:
        """Returns the world matrices (nodes, 4, 4) of one frame."""
        world, frames = own.copy(), self._frames.copy()
        while (inside := frames >= 0).any():
            world[inside] = world[inside] @ own[frames[inside]]
            frames[inside] = self._frames[frames[inside]]
        return world

    def converted(self, local: Matrices) -> Matrices:
        """Converts local matrices (..., nodes, 4, 4) to the file's space."""
        return self._job.basis.matrices(local, self.looks, self._parent_looks)


def with_parents(
    placements: Sequence[Placement], nodes: Sequence[int]
) -> tuple[list[Placement], Ints]:
    """Returns these nodes with those that their local matrices need, and their new indices."""
    links = [(placements[node].parent, placements[node].frame) for node in nodes]
    parents = {parent for parent, frame in links if parent is not None and parent != frame}
    rigs = {placements[parent].frame for parent in parents if placements[parent].bone}
    members = sorted(node for node in {*nodes, *parents, *rigs} if node is not None)
    renumbered: dict[int | None, int] = {node: number for number, node in enumerate(members)}
    chosen = [
        placement._replace(
            parent=renumbered.get(placement.parent),
            frame=renumbered.get(placement.frame),
        )
        for placement in (placements[node] for node in members)
    ]
    return chosen, np.searchsorted(members, nodes)


def _indices(values: list[int | None]) -> Ints:
    return np.array([-1 if value is None else value for value in values], np.intp)


def _authored_local(placement: Placement, owner: bpy.types.Object) -> Matrices:
    """Returns the local matrix from the channels of the node's evaluated object."""
    if placement.role is Role.BONE:
        posed = owner.pose.bones[placement.bone]
        if placement.segment is not None:
            return segment_matrices(posed, rest=False)[placement.segment]
        local = posed.bone.matrix_local @ posed.matrix_basis
        if posed.parent:
            local = posed.bone.parent.matrix_local.inverted() @ local
    elif placement.role is Role.INSTANCES:
        local = Matrix()
    else:
        local = parent_offset(owner) @ owner.matrix_basis
    return np.array(local).T


def _scale_signs(job: Job, placements: Sequence[Placement], rest: Matrices) -> Floats:
    """Keeps a mirror on the axis where the artist put it."""
    signs = np.ones((len(placements), 3))
    for index in (determinants(rest) < 0).nonzero()[0].tolist():
        owner = placements[index].object
        scales = job.basis.scales(numbers(owner.scale * owner.delta_scale), looks_along_z(owner))
        signs[index] = np.copysign(1, scales)
    return signs


def _free_from_flat_parents(placements: list[Placement], transforms: model.Transforms) -> bool:
    """Unparents each child that a constraint has moved off a parent of zero scale, if any."""
    children = [
        index for index, placement in enumerate(placements) if placement.parent != placement.frame
    ]
    if not children:
        return False
    above = transforms.world[[placements[index].parent or 0 for index in children]]
    if not (flat := is_flat(above)).any():
        return False
    reached = np.isclose(transforms.local[children] @ above, transforms.world[children], 1e-4, 1e-4)
    lost = np.compress(flat & ~reached.all(axis=(1, 2)), children)
    for index in lost:
        placements[index] = placements[index]._replace(parent=placements[index].frame)
    return bool(len(lost))

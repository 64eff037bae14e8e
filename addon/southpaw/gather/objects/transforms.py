"""The local, world and rest matrices of the nodes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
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
from ..skeleton import Joint, JointMatrices, segment_matrices
from ..versions import share_of_parent_bone
from .hierarchy import Placement, Role

Evaluate = Callable[[int, bpy.types.Object], bpy.types.Object]
"""Gives what stands for an object, evaluated at the frame of this index."""

_IDENTITY = np.identity(4, np.float32)[None]
_SHRUNK = 0.02**2
"""Of the square of a parent's largest size."""


def looks_along_z(owner: bpy.types.Object) -> bool:
    """Whether the object's node has the basis of cameras and lights."""
    return owner.type in {"CAMERA", "LIGHT"}


def parent_pivot(owner: bpy.types.Object) -> Matrix:
    """What lies between an object's own channels and its parent, or that parent's bone."""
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
    depsgraph, tree = job.evaluate(), Tree(job, placements)
    evaluated = [each.evaluated_get(depsgraph) for each in tree.objects]
    own = tree.own_matrices(tree.read(evaluated)[None])
    local = tree.local_matrices(own, lambda _, owner: owner.evaluated_get(depsgraph))[0]
    local = world = rest = tree.converted(local)
    if any(each.parent is not None for each in placements):
        world = job.basis.matrices(tree.world_matrices(own[0]), tree.looks)
    if any(each.bone for each in placements):
        unposed = tree.own_matrices(tree.read(evaluated, posed=False)[None])
        unposed = tree.converted(unposed[0] @ inverses(tree.parent_matrices(unposed)[0]))
        rest = np.where(tree.bones[:, None, None], unposed, local)
    return model.Transforms(local, world, rest, _scale_signs(job, placements, rest))


class Tree:
    """Takes Blender's matrices to those of the nodes, for one frame or for many.

    A node's own matrix is Blender's, transposed: an object's is in the world, and a bone's in its
    armature. Links are arrays, with -1 for none.
    """

    def __init__(self, job: Job, placements: Sequence[Placement]) -> None:
        self._job, self._placements = job, placements
        self.objects = list(dict.fromkeys(each.object for each in placements))
        looks = [looks_along_z(each.object) for each in placements]
        self.bones: Mask = np.array([each.role is Role.BONE for each in placements], bool)
        self.looks: Mask = np.array(looks, bool)
        self._parents = _indices([each.parent for each in placements])
        self._frames = _indices([each.frame for each in placements])
        self._parent_looks: Mask = np.array([*looks, False]).take(self._parents)
        offsets = [each.offset for each in placements]
        self._offsets = np.array(offsets) if any(map(any, offsets)) else None
        self._nested = any(each.parent != each.frame for each in placements)
        self._largest_parents: Floats = np.zeros(len(placements))

        rows = {(each, Joint("")): row for row, each in enumerate(self.objects, 1)}
        bendy: dict[bpy.types.Object, list[str]] = {
            each.object: [] for each in placements if each.bone
        }
        for placement in placements:
            if placement.segment is not None:
                bendy[placement.object].append(placement.bone)
        self._rigs: dict[int, JointMatrices] = {}
        for rig, bones in bendy.items():
            reader = JointMatrices(rig.evaluated_get(job.depsgraph), bones)
            self._rigs[rows[rig, Joint("")] - 1] = reader
            rows |= {(rig, joint): row for row, joint in enumerate(reader.joints, len(rows) + 1)}
        self._rows = [0 if e.role is Role.ANCHOR else rows[e.object, e.joint] for e in placements]

    def read(self, evaluated: Sequence[bpy.types.Object], posed: bool = True) -> Matrices:
        """One frame's matrices for `own_matrices`, from what stands for each of `objects`."""
        parts = [_IDENTITY, stack_matrices(each.matrix_world.transposed() for each in evaluated)]
        parts += [joints.read(evaluated[index], posed) for index, joints in self._rigs.items()]
        return np.concatenate(parts)

    def own_matrices(self, found: Matrices) -> Matrices:
        """(frames, nodes, 4, 4), from a stack of what `read` gave."""
        own = found.take(self._rows, axis=1).astype(float)
        if not np.isfinite(own).all():
            invalid = ~np.isfinite(own).all(axis=(2, 3))
            own[invalid] = _IDENTITY
            text = "its transform is not a number, so it is placed at the origin."
            for each in compress(self._placements, invalid.any(axis=0)):
                self._job.warnings.add(Code.INVALID_NUMBER, each.object.name, text)
        if self._offsets is not None:
            own[..., 3, :3] -= self._offsets
        return own

    def parent_matrices(self, own: Matrices) -> Matrices:
        """Each node's parent, in the space of the node's own matrix."""
        parents = self._parents
        above = own.take(parents, axis=1)
        if self._rigs:
            on_bone = self.bones[parents] & ~self.bones & (parents >= 0)
            above[:, on_bone] = above[:, on_bone] @ own[:, self._frames[parents[on_bone]]]
        above[:, parents == self._frames] = _IDENTITY
        return above

    def local_matrices(self, own: Matrices, evaluate: Evaluate) -> Matrices:
        """(frames, nodes, 4, 4) in Blender's space.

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
        for frame, index in zip(*(each.tolist() for each in doubtful.nonzero()), strict=True):
            each = self._placements[index]
            authored = _authored_local(each, evaluate(frame, each.object))
            if np.allclose(authored @ above[frame, index], own[frame, index], atol=1e-5):
                local[frame, index] = authored
        return local

    def world_matrices(self, own: Matrices) -> Matrices:
        """Of one frame."""
        world, frames = own.copy(), self._frames.copy()
        while (inside := frames >= 0).any():
            world[inside] = world[inside] @ own[frames[inside]]
            frames[inside] = self._frames[frames[inside]]
        return world

    def converted(self, local: Matrices) -> Matrices:
        """Local matrices (..., nodes, 4, 4) in file space."""
        return self._job.basis.matrices(local, self.looks, self._parent_looks)


def excerpt(placements: Sequence[Placement], nodes: Sequence[int]) -> tuple[list[Placement], Ints]:
    """What a `Tree` needs for the local matrices of these nodes, and where they lie in that."""
    links = [(placements[node].parent, placements[node].frame) for node in nodes]
    parents = {parent for parent, frame in links if parent is not None and parent != frame}
    rigs = {placements[parent].frame for parent in parents if placements[parent].bone}
    members = sorted(each for each in {*nodes, *parents, *rigs} if each is not None)
    numbers: dict[int | None, int] = {node: number for number, node in enumerate(members)}
    chosen = [
        replace(each, parent=numbers.get(each.parent), frame=numbers.get(each.frame))
        for each in (placements[node] for node in members)
    ]
    return chosen, np.searchsorted(members, nodes)


def _indices(values: list[int | None]) -> Ints:
    return np.array([-1 if value is None else value for value in values], np.intp)


def _authored_local(placement: Placement, owner: bpy.types.Object) -> Matrices:
    """The local matrix from the channels of the node's evaluated object."""
    if placement.role is Role.BONE:
        posed = owner.pose.bones[placement.bone]
        if placement.segment is not None:
            return segment_matrices(posed, rest=False)[placement.segment]
        local = posed.bone.matrix_local @ posed.matrix_basis
        if posed.parent:
            local = posed.bone.parent.matrix_local.inverted() @ local
    elif placement.role is Role.CARRIER:
        local = Matrix()
    else:
        local = parent_pivot(owner) @ owner.matrix_basis
    return np.array(local).T


def _scale_signs(job: Job, placements: Sequence[Placement], rest: Matrices) -> Floats:
    """Keeps a mirror on the axis where the artist put it."""
    signs = np.ones((len(placements), 3))
    for index in (determinants(rest) < 0).nonzero()[0].tolist():
        owner = placements[index].object
        scales = job.basis.scales(owner.scale * owner.delta_scale, looks_along_z(owner))
        signs[index] = np.copysign(1, scales)
    return signs


def _free_from_flat_parents(placements: list[Placement], transforms: model.Transforms) -> bool:
    """A constraint can put a child where no local matrix under a parent of zero scale reaches."""
    children = [index for index, each in enumerate(placements) if each.parent != each.frame]
    if not children:
        return False
    above = transforms.world[[placements[index].parent or 0 for index in children]]
    if not (flat := is_flat(above)).any():
        return False
    reached = np.isclose(transforms.local[children] @ above, transforms.world[children], 1e-4, 1e-4)
    lost = np.compress(flat & ~reached.all(axis=(1, 2)), children)
    for index in lost:
        placements[index] = replace(placements[index], parent=placements[index].frame)
    return bool(len(lost))

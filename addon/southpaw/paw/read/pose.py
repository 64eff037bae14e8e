"""Poses: the state of every node, sampled from a clip or blended, and the matrices that follow."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Floats, Ints, Mask, Matrices
from ...errors import Error, UsageError
from ...space import targets
from ...space.projection import view_matrix
from ...space.transform import compose, decompose, determinants, inverses, is_flat
from .. import schema
from ..enums import Motion, NodeFlag
from .clips import Clip, sample
from .meshes import normalized
from .retarget import bind
from .tables import Tables, indices
from .views import Camera, Node

_LOWER = ([1, 2, 2], [0, 0, 1])
"""The rows and columns of the shear, beside the scale on the diagonal."""

_TO_ORIGIN = np.diag([0.0, 0, 0, 1])
"""Stands for the inverse of a flat armature's matrix, as in Blender."""


@dataclass(frozen=True, eq=False)
class Pose:
    """Arrays with one row for each node. `dataclasses.replace` makes an altered pose."""

    tables: Tables
    translation: Floats
    rotation: Floats
    scale: Floats
    shear: Floats
    """Elements 10, 20 and 21 of the matrix that has `scale` on its diagonal."""
    visible: Floats
    lens: Floats
    color: Floats
    power: Floats
    weights: Floats
    """One for each record of the `weights` table."""

    @cached_property
    def local(self) -> Matrices:
        """(nodes, 4, 4)."""
        stretch = self.scale[:, :, None] * np.identity(3)
        stretch[:, *_LOWER] = self.shear
        result = compose(self.translation, normalized(self.rotation), np.ones_like(self.scale))
        result[:, :3, :3] = stretch @ result[:, :3, :3]
        return result

    @cached_property
    def world(self) -> Matrices:
        """(nodes, 4, 4). Each pass doubles the length of the chains that are multiplied out."""
        world, above = self.local.copy(), indices(self.tables["nodes"]["parent"])
        while (going := above >= 0).any():
            world[going] = world[going] @ world[above[going]]
            above[going] = above[above[going]]
        return world

    @cached_property
    def mirrored(self) -> Mask:
        """(nodes,)."""
        return determinants(self.world) < 0

    @cached_property
    def hidden(self) -> Mask:
        """(nodes,)."""
        return ~(self.visible >= 0.5)

    def morph_weights(self, node: Node) -> Floats:
        """One for each morph of the node's mesh."""
        first, count = node.raw["weights"].item()
        return self.weights[first : first + count]

    def skinning_matrices(self, node: Node) -> Matrices:
        """(joints, 4, 4), from the node's mesh into the world."""
        if not (skin := node.skin):
            raise UsageError(f"{node.name} has no skin.")
        joints = self.tables.span("joints", skin.raw["joints"])
        matrices = joints["inverse_bind"] @ self.world[joints["node"]]
        if not skin.floating:
            return matrices
        armature = _finite(self.world[[skin.armature.index]], skin.armature)
        inverse = _TO_ORIGIN if is_flat(armature).any() else inverses(armature)
        return self.world[node.index] @ inverse @ matrices

    def view(self, camera: Camera) -> Matrices:
        """The camera's view matrix."""
        return view_matrix(_finite(self.world[camera.node.index], camera.node))

    def projection(
        self,
        camera: Camera,
        target: str | targets.Target,
        aspect: float | None = None,
        *,
        reversed_z: bool = False,
        infinite_far: bool = False,
    ) -> Matrices:
        """The camera's projection, with its lens as in this pose."""
        lens = float(self.lens[camera.node.index])
        return camera.projection(
            target, aspect, reversed_z=reversed_z, infinite_far=infinite_far, lens=lens
        )

    def blend(self, other: "Pose", share: float) -> "Pose":
        """The pose that is `share` of the way to another. Rotations take the shorter way."""
        if other.tables is not self.tables:
            raise UsageError("Only poses of one scene can be blended.")
        opposed = (self.rotation * other.rotation).sum(axis=1, keepdims=True) < 0
        other = replace(other, rotation=np.where(opposed, -other.rotation, other.rotation))
        mixed = {
            each.name: (1 - share) * getattr(self, each.name) + share * getattr(other, each.name)
            for each in fields(self)[1:]
        }
        return Pose(self.tables, **mixed | {"rotation": normalized(mixed["rotation"])})


def rest_pose(tables: Tables) -> Pose:
    """Every node as a clip without tracks leaves it."""
    nodes, lights = tables["nodes"], tables["lights"]
    pose = Pose(
        tables,
        nodes["translation"].astype(float),
        nodes["rotation"].astype(float),
        nodes["scale"].astype(float),
        np.zeros((len(nodes), 3)),
        (nodes["flags"] & NodeFlag.HIDDEN.value == 0).astype(float),
        _of_nodes(tables["cameras"]["lens"], nodes["camera"]),
        _of_nodes(lights["color"], nodes["light"]),
        _of_nodes(lights["power"], nodes["light"]),
        tables["weights"].astype(float),
    )
    sheared = np.flatnonzero(nodes["flags"] & NodeFlag.SHEARED.value)
    _split(pose, sheared, nodes["rest"][sheared, :, :3])
    return pose


def stored_pose(tables: Tables) -> Pose:
    """The scene as it stood when it was exported, with the file's own matrices."""
    pose, nodes = rest_pose(tables), tables["nodes"]
    posed = np.flatnonzero((nodes["local"] != nodes["rest"]).any(axis=(1, 2)))
    _split(pose, posed, nodes["local"][posed, :, :3])
    vars(pose).update(
        local=nodes["local"].astype(float),
        world=nodes["world"].astype(float),
        mirrored=nodes["flags"] & NodeFlag.MIRRORED.value > 0,
    )
    return pose


def sampled_pose(tables: Tables, clip: Clip, time: float, rig: Node | None = None) -> Pose:
    """A clip, of this file or another, at a time in seconds."""
    return tracked_pose(tables, bind(tables, clip, rig), time, clip.tables)


def tracked_pose(
    tables: Tables, tracks: Array, times: float | Floats, keys: Tables | None = None
) -> Pose:
    """Applies track records to the rest pose, each at its time. `keys` is their own file."""
    pose, times = rest_pose(tables), np.broadcast_to(times, len(tracks))
    parted = tracks["node"][tracks["motion"] <= Motion.SCALE]
    pose.rotation[parted] = tables["nodes"]["rotation"][parted]
    pose.scale[parted], pose.shear[parted] = tables["nodes"]["scale"][parted], 0
    for motion in map(Motion, np.unique(tracks["motion"]).tolist()):
        chosen, time = tracks[tracks["motion"] == motion], times[tracks["motion"] == motion]
        nodes, values = chosen["node"], sample(keys or tables, chosen, schema.WIDTHS[motion], time)
        if motion == Motion.MATRIX:
            _split(pose, nodes, values.reshape(-1, 4, 3))
        elif motion == Motion.WEIGHT:
            firsts = tables["nodes"]["weights"]["first"][nodes]
            pose.weights[firsts + chosen["morph"]] = values[:, 0]
        else:
            column = getattr(pose, motion.name.lower())
            values = normalized(values) if motion == Motion.ROTATION else values
            column[nodes] = values.reshape(-1, *column.shape[1:])
    return pose


def _of_nodes(values: Array, references: Ints) -> Floats:
    return np.concatenate([values, np.zeros((1, *values.shape[1:]))])[indices(references)]


def _finite(matrices: Matrices, node: Node) -> Matrices:
    if not np.isfinite(matrices.astype(np.float32)).all():
        raise Error(f"The matrix of {node.name} is not finite.")
    return matrices


def _split(pose: Pose, nodes: Ints, rows: Floats) -> None:
    """Sets the nodes' parts from matrices (n, 4, 3), exactly, keeping the signs of their scale."""
    linear = np.nan_to_num(rows[:, :3].astype(float), posinf=0, neginf=0)
    axes, stretch = (part.swapaxes(1, 2) for part in np.linalg.qr(linear.swapaxes(1, 2)))
    rest = pose.tables["nodes"]["scale"][nodes]
    signs = np.where((stretch.diagonal(0, 1, 2) < 0) == (rest < 0), 1.0, -1.0)
    signs[:, 2] = signs[:, 0] * signs[:, 1] * np.sign(determinants(axes))
    stretch, turns = stretch * signs[:, None, :], np.zeros((len(nodes), 4, 4))
    turns[:, :3, :3] = axes * signs[:, :, None]
    pose.translation[nodes], pose.rotation[nodes] = rows[:, 3], decompose(turns).rotation
    pose.scale[nodes], pose.shear[nodes] = stretch.diagonal(0, 1, 2), stretch[:, *_LOWER]

"""Poses: the state of each node, sampled from clips and layered, and the matrices that follow."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array, Floats, Ints, Mask, Matrices, normalized
from ...errors import Error, UsageError
from ...space import targets
from ...space.projection import view_matrix
from ...space.transform import compose, decompose, determinants, inverses, is_flat
from ..enums import Motion, NodeFlag
from ..track_kinds import TRANSFORM_PARTS, WIDTHS
from . import rotations
from .bounds import posed_bounds
from .clips import Clip, sample
from .records import Record, named
from .retarget import Binding, bind, bind_to_subtree
from .subtree import Subtree
from .tables import Tables, indices
from .values import ValueKey, Values, numbers_of, value_key, value_of
from .views import Camera, Node

_SHEAR = ([1, 2, 2], [0, 0, 1])
"""The shear lies in these rows and columns of the matrix that has the scale on its diagonal."""

_TO_ORIGIN = np.diag([0.0, 0, 0, 1])
"""As in Blender, this stands for the inverse of a flat armature's matrix."""

_SUMMED = ("translation", "shear", "visible", "lens", "color", "power", "weights")
"""A layer changes these arrays of a pose by adding to them."""

_NO_FLAGS = NodeFlag(0)


@dataclass(frozen=True, eq=False)
class Pose:
    """Arrays with one row for each node of a scene or rig. `dataclasses.replace` alters a pose."""

    subtree: Subtree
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
    """The morph weights of all nodes, end to end."""
    values: Values = field(default_factory=dict)
    placement: Matrices | None = None
    """It takes the place of the world matrix of the top node's parent."""
    inherited: NodeFlag = _NO_FLAGS
    """In a prefab, the shadow flags of the nodes that place it."""

    @property
    def tables(self) -> Tables:
        return self.subtree.tables

    @cached_property
    def local(self) -> Matrices:
        """The matrices (nodes, 4, 4) relative to the parents."""
        stretch = self.scale[:, :, None] * np.identity(3)
        stretch[:, *_SHEAR] = self.shear
        result = compose(self.translation, normalized(self.rotation), np.ones_like(self.scale))
        result[:, :3, :3] = stretch @ result[:, :3, :3]
        return result

    @cached_property
    def world(self) -> Matrices:
        """The matrices (nodes, 4, 4) in the world."""
        world, above = self.local.copy(), self.subtree.parents.copy()
        if self.subtree.top or self.placement is not None:
            outside = indices(self.subtree.records["parent"][above < 0])
            parents = self.subtree.outside_world(outside, self.placement)
            world[above < 0] = world[above < 0] @ parents
        # Each pass doubles the length of the chains that are multiplied out.
        while (going := above >= 0).any():
            world[going] = world[going] @ world[above[going]]
            above[going] = above[above[going]]
        return world

    @cached_property
    def mirrored(self) -> Mask:
        """Whether each node's front faces are flipped."""
        return determinants(self.world) < 0

    @cached_property
    def hidden(self) -> Mask:
        """Whether each node is left undrawn."""
        return ~(self.visible >= 0.5)

    def slot(self, node: Node) -> int:
        """Returns the node's row in the arrays. In a pose of the whole scene it is its index."""
        return self.subtree.slot(node)

    def morph_weights(self, node: Node) -> Floats:
        """Returns one weight for each morph of the node's mesh."""
        first = int(self.subtree.first_weights(np.array(self.slot(node))))
        return self.weights[first : first + int(node.raw["weights"]["count"])]

    def skinning_matrices(self, node: Node) -> Matrices:
        """Returns the matrices (joints, 4, 4) that take the node's mesh into the world."""
        if not (skin := node.skin):
            raise UsageError(f"{node.name} has no skin.")
        joints = self.tables.span("joints", skin.raw["joints"])
        matrices: Matrices = joints["inverse_bind"] @ self._worlds(joints["node"])
        if not skin.floating:
            return matrices
        mesh, armature = self._worlds(np.array([node.index, skin.armature.index]))
        flat = is_flat(_finite(armature, skin.armature))
        return np.asarray(mesh @ (_TO_ORIGIN if flat else inverses(armature[None])) @ matrices)

    def bounds(self, node: Node) -> Floats:
        """Returns a box (2, 3) in the world that holds the node's posed mesh and its scatters."""
        skinned = node.skin and node.mesh and node.mesh.joint_count
        skinning = self.skinning_matrices(node) if skinned else None
        return posed_bounds(node, self.world[self.slot(node)], skinning, self.morph_weights(node))

    def value(self, owner: Record, name: str, *, custom: bool = False) -> Any:
        """Returns a material input, the scene's `world_color` or a custom property.

        `custom` picks a custom property that has the name of one of the others.
        """
        record = getattr(owner, "info", owner)
        if record.tables is not self.tables:
            raise UsageError(f"The owner of {name} belongs to another scene.")
        return value_of(self.values, value_key(record, name, custom))

    def view(self, camera: Camera) -> Matrices:
        """Returns the camera's view matrix."""
        return view_matrix(_finite(self.world[self.slot(camera.node)], camera.node))

    def projection(
        self,
        camera: Camera,
        target: str | targets.Target,
        aspect: float | None = None,
        *,
        reversed_z: bool = False,
        infinite_far: bool = False,
    ) -> Matrices:
        """Returns the camera's projection, with its lens as in this pose."""
        lens = float(self.lens[self.slot(camera.node)])
        return camera.projection(
            target, aspect, reversed_z=reversed_z, infinite_far=infinite_far, lens=lens
        )

    def placed(self, matrix: Matrices) -> "Pose":
        """Returns this pose under a matrix, which stands for the top node's parent."""
        if np.shape(matrix) != (4, 4):
            raise UsageError(f"A placement must have the shape (4, 4), not {np.shape(matrix)}.")
        return replace(self, placement=np.array(matrix, float))

    def blend(self, other: "Pose", share: float, mask: Floats | None = None) -> "Pose":
        """Returns the pose that is `share` of the way to another, times each node's mask."""
        shares = self._shares(other, share, mask)[:, None]
        return replace(
            self,
            rotation=rotations.mixed(self.rotation, other.rotation, shares),
            scale=self.scale + (other.scale - self.scale) * shares,
            **self._plus_difference(other, self, share, mask),
        )

    def layer(
        self, clip: str | Clip, time: float, weight: float = 1.0, mask: Floats | None = None
    ) -> "Pose":
        """Returns the pose that is `weight` of the way to a clip, times each node's mask."""
        return self.blend(clip_pose(self.subtree, clip, time), weight, mask)

    def add(
        self,
        clip: str | Clip,
        time: float,
        weight: float = 1.0,
        mask: Floats | None = None,
        reference: "Pose | None" = None,
    ) -> "Pose":
        """Adds `weight` of how a clip differs from `reference`, by default from the rest pose.

        Rotations are added in each node's own space, and scales are multiplied.
        """
        other = clip_pose(self.subtree, clip, time)
        reference = reference or subtree_at_rest(self.subtree)
        shares = self._shares(reference, weight, mask)[:, None]
        ratios = np.ones_like(self.scale)
        np.divide(other.scale, reference.scale, out=ratios, where=reference.scale != 0)
        return replace(
            self,
            rotation=rotations.added(self.rotation, other.rotation, reference.rotation, shares),
            scale=self.scale * (1 + (ratios - 1) * shares),
            **self._plus_difference(other, reference, weight, mask),
        )

    def _shares(self, other: "Pose", share: float, mask: Floats | None) -> Floats:
        if other.subtree != self.subtree:
            raise UsageError("Only poses of one scene, and of the same rig, can be blended.")
        if mask is not None and np.shape(mask) != self.visible.shape:
            raise UsageError(f"A mask needs one number for each of {len(self.visible)} nodes.")
        return np.full(len(self.visible), share, float) * (1 if mask is None else mask)

    def _plus_difference(
        self, end: "Pose", start: "Pose", share: float, mask: Floats | None
    ) -> dict[str, Any]:
        """Returns the summed arrays and the values, each moved by a share of `end - start`."""
        shares, moved = self._shares(end, share, mask), {}
        for name in _SUMMED:
            rows = shares[self.subtree.weights[0]] if name == "weights" else shares
            change = (getattr(end, name) - getattr(start, name)).T * rows
            moved[name] = getattr(self, name) + change.T
        values = dict(self.values)
        for key, numbers in {**start.values, **end.values}.items():
            own, first, last = (
                numbers_of(pose.values, key, numbers) for pose in (self, start, end)
            )
            if isinstance(key.owner, Node):
                values[key] = own + (last - first) * shares[self.slot(key.owner)]
            elif mask is None:
                values[key] = own + (last - first) * share
        return moved | {"values": values}

    def _worlds(self, nodes: Ints) -> Matrices:
        """A node outside a rig keeps its stored pose, and moves with the placement."""
        slots = self.subtree.slots(nodes)
        worlds = self.world[slots]
        if (outside := slots < 0).any():
            worlds[outside] = self.subtree.outside_world(nodes[outside], self.placement)
        return worlds


def subtree_at_rest(subtree: Subtree) -> Pose:
    """Returns the nodes as a clip without tracks leaves them."""
    tables, nodes = subtree.tables, subtree.records
    pose = Pose(
        subtree,
        translation=nodes["translation"].astype(float),
        rotation=nodes["rotation"].astype(float),
        scale=nodes["scale"].astype(float),
        shear=np.zeros((len(nodes), 3)),
        visible=(nodes["flags"] & NodeFlag.HIDDEN.value == 0).astype(float),
        lens=_of_nodes(tables["cameras"]["lens"], nodes["camera"]),
        color=_of_nodes(tables["lights"]["color"], nodes["light"]),
        power=_of_nodes(tables["lights"]["power"], nodes["light"]),
        weights=tables["weights"][subtree.weights[1]].astype(float),
    )
    sheared = np.flatnonzero(nodes["flags"] & NodeFlag.SHEARED.value)
    _set_matrices(pose, sheared, nodes["rest"][sheared, :, :3])
    return pose


def rest_pose(tables: Tables) -> Pose:
    """Returns the whole scene as a clip without tracks leaves it."""
    return subtree_at_rest(Subtree(tables))


def stored_pose(tables: Tables) -> Pose:
    """Returns the scene as it stood when it was exported, with the file's own matrices."""
    pose, nodes = rest_pose(tables), tables["nodes"]
    posed = np.flatnonzero((nodes["local"] != nodes["rest"]).any(axis=(1, 2)))
    _set_matrices(pose, posed, nodes["local"][posed, :, :3])
    vars(pose).update(
        local=nodes["local"].astype(float),
        world=nodes["world"].astype(float),
        mirrored=nodes["flags"] & NodeFlag.MIRRORED.value > 0,
    )
    return pose


def find_clip(tables: Tables, clip: str | Clip) -> Clip:
    return named(tables, "clips", clip) if isinstance(clip, str) else clip


def sampled_pose(tables: Tables, clip: Clip, time: float, rig: Node | None = None) -> Pose:
    """Returns the whole scene with a clip of any file at a time, perhaps on only one rig."""
    return _bound_pose(Subtree(tables), clip, bind(tables, clip, rig), time)


def clip_pose(subtree: Subtree, clip: str | Clip, time: float) -> Pose:
    """Returns a subtree alone, with a clip of any file at a time in seconds."""
    clip = find_clip(subtree.tables, clip)
    return _bound_pose(subtree, clip, bind_to_subtree(subtree, clip), time)


def tracked_pose(tables: Tables, tracks: Array, times: float | Floats) -> Pose:
    """Applies some of the file's track records to its rest pose, each at its own time."""
    pose = rest_pose(tables)
    _apply_tracks(pose, tables, tracks, times)
    return pose


def _bound_pose(subtree: Subtree, clip: Clip, binding: Binding, time: float) -> Pose:
    pose = subtree_at_rest(subtree)
    values: dict[ValueKey, Floats] = {}
    _apply_tracks(pose, clip.tables, binding.tracks, time)
    for width in np.unique(binding.value_tracks["width"]).tolist():
        chosen = np.flatnonzero(binding.value_tracks["width"] == width)
        rows = sample(clip.tables, binding.value_tracks[chosen], width, time)
        values.update(zip((binding.value_keys[index] for index in chosen), rows, strict=True))
    return replace(pose, values=values)


def _apply_tracks(pose: Pose, source: Tables, tracks: Array, time: float | Floats) -> None:
    """Fills in a new pose. The tracks name nodes of the pose's file, and keys of `source`."""
    times, slots = np.broadcast_to(time, len(tracks)), pose.subtree.slots(tracks["node"])
    # A node with a track for one part takes the other parts from its record, without its shear.
    parted = np.isin(tracks["motion"], TRANSFORM_PARTS)
    for name in ("rotation", "scale"):
        getattr(pose, name)[slots[parted]] = pose.tables["nodes"][name][tracks["node"][parted]]
    pose.shear[slots[parted]] = 0
    for motion in map(Motion, np.unique(tracks["motion"]).tolist()):
        chosen = tracks["motion"] == motion
        moved, values = slots[chosen], sample(source, tracks[chosen], WIDTHS[motion], times[chosen])
        if motion == Motion.MATRIX:
            _set_matrices(pose, moved, values.reshape(-1, 4, 3))
        elif motion == Motion.WEIGHT:
            pose.weights[pose.subtree.first_weights(moved) + tracks["morph"][chosen]] = values[:, 0]
        else:
            column = getattr(pose, motion.name.lower())
            values = normalized(values) if motion == Motion.ROTATION else values
            column[moved] = values.reshape(-1, *column.shape[1:])


def _of_nodes(values: Array, references: Ints) -> Floats:
    """Looks a value up for each node, with zeros for the nodes that refer to nothing."""
    result, places = np.zeros((len(references), *values.shape[1:])), indices(references)
    result[places >= 0] = values[places[places >= 0]]
    return result


def _finite(matrices: Matrices, node: Node) -> Matrices:
    if not np.isfinite(matrices.astype(np.float32)).all():
        raise Error(f"The matrix of {node.name} is not finite.")
    return matrices


def _set_matrices(pose: Pose, slots: Ints, rows: Floats) -> None:
    """Splits matrices (n, 4, 3) exactly into parts, keeping the signs of the nodes' scales."""
    if not len(slots):
        return
    linear = np.nan_to_num(rows[:, :3].astype(float), posinf=0, neginf=0)
    axes, stretch = (part.swapaxes(1, 2) for part in np.linalg.qr(linear.swapaxes(1, 2)))
    rest = pose.tables["nodes"]["scale"][pose.subtree.nodes[slots]]
    signs = np.where((stretch.diagonal(0, 1, 2) < 0) == (rest < 0), 1.0, -1.0)
    signs[:, 2] = signs[:, 0] * signs[:, 1] * np.sign(determinants(axes))
    stretch, turns = stretch * signs[:, None, :], np.zeros((len(slots), 4, 4))
    turns[:, :3, :3] = axes * signs[:, :, None]
    pose.translation[slots], pose.rotation[slots] = rows[:, 3], decompose(turns).rotation
    pose.scale[slots], pose.shear[slots] = stretch.diagonal(0, 1, 2), stretch[:, *_SHEAR]

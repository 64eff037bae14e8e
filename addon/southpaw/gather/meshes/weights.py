"""Works out the joints and weights of each vertex, as Blender's Armature modifier does."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...arrays import Floats, Ints
from ...paw.enums import Format, Semantic
from ...snapshot.meshes import Layer
from ..skeleton import joint_names
from .skins import Binding, binding_modifier
from .vertex_groups import Weights

_LEAST_TOTAL = 1e-4
"""Blender leaves a vertex in place if its weights add up to no more than this."""

_SEGMENT_IMPORTANCE = 0.05
"""Neighbouring segments move much alike, so a blend of two counts for less than another bone."""


def read_skin(
    owner: bpy.types.Object,
    rig: bpy.types.Object,
    groups: Weights,
    names: Sequence[str],
    positions: Floats,
    limit: int,
) -> tuple[Binding | None, list[Layer]]:
    """Binds the unposed mesh of `owner`, whose vertex groups have these names, to its rig.

    Both objects are evaluated. There is no binding and no layer if no bone moves the mesh.
    """
    modifier, count = binding_modifier(owner), len(positions)
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    to_rig = _to_rig(owner, rig)
    points = positions @ to_rig[:3, :3].T + to_rig[:3, 3]
    weights = _group_weights(modifier, bones, groups, names)
    ungrouped = np.flatnonzero(np.bincount(weights.vertices, minlength=count) == 0)
    reached = ungrouped if modifier and modifier.use_bone_envelopes else ungrouped[:0]
    if goes_by_place := bool(len(reached) or any(bone.use_envelope_multiply for bone in bones)):
        weights = _with_envelopes(weights, bones, points, reached)

    totals = np.bincount(weights.vertices, weights.values, count)
    shares = (totals > _LEAST_TOTAL).astype(float)
    if modifier and modifier.vertex_group in names:
        mask = groups.of(names.index(modifier.vertex_group), count)
        shares *= 1 - mask if modifier.invert_vertex_group else mask
    factors = shares / np.maximum(totals, _LEAST_TOTAL)
    weights = Weights(weights.vertices, weights.keys, weights.values * factors[weights.vertices])
    weights = weights.where(weights.values > 0)
    if not len(weights.values):
        return None, []
    weights = weights.plus(len(bones), np.arange(count), 1 - shares)

    joints_of_bones = [*map(joint_names, bones), [""]]
    if (counts := np.array(list(map(len, joints_of_bones)))).max() > 1:
        goes_by_place |= bool(counts[weights.keys].max() > 1)
        weights = _joint_weights(weights, rig, bones, counts, points, limit)
    joints = [name for of_bone in joints_of_bones for name in of_bone]
    layers, used, lost_weight = _layers(weights, count, limit)
    return Binding(tuple(joints[joint] for joint in used), lost_weight, goes_by_place), layers


def skin_settings(owner: bpy.types.Object, rig: bpy.types.Object) -> tuple[object, ...]:
    """Returns what decides the weights, besides the data of the mesh and the armature."""
    modifier, bones = binding_modifier(owner), rig.data.bones
    names = ("use_vertex_groups", "use_bone_envelopes", "vertex_group", "invert_vertex_group")
    settings = tuple(getattr(modifier, name, None) for name in names)
    by_place = (bone.use_envelope_multiply or bone.bbone_segments > 1 for bone in bones)
    if (modifier and modifier.use_bone_envelopes) or any(by_place):
        return *settings, *_to_rig(owner, rig).round(5).flat
    return settings


def _to_rig(owner: bpy.types.Object, rig: bpy.types.Object) -> Floats:
    """Returns Blender's matrix from the mesh's space to the armature's."""
    return np.array(rig.matrix_world.inverted_safe() @ owner.matrix_world)


def _group_weights(
    modifier: bpy.types.ArmatureModifier | None,
    bones: list[bpy.types.Bone],
    groups: Weights,
    names: Sequence[str],
) -> Weights:
    """Returns the weights by the index of the bone, before they are scaled to sum to 1."""
    numbers = {bone.name: number for number, bone in enumerate(bones)}
    used = not modifier or modifier.use_vertex_groups
    bone_of_group = np.array([*(numbers.get(name, -1) if used else -1 for name in names), -1])
    keys = bone_of_group[groups.keys.clip(max=len(names))]
    return Weights(groups.vertices, keys, groups.values.astype(float)).where(keys >= 0)


def _with_envelopes(
    weights: Weights, bones: list[bpy.types.Bone], points: Floats, reached: Ints
) -> Weights:
    """The vertices that are `reached` have no groups, and take their weights from the envelopes."""
    for number, bone in enumerate(bones):
        if bone.use_envelope_multiply:
            chosen = weights.keys == number
            weights.values[chosen] *= _envelope(bone, points[weights.vertices[chosen]])
        if len(reached):
            reach = _envelope(bone, points[reached]) * bone.envelope_weight
            weights = weights.plus(number, reached, reach)
    return weights


def _envelope(bone: bpy.types.Bone, points: Floats) -> Floats:
    """Returns 1 within the bone's radius, falling to 0 over its envelope distance."""
    head, axis = np.array(bone.head_local), np.array(bone.tail_local - bone.head_local)
    along = ((points - head) @ axis / max(axis @ axis, 1e-20)).clip(0, 1)
    distance = np.linalg.norm(points - head - along[:, None] * axis, axis=1)
    connected = bone.parent and bone.use_connect
    head_radius = bone.parent.tail_radius if connected else bone.head_radius
    outside = (distance - head_radius - along * (bone.tail_radius - head_radius)).clip(min=0)
    return (1 - (outside / max(bone.envelope_distance, 1e-20)) ** 2).clip(min=0)


def _joint_weights(
    weights: Weights,
    rig: bpy.types.Object,
    bones: list[bpy.types.Bone],
    counts: Ints,
    points: Floats,
    limit: int,
) -> Weights:
    """Divides the weight of each bendy bone between the two joints that the vertex lies between.

    Where that would pass the limit, the nearer joint takes it all. `counts` has each bone's joints.
    """
    places = (counts.cumsum() - counts)[weights.keys].astype(float)
    for number in np.unique(weights.keys[counts[weights.keys] > 1]).tolist():
        bone, rows = rig.pose.bones[bones[number].name], weights.keys == number
        located = map(bone.bbone_segment_index, points[weights.vertices[rows]].tolist())
        places[rows] += [index + blend for index, blend in located]
    nearer = np.rint(places).astype(np.intp)
    farther = nearer + np.sign(places - nearer).astype(np.intp)
    shares = np.abs(places - nearer) * weights.values
    both = weights.plus(farther, weights.vertices, shares * _SEGMENT_IMPORTANCE)
    shares[shares > 0] *= _ranks(both)[len(shares) :] < limit
    rest = Weights(weights.vertices, nearer, weights.values - shares)
    return rest.plus(farther, weights.vertices, shares)


def _ranks(weights: Weights) -> Ints:
    """Returns the place of each entry among those of its vertex, from the largest down."""
    order = np.argsort(2 * weights.vertices - weights.values, kind="stable")  # None is above 1.
    counts = np.bincount(weights.vertices)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts)
    return ranks


def _layers(weights: Weights, count: int, limit: int) -> tuple[list[Layer], Ints, float]:
    """Returns the largest influences in layers of four, their joints, and the most weight lost."""
    ranks = _ranks(weights)
    width = 4 if min(int(ranks.max()) + 1, limit) <= 4 else 8
    kept, ranks = weights.where(ranks < width), ranks[ranks < width]
    used = np.bincount(kept.keys) > 0
    small = np.count_nonzero(used) <= 0x100
    joints = np.zeros((count, width), np.uint8 if small else np.uint16)
    values = np.zeros((count, width))
    joints[kept.vertices, ranks] = (used.cumsum() - 1)[kept.keys]
    values[kept.vertices, ranks] = kept.values
    totals = values.sum(axis=1, keepdims=True)
    layers = []
    for part in (slice(start, start + 4) for start in range(0, width, 4)):
        layers += [
            Layer(Semantic.JOINTS, Format.UINT8X4 if small else Format.UINT16X4, joints[:, part]),
            Layer(Semantic.WEIGHTS, Format.FLOAT32X4, np.float32(values[:, part] / totals)),
        ]
    return layers, used.nonzero()[0], 1 - float(totals.min())

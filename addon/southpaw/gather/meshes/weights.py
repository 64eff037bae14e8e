"""Vertex weights, worked out as Blender's Armature modifier does."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import bpy
import numpy as np

from ...arrays import Floats
from ...paw.enums import Format, Semantic
from ...snapshot.meshes import Layer
from ..job import Job
from .skins import Binding, binding_modifier
from .vertex_groups import Weights, read_groups

_LEAST_TOTAL = 1e-4
"""Blender leaves a vertex in place if its weights add up to no more than this."""


@dataclass(frozen=True, slots=True)
class Skin:
    binding: Binding
    layers: list[Layer]
    influences: int
    """The most that any vertex has in Blender."""
    bendy_bone: str | None
    """One of those that move it."""


def read_skin(
    job: Job,
    owner: bpy.types.Object,
    rig: bpy.types.Object,
    mesh: bpy.types.Mesh,
    vertex_groups: Any,
    positions: Floats,
) -> Skin | None:
    """The joints and weights of the unposed `mesh` of `owner`. None if no bone moves it."""
    modifier = binding_modifier(owner)
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    count, groups = len(positions), read_groups(mesh)
    names = [group.name for group in vertex_groups]
    weights = _bone_weights(owner, rig, modifier, bones, groups, names, positions)

    totals = np.bincount(weights.vertices, weights.values, count)
    shares = (totals > _LEAST_TOTAL).astype(float)
    if modifier and modifier.vertex_group in names:
        mask = groups.of(names.index(modifier.vertex_group), count)
        shares *= 1 - mask if modifier.invert_vertex_group else mask
    factors = shares / np.maximum(totals, _LEAST_TOTAL)
    weights = Weights(weights.vertices, weights.keys, weights.values * factors[weights.vertices])
    weights = weights.where(weights.values > 0)
    if not len(weights.values):
        return None
    moving = compress(bones, np.bincount(weights.keys))
    bendy = next((bone.name for bone in moving if bone.bbone_segments > 1), None)
    joints = [bone.name for bone in bones]
    if shares.min() < 1:
        weights = weights.plus(len(joints), np.arange(count), 1 - shares)
        joints.append("")
    layers, most = _layers(weights, count, job.options.influences)
    return Skin(Binding(tuple(joints)), layers, most, bendy)


def skin_settings(owner: bpy.types.Object, rig: bpy.types.Object) -> tuple[object, ...]:
    """Equal for objects that `read_skin` gives the same weights on the same mesh."""
    modifier = binding_modifier(owner)
    if _uses_envelopes(modifier, rig.data.bones):  # Those depend on where the object stands.
        return (owner,)
    names = ("use_vertex_groups", "vertex_group", "invert_vertex_group") if modifier else ()
    return rig.data, *(getattr(modifier, name) for name in names)


def _uses_envelopes(modifier: Any, bones: Iterable[bpy.types.Bone]) -> bool:
    multiplied = any(bone.use_envelope_multiply for bone in bones)
    return multiplied or bool(modifier and modifier.use_bone_envelopes)


def _bone_weights(
    owner: bpy.types.Object,
    rig: bpy.types.Object,
    modifier: Any,
    bones: list[bpy.types.Bone],
    groups: Weights,
    names: list[str],
    positions: Floats,
) -> Weights:
    numbers = {bone.name: number for number, bone in enumerate(bones)}
    used = not modifier or modifier.use_vertex_groups
    bone_of_group = np.array([*(numbers.get(name, -1) if used else -1 for name in names), -1])
    keys = bone_of_group[groups.keys.clip(max=len(names))]
    weights = Weights(groups.vertices, keys, groups.values.astype(float)).where(keys >= 0)

    if not _uses_envelopes(modifier, bones):
        return weights
    to_rig = np.array(rig.matrix_world.inverted_safe() @ owner.matrix_world)
    points = positions @ to_rig[:3, :3].T + to_rig[:3, 3]
    ungrouped = np.flatnonzero(np.bincount(weights.vertices, minlength=len(points)) == 0)
    for number, bone in enumerate(bones):
        if bone.use_envelope_multiply:
            chosen = weights.keys == number
            weights.values[chosen] *= _envelope(bone, points[weights.vertices[chosen]])
        if modifier and modifier.use_bone_envelopes and len(ungrouped):
            reach = _envelope(bone, points[ungrouped]) * bone.envelope_weight
            weights = weights.plus(number, ungrouped, reach)
    return weights


def _envelope(bone: bpy.types.Bone, points: Floats) -> Floats:
    """1 within the bone's radius, falling to 0 over its envelope distance."""
    head, axis = np.array(bone.head_local), np.subtract(bone.tail_local, bone.head_local)
    along = ((points - head) @ axis / max(axis @ axis, 1e-20)).clip(0, 1)
    distance = np.linalg.norm(points - head - along[:, None] * axis, axis=1)
    connected = bone.parent and bone.use_connect
    head_radius = bone.parent.tail_radius if connected else bone.head_radius
    outside = (distance - head_radius - along * (bone.tail_radius - head_radius)).clip(min=0)
    return (1 - (outside / max(bone.envelope_distance, 1e-20)) ** 2).clip(min=0)


def _layers(weights: Weights, count: int, limit: int) -> tuple[list[Layer], int]:
    """Streams of four influences, largest first, and the most that any vertex has."""
    weights = weights.where(np.lexsort((-weights.values, weights.vertices)))
    counts = np.bincount(weights.vertices, minlength=count)
    ranks = np.arange(len(weights.values)) - (counts.cumsum() - counts)[weights.vertices]
    width = 4 if min(int(counts.max()), limit) <= 4 else 8
    kept, ranks = weights.where(ranks < width), ranks[ranks < width]
    small = kept.keys.max() <= 0xFF
    joints = np.zeros((count, width), np.uint8 if small else np.uint16)
    values = np.zeros((count, width))
    joints[kept.vertices, ranks], values[kept.vertices, ranks] = kept.keys, kept.values
    values /= values.sum(axis=1, keepdims=True)
    layers = []
    for part in (slice(start, start + 4) for start in range(0, width, 4)):
        form = Format.UINT8X4 if small else Format.UINT16X4
        layers.append(Layer(Semantic.JOINTS, form, joints[:, part]))
        layers.append(Layer(Semantic.WEIGHTS, Format.FLOAT32X4, values[:, part].astype(np.float32)))
    return layers, int(counts.max())

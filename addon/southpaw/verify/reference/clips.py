"""The clips that a file should have, and how Blender is set up to play each."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import bpy

from ..checks.events import Marker, markers_of, strip_markers
from .actions import Part, animated, assign, parts_of, played_by
from .changes import Changes

_BONE_CHANNEL = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.(location|rotation_\w+|scale)')
_NAMED = {
    "bones": r'pose\.bones\["((?:[^"\\]|\\.)*)"\]',
    "keys": r'key_blocks\["((?:[^"\\]|\\.)*)"\]',
}
_IDENTITY = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}

_Cast = dict[bpy.types.ID, Part]


@dataclass(frozen=True)
class Plan:
    name: str
    frames: tuple[float, float] | None
    """The least range that it must span; None if it need not be a clip at all."""
    set_up: Callable[[Changes], None]
    """Starts it playing, once everything else has been stopped."""
    markers: Sequence[Marker]


def exported_blocks(names: Collection[str]) -> set[bpy.types.ID]:
    """The objects of these names, with their data and shape keys."""
    objects = [each for each in bpy.data.objects if each.name in names]
    data = [each.data for each in objects if each.data and each.type != "EMPTY"]
    return {*objects, *data, *(getattr(each, "shape_keys", None) for each in data)} - {None}


def action_plans(scene: bpy.types.Scene, exported: set[bpy.types.ID]) -> Iterator[Plan]:
    """Each action alone, on all who have it and on the rigs and shape keys that it fits."""
    casts = defaultdict[bpy.types.Action, _Cast](dict)
    taken = set()
    for block in animated():
        for part in played_by(block):
            casts[part.action].setdefault(block, part)
            taken |= {part} if block in exported else set()
    for action in bpy.data.actions:
        for part in parts_of(action):
            if part not in taken:
                free = [block for block in exported if block not in casts[action]]
                casts[action] |= dict.fromkeys(_best_fits(part, free), part)
    parts = [each for cast in casts.values() for each in cast.items()]
    for action, cast in casts.items():
        taken_name = action.library and bpy.data.actions[action.name] != action
        frames = _range(action, scene) if exported.intersection(cast) else None
        name = action.name_full if taken_name else action.name
        markers = markers_of(action.pose_markers)
        if users := [e for e in cast if e.animation_data and e.animation_data.action == action]:
            markers += markers_of(scene.timeline_markers, not exported.isdisjoint(users))
        yield Plan(name, frames, partial(_play_action, cast, parts), markers)


def track_plans(scene: bpy.types.Scene, exported: set[bpy.types.ID]) -> Iterator[Plan]:
    """The tracks of each name together."""
    parts = [(block, part) for block in animated() for part in played_by(block)]
    ends = defaultdict[str, list[float]](list)
    markers = defaultdict[str, list[Marker]](lambda: markers_of(scene.timeline_markers))
    for block in animated():
        for track in block.animation_data.nla_tracks:
            strips = [each for each in track.strips if not each.mute and block in exported]
            ends[track.name] += [
                end for each in strips for end in (each.frame_start, each.frame_end)
            ]
            markers[track.name] += strip_markers(track.strips, block in exported)
    for name, frames in ends.items():
        span = (min(frames), max(frames)) if frames else None
        yield Plan(name, span, partial(_play_tracks, name, parts), markers[name])


def timeline_plan(scene: bpy.types.Scene, exported: set[bpy.types.ID]) -> Plan:
    """All that plays as the scene stands."""
    markers: list[Marker] = []
    for block in animated():
        animation, required = block.animation_data, block in exported
        tracks = animation.nla_tracks[:] if animation.use_nla else []
        for track in [e for e in tracks if e.is_solo] or [e for e in tracks if not e.mute]:
            markers += strip_markers(track.strips, required)
        if animation.action and getattr(animation, "action_slot", True):
            markers += markers_of(animation.action.pose_markers, required)
    stretch = scene.render.frame_map_new / scene.render.frame_map_old
    markers = [replace(each, frame=each.frame * stretch) for each in markers]
    markers += markers_of(scene.timeline_markers)
    frames = scene.frame_start, scene.frame_end
    return Plan(scene.name, frames, partial(_simulate, scene), markers)


def _simulate(scene: bpy.types.Scene, changes: Changes) -> None:
    """A render only reads the cache of rigid bodies, which playing the timeline fills."""
    if (world := scene.rigidbody_world) and world.enabled and not world.point_cache.is_baked:
        changes.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for frame in range(world.point_cache.frame_start, scene.frame_end + 2):
            scene.frame_set(frame)


def sample_frames(first: float, last: float) -> list[float]:
    """Both ends, three whole frames between them, and a moment after each of those."""
    frames = {first, last}
    for share, fraction in ((0.23, 0.5), (0.52, 0.25), (0.81, 0.75)):
        whole = math.floor(first + share * (last - first))
        frames |= {each for each in (whole, whole + fraction) if first < each < last}
    return sorted(frames)


def _range(action: bpy.types.Action, scene: bpy.types.Scene) -> tuple[float, float]:
    if action.use_frame_range:
        return action.frame_start, action.frame_end
    curves = [curve for part in parts_of(action) for curve in part.curves]
    keyed = [curve.range() for curve in curves if not curve.is_empty and _has_points(curve)]
    if keyed:
        return min(ends[0] for ends in keyed), max(ends[1] for ends in keyed)
    return (scene.frame_start, scene.frame_end) if any(c.modifiers for c in curves) else (0, 0)


def _has_points(curve: bpy.types.FCurve) -> bool:
    return bool(curve.keyframe_points or curve.sampled_points)


def _best_fits(part: Part, blocks: list[bpy.types.ID]) -> list[bpy.types.ID]:
    """Those that have the most of the bones or shape keys that it keys, and more than half."""
    paths = [curve.data_path for curve in part.playing]
    for kind, pattern in _NAMED.items():
        matches = filter(None, (re.match(pattern, path) for path in paths))
        if keyed := {bpy.utils.unescape_identifier(match[1]) for match in matches}:
            counts = {block: len(keyed.intersection(_names(block, kind))) for block in blocks}
            most = max(counts.values(), default=0)
            return [block for block in blocks if counts[block] == most > len(keyed) / 2]
    return []


def _names(block: bpy.types.ID, kind: str) -> list[str]:
    if kind == "keys":
        return block.key_blocks.keys() if isinstance(block, bpy.types.Key) else []
    return block.pose.bones.keys() if getattr(block, "pose", None) else []


def _play_action(cast: _Cast, parts: list[tuple[bpy.types.ID, Part]], changes: Changes) -> None:
    _rest_keyed_bones(changes, parts)
    for block, part in cast.items():
        changes.keep_keyed(block, part.curves)
        assign(changes, block, part)


def _play_tracks(name: str, parts: list[tuple[bpy.types.ID, Part]], changes: Changes) -> None:
    _rest_keyed_bones(changes, parts)
    for block in animated():
        tracks = block.animation_data.nla_tracks
        if any(not strip.mute for each in tracks if each.name == name for strip in each.strips):
            changes.keep_keyed(block, (c for owner, p in parts if owner == block for c in p.curves))
            changes.set(block.animation_data, "use_nla", True)
            for track in tracks:
                changes.set(track, "is_solo", False)
                changes.set(track, "mute", track.name != name)


def _rest_keyed_bones(changes: Changes, parts: list[tuple[bpy.types.ID, Part]]) -> None:
    """No clip leaks into another: what any action keys on a rig starts from rest."""
    channels = defaultdict(set)
    for block, part in parts:
        if getattr(block, "pose", None):
            changes.set(block.data, "pose_position", "POSE")
            for curve in part.playing:
                channels[block, curve.data_path].add(curve.array_index)
    for (block, path), components in channels.items():
        match = _BONE_CHANNEL.fullmatch(path)
        bone = match and block.pose.bones.get(bpy.utils.unescape_identifier(match[1]))
        if match and bone and match[2] in _IDENTITY:
            pairs = enumerate(zip(_IDENTITY[match[2]], getattr(bone, match[2]), strict=True))
            changes.set(
                bone, match[2], [rest if i in components else now for i, (rest, now) in pairs]
            )

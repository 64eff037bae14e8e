"""The clips that a file should have, and how Blender is set up to play each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial

import bpy

from ...gather.borrow.animation import animated_blocks
from ...gather.borrow.changes import Changes
from ...gather.borrow.quiet import Address, Value, value_at
from ...gather.versions import suits
from .actions import SlottedAction, activate, animation_of, played_by, slots_of
from .markers import Marker, markers_of, strip_markers

_BONE_CHANNEL = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.(location|rotation_\w+|scale)')
_NAMED = {
    "bones": r'pose\.bones\["((?:[^"\\]|\\.)*)"\]',
    "keys": r'key_blocks\["((?:[^"\\]|\\.)*)"\]',
}
_REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}

Players = dict[bpy.types.ID, SlottedAction]
Curves = Mapping[Address, bpy.types.FCurve]
Moved = Callable[[str], list[bpy.types.Object]]
"""Lists the objects that the file's clip of this name changes."""


@dataclass(frozen=True)
class Plan:
    """A clip as Blender has it."""

    name: str
    frames: tuple[float, float] | None
    """The least range that it must span."""
    is_required: bool
    """Whether it animates an exported object. Otherwise it is a clip only if it has an effect."""
    markers: Sequence[Marker] = ()
    start: Callable[[Changes], None] = lambda changes: None
    """Starts it playing, once everything else has been stopped."""
    players: Players = field(default_factory=dict)
    """For the clip of an action, the slot that each data-block plays."""
    loops: bool | None = None


@dataclass(frozen=True)
class Plans:
    """All the clips that a file should have."""

    clips: list[Plan]
    """The actions or NLA tracks."""
    timeline: Plan
    bone_channels: dict[bpy.types.Object, set[tuple[str, int]]]
    """For each rig, the path and index of every curve that one of `clips` has for it."""

    def rest_bones(self, changes: Changes) -> None:
        """Puts to rest what any action keys on a rig, so that no clip leaks into another."""
        for rig, keyed in self.bone_channels.items():
            changes.set(rig.data, "pose_position", "POSE")
            for path in {path for path, _ in keyed}:
                match = _BONE_CHANNEL.fullmatch(path)
                bone = match and rig.pose.bones.get(bpy.utils.unescape_identifier(match[1]))
                if match and bone and match[2] in _REST:
                    pairs = enumerate(zip(_REST[match[2]], getattr(bone, match[2]), strict=True))
                    value = [
                        rest if (path, index) in keyed else now for index, (rest, now) in pairs
                    ]
                    changes.set(bone, match[2], value)


def plan_clips(
    scene: bpy.types.Scene, mode: str, objects: Iterable[bpy.types.Object | None], moved: Moved
) -> Plans:
    """`mode` is the `clips` option, and `objects` are those in the file."""
    exported = _exported_blocks(objects).keys()
    clips: list[Plan] = []
    players: list[tuple[bpy.types.ID, SlottedAction]] = []
    if mode == "actions":
        clips = list(_action_plans(scene, exported, moved))
        players = [player for plan in clips for player in plan.players.items()]
    elif mode == "nla":
        clips = list(_track_plans(scene, exported))
        players = [(block, played) for block in animated_blocks() for played in played_by(block)]
    channels = defaultdict[bpy.types.Object, set[tuple[str, int]]](set)
    for block, played in players:
        if isinstance(block, bpy.types.Object) and block.pose:
            channels[block] |= {(curve.data_path, curve.array_index) for curve in played.playing}
    return Plans(clips, _timeline_plan(scene, exported), channels)


def _exported_blocks(objects: Iterable[bpy.types.Object | None]) -> dict[bpy.types.ID, None]:
    """Lists these objects in order, with their data and shape keys."""
    owners = list(dict.fromkeys(filter(None, objects)))
    data = [owner.data for owner in owners if owner.data and owner.type != "EMPTY"]
    keys = [getattr(block, "shape_keys", None) for block in data]
    return dict.fromkeys(filter(None, (*owners, *data, *keys)))


def _action_plans(
    scene: bpy.types.Scene, exported: Set[bpy.types.ID], moved: Moved
) -> Iterator[Plan]:
    """Each action plays alone, on its users and on the rigs and shape keys that it fits."""
    players = defaultdict[bpy.types.Action, Players](dict)
    taken, users = set[SlottedAction](), cache(bpy.data.user_map)
    for block in animated_blocks():
        for played in played_by(block):
            players[played.action].setdefault(block, played)
            taken |= {played} if block in exported or _is_used(block, exported, users) else set()
    fitting = [block for block in exported if _names(block, "bones") or _names(block, "keys")]
    for action in bpy.data.actions:
        for played in slots_of(action):
            if played not in taken:
                free = [block for block in fitting if block not in players[action]]
                fits = _best_fits(played, free)
                if not fits and action.users == action.use_fake_user:
                    fits = _meant_by_spare(played, moved(action.name))
                players[action] = dict.fromkeys(fits, played) | players[action]
    for action, chosen in players.items():
        has_namesake = action.library and bpy.data.actions[action.name] != action
        markers = markers_of(action.pose_markers)
        if active := [block for block in chosen if _is_active(action, block)]:
            markers += markers_of(scene.timeline_markers, not exported.isdisjoint(active))
        name = action.name_full if has_namesake else action.name
        frames = _range(action, scene) if chosen else None
        is_required, start = not exported.isdisjoint(chosen), partial(_play_action, chosen)
        yield Plan(name, frames, is_required, markers, start, chosen, action.use_cyclic)


def _is_used(
    block: bpy.types.ID,
    exported: Set[bpy.types.ID],
    users: Callable[[], Mapping[bpy.types.ID, Iterable[bpy.types.ID]]],
) -> bool:
    """Whether an exported block reads or scatters this rig or these shape keys."""
    found = [block] if _names(block, "bones") or _names(block, "keys") else []
    for used in found:
        for user in users().get(used, ()):
            # The members of a collection instance are exported themselves, or are in a prefab.
            is_instancer = isinstance(user, bpy.types.Object) and user.instance_collection == used
            is_reader = not (is_instancer or isinstance(user, bpy.types.Scene))
            is_override = user.override_library and user.override_library.reference == used
            if is_reader and not is_override and user not in found:
                if user in exported:
                    return True
                found.append(user)
    return False


def _is_active(action: bpy.types.Action, block: bpy.types.ID) -> bool:
    animation = animation_of(block)
    return bool(animation) and action == (
        animation.action_tweak_storage if animation.use_tweak_mode else animation.action
    )


def _track_plans(scene: bpy.types.Scene, exported: Set[bpy.types.ID]) -> Iterator[Plan]:
    """The NLA tracks of each name play together."""
    ends, users = defaultdict[str, list[float]](list), defaultdict[str, list[bpy.types.ID]](list)
    markers = defaultdict[str, list[Marker]](lambda: markers_of(scene.timeline_markers))
    for block in animated_blocks():
        for track in animation_of(block).nla_tracks:
            strips = [strip for strip in track.strips if not strip.mute]
            users[track.name] += [block] if strips else []
            for strip in strips if block in exported else ():
                ends[track.name] += [strip.frame_start, strip.frame_end]
            markers[track.name] += strip_markers(track.strips, block in exported)
    for name, blocks in users.items():
        span = (min(ends[name]), max(ends[name])) if ends[name] else None
        yield Plan(name, span, bool(span), markers[name], partial(_play_tracks, name, blocks))


def _timeline_plan(scene: bpy.types.Scene, exported: Set[bpy.types.ID]) -> Plan:
    """Everything plays as the scene stands."""
    markers: list[Marker] = []
    for block in animated_blocks():
        animation, required = animation_of(block), block in exported
        tracks = animation.nla_tracks[:] if animation.use_nla else []
        solo = [track for track in tracks if track.is_solo]
        for track in solo or [track for track in tracks if not track.mute]:
            markers += strip_markers(track.strips, required)
        if animation.action and getattr(animation, "action_slot", True):
            markers += markers_of(animation.action.pose_markers, required)
    stretch = scene.render.frame_map_new / scene.render.frame_map_old
    markers = [replace(marker, frame=marker.frame * stretch) for marker in markers]
    markers += markers_of(scene.timeline_markers)
    return Plan(scene.name, (scene.frame_start, scene.frame_end), True, markers)


def _range(action: bpy.types.Action, scene: bpy.types.Scene) -> tuple[float, float]:
    if action.use_frame_range:
        return action.frame_start, action.frame_end
    curves = [curve for played in slots_of(action) for curve in played.curves]
    if keyed := [
        curve.range() for curve in curves if curve.keyframe_points or curve.sampled_points
    ]:
        return min(ends[0] for ends in keyed), max(ends[1] for ends in keyed)
    is_generated = any(curve.modifiers for curve in curves)
    return (scene.frame_start, scene.frame_end) if is_generated else (0, 0)


def _best_fits(played: SlottedAction, blocks: list[bpy.types.ID]) -> list[bpy.types.ID]:
    """Picks the blocks with the most of the bones or shape keys that it keys, if over half."""
    paths = [curve.data_path for curve in played.playing]
    for kind, pattern in _NAMED.items():
        matches = filter(None, (re.match(pattern, path) for path in paths))
        if keyed := {bpy.utils.unescape_identifier(match[1]) for match in matches}:
            counts = {block: len(keyed.intersection(_names(block, kind))) for block in blocks}
            most = max(counts.values(), default=0)
            return [block for block in blocks if counts[block] == most > len(keyed) / 2]
    return []


def _meant_by_spare(played: SlottedAction, moved: list[bpy.types.Object]) -> list[bpy.types.ID]:
    """Picks, among the objects that its clip changes, the one that a spare action was made for."""
    name = played.slot.name_display if played.slot else played.action.name.rpartition("Action")[0]
    paths = {curve.data_path for curve in played.playing}

    def likeness(owner: bpy.types.Object) -> tuple[bool, bool]:
        own = played_by(owner) if owner.animation_data else ()
        keyed = {curve.data_path for action in own for curve in action.curves}
        return owner.name == name, not keyed.isdisjoint(paths)

    suited = [owner for owner in moved if paths and suits(played.action, played.slot, owner)]
    return [max(suited, key=likeness)] if suited else []


def _names(block: bpy.types.ID, kind: str) -> list[str]:
    if kind == "keys":  # The values of absolute shape keys do nothing.
        keys = block if isinstance(block, bpy.types.Key) else None
        return keys.key_blocks.keys() if keys and keys.use_relative else []
    return block.pose.bones.keys() if isinstance(block, bpy.types.Object) and block.pose else []


def _play_action(players: Players, changes: Changes) -> None:
    for block, played in players.items():
        activate(changes, block, played)


def _play_tracks(name: str, blocks: Iterable[bpy.types.ID], changes: Changes) -> None:
    for block in blocks:
        changes.set(animation_of(block), "use_nla", True)
        for track in animation_of(block).nla_tracks:
            changes.set(track, "is_solo", False)
            changes.set(track, "mute", track.name != name)
        # Blender 5 builds its graph without muted tracks, and only a new action has it look again.
        activate(changes, block, None)


def curves_of(plan: Plan) -> Curves | None:
    """Finds the property of each curve. None means that only Blender can play one of them."""
    curves = {}
    for block, played in plan.players.items():
        for curve in played.playing:
            address = block, curve.data_path, curve.array_index
            with suppress(ValueError, IndexError):  # An action can name what is gone.
                if not isinstance(value_at(address), float | bool) or "slider_" in curve.data_path:
                    return None
                curves[address] = curve
    return curves


def values_on(curves: Curves, frame: float) -> dict[Address, Value]:
    numbers = {address: curve.evaluate(frame) for address, curve in curves.items()}
    return {
        address: number >= 1 if isinstance(value_at(address), bool) else number
        for address, number in numbers.items()
    }

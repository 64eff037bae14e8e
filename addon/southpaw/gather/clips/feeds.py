"""Which values follow from one property alone, where no constraint or driver has a say."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...arrays import Floats
from ...paw.enums import Motion
from ...report import Warnings
from ..colors import rec709
from ..meshes.morphs import morph_keys
from ..objects.lights import light_factors
from .cast import REST, Cast
from .dependencies import drivers, inner_blocks
from .pivots import channel_maps, plain_nodes
from .plans import member_path

_BONE = re.compile(r'(pose\.bones\["(?:[^"\\]|\\.)*"\])\.?(.*)')
_UNDERSTOOD = {
    "OBJECT": r"location|rotation_(quaternion|euler|axis_angle)|scale|color|modifiers.*"
    r"|(bbone|custom_shape|empty|hide|lock|show)_.*",
    "KEY": r'key_blocks\[".*\.value',
    "CAMERA": r"lens|ortho_scale|dof\..*|(clip|sensor|shift|show)_\w+",
    "LIGHT": r"color|energy|(cutoff|shadow|size|spot|spread)\w*|\w+_factor",
}
"""By kind of data-block, also on a bone, the paths that change a feed's value through its
channels or not at all. The same goes for custom properties."""


@dataclass(frozen=True, slots=True)
class Feed:
    """How one value of a node follows from the channels of one property."""

    node: int
    motion: Motion
    kept: Sequence[float]
    """What the channels hold unless they are keyed."""
    map: Floats
    """(5, 4). The value is the channels times the first rows, plus the last."""
    mode: str = ""
    """A rotation's, by which its channels become a quaternion first."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    morph: int = 0
    driver: bpy.types.FCurve | None = None
    """A driver's curve, through which the channel passes first."""


@dataclass(frozen=True, slots=True)
class Relay:
    """A weight that a driver takes from one channel of a bone, as the sliders of a face do."""

    rig: bpy.types.Object
    path: str
    index: int
    feed: Feed


@dataclass(frozen=True)
class Feeds:
    """Of one data-block."""

    kind: str
    nodes: dict[str, list[int]]
    """Those that show it, by the path of their bone or else under an empty one."""
    paths: dict[str, list[Feed]] = field(default_factory=lambda: defaultdict(list))
    posed: list[str] = field(default_factory=list)
    """The paths that may be away from rest even without keys."""
    driven: set[str] = field(default_factory=set)
    relays: list[Relay] = field(default_factory=list)
    played: set[int] = field(default_factory=set)
    """The nodes that only Blender can work out."""

    def upset_by(self, paths: Iterable[str]) -> Iterator[int]:
        """The nodes whose feeds no longer tell the whole story once these paths change."""
        for path in paths:
            holder, name = match.groups() if (match := _BONE.fullmatch(path)) else ("", path)
            if name.startswith(("data", "pose")):
                yield from (node for nodes in self.nodes.values() for node in nodes)
            elif not (name.startswith('["') or re.fullmatch(_UNDERSTOOD[self.kind], name)):
                yield from self.nodes.get(holder, ())


def read_feeds(cast: Cast, blocks: Iterable[bpy.types.ID]) -> dict[bpy.types.ID, Feeds]:
    found = {block: Feeds(block.id_type, _by_holder(cast, block)) for block in blocks}
    plain = []
    for block, feeds in found.items():
        if block.id_type == "OBJECT":
            feeds.played.update(set(cast.shown_by[block]).difference(plain_nodes(cast, block)))
            pairs = ((holder, node) for holder, nodes in feeds.nodes.items() for node in nodes)
            plain += [(feeds, holder, node) for holder, node in pairs if node not in feeds.played]
        else:
            _add_data(cast, feeds, block)
    maps = channel_maps(cast, [node for *_, node in plain])
    for (feeds, holder, node), own in zip(plain, maps, strict=True):
        if own is None:
            feeds.played.add(node)
        else:
            _add_transform(cast, feeds, holder, node, own)
    for block, feeds in found.items():
        for curve in drivers(block):
            _add_driver(feeds, curve)
    return found


def _by_holder(cast: Cast, block: bpy.types.ID) -> dict[str, list[int]]:
    nodes = defaultdict(list)
    for node in cast.shown_by[block]:
        bone = cast.placements[node].bone
        nodes[bone and member_path("pose.bones", bone)].append(node)
    return nodes


def _add_transform(cast: Cast, feeds: Feeds, prefix: str, node: int, maps: Floats) -> None:
    each = cast.placements[node]
    holder = each.object.pose.bones[each.bone] if each.bone else each.object
    mode, rested = holder.rotation_mode, cast.rested.get(each.object, {}) if each.bone else {}
    turn = f"rotation_{mode.lower()}" if mode in {"QUATERNION", "AXIS_ANGLE"} else "rotation_euler"
    for motion, name in zip(Motion, ("location", turn, "scale"), strict=False):
        path, kept = f"{prefix}.{name}" if prefix else name, getattr(holder, name)[:]
        if indices := rested.get(path):
            kept = tuple(REST[name][n] if n in indices else now for n, now in enumerate(kept))
        feeds.paths[path].append(Feed(node, motion, kept, maps[motion], mode * (name == turn)))
        # The file's parts of a flat or mirrored object need not be its channels.
        if (kept != REST[name]) if each.bone else (min(holder.scale) < 1e-6):
            feeds.posed.append(path)


def _add_data(cast: Cast, feeds: Feeds, block: bpy.types.ID) -> None:
    """Of shape keys, a light or a camera."""
    nodes = cast.shown_by[block]
    for path, feed in (pair for node in nodes for pair in _data_feeds(cast, block, node)):
        feeds.paths[path].append(feed)
    if any(e.animation_data for e in inner_blocks(block)) or not getattr(block, "normalize", True):
        feeds.played.update(nodes)  # A light that its nodes dim, or that brightens with its size.


def _add_driver(feeds: Feeds, curve: bpy.types.FCurve) -> None:
    feeds.driven.add(curve.data_path)
    driven = feeds.paths.pop(curve.data_path, [])
    if feeds.kind == "KEY" and driven and (source := _slider(curve)):
        through = curve if curve.keyframe_points else None
        feeds.relays.extend(Relay(*source, replace(each, driver=through)) for each in driven)
    else:
        feeds.played.update([each.node for each in driven], feeds.upset_by([curve.data_path]))


def _slider(curve: bpy.types.FCurve) -> tuple[bpy.types.Object, str, int] | None:
    """The rig, path and index of the bone's own location that is all that a driver reads."""
    driver = curve.driver
    if len(driver.variables) != 1 or not (curve.is_valid and driver.is_valid) or curve.modifiers:
        return None
    variable, target = driver.variables[0], driver.variables[0].targets[0]
    if driver.type == "SCRIPTED" and driver.expression != variable.name:
        return None
    if variable.type != "TRANSFORMS" or target.transform_space == "WORLD_SPACE":
        return None
    bone = target.id and target.id.pose and target.id.data.bones.get(target.bone_target)
    if not bone or bone.use_connect or not target.transform_type.startswith("LOC_"):
        return None
    path = member_path("pose.bones", bone.name) + ".location"
    return target.id, path, "XYZ".index(target.transform_type[-1])


def _data_feeds(cast: Cast, block: bpy.types.ID, node: int) -> Iterator[tuple[str, Feed]]:
    """Limits are those to which Blender holds a keyed value."""
    owner, positive = cast.placements[node].object, (0, math.inf)
    if block.id_type == "KEY":
        weight = _scaling(node, Motion.WEIGHT, 0, 1)
        for morph, key in enumerate(morph_keys(owner)):
            limits = (0, 0) if key.mute else (key.slider_min, key.slider_max)
            feed = Feed(node, Motion.WEIGHT, [key.value], weight.map, "", limits, morph)
            yield member_path("key_blocks", key.name) + ".value", feed
    elif block.id_type == "LIGHT":
        tint, gain = light_factors(replace(cast.job, warnings=Warnings()), owner)
        colors = np.zeros((5, 4))
        colors[:3, :3] = [rec709(tuple(each)) for each in np.diag(tint).tolist()]
        yield "color", Feed(node, Motion.COLOR, block.color[:], colors, limits=positive)
        yield "energy", _scaling(node, Motion.POWER, block.energy, gain)
    elif block.type == "ORTHO":
        feed = _scaling(node, Motion.LENS, block.ortho_scale, cast.job.basis.unit)
        yield "ortho_scale", replace(feed, limits=positive)
    else:
        yield "lens", replace(_scaling(node, Motion.LENS, block.lens, 1), limits=(1, math.inf))


def _scaling(node: int, motion: Motion, kept: float, factor: float) -> Feed:
    matrix = np.zeros((5, 4))
    matrix[0, 0] = factor
    return Feed(node, motion, [kept], matrix)

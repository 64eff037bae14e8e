"""Finds the values that follow from one property alone, where no constraint or driver has a say."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ....arrays import Floats
from ....paw.enums import Motion
from ....paw.track_kinds import TRANSFORM_PARTS
from ....report import Warnings
from ...colors import rec709
from ...links import inner_blocks
from ...meshes.morphs import morph_keys
from ...objects.lights import light_factors
from ..drivers import QUOTED_KEY, drivers
from ..nodes import REST, AnimatedNodes
from ..plans import animation_of, member_path
from .local_maps import channel_maps, unconstrained_nodes

_BONE = re.compile(rf"(pose\.bones{QUOTED_KEY})\.?(.*)")
_UNDERSTOOD = {
    "OBJECT": r"location|rotation_(quaternion|euler|axis_angle)|scale|color|modifiers.*"
    r"|(bbone|custom_shape|empty|hide|lock|show)_.*",
    "KEY": r'key_blocks\[".*\.value',
    "CAMERA": r"lens|ortho_scale|dof\..*|(clip|sensor|shift|show)_\w+",
    "LIGHT": r"color|energy|(cutoff|shadow|size|spot|spread)\w*|\w+_factor",
}
"""By kind of data-block, also on a bone, the paths that change a bound value through its channels
or not at all. So do custom properties. Blender has to play whatever any other path touches."""
_POSITIVE = (0, math.inf)


@dataclass(frozen=True, slots=True)
class ChannelBinding:
    """How one value of a node follows from the channels of one property."""

    node: int
    motion: Motion
    unkeyed: Sequence[float]
    """What the channels hold unless they are keyed."""
    map: Floats
    """(5, 4). The value is the channels times the first rows, plus the last."""
    rotation_mode: str = ""
    """For a rotation, how its channels first become a quaternion."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    """The range to which Blender holds a keyed value."""
    morph: int = 0
    driver: bpy.types.FCurve | None = None
    """A driver's curve, through which the channel passes first."""


@dataclass(frozen=True, slots=True)
class BoneSlider:
    """A weight that a driver takes from one channel of a bone, as the sliders of a face do."""

    rig: bpy.types.Object
    path: str
    index: int
    binding: ChannelBinding


@dataclass
class BlockBindings:
    """The bindings of one data-block, with the nodes that they do not cover."""

    id_type: str
    nodes: dict[str, list[int]]
    """The nodes that show it, by the path of their bone or else under an empty path."""
    by_path: dict[str, list[ChannelBinding]] = field(default_factory=lambda: defaultdict(list))
    posed_paths: list[str] = field(default_factory=list)
    """The paths that may be away from rest even without keys."""
    driven_paths: set[str] = field(default_factory=set)
    sliders: list[BoneSlider] = field(default_factory=list)
    played_nodes: set[int] = field(default_factory=set)
    """The nodes that only Blender can work out."""

    def invalidated_by(self, paths: Iterable[str]) -> Iterator[int]:
        """Yields the nodes that have to be played once these paths change."""
        for path in paths:
            bone_path, name = match.group(1, 3) if (match := _BONE.fullmatch(path)) else ("", path)
            if name.startswith(("data", "pose")):
                yield from (node for nodes in self.nodes.values() for node in nodes)
            elif not (name.startswith('["') or re.fullmatch(_UNDERSTOOD[self.id_type], name)):
                yield from self.nodes.get(bone_path, ())


def read_bindings(
    nodes: AnimatedNodes, blocks: Iterable[bpy.types.ID]
) -> dict[bpy.types.ID, BlockBindings]:
    found = {block: BlockBindings(block.id_type, _by_bone_path(nodes, block)) for block in blocks}
    transforms = []
    for block, bindings in found.items():
        if isinstance(block, bpy.types.Object):
            unconstrained = set(unconstrained_nodes(nodes, block))
            bindings.played_nodes.update(set(nodes.showing[block]) - unconstrained)
            for bone_path, own in bindings.nodes.items():
                transforms += [(bindings, bone_path, node) for node in own if node in unconstrained]
        else:
            _bind_data(nodes, bindings, block)
    all_maps = channel_maps(nodes, [node for *_, node in transforms])
    for (bindings, bone_path, node), maps in zip(transforms, all_maps, strict=True):
        if maps is None:
            bindings.played_nodes.add(node)
        else:
            _bind_transform(nodes, bindings, bone_path, node, maps)
    for block, bindings in found.items():
        for curve in drivers(block):
            _bind_driver(bindings, curve)
    return found


def _by_bone_path(nodes: AnimatedNodes, block: bpy.types.ID) -> dict[str, list[int]]:
    found = defaultdict(list)
    for node in nodes.showing[block]:
        bone = nodes.placements[node].bone
        found[bone and member_path("pose.bones", bone)].append(node)
    return found


def _bind_transform(
    nodes: AnimatedNodes, bindings: BlockBindings, bone_path: str, node: int, maps: Floats
) -> None:
    owner, bone = nodes.placements[node].object, nodes.placements[node].bone
    holder = owner.pose.bones[bone] if bone else owner
    mode, reset = holder.rotation_mode, nodes.reset_channels.get(owner, {}) if bone else {}
    rotation = f"rotation_{mode.lower() if mode in {'QUATERNION', 'AXIS_ANGLE'} else 'euler'}"
    for motion, name, own_map in zip(
        TRANSFORM_PARTS, ("location", rotation, "scale"), maps, strict=True
    ):
        path, unkeyed = f"{bone_path}.{name}" if bone else name, getattr(holder, name)[:]
        if indices := reset.get(path):
            unkeyed = tuple(
                REST[name][index] if index in indices else value
                for index, value in enumerate(unkeyed)
            )
        own_mode = mode if motion is Motion.ROTATION else ""
        bindings.by_path[path].append(ChannelBinding(node, motion, unkeyed, own_map, own_mode))
        # The file's parts of a flat or mirrored object need not be its channels.
        if (unkeyed != REST[name]) if bone else (min(holder.scale) < 1e-6):
            bindings.posed_paths.append(path)


def _bind_data(nodes: AnimatedNodes, bindings: BlockBindings, block: bpy.types.ID) -> None:
    """Binds shape keys, a light or a camera."""
    for node in nodes.showing[block]:
        for path, binding in _data_bindings(nodes, block, node):
            bindings.by_path[path].append(binding)
    has_animated_nodes = any(animation_of(inner) for inner in inner_blocks(block))
    if has_animated_nodes or brightens_with_size(block):
        bindings.played_nodes.update(nodes.showing[block])


def brightens_with_size(data: bpy.types.ID | None) -> bool:
    """Tells whether this is a light whose Normalize switch is off."""
    return not getattr(data, "normalize", True)


def _bind_driver(bindings: BlockBindings, curve: bpy.types.FCurve) -> None:
    bindings.driven_paths.add(curve.data_path)
    driven = bindings.by_path.pop(curve.data_path, [])
    if bindings.id_type == "KEY" and driven and (channel := _slider_channel(curve)):
        mapping = curve if curve.keyframe_points else None
        bindings.sliders += [
            BoneSlider(*channel, replace(binding, driver=mapping)) for binding in driven
        ]
    else:
        bindings.played_nodes.update(binding.node for binding in driven)
        bindings.played_nodes.update(bindings.invalidated_by([curve.data_path]))


def _slider_channel(curve: bpy.types.FCurve) -> tuple[bpy.types.Object, str, int] | None:
    """Returns the rig, path and index of a bone's own location, if a driver reads only that."""
    driver = curve.driver
    if len(driver.variables) != 1 or not (curve.is_valid and driver.is_valid) or curve.modifiers:
        return None
    variable, target = driver.variables[0], driver.variables[0].targets[0]
    if driver.type == "SCRIPTED" and driver.expression != variable.name:
        return None
    if variable.type != "TRANSFORMS" or target.transform_space == "WORLD_SPACE":
        return None
    if not (isinstance(rig := target.id, bpy.types.Object) and rig.pose):
        return None
    bone = rig.data.bones.get(target.bone_target)
    if not bone or bone.use_connect or not target.transform_type.startswith("LOC_"):
        return None
    path = member_path("pose.bones", bone.name) + ".location"
    return rig, path, "XYZ".index(target.transform_type[-1])


def _data_bindings(
    nodes: AnimatedNodes, block: bpy.types.ID, node: int
) -> Iterator[tuple[str, ChannelBinding]]:
    owner = nodes.placements[node].object
    if isinstance(block, bpy.types.Key):
        for morph, key in enumerate(morph_keys(owner)):
            limits = (0, 0) if key.mute else (key.slider_min, key.slider_max)
            binding = ChannelBinding(
                node, Motion.WEIGHT, [key.value], _scaling(1), "", limits, morph
            )
            yield member_path("key_blocks", key.name) + ".value", binding
    elif isinstance(block, bpy.types.Light):
        tint, gain = light_factors(replace(nodes.job, warnings=Warnings()), owner)
        colors = np.zeros((5, 4))
        colors[:3, :3] = [rec709(tuple(color)) for color in np.diag(tint).tolist()]
        yield "color", ChannelBinding(node, Motion.COLOR, block.color[:], colors, limits=_POSITIVE)
        yield "energy", ChannelBinding(node, Motion.POWER, [owner.data.energy], _scaling(gain))
    else:
        is_ortho = owner.data.type == "ORTHO"
        path, unit, least = ("ortho_scale", nodes.job.basis.unit, 0) if is_ortho else ("lens", 1, 1)
        unkeyed, limits = [getattr(block, path)], (least, math.inf)
        yield path, ChannelBinding(node, Motion.LENS, unkeyed, _scaling(unit), limits=limits)


def _scaling(factor: float) -> Floats:
    matrix = np.zeros((5, 4))
    matrix[0, 0] = factor
    return matrix

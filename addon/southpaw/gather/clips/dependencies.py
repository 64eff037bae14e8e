"""Which data-blocks can be animated, and which depend on which."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import bpy

_ANIMATED_KINDS = (
    *("objects", "shape_keys", "armatures", "cameras", "lights", "meshes", "curves", "lattices"),
    *("metaballs", "materials", "worlds", "node_groups", "particles", "textures", "scenes"),
)
_READ_GEOMETRY = {"CLAMP_TO", "FOLLOW_PATH", "GEOMETRY_ATTRIBUTE", "SHRINKWRAP", "SPLINE_IK"}
_READ_TIME = {"CAMERA_SOLVER", "FOLLOW_TRACK", "OBJECT_SOLVER", "TRANSFORM_CACHE"}
_GEOMETRY_PATHS = ("dimensions", "bound_box", "modifiers", "data.vertices", "data.splines")
_STEP = re.compile(r'\["(?:[^"\\]|\\.)*"\]|\[\d+\]|\w+')


@dataclass(frozen=True, slots=True)
class Geometry:
    """What an object's data and modifiers make, as opposed to its transform and pose."""

    object: bpy.types.Object


Part = Any
"""A data-block or a `Geometry`."""
Address = tuple[bpy.types.ID, str]
"""A data-block and a path in it."""
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Link:
    """A pointer to an object: `holder.name`."""

    holder: Any
    name: str
    to_geometry: bool = False

    @property
    def target(self) -> Any:
        return getattr(self.holder, self.name)


def animated_blocks() -> dict[bpy.types.ID, bpy.types.ID]:
    """All that have animation data, each with itself or, for its node tree, with its owner."""
    found: dict[bpy.types.ID, bpy.types.ID] = {}
    for kind in _ANIMATED_KINDS:
        blocks = getattr(bpy.data, kind)
        found |= {each: each for each in blocks if each.animation_data}
        if kind in {"lights", "materials", "worlds"}:
            found |= {tree: e for e in blocks if (tree := e.node_tree) and tree.animation_data}
    return found


def drivers(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    animation = getattr(block, "animation_data", None)
    return [each for each in animation.drivers if not each.mute] if animation else []


def follows_time(driver: bpy.types.Driver) -> bool:
    """Whether it reads the frame by itself."""
    paths = (target.data_path for each in driver.variables for target in each.targets)
    named = driver.type == "SCRIPTED" and "frame" in driver.expression
    return named or any(path.startswith("frame_") for path in paths)


def plays_by_itself(block: bpy.types.ID) -> bool:
    """Whether a driver or a constraint of it reads the time."""
    recorded = isinstance(block, bpy.types.Object) and any(
        each.type in _READ_TIME for each in block.constraints
    )
    return recorded or any(follows_time(each.driver) for each in drivers(block))


def lags(block: bpy.types.ID) -> bool:
    """Whether a driver reads its own object's transform, which may still be the last frame's."""
    variables = (each for curve in drivers(block) for each in curve.driver.variables)
    targets = (each for v in variables if not v.type.endswith("PROP") for each in v.targets)
    return any(each.id == block and not each.bone_target for each in targets)


def readings(
    driver: bpy.types.Driver, scene: bpy.types.Scene
) -> Iterator[tuple[Any, Any, Address]]:
    """Each variable and target, with what it reads. A transform has an empty path."""
    for variable in driver.variables:
        kind = variable.type
        for target in variable.targets:
            block, path = target.id, target.data_path if kind.endswith("PROP") else ""
            if kind == "CONTEXT_PROP":
                block, layered = scene, target.context_property == "ACTIVE_VIEW_LAYER"
                path = "" if layered else path
            if block:
                yield variable, target, _last_address(block, path)


def _last_address(block: bpy.types.ID, path: str) -> Address:
    """A path may lead on to another data-block, as `camera.data.lens` does from the scene."""
    if not path.startswith(("pose.", *_GEOMETRY_PATHS)):
        for end in [step.end() for step in _STEP.finditer(path)][-2::-1]:
            with suppress(ValueError):
                found = block.path_resolve(path[:end])
                if isinstance(found, bpy.types.ID) and not found.is_embedded_data:
                    return found, path[end:].removeprefix(".")
    return block, path


def acts(constraint: bpy.types.Constraint) -> bool:
    """IK without a target only helps to pose by hand."""
    return constraint.type != "IK" or constraint.target is not None


def constraints(owner: bpy.types.Object) -> list[bpy.types.Constraint]:
    """Of the object and of its bones."""
    bones = owner.pose.bones if owner.pose else ()
    return [each for holder in (owner, *bones) for each in holder.constraints]


def links(block: bpy.types.ID) -> Iterator[Link]:
    """What places an object and its bones."""
    if not isinstance(block, bpy.types.Object):
        return
    if parent := block.parent:
        on_path = parent.type == "CURVE" and parent.data.use_path
        yield Link(block, "parent", on_path or block.parent_type in {"VERTEX", "VERTEX_3"})
    for each in constraints(block):
        for holder in (each, *getattr(each, "targets", ())):
            grouped = getattr(holder, "subtarget", "") or each.space_subtarget
            yield from _object_links(holder, each.type in _READ_GEOMETRY or bool(grouped))
    if block.rigid_body_constraint:
        yield from _object_links(block.rigid_body_constraint, False)


def lattice_parent(owner: bpy.types.Object) -> list[bpy.types.Object]:
    """The parent, if it deforms the object as a Lattice modifier would."""
    return [owner.parent] if owner.parent_type == "LATTICE" and owner.parent else []


def modifier_links(modifier: bpy.types.Modifier) -> Iterator[Link]:
    return _object_links(modifier, True)


def _object_links(holder: Any, shaped: bool) -> Iterator[Link]:
    for name in _object_pointers(holder.bl_rna.identifier):
        if target := getattr(holder, name):
            yield Link(holder, name, shaped and target.type not in {"ARMATURE", "EMPTY"})


@cache
def _object_pointers(kind: str) -> list[str]:
    pointers = (
        each for each in getattr(bpy.types, kind).bl_rna.properties if each.type == "POINTER"
    )
    return [e.identifier for e in pointers if e.fixed_type.identifier == "Object"]


def inner_blocks(block: bpy.types.ID) -> list[bpy.types.ID]:
    """The shape keys or the node tree that a data-block owns."""
    return [each for name in ("shape_keys", "node_tree") if (each := getattr(block, name, None))]


def closure(start: Iterable[Item], neighbours: Callable[[Item], Iterable[Item]]) -> list[Item]:
    """`start` and all that it leads to, each once, in a fixed order."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for item in found:
        for each in neighbours(item):
            if each not in seen:
                seen.add(each)
                found.append(each)
    return found


def modifier_nodes(modifier: bpy.types.Modifier) -> Iterator[bpy.types.Node]:
    """Those of a Geometry Nodes modifier, within groups too."""
    if modifier.type == "NODES" and modifier.node_group:
        for tree in closure([modifier.node_group], _inner_trees):
            yield from tree.nodes


def _inner_trees(tree: bpy.types.NodeTree) -> Iterator[bpy.types.NodeTree]:
    return (node.node_tree for node in tree.nodes if node.type == "GROUP" and node.node_tree)


class Graph:
    """`roots` and all that they depend on."""

    def __init__(self, scene: bpy.types.Scene, roots: Iterable[Part], physics: list[Part]) -> None:
        """`physics` is what takes part in the rigid-body simulation, which the scene stands for."""
        self.scene, self.physics = scene, physics
        self.inputs: dict[Part, list[Part]] = {}
        self._outputs: dict[Part, list[Part]] = defaultdict(list)
        closure(roots, self._connect)

    def upstream(self, parts: Iterable[Part]) -> list[Part]:
        return closure(parts, self.inputs.__getitem__)

    def downstream(self, parts: Iterable[Part]) -> list[Part]:
        return closure(parts, self._outputs.__getitem__)

    def _connect(self, part: Part) -> list[Part]:
        inputs = self.inputs[part] = list(dict.fromkeys(self._inputs(part)))
        for each in inputs:
            self._outputs[each].append(part)
        return inputs

    def _inputs(self, part: Part) -> Iterator[Part]:
        if isinstance(part, Geometry):
            owner = part.object
            yield from filter(None, (owner, owner.data))
            stack = (each for each in owner.modifiers if each.show_viewport)
            yield from _targets(link for each in stack for link in modifier_links(each))
            yield from map(Geometry, lattice_parent(owner))
            return
        yield from _targets(links(part))
        yield from inner_blocks(part)
        for curve in drivers(part):
            for *_, (block, path) in readings(curve.driver, self.scene):
                shaped = block.id_type == "OBJECT" and path.startswith(_GEOMETRY_PATHS)
                yield Geometry(block) if shaped else block
        if part == self.scene:
            yield from self.physics
        elif isinstance(part, bpy.types.Object):
            if part.type == "ARMATURE":
                yield part.data
            if self.physics and part.rigid_body:
                yield self.scene


def _targets(found: Iterable[Link]) -> Iterator[Part]:
    return (Geometry(each.target) if each.to_geometry else each.target for each in found)

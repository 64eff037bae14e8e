"""Which parts of a scene depend on which, and which follow the time by themselves."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import bpy

from ..job import Job
from ..links import (
    Link,
    block_links,
    constraints,
    geometry_links,
    inner_blocks,
    playable_modifiers,
    repeats_children,
)
from .drivers import GEOMETRY_PATHS, driver_inputs, drivers, reads_the_frame
from .simulations import Simulations

_TIMED_CONSTRAINTS = {"CAMERA_SOLVER", "FOLLOW_TRACK", "OBJECT_SOLVER", "TRANSFORM_CACHE"}
_TIMED_MODIFIERS = {"BUILD", "EXPLODE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "WAVE"}


@dataclass(frozen=True, slots=True)
class Geometry:
    """What an object's data and modifiers make, as opposed to its transform and pose."""

    object: bpy.types.Object


@dataclass(frozen=True, slots=True)
class RigidBodyWorld:
    """The scene's rigid-body simulation."""


Part = bpy.types.ID | Geometry | RigidBodyWorld
Item = TypeVar("Item")


def closure(start: Iterable[Item], neighbours: Callable[[Item], Iterable[Item]]) -> list[Item]:
    """Returns `start` and all that it leads to, each once, in a fixed order."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for item in found:
        for neighbour in neighbours(item):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


def follows_time(part: Part, simulations: Simulations) -> bool:
    """Tells whether the part changes with the frame, even if nothing is keyed."""
    if isinstance(part, RigidBodyWorld):
        return True
    if isinstance(part, Geometry):
        modifiers = playable_modifiers(part.object)
        return simulations.plays(part.object) or any(
            _modifier_follows_time(modifier, simulations) for modifier in modifiers
        )
    image = part.image if isinstance(part, bpy.types.ImageTexture) else None
    if image and image.source in {"MOVIE", "SEQUENCE"}:
        return True
    recorded = isinstance(part, bpy.types.Object) and any(
        constraint.type in _TIMED_CONSTRAINTS for constraint in constraints(part)
    )
    return recorded or any(map(reads_the_frame, drivers(part)))


def _modifier_follows_time(modifier: bpy.types.Modifier, simulations: Simulations) -> bool:
    if isinstance(modifier, bpy.types.NodesModifier) and modifier.node_group:
        return "GeometryNodeInputSceneTime" in simulations.node_types(modifier.node_group)
    return modifier.type in _TIMED_MODIFIERS


class DependencyGraph:
    """Holds `roots` and all that they depend on."""

    def __init__(self, job: Job, simulations: Simulations, roots: Iterable[Part]) -> None:
        self._scene, self.simulations = job.scene, simulations
        self.inputs: dict[Part, list[Part]] = {}
        self._outputs: dict[Part, list[Part]] = defaultdict(list)
        closure(roots, self._connect)

    def upstream(self, parts: Iterable[Part]) -> list[Part]:
        return closure(parts, self.inputs.__getitem__)

    def downstream(self, parts: Iterable[Part]) -> list[Part]:
        return closure(parts, self._outputs.__getitem__)

    def _connect(self, part: Part) -> list[Part]:
        if isinstance(part, Geometry):
            found = self._geometry_inputs(part.object)
        elif isinstance(part, RigidBodyWorld):
            found = self._rigid_body_inputs()
        else:
            found = self._block_inputs(part)
        inputs = self.inputs[part] = list(dict.fromkeys(found))
        for source in inputs:
            self._outputs[source].append(part)
        return inputs

    def _geometry_inputs(self, owner: bpy.types.Object) -> Iterator[Part]:
        yield from filter(None, (owner, owner.data))
        yield from map(_target, geometry_links(owner))
        if owner.parent and owner.parent_type == "LATTICE":
            yield Geometry(owner.parent)
        if repeats_children(owner):
            yield from map(Geometry, owner.children_recursive)
        if owner.type == "META":  # Balls with the same name up to a dot melt into one mesh.
            family = owner.name.partition(".")[0]
            yield from (
                Geometry(ball) for ball in self._balls if ball.name.partition(".")[0] == family
            )
        if self.simulations.plays(owner) and not self.simulations.is_baked(owner):
            yield self._scene  # Its gravity can be keyed.
            yield from map(Geometry, (*self.simulations.colliders, *self.simulations.fields))

    def _rigid_body_inputs(self) -> Iterator[Part]:
        yield self._scene
        yield from map(Geometry, (*self.simulations.bodies, *self.simulations.fields))
        if joints := self._scene.rigidbody_world.constraints:
            yield from joints.all_objects
        if fields := self._scene.rigidbody_world.effector_weights.collection:
            yield fields

    def _block_inputs(self, block: bpy.types.ID) -> Iterator[Part]:
        yield from map(_target, block_links(block))
        yield from inner_blocks(block)
        for curve in drivers(block):
            for *_, source, path in driver_inputs(curve, self._scene):
                if isinstance(source, bpy.types.Object) and path.startswith(GEOMETRY_PATHS):
                    yield Geometry(source)
                else:
                    yield source
        if isinstance(block, bpy.types.Object):
            if isinstance(block.data, bpy.types.Armature):
                yield block.data
            if block.rigid_body and self.simulations.bodies:
                yield RigidBodyWorld()
        elif isinstance(block, bpy.types.Collection):
            yield from map(Geometry, block.objects)
            yield from block.children
        elif isinstance(block, bpy.types.GeometryNodeTree):
            reads_camera = "GeometryNodeInputActiveCamera" in self.simulations.node_types(block)
            if reads_camera and self._scene.camera:
                yield Geometry(self._scene.camera)

    @cached_property
    def _balls(self) -> list[bpy.types.Object]:
        return [owner for owner in self._scene.objects if owner.type == "META"]


def _target(link: Link) -> Part:
    target = link.target
    if link.reads_geometry and isinstance(target, bpy.types.Object):
        bare = target.type in {"ARMATURE", "EMPTY"} and target.instance_type == "NONE"
        return target if bare else Geometry(target)
    return target

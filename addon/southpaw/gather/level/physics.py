"""Gives each node its body, colliders and joint."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...paw import model
from ...report import Code
from ..borrow.changes import Changes
from ..job import Job
from ..objects.placements import Placement, Role
from ..objects.references import NodeFinder
from .bodies import BodyShapes, is_compound_part, is_deforming, read_body
from .joints import read_joint
from .named import named_collider
from .names import collider_name, collider_owner
from .shapes import ColliderMaker

Colliders = tuple[model.Collider, ...]


@dataclass(frozen=True, slots=True)
class Physics:
    """The bodies, colliders and joints, each by the index of its node."""

    bodies: dict[int, model.Body]
    colliders: dict[int, Colliders]
    joints: dict[int, model.Joint]
    owners: dict[bpy.types.Object, bpy.types.Object]
    """Each object whose changes a collider should follow, with the object that has that."""


def read_physics(job: Job, placements: Sequence[Placement], finder: NodeFinder) -> Physics:
    """Reads all nodes. Colliders that are named after a rigid body replace its own shape."""
    nodes = {
        index: placement.object
        for index, placement in enumerate(placements)
        if placement.role is Role.OBJECT
    }
    maker, objects = ColliderMaker(job.basis), dict.fromkeys(nodes.values())
    colliders, owners = _named_colliders(job, maker, placements, nodes)
    if not (simulated := [owner for owner in objects if owner.rigid_body and owner.type == "MESH"]):
        return Physics({}, colliders, dict(_joints(job, nodes, {}, finder)), owners)
    whole = [owner for owner in simulated if not is_compound_part(owner)]
    with Changes() as changes:
        shapes = BodyShapes(job, changes, maker, simulated)
        own_shapes = {owner: shapes.colliders(owner) for owner in whole}
        depsgraph = job.depsgraph
        settings = {owner: read_body(job, owner.evaluated_get(depsgraph)) for owner in whole}
    bodies = {index: settings[owner] for index, owner in nodes.items() if owner in settings}
    colliders = {index: own_shapes[nodes[index]] for index in bodies} | colliders
    owners |= {owner: owner for owner in whole if is_deforming(owner)}
    return Physics(bodies, colliders, dict(_joints(job, nodes, bodies, finder)), owners)


def read_scattered_colliders(
    job: Job, sources: Iterable[bpy.types.Object]
) -> dict[bpy.types.Object, Colliders]:
    """Returns the colliders that each of these objects has by its own name or rigid body."""
    maker, found = ColliderMaker(job.basis), dict[bpy.types.Object, Colliders]()
    for source in dict.fromkeys(sources):
        if source.type == "MESH" and source.rigid_body:
            parts = (
                source.children_recursive if source.rigid_body.collision_shape == "COMPOUND" else ()
            )
            with Changes() as changes:
                bodies = [source, *(part for part in parts if part.rigid_body)]
                shapes = BodyShapes(job, changes, maker, bodies)
                found[source] = () if is_compound_part(source) else shapes.colliders(source)
        elif name := collider_name(source):
            evaluated = source.evaluated_get(job.evaluate())
            collider = named_collider(maker, name.shape, evaluated, evaluated)
            found[source] = (collider,) if collider else ()
    return found


def read_gravity(job: Job) -> tuple[float, ...]:
    """Returns the acceleration of the scene's rigid bodies, in the file's space."""
    if not (world := job.scene.rigidbody_world) or job.prefab:
        return model.EARTH_GRAVITY
    weights = world.effector_weights
    gravity = job.scene.gravity * (job.scene.use_gravity * weights.gravity * weights.all)
    return tuple((job.basis.points(np.array([gravity]))[0] + 0.0).tolist())


def _named_colliders(
    job: Job,
    maker: ColliderMaker,
    placements: Sequence[Placement],
    nodes: dict[int, bpy.types.Object],
) -> tuple[dict[int, Colliders], dict[bpy.types.Object, bpy.types.Object]]:
    """Returns the colliders by node, and each one's owner. A rigid body's name does not count."""
    names = {
        owner: name
        for owner in nodes.values()
        if (name := collider_name(owner)) and not owner.rigid_body
    }
    if not names:
        return {}, {}
    copies: dict[int | None, dict[bpy.types.Object, int]] = defaultdict(dict)
    for index, owner in nodes.items():
        copies[placements[index].frame][owner] = index
    made: dict[tuple[bpy.types.Object, bpy.types.Object], model.Collider | None] = {}
    found: dict[int, list[model.Collider]] = defaultdict(list)
    depsgraph = job.evaluate()
    for members in copies.values():
        neighbours = {member.name: member for member in members}
        for source in (member for member in members if member in names):
            owner = collider_owner(source, names[source], neighbours)
            if (source, owner) not in made:
                pair = source.evaluated_get(depsgraph), owner.evaluated_get(depsgraph)
                made[source, owner] = named_collider(maker, names[source].shape, *pair)
            if collider := made[source, owner]:
                found[members[owner]].append(collider)
            else:
                text = "it is named as a collider but has no faces, so it is left out."
                job.warnings.add(Code.UNSUPPORTED_GEOMETRY, source.name, text)
    return {index: tuple(colliders) for index, colliders in found.items()}, dict(made.keys())


def _joints(
    job: Job,
    nodes: dict[int, bpy.types.Object],
    bodies: dict[int, model.Body],
    finder: NodeFinder,
) -> Iterator[tuple[int, model.Joint]]:
    """Yields each joint after its node. Blender ignores a constraint that lacks either body."""
    for index, owner in nodes.items():
        if not (constraint := owner.rigid_body_constraint):
            continue
        ends = constraint.object1, constraint.object2
        if not all(end and end.rigid_body and not is_compound_part(end) for end in ends):
            continue
        first, second = (finder.nearest(end.session_uid, index) for end in ends)
        if first in bodies and second in bodies:
            yield index, read_joint(job, owner.evaluated_get(job.evaluate()), first, second)
        else:
            text = "one of the two bodies that it joins is not exported, so the joint is left out."
            job.warnings.add(Code.UNSUPPORTED_PROPERTY, owner.name, text)

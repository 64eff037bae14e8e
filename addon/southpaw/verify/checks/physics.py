"""Bodies, joints, and how far each collider reaches in many directions."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats, Matrices
from ...paw.read.views import Node
from ...report import Code
from ..comparison import Comparison
from ..findings import Fault
from ..reference.colliders import named_shape, owner_names, primitive_reach, simulated_reaches
from ..reference.space import array_of, moved

_STEPS = np.array([step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)], float)
_DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)
_TOLERANCE = 1e-4

_SETTINGS = ("friction", "restitution", "linear_damping", "angular_damping")

Parts = Mapping[bpy.types.Object | None, list[bpy.types.Object]]


def check_physics(stored: Comparison) -> None:
    nodes, parts = stored.object_nodes, defaultdict(list)
    for source in dict.fromkeys(source for _, source in nodes if _is_part(source)):
        parts[source.parent].append(source)
    named = _check_named(stored, nodes)
    for node, source in nodes:
        has_body = source.type == "MESH" and source.rigid_body and not _is_part(source)
        faults = [
            *_body_faults(node, source if has_body else None),
            *_joint_faults(stored, node, source),
        ]
        if node not in named:
            faults += _shape_faults(stored, node, source if has_body else None, parts)
        for fault in faults:
            stored.report(node.name, fault, [node.name], [Code.UNSUPPORTED_PROPERTY])
        stored.count("collider", len(node.colliders))


def _is_part(source: bpy.types.Object) -> bool:
    above = source.rigid_body and source.parent and source.parent.rigid_body
    return bool(above and above.collision_shape == "COMPOUND")


def _body_faults(node: Node, source: bpy.types.Object | None) -> Iterator[Fault]:
    if bool(node.body) != bool(source):
        yield Fault("the file lacks its rigid body" if source else "the file gives it a rigid body")
    elif source:
        wanted, found = source.rigid_body, node.body
        is_active = wanted.type == "ACTIVE"
        kind = "DYNAMIC" if is_active and wanted.enabled else "STATIC"
        if found.kind.name != ("KINEMATIC" if wanted.kinematic else kind):
            yield Fault("its body is of the wrong kind")
        expected = {name: getattr(wanted, name) for name in _SETTINGS}
        expected["mass"] = wanted.mass * is_active
        expected["groups"] = np.array(wanted.collision_collections) @ 2 ** np.arange(20)
        for name, value in expected.items():
            if getattr(found, name) != value:
                yield Fault(f"its body's {name} differs")


def _joint_faults(stored: Comparison, node: Node, source: bpy.types.Object) -> Iterator[Fault]:
    wanted, found = source.rigid_body_constraint, node.joint
    ends = [wanted.object1, wanted.object2] if wanted else [None]
    if bool(found) != all(end and end.rigid_body and not _is_part(end) for end in ends):
        yield Fault("the file gives it a joint" if found else "the file lacks its joint")
    elif found:
        joined = [stored.objects[end.index] for end in (found.first, found.second)]
        if (found.kind.name, found.enabled, joined) != (wanted.type, wanted.enabled, ends):
            yield Fault("its joint differs in kind or in its bodies")
        space, limits = stored.scope.space, np.array([found.lower, found.upper])
        # A turn about a mirrored axis is reversed, and Bullet reverses all but a piston's itself.
        factors = 1 / space.unit, -1 if wanted.type == "PISTON" else 1
        for row, axis in zip(*np.nonzero(np.isfinite(limits[0]) & limits.any(axis=0)), strict=True):
            own = int(np.abs(space.axes[:, axis]).argmax())
            name = f"limit_{('lin', 'ang')[row]}_{'xyz'[own]}"
            values = np.sort(limits[:, row, axis] * factors[row] * space.axes[own, axis])
            expected = getattr(wanted, f"{name}_lower"), getattr(wanted, f"{name}_upper")
            if not np.allclose(values, expected):
                yield Fault(f"its joint's {name} differs")


def _reach(collider: Any, world: Matrices, directions: Floats) -> Floats:
    matrix = collider.local @ world
    if collider.mesh:
        reaches: Floats = (moved(collider.mesh.positions, matrix) @ directions.T).max(axis=0)
        return reaches
    scale = np.linalg.norm(matrix[:3, :3], axis=1)
    inside = directions @ (matrix[:3, :3] / np.maximum(scale, 1e-30)[:, None]).T
    shape = primitive_reach(collider.shape.name, collider.half_extents * scale, inside, 1)
    return shape + directions @ matrix[3, :3]


def _simulated(
    stored: Comparison, source: bpy.types.Object, place: Matrix, scale: Floats, parts: Parts
) -> Iterator[tuple[str, Floats | None]]:
    if source.rigid_body.collision_shape != "COMPOUND":
        yield from simulated_reaches(
            source.evaluated_get(stored.depsgraph), place, scale, _DIRECTIONS
        )
    for part in parts.get(source, ()):
        location, rotation, _ = part.evaluated_get(stored.depsgraph).matrix_local.decompose()
        inside = Matrix.LocRotScale((np.array(location) * scale).tolist(), rotation, None)
        yield from _simulated(stored, part, place @ inside, scale, parts)


def _shape_faults(
    stored: Comparison, node: Node, source: bpy.types.Object | None, parts: Parts
) -> Iterator[Fault]:
    """Compares about the object's own origin, and as it stands outside any instance."""
    if not source:
        if node.colliders:
            yield Fault("the file gives it a collider")
        return
    space, evaluated = stored.scope.space, source.evaluated_get(stored.depsgraph)
    _, rotation, scale = evaluated.matrix_world.decompose()
    expected = list(
        _simulated(stored, source, rotation.to_matrix().to_4x4(), np.abs(np.array(scale)), parts)
    )
    shapes = sorted(collider.shape.name for collider in node.colliders)
    if shapes != sorted(shape for shape, _ in expected):
        yield Fault("its colliders have the wrong shapes")
        return
    world = space.matrices(evaluated.matrix_world)[0]
    world[3, :3] = 0
    found = np.array(
        [_reach(collider, world, _DIRECTIONS @ space.axes) for collider in node.colliders]
    )
    for _, reaches in expected if evaluated.is_evaluated else ():
        if reaches is not None:
            gap = float(np.abs(found - reaches * space.unit).max(axis=1).min())
            if gap > _TOLERANCE * np.abs(found).max(initial=space.unit):
                yield Fault("its collider differs from the simulation's", gap)


def _check_named(stored: Comparison, nodes: list[tuple[Node, bpy.types.Object]]) -> set[Node]:
    """Finds the collider that holds each named mesh. Returns the nodes that may own one."""
    by_name: dict[str, list[Node]] = defaultdict(list)
    for node, _ in nodes:
        if node.colliders:
            by_name[node.name].append(node)
    holders, seen = set(), set()
    for node, source in nodes:
        if source.rigid_body or not (named := named_shape(source)):
            continue
        owners = [node, *filter(None, [node.parent])]
        if source not in seen:  # All copies of an object share their colliders.
            seen.add(source)
            owners += [owner for name in owner_names(node.name) for owner in by_name[name]]
            if gap := _named_gap(stored, node, source, named[0], owners):
                fault = Fault("no collider fits it", gap if np.isfinite(gap) else 0)
                stored.report(node.name, fault, [node.name], [Code.UNSUPPORTED_GEOMETRY])
        holders.update(owners)
    return holders


def _named_gap(
    stored: Comparison, node: Node, source: bpy.types.Object, shape: str, owners: list[Node]
) -> float:
    """Returns by how much the best of the owners' colliders misses the named object."""
    axes = node.world[:3, :3] / np.linalg.norm(node.world[:3, :3], axis=1)[:, None]
    is_square = np.allclose(axes @ axes.T, np.identity(3), atol=5e-5)
    # What is sheared becomes a hull, unless an instancer shears it.
    shapes = {shape} if is_square else {shape, "HULL"}
    found = [(collider, owner) for owner in owners for collider in owner.colliders]
    if not (found := [pair for pair in found if pair[0].shape.name in shapes]):
        return float("inf")
    space, evaluated = stored.scope.space, source.evaluated_get(stored.depsgraph)
    is_known = source.type == "MESH" and (evaluated.is_evaluated or not source.modifiers)
    if not is_known or not (is_square or all(collider.mesh for collider, _ in found)):
        return 0
    mesh = evaluated.to_mesh() if evaluated.data.is_editmode else evaluated.data
    points = moved(space.vectors(array_of(mesh.vertices, "co", 3)), node.world)
    return min(_gap(collider, owner.world, points) for collider, owner in found)


def _gap(collider: Any, world: Matrices, points: Floats) -> float:
    """A box holds the points and touches them on each side. A round shape touches their box."""
    directions = _DIRECTIONS
    if not collider.mesh:
        axes = (collider.local @ world)[:3, :3]
        axes = axes / np.linalg.norm(axes, axis=1, keepdims=True).clip(1e-30)
        directions = np.concatenate([axes, -axes])
    needed = (points @ directions.T).max(axis=0, initial=-np.inf)
    spare = _reach(collider, world, directions) - needed
    is_round = collider.shape.name in {"SPHERE", "CAPSULE"}
    gap = float(abs(spare.min()) if is_round else np.abs(spare).max())
    return gap if gap > _TOLERANCE * np.abs(points).max(initial=1) else 0.0

"""Rigid-body constraints, as limits, springs and motors on six axes."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats, Matrices, zeroed
from ...paw import model
from ...paw.enums import JointKind
from ..borrow.private import has_simulated_bodies
from ..job import Job
from .bodies import without_scale

_AXES = ("lin_x", "lin_y", "lin_z", "ang_x", "ang_y", "ang_z")

_MOVABLE = {
    "FIXED": (),
    "POINT": _AXES[3:],
    "HINGE": ("ang_z",),
    "SLIDER": ("lin_x",),
    "PISTON": ("lin_x", "ang_x"),
}
"""The axes that each type does not lock. The other types lock none."""


def read_joint(job: Job, owner: bpy.types.Object, first: int, second: int) -> model.Joint:
    """Reads an evaluated object's constraint, whose two objects have these nodes."""
    joint, unit = owner.rigid_body_constraint, job.basis.unit
    assert joint and joint.object1 and joint.object2
    kind = joint.type
    limits = np.transpose([_limits(joint, axis) for axis in _AXES]).reshape(2, 2, 3)
    # Bullet measures every angle but a piston's, and every motor, from the second to the first.
    ends = [_converted(job, end, turns=1 if kind == "PISTON" else -1) for end in limits]
    springs, motors = np.zeros((2, 6)), np.zeros((2, 2, 3))
    for index, axis in enumerate(axis.removeprefix("lin_") for axis in _AXES):
        if kind == "GENERIC_SPRING" and getattr(joint, f"use_spring_{axis}"):
            names = (f"spring_stiffness_{axis}", f"spring_damping_{axis}")
            springs[:, index] = [getattr(joint, name) for name in names]
    for row, name in enumerate(("lin", "ang")):
        if kind == "MOTOR" and getattr(joint, f"use_motor_{name}"):
            names = (f"motor_{name}_target_velocity", f"motor_{name}_max_impulse")
            motors[:, row, 0] = [getattr(joint, name) for name in names]
    stiffness, damping = (_amounts(job, row.reshape(2, 3), (1, unit**2)) for row in springs)
    place = without_scale(_start_matrix(job, owner))
    return model.Joint(
        kind=JointKind[kind],
        first=first,
        second=second,
        first_frame=_frame(job, joint.object1, place),
        second_frame=_frame(job, joint.object2, place),
        lower=np.minimum(*ends),
        upper=np.maximum(*ends),
        stiffness=stiffness,
        damping=damping,
        velocity=_converted(job, -motors[0], turns=1),
        max_impulse=_amounts(job, motors[1], (unit, unit**2)),
        breaking_impulse=joint.breaking_threshold * unit if joint.use_breaking else math.inf,
        enabled=joint.enabled,
        collides=not joint.disable_collisions,
    )


def _limits(joint: bpy.types.RigidBodyConstraint, axis: str) -> tuple[float, float]:
    if axis not in _MOVABLE.get(joint.type, _AXES):
        return 0.0, 0.0
    lower, upper = (getattr(joint, f"limit_{axis}_{end}") for end in ("lower", "upper"))
    is_limited = joint.type not in {"POINT", "MOTOR"} and getattr(joint, f"use_limit_{axis}")
    return (lower, upper) if is_limited and lower <= upper else (-math.inf, math.inf)


def _converted(job: Job, motion: Floats, turns: int) -> Floats:
    """Converts a move and a turn (2, 3). A mirrored space reverses every turn."""
    move, turn = job.basis.points(motion[:1]), job.basis.directions(motion[1:]) * -turns
    converted: Floats = np.concatenate([move, turn]) + 0.0
    return converted


def _amounts(job: Job, rows: Floats, factors: tuple[float, float]) -> Floats:
    amounts: Floats = np.abs(job.basis.directions(rows)) * np.array(factors)[:, None]
    return amounts


def _frame(job: Job, body: bpy.types.Object, place: Matrix) -> Matrices:
    inside = _start_matrix(job, body).inverted_safe() @ place
    frame: Matrices = job.basis.matrices(zeroed(np.array(inside).T[None]))[0]
    return frame


def _start_matrix(job: Job, owner: bpy.types.Object) -> Matrix:
    """Returns an evaluated object's world matrix before the simulation moved it or its parents."""
    moved = owner if has_simulated_bodies(job) else None
    while moved and not (moved.rigid_body and moved.rigid_body.type == "ACTIVE"):
        moved = moved.parent
    if not moved or moved.rigid_body.kinematic:
        return owner.matrix_world
    start = moved.matrix_basis
    if moved.parent:
        start = moved.parent.matrix_world @ moved.matrix_parent_inverse @ start
    start = without_scale(start) @ without_scale(moved.matrix_world).inverted()
    return start @ owner.matrix_world

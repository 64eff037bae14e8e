"""Measures whether clips change the curves, points and colliders that the file holds still."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats, largest_move
from ...paw import model
from ...report import Code
from ...snapshot.curves import RIGHT
from ..clips.animation import SceneAnimation
from ..deformation.frames import watched_frames
from ..job import Job
from ..meshes.arrays import read_positions
from ..meshes.tolerance import tolerance_of
from ..objects.placements import Placement, Role
from ..versions import geometry_set
from .curves import Outline, evaluated_mesh, read_data, read_outline

Reader = Callable[[bpy.types.Object], Iterator[Floats]]
"""It yields arrays of points (n, 3) of an evaluated object."""


def warn_of_moving_level_data(
    job: Job,
    animation: SceneAnimation,
    placements: Sequence[Placement],
    nodes: Sequence[model.Node],
    collider_owners: Mapping[bpy.types.Object, bpy.types.Object],
) -> None:
    """`collider_owners` has each object that shapes a collider, with the object that gets it."""
    if not animation.plans:
        return
    has_mesh = {
        placement.object: node.mesh is not None
        for placement, node in zip(placements, nodes, strict=False)
        if (node.curves or node.points) and not node.hidden and placement.role is not Role.BONE
    }
    for source in has_mesh:
        reader = partial(_outline_points, animation, has_mesh[source])
        _warn_if_moved(job, animation, source, reader, "curves or points")
    for source, owner in collider_owners.items():
        # One that nothing moves by itself is meant to go along with its owner.
        is_moved = source != owner and bool(source.animation_data or source.constraints)
        reader = partial(_collider_points, is_moved)
        _warn_if_moved(job, animation, source, reader, "collider's corners", is_moved)


def _warn_if_moved(
    job: Job,
    animation: SceneAnimation,
    source: bpy.types.Object,
    reader: Reader,
    what: str,
    is_moved: bool = False,
) -> None:
    """Compares the points on a few frames of each clip that may change them."""
    plans = animation.changing_geometry.get(source, [])
    first, move = None, 0.0
    for plan in animation.plans if is_moved and animation.can_play(source) else plans:
        for evaluated in animation.play(plan, [source], watched_frames(plan)):
            points = np.concatenate([np.zeros((0, 3)), *reader(evaluated[source])])
            first = points if first is None else first
            move = max(move, largest_move(first, points))
    if first is None or not move:
        return
    tolerance = tolerance_of(job, source, np.vstack([first, np.zeros(3)]))
    if move > tolerance.distance:
        change = "come or go" if move == np.inf else f"move {tolerance.text(move)}"
        text = f"its {what} {change} in a clip, but the file has them as on the stored frame."
        job.warnings.add(Code.UNSUPPORTED_ANIMATION, source.name, text)


def _collider_points(is_moved: bool, source: bpy.types.Object) -> Iterator[Floats]:
    if is_moved:
        yield _axes(source.matrix_local)
    if source.type != "EMPTY":
        with evaluated_mesh(source) as mesh:
            if mesh and mesh.vertices:
                yield read_positions(mesh)


def _outline_points(
    animation: SceneAnimation, has_mesh: bool, source: bpy.types.Object
) -> Iterator[Floats]:
    """Leaves out an object's own splines or loose parts beside a mesh, which gets morphs."""
    if not has_mesh:
        yield from _control_points(read_outline(source, animation.depsgraph, 1, has_faces=False))
    if source.type in {"CURVE", "FONT", "SURFACE"} or not source.modifiers:
        return
    to_source, seen = source.matrix_world.inverted_safe(), set()
    for instance in animation.depsgraph.object_instances:
        made = instance.object
        if made and instance.parent == source and made.type in {"CURVE", "CURVES", "POINTCLOUD"}:
            yield _axes(to_source @ instance.matrix_world)
            if made.data not in seen:
                seen.add(made.data)
                yield from _control_points(read_data(made.data, 1))
    if (geometry := geometry_set(source)) is not None:  # The list has these curves as empty ones.
        yield from _control_points(read_data(geometry.curves, 1))


def _control_points(outline: Outline | None) -> Iterator[Floats]:
    if outline and outline.splines:
        yield outline.splines.controls[:, : RIGHT.stop].reshape(-1, 3)
    if outline and outline.points is not None:
        yield outline.points[:, :3]


def _axes(matrix: Matrix) -> Floats:
    """Returns the ends of a matrix's three axes, and its origin."""
    return np.identity(4)[:, :3] @ np.array(matrix.to_3x3()).T + np.array(matrix.translation)

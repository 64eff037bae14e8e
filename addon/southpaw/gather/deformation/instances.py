"""Measures whether clips move the instances of a scatter, which the file holds still."""

from collections import defaultdict
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats, longest
from ...report import Code
from ..buffers import stack_matrices
from ..clips.animation import SceneAnimation
from ..job import Job
from ..meshes.arrays import mesh_data, read_normals, read_positions
from ..meshes.tolerance import tolerance_of
from ..objects.scatters import is_own_mesh
from ..objects.scope import repeats_children
from .frames import clips_that_change, key_frames, spread_frames, updated_geometry

_FRAMES = 6
_MANY_POINTS = 400_000
"""A scatter with more points than this to compare is visited on only three frames of a clip."""
_NORMAL_TOLERANCE = 0.05
"""A custom normal may turn by so many radians."""


def warn_of_moving_instances(
    job: Job, animation: SceneAnimation, owners: Sequence[bpy.types.Object]
) -> None:
    firsts: dict[bpy.types.Object, tuple[Floats, Floats]] = {}
    turned: set[bpy.types.Object] = set()
    moves: dict[bpy.types.Object, float] = {}
    for plan, changing in clips_that_change(animation, owners):
        job.progress(0.4, f"Measuring instances in {plan.name}")
        updated = updated_geometry(animation, plan, changing)
        frames = sorted({plan.start, *spread_frames(plan, _FRAMES), *key_frames(plan, _FRAMES)})
        for owner in changing:
            # Blender places repeated children and particles anew, without updating any geometry.
            if not (owner in updated or repeats_children(owner) or owner.particle_systems):
                continue
            order = [frames[0], frames[len(frames) // 2], frames[-1]]
            order += [frame for frame in frames if frame not in order]
            for visits, evaluated in enumerate(animation.play(plan, [owner], order), 1):
                points, normals = _read_instances(animation.depsgraph, evaluated[owner])
                first_points, first_normals = firsts.setdefault(owner, (points, normals))
                move = _distance(points, first_points)
                if _distance(normals, first_normals) > _NORMAL_TOLERANCE:
                    turned.add(owner)
                moves[owner] = max(moves.get(owner, 0), move)
                if move == np.inf or (visits == 3 and len(points) > _MANY_POINTS):
                    break
    for owner, move in moves.items():
        tolerance = tolerance_of(job, owner, np.vstack([firsts[owner][0], np.zeros(3)]))
        if move > tolerance.distance or owner in turned:
            change = "come, go or change" if move == np.inf else f"move {tolerance.text(move)}"
            change = change if move > tolerance.distance else "change their normals"
            text = (
                f"its instances {change} in a clip, but the file has them as on the stored frame. "
                "Realize the instances, or make them objects of their own."
            )
            job.warnings.add(Code.UNSUPPORTED_ANIMATION, owner.name, text)


def _distance(vectors: Floats, others: Floats) -> float:
    return longest(vectors - others) if vectors.shape == others.shape else np.inf


def _read_instances(
    depsgraph: bpy.types.Depsgraph, owner: bpy.types.Object
) -> tuple[Floats, Floats]:
    """Returns points that move whenever an instance does, and the custom normals of the meshes.

    The points are in the evaluated owner's space. They are four of every instance, and all vertices
    of the first instance of each mesh.
    """
    normals: list[Floats] = [np.zeros((0, 3))]
    shapes: dict[int, Floats] = {}
    placed: dict[int, list[Matrix]] = defaultdict(list)
    is_mesh = owner.type == "MESH"
    for instance in (found for found in depsgraph.object_instances if found.parent == owner):
        source = instance.object
        assert source
        if source.type not in {"MESH", "LIGHT"} or (not is_mesh and is_own_mesh(instance)):
            continue
        if (key := source.data.as_pointer()) not in shapes:
            has_vertices = source.type == "MESH" and source.data.vertices
            shapes[key] = read_positions(mesh_data(source)) if has_vertices else np.identity(3)
            if has_vertices and source.data.has_custom_normals:
                normals.append(read_normals(mesh_data(source), on_corners=True))
        placed[key].append(instance.matrix_world.transposed())
    points, to_owner = [np.zeros((0, 3))], np.array(owner.matrix_world.inverted_safe()).T
    for key, shape in shapes.items():
        matrices = stack_matrices(placed[key]) @ to_owner
        axes, origins = matrices[:, :3, :3], matrices[:, 3, :3]
        tips = axes * longest(shape) + origins[:, None]
        points += [shape @ axes[0] + origins[0], origins, tips.reshape(-1, 3)]
    return np.concatenate(points), np.concatenate(normals)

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
from ..meshes.arrays import mesh_data, read_positions
from ..meshes.tolerance import tolerance_of
from ..objects.scatters import is_own_mesh
from ..objects.scope import repeats_children
from .frames import clips_that_change, key_frames, spread_frames, updated_geometry

_FRAMES = 6
_MANY_POINTS = 400_000
"""A scatter with more points than this to compare is visited on only three frames of a clip."""


def warn_of_moving_instances(
    job: Job, animation: SceneAnimation, owners: Sequence[bpy.types.Object]
) -> None:
    firsts: dict[bpy.types.Object, Floats] = {}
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
                points = _instance_points(animation.depsgraph, evaluated[owner])
                first = firsts.setdefault(owner, points)
                move = longest(points - first) if points.shape == first.shape else np.inf
                moves[owner] = max(moves.get(owner, 0), move)
                if move == np.inf or (visits == 3 and len(points) > _MANY_POINTS):
                    break
    for owner, move in moves.items():
        tolerance = tolerance_of(job, owner, np.vstack([firsts[owner], np.zeros(3)]))
        if move > tolerance.distance:
            change = "come, go or change" if move == np.inf else f"move {tolerance.text(move)}"
            text = (
                f"its instances {change} in a clip, but the file has them as on the stored frame. "
                "Realize the instances, or make them objects of their own."
            )
            job.warnings.add(Code.UNSUPPORTED_ANIMATION, owner.name, text)


def _instance_points(depsgraph: bpy.types.Depsgraph, owner: bpy.types.Object) -> Floats:
    """Returns points in the evaluated owner's space that move whenever one of its instances does.

    They are four points of every instance, and all vertices of the first instance of each mesh.
    """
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
        placed[key].append(instance.matrix_world.transposed())
    points, to_owner = [np.zeros((0, 3))], np.array(owner.matrix_world.inverted_safe()).T
    for key, shape in shapes.items():
        matrices = stack_matrices(placed[key]) @ to_owner
        axes, origins = matrices[:, :3, :3], matrices[:, 3, :3]
        tips = axes * longest(shape) + origins[:, None]
        points += [shape @ axes[0] + origins[0], origins, tips.reshape(-1, 3)]
    return np.concatenate(points)

"""Measures whether clips change the instances of a scatter, which the file holds still."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import bpy
import numpy as np
from mathutils import Matrix

from ...arrays import Floats, largest_move, longest
from ...report import Code
from ..buffers import stack_matrices
from ..clips.animation import SceneAnimation
from ..job import Job
from ..links import repeats_children
from ..meshes.arrays import mesh_data, read_normals, read_positions
from ..meshes.tolerance import tolerance_of
from ..objects.instance_list import is_own_mesh
from .frames import clips_that_change, updated_geometry, watched_frames
from .values import SurfaceValues

_MANY_POINTS = 400_000
"""A scatter with more points than this to compare is visited on only three frames of a clip."""
_NORMAL_TOLERANCE = 0.05
"""A custom normal may turn by so many radians."""


@dataclass(frozen=True)
class _Instances:
    """What the instances of one object are like on one frame."""

    points: Floats
    """Four points of every instance, and all vertices of the first instance of each mesh."""
    custom_normals: Floats
    values: list[SurfaceValues]

    def change_from(self, earlier: Self) -> str:
        """Returns how a warning names a change to anything but the points, or an empty string."""
        if largest_move(earlier.custom_normals, self.custom_normals) > _NORMAL_TOLERANCE:
            return "normals"
        return next(filter(None, map(SurfaceValues.change_from, self.values, earlier.values)), "")


def warn_of_moving_instances(
    job: Job, animation: SceneAnimation, owners: Sequence[bpy.types.Object]
) -> None:
    firsts: dict[bpy.types.Object, _Instances] = {}
    changes: dict[bpy.types.Object, str] = {}
    moves: dict[bpy.types.Object, float] = {}
    for plan, changing in clips_that_change(animation, owners):
        job.progress(0.4, f"Measuring instances in {plan.name}")
        updated = updated_geometry(animation, plan, changing)
        frames = watched_frames(plan)
        order = dict.fromkeys([frames[0], frames[len(frames) // 2], frames[-1], *frames])
        for owner in changing:
            # Blender places repeated children and particles anew, without updating any geometry.
            if not (owner in updated or repeats_children(owner) or owner.particle_systems):
                continue
            # The owner is played as a copy, which repeats only the children that come along.
            children = filter(animation.can_play, owner.children if repeats_children(owner) else ())
            for visits, evaluated in enumerate(animation.play(plan, [owner, *children], order), 1):
                now = _read_instances(animation.depsgraph, evaluated[owner])
                first = firsts.setdefault(owner, now)
                changes[owner] = changes.get(owner) or now.change_from(first)
                moves[owner] = max(moves.get(owner, 0), largest_move(first.points, now.points))
                if moves[owner] == np.inf or (visits == 3 and len(now.points) > _MANY_POINTS):
                    break
    for owner, move in moves.items():
        tolerance = tolerance_of(job, owner, np.vstack([firsts[owner].points, np.zeros(3)]))
        if move > tolerance.distance:
            change = "come, go or change" if move == np.inf else f"move {tolerance.text(move)}"
        elif changes[owner]:
            change = f"change their {changes[owner]}"
        else:
            continue
        text = (
            f"its instances {change} in a clip, but the file has them as on the stored frame. "
            "Realize the instances, or make them objects of their own."
        )
        job.warnings.add(Code.UNSUPPORTED_ANIMATION, owner.name, text)


def _read_instances(depsgraph: bpy.types.Depsgraph, owner: bpy.types.Object) -> _Instances:
    """Reads the instances of an evaluated object, in its space."""
    normals: list[Floats] = [np.zeros((0, 3))]
    values: list[SurfaceValues] = []
    shapes: dict[int, Floats] = {}
    placed: dict[int, list[Matrix]] = defaultdict(list)
    is_mesh = owner.type == "MESH"
    for instance in (found for found in depsgraph.object_instances if found.parent == owner):
        source = instance.object
        assert source
        if source.type not in {"MESH", "LIGHT"} or (not is_mesh and is_own_mesh(instance)):
            continue
        if (key := source.data.as_pointer()) not in shapes:
            mesh = mesh_data(source) if source.type == "MESH" else None
            shapes[key] = read_positions(mesh) if mesh and mesh.vertices else np.identity(3)
            values.append(SurfaceValues.read(mesh))
            if mesh and mesh.polygons and mesh.has_custom_normals:
                normals.append(read_normals(mesh, on_corners=True))
        placed[key].append(instance.matrix_world.transposed())
    points, to_owner = [np.zeros((0, 3))], np.array(owner.matrix_world.inverted_safe()).T
    for key, shape in shapes.items():
        matrices = stack_matrices(placed[key]) @ to_owner
        axes, origins = matrices[:, :3, :3], matrices[:, 3, :3]
        tips = axes * longest(shape) + origins[:, None]
        points += [shape @ axes[0] + origins[0], origins, tips.reshape(-1, 3)]
    return _Instances(np.concatenate(points), np.concatenate(normals), values)

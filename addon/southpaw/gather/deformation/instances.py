"""Measures whether clips move the instances of a scatter, which the file holds still."""

from collections.abc import Sequence
from itertools import islice

import bpy
import numpy as np

from ...arrays import Floats, longest
from ...report import Code
from ..clips.animation import SceneAnimation
from ..job import Job
from ..meshes.arrays import mesh_data, read_positions
from ..meshes.tolerance import tolerance_of
from ..objects.hierarchy import repeats_children
from ..objects.scatters import is_own_mesh
from .frames import clips_that_change, key_frames, spread_frames, updated_geometry

_FRAMES = 6
_MOST_INSTANCES = 2000
"""Only the first so many of an object are followed."""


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
            for evaluated in animation.play(plan, [owner], frames):
                points = _instance_points(animation.depsgraph, evaluated[owner])
                first = firsts.setdefault(owner, points)
                move = longest(points - first) if points.shape == first.shape else np.inf
                moves[owner] = max(moves.get(owner, 0), move)
                if move == np.inf:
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

    They are all vertices of the first instance of each mesh, and four points of each later one.
    """
    own = (found for found in depsgraph.object_instances if found.parent == owner)
    to_owner, points = owner.matrix_world.inverted_safe(), [np.zeros((0, 3))]
    seen: dict[int, Floats] = {}
    for instance in islice(own, _MOST_INSTANCES):
        source = instance.object
        assert source
        if source.type not in {"MESH", "LIGHT"} or (is_own_mesh(instance) and owner.type != "MESH"):
            continue
        if (local := seen.get(key := source.data.as_pointer())) is None:
            is_mesh = source.type == "MESH" and source.data.vertices
            local = read_positions(mesh_data(source)) if is_mesh else np.identity(3)
            seen[key] = np.vstack([np.identity(3) * longest(local), np.zeros(3)])
        matrix = np.array(to_owner @ instance.matrix_world)
        points.append(local @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(points)

"""Measures what linear skinning misses on a character, and names the likely causes."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np

from ...arrays import Floats, Matrices, longest
from ...report import Code
from ..buffers import read
from ..clips.animation import SceneAnimation
from ..job import Job
from ..links import active_modifiers
from ..meshes.arrays import mesh_data, read_normals, read_positions
from ..meshes.distance import farthest
from ..meshes.modifiers import SIMULATIONS, after_armature, moves_vertices
from ..meshes.morphs import morph_weights
from ..meshes.skinning import Skinning, is_posed, transformed
from ..meshes.skins import binding_modifier
from .frames import clips_that_change, key_frames, spread_frames
from .shapes import Evaluated, ExportedShape

_WORK = 60_000
"""About so many vertices are compared over all clips."""
_BONE_WORK = 50
"""A bone takes about as long to evaluate as this many vertices."""
_FEWEST_FRAMES, _MOST_FRAMES = 3, 24
"""Every clip gets so many, unless each of its skins is already known to need a warning."""
_SURFACE_POINTS = 1000
"""Surfaces with different vertices are compared at about so many points of each."""
_LEAST_LOST_WEIGHT = 0.01
_NORMAL_TOLERANCE = 3
"""The normals that a modifier sets may be off by so many degrees, on average."""


def measure_skins(job: Job, animation: SceneAnimation, shapes: Sequence[ExportedShape]) -> None:
    """Warns of each skin that is not within its tolerance, in the stored pose or in a clip."""
    skins = {shape.owner: _MeasuredSkin(job, shape) for shape in shapes}
    rigs = {shape.rig for shape in shapes if shape.rig}
    work = sum(shape.vertex_count for shape in shapes)
    bones = [bone for rig in rigs for bone in rig.pose.bones]
    work += _BONE_WORK * len(bones)
    frames_left = _WORK // max(work, 1)
    count = min(max(frames_left // max(len(animation.plans), 1), _FEWEST_FRAMES), _MOST_FRAMES)
    for plan, owners in clips_that_change(animation, list(skins)):
        job.progress(0.4, f"Measuring skins in {plan.name}")
        played = [skins[owner] for owner in owners]
        if frames_left < -_FEWEST_FRAMES:
            played = [skin for skin in played if not skin.is_off]
        if not played:
            continue
        frames = sorted({*spread_frames(plan, count), *key_frames(plan, count // 3)})
        frames_left -= len(frames)
        objects = dict.fromkeys(owner for skin in played for owner in skin.shape.objects)
        for frame, evaluated in zip(frames, animation.play(plan, objects, frames), strict=True):
            for skin in played:
                skin.measure(evaluated)
                if frame in (frames[len(frames) // 2], frames[-1]):
                    skin.shape.check_values(evaluated)
    for owner, skin in skins.items():
        if text := skin.warning(is_played=owner in animation.changing_geometry):
            job.warnings.add(Code.APPROXIMATE_SKIN, owner.name, text)


class _MeasuredSkin:
    """Keeps the greatest errors of one skin, starting with those of the stored pose."""

    def __init__(self, job: Job, shape: ExportedShape) -> None:
        assert shape.rig and shape.binding
        self.shape = shape
        self._mesh, self._rig, self._binding = shape.mesh, shape.rig, shape.binding
        self._limit, stored = job.options.influences, shape.stored()
        self._skinning = Skinning(shape.mesh, stored[shape.rig], shape.binding.joints)
        self._distance = self._degrees = 0.0
        self.measure(stored)

    @property
    def is_off(self) -> bool:
        return self._distance > self.shape.tolerance.distance

    def measure(self, evaluated: Evaluated) -> None:
        owner, mesh = evaluated[self.shape.owner], self._mesh
        source, matrices = mesh_data(owner), self._skinning.matrices(owner, evaluated[self._rig])
        weights = morph_weights(owner)
        posed = transformed(mesh.morphed_positions(weights), matrices)
        if not self.shape.has_the_vertices(source):
            self._distance = max(self._distance, self._surface_distance(posed, source))
            return
        self._distance = max(self._distance, longest(posed - read_positions(source)))
        if self.shape.modifier_types & {"DATA_TRANSFER", "NORMAL_EDIT"}:
            self._degrees = max(self._degrees, self._mean_angle(matrices, weights, source))

    def warning(self, is_played: bool) -> str:
        """Returns the text of the skin's warning, which is empty if it needs none."""
        causes = dict(_known_causes(self.shape, self._limit)) or {
            "its mesh changes besides what the armature does": "Use bones or shape keys for that"
        }
        reason = f"because {', and '.join(causes)}. {'. '.join(dict.fromkeys(causes.values()))}."
        if self.is_off:
            size = self.shape.tolerance.text(self._distance)
            return f"its skin is {size} from Blender's, {reason}"
        if self._degrees > _NORMAL_TOLERANCE:
            return (
                f"its normals are {self._degrees:.0f} degrees from Blender's in a pose, because "
                "a modifier sets them anew in each. Apply it to see what an engine draws."
            )
        lost = self._binding.lost_weight
        if lost <= _LEAST_LOST_WEIGHT or is_played or is_posed(self.shape.stored()[self._rig]):
            return ""
        # No pose shows what this costs, but clips from another file will.
        return f"a vertex of its skin loses {lost:.0%} of its weight, {reason}"

    def _surface_distance(self, posed: Floats, source: bpy.types.Mesh) -> float:
        """Compares the posed mesh with one that has other vertices, in both directions."""
        if not len(triangles := read(source.loop_triangles, "vertices", np.int32, 3)):
            return longest(np.ptp(posed, axis=0))
        ours = posed, self._mesh.corner_vertices[self._mesh.triangles]
        theirs = read_positions(source), triangles
        return max(
            farthest(positions[faces[:: len(faces) // _SURFACE_POINTS + 1, 0]], *other)
            for (positions, faces), other in ((ours, theirs), (theirs, ours))
        )

    def _mean_angle(
        self, matrices: Matrices, weights: Sequence[float], source: bpy.types.Mesh
    ) -> float:
        normals = self._mesh.normals
        rows = self._mesh.corner_vertices if normals.on_corners else slice(None)
        posed = np.einsum("vi,vij->vj", self._mesh.morphed_normals(weights), matrices[rows, :3, :3])
        expected = read_normals(source, normals.on_corners)
        sines = np.linalg.norm(np.cross(posed, expected), axis=1)
        return float(np.degrees(np.arctan2(sines, (posed * expected).sum(axis=1))).mean())


def _known_causes(shape: ExportedShape, limit: int) -> Iterator[tuple[str, str]]:
    """Yields the likely causes of an error, each with its remedy."""
    armature, later = binding_modifier(shape.owner), after_armature(shape.owner)
    if armature and armature.use_deform_preserve_volume:
        yield "Preserve Volume is on", "Turn it off to see what an engine draws"
    if armature and armature.use_bone_envelopes and shape.binding and shape.binding.goes_by_place:
        yield "bone envelopes became fixed weights", "Bind it to vertex groups"
    for modifier in active_modifiers(shape.owner):
        if modifier.type in SIMULATIONS:
            yield f"{modifier.name} is a simulation", "Simulate that in the engine"
        elif modifier in later and modifier.type == "ARMATURE":
            yield f"{modifier.name} is a second armature", "Join the rigs"
        elif modifier in later and moves_vertices(modifier):
            yield f"{modifier.name} comes after the armature", "Move it above the armature"
    if shape.mesh.influences()[1][:, limit - 1 :].any():
        cause = f"a vertex keeps only its largest {limit} influences"
        yield cause, "Use Limit Total on its weights"

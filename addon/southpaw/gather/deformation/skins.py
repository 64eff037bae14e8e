"""Measures what linear skinning misses on a character, and names the likely causes."""

from collections.abc import Iterator, Sequence

from ...report import Code
from ..clips.animation import SceneAnimation
from ..job import Job
from ..links import active_modifiers
from ..meshes.modifiers import SIMULATIONS, after_armature, moves_vertices
from ..meshes.skinning import is_posed
from ..meshes.skins import binding_modifier
from .frames import clips_that_change, spread_frames
from .shapes import ExportedShape

_WORK = 60_000
"""So many vertices are compared over all clips, which gives a small mesh every frame."""
_BONE_WORK = 50
"""A bone takes about as long to evaluate as this many vertices."""
_FEWEST_FRAMES = 3
"""Every clip gets so many, unless each of its skins is already known to need a warning."""
_LEAST_LOST_WEIGHT = 0.01


def measure_skins(job: Job, animation: SceneAnimation, shapes: Sequence[ExportedShape]) -> None:
    """Warns of each skin that is not within its tolerance, in the stored pose or in a clip."""
    by_owner = {shape.owner: shape for shape in shapes}
    errors = {shape: shape.skin_error(shape.stored()) for shape in shapes}
    rigs = {shape.rig for shape in shapes if shape.rig}
    work = sum(shape.vertex_count for shape in shapes)
    work += _BONE_WORK * sum(len(rig.data.bones) for rig in rigs)
    frames_left = _WORK // max(work, 1)
    count = max(frames_left // max(len(animation.plans), 1), _FEWEST_FRAMES)
    values_changed: set[ExportedShape] = set()
    for plan, owners in clips_that_change(animation, list(by_owner)):
        job.progress(0.4, f"Measuring skins in {plan.name}")
        played = [by_owner[owner] for owner in owners]
        if frames_left < -_FEWEST_FRAMES:
            played = [shape for shape in played if errors[shape] <= shape.tolerance.distance]
        frames = spread_frames(plan, count) if played else []
        frames_left -= len(frames)
        objects = dict.fromkeys(owner for shape in played for owner in shape.objects)
        for frame, evaluated in zip(frames, animation.play(plan, objects, frames), strict=False):
            for shape in played:
                errors[shape] = max(errors[shape], shape.skin_error(evaluated))
                is_due = frame in (frames[len(frames) // 2], frames[-1])
                if (
                    is_due
                    and shape not in values_changed
                    and shape.warn_of_changed_values(evaluated)
                ):
                    values_changed.add(shape)
    for shape, error in errors.items():
        _warn(job, shape, error, shape.owner in animation.changing_geometry)


def _warn(job: Job, shape: ExportedShape, error: float, is_played: bool) -> None:
    assert shape.binding and shape.rig
    causes, remedies = zip(*dict(_causes(shape, job.options.influences)).items(), strict=True)
    advice = f"{', and '.join(causes)}. {'. '.join(dict.fromkeys(remedies))}."
    lost = shape.binding.lost_weight
    if error > shape.tolerance.distance:
        text = f"its skin is {shape.tolerance.text(error)} from Blender's, because {advice}"
        job.warnings.add(Code.APPROXIMATE_SKIN, shape.owner.name, text)
    elif lost > _LEAST_LOST_WEIGHT and not (is_played or is_posed(shape.stored()[shape.rig])):
        # No pose shows what this costs, but clips from another file will.
        text = f"a vertex of its skin loses {lost:.0%} of its weight, because {advice}"
        job.warnings.add(Code.APPROXIMATE_SKIN, shape.owner.name, text)


def _causes(shape: ExportedShape, limit: int) -> list[tuple[str, str]]:
    """Returns the likely causes of an error, each with its remedy."""
    fallback = "its mesh changes before the armature moves it", "Use bones or shape keys for that"
    return list(_known_causes(shape, limit)) or [fallback]


def _known_causes(shape: ExportedShape, limit: int) -> Iterator[tuple[str, str]]:
    armature, later = binding_modifier(shape.owner), after_armature(shape.owner)
    if armature and armature.use_deform_preserve_volume:
        yield "Preserve Volume is on", "Turn it off to see what an engine draws"
    if armature and armature.use_bone_envelopes:
        yield "bone envelopes became fixed weights", "Bind it to vertex groups"
    for modifier in active_modifiers(shape.owner):
        if modifier.type in SIMULATIONS:
            yield f"{modifier.name} is a simulation", "Simulate that in the engine"
        elif modifier in later and modifier.type == "ARMATURE":
            yield f"{modifier.name} is a second armature", "Join the rigs"
        elif modifier in later and moves_vertices(modifier):
            yield f"{modifier.name} comes after the armature", "Move it above the armature"
    if shape.binding and shape.binding.lost_weight > 1e-6:
        yield (
            f"a vertex keeps only its largest {limit} influences",
            "Use Limit Total on its weights",
        )

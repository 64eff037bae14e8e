"""Simulates unbaked particles on copies, where the user's cache does not hold what renders."""

import math
from collections.abc import Collection

import bpy

from ..job import Job
from ..links import repeats_objects
from .caches import locked_caches, point_caches
from .changes import Changes
from .copies import Copies
from .private import play, private_job


def is_emitted(settings: bpy.types.ParticleSettings) -> bool:
    """Returns whether these particles are instances that come and go with time."""
    return settings.type == "EMITTER" and repeats_objects(settings)


def particle_sources() -> set[bpy.types.Object]:
    """Returns what particles repeat. Blender may skip the modifiers of those that it hides."""
    kits = filter(None, (settings.instance_collection for settings in bpy.data.particles))
    singles = filter(None, (settings.instance_object for settings in bpy.data.particles))
    return {*singles, *(member for kit in kits for member in kit.all_objects)}


def needs_replay(job: Job, owner: bpy.types.Object, is_hidden: bool) -> bool:
    """Returns whether the user's cache lacks particles that a render has.

    The viewport simulates only the particles that it shows, and only the frames that it visits.
    Ask before the display settings are changed.
    """
    return any(
        is_hidden
        or job.options.frame is not None
        or not modifier.show_viewport
        or modifier.particle_system.settings.display_percentage < 100
        for modifier in _unbaked(owner)
    )


def replayed(
    changes: Changes, job: Job, emitters: Collection[bpy.types.Object]
) -> tuple[Job, dict[bpy.types.Object, bpy.types.Object]]:
    """Returns a private job, played up to its frame, and each emitter's copy in its scene."""
    copies = Copies(job, changes)
    forces = [
        owner
        for owner in job.scene.objects
        if (owner.field and owner.field.type != "NONE") or (owner.collision and owner.collision.use)
    ]
    made = {}
    for emitter in emitters:
        copy = made[emitter] = copies.object(emitter)
        copy.hide_viewport = False
    bystanders = [owner for owner in forces if owner not in made]
    private = private_job(changes, job, bystanders)
    systems = (modifier.particle_system for owner in emitters for modifier in _unbaked(owner))
    last = min(job.frame, max(system.point_cache.frame_end for system in systems))
    first = min(cache.frame_start for owner in emitters for cache in point_caches(owner))
    with locked_caches(but=made.values()):
        play(private, [min(first, last)])
        changes.link(private, made.values())
        for frame in (*range(first, math.ceil(last)), last, job.frame):
            job.progress(0.0, "Simulating particles")
            play(private, [frame])
    return private, made


def _unbaked(owner: bpy.types.Object) -> list[bpy.types.ParticleSystemModifier]:
    """Returns the modifiers of rendered particles that need a cache and have no bake."""
    return [
        modifier
        for modifier in owner.modifiers
        if isinstance(modifier, bpy.types.ParticleSystemModifier)
        and modifier.show_render
        and is_emitted(modifier.particle_system.settings)
        and modifier.particle_system.settings.physics_type not in {"NO", "KEYED"}
        and not modifier.particle_system.point_cache.is_baked
    ]

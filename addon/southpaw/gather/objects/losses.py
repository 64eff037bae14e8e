"""Warnings for what is in the scene but has no place in the file."""

from collections.abc import Iterable, Iterator

import bpy

from ...report import Code, Warnings
from ..borrow.caches import modifier_caches
from ..borrow.private import has_simulated_bodies
from ..borrow.replay import is_emitted
from ..job import Job
from ..level.curves import has_custom_knots

UNSUPPORTED_TYPES = {
    "GPENCIL": "Grease Pencil strokes",
    "GREASEPENCIL": "Grease Pencil strokes",
    "VOLUME": "a volume",
}
"""Objects of these types render, but have no place in the file."""


def warn_of_losses(job: Job, owner: bpy.types.Object, scatters: bool) -> None:
    """Warns of whatever a render draws of an evaluated object, and the file lacks."""
    warnings, kind = job.warnings, owner.type
    if kind in {"CURVE", "CURVES"} and has_custom_knots(owner, job.depsgraph):
        text = "its NURBS have custom knots, which the file takes as uniform. Convert it to a mesh."
        warnings.add(Code.UNSUPPORTED_GEOMETRY, owner.name, text)
    elif what := UNSUPPORTED_TYPES.get(kind):
        # Its nodes may have turned all of it into something else.
        if not scatters or any(getattr(owner.data, name, None) for name in ("grids", "layers")):
            warn_of_geometry(warnings, owner.name, what)
    elif owner.particle_systems:
        warn_of_particle_hair(warnings, owner)


def warn_of_particle_hair(warnings: Warnings, owner: bpy.types.Object) -> None:
    """Warns if a render draws strands of hair on the object."""
    for system in _rendered_systems(owner):
        if system.settings.type == "HAIR" and system.settings.render_type == "PATH":
            warn_of_geometry(warnings, owner.name, "particle hair", "hair curves")


def warn_of_geometry(warnings: Warnings, name: str, what: str, instead: str = "a mesh") -> None:
    """Warns that the object of this name draws `what`, which is left out."""
    text = f"the file cannot hold {what}. Convert it to {instead}, or disable it in renders."
    warnings.add(Code.UNSUPPORTED_GEOMETRY, name, text)


def warn_of_missing_bakes(warnings: Warnings, name: str, emitter: bpy.types.Object) -> None:
    """Warns of each bake of an evaluated emitter whose files are gone."""
    for system in _rendered_systems(emitter):
        if is_emitted(system.settings) and system.point_cache.is_baked and not emitter.hide_render:
            existing = (particle for particle in system.particles if particle.is_exist)
            alive = [particle for particle in existing if particle.alive_state == "ALIVE"]
            if alive and not any(particle.is_visible for particle in alive):
                text = f"the bake of {system.name!r} is missing, so it is left out. Bake again."
                warnings.add(Code.UNSUPPORTED_GEOMETRY, name, text)


def _rendered_systems(owner: bpy.types.Object) -> Iterator[bpy.types.ParticleSystem]:
    for modifier in owner.modifiers:
        if isinstance(modifier, bpy.types.ParticleSystemModifier) and modifier.show_render:
            yield modifier.particle_system


def warn_of_unbaked_frame(job: Job, objects: Iterable[bpy.types.Object]) -> None:
    """Warns of simulations that the option `frame` cannot reach. Particles are simulated anew."""
    if job.options.frame is None:
        return
    from ..clips.simulations import Simulations  # A still scene loads nothing of `clips`.

    text = f"a simulation is not baked, so frame {job.frame:g} may lack it. Bake it."
    simulations = Simulations(job)
    for owner in objects:
        for modifier in simulations.modifiers(owner) if not simulations.is_baked(owner) else ():
            starts = [cache.frame_start for cache in modifier_caches(modifier)]
            has_begun = job.frame > min(starts, default=job.scene.frame_start)
            system = getattr(modifier, "particle_system", None)
            if has_begun and not (system and system.settings.type == "EMITTER"):
                job.warnings.add(Code.UNSUPPORTED_ANIMATION, owner.name, text)
    if has_simulated_bodies(job) and not simulations.has_baked_bodies:
        job.warnings.add(Code.UNSUPPORTED_ANIMATION, job.scene.name, text, "scene")


def warn_of_missing_links(warnings: Warnings) -> None:
    """Warns of libraries that were not found, and of data-blocks that are no longer in theirs."""
    if not bpy.data.libraries:
        return
    for library in bpy.data.libraries:
        if library.is_missing:
            text = f"{library.filepath} was not found, so all that is linked from it is left out."
            warnings.add(Code.MISSING_LIBRARY, library.name, text, "library")
    for kind in ("objects", "collections", "meshes", "materials", "node_groups", "actions"):
        for block in getattr(bpy.data, kind):
            if block.is_missing and block.library and not block.library.is_missing:
                text = f"it no longer holds {block.name!r}, which is left out."
                warnings.add(Code.MISSING_LIBRARY, block.library.name, text, "library")

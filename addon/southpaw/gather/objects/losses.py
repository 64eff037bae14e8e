"""Warnings for what is in the scene but has no place in the file."""

from collections.abc import Iterable

import bpy

from ...report import Code, Warnings
from ..job import Job

KINDS = {
    "CURVES": "hair curves",
    "GPENCIL": "Grease Pencil strokes",
    "GREASEPENCIL": "Grease Pencil strokes",
    "POINTCLOUD": "a point cloud",
    "VOLUME": "a volume",
}
"""Object types that render, but not as triangles."""


def keeps_its_kind(owner: bpy.types.Object) -> bool:
    """Whether an evaluated object of those types has any such data left after its nodes."""
    return any(getattr(owner.data, name, None) for name in ("points", "grids", "layers"))


def warn_of_geometry(warnings: Warnings, name: str, what: str) -> None:
    """`what` is drawn by Blender for the object of this name, and is left out."""
    text = (
        f"the file cannot hold {what}. Convert it to a mesh with faces, or disable it in renders."
    )
    warnings.add(Code.UNSUPPORTED_GEOMETRY, name, text)


def is_emitted(settings: bpy.types.ParticleSettings) -> bool:
    """Whether these particles are instances that come and go with time."""
    return settings.type == "EMITTER" and settings.render_type in {"OBJECT", "COLLECTION"}


def warn_of_particles(warnings: Warnings, owner: bpy.types.Object) -> None:
    """Those of an evaluated object that are drawn as strands, or whose bake is lost."""
    for modifier in owner.modifiers:
        if modifier.type == "PARTICLE_SYSTEM" and modifier.show_render:
            system = modifier.particle_system
            settings = system.settings
            if settings.type == "HAIR" and settings.render_type == "PATH":
                warn_of_geometry(warnings, owner.name, "particle hair")
            elif is_emitted(settings) and system.point_cache.is_baked:
                alive = [e for e in system.particles if e.is_exist and e.alive_state == "ALIVE"]
                if alive and not any(each.is_visible for each in alive):
                    text = f"the bake of {system.name!r} is missing, so it is left out. Bake again."
                    warnings.add(Code.UNSUPPORTED_GEOMETRY, owner.name, text)


def warn_of_thinned_particles(job: Job, objects: Iterable[bpy.types.Object]) -> None:
    """The viewport simulates only the particles that it shows, and starts over to show them all."""
    if not bpy.data.particles:
        return
    for owner, system in ((each, system) for each in objects for system in each.particle_systems):
        settings, cache = system.settings, system.point_cache
        moving = is_emitted(settings) and settings.physics_type not in {"NO", "KEYED"}
        played = not cache.is_baked and job.scene.frame_current > settings.frame_start
        if moving and played and settings.display_percentage < 100:
            text = (
                f"{system.name!r} has a Viewport Display amount below 100% and no bake, so its "
                "particles are not where they were simulated. Bake it."
            )
            job.warnings.add(Code.UNSUPPORTED_ANIMATION, owner.name, text)


def warn_of_missing_links(warnings: Warnings) -> None:
    """Libraries that were not found, and data-blocks that are no longer in theirs."""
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

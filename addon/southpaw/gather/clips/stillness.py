"""Tells quickly whether anything may change with time, so that a still scene pays nothing."""

from collections.abc import Iterable

import bpy

from ..borrow.animation import animated_blocks
from ..job import Job
from ..versions import action_slots
from .dependencies import Geometry, follows_time
from .simulations import Simulations


def may_move(job: Job, objects: Iterable[bpy.types.Object]) -> bool:
    """Tells whether an export of these objects may have a clip, or a warning about one."""
    if job.options.clips in {"none", "scene"}:
        return job.options.clips == "scene"
    recorded = bpy.data.cache_files or bpy.data.movieclips or bpy.data.textures
    if recorded or any(map(action_slots, bpy.data.actions)):
        return True
    simulations = Simulations(job)
    if simulations.bodies or any(marker.camera for marker in job.scene.timeline_markers):
        return True
    return any(follows_time(block, simulations) for block in animated_blocks()) or any(
        simulations.modifiers(owner) or follows_time(Geometry(owner), simulations)
        for owner in objects
        if owner.modifiers
    )

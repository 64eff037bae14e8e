"""Simulations that are not baked, which a render shows only once something has played them."""

import math
from dataclasses import replace

import bpy

from ...gather.borrow.caches import all_point_caches
from ...gather.borrow.changes import Changes
from ...gather.borrow.replay import needs_replay, replayed
from ...gather.borrow.settings import show_rendered_particles
from ...gather.job import Job
from .drawn import Drawn, read_drawn
from .scope import Scope

_SIMULATED = ("CLOTH", "SOFT_BODY", "DYNAMIC_PAINT")


def has_unbaked_simulations(scene: bpy.types.Scene) -> bool:
    """Particles do not count, as no clip holds them. Nodes do not tell whether they are baked."""
    for cache in all_point_caches():
        modifiers = getattr(cache.id_data, "modifiers", ())
        is_simulated = any(modifier.type in _SIMULATED for modifier in modifiers)
        if (is_simulated or cache.id_data == scene) and not cache.is_baked:
            return True
    nodes = (node for tree in bpy.data.node_groups if tree.users for node in tree.nodes)
    return any(node.type == "SIMULATION_OUTPUT" for node in nodes)


def simulate(scene: bpy.types.Scene, last: float) -> None:
    """Plays every simulation afresh, in memory. This spoils the scene, so give it only a copy."""
    for block in (*bpy.data.collections, *bpy.data.objects):
        block.hide_viewport = False
    for owner in bpy.data.objects:
        owner.update_tag()
        for modifier in owner.modifiers:
            if modifier.type == "FLUID":  # It would write into the user's folder.
                modifier.show_viewport = False
    caches = [cache for cache in all_point_caches() if not cache.is_baked]
    for cache in caches:
        cache.point_caches.foreach_set("use_disk_cache", [False] * len(cache.point_caches))
        cache.frame_start = cache.frame_start  # Marks it as outdated.
    first = min([scene.frame_start, *(cache.frame_start for cache in caches)])
    for frame in (first + 1, *range(first, math.ceil(last) + 2)):
        scene.frame_set(frame)


def thinned_emitters(job: Job) -> list[bpy.types.Object]:
    """Finds the emitters whose unbaked cache lacks particles that render."""
    owners = bpy.data.objects if bpy.data.particles else ()
    emitters = (owner for owner in owners if owner.particle_systems)
    layer = job.view_layer
    return [
        owner
        for owner in emitters
        if owner.name in layer.objects and needs_replay(job, owner, not _is_evaluated(owner, job))
    ]


def _is_evaluated(owner: bpy.types.Object, job: Job) -> bool:
    return owner.evaluated_get(job.depsgraph).is_evaluated and not owner.hide_viewport


def replayed_particles(
    changes: Changes, job: Job, scope: Scope, emitters: list[bpy.types.Object]
) -> list[Drawn]:
    """Simulates copies of the emitters in full, and lists their particles as the originals'."""
    if not emitters:
        return []
    show_rendered_particles(changes)
    private, copies = replayed(changes, job, emitters)
    originals = {copy: emitter for emitter, copy in copies.items()}
    drawn = read_drawn(private.depsgraph, replace(scope, objects=set(originals)))
    return [replace(shown, owner=originals[shown.owner]) for shown in drawn if not shown.direct]

"""Simulations that are not baked, which a render shows only once something has played them."""

from dataclasses import replace

import bpy

from ...gather.borrow.caches import all_point_caches
from ...gather.borrow.changes import Changes
from ...gather.borrow.replay import needs_replay, replayed
from ...gather.borrow.settings import show_rendered_particles
from ...gather.job import Job
from ...paw.read.scene import Scene
from .drawn import Drawn, read_drawn
from .scope import Scope, is_below

_SIMULATED = ("CLOTH", "SOFT_BODY", "DYNAMIC_PAINT")


def has_simulation(owner: bpy.types.Object) -> bool:
    kinds = {modifier.type for modifier in owner.modifiers}
    return not kinds.isdisjoint(_SIMULATED) or ("NODES" in kinds and _has_node_simulations())


def has_unbaked_simulations(scene: bpy.types.Scene) -> bool:
    """Particles do not count, as no clip holds them. Nodes do not tell whether they are baked."""
    for cache in all_point_caches():
        modifiers = getattr(cache.id_data, "modifiers", ())
        is_simulated = any(modifier.type in _SIMULATED for modifier in modifiers)
        if (is_simulated or cache.id_data == scene) and not cache.is_baked:
            return True
    return _has_node_simulations()


def could_spoil_caches(job: Job, file: Scene) -> bool:
    """Whether comparing the unposed meshes and the clips could cost the user a simulation's cache.

    Point caches can be locked. Those of nodes and fluids are outdated by any change before them.
    """
    if job.options.clips == "scene" and has_unbaked_simulations(job.scene):
        return True
    makes_changes = bool(bpy.data.actions or file.skins or len(file.tables["weights"]))
    return bool(replayed_fluids()) or (makes_changes and _has_node_simulations())


def replayed_fluids() -> list[bpy.types.FluidDomainSettings]:
    """Finds the fluid domains that write and delete their files as the timeline plays."""
    modifiers = (modifier for owner in bpy.data.objects for modifier in owner.modifiers)
    domains = (getattr(modifier, "domain_settings", None) for modifier in modifiers)
    return [domain for domain in domains if domain and domain.cache_type == "REPLAY"]


def unbaked_bodies(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Finds what an unbaked rigid-body simulation moves, on the frames that happen to be cached."""
    world = scene.rigidbody_world
    if not (world and world.collection) or world.point_cache.is_baked:
        return []
    settings = (owner.rigid_body for owner in world.collection.all_objects)
    bodies = {
        body.id_data for body in settings if body and body.type == "ACTIVE" and not body.kinematic
    }
    return [owner for owner in scene.objects if is_below(owner, bodies)]


def _has_node_simulations() -> bool:
    nodes = (node for tree in bpy.data.node_groups if tree.users for node in tree.nodes)
    return any(node.type == "SIMULATION_OUTPUT" for node in nodes)


def simulate(scope: Scope) -> None:
    """Plays every simulation afresh. This spoils the scene, so give it only a copy."""
    scene, caches = scope.scene, [cache for cache in all_point_caches() if not cache.is_baked]
    # A collection is exported even if it is excluded, or in no scene at all.
    for excluded in (scope.objects or set()).difference(scope.layer.objects):
        scene.collection.objects.link(excluded)
    for owner in {cache.id_data for cache in caches}:
        if owner and owner.override_library:  # An override keeps no frames in memory.
            owner.make_local(clear_liboverride=True)
    first = min([scene.frame_start, *(cache.frame_start for cache in caches)])
    scene.frame_set(first)
    for block in (*bpy.data.collections, *bpy.data.objects):
        block.hide_viewport = False
    for node in (node for tree in bpy.data.node_groups for node in tree.nodes):
        if node.type == "IS_VIEWPORT":
            node.mute = True  # It then gives the False of a render.
    for owner in bpy.data.objects:
        owner.update_tag()
    if world := scene.rigidbody_world:
        world.substeps_per_frame = world.substeps_per_frame  # This outdates its cache.
    for frame in range(first, scene.frame_end + 2):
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

"""A scene of the export's own, in which Blender evaluates the user's objects afresh.

Its dependency graph is not active, so it writes nothing back to the objects.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import bpy

from ...threads import chunks
from ..job import Job, default_view_layer
from ..links import repeats_children
from ..versions import assign, assigned
from .caches import locked_caches
from .changes import Changes, sync_view_layers, without_handlers

_SETTINGS = (
    *("frame_start", "frame_end", "camera", "world", "gravity", "use_gravity"),
    *("use_custom_simulation_range", "simulation_frame_start", "simulation_frame_end"),
)
_RENDER_SETTINGS = (
    *("fps", "fps_base", "frame_map_old", "frame_map_new", "pixel_aspect_x", "pixel_aspect_y"),
    *("resolution_x", "resolution_y", "resolution_percentage"),
)
_MOST_MEMBERS = 500
"""The time that Blender takes to list a collection grows with the square of its size."""


def private_job(
    changes: Changes,
    job: Job,
    shown: Iterable[bpy.types.Object],
    others: Collection[bpy.types.Object] = (),
) -> Job:
    """Returns the job for a new scene at the job's frame, without Simplify.

    The scene holds the `shown` objects, and evaluates the `others` too. Animated properties keep
    the values that they have, keyed or not, until `play` is called.
    """
    scene = scene_like(changes, job.scene)
    private = replace(job, view_layer=scene.view_layers[0])
    play(private, [job.frame])  # Only a change of frame makes a graph that is not active.
    if has_simulated_bodies(job):
        # A copy of the rigid-body world would lack its cache. Nothing may be listed twice.
        scene.background_set, layer = job.scene, default_view_layer(job.scene)
        sync_view_layers()
        shown = [owner for owner in shown if not _is_listed(owner, layer)]
    with Changes() as silence, locked_caches(job.frame):
        without_handlers(silence)
        if parents := parents_without_bones(others):
            evaluate_unseen(changes, private, parents)
            private.evaluate()
        changes.link(private, shown)
        evaluate_unseen(changes, private, others)
        private.evaluate()
        if scene.background_set and has_nested_bodies(job):
            play(private, [job.frame])
    return private


def play(private: Job, frames: Iterable[float]) -> None:
    """Takes a private scene through frames. Lock the caches first, unless it holds nothing."""
    with Changes() as silence:
        without_handlers(silence)
        for frame in frames:
            private.evaluated_scene.frame_set(math.floor(frame), subframe=frame % 1)


def evaluate_unseen(changes: Changes, job: Job, objects: Collection[bpy.types.Object]) -> None:
    """Has the job's graph evaluate these objects, however hidden they are, and list none of them.

    Blender evaluates every member of an instanced collection, even for an instancer that is hidden.
    """
    if objects:
        made: list[bpy.types.ID] = []
        changes.callback(sync_view_layers)
        changes.callback(bpy.data.batch_remove, made)
        instancer = _instancer(list(objects), made)
        job.evaluated_scene.collection.objects.link(instancer)
        instancer.hide_set(True, view_layer=job.view_layer)


def _instancer(members: list[bpy.types.Object], made: list[bpy.types.ID]) -> bpy.types.Object:
    """Returns a new empty that instances the members, and adds each new data-block to `made`."""
    if len(members) > _MOST_MEMBERS:
        members = [_instancer(members[part], made) for part in chunks(len(members), _MOST_MEMBERS)]
    collection = bpy.data.collections.new("Southpaw")
    instancer = bpy.data.objects.new("Southpaw", None)
    made += (collection, instancer)
    for member in members:
        collection.objects.link(member)
    instancer.instance_type, instancer.instance_collection = "COLLECTION", collection
    return instancer


def parents_without_bones(objects: Iterable[bpy.types.Object]) -> set[bpy.types.Object]:
    """Returns the parents that lack a child's bone. Blender places the two in any order."""
    children = (child for child in objects if child.parent_type == "BONE")
    return {
        child.parent
        for child in children
        if child.parent and child.parent_bone not in getattr(child.parent.data, "bones", ())
    }


def has_simulated_bodies(job: Job) -> bool:
    """Returns whether rigid bodies may have left their places by the job's frame."""
    world = job.scene.rigidbody_world
    if not (world and world.enabled and job.frame > world.point_cache.frame_start):
        return False
    return any(body.rigid_body and body.rigid_body.type == "ACTIVE" for body in _bodies(job))


def has_nested_bodies(job: Job) -> bool:
    """Returns whether one body is another's child, which Blender places only on a second pass."""
    parents = (child.parent.rigid_body for child in _bodies(job) if child.parent)
    return any(body and body.collision_shape != "COMPOUND" for body in parents)


def _bodies(job: Job) -> Iterable[bpy.types.Object]:
    world = job.scene.rigidbody_world
    return world.collection.all_objects if world and world.collection else ()


def read_by_drivers(
    changes: Changes, private: Job, paths: Iterable[tuple[bpy.types.ID, str]]
) -> None:
    """Has drivers read values of objects, as Blender skips a hidden one's that nothing reads."""
    reader = bpy.data.objects.new("Southpaw", None)
    changes.callback(bpy.data.objects.remove, reader)
    for number, (block, path) in enumerate(paths):
        reader[str(number)] = 0.0
        curve: Any = reader.driver_add(f'["{number}"]')
        curve.driver.type = "SUM"
        target = curve.driver.variables.new().targets[0]
        target.id, target.data_path = block, path
    changes.link(private, [reader])


def _is_listed(owner: bpy.types.Object, layer: bpy.types.ViewLayer) -> bool:
    """Returns whether a background scene lists the object. It lists no repeated child."""
    is_repeated = owner.parent and repeats_children(owner.parent)
    return owner.visible_get(view_layer=layer) and not is_repeated


def scene_like(changes: Changes, original: bpy.types.Scene) -> bpy.types.Scene:
    """Returns an empty scene with what nodes and drivers read. `Scene.copy` leaks users in 4.2."""
    scene = bpy.data.scenes.new("Southpaw")
    changes.callback(bpy.data.scenes.remove, scene)
    for name in _SETTINGS:
        setattr(scene, name, getattr(original, name))
    for name in _RENDER_SETTINGS:
        setattr(scene.render, name, getattr(original.render, name))
    scene.unit_settings.scale_length = original.unit_settings.scale_length
    for key, value in original.items():
        if not hasattr(value, "items"):  # Groups are mostly the settings of add-ons.
            scene[key] = value
    for action, slot in assigned(original.animation_data) if original.animation_data else ():
        assign(scene.animation_data_create(), action, slot)
    return scene

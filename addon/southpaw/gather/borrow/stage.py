"""Gives `gather` a dependency graph in which every exported object is evaluated in full."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

import bpy

from ..job import Job
from .animation import animated_blocks, animated_values, stale_blocks
from .caches import locked_caches, point_caches
from .changes import Changes
from .edits import hide_earlier_edits
from .hidden import place_plain_objects
from .modes import leave_mode
from .private import (
    evaluate_unseen,
    has_nested_bodies,
    has_simulated_bodies,
    parents_without_bones,
    play,
    private_job,
    read_by_drivers,
)
from .quiet import set_quietly
from .replay import particle_sources
from .settings import show_everything, use_export_settings
from .users import keep_users


@contextmanager
def staged(
    job: Job,
    objects: Collection[bpy.types.Object],
    hidden: Collection[bpy.types.Object],
    top: Mapping[bpy.types.Object, bool],
) -> Iterator[Job]:
    """Yields the job whose graph holds `objects`, of which the viewport may skip the `hidden`.

    That is the user's own graph if it shows what is to be exported, and else a private one.
    Meanwhile the user's data-blocks hold the settings and the animated values that apply.
    `top` has the objects that are not only instanced, with whether their collections render.
    """
    with Changes() as changes:
        keep_users(changes)
        # Linked data and some render levels cannot be changed quietly.
        if may_edit := bool(bpy.data.libraries) or job.options.modifiers == "render":
            changes.callback(hide_earlier_edits, job)
        if may_edit or bpy.context.scene.rigidbody_world:
            # Such an edit outdates caches, and so does that of any body or joint, even a copy.
            changes.enter_context(locked_caches(frame=-math.inf))
        leave_mode(changes, job, objects)
        needs_private = [
            _update_animated_values(changes, job, objects, hidden),
            use_export_settings(changes, job),
            has_simulated_bodies(job) or has_nested_bodies(job),
            job.prefab is not None,  # The whole level would be evaluated again for each one.
            any(map(point_caches, hidden)),
            # An override caches no frames, though the viewport shows what it has simulated.
            any(point_caches(owner) for owner in objects if owner.override_library),
            parents_without_bones(objects),
        ]
        if any(owner.type == "META" for owner in objects):
            balls = [owner for owner in job.view_layer.objects if owner.type == "META"]
            _show_rendered_metaballs(changes, (*objects, *balls), top)
            yield private_job(changes, job, dict.fromkeys((*top, *balls)), objects)
        elif any(needs_private):
            yield private_job(changes, job, (), objects)
        else:
            evaluate_unseen(changes, job, place_plain_objects(job.depsgraph, hidden))
            yield job


def _update_animated_values(
    changes: Changes,
    job: Job,
    objects: Collection[bpy.types.Object],
    hidden: Collection[bpy.types.Object],
) -> bool:
    """Brings animated values to the job's frame, and returns whether the scene was elsewhere.

    Without the `frame` option only what the viewport skips is played, so unkeyed edits stay.
    """
    is_chosen, sources = job.options.frame is not None, particle_sources()
    if is_chosen:
        blocks = animated_blocks()
    else:
        blocks = stale_blocks(job.depsgraph, hidden) if hidden or sources else {}
    if not blocks:
        return is_chosen
    with Changes() as playing:
        private = private_job(playing, job, (), {*(objects if is_chosen else hidden), *sources})
        # Blender skips these values of a hidden object even where it places that.
        places = animated_values({owner: owner for owner in hidden if owner in blocks})
        unread = (place[:2] for place in places if place[1].endswith(('"]', "hide_render")))
        read_by_drivers(playing, private, dict.fromkeys(unread))
        if job.scene in blocks:
            private.evaluated_scene.background_set = job.scene
        with locked_caches(job.frame):
            play(private, [job.frame])
        values = animated_values(blocks, private.evaluate())
    return set_quietly(changes, values) or is_chosen


def _show_rendered_metaballs(
    changes: Changes, objects: Iterable[bpy.types.Object], top: Mapping[bpy.types.Object, bool]
) -> None:
    """Shows all but the unrendered balls that would melt into rendered ones of the same name."""
    families = {ball: ball.name.partition(".")[0] for ball in objects if ball.type == "META"}
    left_out = {ball for ball in families if ball.hide_render or not top.get(ball, True)}
    drawn = {family for ball, family in families.items() if ball not in left_out}
    show_everything(changes, {ball for ball in left_out if families[ball] in drawn})

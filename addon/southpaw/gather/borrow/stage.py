"""Makes the viewport's dependency graph hold what a render would, for as long as it is read."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy

from ..job import Job
from ..objects.losses import warn_of_thinned_particles
from ..objects.scope import Scope
from .changes import Changes
from .modes import leave_mode
from .playback import Playback
from .visibility import set_hidden


@contextmanager
def staged(job: Job, scope: Scope, objects: Collection[bpy.types.Object]) -> Iterator[Playback]:
    """All of `objects` are evaluated in full, whether or not they are drawn."""
    with Changes() as changes:
        changes.keep_selection()
        playback = Playback(changes, job)
        changes.set(job.scene.render, "use_simplify", False)
        warn_of_thinned_particles(job, objects)
        _show_all_particles(changes)
        for collection in scope.collections:
            changes.set(collection, "hide_viewport", False)
        changes.link(job, scope.outside_view_layer(objects))
        set_hidden(changes, dict.fromkeys(objects, False))
        leave_mode(changes, job, objects)
        _hide_unrendered_metaballs(changes, scope, objects)
        playback.catch_up(objects)
        yield playback


def _show_all_particles(changes: Changes) -> None:
    for settings in bpy.data.particles:
        if settings.render_type in {"OBJECT", "COLLECTION"}:
            changes.set(settings, "display_method", "RENDER")
            changes.set(settings, "display_percentage", 100)
            if settings.type == "HAIR":  # An instance points along its strand.
                changes.set(settings, "display_step", settings.render_step)
            if settings.child_type != "NONE":
                changes.set(settings, "child_percent", settings.rendered_child_count)


def _hide_unrendered_metaballs(
    changes: Changes, scope: Scope, objects: Collection[bpy.types.Object]
) -> None:
    """Balls melt into one mesh, so one that is not rendered must not join those that are."""
    if not bpy.data.metaballs:
        return
    balls = [each for each in objects if each.type == "META"]
    unrendered = {ball for ball in balls if ball.hide_render or scope.conceals(ball)}
    families = {ball.name.partition(".")[0] for ball in balls if ball not in unrendered}
    set_hidden(changes, {e: True for e in unrendered if e.name.partition(".")[0] in families})

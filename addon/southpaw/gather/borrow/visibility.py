"""Shows and hides objects in the viewport, for as long as a `Changes` lasts."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import bpy

from ..job import Job
from .changes import Changes


@contextmanager
def as_rendered() -> Iterator[None]:
    """The viewport hides what a render hides, so that instancers repeat what they would there."""
    with Changes() as changes:
        changes.keep_selection()
        for collection in bpy.data.collections:
            changes.set(collection, "hide_viewport", collection.hide_render)
        set_hidden(changes, {each: each.hide_render for each in bpy.data.objects})
        for each in bpy.data.objects:  # An emitter is left, as a change would reset its particles.
            shown = each.show_instancer_for_render
            if each.show_instancer_for_viewport != shown and not each.particle_systems:
                changes.set(each, "show_instancer_for_viewport", shown)
        yield


def reveal(changes: Changes, job: Job, objects: Iterable[bpy.types.Object]) -> None:
    """Has `object_instances` list these objects, which it does only for those in plain sight."""
    layer = job.view_layer
    unseen = [each for each in objects if not each.visible_get(view_layer=layer)]
    changes.link(job, unseen)
    for each in unseen:
        if each.hide_get(view_layer=layer):
            changes.callback(each.hide_set, True, view_layer=layer)
            each.hide_set(False, view_layer=layer)


def set_hidden(changes: Changes, wanted: Mapping[bpy.types.Object, bool]) -> None:
    if changed := {each: flag for each, flag in wanted.items() if each.hide_viewport != flag}:
        changes.callback(_assign_hidden, {each: not flag for each, flag in changed.items()})
        _assign_hidden(changed)


def _assign_hidden(wanted: Mapping[bpy.types.Object, bool]) -> None:
    """Each plain assignment has Blender go over the whole scene, so most are made as one array."""
    objects = bpy.data.objects
    objects.foreach_set("hide_viewport", [wanted.get(e, e.hide_viewport) for e in objects])
    for number, (each, flag) in enumerate(wanted.items()):
        if number == 0 or each.hide_viewport != flag:  # The array passes over linked objects.
            each.hide_viewport = flag
        else:
            each.show_name = each.show_name  # Has the dependency graph copy the object anew.
    if any(each.type == "META" for each in wanted):
        for ball in bpy.data.metaballs:  # Blender does not notice that one has left its family.
            ball.update_tag()

"""Makes the viewport's dependency graph hold what a render would, for as long as it is read."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

import bpy

from .changes import Changes
from .job import Job
from .playback import Playback
from .scope import Scope

_MODES_THAT_EVALUATE_IN_FULL = {"OBJECT", "POSE"}


@contextmanager
def staged(job: Job, scope: Scope, objects: Collection[bpy.types.Object]) -> Iterator[None]:
    """All of `objects` are evaluated in full, whether or not they are drawn."""
    with Changes() as changes:
        changes.keep_selection()
        playback = Playback(changes, job)
        changes.set(job.scene.render, "use_simplify", False)
        _show_all_particles(changes)
        for collection in scope.collections:
            changes.set(collection, "hide_viewport", False)
        changes.link(job, scope.outside_view_layer(objects))
        _set_hidden(changes, dict.fromkeys(objects, False))
        _leave_mode(changes, job, objects)
        _hide_unrendered_metaballs(changes, scope, objects)
        playback.catch_up(objects)
        yield


@contextmanager
def as_rendered() -> Iterator[None]:
    """The viewport hides what a render hides, so that instancers repeat what they would there."""
    with Changes() as changes:
        changes.keep_selection()
        for collection in bpy.data.collections:
            changes.set(collection, "hide_viewport", collection.hide_render)
        _set_hidden(changes, {each: each.hide_render for each in bpy.data.objects})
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


def _set_hidden(changes: Changes, wanted: Mapping[bpy.types.Object, bool]) -> None:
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
    _set_hidden(changes, {e: True for e in unrendered if e.name.partition(".")[0] in families})


def _leave_mode(changes: Changes, job: Job, objects: Collection[bpy.types.Object]) -> None:
    """Edit and paint modes leave out modifiers, shape keys or the pose."""
    active = job.view_layer.objects.active
    if active is None or active.mode in _MODES_THAT_EVALUATE_IN_FULL:
        return
    editing = [each for each in job.view_layer.objects if each.mode == active.mode]
    edited_data = {each.data for each in editing}
    if all(_is_plain_mesh(each) for each in objects if each.data in edited_data):
        return
    _set_hidden(changes, dict.fromkeys(editing, False))
    reveal(changes, job, editing)
    changes.callback(_enter_mode, job, editing, active.mode)
    _set_mode(job, "OBJECT")


def _is_plain_mesh(owner: bpy.types.Object) -> bool:
    """Such a mesh is read in Edit Mode as it is, which keeps scripts' BMesh handles alive."""
    plain = owner.type == "MESH" and not owner.modifiers and not owner.data.shape_keys
    plain = plain and not (owner.rigid_body or owner.rigid_body_constraint)  # See `detached_copy`.
    return plain and owner.mode in {"OBJECT", "EDIT"} and owner.parent_type != "ARMATURE"


def _enter_mode(job: Job, objects: list[bpy.types.Object], mode: str) -> None:
    """Edit Mode takes in whatever is selected."""
    layer = job.view_layer
    with Changes() as changes:
        for each in set(layer.objects.selected).symmetric_difference(objects):
            changes.callback(each.select_set, each not in objects, view_layer=layer)
            each.select_set(each in objects, view_layer=layer)
        _set_mode(job, mode)


def _set_mode(job: Job, mode: str) -> None:
    active = job.view_layer.objects.active
    with bpy.context.temp_override(
        scene=job.scene, view_layer=job.view_layer, active_object=active, object=active
    ):
        bpy.ops.object.mode_set(mode=mode)

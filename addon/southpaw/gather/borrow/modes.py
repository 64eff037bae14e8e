"""Edit, Sculpt and paint modes, which leave out modifiers, shape keys or the pose."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy

from ..job import Job
from .changes import Changes
from .edits import edits_hidden, hide_earlier_edits
from .private import scene_like

_EVALUATED_IN_FULL = {"OBJECT", "POSE"}


def flush_edited_bones() -> None:
    """Gives each armature the bones that Edit Mode shows, which it otherwise gets on leaving."""
    if any(armature.is_editmode for armature in bpy.data.armatures):
        for owner in bpy.data.objects:
            if owner.type == "ARMATURE" and owner.mode == "EDIT":
                owner.update_from_editmode()


def leave_mode(changes: Changes, job: Job, objects: Collection[bpy.types.Object]) -> None:
    """Has Blender in Object Mode until `changes` ends, if that makes a difference to `objects`."""
    _leave_active_mode(changes, job, objects)
    for owner in [owner for owner in objects if owner.mode == "SCULPT"]:
        # It was left so in another scene, or when something else became active.
        scene = scene_like(changes, job.scene)
        scene.collection.objects.link(owner)
        scene.view_layers[0].objects.active = owner
        _leave_active_mode(changes, replace(job, scene=scene, view_layer=scene.view_layers[0]), ())


def _leave_active_mode(changes: Changes, job: Job, objects: Iterable[bpy.types.Object]) -> None:
    active = job.view_layer.objects.active
    if active is None or active.mode in _EVALUATED_IN_FULL:
        return
    editing = [owner for owner in job.view_layer.objects if owner.mode == active.mode]
    edited_data = {owner.data for owner in editing}
    edited = (owner for owner in (*editing, *objects) if owner.data in edited_data)
    # Geometry Nodes pass a mesh on as Edit Mode holds it, without arrays.
    kinds = (modifier.type for owner in objects for modifier in owner.modifiers)
    if all(map(_is_plain_mesh, edited)) and "NODES" not in kinds:
        return
    changes.callback(hide_earlier_edits, job)
    _reveal(changes, job, editing)
    # Edit Mode takes in whatever is selected, and Weight Paint puts selected rigs in Pose Mode.
    joining = {active.mode, "POSE"} if active.mode.startswith("WEIGHT") else {active.mode}
    chosen = [owner for owner in job.view_layer.objects if owner.mode in joining]
    changes.callback(_enter_mode, job, chosen, active.mode, active.use_dynamic_topology_sculpting)
    with _context(job):
        bpy.ops.object.mode_set(mode="OBJECT")


def _is_plain_mesh(owner: bpy.types.Object) -> bool:
    """Returns whether it can be read without leaving Edit Mode, which ends scripts' BMeshes."""
    plain = owner.type == "MESH" and not owner.modifiers and not owner.data.shape_keys
    # Copying the evaluated object of a body in Edit Mode, as `Copies` does, crashes Blender.
    plain = plain and not (owner.rigid_body or owner.rigid_body_constraint)
    plain = plain and owner.parent_type not in {"ARMATURE", "LATTICE"}
    return plain and owner.mode in {"OBJECT", "EDIT"}


def _enter_mode(job: Job, selected: list[bpy.types.Object], mode: Any, dyntopo: bool) -> None:
    layer = job.view_layer
    with Changes() as changes, _context(job):
        for owner in set(layer.objects.selected).symmetric_difference(selected):
            changes.callback(owner.select_set, owner not in selected, view_layer=layer)
            owner.select_set(owner in selected, view_layer=layer)
        bpy.ops.object.mode_set(mode=mode)
        if dyntopo and not layer.objects.active.use_dynamic_topology_sculpting:
            bpy.ops.sculpt.dynamic_topology_toggle()


def _reveal(changes: Changes, job: Job, objects: list[bpy.types.Object]) -> None:
    """Shows the objects, since Blender changes the mode of none that is hidden."""
    layer = job.view_layer
    if unseen := [owner for owner in objects if not owner.visible_get(view_layer=layer)]:
        changes.keep_selection()
        changes.link(job, unseen)
    for owner in unseen:
        changes.set(owner, "hide_viewport", False)
        if owner.hide_get(view_layer=layer):
            changes.callback(owner.hide_set, True, view_layer=layer)
            owner.hide_set(False, view_layer=layer)


@contextmanager
def _context(job: Job) -> Iterator[None]:
    """Lets operators change the active object's mode, which would clear its simulations' caches."""
    active = job.view_layer.objects.active
    override: Any = bpy.context.temp_override(
        scene=job.scene, view_layer=job.view_layer, active_object=active, object=active
    )
    with edits_hidden(job), override:
        yield

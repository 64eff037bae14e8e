"""Hides from the user's simulations those changes that Blender counts as edits.

Changing the mode is one, and so is assigning to linked data. A simulation learns of an edit when
the user's dependency graph is next evaluated, and then discards what it has not baked.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..job import Job
from .caches import all_point_caches, locked_caches
from .changes import Changes
from .quiet import address_of, set_quietly


@contextmanager
def edits_hidden(job: Job) -> Iterator[None]:
    """Evaluates the job's graph after the block, and lets no simulation notice the edits so far."""
    with locked_caches(job.scene.frame_current), Changes() as changes:
        if modifiers := _simulating_modifiers():
            _disable(changes, job, modifiers)
        yield
        job.evaluate()


def hide_earlier_edits(job: Job) -> None:
    """Does as `edits_hidden` if anything simulates. Undo all quiet changes first."""
    if all_point_caches() or _simulating_modifiers():
        with edits_hidden(job):
            pass


def _simulating_modifiers() -> list[bpy.types.NodesModifier]:
    """Returns the enabled modifiers of meshes that have a simulation zone."""
    return [
        modifier
        for owner in (bpy.data.objects if bpy.data.node_groups else ())
        for modifier in owner.modifiers
        if isinstance(modifier, bpy.types.NodesModifier)
        and modifier.show_viewport
        and owner.type == "MESH"
        and any(bake.node and bake.node.type == "SIMULATION_OUTPUT" for bake in modifier.bakes)
    ]


def _disable(changes: Changes, job: Job, modifiers: list[bpy.types.NodesModifier]) -> None:
    """The cache of a zone cannot be locked, so its modifier is switched off quietly.

    Blender evaluates a mesh again, without calling that an edit, when it becomes or stops being the
    target of a Target Normal Project. That makes the graph notice both turns of the switch.
    """
    changes.callback(_evaluate_enabled, job, modifiers)
    set_quietly(changes, {address_of(modifier, "show_viewport"): False for modifier in modifiers})
    reader = bpy.data.objects.new("Southpaw", None)
    changes.callback(bpy.data.objects.remove, reader)
    for modifier in modifiers:
        constraint: Any = reader.constraints.new("SHRINKWRAP")
        constraint.target, constraint.shrinkwrap_type = modifier.id_data, "TARGET_PROJECT"
    changes.link(job, [reader])


def _evaluate_enabled(job: Job, modifiers: list[bpy.types.NodesModifier]) -> None:
    """A mesh that was such a target all along can only be brought back by an edit."""
    depsgraph = job.evaluate()
    for modifier in modifiers:
        owner: Any = modifier.id_data
        if not owner.evaluated_get(depsgraph).modifiers[modifier.name].show_viewport:
            owner.update_tag()
    job.evaluate()

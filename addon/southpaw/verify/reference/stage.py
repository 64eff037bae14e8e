"""Prepares the user's scene for a render that shows what an export should, and puts it back."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

from ...gather.borrow.animation import animated_blocks, animated_values, stale_blocks
from ...gather.borrow.caches import locked_caches
from ...gather.borrow.changes import Changes, without_handlers
from ...gather.borrow.modes import leave_mode
from ...gather.borrow.private import has_simulated_bodies, private_job
from ...gather.borrow.quiet import Address, Value, address_of, assign, set_quietly, value_at
from ...gather.borrow.replay import particle_sources
from ...gather.borrow.users import keep_users
from ...gather.job import Job
from .drawn import Drawn
from .render import Render, render
from .scope import Scope
from .simulations import replayed_particles, thinned_emitters, unbaked_bodies

_VIEWPORT_SETTINGS = {
    "show_render": "show_viewport",
    "render_levels": "levels",
    "render_steps": "steps",
}


@dataclass(frozen=True)
class Stage:
    layer: bpy.types.ViewLayer
    """The view layer to render. A prefab has one of its own, without the level around it."""
    stale: Mapping[bpy.types.ID, bpy.types.ID]
    """The animated data-blocks whose own values are not those of the stored frame."""
    emitters: list[bpy.types.Object]
    """The objects whose unbaked cache lacks particles that render."""
    particles: list[Drawn]
    """Their particles, as a bake would give them."""
    bodies: list[bpy.types.Object]
    """What unbaked rigid bodies move, which only `clips="scene"` follows."""
    source_reader: bpy.types.Object | None
    """The temporary object that has Blender evaluate what particles repeat."""

    def with_particles(self, drawn: list[Drawn]) -> list[Drawn]:
        """Returns the user's own objects, with the particles of `emitters` as a bake has them."""
        drawn = [shown for shown in drawn if shown.owner != self.source_reader]
        rendered = {shown.owner for shown in drawn}
        kept = [shown for shown in drawn if shown.direct or shown.owner not in self.emitters]
        return kept + [shown for shown in self.particles if shown.owner in rendered]


@contextmanager
def staged(job: Job, scope: Scope) -> Iterator[Stage]:
    with Changes() as changes:
        without_handlers(changes)
        keep_users(changes)
        depsgraph, animated = job.evaluate(), animated_blocks()
        stale = animated
        if job.options.frame is None:
            stale = stale_blocks(
                depsgraph, [owner for owner in bpy.data.objects if owner.hide_viewport]
            )
        emitters = thinned_emitters(job)
        bodies = [] if job.options.clips == "scene" else unbaked_bodies(job.scene)
        leave_mode(changes, job, bpy.data.objects[:])
        particles = replayed_particles(changes, job, scope, emitters)
        changes.enter_context(locked_caches(job.frame))
        changes.callback(_keep_unkeyed_edits, job, animated_values(animated))
        is_apart = job.prefab and not has_simulated_bodies(job)
        rendered = private_job(changes, job, ()) if is_apart else job
        if job.options.collection:  # It is rendered even if it is excluded, or in no scene at all.
            changes.link(rendered, scope.objects or ())
        source_reader = _evaluate_particle_sources(changes, rendered)
        cameras = (owner for owner in bpy.data.objects if owner.type == "CAMERA")
        for camera in cameras:
            changes.set(camera, "hide_render", False)
        set_quietly(changes, {address_of(scope.scene.render, "use_simplify"): False})
        if job.options.modifiers == "viewport":
            _use_viewport_settings(changes)
        _update_hidden_properties(changes, rendered.view_layer, stale, job.frame)
        yield Stage(rendered.view_layer, stale, emitters, particles, bodies, source_reader)


def _evaluate_particle_sources(changes: Changes, job: Job) -> bpy.types.Object | None:
    """Blender can skip the modifiers of a hidden object that particles repeat, so a mesh reads it.

    Returns the object of that mesh, which has no vertices.
    """
    if not (sources := [source for source in particle_sources() if source.type == "MESH"]):
        return None
    mesh = bpy.data.meshes.new("Southpaw")
    reader = bpy.data.objects.new("Southpaw", mesh)
    changes.callback(bpy.data.batch_remove, [reader, mesh])
    for source in sources:
        constraint: Any = reader.constraints.new("COPY_LOCATION")
        constraint.target, constraint.subtarget = source, "Any vertex group"
    changes.link(job, [reader])
    return reader


def _update_hidden_properties(
    changes: Changes, layer: bpy.types.ViewLayer, stale: Iterable[bpy.types.ID], frame: float
) -> None:
    """Has Blender play the custom properties of objects that no render would evaluate."""
    objects = (block for block in stale if isinstance(block, bpy.types.Object))
    hidden = [owner for owner in objects if owner.hide_render and owner.keys()]
    played: dict[Address, Value] = {}

    def read(render: Render) -> None:
        render.seek(frame)
        played.update(animated_values({owner: owner for owner in hidden}, render.depsgraph))

    if hidden:
        with Changes() as shown:
            set_quietly(shown, {address_of(owner, "hide_render"): False for owner in hidden})
            render(layer, read)
        set_quietly(
            changes,
            {address: value for address, value in played.items() if address[1].endswith('"]')},
        )


def _keep_unkeyed_edits(job: Job, values: Mapping[Address, Value]) -> None:
    """After a render the viewport plays all animation again, over edits that are not keyed."""
    job.evaluate()
    assign_all(values)
    job.evaluate()


def assign_all(values: Mapping[Address, Value]) -> None:
    """Assigns those that differ, so that every dependency graph notices."""
    for address, value in values.items():
        if value_at(address) != value:
            assign(address, value)
            if address[1].endswith('"]'):  # A custom property tags nothing by itself.
                address[0].update_tag()


def _use_viewport_settings(changes: Changes) -> None:
    values = {
        address_of(modifier, in_render): getattr(modifier, in_viewport)
        for modifier, in_render, in_viewport in _modifier_settings()
    }
    for modifier in (modifier for owner in bpy.data.objects for modifier in owner.modifiers):
        if isinstance(modifier, bpy.types.OceanModifier):
            changes.set(modifier, "resolution", modifier.viewport_resolution)
    for curve in bpy.data.curves:
        changes.set(curve, "render_resolution_u", 0)
        changes.set(curve, "render_resolution_v", 0)
    for ball in bpy.data.metaballs:
        changes.set(ball, "render_resolution", ball.resolution)
    set_quietly(changes, values)


def show_render_settings() -> None:
    """Has the viewport simulate the meshes of a render. This is for a copy, and is not undone."""
    for modifier, in_render, in_viewport in _modifier_settings():
        setattr(modifier, in_viewport, getattr(modifier, in_render))


def _modifier_settings() -> Iterator[tuple[bpy.types.Modifier, str, str]]:
    """Yields each setting that renders have their own value for, with both of its names."""
    for modifier in (modifier for owner in bpy.data.objects for modifier in owner.modifiers):
        for in_render, in_viewport in _VIEWPORT_SETTINGS.items():
            if modifier.type != "PARTICLE_SYSTEM" and hasattr(modifier, in_render):
                yield modifier, in_render, in_viewport

"""A scene of copies in which Blender plays the clips.

The user's frame, actions, poses and caches are never touched, and a frame costs only what moves:
the copies have no geometry unless a constraint, driver or simulation reads it.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import bpy

from ..borrow.changes import Changes, detached_copy
from ..versions import assign
from .cast import REST, Cast, Indices
from .dependencies import (
    Geometry,
    Graph,
    Link,
    Part,
    drivers,
    inner_blocks,
    lags,
    links,
    modifier_links,
    readings,
)
from .plans import Plan

_INVERSES = {"parent": "matrix_parent_inverse", "object": "matrix_inverse"}
"""Setting a parent or a hook's object resets these."""


class Studio:
    """Holds a copy of each of `parts`, which must include all that they depend on."""

    def __init__(self, cast: Cast, graph: Graph, parts: Sequence[Part], changes: Changes) -> None:
        self._cast, self._graph = cast, graph
        self._mode = cast.job.options.clips
        self._made: list[bpy.types.ID] = []
        self._copies: dict[bpy.types.ID, Any] = {}
        self._playing: list[bpy.types.ID] = []
        self._plan: Plan | None = None
        changes.callback(self._clear)
        for handlers in (bpy.app.handlers.frame_change_pre, bpy.app.handlers.frame_change_post):
            changes.callback(handlers.extend, handlers[:])
            handlers.clear()

        shaped = {part.object for part in parts if isinstance(part, Geometry)}
        blocks = [part for part in parts if not isinstance(part, Geometry)]
        self._passes = 2 if any(map(lags, blocks)) else 1
        self._scene = self._new_scene(cast.job.scene in blocks)
        self._stage = self._new_stage()
        self._copy_all(blocks, shaped)
        for original, copy in self._copies.items():
            stack = copy.modifiers if original in shaped else ()
            for link in [*links(copy), *(link for each in stack for link in modifier_links(each))]:
                self._redirect(link)
            self._redirect_drivers(original, copy)
            if self._mode != "scene":
                self._silence(copy, cast.rested.get(original))
        self._simulates = bool(graph.physics) and cast.job.scene in blocks
        if self._simulates:
            self._add_bodies()

    def set_up(self, plan: Plan, objects: Iterable[bpy.types.Object]) -> None:
        """Has the scene hold these objects and play this clip alone, unless it does already."""
        if plan is self._plan:
            return
        self._plan = plan
        linked = self._stage.objects
        wanted = dict.fromkeys(self._copies[each] for each in objects)
        for each in [each for each in linked if each not in wanted]:
            linked.unlink(each)
        present = set(linked)
        for each in (each for each in wanted if each not in present):
            linked.link(each)
        if self._mode != "scene":
            self._cue(plan)
        self.go_to(plan.start)
        if self._simulates:
            self._run_simulation(plan)

    def go_to(self, frame: float) -> None:
        for _ in range(self._passes):
            self._scene.frame_set(math.floor(frame), subframe=frame % 1)

    def evaluated(self, original: bpy.types.Object) -> bpy.types.Object:
        """Valid until the next `set_up`."""
        return self._copies[original].evaluated_get(self._scene.view_layers[0].depsgraph)

    def _keep(self, block: Any) -> Any:
        self._made.append(block)
        return block

    def _clear(self) -> None:
        """Blender crashes if a simulation is still there when its bodies are freed."""
        for scene in (each for each in self._made[:1] if each.rigidbody_world):
            with bpy.context.temp_override(scene=scene):
                bpy.ops.rigidbody.world_remove()
        bpy.data.batch_remove(self._made)

    def _new_scene(self, is_read: bool) -> bpy.types.Scene:
        """A copy takes longer, so it is made only for a driver or a simulation that reads it."""
        original = self._cast.job.scene
        scene = self._keep(original.copy() if is_read else bpy.data.scenes.new("Southpaw"))
        if is_read:
            self._copies[original] = scene
            scene.camera = scene.background_set = None
            for members in (scene.collection.children, scene.collection.objects):
                for each in members[:]:
                    members.unlink(each)
            for layer in scene.view_layers[1:]:
                scene.view_layers.remove(layer)
            if scene.rigidbody_world:
                scene.rigidbody_world.collection = scene.rigidbody_world.constraints = None
        remapped = self._mode == "scene"
        for name in ("frame_map_old", "frame_map_new"):
            setattr(scene.render, name, getattr(original.render, name) if remapped else 100)
        scene.render.fps, scene.render.fps_base = original.render.fps, original.render.fps_base
        return scene

    def _new_stage(self) -> bpy.types.Collection:
        """In an instance, Blender goes on moving what its keys disable in viewports."""
        holder = self._keep(bpy.data.objects.new("Southpaw", None))
        holder.instance_type = "COLLECTION"
        holder.instance_collection = self._keep(bpy.data.collections.new("Southpaw"))
        self._scene.collection.objects.link(holder)
        return holder.instance_collection

    def _copy_all(self, blocks: Sequence[bpy.types.ID], shaped: set[bpy.types.Object]) -> None:
        objects = [each for each in blocks if isinstance(each, bpy.types.Object)]
        needed = set(blocks)
        for block in blocks:
            if isinstance(block, bpy.types.Object) or block in self._copies:
                continue
            owner = block.user if isinstance(block, bpy.types.Key) else block
            if not owner.is_embedded_data and owner not in self._copies:
                copy = self._copies[owner] = self._keep(owner.copy())
                self._copies |= zip(inner_blocks(owner), inner_blocks(copy), strict=True)
                if isinstance(copy, bpy.types.Mesh) and owner not in needed:
                    copy.animation_data_clear()  # Else the next line leaks a user of its action.
                    copy.clear_geometry()
        nothing = self._keep(bpy.data.meshes.new("Southpaw"))
        for owner in objects:
            bare = owner.type == "MESH" and owner not in shaped
            data = self._copies.get(owner.data, nothing if bare else owner.data)
            self._copies[owner] = self._copy_object(owner, data, owner in shaped)

    def _copy_object(self, owner: bpy.types.Object, data: Any, shaped: bool) -> bpy.types.Object:
        modifiers = owner.modifiers[:] if shaped else ()
        copy = self._keep(detached_copy(self._cast.job, owner, modifiers))
        if data:
            copy.data = data
        copy.instance_type, copy.hide_viewport = "NONE", False
        for bone in copy.pose.bones if copy.pose else ():
            if bone.custom_shape:
                bone.custom_shape = None
        return copy

    def _redirect(self, link: Link) -> None:
        if (copy := self._copies.get(link.target)) is None:
            return
        name = _INVERSES.get(link.name, "")
        inverse = getattr(link.holder, name).copy() if hasattr(link.holder, name) else None
        setattr(link.holder, link.name, copy)
        if inverse is not None:
            setattr(link.holder, name, inverse)

    def _redirect_drivers(self, original: bpy.types.ID, copy: bpy.types.ID) -> None:
        """Each reads its value from the copy that holds it, whatever pointers led there."""
        for pair in zip(drivers(original), drivers(copy), strict=False):
            old, new = (list(readings(each.driver, self._cast.job.scene)) for each in pair)
            for (*_, (block, path)), (variable, target, _) in zip(old, new, strict=True):
                if path and (variable.type, target.data_path) != ("SINGLE_PROP", path):
                    variable.type, target.id_type = "SINGLE_PROP", block.id_type
                    target.data_path = path
                if variable.type != "CONTEXT_PROP":
                    target.id = self._copies.get(block, block)

    def _silence(self, copy: Any, rested: Indices | None) -> None:
        """Takes off its action and strips, and puts the bone channels that they key at rest."""
        if animation := getattr(copy, "animation_data", None):
            animation.use_tweak_mode = animation.use_nla = False
            animation.action = None
        if rested is None:
            return
        copy.data.pose_position = "POSE"
        for path, indices in rested.items():
            holder, _, name = path.rpartition(".")
            if name in REST and holder.startswith("pose."):
                with suppress(ValueError, IndexError):  # The action may name bones that are gone.
                    values = getattr(copy.path_resolve(holder), name)
                    for index in sorted(indices):
                        values[index] = REST[name][index]

    def _cue(self, plan: Plan) -> None:
        for copy in self._playing:
            self._silence(copy, None)
            copy.update_tag()  # Its evaluated values go back to those of the copy.
        cues = {self._copies[cue.owner]: cue for cue in plan.cues if cue.owner in self._copies}
        self._playing = list(cues)
        for copy, cue in cues.items():
            animation = copy.animation_data_create()
            if self._mode == "actions":
                assign(animation, cue.action, cue.slot)
            else:
                # Setting the action has Blender notice the tracks, which unmuting them does not.
                animation.use_nla, animation.action = True, None
                for track in animation.nla_tracks:
                    if track.is_solo:
                        track.is_solo = False
                    track.mute = track.name != plan.name
            copy.update_tag()

    def _add_bodies(self) -> None:
        """Gives the scene its own bodies, in the user's order, and all else that takes part."""
        original, world = self._cast.job.scene.rigidbody_world, self._scene.rigidbody_world
        for name in ("collection", "constraints"):
            if members := getattr(original, name):
                collection = self._keep(bpy.data.collections.new("Southpaw"))
                for copy in filter(None, map(self._copies.get, members.all_objects[:])):
                    collection.objects.link(copy)
                setattr(world, name, collection)
        for each in dict.fromkeys(getattr(part, "object", part) for part in self._graph.physics):
            self._scene.collection.objects.link(self._copies[each])

    def _run_simulation(self, plan: Plan) -> None:
        """Fills the scene's own cache, after which any frame can be visited."""
        cache = self._scene.rigidbody_world.point_cache
        self.go_to(cache.frame_start)
        self._scene.view_layers[0].update()  # Only an active dependency graph simulates.
        for frame in range(cache.frame_start, min(cache.frame_end, int(plan.end)) + 1):
            self._cast.job.progress(0.4, "Simulating rigid bodies")
            self.go_to(frame)

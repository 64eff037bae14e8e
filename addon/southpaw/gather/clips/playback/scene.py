"""A temporary scene in which Blender plays clips.

The user's frame, actions, poses and caches are never touched, and a frame costs only what moves.
"""

import math
from collections.abc import Iterable, Sequence

import bpy
import numpy as np

from ...borrow.animation import animated_blocks, animated_values
from ...borrow.caches import locked_caches, point_caches
from ...borrow.changes import Changes, without_handlers
from ...borrow.copies import Copies
from ...borrow.private import scene_like
from ...borrow.quiet import keep_quietly, set_editable
from ...buffers import read
from ..dependencies import DependencyGraph, Geometry, Part, RigidBodyWorld
from ..drivers import drivers, reads_own_state
from ..nodes import AnimatedNodes
from ..plans import ClipPlan, Mode
from .actions import ActionSwitcher
from .copying import Block, CopiedParts
from .rigid_bodies import add_rigid_bodies, remove_rigid_bodies, unlink_all

_SETTLING_PATHS = ("rotation_mode", "slider_min", "slider_max")
"""A change to these converts or clamps values that Blender may have evaluated already."""


class PlaybackScene:
    """Plays clips of one mode on `wanted` and all that it depends on, until `changes` ends."""

    def __init__(
        self,
        nodes: AnimatedNodes,
        graph: DependencyGraph,
        wanted: Sequence[Part],
        mode: Mode,
        changes: Changes,
    ) -> None:
        self._job, self._graph, self.mode = nodes.job, graph, mode
        self.parts = parts = CopiedParts(self._job, graph, wanted, on_timeline=mode == "scene")
        self._plan: ClipPlan | None = None
        self._offsets: tuple[float, ...] = (0,)
        without_handlers(changes)
        if parts.baked or parts.simulated:  # Even setting up a copy's joint outdates the user's.
            changes.enter_context(locked_caches())
        copies = Copies(self._job, changes)
        self._scene = self._new_scene(copies, changes)
        changes.callback(remove_rigid_bodies, self._scene)
        parts.make(copies, self._scene)
        driven = (curve.data_path for block in parts.copies for curve in drivers(block))
        self._drives_settling = any(path.endswith(_SETTLING_PATHS) for path in driven)
        self._reads_itself = any(map(reads_own_state, parts.copies))
        if self._job.scene in parts.parts:
            # Blender renews what reads `frame_float` only if the scene itself follows the time.
            self._scene.driver_add("audio_volume").driver.expression = "frame"
        if (camera := self._job.scene.camera) in parts.copies:
            self._scene.camera = parts[camera]
        self._switcher = None
        if mode != "scene":
            self._switcher = ActionSwitcher(parts, copies, nodes.reset_channels)

        self._layer = self._scene.view_layers[0]
        self._shown = copies.keep(bpy.data.collections.new("Southpaw"))
        self._instanced = copies.keep(bpy.data.collections.new("Southpaw"))
        self._scene.collection.children.link(self._shown)
        # Only in an instance does Blender go on moving what its keys disable in viewports, and
        # only in the scene itself does it evaluate more than that of what was once hidden.
        self._instancer = copies.keep(bpy.data.objects.new("Southpaw", None))
        self._instancer.instance_type = "COLLECTION"
        self._instancer.instance_collection = self._instanced
        # Blender evaluates whatever a custom property points at, such as a material.
        for number, part in enumerate(wanted):
            if isinstance(part, bpy.types.ID) and part.id_type not in {"OBJECT", "SCENE", "KEY"}:
                self._instancer[str(number)] = parts[part]
        if parts.simulated:
            # Simulating writes animated values back to what is not copied, such as materials.
            keep_quietly(changes, animated_values(animated_blocks()))
            self._simulate(copies)

    @property
    def depsgraph(self) -> bpy.types.Depsgraph:
        assert self._layer.depsgraph
        return self._layer.depsgraph

    def set_up(self, plan: ClipPlan, wanted: Iterable[Part]) -> None:
        """Has the scene evaluate these objects and geometries, and play this clip alone."""
        wanted = list(wanted)
        owners = [part.object for part in wanted if isinstance(part, Geometry)]
        objects = [*owners, *(part for part in wanted if isinstance(part, bpy.types.Object))]
        # Blender looks for an instancer's children and a metaball's family in the scene itself.
        inputs = (part for owner in owners for part in self._graph.inputs[Geometry(owner)])
        kin = [
            part.object
            for part in inputs
            if isinstance(part, Geometry) and part in self.parts.parts
        ]
        shown = [self.parts[owner] for owner in (*objects, *kin)]
        changed = _link_only(self._instanced, shown[: len(objects)])
        changed |= _link_only(self._shown, [self._instancer, *shown])
        if plan is not self._plan:
            self._plan, changed = plan, True
            self._offsets = self._evaluation_offsets(plan)
            if self._switcher:
                self._switcher.switch_to(plan)
        if changed:
            self.go_to(plan.start)

    def go_to(self, frame: float) -> None:
        for offset in self._offsets:
            self._scene.frame_set(math.floor(frame + offset), subframe=(frame + offset) % 1)

    def evaluated(self, original: Block) -> Block:
        """Returns what stands for a data-block. It is valid until the next `set_up`."""
        return self.parts[original].evaluated_get(self.depsgraph)

    def _evaluation_offsets(self, plan: ClipPlan) -> tuple[float, ...]:
        """Returns the offsets at which to evaluate a frame, so that nothing of the last remains."""
        uses = (use for use in plan.uses if use.owner in self.parts.copies)
        keyed = (path for use in uses for path in use.curves.paths)
        if self._drives_settling or any(path.endswith(_SETTLING_PATHS) for path in keyed):
            return 0, 2**-8, 0, 0  # Blender clamps a value anew only when that changes.
        return (0, 0) if self._reads_itself else (0,)

    def _new_scene(self, copies: Copies, changes: Changes) -> bpy.types.Scene:
        """A copy of the user's scene takes longer, so it is made only if something reads that.

        It has the bake of the rigid bodies. Without a bake they need a world of their own.
        """
        original, simulations = self._job.scene, self._graph.simulations
        is_read, world = original in self.parts.parts, original.rigidbody_world
        if is_read and (not world or simulations.has_baked_bodies):
            tags = read(bpy.data.objects, "tag", np.bool_)  # Copying a scene sets them.
            scene = _emptied(copies.block(original))
            set_editable(bpy.data.objects, "tag", tags)
        else:
            scene = scene_like(changes, original)
            if not is_read:
                scene.animation_data_clear()
            for curve in drivers(original) if is_read else ():
                scene.animation_data_create().drivers.from_existing(src_driver=curve)
        scene.camera = scene.world = None
        for name in ("frame_map_old", "frame_map_new"):
            mapping = getattr(original.render, name) if self.mode == "scene" else 100
            setattr(scene.render, name, mapping)
        return scene

    def _simulate(self, copies: Copies) -> None:
        """Fills the copies' own caches from their first frame, after which any can be visited."""
        scene, parts = self._scene, self.parts
        owners = [parts[part] for part in parts.simulated if isinstance(part, bpy.types.Object)]
        caches = [cache for owner in owners for cache in point_caches(owner)]
        for owner in owners:
            scene.collection.objects.link(owner)
        # A simulation keeps only the data that is asked for, such as a vertex parent's index.
        on_bakes = set(self._graph.downstream(parts.baked))
        followers = (part for part in parts.parts if isinstance(part, bpy.types.Object))
        _link_only(self._instanced, [parts[owner] for owner in followers if owner not in on_bakes])
        _link_only(self._shown, [self._instancer])
        if (world := self._job.scene.rigidbody_world) and RigidBodyWorld() in parts.simulated:
            add_rigid_bodies(scene, world, parts, copies)
            caches.append(scene.rigidbody_world.point_cache)
        start = min([scene.frame_start, *(cache.frame_start for cache in caches)])
        self.go_to(start)
        self._layer.update()  # This makes its dependency graph active, as simulating needs.
        for frame in range(start, scene.frame_end + 1):
            self._job.progress(0.4, "Simulating")
            self.go_to(frame)
        if parts.baked:  # An active graph would write its results into the user's objects.
            self._layer.layer_collection.children[self._shown.name].exclude = True
            self._layer = scene.view_layers.new("Baked")


def _link_only(collection: bpy.types.Collection, objects: Sequence[bpy.types.Object]) -> bool:
    """Has the collection hold just these objects, and tells whether that changed it."""
    present, wanted = set(collection.objects), dict.fromkeys(objects)
    for owner in present.difference(wanted):
        collection.objects.unlink(owner)
    for owner in wanted:
        if owner not in present:
            collection.objects.link(owner)
    return present != wanted.keys()


def _emptied(scene: bpy.types.Scene) -> bpy.types.Scene:
    """Takes from a scene's copy all that would have Blender evaluate the user's data."""
    scene.background_set = None
    for marker in scene.timeline_markers:
        marker.camera = None
    unlink_all(scene)
    scene.render.use_simplify = False  # This tags all that is still in the scene.
    for layer in scene.view_layers[1:]:
        scene.view_layers.remove(layer)
    if world := scene.rigidbody_world:
        world.collection = world.constraints = world.effector_weights.collection = None
    return scene

"""Copies the parts of a scene that a clip moves, and points the copies at each other."""

from collections.abc import Sequence
from typing import TypeVar, cast

import bpy

from ....report import Code
from ...borrow.copies import Copies
from ...job import Job
from ...links import block_links, geometry_links, inner_blocks, playable_modifiers
from ..dependencies import DependencyGraph, Geometry, Part, RigidBodyWorld, closure
from ..drivers import driver_inputs, drivers

Block = TypeVar("Block", bound=bpy.types.ID)

_ALWAYS_COPIED = bpy.types.Object | bpy.types.Armature | bpy.types.Key
"""A clip may give these an action or a pose, even if they have no animation data."""


class CopiedParts:
    """Stand-ins for `wanted` and all that it depends on.

    An object's copy has geometry only if something reads it. Data that never changes is shared. So
    is an object with a baked simulation, since a copy would not have the bake.
    """

    def __init__(
        self, job: Job, graph: DependencyGraph, wanted: Sequence[Part], on_timeline: bool
    ) -> None:
        self._job, self._graph, self._on_timeline = job, graph, on_timeline
        self.copies: dict[bpy.types.ID, bpy.types.ID] = {}
        self.baked: set[bpy.types.Object] = set()
        """The objects that are played as they are."""
        self.simulated: list[Part] = []
        """The simulations that have to be run, with all that takes part in them."""
        if on_timeline:
            self._sort_simulations(graph.upstream(wanted))
        self.parts = dict.fromkeys(closure(wanted, self._inputs))

    def __getitem__(self, original: Block) -> Block:
        return cast(Block, self.copies.get(original, original))

    def make(self, copies: Copies, scene: bpy.types.Scene) -> None:
        """Makes the copies. `scene` stands for the user's."""
        blocks = [part for part in self.parts if isinstance(part, bpy.types.ID)]
        blocks = sorted((block for block in blocks if block not in self.baked), key=_name)
        animated = (
            block
            for block in blocks
            if isinstance(block, _ALWAYS_COPIED) or getattr(block, "animation_data", None)
        )
        changing = set(self._graph.downstream([*animated, self._job.scene]))
        self.copies[self._job.scene] = scene
        for block in blocks:
            if block in changing and not isinstance(block, bpy.types.Object):
                self._copy_data(copies, block)
        no_geometry = copies.keep(bpy.data.meshes.new("Southpaw"))
        for block in blocks:
            if isinstance(block, bpy.types.Object):
                self.copies[block] = self._copy_object(copies, block, no_geometry)
        for original, copy in self.copies.items():
            self._redirect(original, copy)

    def _sort_simulations(self, parts: Sequence[Part]) -> None:
        simulations = self._graph.simulations
        owners = [part.object for part in parts if isinstance(part, Geometry)]
        playing = list(filter(simulations.plays, owners))
        unbaked: list[Part] = [
            Geometry(owner) for owner in playing if not simulations.is_baked(owner)
        ]
        unbaked += [part for part in parts if isinstance(part, RigidBodyWorld)]
        self.simulated = self._graph.upstream(unbaked)
        # Running a simulation writes to all that it evaluates, which must therefore be copies.
        self.baked = {owner for owner in playing if owner not in self.simulated}
        for owner in filter(simulations.is_baked, playing):
            if owner not in self.baked:
                text = (
                    "rigid bodies or an unbaked simulation depend on it, so its bake is simulated "
                    "anew and may differ. Bake the others, and keep it apart from rigid bodies."
                )
                self._job.warnings.add(Code.UNSUPPORTED_ANIMATION, owner.name, text)

    def _inputs(self, part: Part) -> list[Part]:
        if isinstance(part, Geometry):
            if part.object in self.baked or self._is_frozen(part.object):
                return [part.object]
        elif isinstance(part, RigidBodyWorld) and not self._on_timeline:
            return []
        return self._graph.inputs[part]

    def _is_frozen(self, owner: bpy.types.Object) -> bool:
        return self._graph.simulations.is_frozen(owner, self._on_timeline)

    def _copy_data(self, copies: Copies, block: bpy.types.ID) -> None:
        owner = block.user if isinstance(block, bpy.types.Key) else block
        if owner.is_embedded_data or owner in self.copies:
            return
        if isinstance(owner, bpy.types.Collection):
            self.copies[owner] = collection = copies.keep(bpy.data.collections.new(owner.name))
            collection.instance_offset = owner.instance_offset
            return
        copy = self.copies[owner] = copies.block(owner)
        self.copies |= zip(inner_blocks(owner), inner_blocks(copy), strict=True)
        if isinstance(copy, bpy.types.Mesh) and owner not in self.parts:
            copy.animation_data_clear()  # Else the next line leaks a user of its action.
            copy.clear_geometry()

    def _copy_object(
        self, copies: Copies, owner: bpy.types.Object, no_geometry: bpy.types.Mesh
    ) -> bpy.types.Object:
        shaped, simulations = Geometry(owner) in self.parts, self._graph.simulations
        frozen = shaped and self._is_frozen(owner)
        modifiers = playable_modifiers(owner) if shaped and not frozen else []
        if not (self._on_timeline and simulations.plays(owner)):
            modifiers = [
                modifier for modifier in modifiers if modifier not in simulations.modifiers(owner)
            ]
        copy = copies.object(owner, modifiers)
        if frozen and owner.type == "MESH":
            copy.data = copies.mesh_of(owner.evaluated_get(self._job.evaluate()))
        elif owner.data in self.copies:
            copy.data = self[owner.data]
        elif owner.type == "MESH" and not shaped:
            copy.data = no_geometry
        if not shaped:
            copy.instance_type = "NONE"
        copy.hide_viewport, copy.use_simulation_cache = False, True
        for bone in copy.pose.bones if copy.pose else ():
            if bone.custom_shape:
                bone.custom_shape = None
        return copy

    def _redirect(self, original: bpy.types.ID, copy: bpy.types.ID) -> None:
        links = list(block_links(copy))
        if isinstance(copy, bpy.types.Object):
            links += geometry_links(copy)
        for link in links:
            if link.target in self.copies:
                link.redirect(self[link.target])
        if isinstance(original, bpy.types.Collection):
            for member in original.objects:
                self[original].objects.link(self[member])
            for child in original.children:
                self[original].children.link(self[child])
        for curve, copied_curve in zip(drivers(original), drivers(copy), strict=False):
            self._redirect_driver(curve, copied_curve)

    def _redirect_driver(self, curve: bpy.types.FCurve, copied_curve: bpy.types.FCurve) -> None:
        """Has it read each value from the copy that holds it, whatever pointers led there."""
        inputs, copied_inputs = (
            list(driver_inputs(own, self._job.scene)) for own in (curve, copied_curve)
        )
        for (*_, block, path), (variable, target, *_) in zip(inputs, copied_inputs, strict=True):
            if path and (variable.type, target.data_path) != ("SINGLE_PROP", path):
                variable.type, target.id_type = "SINGLE_PROP", block.id_type
                target.data_path = path
            if variable.type != "CONTEXT_PROP":
                target.id = self[block]


def _name(block: bpy.types.ID) -> str:
    """Copies are made in order of name, by which Blender sorts collections and picks a metaball."""
    return block.name

"""Tells which modifiers and bodies simulate, and whether their results are baked."""

from functools import cached_property

import bpy

from ..borrow.caches import modifier_caches
from ..job import Job
from ..links import active_modifiers
from ..meshes.skins import deforming_rig
from .zone_bakes import has_baked_zones


class Simulations:
    """A baked simulation plays on the timeline. Others can take minutes, so must be asked for."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._runs_unbaked = job.options.clips == "scene"
        world = job.scene.rigidbody_world
        self.has_baked_bodies = bool(world and world.point_cache.is_baked)
        self._baked: dict[bpy.types.Object, bool] = {}
        self._node_types: dict[bpy.types.NodeTree, set[str]] = {}

    def node_types(self, tree: bpy.types.NodeTree) -> set[str]:
        """Returns the types of the nodes in a tree and in the groups within it."""
        if tree not in self._node_types:
            types = self._node_types[tree] = set()
            for node in tree.nodes:
                types.add(node.bl_idname)
                if isinstance(node, bpy.types.GeometryNodeGroup) and node.node_tree:
                    types |= self.node_types(node.node_tree)
        return self._node_types[tree]

    def modifiers(self, owner: bpy.types.Object) -> list[bpy.types.Modifier]:
        """Returns the object's modifiers whose result depends on the frames before."""
        return list(filter(self._simulates, active_modifiers(owner)))

    def is_baked(self, owner: bpy.types.Object) -> bool:
        """Tells whether the object simulates, and has a bake for all of that."""
        if owner not in self._baked:  # Later on, a locked cache would pass for a baked one.
            modifiers = self.modifiers(owner)
            self._baked[owner] = bool(modifiers) and all(map(self._is_baked, modifiers))
        return self._baked[owner]

    def plays(self, owner: bpy.types.Object) -> bool:
        """Tells whether the object has simulations that the timeline's clip plays."""
        kinds = {modifier.type for modifier in self.modifiers(owner)}
        if not kinds or "FLUID" in kinds:  # A liquid has other faces on each frame.
            return False
        return self.is_baked(owner) or self._runs_unbaked

    def is_left_out(self, owner: bpy.types.Object) -> bool:
        """Tells whether the object has simulations that no clip plays."""
        return bool(self.modifiers(owner)) and not self.plays(owner)

    def is_frozen(self, owner: bpy.types.Object, on_timeline: bool) -> bool:
        """Tells whether a clip leaves the mesh as it stands, since its simulation does not play.

        A character stays a skin instead, without the simulation.
        """
        deforms = any(modifier.type != "PARTICLE_SYSTEM" for modifier in self.modifiers(owner))
        return deforms and not deforming_rig(owner) and not (on_timeline and self.plays(owner))

    @cached_property
    def bodies(self) -> list[bpy.types.Object]:
        """The rigid bodies, if the timeline's clip plays them."""
        world = self._job.scene.rigidbody_world
        if not (world and world.enabled and world.collection):
            return []
        plays = self._runs_unbaked or self.has_baked_bodies
        return world.collection.all_objects[:] if plays else []

    @cached_property
    def fields(self) -> list[bpy.types.Object]:
        """The force fields."""
        objects = self._job.scene.objects
        return [owner for owner in objects if owner.field and owner.field.type != "NONE"]

    @cached_property
    def colliders(self) -> list[bpy.types.Object]:
        """The objects that cloth and particles collide with, and the brushes of Dynamic Paint."""
        return [
            owner
            for owner in self._job.scene.objects
            if any(modifier.type in {"COLLISION", "DYNAMIC_PAINT"} for modifier in owner.modifiers)
        ]

    def _is_baked(self, modifier: bpy.types.Modifier) -> bool:
        if isinstance(modifier, bpy.types.NodesModifier):
            return has_baked_zones(self._job, modifier)
        if isinstance(modifier, bpy.types.FluidModifier):
            return modifier.domain_settings.has_cache_baked_any
        return all(cache.is_baked or cache.use_external for cache in modifier_caches(modifier))

    def _simulates(self, modifier: bpy.types.Modifier) -> bool:
        if isinstance(modifier, bpy.types.NodesModifier):
            tree = modifier.node_group
            return tree is not None and "GeometryNodeSimulationOutput" in self.node_types(tree)
        if isinstance(modifier, bpy.types.FluidModifier):
            # A gas is a volume, which is not exported, and leaves its domain a box.
            return getattr(modifier.domain_settings, "domain_type", "") == "LIQUID"
        if isinstance(modifier, bpy.types.ParticleSystemModifier):
            system, settings = modifier.particle_system, modifier.particle_system.settings
            changing = settings.physics_type != "NO" or settings.frame_end > settings.frame_start
            return changing if settings.type == "EMITTER" else system.use_hair_dynamics
        return bool(modifier_caches(modifier))

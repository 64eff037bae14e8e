"""Temporary copies of the user's data-blocks, which share no cache or simulation with them."""

from collections.abc import Container
from tempfile import TemporaryDirectory
from typing import TypeVar

import bpy

from ..job import Job
from .caches import modifier_caches
from .changes import Changes

Block = TypeVar("Block", bound=bpy.types.ID)


class Copies:
    """Makes data-blocks that last as long as `changes`."""

    def __init__(self, job: Job, changes: Changes) -> None:
        self._job, self._changes = job, changes
        self._made: list[bpy.types.ID] = []
        changes.callback(self._remove)

    def keep(self, block: Block) -> Block:
        """Takes over a data-block that the caller has made."""
        self._made.append(block)
        return block

    def block(self, original: Block) -> Block:
        """Copies a data-block that is not an object."""
        copy = self.keep(original.copy())
        if copy.override_library:  # Blender would keep it in step with the linked data.
            copy.make_local(clear_liboverride=True)
        return copy

    def object(
        self, owner: bpy.types.Object, modifiers: Container[bpy.types.Modifier] | None = None
    ) -> bpy.types.Object:
        """Copies an object with all or some of its modifiers. Remove no others from the copy.

        The copy is in no collection, and its simulations have their own empty caches. It is never
        a fluid domain, whose cache can only be a folder.
        """
        # A plain copy of a rigid body would join the user's simulation and clear its cache.
        simulated = owner.rigid_body or owner.rigid_body_constraint
        copy = self.block(owner.evaluated_get(self._job.evaluate()) if simulated else owner)
        for collection in copy.users_collection if simulated else ():
            collection.objects.unlink(copy)  # The graph lacks an object that is not exported.
        for original, copied in zip(owner.modifiers[:], copy.modifiers[:], strict=True):
            for cache in modifier_caches(copied):
                self._detach(cache, needs_folder=original.type == "DYNAMIC_PAINT")
            is_domain = getattr(original, "fluid_type", "") == "DOMAIN"
            if is_domain or (modifiers is not None and original not in modifiers):
                copy.modifiers.remove(copied)
        if simulated and owner.data:  # Removing a modifier brings back the evaluated data.
            copy.data = owner.data
        return copy

    def mesh_of(self, owner: bpy.types.Object) -> bpy.types.Mesh:
        """Copies an original object's mesh, or an evaluated one's result, without shape keys."""
        return self.keep(bpy.data.meshes.new_from_object(owner))

    def _detach(self, cache: bpy.types.PointCache, needs_folder: bool) -> None:
        """Parts a cache from the original's files, which an assignment would move or delete."""
        for name, value in (("use_disk_cache", False), ("use_external", needs_folder)):
            cache.point_caches.foreach_set(name, [value] * len(cache.point_caches))
        if needs_folder:
            cache.filepath = self._changes.enter_context(TemporaryDirectory(prefix="southpaw-"))

    def _remove(self) -> None:
        if self._made:
            bpy.data.batch_remove(self._made)

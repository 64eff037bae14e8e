"""Temporary copies of deformed meshes, without their armature and their shape keys.

A mesh with other modifiers is evaluated on such a stand-in, so that the user's object, and whatever
depends on it, is never touched.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ...arrays import Floats
from ..borrow.changes import Changes, detached_copy
from ..clips.dependencies import lattice_parent
from ..job import Job
from .approximations import SIMULATIONS
from .arrays import move_vertices
from .morphs import key_positions, morph_keys

_LEFT_OUT = {"ARMATURE", "PARTICLE_SYSTEM", "COLLISION", *SIMULATIONS}


def needs_stand_in(owner: bpy.types.Object) -> bool:
    """Absolute shape keys, which are not morphs, and a lattice parent apply like modifiers."""
    absolute = owner.data.shape_keys and not owner.data.shape_keys.use_relative
    return bool(absolute or lattice_parent(owner) or kept_modifiers(owner))


def kept_modifiers(owner: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Those that apply to a stand-in."""
    return [each for each in owner.modifiers if each.show_viewport and each.type not in _LEFT_OUT]


def shape_stand_in(stand_in: bpy.types.Object, positions: Floats) -> None:
    """Through a key, which modifiers such as Corrective Smooth tell from the mesh at rest."""
    keys = stand_in.data.shape_keys
    keys.key_blocks[1].points.foreach_set("co", positions.ravel())
    keys.update_tag()


class Copies:
    """Makes data-blocks that last as long as `changes`."""

    def __init__(self, job: Job, changes: Changes) -> None:
        self._job = job
        self._made: list[bpy.types.ID] = []
        changes.callback(self._remove)

    def stand_in(self, owner: bpy.types.Object) -> bpy.types.Object:
        """It is in no collection yet."""
        modifiers = [each for each in owner.modifiers if each.type not in _LEFT_OUT]
        stand_in = detached_copy(self._job, owner, modifiers)
        self._made.append(stand_in)
        if morph_keys(owner):
            stand_in.data = _at_basis(self.mesh_of(owner), owner)
            stand_in.shape_key_add(from_mix=False)
            stand_in.shape_key_add(from_mix=False).value = 1
            stand_in.show_only_shape_key = False
        stand_in.animation_data_clear()
        if stand_in.parent_type == "ARMATURE":
            stand_in.parent_type = "OBJECT"
        return stand_in

    def mesh_of(self, owner: bpy.types.Object) -> bpy.types.Mesh:
        """Unlike a copy of the object's mesh, this has no shape keys."""
        self._made.append(bpy.data.meshes.new_from_object(owner))
        return self._made[-1]

    @contextmanager
    def at_basis(self, owner: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
        """A mesh whose vertices can move. `to_mesh` is quicker, but keeps linked data read-only."""
        locked = owner.data.shape_keys and (owner.data.library or owner.data.override_library)
        try:
            yield _at_basis(self.mesh_of(owner) if locked else owner.to_mesh(), owner)
        finally:
            owner.to_mesh_clear()

    def _remove(self) -> None:
        if self._made:
            bpy.data.batch_remove(self._made)


def _at_basis(mesh: bpy.types.Mesh, owner: bpy.types.Object) -> bpy.types.Mesh:
    keys = owner.data.shape_keys
    return move_vertices(mesh, key_positions(keys.reference_key)) if keys else mesh

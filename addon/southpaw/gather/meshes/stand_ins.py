"""Temporary copies of deformed meshes, without their armature and their shape keys.

A mesh with other modifiers is evaluated on such a stand-in, so that the user's object, and whatever
depends on it, is never touched.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy

from ...arrays import Floats
from ..borrow.copies import Copies
from ..links import active_modifiers
from .arrays import mesh_data, move_vertices
from .modifiers import SIMULATIONS
from .morphs import key_positions, morph_keys

_LEFT_OUT = {"ARMATURE", "PARTICLE_SYSTEM", "COLLISION", *SIMULATIONS}


def needs_stand_in(owner: bpy.types.Object) -> bool:
    """Absolute shape keys, which are not morphs, and a lattice parent apply like modifiers."""
    absolute = owner.data.shape_keys and not owner.data.shape_keys.use_relative
    return bool(absolute or owner.parent_type == "LATTICE" or kept_modifiers(owner))


def kept_modifiers(owner: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Returns the modifiers that can apply to a stand-in."""
    return [modifier for modifier in active_modifiers(owner) if modifier.type not in _LEFT_OUT]


def make_stand_in(
    copies: Copies,
    owner: bpy.types.Object,
    without: Collection[bpy.types.Modifier] = (),
    posed: bool = False,
) -> bpy.types.Object:
    """Returns a stand-in that is in no collection yet, and lacks these modifiers too."""
    modifiers = [modifier for modifier in kept_modifiers(owner) if modifier not in without]
    if posed:
        modifiers += [modifier for modifier in owner.modifiers if modifier.type == "ARMATURE"]
    stand_in = copies.object(owner, modifiers)
    if morph_keys(owner):
        stand_in.data = _at_basis(copies.mesh_of(owner), owner)
        stand_in.shape_key_add(from_mix=False)
        stand_in.shape_key_add(from_mix=False).value = 1
        stand_in.show_only_shape_key = False
    else:  # Blender would take its edits for edits of a shared mesh, and restart simulations.
        stand_in.data = copies.block(mesh_data(owner))
    stand_in.animation_data_clear()
    stand_in.hide_viewport = False
    if owner.rigid_body:  # A modifier may read its place, and no simulation moves a stand-in.
        follow = stand_in.constraints.new("COPY_TRANSFORMS")
        assert isinstance(follow, bpy.types.CopyTransformsConstraint)
        follow.target = owner
    if stand_in.parent_type == "ARMATURE" and not posed:
        stand_in.parent_type = "OBJECT"
    return stand_in


def shape_stand_in(stand_in: bpy.types.Object, positions: Floats) -> None:
    """Shapes it through a key, which Corrective Smooth can tell from the rest shape."""
    keys = stand_in.data.shape_keys
    keys.key_blocks[1].points.foreach_set("co", positions.ravel())
    keys.update_tag()


@contextmanager
def basis_mesh(copies: Copies, owner: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
    """Yields a copy of the unmodified mesh, whose vertices can move.

    `to_mesh` is quicker, but it keeps linked data read-only and leaks a user under an override.
    """
    data = mesh_data(owner)
    is_locked = data.override_library or (data.library and data.shape_keys)
    try:
        yield _at_basis(copies.mesh_of(owner) if is_locked else owner.to_mesh(), owner)
    finally:
        owner.to_mesh_clear()


def _at_basis(mesh: bpy.types.Mesh, owner: bpy.types.Object) -> bpy.types.Mesh:
    keys = owner.data.shape_keys
    return move_vertices(mesh, key_positions(keys.reference_key)) if keys else mesh

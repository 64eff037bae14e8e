"""Meshes with a skin or shape keys, read before either applies.

One with other modifiers is evaluated on a stand-in: a copy without the armature and the keys. The
user's object, and whatever depends on it, is never touched.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np

from ..arrays import Floats, zeroed
from ..cook.corners import CornerMesh
from .approximations import SIMULATIONS, moves_vertices, warn_of_simulations, warn_of_skin
from .changes import Changes, detached_copy
from .job import Job
from .library import MeshLibrary, Use
from .meshes import move_vertices, read_mesh
from .morphs import MorphReader, key_positions, morph_keys, morph_weights
from .skins import Binding, deforming_rig
from .weights import Skin, read_skin, skin_settings

_LEFT_OUT = {"ARMATURE", "PARTICLE_SYSTEM", "COLLISION", *SIMULATIONS}


@dataclass(frozen=True, slots=True)
class Deformed:
    use: Use
    binding: Binding | None
    weights: tuple[float, ...]
    bounds: Floats
    """(2, 3) in file space, as posed."""


@dataclass(frozen=True, slots=True)
class _Unposed:
    use: Use
    skin: Skin | None


def read_deformed(
    job: Job, objects: Iterable[bpy.types.Object], library: MeshLibrary
) -> dict[bpy.types.Object, Deformed]:
    """For those of `objects` that a skin or a shape key can move."""
    owners = [each for each in objects if deforming_rig(each) or morph_keys(each)]
    if not owners:
        return {}
    found = {}
    with Changes() as changes:
        temporary: list[bpy.types.ID] = []
        changes.callback(lambda: temporary and bpy.data.batch_remove(temporary))
        stand_ins = {e: _stand_in(job, e, temporary) for e in owners if _needs_evaluating(e)}
        changes.link(job, stand_ins.values())
        job.evaluate()
        known: dict[object, _Unposed | None] = {}
        for number, owner in enumerate(owners):
            job.progress(0.1 * number / len(owners), f"Reading {owner.name}")
            stand_in = stand_ins.get(owner)
            if (kind := stand_in or _kind(owner)) not in known:
                try:
                    known[kind] = _read(job, owner, stand_in, temporary, library)
                finally:
                    owner.to_mesh_clear()
            if unposed := known[kind]:
                found[owner] = _posed(job, owner, unposed)
    return found


def _kind(owner: bpy.types.Object) -> tuple[object, ...]:
    """Equal for copies of one character, whose mesh is then read once."""
    rig, materials = deforming_rig(owner), [slot.material for slot in owner.material_slots]
    return owner.data, rig and skin_settings(owner, rig), *materials


def _needs_evaluating(owner: bpy.types.Object) -> bool:
    """Absolute shape keys are not morphs, so they apply like a modifier."""
    absolute = owner.data.shape_keys and not owner.data.shape_keys.use_relative
    return bool(absolute or _kept_modifiers(owner))


def _kept_modifiers(owner: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [each for each in owner.modifiers if each.show_viewport and each.type not in _LEFT_OUT]


def _stand_in(job: Job, owner: bpy.types.Object, temporary: list[bpy.types.ID]) -> bpy.types.Object:
    stand_in = detached_copy(job, owner)
    temporary.append(stand_in)
    if morph_keys(owner):
        stand_in.data = _at_basis(_local_mesh(owner, temporary), owner)
        # Modifiers such as Corrective Smooth tell a shape key from the mesh's own positions.
        stand_in.shape_key_add(from_mix=False)
        stand_in.shape_key_add(from_mix=False).value = 1
        stand_in.show_only_shape_key = False
    stand_in.animation_data_clear()
    if stand_in.parent_type == "ARMATURE":
        stand_in.parent_type = "OBJECT"
    for modifier in stand_in.modifiers[:]:
        if modifier.type in _LEFT_OUT:
            stand_in.modifiers.remove(modifier)
    return stand_in


def _local_mesh(owner: bpy.types.Object, temporary: list[bpy.types.ID]) -> bpy.types.Mesh:
    """Unlike a copy, this has no shape keys."""
    temporary.append(bpy.data.meshes.new_from_object(owner))
    return temporary[-1]


def _plain_mesh(owner: bpy.types.Object, temporary: list[bpy.types.ID]) -> bpy.types.Mesh:
    """One whose vertices can move. `to_mesh` is quicker, but keeps linked data read-only."""
    linked = owner.data.library or owner.data.override_library
    mesh = _local_mesh(owner, temporary) if linked and morph_keys(owner) else owner.to_mesh()
    return _at_basis(mesh, owner)


def _at_basis(mesh: bpy.types.Mesh, owner: bpy.types.Object) -> bpy.types.Mesh:
    keys = owner.data.shape_keys
    return move_vertices(mesh, key_positions(keys.reference_key)) if keys else mesh


def _read(
    job: Job,
    owner: bpy.types.Object,
    stand_in: bpy.types.Object | None,
    temporary: list[bpy.types.ID],
    library: MeshLibrary,
) -> _Unposed | None:
    unposed = stand_in.evaluated_get(job.view_layer.depsgraph) if stand_in else owner
    source = unposed.data if stand_in else _plain_mesh(owner, temporary)
    if (mesh := read_mesh(source, owner.data.name, owner.name)) is None:
        return None
    materials, skin = source.materials[:], None
    if rig := deforming_rig(owner):
        skin = read_skin(job, owner, rig, source, unposed.vertex_groups, mesh.layers[0].data)
    if not skin and not morph_keys(owner):
        return None
    library.complete(owner.evaluated_get(job.view_layer.depsgraph), mesh, source)
    if skin:
        mesh.layers.extend(skin.layers)
    if morph_keys(owner):
        reader = MorphReader(job, owner, mesh, partial(move_vertices, source))
        mesh = _through_modifiers(reader, stand_in) if stand_in else reader.read()
    posed = owner.evaluated_get(job.view_layer.depsgraph)
    return _Unposed(library.use_read(posed, materials, mesh), skin)


def _posed(job: Job, owner: bpy.types.Object, unposed: _Unposed) -> Deformed:
    if skin := unposed.skin:
        warn_of_skin(job, owner, skin)
    else:
        warn_of_simulations(job, owner)
    box = owner.evaluated_get(job.view_layer.depsgraph).bound_box
    ends = job.basis.points(zeroed(np.array([box[0][:], box[6][:]])))  # Opposite corners.
    ends.sort(axis=0)
    return Deformed(unposed.use, skin.binding if skin else None, morph_weights(owner), ends)


def _through_modifiers(reader: MorphReader, stand_in: bpy.types.Object) -> CornerMesh:
    def reshape(positions: Floats) -> bpy.types.Mesh:
        keys = stand_in.data.shape_keys
        keys.key_blocks[1].points.foreach_set("co", positions.ravel())
        keys.update_tag()
        return stand_in.evaluated_get(reader.job.evaluate()).data

    kept = _kept_modifiers(stand_in)
    shaping = [each for each in kept if moves_vertices(each) or each.type == "TRIANGULATE"]
    with Changes() as changes:
        refit = None
        if shaping and shaping[-1].type == "TRIANGULATE":
            frozen = bpy.data.meshes.new_from_object(stand_in.evaluated_get(reader.job.evaluate()))
            changes.callback(bpy.data.meshes.remove, frozen)
            refit = partial(move_vertices, frozen)
        return replace(reader, reshape=reshape, modified=True, refit=refit).read()

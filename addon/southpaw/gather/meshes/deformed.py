"""Meshes with a skin or shape keys, read before either applies."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

import bpy
import numpy as np

from ...arrays import Floats, zeroed
from ..borrow.changes import Changes
from ..job import Job
from .approximations import moves_vertices, warn_of_simulations, warn_of_skin
from .arrays import move_vertices, read_mesh
from .library import MeshLibrary, Use
from .morphs import MorphReader, Steps, morph_keys, morph_weights
from .skins import Binding, deforming_rig
from .stand_ins import Copies, kept_modifiers, needs_stand_in, shape_stand_in
from .weights import Skin, read_skin, skin_settings

_DONE = object()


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
    with Changes() as changes:
        reader = _Reader(job, library, Copies(job, changes))
        stand_ins = {each: reader.copies.stand_in(each) for each in owners if needs_stand_in(each)}
        changes.link(job, stand_ins.values())
        kinds = {each: stand_ins.get(each) or _kind(each) for each in owners}
        firsts = {kind: owner for owner, kind in reversed(kinds.items())}
        work = [reader.read(e, stand_ins.get(e)) for e in owners if firsts[kinds[e]] == e]
        _in_step(job, work)
        unposed = {each: reader.found.get(firsts[kinds[each]]) for each in owners}
        return {owner: _posed(job, owner, each) for owner, each in unposed.items() if each}


def _in_step(job: Job, work: list[Steps[None]]) -> None:
    """An evaluation costs as much as the scene is large, so each serves all that wait for one."""
    count = len(work)
    while work:
        job.evaluate()
        waiting: list[Steps[None]] = []
        for number, steps in enumerate(work, count - len(work)):
            job.progress(0.1 * (number - len(waiting)) / count, "Reading skins and shape keys")
            if next(steps, _DONE) is not _DONE:
                waiting.append(steps)
        work = waiting


def _kind(owner: bpy.types.Object) -> tuple[object, ...]:
    """Equal for copies of one character, whose mesh is then read once."""
    rig, materials = deforming_rig(owner), [slot.material for slot in owner.material_slots]
    return owner.data, rig and skin_settings(owner, rig), *materials


@dataclass(frozen=True)
class _Reader:
    job: Job
    library: MeshLibrary
    copies: Copies
    found: dict[bpy.types.Object, _Unposed] = field(default_factory=dict)

    def read(self, owner: bpy.types.Object, stand_in: bpy.types.Object | None) -> Steps[None]:
        """Adds to `found`, if anything moves the mesh."""
        if stand_in:
            yield from self._read(owner, stand_in, self._evaluated(stand_in).data)
        else:
            with self.copies.at_basis(owner) as source:
                yield from self._read(owner, None, source)

    def _read(
        self, owner: bpy.types.Object, stand_in: bpy.types.Object | None, source: bpy.types.Mesh
    ) -> Steps[None]:
        if (mesh := read_mesh(source, owner.data.name, owner.name)) is None:
            return
        skin = None
        if rig := deforming_rig(owner):
            groups = (self._evaluated(stand_in) if stand_in else owner).vertex_groups
            skin = read_skin(self.job, owner, rig, source, groups, mesh.positions)
        if not skin and not morph_keys(owner):
            return
        if skin:
            mesh = replace(mesh, layers=(*mesh.layers, *skin.layers))
        if morph_keys(owner):
            if stand_in:
                source = self.copies.mesh_of(self._evaluated(stand_in))
            morphs = MorphReader(self.job, owner, mesh, partial(_moved, source))
            mesh = yield from (self._modified(morphs, stand_in) if stand_in else morphs).read()
        if use := self.library.add(self._evaluated(owner), source, mesh):
            self.found[owner] = _Unposed(use, skin)

    def _modified(self, morphs: MorphReader, stand_in: bpy.types.Object) -> MorphReader:
        def reshape(positions: Floats) -> Steps[bpy.types.Mesh]:
            shape_stand_in(stand_in, positions)
            yield
            return self._evaluated(stand_in).data

        shaping = [
            e for e in kept_modifiers(stand_in) if moves_vertices(e) or e.type == "TRIANGULATE"
        ]
        refit = None
        if shaping and shaping[-1].type == "TRIANGULATE":
            refit = partial(move_vertices, self.copies.mesh_of(self._evaluated(stand_in)))
        return replace(morphs, reshape=reshape, modified=True, refit=refit)

    def _evaluated(self, owner: bpy.types.Object) -> bpy.types.Object:
        return owner.evaluated_get(self.job.view_layer.depsgraph)


def _moved(mesh: bpy.types.Mesh, positions: Floats) -> Steps[bpy.types.Mesh]:
    """Without modifiers there is nothing to wait for."""
    yield from ()
    return move_vertices(mesh, positions)


def _posed(job: Job, owner: bpy.types.Object, unposed: _Unposed) -> Deformed:
    if skin := unposed.skin:
        warn_of_skin(job, owner, skin)
    else:
        warn_of_simulations(job, owner)
    box = owner.evaluated_get(job.view_layer.depsgraph).bound_box
    ends = job.basis.points(zeroed(np.array([box[0][:], box[6][:]])))  # Opposite corners.
    ends.sort(axis=0)
    return Deformed(unposed.use, skin.binding if skin else None, morph_weights(owner), ends)

"""Reads one mesh with its skin and its shape keys, from stand-ins if it has other modifiers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import bpy

from ...arrays import Floats
from ...report import Warnings
from ...snapshot.meshes import CornerMesh
from ..borrow.changes import Changes
from ..borrow.copies import Copies
from ..job import Job
from ..versions import own_slot_count
from .arrays import mesh_data, move_vertices, read_mesh
from .library import MeshLibrary, Use
from .modifiers import (
    after_armature,
    changes_weights,
    deforms_by_other_objects,
    may_crease,
    moves_vertices,
    reads_other_objects,
    stack_identity,
    writes_layers,
)
from .morph_reader import MorphReader, Steps
from .morphs import morph_keys, morph_weights
from .posed import (
    has_same_faces,
    has_same_vertices,
    with_layers_of,
    with_normals_of,
    with_positions_of,
)
from .skinning import Skinning, is_posed
from .skins import Binding, deforming_rig
from .stand_ins import basis_mesh, kept_modifiers, make_stand_in, needs_stand_in, shape_stand_in
from .vertex_groups import read_groups, transfer_groups
from .weights import read_skin, skin_settings

_DONE = object()


def read_together(
    job: Job, owners: Iterable[bpy.types.Object], library: MeshLibrary
) -> list["DeformedReader"]:
    """Returns finished readers for the objects. Copies of one character share theirs."""
    alike = defaultdict(list)
    for owner in owners:
        alike[_identity(job, owner)].append(owner)
    with Changes() as changes:
        copies = Copies(job, changes)
        readers = [DeformedReader(job, copies, group) for group in alike.values()]
        stand_ins = (stand_in for reader in readers for stand_in in reader.stand_ins)
        changes.link(job, filter(None, stand_ins))
        _run_together(job, [reader.read(library) for reader in readers])
    return readers


def _run_together(job: Job, work: list[Steps[None]]) -> None:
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


def _identity(job: Job, owner: bpy.types.Object) -> object:
    """Returns what is equal for copies of one character, whose mesh is then read once."""
    evaluated, rig = owner.evaluated_get(job.depsgraph), deforming_rig(owner)
    unposed = (
        stack_identity(evaluated, without_armature=True) if needs_stand_in(owner) else owner.data
    )
    if unposed is None:
        return owner
    skin = rig and (rig.data, skin_settings(evaluated, rig.evaluated_get(job.depsgraph)))
    return unposed, skin, *(slot.material for slot in owner.material_slots)


class DeformedReader:
    """Reads the mesh that some objects share. `uses` stays empty if no bone or key moves it."""

    def __init__(self, job: Job, copies: Copies, owners: Sequence[bpy.types.Object]) -> None:
        self._job, self._copies, self._owners = job, copies, owners
        self._owner = owner = owners[0]
        self._rig = rig = deforming_rig(owner)
        self.uses: dict[bpy.types.Object, Use] = {}
        self.binding: Binding | None = None

        later = after_armature(owner) if rig else []
        later = [modifier for modifier in later if modifier.type != "ARMATURE"]
        # On a stand-in, these would fit the unposed mesh to objects that stand as they are posed.
        posed = later if rig and later and is_posed(self._evaluated(rig)) else []
        self._reads_the_pose = any(map(reads_other_objects, posed))
        self._left_out = list(filter(deforms_by_other_objects, posed))

        self._unposed = self._weighted = self._posed = None
        """These stand-ins give the mesh, the weights that the armature saw, and posed normals."""
        if needs_stand_in(owner):
            self._unposed = make_stand_in(copies, owner, self._left_out)
        if changing := list(filter(changes_weights, later)):
            self._weighted = make_stand_in(copies, owner, [*self._left_out, *changing])
        sets_normals = self._reads_the_pose and mesh_data(self._evaluated(owner)).has_custom_normals
        if sets_normals and morph_keys(owner):
            self._posed = make_stand_in(copies, owner, posed=True)
        self.stand_ins = self._unposed, self._weighted, self._posed

    def read(self, library: MeshLibrary) -> Steps[None]:
        if not self._unposed:
            with basis_mesh(self._copies, self._owner) as source:
                yield from self._read(library, source)
        elif morph_keys(self._owner) or self._left_out:  # The copy outlasts the next evaluation.
            yield from self._read(library, self._copies.mesh_of(self._evaluated(self._unposed)))
        else:
            yield from self._read(library, mesh_data(self._evaluated(self._unposed)))

    def _read(self, library: MeshLibrary, source: bpy.types.Mesh) -> Steps[None]:
        owner = self._owner
        if (mesh := read_mesh(source, owner.data.name, owner.name, own_slot_count(owner))) is None:
            return
        mesh = self._with_skin(source, mesh)
        if morph_keys(owner):
            mesh = mesh.with_corner_normals() if may_crease(owner, source) else mesh
            mesh = yield from self._morph_reader(source, mesh).read()
            if any(morph_weights(owner)) and any(map(writes_layers, kept_modifiers(owner))):
                shaped = self._result_of(owner, mesh)
                if shaped and has_same_faces(shaped, mesh):
                    mesh = with_layers_of(shaped, mesh)
        elif not self.binding:
            return
        if self.binding and self._reads_the_pose:
            mesh = yield from self._with_posed_values(source, mesh)
        uses = library.add_deformed(list(map(self._evaluated, self._owners)), source, mesh)
        self.uses = dict(zip(self._owners, uses, strict=True))

    def _with_skin(self, source: bpy.types.Mesh, mesh: CornerMesh) -> CornerMesh:
        """Adds the joints and weights, and sets `binding`, if any bone moves the mesh."""
        if not self._rig:
            return mesh
        stand_in = self._weighted or self._unposed
        weighted = self._evaluated(stand_in) if stand_in else self._owner
        if self._weighted:
            groups = transfer_groups(mesh_data(weighted), source)
        else:
            groups = read_groups(source)
        owner, rig = self._evaluated(self._owner), self._evaluated(self._rig)
        names, limit = weighted.vertex_groups.keys(), self._job.options.influences
        self.binding, layers = read_skin(owner, rig, groups, names, mesh.positions, limit)
        return replace(mesh, layers=(*mesh.layers, *layers))

    def _morph_reader(self, source: bpy.types.Mesh, mesh: CornerMesh) -> MorphReader:
        move = partial(move_vertices, source)

        def reshape(positions: Floats) -> Steps[bpy.types.Mesh]:
            if not self._unposed:
                return move(positions)
            return (yield from self._reshape(self._unposed, positions))

        shaping = [
            modifier.type
            for modifier in kept_modifiers(self._owner)
            if moves_vertices(modifier) or modifier.type == "TRIANGULATE"
        ]
        refit = move if shaping[-1:] == ["TRIANGULATE"] else None
        return MorphReader(self._job, self._owner, mesh, reshape, bool(self._unposed), refit)

    def _reshape(self, stand_in: bpy.types.Object, positions: Floats) -> Steps[bpy.types.Mesh]:
        shape_stand_in(stand_in, positions)
        yield
        return mesh_data(self._evaluated(stand_in))

    def _with_posed_values(self, source: bpy.types.Mesh, mesh: CornerMesh) -> Steps[CornerMesh]:
        """Takes what the modifiers after the armature made of other objects in the stored pose."""
        assert self._rig and self.binding
        owner, rig = self._evaluated(self._owner), self._evaluated(self._rig)
        if (posed := self._result_of(self._owner, mesh)) is None:
            return mesh
        matrices = Skinning(mesh, rig, self.binding.joints).matrices(owner, rig)
        mesh = with_layers_of(posed, mesh)
        if self._left_out:
            mesh = with_positions_of(posed, mesh, matrices, morph_weights(self._owner), source)
        if has_same_faces(posed, mesh) and not mesh_data(owner).has_custom_normals:
            return mesh
        basis = self._result_of(self._posed, mesh) if self._posed else None
        if self._posed and basis and has_same_faces(basis, posed):
            silent = replace(self._job, warnings=Warnings())  # The keys have been warned of.
            reshape = partial(self._reshape, self._posed)
            posed = yield from MorphReader(silent, self._owner, basis, reshape, True).read()
        return with_normals_of(posed, mesh, matrices)

    def _result_of(self, owner: bpy.types.Object, like: CornerMesh) -> CornerMesh | None:
        """Reads what Blender has evaluated for an object, if that has the vertices of `like`."""
        source, slots = mesh_data(self._evaluated(owner)), own_slot_count(self._owner)
        mesh = read_mesh(source, like.name, like.owner, slots)
        return mesh if mesh and has_same_vertices(mesh, like) else None

    def _evaluated(self, owner: bpy.types.Object) -> bpy.types.Object:
        return owner.evaluated_get(self._job.depsgraph)

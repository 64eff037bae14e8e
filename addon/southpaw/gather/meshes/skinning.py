"""Poses a skinned mesh as an engine does, and takes a pose back out of one."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Floats, Matrices
from ...snapshot.meshes import CornerMesh, Deltas
from ...space.transform import inverses, is_flat
from ..buffers import read
from ..skeleton import JointMatrices, segment_joints
from .arrays import mesh_data, move_vertices, read_mesh, read_normals


def is_posed(rig: bpy.types.Object) -> bool:
    """Tells whether any deform bone of an evaluated rig is away from rest."""
    moves = read(rig.pose.bones, "matrix_channel", np.float32, 4, 4) - np.identity(4)
    deforming = [bone.bone.use_deform for bone in rig.pose.bones]
    return bool(np.abs(moves[deforming]).max(initial=0) > 1e-4)


class Skinning:
    """Blends the joints of a rig for each vertex of a mesh, in the mesh's own space."""

    def __init__(self, mesh: CornerMesh, rig: bpy.types.Object, joints: Sequence[str]) -> None:
        self._joints, self._weights = mesh.influences()
        wanted = set(joints)
        bendy = [
            bone.name
            for bone in rig.data.bones
            if any(joint.name in wanted for joint in segment_joints(bone))
        ]
        self._reader = JointMatrices(rig, bendy)
        rows = {joint.name: row for row, joint in enumerate(self._reader.joints)}
        self._rows = [rows.get(name, 0) for name in joints]
        self._unmoved = [name == "" for name in joints]
        self._inverse_rests = inverses(
            self._reader.read(rig, posed=False)[self._rows].astype(float)
        )

    def matrices(self, owner: bpy.types.Object, rig: bpy.types.Object) -> Matrices:
        """Returns (vertices, 4, 4) for row vectors, from the evaluated objects."""
        moves = self._inverse_rests @ self._reader.read(rig)[self._rows]
        moves[self._unmoved] = np.identity(4)
        to_rig = np.array(rig.matrix_world.inverted_safe() @ owner.matrix_world).T[None]
        joints = to_rig @ moves @ inverses(to_rig)
        rows = joints.astype(np.float32).reshape(-1, 16).take(self._joints, axis=0)
        return (self._weights[:, None] @ rows).reshape(-1, 4, 4)


def transformed(positions: Floats, matrices: Matrices) -> Floats:
    """Applies one matrix to each position."""
    return np.einsum("vi,vij->vj", positions, matrices[:, :3, :3]) + matrices[:, 3, :3]


def morphed(values: Floats, deltas: Sequence[Deltas], weights: Sequence[float]) -> Floats:
    """Returns a copy of positions or normals with the weighted deltas added."""
    result = values.copy()
    for delta, weight in zip(deltas, weights, strict=True):
        if weight:
            result[delta.rows] += delta.values * weight
    return result


def with_posed_values(
    mesh: CornerMesh,
    source: bpy.types.Mesh,
    owner: bpy.types.Object,
    matrices: Matrices,
    weights: Sequence[float] | None,
) -> CornerMesh:
    """Takes from the evaluated owner what its modifiers made of other objects in this pose.

    Those are its UVs, colours and custom normals. If the shape keys' `weights` are given, they are
    its positions too. `source` is a temporary mesh with the faces of `mesh`.
    """
    posed = read_mesh(mesh_data(owner), mesh.name, mesh.owner)
    if posed is None or not _has_same_vertices(posed, mesh):
        return mesh
    mesh, invertible = _with_layers_of(posed, mesh), ~is_flat(matrices)[:, None]
    if weights is not None:
        offsets = [key.positions for key in mesh.shape_keys]
        unposed = transformed(posed.positions, inverses(matrices)).astype(np.float32)
        basis = morphed(unposed, offsets, [-weight for weight in weights])
        positions = np.where(invertible, basis, mesh.positions)
        normals = read_normals(move_vertices(source, positions), mesh.normals.on_corners)
        mesh = replace(mesh, positions=positions, normals=replace(mesh.normals, data=normals))
    # Normal Edit also turns faces over.
    same_faces = np.array_equal(posed.corner_vertices, mesh.corner_vertices)
    if same_faces and not owner.data.has_custom_normals:
        return mesh
    rows = posed.corner_vertices if posed.normals.on_corners else slice(None)
    normals = np.einsum("vij,vj->vi", matrices[rows, :3, :3], posed.normals.data)
    return replace(
        posed,
        positions=mesh.positions,
        normals=replace(posed.normals, data=normals),
        layers=mesh.layers,
        shape_keys=tuple(replace(key, normals=Deltas.none()) for key in mesh.shape_keys),
    )


def with_shaped_layers(mesh: CornerMesh, owner: bpy.types.Object) -> CornerMesh:
    """Takes the UVs and colours that the evaluated owner has with its shape keys as they stand."""
    shaped = read_mesh(mesh_data(owner), mesh.name, mesh.owner)
    if shaped is None or not np.array_equal(shaped.corner_vertices, mesh.corner_vertices):
        return mesh
    return _with_layers_of(shaped, mesh) if _has_same_vertices(shaped, mesh) else mesh


def _with_layers_of(source: CornerMesh, mesh: CornerMesh) -> CornerMesh:
    layers = {(layer.semantic, layer.name): layer for layer in source.layers}
    kept = tuple(layers.get((layer.semantic, layer.name), layer) for layer in mesh.layers)
    return replace(mesh, layers=kept)


def _has_same_vertices(first: CornerMesh, second: CornerMesh) -> bool:
    """Tells whether each vertex is in as many faces of the one mesh as of the other."""
    counts = [
        np.bincount(mesh.corner_vertices, None, len(mesh.positions)) for mesh in (first, second)
    ]
    return np.array_equal(counts[0], counts[1])

"""Takes from a posed mesh what its modifiers made of other objects, and takes the pose back out.

`matrices` are always those that skin each vertex in the stored pose.
"""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Floats, Matrices
from ...snapshot.meshes import CornerMesh, Deltas
from ...space.transform import inverses, is_flat
from .arrays import move_vertices, read_normals
from .morph_reader import STILL_NORMAL
from .skinning import transformed


def has_same_vertices(first: CornerMesh, second: CornerMesh) -> bool:
    """Tells whether each vertex is in as many faces of the one mesh as of the other."""
    counts = [
        np.bincount(mesh.corner_vertices, None, len(mesh.positions)) for mesh in (first, second)
    ]
    return np.array_equal(counts[0], counts[1])


def has_same_faces(first: CornerMesh, second: CornerMesh) -> bool:
    same_count = len(first.positions) == len(second.positions)
    return same_count and np.array_equal(first.corner_vertices, second.corner_vertices)


def with_layers_of(source: CornerMesh, mesh: CornerMesh) -> CornerMesh:
    """Takes the UVs and colours."""
    layers = {(layer.semantic, layer.name): layer for layer in source.layers}
    kept = tuple(layers.get((layer.semantic, layer.name), layer) for layer in mesh.layers)
    return replace(mesh, layers=kept)


def with_positions_of(
    posed: CornerMesh,
    mesh: CornerMesh,
    matrices: Matrices,
    weights: Sequence[float],
    scratch: bpy.types.Mesh,
) -> CornerMesh:
    """`posed` has the shape keys at `weights`. `scratch` is a temporary copy of `mesh`."""
    unposed = transformed(posed.positions, inverses(matrices)).astype(np.float32)
    basis = replace(mesh, positions=unposed).morphed_positions(-weight for weight in weights)
    positions = np.where(is_flat(matrices)[:, None], mesh.positions, basis)
    normals = read_normals(move_vertices(scratch, positions), mesh.normals.on_corners)
    return replace(mesh, positions=positions, normals=replace(mesh.normals, data=normals))


def with_normals_of(posed: CornerMesh, mesh: CornerMesh, matrices: Matrices) -> CornerMesh:
    """Takes the normals, with those of any shape keys, and the faces, which Normal Edit flips."""
    linear = matrices[posed.corner_vertices if posed.normals.on_corners else slice(None), :3, :3]

    def unposed(weights: Sequence[float]) -> Floats:
        normals: Floats = np.einsum("vij,vj->vi", linear, posed.morphed_normals(weights))
        return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)

    normals = unposed(())
    keys = [
        replace(key, normals=Deltas.between(normals, unposed([0] * number + [1]), STILL_NORMAL))
        for number, key in enumerate(mesh.shape_keys)
    ]
    return replace(
        posed,
        positions=mesh.positions,
        normals=replace(posed.normals, data=normals),
        layers=mesh.layers,
        shape_keys=tuple(keys),
    )

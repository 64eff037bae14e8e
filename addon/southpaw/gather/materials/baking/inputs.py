"""Collects what a bake reads of a mesh and of the objects around it."""

from collections.abc import Sequence

import bpy
import numpy as np

from ....arrays import Floats, Matrices
from ....imaging.raster import from_srgb
from ....paw.enums import ColorSpace, Semantic
from ....snapshot.meshes import CornerMesh
from ...borrow.changes import Changes
from ...borrow.copies import Copies
from ...borrow.private import private_job
from ...buffers import read_values
from ...job import Job
from ..submeshes import Submesh
from ..uses import Use
from .cycles import TARGET_UV
from .dependencies import Dependencies, Need
from .mesh_arrays import (
    CORNER_EDGES,
    DEFORMING,
    DEFORMING_PARENTS,
    EDGES,
    TEXTURE_SPACE,
    is_deformed,
)
from .meshes import BakeMesh, grid
from .shader import FRAME_UV


def mesh_for_bake(
    submesh: Submesh,
    dependencies: Dependencies,
    frame: Floats,
    target: Floats,
    undeformed: Floats | None,
) -> BakeMesh:
    """Takes only the layers that are read, so that a change to another keeps the cached bake.

    The faces of other submeshes go outside the image.
    """
    mesh, uv_maps, colors = submesh.mesh, {}, {}
    uv_layers, color_layers = mesh.layers_of(Semantic.UV), mesh.layers_of(Semantic.COLOR)
    if "" in dependencies.uv_sets:
        uv_maps[uv_layers[0].name if uv_layers else "Southpaw"] = submesh.uvs("")
    names = dependencies.uv_sets | dependencies.attributes
    uv_maps |= {layer.name: submesh.on_corners(layer) for layer in uv_layers if layer.name in names}
    default_color = color_layers[:1] if "" in dependencies.attributes else []
    named = (layer for layer in color_layers if layer.name in names)
    for layer in (*default_color, *named):
        colors[layer.name] = values = submesh.on_corners(layer)
        if layer.color_space == ColorSpace.SRGB:
            colors[layer.name] = np.hstack([from_srgb(values[:, :3] / 255), values[:, 3:] / 255])
    arrays, needs = mesh.bake_arrays, dependencies.needs
    colors |= {name: values for name, values in arrays.items() if name in names}
    return BakeMesh(
        mesh.positions,
        mesh.corner_vertices,
        submesh.face_starts,
        submesh.on_corners(mesh.normals),
        uv_maps | {FRAME_UV: frame, TARGET_UV: np.where(submesh.corners[:, None], target, -1)},
        colors,
        arrays.get(TEXTURE_SPACE) if Need.GENERATED in needs else None,
        undeformed,
        *((arrays.get(EDGES), arrays.get(CORNER_EDGES)) if Need.EDGES in needs else ()),
    )


def uv_square(uv_set: str, box: Floats) -> BakeMesh:
    """Returns one face that spans a part of UV space. Its positions span the unit square."""
    points, corners, starts = grid(1, 1)
    uvs = box[0] + points[corners] * (box[1] - box[0])
    uv_maps = {uv_set or "UVMap": uvs, FRAME_UV: uvs, TARGET_UV: points[corners]}
    positions = np.pad(points, ((0, 0), (0, 1)))
    return BakeMesh(positions, corners, starts, uv_maps=uv_maps)


def undeformed_positions(
    job: Job, owners: Sequence[bpy.types.Object]
) -> dict[bpy.types.Object, Floats]:
    """Evaluates without its deforming modifiers each of the original `owners` that has any."""
    deformed = list(filter(is_deformed, dict.fromkeys(owners)))
    if not deformed:
        return {}
    left_out = {*DEFORMING, "PARTICLE_SYSTEM", "COLLISION"}
    with Changes() as changes:
        copies, plain = Copies(job, changes), {}
        for owner in deformed:
            kept = [modifier for modifier in owner.modifiers if modifier.type not in left_out]
            plain[owner] = copy = copies.object(owner, kept)
            copy.hide_viewport = False
            copy.show_only_shape_key, copy.active_shape_key_index = True, 0
            if copy.parent_type in DEFORMING_PARENTS:
                copy.parent_type = "OBJECT"
        depsgraph = private_job(changes, job, plain.values()).depsgraph
        meshes = {owner: copy.evaluated_get(depsgraph).data for owner, copy in plain.items()}
        return {
            owner: read_values(mesh.attributes["position"], "vector", np.float32, 3)
            for owner, mesh in meshes.items()
        }


class Surroundings:
    """The meshes of a scene's nodes, which Ambient Occlusion looks for."""

    def __init__(self, drawn: Sequence[Use]) -> None:
        self._placed = placed = [(use.submesh.mesh, use.matrices[0]) for use in drawn]
        self._boxes = np.array([_box(mesh, matrix) for mesh, matrix in placed]).reshape(-1, 2, 3)

    def near(self, mesh: CornerMesh, matrix: Matrices, reach: float) -> BakeMesh | None:
        """Joins, in world space, the other meshes whose bounds lie within `reach` of this one's."""
        low, high = _box(mesh, matrix)
        close = (self._boxes[:, 0] <= high + reach) & (self._boxes[:, 1] >= low - reach)
        triangles = [
            _in_world(other.positions, place)[other.corner_vertices[other.triangles]]
            for other, place in (self._placed[index] for index in np.flatnonzero(close.all(axis=1)))
            if other is not mesh or not np.allclose(place, matrix, atol=1e-5)
        ]
        if not triangles:
            return None
        points = np.concatenate(triangles).reshape(-1, 3)
        return BakeMesh(points, np.arange(len(points)), np.arange(0, len(points), 3))


def _in_world(points: Floats, matrix: Matrices) -> Floats:
    return (points @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)


def _box(mesh: CornerMesh, matrix: Matrices) -> Floats:
    points = _in_world(mesh.positions, matrix)
    return np.array([points.min(axis=0), points.max(axis=0)])

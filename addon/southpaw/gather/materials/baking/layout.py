"""Gives each face of a submesh a place of its own in a baked image."""

from collections.abc import Callable

import numpy as np

from ....arrays import Floats, squared_lengths
from ....paw.enums import Semantic
from ..submeshes import Submesh
from .coverage import Coverage
from .meshes import BakeMesh

Unwrap = Callable[[BakeMesh, float], Floats]

_MARGINS = ((4, 0.2), (2, 0.2), (1, 0.03), (0, 0.0))
"""Texels around each island, and the share of the image that must then be left for the faces."""
_LEAST_COVERED = 0.05
_OVERLAP_TEST_SIZE = 256
_LEAST_AREA = 1e-5
"""A face with less than this share of the squares of its edges may be a line, but for rounding."""


def window(uvs: Floats) -> Floats:
    """Returns the least and greatest corner (2, 2) of the part of UV space that an image spans."""
    low, high = uvs.min(axis=0).astype(float), uvs.max(axis=0).astype(float)
    if low.min() >= -1e-4 and high.max() <= 1 + 1e-4 and (high - low).prod() > 0.4:
        return np.array([[0.0, 0.0], [1.0, 1.0]])
    return np.array([low, np.maximum(high, low + 1e-4 * np.maximum(abs(low), 1))])


def fitted(uvs: Floats, box: Floats) -> Floats:
    return (uvs - box[0]) / (box[1] - box[0])


def usable_uv_set(submesh: Submesh, size: int) -> str | None:
    """Finds the first of the artist's sets in which no faces overlap and none is collapsed."""
    areas = np.linalg.norm(submesh.area_vectors, axis=1)
    for layer in submesh.mesh.layers_of(Semantic.UV):
        uvs = submesh.uvs(layer.name)
        uvs = fitted(uvs, window(uvs[submesh.corners]))
        covered = submesh.uv_areas(uvs)
        collapsed = covered * areas.sum() < 0.01 * areas * covered.sum()
        if _LEAST_COVERED < covered.sum() < 1.001 and areas[collapsed].sum() <= 1e-3 * areas.sum():
            coverage = Coverage(uvs[submesh.triangles], max(size, _OVERLAP_TEST_SIZE))
            if coverage.layers.max() <= 1:
                return layer.name
    return None


def new_uvs(submesh: Submesh, size: int, unwrap: Unwrap) -> tuple[Floats, int]:
    """Returns UVs (corners, 2) with zeros outside the submesh, and the margin in texels."""
    mesh, corners = submesh.mesh, submesh.corners
    faces = submesh.corner_faces[corners]
    starts = np.flatnonzero(np.diff(faces, prepend=-1))
    vertices, positions = mesh.corner_vertices[corners].astype(np.intp), mesh.positions
    uvs = np.zeros((len(corners), 2), np.float32)
    margins = list(_MARGINS)
    if _is_collapsed(submesh):
        return uvs, margins[0][0]
    is_loose = np.zeros(len(faces), bool)
    while True:
        # A projection can fold a spiral onto itself. Such faces get vertices of their own.
        apart = np.where(is_loose, len(positions) + is_loose.cumsum() - 1, vertices)
        loosened = BakeMesh(np.vstack([positions, positions[vertices[is_loose]]]), apart, starts)
        margin, least_share = margins[0]
        uvs[corners] = unwrap(loosened, margin / size)
        if margin and (uvs.max() > 1.001 or submesh.uv_areas(uvs).sum() < least_share):
            del margins[0]
            continue
        coverage = Coverage(uvs[submesh.triangles], max(size, _OVERLAP_TEST_SIZE))
        overlapping = submesh.triangles[coverage.count(coverage.layers > 1) > 0, 0]
        folded = np.isin(faces, submesh.corner_faces[overlapping]) & ~is_loose
        # Each new packing uncovers a few more slivers, and is not worth its time.
        if not folded.any() or (is_loose.any() and (coverage.layers > 1).mean() < 1e-4):
            return uvs, margin
        is_loose |= folded


def _is_collapsed(submesh: Submesh) -> bool:
    """Returns whether no face has a normal. Blender would then unwrap them for ever."""
    faces = submesh.corner_faces[submesh.triangles[:, 0]]
    normals = np.array([np.bincount(faces, axis) for axis in submesh.area_vectors.T])
    a, b, c = submesh.mesh.positions[submesh.mesh.corner_vertices[submesh.triangles.T]]
    sizes = np.bincount(faces, squared_lengths(b - a) + squared_lengths(c - a))
    return not (np.linalg.norm(normals, axis=0) > _LEAST_AREA * sizes).any()


def target_uvs(submesh: Submesh, uvs: Floats, size: int) -> Floats:
    """Returns where Cycles draws each corner, given the UVs at which the engine will sample.

    A face that misses every texel centre moves onto the nearest one, if that is free.
    """
    coverage, faces = Coverage(uvs[submesh.triangles], size), submesh.corner_faces
    face_of_triangle = faces[submesh.triangles[:, 0]]
    drawn = np.bincount(face_of_triangle, coverage.count(coverage.layers > 0))
    centres = uvs[submesh.triangles].mean(axis=1)
    texels = (centres * size).astype(np.intp).clip(0, size - 1)
    missed = (drawn[face_of_triangle] == 0) & (coverage.layers[texels[:, 1], texels[:, 0]] == 0)
    shifts = np.zeros((len(submesh.face_starts), 2))
    shifts[face_of_triangle[missed]] = (texels[missed] + 0.5) / size - centres[missed]
    return uvs + shifts[faces]

"""Levels of detail that reuse a mesh's own vertices, so that skins and morphs move them too."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ....arrays import Array, Floats, Ints, ranges
from ....paw.enums import Semantic
from ....paw.model import Lod, Mesh
from ....snapshot.meshes import Farthest
from ..meshoptimizer import ERROR_ABSOLUTE, Meshoptimizer
from ..weld import fingerprints, last_equal
from .error import surface_distance

_MAX_ERROR = 0.2
"""One step may depart by this share of the mesh's size. Beyond it a shape falls apart."""
_LEAST_GAIN = 0.1
"""A level has to drop this share of the triangles before it."""
_NORMAL_WEIGHT = 0.5
_TURNS = np.array([(math.sqrt(5) - 1) * math.pi, math.sqrt(2) * math.tau])
"""Angles whose multiples spread evenly around the circle and never repeat."""


@dataclass(frozen=True)
class _Surface:
    """A mesh as the simplifier sees it: points, which are split only at the seams that must stay.

    A hard edge is no such seam, or a faceted mesh could lose nothing. A material's border is one.
    """

    indices: Ints
    positions: Floats
    attributes: Floats
    """(points, n): what a level should interpolate as the full mesh does."""
    submeshes: Ints
    """The submesh of each point."""
    vertices: Ints
    """For each point, the vertex of the mesh that leads its group."""
    leaders: Ints
    """For each vertex of the mesh, the last of those that differ from it only in shading."""


def with_levels(mesh: Mesh, count: int, library: Meshoptimizer, farthest: Farthest) -> Mesh:
    """Adds up to `count` levels, each with about half the triangles of the one before."""
    size = float((mesh.bounds[1] - mesh.bounds[0]).max())
    surface = _surface(mesh, size)
    weights = np.ones(surface.attributes.shape[1], np.float32)
    full, indices, error, lods = surface.indices.reshape(-1, 3), surface.indices, 0.0, []
    for _ in range(count):
        fewer, estimate = library.simplify_with_attributes(
            indices,
            surface.positions,
            surface.attributes,
            weights,
            target_count=len(indices) // 6 * 3,
            target_error=_MAX_ERROR * size,
            options=ERROR_ABSOLUTE,
        )
        if not 0 < len(fewer) <= (1 - _LEAST_GAIN) * len(indices):
            break
        indices, triangles = fewer, fewer.reshape(-1, 3)
        # The estimate is an average of distances, but it also counts what happens to attributes.
        distance = surface_distance(surface.positions, full, triangles, farthest)
        error = max(error, estimate, distance)
        # The simplifier keeps the order of triangles, so each submesh is still in one run.
        starts = np.searchsorted(surface.submeshes[triangles[:, 0]], range(1, len(mesh.submeshes)))
        lods.append(Lod(np.split(_on_vertices(mesh, surface, triangles), starts), error))
    return replace(mesh, lods=lods)


def _surface(mesh: Mesh, size: float) -> _Surface:
    positions, normals = mesh.positions.copy(), _default(mesh, Semantic.NORMAL)
    morphs = _morph_signature(mesh)
    leaders = last_equal(fingerprints([*_seam_values(mesh), *([morphs] if mesh.morphs else [])]))
    if (behind := np.einsum("ij,ij->i", normals, normals[leaders]) < -0.99).any():
        # The two sides of a card are split by the least step, so that each has an outline to keep.
        leaders = last_equal(2 * leaders + behind)
        positions[behind] = np.nextafter(positions[behind], np.float32(np.inf))
    corner_counts = [triangles.size for triangles in mesh.submeshes]
    owners = np.arange(len(mesh.submeshes)).repeat(corner_counts)
    corners = owners * len(leaders) + leaders[np.concatenate(mesh.submeshes).ravel()]
    points, indices = np.unique(corners, return_inverse=True)
    submeshes, vertices = np.divmod(points, len(leaders))
    # The simplifier scales an attribute's error by the triangle's size, but a morph's is a length.
    morphs /= max(size / math.sqrt(len(indices) / 3), 1e-20)
    normals = _NORMAL_WEIGHT * _means(normals, leaders)
    uvs, colors = _default(mesh, Semantic.UV), _default(mesh, Semantic.COLOR)
    colors = colors / 255 if colors.dtype == np.uint8 else colors
    attributes = np.hstack([normals, uvs, colors, _skin_signature(mesh), morphs], dtype=np.float32)
    positions, attributes = positions.take(vertices, 0), attributes.take(vertices, 0)
    return _Surface(indices.astype(np.uint32), positions, attributes, submeshes, vertices, leaders)


def _seam_values(mesh: Mesh) -> Iterator[Array]:
    """Yields the values that make a seam where they differ between vertices."""
    for stream in mesh.streams:
        if stream.semantic == Semantic.TANGENT:
            yield stream.data[:, 3]
        elif stream.semantic in (Semantic.UV, Semantic.COLOR):
            # Subdivision leaves noise in the last bits. The shift keeps round values off the steps.
            yield np.floor(stream.data * np.float32(8192) + np.float32(0.37))
        elif stream.semantic != Semantic.NORMAL:
            yield stream.data
    yield from (attribute.data for attribute in mesh.attributes)


def _default(mesh: Mesh, semantic: Semantic) -> Array:
    """Returns the default stream of a kind, or an array without components."""
    absent = np.zeros((len(mesh.positions), 0), np.float32)
    return next((stream.data for stream in mesh.streams_of(semantic)), absent)


def _means(values: Floats, groups: Ints) -> Floats:
    """Row g of the result is the mean of the values (n, 3) in group g."""
    sums = [np.bincount(groups, column, len(groups)) for column in values.T]
    return np.stack(sums, axis=1) / np.bincount(groups, minlength=len(groups)).clip(1)[:, None]


def _on_vertices(mesh: Mesh, surface: _Surface, triangles: Ints) -> Ints:
    """Turns triangles of points into triangles of vertices. On a hard edge the best normal wins."""
    corners = surface.vertices[triangles.ravel()]
    counts = np.bincount(surface.leaders)
    if len(hard := np.flatnonzero(counts[corners] > 1)):
        a, b, c = surface.positions[triangles.T]
        choices = counts[corners[hard]]
        starts = choices.cumsum() - choices
        rows = ranges((counts.cumsum() - counts)[corners[hard]], choices)
        candidates = surface.leaders.argsort(kind="stable")[rows]
        facing = np.repeat(np.cross(b - a, c - a)[hard // 3], choices, axis=0)
        fits = np.einsum("ij,ij->i", _default(mesh, Semantic.NORMAL)[candidates], facing)
        best = ~(fits < np.repeat(np.maximum.reduceat(fits, starts), choices))
        corners[hard] = np.maximum.reduceat(candidates * best, starts)
    return corners.astype(np.uint32).reshape(-1, 3)


def _skin_signature(mesh: Mesh) -> Floats:
    """Returns (vertices, 0 or 4) sums of a direction for each joint, which any weight changes."""
    joints = [stream.data for stream in mesh.streams_of(Semantic.JOINTS)]
    weights = [stream.data for stream in mesh.streams_of(Semantic.WEIGHTS)]
    if not joints:
        return np.zeros((len(mesh.positions), 0), np.float32)
    all_joints = np.hstack(joints)
    directions = _directions(int(all_joints.max()) + 1)
    return np.einsum("vj,vjd->vd", np.hstack(weights), directions[all_joints])


def _morph_signature(mesh: Mesh) -> Floats:
    """Returns (vertices, 0 or 12) sums of all deltas, each morph along its own direction."""
    signature = np.zeros((len(mesh.positions), 4 if mesh.morphs else 0, 3), np.float32)
    for morph, direction in zip(mesh.morphs, _directions(len(mesh.morphs)), strict=True):
        signature[morph.vertices] += direction[:, None] * morph.positions[:, None]
    return signature.reshape(len(signature), -1)


def _directions(count: int) -> Floats:
    """Returns (count, 4) different unit vectors. The simplifier has no room for more components."""
    angles = np.outer(np.arange(count), _TURNS)
    return np.hstack([np.cos(angles), np.sin(angles)], dtype=np.float32) * np.float32(0.5**0.5)

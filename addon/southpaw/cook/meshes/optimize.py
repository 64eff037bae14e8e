"""Orders triangles for the GPU's vertex cache, and vertices for its memory cache."""

from dataclasses import replace

import numpy as np

from ...arrays import Ints
from ...paw.model import Mesh
from .meshoptimizer import Meshoptimizer
from .renumber import renumbered


def optimized(mesh: Mesh, library: Meshoptimizer) -> Mesh:
    """Keeps the same triangles in every submesh and level. Vertices come in order of first use."""
    count = len(mesh.positions)
    levels = [
        [_cache_order(triangles, count, library).reshape(-1, 3) for triangles in submeshes]
        for submeshes in (mesh.submeshes, *(lod.submeshes for lod in mesh.lods))
    ]
    indices = np.concatenate([triangles for level in levels for triangles in level]).ravel()
    ranks, used = library.optimize_vertex_fetch_remap(indices, count)
    sources = np.empty(used + 1, np.intp)
    sources[np.minimum(ranks, used)] = np.arange(count)  # Unused vertices share the last place.
    full, *coarser = levels
    lods = [replace(lod, submeshes=level) for lod, level in zip(mesh.lods, coarser, strict=True)]
    return renumbered(replace(mesh, submeshes=full, lods=lods), sources[:used], ranks)


def _cache_order(triangles: Ints, vertex_count: int, library: Meshoptimizer) -> Ints:
    indices = triangles.astype(np.uint32, copy=False).ravel()
    if len(triangles) < 2:
        return indices
    if len(indices) >= vertex_count:
        return library.optimize_vertex_cache(indices, vertex_count)
    # The library's time grows with the vertex count, so a small submesh of a large mesh names each
    # of its vertices after one corner that uses it.
    corners = np.empty(vertex_count, np.uint32)
    corners[indices] = np.arange(len(indices), dtype=np.uint32)
    return indices.take(library.optimize_vertex_cache(corners.take(indices), len(indices)))

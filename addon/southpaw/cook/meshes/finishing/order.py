"""Orders triangles for the GPU's vertex cache, and vertices for its memory cache."""

from dataclasses import replace

import numpy as np

from ....arrays import Ints
from ....paw.model import Lod, Mesh, Morph
from .meshoptimizer import Meshoptimizer


def optimized(mesh: Mesh, library: Meshoptimizer) -> Mesh:
    """The same triangles in every submesh and level. Vertices come in order of first use."""
    count = len(mesh.streams[0].data)
    levels = [
        [_cache_order(triangles, count, library) for triangles in submeshes]
        for submeshes in (mesh.submeshes, *(lod.submeshes for lod in mesh.lods))
    ]
    indices = np.concatenate([each for level in levels for each in level])
    places, used = library.optimize_vertex_fetch_remap(indices, count)
    sources = np.empty(used + 1, np.intp)
    sources[np.minimum(places, used)] = np.arange(count)  # Unused vertices share the last place.
    full, *coarser = [[places.take(each).reshape(-1, 3) for each in level] for level in levels]
    return replace(
        mesh,
        streams=[replace(each, data=each.data.take(sources[:used], 0)) for each in mesh.streams],
        submeshes=full,
        lods=[Lod(level, lod.error) for level, lod in zip(coarser, mesh.lods, strict=True)],
        morphs=[_renumbered(morph, places, used) for morph in mesh.morphs],
    )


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


def _renumbered(morph: Morph, places: Ints, used: int) -> Morph:
    vertices = places.take(morph.vertices)
    rows = vertices.argsort()[: np.count_nonzero(vertices < used)]
    return replace(
        morph,
        vertices=vertices.take(rows),
        positions=morph.positions.take(rows, 0),
        normals=morph.normals.take(rows, 0),
    )

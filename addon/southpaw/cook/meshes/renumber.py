"""Reorders, merges or drops the vertices of a mesh, in all that refers to them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Ints
from ...paw.model import Mesh, Morph


def renumbered(mesh: Mesh, sources: Ints, numbers: Ints) -> Mesh:
    """New vertex `i` is old vertex `sources[i]`. Indices of old vertex `j` become `numbers[j]`."""
    kept = np.zeros(len(numbers), bool)
    kept[sources] = True

    def triangles_of(submeshes: Sequence[Ints]) -> list[Ints]:
        return [numbers.take(triangles) for triangles in submeshes]

    def morph_of(morph: Morph) -> Morph:
        rows = np.flatnonzero(kept.take(morph.vertices))
        rows = rows[numbers.take(morph.vertices[rows]).argsort()]
        return replace(
            morph,
            vertices=numbers.take(morph.vertices[rows]),
            positions=morph.positions.take(rows, 0),
            normals=morph.normals.take(rows, 0),
        )

    return replace(
        mesh,
        streams=[replace(stream, data=stream.data.take(sources, 0)) for stream in mesh.streams],
        attributes=[replace(item, data=item.data.take(sources, 0)) for item in mesh.attributes],
        submeshes=triangles_of(mesh.submeshes),
        lods=[replace(lod, submeshes=triangles_of(lod.submeshes)) for lod in mesh.lods],
        morphs=[morph_of(morph) for morph in mesh.morphs],
    )

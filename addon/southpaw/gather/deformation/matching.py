"""Matches the corners of two meshes that have the same faces in another order.

A Boolean numbers its result anew as its cutter moves, even while the faces stay the same.
"""

from dataclasses import dataclass
from typing import Self

import bpy
import numpy as np

from ...arrays import Ints
from ..buffers import read_cache
from ..meshes.arrays import read_corner_vertices, read_positions


@dataclass(frozen=True)
class Corners:
    """How the corners of a mesh hang together. Each stands for the edge to the next in its face."""

    vertices: Ints
    neighbours: list[list[int]]
    """For each corner, the next in its face and the one across its edge, or -1 for none."""
    places: list[bytes]
    """The positions of both ends of each corner's edge."""

    @classmethod
    def read(cls, mesh: bpy.types.Mesh) -> Self:
        vertices = read_corner_vertices(mesh)
        starts = read_cache(mesh.polygons, "loop_start", np.int32)
        following = np.arange(1, len(vertices) + 1)
        following[np.roll(starts, -1) - 1] = starts
        edges = np.stack([vertices, vertices[following]], axis=1)
        corner_of = {(start, end): corner for corner, (start, end) in enumerate(edges.tolist())}
        across = [corner_of.get((end, start), -1) for start, end in edges.tolist()]
        places = [ends.tobytes() for ends in read_positions(mesh)[edges].round(4) + 0.0]
        return cls(vertices, np.stack([following, across], axis=1).tolist(), places)


def match_corners(first: Corners, second: Corners) -> Ints | None:
    """Returns the corner of `second` for each of `first`, or None if their faces differ.

    The match spreads from edges that have not moved, so each connected part must have one.
    """
    unmoved = {place: corner for corner, place in enumerate(second.places)}
    matched = [-1] * len(first.places)
    for seed, place in enumerate(first.places):
        waiting = [(seed, unmoved[place])] if matched[seed] < 0 and place in unmoved else []
        while waiting:
            corner, other = waiting.pop()
            if (corner < 0) != (other < 0) or (corner >= 0 and matched[corner] not in (-1, other)):
                return None
            if corner >= 0 and matched[corner] < 0:
                matched[corner] = other
                waiting += zip(first.neighbours[corner], second.neighbours[other], strict=True)
    return np.array(matched) if sorted(matched) == list(range(len(second.places))) else None

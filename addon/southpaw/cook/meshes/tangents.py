"""MikkTSpace tangents (Morten Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008).

Around a point, triangles that share edges and the same UV orientation form a fan. A fan's tangent
is the mean of their directions of rising U, weighted by their angles. Only exactly rounded
operations are used, in a fixed order, so that every machine gives the same bits.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Floats, Ints, Mask
from ...threads import in_chunks, in_parallel, taken
from .weld import weld

_TINY = np.finfo(np.float32).tiny
_NEXT, _PREVIOUS = [1, 2, 0], [2, 0, 1]
_BUCKET_CORNERS = 1 << 16

Lookup = Callable[[Ints], Floats]
"""Returns an attribute of the given vertices, with its components along a new last axis."""


@dataclass(frozen=True)
class Tangents:
    """A vertex whose corners lie in several fans is split, and its copies follow it."""

    values: Floats
    """(new vertices, 4), with the bitangent's sign last."""
    triangles: Ints
    copies: Ints
    """For each old vertex, how many new ones it became."""


@dataclass(frozen=True)
class _Terms:
    """Each triangle adds one term to the sum of each of its three fans."""

    directions: Floats
    """(triangles, 3); zero where the UVs have no area."""
    weights: Floats
    """(triangles, 3)."""
    orientations: Ints
    """1 where the UVs are not mirrored, -1 where they are, and 0 without area."""


def find_tangents(
    triangles: Ints, points: Ints, positions: Lookup, normals: Lookup, uvs: Lookup
) -> Tangents:
    """`points` numbers the vertices, equally where position, normal and UV are all equal."""
    terms = _terms(triangles, positions, normals, uvs)
    values = np.empty((len(points), 4), np.float32)
    vertex_of_corner = triangles.ravel()

    def settle(corners: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        """Gives each vertex one of its fans' tangents, and returns the splits for the others."""
        faces, vertices = corners // 3, vertex_of_corner.take(corners).astype(np.intp)
        fans = _fans(corners, faces, vertices, vertex_of_corner, points, terms.orientations)
        weighted = terms.directions.take(faces, axis=0).T * terms.weights.take(corners)
        sums = np.array([np.bincount(fans, axis) for axis in weighted], np.float32)

        def tangents(of_vertices: Ints, in_fans: Ints) -> Floats:
            return _finished(sums.take(in_fans, axis=1), normals(of_vertices), in_fans & 1)

        first = vertices.min()
        local = vertices - first
        own_fans = np.full(local.max() + 1, -1)
        own_fans[local] = fans
        present = np.flatnonzero(own_fans >= 0)
        _rows(values)[present + first] = _rows(tangents(present + first, own_fans.take(present)))

        moved = np.flatnonzero(own_fans.take(local) != fans)
        welded = weld(local.take(moved), len(own_fans), fans.take(moved))
        split = moved.take(welded.sources)
        extra = tangents(vertices.take(split), fans.take(split))
        return corners.take(moved), welded.vertices, vertices.take(split), extra

    splits = in_parallel(settle, _buckets(taken(points, vertex_of_corner), len(points)))
    return _with_splits(values, triangles, splits)


def _terms(triangles: Ints, positions: Lookup, normals: Lookup, uvs: Lookup) -> _Terms:
    count = len(triangles)
    directions, weights = np.empty((2, count, 3), np.float32)
    orientations = np.empty(count, np.int8)

    def measure(part: slice) -> None:
        corners = np.ascontiguousarray(triangles[part].T, np.intp)
        place, normal, uv = (
            np.ascontiguousarray(np.moveaxis(lookup(corners), -1, 0))
            for lookup in (positions, normals, uvs)
        )  # (components, 3 corners, triangles)
        edges = place[:, _NEXT] - place
        (u1, u2), (v1, v2) = uv[:, 1:] - uv[:, :1]
        area, along = u1 * v2 - v1 * u2, v2 * edges[:, 0] + v1 * edges[:, 2]
        lengths = _dot(edges, edges)
        usable = (np.abs(area) > _TINY) & (_dot(along, along) > _TINY) & lengths.all(axis=0)
        orientations[part] = signs = np.sign(area) * usable
        along = _unit(along) * signs
        # A direction gets its unit length back after it is flattened against the corner's normal.
        tilt = _dot(normal, along[:, None])
        weight = _angles(edges, lengths, normal) / np.sqrt(np.maximum(1 - tilt * tilt, 1e-7))
        for axis in range(3):
            directions[part, axis], weights[part, axis] = along[axis], weight[axis]

    in_chunks(measure, count, 1 << 14)
    return _Terms(directions, weights, orientations)


def _angles(edges: Floats, lengths: Floats, normals: Floats) -> Floats:
    """Returns the angle at each corner, in the plane at right angles to its normal."""
    behind = edges[:, _PREVIOUS]
    rise, fall = _dot(normals, edges), _dot(normals, behind)
    spans = np.sqrt(np.abs(lengths - rise * rise)) * np.sqrt(np.abs(lengths[_PREVIOUS] - fall**2))
    cosines = (rise * fall - _dot(edges, behind)) / np.maximum(spans, _TINY)
    # Abramowitz and Stegun 4.4.45, good to 0.00007. numpy's arccos differs between processors.
    x = np.minimum(np.abs(cosines), 1)
    angles = np.sqrt(1 - x) * (1.5707288 + x * (-0.2121144 + x * (0.0742610 - 0.0187293 * x)))
    return np.pi / 2 - np.copysign(np.pi / 2 - angles, cosines)


def _buckets(point_of_corner: Ints, point_count: int) -> list[Ints]:
    """Returns the corners, in groups that fit the processor's cache and hold whole points."""
    wanted = min(max(len(point_of_corner) // _BUCKET_CORNERS, 1), 0xFFFF)
    buckets = (point_of_corner // -(-point_count // wanted)).astype(np.uint16)
    order = np.argsort(buckets, kind="stable")
    starts = np.searchsorted(buckets, np.arange(1, wanted, dtype=np.uint16), sorter=order)
    return [corners for corners in np.split(order, starts) if len(corners)]


def _fans(
    corners: Ints, faces: Ints, vertices: Ints, vertex_of_corner: Ints, points: Ints, signs: Ints
) -> Ints:
    """Returns a small number for each corner's fan, odd where the UVs are not mirrored."""
    own, sign, places = points.take(vertices), signs.take(faces), corners - 3 * faces
    after, before = (
        points.take(vertex_of_corner.take(corners + np.take(steps, places)))
        for steps in ((1, 1, -2), (2, -1, -1))
    )
    proper = (own != after) & (own != before) & (after != before)
    own = (own - own.min()).astype(np.intp)
    fans, unusable = own * 2 + (sign > 0), sign == 0

    def borrow_directions() -> None:
        """A triangle without UV area has no direction, so it takes a neighbour's."""
        if unusable.any():
            nearby = np.arange(own.max() + 1) * 2 + 1
            nearby[own[~unusable]] = fans[~unusable]
            fans[unusable] = nearby[own[unusable]]

    borrow_directions()
    chosen = np.flatnonzero(_may_be_apart(fans, after, before) & proper)
    if len(chosen):
        fans[chosen] = _separated(
            fans[chosen], after[chosen], before[chosen], 2 * int(own.max()) + 2
        )
    borrow_directions()
    return fans


def _may_be_apart(fans: Ints, after: Ints, before: Ints) -> Mask:
    """Marks the corners of all fans but single triangles, pairs with a common edge, and rings."""

    def scrambled(points: Ints) -> Floats:
        product = points.astype(np.uint32) * np.uint32(0x9E3779B1)
        return (product ^ product >> 15).astype(float)

    exits, entries, counts = scrambled(after), scrambled(before), np.bincount(fans)
    all_exits, all_entries = np.bincount(fans, exits), np.bincount(fans, entries)
    # In a ring each neighbour comes once after the point and once before it.
    is_apart = (all_exits != all_entries) & (counts > 1)
    if (is_apart & (counts == 2)).any():
        # In a pair, all entries less a corner's own are the other's.
        joins = (counts.take(fans) == 2) & (all_entries.take(fans) - entries == exits)
        is_apart[fans.compress(joins)] = False
    return is_apart.take(fans)


def _separated(fans: Ints, after: Ints, before: Ints, unused: int) -> Ints:
    """Numbers the fans anew from `unused` up, to separate triangles that no edges connect."""
    entries, exits = fans << 32 | before, fans << 32 | after
    order = np.argsort(entries, kind="stable")
    following = order.take(np.searchsorted(entries.take(order), exits), mode="clip")
    last = entries.take(following) != exits
    ends = np.where(last, np.arange(len(fans)), following)
    for _ in range(len(fans).bit_length()):
        if (reached := last.take(ends)).all():
            break
        ends = ends.take(ends)
    return np.where(reached, unused + 2 * (np.cumsum(last) - 1).take(ends) + (fans & 1), fans)


def _finished(sums: Floats, normals: Floats, upright: Ints) -> Floats:
    """Returns tangents (n, 4). Where a sum has no direction, any across the normal will do."""
    normal = np.ascontiguousarray(normals.T)
    along = _unit(_flattened(sums, normal))
    sound = (np.abs(_dot(along, along) - 1) < 1e-3) & (np.abs(_dot(along, normal)) < 0.5)
    if not sound.all():
        least = np.abs(normal[:, ~sound]).argmin(axis=0)
        along[:, ~sound] = np.identity(3, np.float32)[:, least]
    return np.stack([*_unit(_flattened(along, normal)), upright.astype(np.float32) * 2 - 1], axis=1)


def _with_splits(
    values: Floats, triangles: Ints, splits: list[tuple[Ints, Ints, Ints, Floats]]
) -> Tangents:
    """Each split is corners, their numbers among its vertices, those vertices, their tangents."""
    corners, numbers, vertices, tangents = map(np.concatenate, zip(*splits, strict=True))
    copies = np.ones(len(values), np.int32)
    if not len(vertices):
        return Tangents(values, triangles, copies)
    firsts = np.cumsum([0, *(len(split[2]) for split in splits[:-1])])
    numbers = numbers + firsts.repeat([len(split[0]) for split in splits])
    np.add.at(copies, vertices, 1)
    order, places = np.argsort(vertices, kind="stable"), np.empty(len(vertices), np.intp)
    places[order] = vertices[order] + np.arange(1, len(vertices) + 1)
    triangles = taken(np.cumsum(copies, dtype=np.int32) - copies, triangles)
    triangles.ravel()[corners] = places[numbers]
    values = values.repeat(copies, axis=0)
    values[places] = tangents
    return Tangents(values, triangles, copies)


def _rows(tangents: Floats) -> Array:
    """Returns a view with one element for each tangent, which numpy moves many times faster."""
    return tangents.view(np.complex128)[:, 0]


def _dot(a: Floats, b: Floats) -> Floats:
    result = a[0] * b[0]
    result += a[1] * b[1]
    result += a[2] * b[2]
    return result


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt(_dot(vectors, vectors)), _TINY)


def _flattened(vectors: Floats, normals: Floats) -> Floats:
    return vectors - normals * _dot(vectors, normals)

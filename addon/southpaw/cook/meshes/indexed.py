"""Turns Blender's meshes into indexed ones in file space.

Small meshes with the same layers are joined, cooked as one and parted again, because a numpy call
costs as much for ten vertices as for a thousand.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from ...arrays import Array, Floats, Ints
from ...paw import model
from ...paw.enums import Format, Semantic
from ...report import Warnings
from ...snapshot.meshes import CornerMesh, Deltas, Layer, ShapeKey
from ...space.basis import Basis, clockwise, flip_v
from ...threads import chunks, taken
from .repair import fill_normals, is_finite, make_finite
from .tangents import Lookup, find_tangents
from .weld import all_differ, fingerprints, last_equal, weld

_BATCH_CORNERS = 1 << 15


@dataclass(frozen=True)
class _Indexed:
    triangles: Ints
    corners: Ints
    """For each new vertex, a corner that it came from. They never fall."""
    tangents: tuple[Floats, ...] = ()
    """For each new vertex, in each of the mesh's tangent sets."""


def cook_meshes(meshes: list[CornerMesh], basis: Basis, warnings: Warnings) -> list[model.Mesh]:
    """Empties `meshes` as it goes, so that no array is in memory twice for long."""
    waiting = dict(enumerate(meshes))
    batches = _batches(meshes)
    meshes.clear()
    cooked: dict[int, model.Mesh] = {}
    with np.errstate(all="ignore"):
        for indices in batches:
            batch = [waiting.pop(index) for index in indices]
            cooked.update(zip(indices, _cook(batch, basis, warnings), strict=True))
    return [cooked[index] for index in range(len(cooked))]


def _batches(meshes: Sequence[CornerMesh]) -> list[list[int]]:
    batches: dict[object, list[int]] = {}
    corners: dict[object, int] = {}
    for index, mesh in enumerate(meshes):
        kind: object = index
        if not mesh.shape_keys and len(mesh.corner_vertices) <= _BATCH_CORNERS:
            layers = [(e.semantic, e.format, e.on_corners, e.name) for e in mesh.layers]
            kind = (*layers, mesh.tangent_sets)
        corners[kind] = corners.get(kind, 0) + len(mesh.corner_vertices)
        batches.setdefault((kind, corners[kind] // _BATCH_CORNERS), []).append(index)
    return list(batches.values())


def _cook(batch: list[CornerMesh], basis: Basis, warnings: Warnings) -> Iterator[model.Mesh]:
    joined = _joined(batch)
    if not is_finite(joined):
        for mesh in batch:
            make_finite(mesh, warnings)
        joined = _joined(batch)
    fill_normals(joined)
    indexed = _indexed(joined)
    for uv_set in joined.tangent_sets:
        indexed = _with_tangents(indexed, joined, uv_set, [len(m.layers[0].data) for m in batch])
    morphs = [_morph(key, joined, indexed.corners, basis) for key in joined.shape_keys]

    corner_starts = np.array(_starts(mesh.corner_vertices for mesh in batch), np.int32)
    starts = indexed.corners.searchsorted(corner_starts).tolist()
    streams = _streams(joined, indexed, basis)
    boxes = _boxes(streams[0].data, starts[:-1])
    triangles = clockwise(indexed.triangles)
    del indexed, joined

    triangle_starts = _starts(mesh.triangles for mesh in batch)
    for mesh, box, (start, end), (first, last) in zip(
        batch, boxes, pairwise(starts), pairwise(triangle_starts), strict=True
    ):
        own = streams
        if len(batch) > 1:
            own = [
                model.Stream(e.semantic, e.format, e.data[start:end], e.name, e.color_space)
                for e in streams
            ]
        submeshes = _submeshes(_renumbered(triangles[first:last], start, end), mesh.parts)
        yield model.Mesh(mesh.name, own, submeshes, box, (), morphs, mesh.properties)


def _starts(arrays: Iterable[Array]) -> list[int]:
    """Where each would start if they lay end to end, and then where the last would end."""
    return [0, *accumulate(map(len, arrays))]


def _joined(batch: list[CornerMesh]) -> CornerMesh:
    if len(batch) == 1:
        return batch[0]

    def joined(indices: list[Ints], targets: list[Array]) -> Ints:
        firsts = np.array(_starts(targets[:-1]), np.int32).repeat(list(map(len, indices)))
        return (np.concatenate(indices).T + firsts).T

    corners = [mesh.corner_vertices for mesh in batch]
    layers = [
        replace(alike[0], data=np.concatenate([layer.data for layer in alike]))
        for alike in zip(*(mesh.layers for mesh in batch), strict=True)
    ]
    vertices = joined(corners, [mesh.layers[0].data for mesh in batch])
    triangles = joined([mesh.triangles for mesh in batch], corners)
    return replace(batch[0], layers=layers, corner_vertices=vertices, triangles=triangles)


def _indexed(mesh: CornerMesh) -> _Indexed:
    differing = [layer.data for layer in mesh.layers if layer.on_corners]
    if mesh.shape_keys and mesh.layers[1].on_corners:
        differing.append(_creases(mesh))
    # MikkTSpace parts corners that differ in the last bit, and so must the tangents here.
    keys = fingerprints(differing, exact=bool(mesh.tangent_sets)) if differing else None
    welded = weld(mesh.corner_vertices, len(mesh.layers[0].data), keys)
    if len(welded.sources) == len(mesh.corner_vertices):
        return _Indexed(mesh.triangles, welded.sources)
    return _Indexed(taken(welded.vertices, mesh.triangles), welded.sources)


def _creases(mesh: CornerMesh) -> Ints:
    """Keys that part corners whose normals agree now, but not under some shape key."""
    keys = np.zeros(len(mesh.corner_vertices), np.uint64)
    for normals in (key.normals for key in mesh.shape_keys if len(key.normals.rows)):
        keys[normals.rows] = fingerprints([keys[normals.rows], normals.values])
    return keys


def _with_tangents(indexed: _Indexed, mesh: CornerMesh, uv_set: str, sizes: list[int]) -> _Indexed:
    """`sizes` counts the old vertices of each mesh in the batch."""
    positions, normals = mesh.layers[:2]
    named = (each for each in mesh.layers if each.semantic is Semantic.UV and each.name == uv_set)
    uvs = next(named, Layer(Semantic.UV, Format.FLOAT32X2, np.zeros_like(positions.data[:, :2])))
    vertices = taken(mesh.corner_vertices, indexed.corners)

    def lookup(layer: Layer) -> Lookup:
        rows = indexed.corners if layer.on_corners else vertices
        return lambda chosen: layer.data.take(rows.take(chosen), axis=0)

    # MikkTSpace joins whatever has the same position, normal and UV, and that is all.
    points: Ints = np.arange(len(vertices), dtype=np.int32)
    places = fingerprints([positions.data, np.arange(len(sizes), dtype=np.int32).repeat(sizes)])
    others = (each.on_corners for each in mesh.layers[2:] if each is not uvs)
    if any(others) or mesh.shape_keys or not all_differ(places):
        keys = fingerprints([lookup(normals)(points), lookup(uvs)(points)])
        points = weld(last_equal(places).take(vertices), len(places), keys).vertices
    del places

    found = find_tangents(indexed.triangles, points, *map(lookup, (positions, normals, uvs)))
    earlier = (each.repeat(found.copies, axis=0) for each in indexed.tangents)
    return _Indexed(found.triangles, indexed.corners.repeat(found.copies), (*earlier, found.values))


def _morph(key: ShapeKey, mesh: CornerMesh, corners: Ints, basis: Basis) -> model.Morph:
    def lookup(deltas: Deltas, layer: Layer) -> tuple[Ints, Floats]:
        """For each new vertex, its row in the deltas with a row of zeros put first."""
        rows = np.zeros(len(layer.data), np.intp)
        rows[deltas.rows] = np.arange(1, len(deltas.rows) + 1)
        sources = corners if layer.on_corners else mesh.corner_vertices.take(corners)
        return rows.take(sources), np.concatenate([np.zeros((1, 3), np.float32), deltas.values])

    moved, offsets = lookup(key.positions, mesh.layers[0])
    turned, turns = lookup(key.normals, mesh.layers[1])
    vertices = np.flatnonzero(moved | turned)
    positions = basis.points(offsets.take(moved[vertices], axis=0))
    normals = basis.directions(turns.take(turned[vertices], axis=0))
    return model.Morph(key.name, vertices.astype(np.uint32), positions, normals, key.range)


def _streams(mesh: CornerMesh, indexed: _Indexed, basis: Basis) -> list[model.Stream]:
    """Empties the layers of `mesh`, the large ones first, to free each once it is converted."""
    conversions = {
        Semantic.POSITION: basis.points,
        Semantic.NORMAL: basis.directions,
        Semantic.UV: flip_v,
    }
    streams = {}
    vertices = taken(mesh.corner_vertices, indexed.corners)
    waiting = dict(enumerate(mesh.layers))
    mesh.layers.clear()
    for number in sorted(waiting, key=lambda number: not waiting[number].on_corners):
        each = waiting.pop(number)
        rows = indexed.corners if each.on_corners else vertices
        data = taken(each.data, rows, conversions.get(each.semantic))
        stream = model.Stream(each.semantic, each.format, data, each.name, each.color_space)
        streams[each.semantic, number] = stream
    for number, tangents in enumerate(indexed.tangents):
        for part in chunks(len(tangents)):
            tangents[part] = basis.tangents(tangents[part])
        name = mesh.tangent_sets[number]
        stream = model.Stream(Semantic.TANGENT, Format.FLOAT32X4, tangents, name)
        streams[Semantic.TANGENT, number] = stream
    return [streams[key] for key in sorted(streams)]


def _renumbered(triangles: Ints, start: int, end: int) -> Ints:
    """Counting from `start`, in the smallest type that holds all up to `end`."""
    local = np.empty(triangles.shape, np.uint16 if end - start <= 0xFFFF else np.uint32)
    np.subtract(triangles.T, start, out=local.T, casting="unsafe", order="C")
    return local


def _boxes(positions: Floats, starts: list[int]) -> Floats:
    """(meshes, 2, 3)."""
    ends = [each.reduceat(positions, starts) for each in (np.minimum, np.maximum)]
    return np.array(ends).swapaxes(0, 1)


def _submeshes(triangles: Ints, parts: Ints | None) -> list[Ints]:
    if parts is None:
        return [triangles]
    ordered = taken(triangles, parts.argsort(kind="stable"))
    ends = np.bincount(parts).cumsum().tolist()
    return [ordered[start:end] for start, end in pairwise([0, *ends])]

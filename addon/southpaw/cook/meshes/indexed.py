"""Turns Blender's meshes into indexed ones in file space.

Small meshes with the same layers are joined, cooked as one and split again, because a numpy call
costs as much for ten vertices as for a thousand.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np

from ...arrays import Array, Floats, Ints
from ...paw import model
from ...report import Warnings
from ...snapshot.meshes import CornerAttribute, CornerMesh, Layer, MeshHandover
from ...space.basis import Basis, clockwise
from ...threads import CHUNK, in_chunks, taken
from .repair import is_finite, with_finite_values, with_unit_normals
from .vertices import UnfilledStreams, find_vertices, make_attributes, make_morph

_BATCH_CORNERS = 1 << 15

Values = TypeVar("Values", Layer, CornerAttribute)


def cook_meshes(meshes: MeshHandover, basis: Basis, warnings: Warnings) -> list[model.Mesh]:
    """Takes all of the meshes, and returns them cooked in the same order."""
    cooked: dict[int, model.Mesh] = {}
    with np.errstate(all="ignore"):
        for indices in _batches(meshes):
            batch = [meshes.take(index) for index in indices]
            cooked.update(zip(indices, _cook_batch(batch, basis, warnings), strict=True))
    return [cooked[index] for index in range(len(cooked))]


def _batches(meshes: Iterable[CornerMesh]) -> list[list[int]]:
    """Groups the indices of the meshes that can be joined."""
    batches: dict[object, list[int]] = {}
    corners: dict[object, int] = {}
    for index, mesh in enumerate(meshes):
        kind: object = index
        if not mesh.shape_keys and len(mesh.corner_vertices) <= _BATCH_CORNERS:
            layers = [
                (layer.semantic, layer.format, layer.on_corners, layer.name)
                for layer in mesh.layers
            ]
            attributes = [
                (item.name, item.on_corners, item.data.dtype, item.data.shape[1])
                for item in mesh.attributes
            ]
            kind = (*layers, *attributes, mesh.normals.on_corners, mesh.tangent_sets)
        corners[kind] = corners.get(kind, 0) + len(mesh.corner_vertices)
        batches.setdefault((kind, corners[kind] // _BATCH_CORNERS), []).append(index)
    return list(batches.values())


def _cook_batch(batch: list[CornerMesh], basis: Basis, warnings: Warnings) -> Iterator[model.Mesh]:
    """Empties `batch`, so that each of Blender's arrays is freed once its stream is filled."""
    joined = _joined(batch)
    if not is_finite(joined):
        joined = _joined([with_finite_values(mesh, warnings) for mesh in batch])
    joined = with_unit_normals(joined)
    vertices = find_vertices(joined, [len(mesh.positions) for mesh in batch], basis)
    corner_starts = np.array(_starts(mesh.corner_vertices for mesh in batch), np.int32)
    starts = vertices.corners.searchsorted(corner_starts).tolist()
    # Sorting triangles takes memory for a while, so it comes before the streams are filled.
    submeshes = list(_submeshes_of_batch(batch, clockwise(vertices.triangles), starts))
    morphs = [make_morph(key, joined, vertices, basis) for key in joined.shape_keys]
    attributes = make_attributes(joined, vertices) if joined.attributes else []
    unfilled = UnfilledStreams(joined, vertices)
    labels = [(mesh.name, mesh.properties) for mesh in batch]
    batch.clear()
    del joined, vertices

    positions, *_ = streams = unfilled.fill(basis)
    boxes = _boxes(positions.data, starts[:-1])
    for (name, properties), parts, box, (start, end) in zip(
        labels, submeshes, boxes, pairwise(starts), strict=True
    ):
        own_streams = [
            model.Stream(
                stream.semantic,
                stream.format,
                _rows(stream.data, start, end),
                stream.name,
                stream.color_space,
            )
            for stream in streams
        ]
        own_attributes = [replace(item, data=_rows(item.data, start, end)) for item in attributes]
        yield model.Mesh(name, own_streams, parts, box, (), morphs, properties, own_attributes)


def _submeshes_of_batch(
    batch: list[CornerMesh], triangles: Ints, vertex_starts: list[int]
) -> Iterator[list[Ints]]:
    """Counts each mesh's vertices from 0, in the smallest type that holds them."""
    counts = [len(mesh.triangles) for mesh in batch]
    most = max(end - start for start, end in pairwise(vertex_starts))
    local = np.empty(triangles.shape, np.uint16 if most <= 0xFFFF else np.uint32)
    firsts = np.repeat(np.int32(vertex_starts[:-1]), counts) if len(batch) > 1 else 0

    def fill(part: slice) -> None:
        np.subtract(triangles[part].T, firsts, out=local[part].T, casting="unsafe", order="C")

    in_chunks(fill, len(local), CHUNK if len(batch) == 1 else len(local))
    for mesh, (start, end) in zip(batch, pairwise([0, *accumulate(counts)]), strict=True):
        yield _submeshes(local[start:end], mesh.triangle_slots)


def _rows(array: Array, start: int, end: int) -> Array:
    """A small mesh gets a copy, which fits into the memory that Blender's arrays have left."""
    return array if end - start == len(array) else array[start:end].copy()


def _starts(arrays: Iterable[Array]) -> list[int]:
    """Returns where each array would start if they lay end to end, then where the last ends."""
    return [0, *accumulate(map(len, arrays))]


def _joined(batch: list[CornerMesh]) -> CornerMesh:
    if len(batch) == 1:
        return batch[0]
    positions = [mesh.positions for mesh in batch]
    corners = [mesh.corner_vertices for mesh in batch]
    layers = zip(*(mesh.layers for mesh in batch), strict=True)
    attributes = zip(*(mesh.attributes for mesh in batch), strict=True)
    return replace(
        batch[0],
        positions=np.concatenate(positions),
        normals=_joined_layer([mesh.normals for mesh in batch]),
        layers=tuple(_joined_layer(alike) for alike in layers),
        attributes=tuple(_joined_layer(alike) for alike in attributes),
        corner_vertices=_joined_indices(corners, positions),
        triangles=_joined_indices([mesh.triangles for mesh in batch], corners),
    )


def _joined_layer(layers: Sequence[Values]) -> Values:
    return replace(layers[0], data=np.concatenate([layer.data for layer in layers]))


def _joined_indices(indices: list[Ints], targets: list[Array]) -> Ints:
    """Joins arrays that index into `targets`, for when those are joined too."""
    offsets = np.array(_starts(targets[:-1]), np.int32).repeat(list(map(len, indices)))
    return (np.concatenate(indices).T + offsets).T


def _boxes(positions: Floats, starts: list[int]) -> Floats:
    """Returns the bounds (meshes, 2, 3) of the meshes whose vertices begin at `starts`."""
    if len(starts) == 1 and len(positions) > CHUNK:  # numpy is quick only along long rows.
        whole = len(positions) // 256 * 256
        wide = positions[:whole].reshape(-1, 3 * 256)
        extremes = np.array([wide.min(axis=0), wide.max(axis=0)]).reshape(-1, 3)
        positions = np.concatenate([extremes, positions[whole:]])
    ends = [extreme.reduceat(positions, starts) for extreme in (np.minimum, np.maximum)]
    return np.array(ends).swapaxes(0, 1)


def _submeshes(triangles: Ints, slots: Ints | None) -> list[Ints]:
    if slots is None:
        return [triangles]
    order = slots.argsort(kind="stable")
    starts = slots.searchsorted(np.arange(slots[order[-1]] + 1, dtype=slots.dtype), sorter=order)
    ordered = taken(triangles, order)
    return [ordered[start:end] for start, end in pairwise([*starts.tolist(), len(order)])]

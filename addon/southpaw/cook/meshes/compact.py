"""Quantises vertex streams. One that would lose too much keeps its floats."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...paw.enums import Format, Mapping, Semantic
from ...paw.model import Document, Mesh, Stream
from .renumber import renumbered
from .weld import all_differ, fingerprints, last_equal

POSITION_LIMIT = 1e-3
"""Metres that a coordinate may move, at the largest scale at which its mesh stands in the scene."""
VALUE_LIMIT = 1 / 4000
"""For UVs, a quarter of a texel in a map of 1,000; for colours, as much of white."""

_NORMAL_ERROR = 7e-5
"""Half a step on both axes, at the middle of an octahedron's face: sqrt(18) / 65534."""
_ROUNDING = 2.0**-24
"""What one float32 operation can add, as a share of its result. Decoding takes three."""


def position_limits(document: Document, scale: float) -> list[float]:
    """Returns how far each mesh's coordinates may move in its space. `scale` is the option."""
    largest = np.zeros(len(document.meshes))
    sizes = _largest_scales(document.transforms.world)
    for node, size in zip(document.nodes, sizes, strict=True):
        if node.mesh is not None:
            largest[node.mesh] = max(largest[node.mesh], size)
    for scatter in document.scatters:
        if scatter.mesh is not None:
            size = sizes[scatter.node] * _largest_scales(scatter.instances).max(initial=0)
            largest[scatter.mesh] = max(largest[scatter.mesh], size)
    limits: list[float] = (POSITION_LIMIT * scale / np.where(largest > 0, largest, 1)).tolist()
    return limits


def _largest_scales(matrices: Floats) -> Floats:
    axes = matrices[:, :3, :3]
    return np.sqrt(np.einsum("nij,nij->ni", axes, axes).max(axis=1))


def compacted(mesh: Mesh, position_limit: float) -> Mesh:
    """Returns the mesh with every stream in its smallest format that is exact enough."""
    weights = iter(_weights(mesh.streams_of(Semantic.WEIGHTS)))
    streams, bounds = [], mesh.bounds
    for stream in mesh.streams:
        match stream.semantic:
            case Semantic.POSITION:
                stream, bounds = _on_grid(stream, position_limit)
            case Semantic.NORMAL:
                stream = _normals(stream)
            case Semantic.TANGENT:
                stream = _tangents(stream)
            case Semantic.WEIGHTS:
                stream = next(weights)
            case Semantic.UV | Semantic.COLOR if stream.data.dtype == np.float32:
                stream, _ = _on_grid(stream, VALUE_LIMIT)
        streams.append(stream)
    return replace(mesh, streams=streams, bounds=bounds)


def welded_again(mesh: Mesh) -> Mesh:
    """Merges the vertices that quantising has made equal in all that they hold."""
    values = [stream.data for stream in mesh.streams] + [item.data for item in mesh.attributes]
    keys = fingerprints(values)
    for morph in (morph for morph in mesh.morphs if len(morph.vertices)):
        keys[morph.vertices] = fingerprints([keys[morph.vertices], morph.positions, morph.normals])
    if all_differ(keys):
        return mesh
    leaders = last_equal(keys)
    kept = leaders == np.arange(len(keys))
    return renumbered(mesh, kept.nonzero()[0], (kept.cumsum(dtype=np.uint32) - 1)[leaders])


def _on_grid(stream: Stream, limit: float) -> tuple[Stream, Floats]:
    """Returns the stream in 16 bits, and its least and greatest values (2, components) after that.

    The grid passes through zero and its step is a power of two. So round numbers stay exact, and
    pieces of like size that meet before quantising still meet after it.
    """
    columns = np.array(stream.data.T, order="C")
    width = len(columns)
    ends = np.array([columns.min(axis=1), columns.max(axis=1)])
    lows, highs = ends.tolist()
    extent = max(high - low for low, high in zip(lows, highs, strict=True))
    step = math.ldexp(1, math.frexp(max(extent, 1e-20) / 65534)[1])
    error = step / 2 + _ROUNDING * (2 * 65535 * step + max(map(abs, lows + highs)))
    if not (error <= limit and np.isfinite(ends).all()):
        return stream, ends
    origin = np.array([math.floor(low / step) * step for low in lows], np.float32)
    columns *= 1 / step
    np.rint(columns, out=columns)
    columns -= origin[:, None] / step
    codes = np.zeros((len(stream.data), 2 if width == 2 else 4), np.uint16)
    for axis, column in enumerate(columns):
        codes[:, axis] = column
    quantised = replace(
        stream,
        format=Format.UNORM16X2 if width == 2 else Format.UNORM16X4,
        data=codes,
        scale=(65535 * step,) * width + (1.0,) * (4 - width),
        offset=(*origin.tolist(), *(0.0,) * (4 - width)),
        error=error,
    )
    return quantised, np.rint(ends / step) * step


def _normals(stream: Stream) -> Stream:
    """Octahedral coding: Cigolle and others, "Efficient Representations for Unit Vectors", 2014."""
    columns = np.array(stream.data.T, order="C")
    sizes = np.abs(columns)
    factors = 32767 / np.maximum(sizes.sum(axis=0), 1e-20)
    sizes = sizes[:2] * factors
    folded = np.copysign(np.where(columns[2] < 0, 32767 - sizes[::-1], sizes), columns[:2])
    folded += 32767.5
    codes = np.empty((len(stream.data), 2), np.uint16)
    codes[:, 0], codes[:, 1] = folded
    return replace(
        stream,
        format=Format.UNORM16X2,
        data=codes,
        mapping=Mapping.OCTAHEDRAL,
        scale=(65535 / 32767,) * 2 + (1.0, 1.0),
        offset=(-1.0, -1.0, 0.0, 0.0),
        error=_NORMAL_ERROR,
    )


def _tangents(stream: Stream) -> Stream:
    """Three bytes for the direction are finer than two octahedral ones. -1, 0 and 1 have codes."""
    return replace(
        stream,
        format=Format.UNORM8X4,
        data=(stream.data * 127 + 127.5).astype(np.uint8),
        scale=(255 / 127,) * 4,
        offset=(-1.0,) * 4,
        error=1 / 254 + 8 * _ROUNDING,
    )


def _weights(streams: Sequence[Stream]) -> list[Stream]:
    """Rounds weights to bytes that sum to 255. Rounding up the largest remainders keeps order."""
    if not streams:
        return []
    remainders, codes = np.modf(np.hstack([stream.data for stream in streams]) * 255)
    ranks = np.argsort(-remainders, axis=1, kind="stable").argsort(axis=1)
    codes += ranks < 255 - codes.sum(axis=1, keepdims=True)
    return [
        replace(stream, format=Format.UNORM8X4, data=part.astype(np.uint8), error=1 / 255)
        for stream, part in zip(streams, np.hsplit(codes, len(streams)), strict=True)
    ]

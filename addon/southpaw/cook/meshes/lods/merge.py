"""Joins the meshes that an artist made for each level into one, with one set of streams."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....arrays import Array, Floats, Ints, Matrices
from ....imaging.raster import from_srgb
from ....paw.enums import ColorSpace, Format, Semantic
from ....paw.model import Attribute, Lod, Mesh, Morph, Stream
from ....snapshot.meshes import Farthest
from ....space.transform import determinants
from .error import surface_distance

_ABSENT = {Semantic.TANGENT: (1, 0, 0, 1), Semantic.COLOR: 1}
"""What a level holds for a semantic that only others have, where that is not zero."""

_LEAST_ERROR = 1e-3
"""A level is taken to lose this share of the mesh's size, even if it has the same shape."""

_StreamKey = tuple[Semantic, str, int]
"""The number tells apart the streams of joints or weights, which have no names."""


@dataclass(frozen=True)
class Level:
    """One level, as its object has it."""

    mesh: Mesh
    materials: tuple[int, ...]
    matrix: Matrices
    """It leads into the space of the finest level."""
    joints: Sequence[int] | None
    """Its joints' indices in the merged skin, or None if they stay."""

    def key(self) -> Hashable:
        """The key is equal for the copies of a prefab, whose matrices differ only by rounding."""
        matrix = self.matrix.round(3) + 0.0
        return id(self.mesh), self.materials, matrix.tobytes(), tuple(self.joints or ())


def merged(sources: Sequence[Level], farthest: Farthest) -> tuple[Mesh, tuple[int, ...]]:
    """Returns one mesh of the levels, given finest first, and the materials of its submeshes."""
    meshes = [sources[0].mesh, *map(_moved, sources[1:])]
    materials = list(sources[0].materials)
    used = dict.fromkeys(material for source in sources for material in source.materials)
    materials += [material for material in used if material not in materials]
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])], dtype=np.uint32)
    levels: list[list[Ints]] = []
    for source, mesh, start in zip(sources, meshes, starts, strict=True):
        level: list[Ints] = [np.empty((0, 3), np.uint32)] * len(materials)
        for index, triangles in enumerate(mesh.submeshes):
            slot = materials.index(source.materials[index]) if levels else index
            level[slot] = np.concatenate([level[slot], triangles.astype(np.uint32) + start])
        levels.append(level)
    positions = np.concatenate([mesh.positions for mesh in meshes])
    result = Mesh(
        meshes[0].name,
        _streams(meshes),
        levels[0],
        np.array([positions.min(axis=0), positions.max(axis=0)]),
        _lods(positions, levels, farthest),
        _morphs(meshes, starts),
        {name: value for mesh in meshes[::-1] for name, value in mesh.properties.items()},
        _attributes(meshes),
    )
    return result, tuple(materials)


def _moved(source: Level) -> Mesh:
    """Returns the level's mesh in the space, and on the joints, of the finest level."""
    mesh, linear = source.mesh, source.matrix[:3, :3].astype(np.float32)
    for_normals, sign = np.linalg.inv(linear).T, np.sign(determinants(source.matrix))
    streams, normal_lengths = [], np.ones((len(mesh.positions), 1), np.float32)
    for stream in mesh.streams:
        data = stream.data
        match stream.semantic:
            case Semantic.POSITION:
                data = data @ linear + source.matrix[3, :3].astype(np.float32)
            case Semantic.NORMAL:
                data = data @ for_normals
                normal_lengths = _lengths(data)
                data /= normal_lengths
            case Semantic.TANGENT:
                along = data[:, :3] @ linear
                data = np.hstack([along / _lengths(along), data[:, 3:] * sign], dtype=np.float32)
            case Semantic.JOINTS if source.joints:
                data = np.array(source.joints, np.uint16)[data]
        streams.append(replace(stream, data=data))
    morphs = [
        replace(
            morph,
            positions=morph.positions @ linear,
            normals=morph.normals @ for_normals / normal_lengths[morph.vertices],
        )
        for morph in mesh.morphs
    ]
    submeshes = [triangles[:, :: int(sign)] for triangles in mesh.submeshes]
    return replace(mesh, streams=streams, submeshes=submeshes, morphs=morphs)


def _lengths(vectors: Array) -> Array:
    return np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)


def _streams(meshes: Sequence[Mesh]) -> list[Stream]:
    """Joins every stream that any level has. A level without it repeats its own default."""
    keyed = [_keyed(mesh) for mesh in meshes]
    samples = {key: stream for streams in keyed for key, stream in streams.items()}
    return [
        _joined(
            [streams.get(key) or _substitute(streams, sample) for streams in keyed], sample.name
        )
        for key, sample in sorted(samples.items(), key=lambda item: item[0][0])
    ]


def _keyed(mesh: Mesh) -> dict[_StreamKey, Stream]:
    seen, streams = Counter[tuple[Semantic, str]](), {}
    for stream in mesh.streams:
        kind = stream.semantic, stream.name
        streams[*kind, seen[kind]] = stream
        seen[kind] += 1
    return streams


def _substitute(streams: dict[_StreamKey, Stream], sample: Stream) -> Stream:
    alike = [stream for stream in streams.values() if stream.semantic == sample.semantic]
    if alike and sample.semantic not in (Semantic.JOINTS, Semantic.WEIGHTS):
        return alike[0]
    count = len(next(iter(streams.values())).data)
    data = np.empty((count, sample.data.shape[1]), sample.data.dtype)
    data[:] = 255 if sample.format == Format.UNORM8X4 else _ABSENT.get(sample.semantic, 0)
    return replace(sample, data=data)


def _joined(streams: list[Stream], name: str) -> Stream:
    if len({stream.color_space for stream in streams}) > 1:
        streams = [_linear(stream) for stream in streams]
    data = np.concatenate([stream.data for stream in streams])
    result = replace(streams[0], name=name, data=data)
    if result.semantic != Semantic.JOINTS:
        return result
    if result.data.max() < 256:
        return replace(result, format=Format.UINT8X4, data=result.data.astype(np.uint8))
    return replace(result, format=Format.UINT16X4)


def _linear(stream: Stream) -> Stream:
    if stream.color_space != ColorSpace.SRGB:
        return stream
    data = stream.data / np.float32(255)
    data[:, :3] = from_srgb(data[:, :3])
    return replace(stream, format=Format.FLOAT32X4, color_space=ColorSpace.LINEAR, data=data)


def _attributes(meshes: Sequence[Mesh]) -> list[Attribute]:
    """The finest level that has an attribute decides its type. It is 0 where a level lacks it."""
    joined: dict[str, Array] = {}
    start, count = 0, sum(len(mesh.positions) for mesh in meshes)
    for mesh in meshes:
        for attribute in mesh.attributes:
            rows, width = attribute.data.shape
            data = joined.setdefault(attribute.name, np.zeros((count, width), attribute.data.dtype))
            data[start : start + rows, :width] = attribute.data[:, : data.shape[1]]
        start += len(mesh.positions)
    return [Attribute(name, data) for name, data in joined.items()]


def _morphs(meshes: Sequence[Mesh], starts: Ints) -> list[Morph]:
    """Morphs of one name become one, in the order in which the names first occur."""
    named = defaultdict(list)
    for mesh, start in zip(meshes, starts, strict=True):
        for morph in mesh.morphs:
            named[morph.name].append(replace(morph, vertices=morph.vertices + start))
    return [
        replace(
            morphs[0],
            vertices=np.concatenate([morph.vertices for morph in morphs]),
            positions=np.concatenate([morph.positions for morph in morphs]),
            normals=np.concatenate([morph.normals for morph in morphs]),
        )
        for morphs in named.values()
    ]


def _lods(positions: Floats, levels: list[list[Ints]], farthest: Farthest) -> list[Lod]:
    """Returns the coarser levels. Their errors rise, so that each is picked at some distance."""
    size, full = float(np.ptp(positions, axis=0).max()), np.concatenate(levels[0])
    error, lods = 0.0, []
    for level in levels[1:]:
        triangles = np.concatenate(level)
        error = max(
            error + size * _LEAST_ERROR,
            surface_distance(positions, full, triangles, farthest),
            surface_distance(positions, triangles, full, farthest),
        )
        lods.append(Lod(level, error))
    return lods

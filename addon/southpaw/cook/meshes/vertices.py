"""Decides which face corners share a GPU vertex, and fills the streams and morphs of those."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...paw import model
from ...paw.enums import Format, Semantic
from ...snapshot.meshes import CornerMesh, Deltas, Layer, ShapeKey
from ...space.basis import Basis, flip_v
from ...threads import chunks, taken
from .weld import all_differ, fingerprints, last_equal, weld


@dataclass(frozen=True)
class Vertices:
    """The GPU's vertices, which are Blender's split wherever their corners differ."""

    triangles: Ints
    corners: Ints
    """For each vertex, a corner that it came from. These never fall."""
    tangents: tuple[Floats, ...] = ()
    """(vertices, 4) in file space, for each of the mesh's tangent sets."""


def find_vertices(mesh: CornerMesh, sizes: list[int], basis: Basis) -> Vertices:
    """`sizes` counts Blender's vertices in each of the meshes that were joined into this one."""
    differing = [layer.data for layer in (mesh.normals, *mesh.layers) if layer.on_corners]
    # As integers, the engine's own values are compared exactly.
    differing += [item.data.view(np.int32) for item in mesh.attributes if item.on_corners]
    if mesh.shape_keys and mesh.normals.on_corners:
        differing.append(_creases(mesh))
    # MikkTSpace separates corners that differ in the last bit, and so must the tangents here.
    keys = fingerprints(differing, exact=bool(mesh.tangent_sets)) if differing else None
    welded = weld(mesh.corner_vertices, len(mesh.positions), keys)
    unshared = len(welded.sources) == len(mesh.corner_vertices)
    triangles = mesh.triangles if unshared else taken(welded.vertices, mesh.triangles)
    vertices = Vertices(triangles, welded.sources)
    del keys, welded
    for uv_set in mesh.tangent_sets:
        vertices = _with_tangents(vertices, mesh, uv_set, sizes)
        tangents = vertices.tangents[-1]
        for part in chunks(len(tangents)):
            tangents[part] = basis.tangents(tangents[part])
    return vertices


def _creases(mesh: CornerMesh) -> Ints:
    """Returns keys that separate corners whose normals agree now, but not under some shape key."""
    keys = np.zeros(len(mesh.corner_vertices), np.uint64)
    for normals in (key.normals for key in mesh.shape_keys if len(key.normals.rows)):
        keys[normals.rows] = fingerprints([keys[normals.rows], normals.values])
    return keys


def _with_tangents(vertices: Vertices, mesh: CornerMesh, uv_set: str, sizes: list[int]) -> Vertices:
    from .tangents import Lookup, find_tangents  # Most meshes need not wait for this import.

    positions = Layer(Semantic.POSITION, Format.FLOAT32X3, mesh.positions)
    named = (layer for layer in mesh.layers_of(Semantic.UV) if layer.name == uv_set)
    no_uvs = Layer(Semantic.UV, Format.FLOAT32X2, np.zeros((len(mesh.positions), 2), np.float32))
    uvs = next(named, no_uvs)
    sources = taken(mesh.corner_vertices, vertices.corners)

    def lookup(layer: Layer) -> Lookup:
        rows = vertices.corners if layer.on_corners else sources
        return lambda chosen: layer.data.take(rows.take(chosen), axis=0)

    # MikkTSpace joins whatever has the same position, normal and UV, and that is all.
    points: Ints = np.arange(len(sources), dtype=np.int32)
    places = fingerprints([mesh.positions, np.arange(len(sizes), dtype=np.int32).repeat(sizes)])
    split_by_others = any(layer.on_corners for layer in mesh.layers if layer is not uvs)
    if split_by_others or mesh.attributes or mesh.shape_keys or not all_differ(places):
        keys = fingerprints([lookup(mesh.normals)(points), lookup(uvs)(points)])
        points = weld(last_equal(places).take(sources), len(places), keys).vertices
    del places

    found = find_tangents(vertices.triangles, points, *map(lookup, (positions, mesh.normals, uvs)))
    earlier = (tangents.repeat(found.copies, axis=0) for tangents in vertices.tangents)
    corners = vertices.corners.repeat(found.copies)
    return Vertices(found.triangles, corners, (*earlier, found.values))


def make_morph(key: ShapeKey, mesh: CornerMesh, vertices: Vertices, basis: Basis) -> model.Morph:
    """Returns a shape key as the deltas of only those vertices that change."""

    def lookup(deltas: Deltas, on_corners: bool) -> tuple[Ints, Floats]:
        """Returns each vertex's row in the deltas, and the deltas with a row of zeros put first."""
        rows = np.zeros(len(mesh.corner_vertices if on_corners else mesh.positions), np.intp)
        rows[deltas.rows] = np.arange(1, len(deltas.rows) + 1)
        sources = vertices.corners if on_corners else mesh.corner_vertices.take(vertices.corners)
        return rows.take(sources), np.concatenate([np.zeros((1, 3), np.float32), deltas.values])

    position_rows, position_deltas = lookup(key.positions, False)
    normal_rows, normal_deltas = lookup(key.normals, mesh.normals.on_corners)
    changed = np.flatnonzero(position_rows | normal_rows)
    positions = basis.points(position_deltas.take(position_rows[changed], axis=0))
    normals = basis.directions(normal_deltas.take(normal_rows[changed], axis=0))
    return model.Morph(key.name, changed.astype(np.uint32), positions, normals, key.range)


def make_attributes(mesh: CornerMesh, vertices: Vertices) -> list[model.Attribute]:
    sources = taken(mesh.corner_vertices, vertices.corners)
    return [
        model.Attribute(
            item.name, taken(item.data, vertices.corners if item.on_corners else sources)
        )
        for item in mesh.attributes
    ]


class UnfilledStreams:
    """Holds only what a mesh's streams are made of, and lets go of each layer as it fills them."""

    def __init__(self, mesh: CornerMesh, vertices: Vertices) -> None:
        positions = Layer(Semantic.POSITION, Format.FLOAT32X3, mesh.positions)
        self._layers = dict(enumerate((positions, mesh.normals, *mesh.layers)))
        self._corners = vertices.corners
        self._sources = taken(mesh.corner_vertices, vertices.corners)
        self._tangents = [
            model.Stream(Semantic.TANGENT, Format.FLOAT32X4, tangents, name)
            for name, tangents in zip(mesh.tangent_sets, vertices.tangents, strict=True)
        ]

    def fill(self, basis: Basis) -> list[model.Stream]:
        """Returns the streams in file space, in the order of their semantics."""
        conversions = {
            Semantic.POSITION: basis.points,
            Semantic.NORMAL: basis.directions,
            Semantic.UV: flip_v,
        }
        streams = {}
        # Layers on corners are the large ones, so they are freed first.
        for number in sorted(self._layers, key=lambda number: not self._layers[number].on_corners):
            layer = self._layers.pop(number)
            rows = self._corners if layer.on_corners else self._sources
            data = taken(layer.data, rows, conversions.get(layer.semantic))
            stream = model.Stream(layer.semantic, layer.format, data, layer.name, layer.color_space)
            streams[number] = stream
        in_order = [*(streams[number] for number in sorted(streams)), *self._tangents]
        return sorted(in_order, key=lambda stream: stream.semantic)

"""One file for each rule of the format, which breaks that rule first."""

import struct
from functools import cache

import numpy as np

from southpaw.paw import enums, model, schema

from .damage import FIXTURE, changed, entry, records
from .format import document, encoded

SOUND = FIXTURE.read_bytes()

# table, record, field, value, what Python says, what C says
_FIELDS = [
    ("texts", -1, "value", 65, "texts must start and end", "directory"),
    ("nodes", 0, "name", 1 << 20, "nodes.name is out of range", "reference"),
    ("nodes", 0, "name", 2, "nodes.name is out of range", "reference"),
    ("nodes", 0, "mesh", 3, "nodes.mesh is out of range", "reference"),
    ("slots", 0, "value", 0xFFFFFFFF, "slots.value is out of range", "reference"),
    ("clips", 0, "tracks.first", 0xFFFFFFFF, "clips.tracks is out of range", "reference"),
    ("meshes", 0, "indices.offset", 8, "meshes.indices is out of range", "reference"),
    ("meshes", 0, "indices.size", (1 << 64) - 16, "meshes.indices is out of range", "reference"),
    ("lights", 0, "kind", 5, "lights.kind is out of range", "reference"),
    ("clips", 0, "tracks.count", 12, "tracks are used twice", "reference"),
    ("images", 0, "data.size", len(SOUND), "file are used twice", "reference"),
    ("nodes", 0, "parent", 0, "nodes comes before its parent", "hierarchy"),
    ("collections", 0, "parent", 1, "collections comes before its parent", "hierarchy"),
    ("nodes", 5, "depth", 1, "depth does not follow", "hierarchy"),
    ("nodes", 0, "materials.count", 1, "materials do not match", "hierarchy"),
    ("scatters", 0, "materials.count", 0, "materials do not match", "hierarchy"),
    ("nodes", 6, "weights.count", 1, "weights do not match", "hierarchy"),
    ("skins", 0, "joints.count", 0, "no joints", "hierarchy"),
    ("skins", 0, "joints.count", 1, "too few joints", "hierarchy"),
    ("scatters", 0, "instances.count", 0, "no instances", "hierarchy"),
    ("cameras", 0, "node", 0, "does not hold it", "hierarchy"),
    ("nodes", 0, "camera", 0, "two nodes hold one camera", "hierarchy"),
    ("cameras", 0, "projections.count", 9, "lacks a projection", "hierarchy"),
    ("meshes", 0, "vertex_count", schema.MAX_RECORDS + 1, "too many vertices", "limit"),
    ("meshes", 0, "index_count", schema.MAX_INDICES + 2, "too many indices", "limit"),
    ("meshes", 0, "index_size", 1, "2 or 4 bytes", "mesh"),
    ("meshes", 0, "index_size", 4, "indices have the wrong size", "mesh"),
    ("lods", 0, "submeshes.count", 1, "lacks a submesh", "mesh"),
    ("submeshes", 4, "index_count", 4, "splits a triangle", "mesh"),
    ("submeshes", 4, "first_index", 3, "outside its indices", "mesh"),
    ("submeshes", 1, "first_index", 0, "not end to end", "mesh"),
    ("morphs", 0, "normals.size", 0, "normals have the wrong size", "mesh"),
    ("meshes", 0, "streams.count", 0, "no streams", "mesh"),
    ("streams", 0, "semantic", enums.Semantic.NORMAL, "does not hold positions", "mesh"),
    ("streams", 0, "format", enums.Format.FLOAT32X4, "stride does not fit", "mesh"),
    ("streams", 0, "stride", 16, "stream has the wrong size", "mesh"),
    ("streams", 0, "mapping", enums.Mapping.OCTAHEDRAL, "cannot be octahedral", "mesh"),
    ("streams", 0, "format", enums.Format.FLOAT32X2, "does not fit its semantic", "mesh"),
    ("streams", 8, "format", enums.Format.UNORM8X4, "does not fit its semantic", "mesh"),
    ("streams", 10, "semantic", enums.Semantic.COLOR, "pairs of streams", "mesh"),
    ("meshes", 0, "joint_count", 1, "counts joints but has no stream", "mesh"),
    ("images", 1, "levels.count", 0, "levels do not fit its kind", "image"),
    ("images", 1, "compression", enums.Compression.NONE, "levels do not fit its kind", "image"),
    ("images", 1, "width", 16, "width does not follow", "image"),
    ("levels", 1, "height", 1, "height does not follow", "image"),
    ("images", 1, "file_size", 33, "image has the wrong size", "image"),
    ("levels", 1, "offset", 25, "outside its image", "image"),
    ("levels", 0, "height", 5, "does not fit its texels", "image"),
    ("images", 1, "compression", enums.Compression.BC7, "does not fit its texels", "image"),
    ("tracks", 0, "times.count", 0, "no keys", "track"),
    ("tracks", 0, "codes.count", 3, "codes do not fit", "track"),
    ("tracks", 1, "interpolation", enums.Interpolation.CUBIC, "values do not fit", "track"),
    ("tracks", 3, "morph", 2, "morph does not exist", "track"),
    ("properties", 5, "depth", 1, "in no group or list", "property"),
    ("properties", 1, "numbers.count", 0, "lacks its number", "property"),
    ("info", 0, "properties.first", 14, "start inside a group", "reference"),
    ("meshes", 1, "joint_count", 1, "names no joint", "index"),
]


def _poked(offset, code, value):
    data = bytearray(SOUND)
    struct.pack_into(code, data, int(offset), value)
    return bytes(data)


def _listed(table, field, value):
    data = bytearray(SOUND)
    entry(data, table)[field] = value
    return bytes(data)


def _chain(length):
    data = bytearray(encoded(document([model.Node("")])))
    nodes = np.repeat(records(data, "nodes"), length)
    nodes["depth"], nodes["parent"][1:] = np.arange(length), np.arange(length - 1)
    data += bytes(-len(data) % 16)
    entry(data, "nodes")["offset"], entry(data, "nodes")["count"] = len(data), length
    data += nodes.tobytes()
    struct.pack_into("<Q", data, 16, len(data))
    return bytes(data)


def _nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return encoded(document([], properties={"a": value}))


@cache
def at_the_limits():
    return [_chain(schema.MAX_DEPTH), _nested(schema.MAX_PROPERTY_DEPTH)]


@cache
def faults():
    """Each is a file, words of Python's error and words of C's."""
    indices = records(SOUND, "meshes")["indices"]["offset"][0]
    moved = records(SOUND, "morphs")["vertices"]["offset"][0]
    return [
        *((changed(SOUND, *fault[:4]), *fault[4:]) for fault in _FIELDS),
        (b"", "truncated to 0 bytes", "truncated"),
        (b"BLENDER-v402", "not a .paw file", "not a .paw file"),
        (SOUND.replace(b"\r\n", b"\n", 1), "not a .paw file", "not a .paw file"),
        (_poked(8, "<I", schema.VERSION + 1), f"is version {schema.VERSION + 1}", "version"),
        (_poked(12, "<I", schema.MAX_TABLES + 1), "1,025 tables, past the limit", "limit"),
        (_poked(12, "<I", schema.MAX_TABLES), "directory does not fit", "directory"),
        (_poked(16, "<Q", schema.MAX_FILE_SIZE + 1), "bytes, past the limit", "limit"),
        (_listed("nodes", "count", schema.MAX_RECORDS + 1), "nodes, past the limit", "limit"),
        (_listed("nodes", "count", schema.MAX_RECORDS), "lies outside", "directory"),
        (_listed("nodes", "offset", 8), "misaligned", "directory"),
        (_listed("nodes", "record_size", 8), "cannot have 8 bytes", "directory"),
        (_listed("levels", "record_size", 36), "cannot have 36 bytes", "directory"),
        (_listed("weights", "record_size", 8), "cannot have 8 bytes", "directory"),
        (_listed("events", "tag", b"NODE"), "nodes table twice", "directory"),
        (_listed("info", "tag", b"NEWS"), "one info record", "directory"),
        (_poked(indices, "<H", 4), "an index names no vertex", "index"),
        (_poked(moved, "<I", 4), "a morph names no vertex", "index"),
        (_chain(schema.MAX_DEPTH + 1), "more than 65,536 nodes", "limit"),
        (_nested(schema.MAX_PROPERTY_DEPTH + 1), "nested too deeply", "limit"),
    ]

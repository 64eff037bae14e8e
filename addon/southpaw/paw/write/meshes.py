"""Writes meshes, with the fields that follow from their arrays."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ...arrays import Ints
from .. import model, schema
from ..enums import AttributeType, Semantic
from .container import Extent, refuse_past
from .posed_bounds import joint_boxes, morph_boxes
from .records import RecordWriter


def write_mesh(out: RecordWriter, mesh: model.Mesh) -> None:
    """All levels of detail share one block of indices, with full detail first."""
    vertex_count = len(mesh.positions)
    levels = [mesh.submeshes, *(lod.submeshes for lod in mesh.lods)]
    spans, index_count = [], 0
    for submeshes in levels:
        spans.append(_write_submeshes(out, submeshes, index_count))
        index_count += sum(triangles.size for triangles in submeshes)
    refuse_past(schema.MAX_RECORDS, vertex_count, "vertices in one mesh")
    refuse_past(schema.MAX_INDICES, index_count, "indices in one mesh")

    # 0xFFFF restarts a strip on some APIs, so it is never a vertex.
    index_type = np.dtype("<u2" if vertex_count <= 0xFFFF else "<u4")
    indices = [triangles.astype(index_type, copy=False) for level in levels for triangles in level]
    strides = [stream.data.itemsize * stream.data.shape[1] for stream in mesh.streams]
    joints = [stream.data for stream in mesh.streams_of(Semantic.JOINTS)]
    joint_count = max((int(data.max()) + 1 for data in joints), default=0)
    changed = [len(morph.vertices) for morph in mesh.morphs]
    out.add_one(
        "meshes",
        mesh,
        submeshes=spans[0],
        streams=out.add("streams", mesh.streams, stride=strides),
        lods=out.add("lods", mesh.lods, submeshes=spans[1:]),
        morphs=out.add("morphs", mesh.morphs, count=changed, **morph_boxes(mesh.morphs)),
        attributes=write_attributes(out, mesh.attributes),
        indices=out.block(*indices),
        vertex_count=vertex_count,
        index_count=index_count,
        index_size=index_type.itemsize,
        joint_count=joint_count,
        joint_boxes=joint_boxes(mesh, joint_count),
    )


def write_attributes(out: RecordWriter, attributes: Sequence[model.Attribute]) -> Extent:
    types = [AttributeType[attribute.data.dtype.name.upper()] for attribute in attributes]
    components = [attribute.data.shape[1] for attribute in attributes]
    return out.add("attributes", attributes, type=types, components=components)


def _write_submeshes(out: RecordWriter, submeshes: Sequence[Ints], first_index: int) -> Extent:
    counts = [triangles.size for triangles in submeshes]
    firsts = list(accumulate(counts[:-1], initial=first_index))
    return out.add("submeshes", submeshes, first_index=firsts, index_count=counts)

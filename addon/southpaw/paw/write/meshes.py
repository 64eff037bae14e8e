"""Writes meshes, with the fields that follow from their arrays."""

from collections.abc import Sequence
from itertools import accumulate, chain, islice, pairwise, starmap

from .. import model, schema
from ..enums import AttributeType, Semantic
from .container import NOTHING, Extent, refuse_past
from .posed_bounds import joint_boxes, morph_boxes
from .records import RecordWriter


def write_meshes(out: RecordWriter, meshes: Sequence[model.Mesh]) -> None:
    """Fills each table for all meshes at once, which is many times quicker for small ones.

    A mesh's levels of detail share one block of indices, with full detail first.
    """
    levels = [[mesh.submeshes, *(lod.submeshes for lod in mesh.lods)] for mesh in meshes]
    submeshes = [list(chain.from_iterable(of_mesh)) for of_mesh in levels]
    vertex_counts = [len(mesh.positions) for mesh in meshes]
    sizes = [[part.size for part in parts] for parts in submeshes]
    index_starts = [[0, *accumulate(of_mesh)] for of_mesh in sizes]
    index_counts = [starts.pop() for starts in index_starts]
    refuse_past(schema.MAX_RECORDS, max(vertex_counts, default=0), "vertices in one mesh")
    refuse_past(schema.MAX_INDICES, max(index_counts, default=0), "indices in one mesh")

    level_spans = iter(
        _add_groups(
            out,
            "submeshes",
            list(chain.from_iterable(levels)),
            first_index=list(chain.from_iterable(index_starts)),
            index_count=list(chain.from_iterable(sizes)),
        )
    )
    spans = [list(islice(level_spans, len(of_mesh))) for of_mesh in levels]
    lod_spans = [span for of_mesh in spans for span in of_mesh[1:]]
    streams = [stream.data for mesh in meshes for stream in mesh.streams]
    strides = [data.itemsize * data.shape[1] for data in streams]
    morphs = [morph for mesh in meshes for morph in mesh.morphs]
    morph_columns = {"count": [len(morph.vertices) for morph in morphs], **morph_boxes(morphs)}
    # 0xFFFF restarts a strip on some APIs, so it is never a vertex.
    index_sizes = [2 if count <= 0xFFFF else 4 for count in vertex_counts]
    joint_counts = list(map(_joint_count, meshes))
    out.add(
        "meshes",
        meshes,
        submeshes=[of_mesh[0] for of_mesh in spans],
        streams=_add_groups(out, "streams", [mesh.streams for mesh in meshes], stride=strides),
        lods=_add_groups(out, "lods", [mesh.lods for mesh in meshes], submeshes=lod_spans),
        morphs=_add_groups(out, "morphs", [mesh.morphs for mesh in meshes], **morph_columns),
        attributes=[write_attributes(out, mesh.attributes) for mesh in meshes],
        indices=[
            out.block(*(part.astype(f"<u{size}", copy=False) for part in parts))
            for parts, size in zip(submeshes, index_sizes, strict=True)
        ],
        vertex_count=vertex_counts,
        index_count=index_counts,
        index_size=index_sizes,
        joint_count=joint_counts,
        joint_boxes=list(map(joint_boxes, meshes, joint_counts)),
    )


def write_attributes(out: RecordWriter, attributes: Sequence[model.Attribute]) -> Extent:
    if not attributes:
        return NOTHING
    types = [AttributeType[attribute.data.dtype.name.upper()] for attribute in attributes]
    components = [attribute.data.shape[1] for attribute in attributes]
    return out.add("attributes", attributes, type=types, components=components)


def _add_groups(
    out: RecordWriter, table: str, groups: Sequence[Sequence[object]], **columns: object
) -> list[range]:
    """Appends the records of all groups, and returns the span of each group."""
    first = out.add(table, list(chain.from_iterable(groups)), **columns).start
    return list(starmap(range, pairwise(accumulate(map(len, groups), initial=first))))


def _joint_count(mesh: model.Mesh) -> int:
    joints = mesh.streams_of(Semantic.JOINTS)
    return max(int(stream.data.max()) for stream in joints) + 1 if joints else 0

"""The tables of meshes, with their streams, levels of detail and morph targets."""

from .. import enums
from ..fields import (
    BOX,
    F32,
    NAME,
    PROPERTIES,
    U32,
    Block,
    Choice,
    Field,
    Span,
    Text,
    array,
    floats,
    table,
)

FORMATS = {
    enums.Format.FLOAT32X2: ("<f4", 2),
    enums.Format.FLOAT32X3: ("<f4", 3),
    enums.Format.FLOAT32X4: ("<f4", 4),
    enums.Format.UNORM8X4: ("<u1", 4),
    enums.Format.UNORM16X2: ("<u2", 2),
    enums.Format.UNORM16X4: ("<u2", 4),
    enums.Format.UINT8X4: ("<u1", 4),
    enums.Format.UINT16X4: ("<u2", 4),
}
"""The type and the number of components of each format."""

COMPONENTS = {
    enums.Semantic.POSITION: 3,
    enums.Semantic.NORMAL: 3,
    enums.Semantic.TANGENT: 4,
    enums.Semantic.UV: 2,
    enums.Semantic.COLOR: 4,
    enums.Semantic.JOINTS: 4,
    enums.Semantic.WEIGHTS: 4,
}
"""The numbers in a decoded element. A format has at least as many, unless it is octahedral."""

TABLES = (
    table(
        "meshes", "mesh", b"MESH", "Indexed triangles, clockwise from the front.",
        Field("indices", Block(), "Of all submeshes and levels of detail."),
        NAME,
        Field("vertex_count", U32, "Elements in each stream."),
        Field("index_count", U32, "Indices in `indices`."),
        Field("index_size", U32, "Bytes in an index: 2 or 4."),
        Field("joint_count", U32, "Every JOINTS value is less. 0 for a mesh without them."),
        Field("streams", Span("streams"), "The first holds the positions."),
        Field("submeshes", Span("submeshes"), "At full detail, one for each material."),
        Field("lods", Span("lods"), "The coarser levels, finest first."),
        Field("morphs", Span("morphs"), "Morph targets."),
        Field("bounds", BOX, "Least and greatest corner of the stored positions."),
        PROPERTIES,
        Field("reserved", U32, "Zero."),
    ),
    table(
        "streams", "stream", b"STRM", "One vertex attribute, ready for a vertex buffer.",
        Field("data", Block(), "`stride` bytes for each vertex."),
        Field("name", Text(), "Of the UV set or colour attribute; for tangents, of their UV set."),
        Field("semantic", Choice(enums.Semantic),
              "The first UV or COLOR stream is the mesh's default."),
        Field("format", Choice(enums.Format), "Of one element."),
        Field("stride", U32, "Bytes from one element to the next."),
        Field("color_space", Choice(enums.ColorSpace), "DATA unless it holds colours."),
        Field("mapping", Choice(enums.Mapping), "OCTAHEDRAL unfolds x and y into a unit vector."),
        Field("scale", floats(4), "Multiplies what the input assembler reads."),
        Field("offset", floats(4), "Is then added."),
        Field("error", F32, "The most that quantising changed any decoded component."),
        Field("reserved", U32, "Zero."),
    ),
    table(
        "submeshes", "submesh", b"SUBM", "The triangles of one draw call.",
        Field("first_index", U32, "A multiple of 3."),
        Field("index_count", U32, "A multiple of 3. It can be 0 in a mesh with levels of detail."),
    ),
    table(
        "lods", "lod", b"LODS", "A coarser level of a mesh, on the same streams.",
        Field("submeshes", Span("submeshes"), "As many as at full detail, for the same materials."),
        Field("error", F32, "Metres, in the mesh's space, by which it departs from full detail."),
    ),
    table(
        "morphs", "morph", b"MRPH", "A sparse morph target. It applies before the skin.",
        Field("vertices", Block(), "The vertices that it changes: rising uint32."),
        Field("positions", Block(), "Three float32 for each, added times the weight."),
        Field("normals", Block(), "The same for normals, which are then normalised."),
        NAME,
        Field("count", U32, "Vertices that it changes."),
        Field("range", floats(2), "The ends of its slider in Blender."),
    ),
    array("weights", "weight", b"WGHT", "The stored weight of one morph on one node.", F32),
    table(
        "mesh_attributes", "mesh_attributes", b"MATR", "The engine's own data on a mesh.",
        Field("attributes", Span("attributes"), "Each has a value for every vertex."),
        parallel_to="meshes",
    ),
    table(
        "attributes", "attribute", b"ATTR", "An attribute or vertex group, in Blender's own axes.",
        Field("data", Block(), "`components` numbers of four bytes for each vertex or instance."),
        NAME,
        Field("type", Choice(enums.AttributeType, growing=True), "Of each number."),
        Field("components", U32, "From 1 to 16."),
        Field("reserved", U32, "Zero."),
    ),
)  # fmt: skip

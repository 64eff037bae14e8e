"""The tables from which the readers work out the bounds of a mesh in any pose."""

from ..fields import BOX, Field, Span, array, floats, table

TABLES = (
    table(
        "mesh_boxes", "mesh_box", b"MBOX", "Where each joint acts on a mesh.",
        Field("joint_boxes", Span("joint_boxes"),
              "One for each joint. The mesh's `bounds` stand for any that is missing."),
        parallel_to="meshes",
    ),
    array(
        "joint_boxes", "joint_box", b"JBOX",
        "The box of the stored positions that a joint moves. Its corners are swapped if none.",
        BOX,
    ),
    table(
        "morph_boxes", "morph_box", b"OBOX", "How far a morph moves vertices at weight 1.",
        Field("least_offset", floats(3), "At most 0, or 1 if the file does not say.", default=1),
        Field("greatest_offset", floats(3), "At least 0, or -1 if it does not say.", default=-1),
        parallel_to="morphs",
    ),
)  # fmt: skip

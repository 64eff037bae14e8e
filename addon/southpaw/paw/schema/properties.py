"""The tables of custom properties and of all strings."""

from .. import enums
from ..fields import (
    U32,
    Choice,
    Field,
    Number,
    Ref,
    Span,
    Text,
    array,
    table,
)

TABLES = (
    table(
        "properties", "property", b"PROP", "A custom property. Members follow their GROUP or LIST.",
        Field("name", Text(), "Its key; empty in a LIST."),
        Field("type", Choice(enums.PropertyType), "Its type."),
        Field("depth", U32, "Groups and lists around it."),
        Field("text", Text(), "A TEXT or REFERENCE."),
        Field("numbers", Span("numbers"), "One for a BOOL, INT or FLOAT; any for an array."),
    ),
    table(
        "property_targets", "property_target", b"PTGT", "What a REFERENCE to an object points at.",
        Field("node", Ref("nodes", optional=True), "In the nearest copy of a collection instance."),
        parallel_to="properties",
    ),
    array("numbers", "number", b"NUMB", "One number of a custom property.", Number("<f8")),
    array(
        "texts", "text", b"TEXT", "One byte of a string. The first and last are 0.",
        Number("<u1"),
    ),
)  # fmt: skip

"""The generated parts of docs/format.md."""

from collections.abc import Iterable
from enum import Enum

import numpy as np

from southpaw.paw import schema
from southpaw.paw.fields import Bits, Block, Choice, Field, Number, Ref, Span, Table, Text

from .names import ENUMS, LIMITS

_LIMITED = {
    "MAX_FILE_SIZE": "Bytes in a file",
    "MAX_TABLES": "Tables in the directory",
    "MAX_RECORDS": "Records in a table, and vertices in a mesh",
    "MAX_INDICES": "Indices in a mesh",
    "MAX_DEPTH": "Nodes in one chain of parents",
    "MAX_PROPERTY_DEPTH": "Groups and lists around a property",
}


def limits() -> str:
    """The most of each thing."""
    return _table(["What", "At most"], ([_LIMITED[name], f"{n:,}"] for name, n in LIMITS.items()))


def records() -> str:
    """A section for each table of records, and one for all tables of plain numbers."""
    arrays = [
        [
            f"`{table.name}`",
            f"`{table.tag.decode()}`",
            table.dtype.itemsize,
            _type(field),
            "yes" if table.shared else "no",
            table.doc,
        ]
        for table in schema.TABLES.values()
        for field in table.fields
        if table.packed
    ]
    sections = [_record(table) for table in schema.TABLES.values() if not table.packed]
    heading = ["Table", "Tag", "Bytes", "Type", "Shared", "Meaning"]
    return "\n\n".join([*sections, "### Arrays", _table(heading, arrays)])


def enumerations() -> str:
    """Every choice and flag, with the numbers that go with some of them."""
    rows = [[f"`{kind.__name__}`", ", ".join(map(_member, kind)), kind.__doc__] for kind in ENUMS]
    return _table(["Name", "Values", "Meaning"], rows)


def sizes() -> str:
    """The numbers that go with semantics, motions and compressions."""
    kinds: list[tuple[str, Iterable[tuple[Enum, int]]]] = [
        ("Components of a `Semantic`", schema.COMPONENTS.items()),
        ("Width of a `Motion`", schema.WIDTHS.items()),
        ("Block bytes of a `Compression`", schema.BLOCK_BYTES.items()),
    ]
    rows = [[what, ", ".join(f"{key.name}: {n}" for key, n in pairs)] for what, pairs in kinds]
    return _table(["Size", "Values"], rows)


SECTIONS = {"limits": limits, "records": records, "enumerations": enumerations, "sizes": sizes}


def _table(heading: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def _member(member: Enum) -> str:
    return f"{member.value} {member.name}"


def _type(field: Field) -> str:
    match field.kind:
        case Number(code, shape):
            number = np.dtype(code)
            return f"{number.kind}{8 * number.itemsize}" + "".join(f"[{n}]" for n in shape)
        case Text() | Block():
            return type(field.kind).__name__.lower()
        case Ref(table, optional):
            return f"{'optional ' * optional}ref to `{table}`"
        case Span(table):
            return f"span of `{table}`"
        case Choice(values, growing):
            return f"{'growing ' * growing}choice of `{values.__name__}`"
        case Bits(values):
            return f"flags of `{values.__name__}`"


def _record(table: Table) -> str:
    offsets = table.dtype.fields
    assert offsets
    heading = ["Offset", "Field", "Type", "Meaning"]
    rows = [
        [offsets[field.name][1], f"`{field.name}`", _type(field), field.doc]
        for field in table.fields
    ]
    facts = [f"Tag `{table.tag.decode()}`", f"{table.dtype.itemsize} bytes"]
    if table.version > 1:
        facts.append(f"from version {table.version}")
    if table.parallel_to:
        facts.append(f"parallel to `{table.parallel_to}`")
        heading.append("Default")
        rows = [[*row, _default(field)] for row, field in zip(rows, table.fields, strict=True)]
    return f"### {table.name}\n\n{', '.join(facts)}. {table.doc}\n\n" + _table(heading, rows)


def _default(field: Field) -> str:
    match field.kind:
        case Number():
            return ", ".join(f"{number:g}" for number in np.ravel(field.default))
        case Choice(values):
            return values(int(np.asarray(field.default))).name
        case _:
            return "none"

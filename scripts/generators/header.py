"""The generated parts of southpaw.h."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from enum import Enum, IntFlag

import numpy as np

from southpaw.paw import enums, schema
from southpaw.paw.fields import (
    ALIGNMENT,
    NONE,
    Bits,
    Block,
    Choice,
    Field,
    Number,
    Ref,
    Span,
    Table,
    Text,
)
from southpaw.paw.material_inputs import INPUTS
from southpaw.paw.schema.clips import MAX_VALUE_WIDTH, OWNER_TABLES, ROOT_MOTION_WIDTH
from southpaw.paw.schema.materials import FIXED_FACTORS, FIXED_MAPS
from southpaw.paw.track_kinds import WIDTHS

from .names import ENUMS, LIMITS

_WIDTH = 100
_TABLES = schema.TABLES.values()
_WITH_ACCESSORS = [table for table in _TABLES if table.name != "texts"]
_NUMBERS = {"u1": "uint8_t", "u2": "uint16_t", "u4": "uint32_t", "u8": "uint64_t"}
_NUMBERS |= {"f4": "float", "f8": "double"}


def declarations() -> str:
    """Returns the constants, enumerations, records, the scene and a way to reach each record."""
    magic = "".join(
        chr(byte) if bytes([byte]).isalpha() else f"\\{byte:03o}" for byte in schema.MAGIC
    )
    constants = [
        f'#define PAW_MAGIC "{magic}"',
        f"#define PAW_VERSION {schema.VERSION}",
        f"#define PAW_ALIGNMENT {ALIGNMENT}",
        *(f"#define PAW_{name} UINT64_C({value})" for name, value in LIMITS.items()),
        f"#define PAW_MAX_VALUE_WIDTH {MAX_VALUE_WIDTH}",
        f"#define PAW_ROOT_MOTION_WIDTH {ROOT_MOTION_WIDTH}",
    ]
    ids = _filled("enum {", [*map(_id, schema.TABLES), "PAW_TABLE_COUNT"], "};")
    scene = [
        "typedef struct paw_scene {",
        "    const paw_info *info;",
        _filled("    uint32_t", [f"{table.record}_count" for table in _TABLES], ";", 8),
        "    const unsigned char *bytes;",
        "    size_t size;",
        "    paw_table tables[PAW_TABLE_COUNT];",
        "} paw_scene;",
    ]
    records = [_record(table) for table in _TABLES if not table.packed]
    parts = ["\n".join(constants), *map(_enumeration, ENUMS), *records, ids, "\n".join(scene)]
    prototypes = [line for table in _WITH_ACCESSORS for line in _prototypes(table)]
    return "\n\n".join([*parts, "\n".join(prototypes)])


def rules() -> str:
    """Returns what the header's code needs to know of each table, and defines the accessors."""
    layouts = [_layout(table) for table in _TABLES]
    defaults = [_default_record(table) for table in _TABLES if table.parallel_to]
    sizes = [
        f"sizeof(paw_{table.record}) == {table.dtype.itemsize}"
        for table in _TABLES
        if not table.packed
    ]
    formats = [schema.FORMATS[format] for format in enums.Format]
    arrays = {
        "format_components": [count for _, count in formats],
        "format_bytes": [np.dtype(code).itemsize for code, _ in formats],
        "components": [schema.COMPONENTS[semantic] for semantic in enums.Semantic],
        "block_bytes": [schema.BLOCK_BYTES[kind] for kind in enums.Compression],
        "widths": [WIDTHS[motion] for motion in enums.Motion],
    }
    owner_tables = [_id(OWNER_TABLES[kind]) for kind in enums.ValueOwner]
    lines = [
        *defaults,
        *("static const pawi_layout pawi_layouts[] = {", *layouts, "};", ""),
        *("static const pawi_rule pawi_rules[] = {", *_field_rules(), "};", ""),
        *(
            _filled(f"static const uint32_t pawi_{name}[] = {{", map(str, values), "};")
            for name, values in arrays.items()
        ),
        _filled("static const uint32_t pawi_owner_tables[] = {", owner_tables, "};"),
        "",
        *("static const pawi_input_place pawi_input_places[] = {", *_input_places(), "};", ""),
        _filled("typedef char pawi_records_have_no_padding[", sizes, " ? 1 : -1];", joint=" &&"),
        "",
        *map(_accessors, _WITH_ACCESSORS),
    ]
    return "\n".join(lines)


SECTIONS = {"declarations": declarations, "rules": rules}


def _id(table: str) -> str:
    return f"PAW_TABLE_{table.upper()}"


def _prefix(enumeration: type[Enum]) -> str:
    words = re.findall("[A-Z][a-z]*", enumeration.__name__.removesuffix("Flag"))
    return "_".join(["PAW", *words]).upper()


def _filled(start: str, items: Iterable[str], end: str, indent: int = 4, joint: str = ",") -> str:
    """Returns a list that is broken between its items where a line is full."""
    *first, last = items
    lines = [start]
    for word in [*(item + joint for item in first), last + end]:
        if len(lines[-1]) + len(word) >= _WIDTH:
            lines.append(" " * indent + word)
        else:
            lines[-1] += word if lines[-1][-1] in "{[(" else f" {word}"
    return "\n".join(lines)


def _comment(text: str, indent: int = 0) -> str:
    first, later = " " * indent + "/* ", " " * (indent + 3)
    return textwrap.fill(text, _WIDTH - 3, initial_indent=first, subsequent_indent=later) + " */"


def _enumeration(enumeration: type[Enum]) -> str:
    prefix = _prefix(enumeration)
    members = [f"{prefix}_{member.name} = {member.value}" for member in enumeration]
    if not issubclass(enumeration, IntFlag):
        members.append(f"{prefix}_COUNT")
    return _comment(str(enumeration.__doc__)) + "\n" + _filled("enum {", members, "};")


def _type(field: Field) -> str:
    if isinstance(field.kind, Number):
        return _NUMBERS[field.kind.code[1:]]
    return {Text: "paw_string", Span: "paw_span", Block: "paw_block"}.get(
        type(field.kind), "uint32_t"
    )


def _remark(field: Field) -> str:
    match field.kind:
        case Ref(table, optional):
            return f"In {table}{', or PAW_NONE' * optional}. {field.doc}"
        case Span(table) if table != field.name:
            return f"In {table}. {field.doc}"
        case Choice(values, growing=True):
            return f"{_prefix(values)}_*; skip the record if it is any other. {field.doc}"
        case Choice(values) | Bits(values):
            return f"{_prefix(values)}_*. {field.doc}"
    return field.doc


def _record(table: Table) -> str:
    lines = [_comment(table.doc), f"typedef struct paw_{table.record} {{"]
    for field in table.fields:
        length = f"[{math.prod(field.dtype.shape)}]" if field.dtype.shape else ""
        member, remark = f"    {_type(field)} {field.name}{length};", f"/* {_remark(field)} */"
        fits = len(member) + len(remark) < _WIDTH
        lines += [f"{member} {remark}"] if fits else [_comment(_remark(field), 4), member]
    return "\n".join([*lines, f"}} paw_{table.record};"])


def _element(table: Table) -> str:
    """Returns the C type that a pointer to one of the table's records has."""
    return _type(table.fields[0]) if table.packed else f"paw_{table.record}"


def _prototypes(table: Table) -> Iterator[str]:
    def prototype(result: str, suffix: str, parameter: str) -> str:
        start = f"PAW_API {result}paw_{table.record}_{suffix}("
        return _filled(start, ["const paw_scene *scene", parameter], ");")

    pointer = f"const {_element(table)} *"
    if table.packed:
        yield _comment(_remark(table.fields[0]))
    yield prototype(pointer, "at", "uint32_t index")
    if table.parallel_to:
        yield prototype(pointer, "of", f"const {_element(schema.TABLES[table.parallel_to])} *owner")
    elif not table.packed:
        yield prototype("uint32_t ", "index", f"{pointer}record")


def _accessors(table: Table) -> str:
    """Returns the use of one of the header's macros that defines the table's `_prototypes`."""
    arguments = [table.record, _id(table.name)]
    if table.parallel_to:
        return _filled("PAWI_PARALLEL(", [*arguments, schema.TABLES[table.parallel_to].record], ")")
    if table.packed:
        return _filled("PAWI_AT(", [*arguments, _element(table)], ")")
    return _filled("PAWI_RECORD(", arguments, ")")


def _layout(table: Table) -> str:
    members = [
        f'"{table.tag.decode()}"',
        f"offsetof(paw_scene, {table.record}_count)",
        *(f"{n:d}" for n in (table.dtype.itemsize, table.alignment, table.packed, table.shared)),
        _id(table.parallel_to) if table.parallel_to else "0",
        f"&pawi_default_{table.record}" if table.parallel_to else "NULL",
    ]
    return _filled("    {", members, "},", 5)


def _default_record(table: Table) -> str:
    members = []
    for field in table.fields:
        value = table.default_record[field.name][0]
        numbers = value.item() if value.dtype.names else value.ravel()
        literals = ", ".join(map(_literal, numbers))
        members.append(f"{{{literals}}}" if value.dtype.names or value.ndim else literals)
    start = f"static const paw_{table.record} pawi_default_{table.record} = {{"
    return _filled(start, members, "};")


def _input_places() -> Iterator[str]:
    """Yields each material input's default, and where a material's own record has it."""
    for row in sorted(INPUTS.values(), key=lambda row: row.kind):
        default = ", ".join(_literal(np.float32(number)) for number in (row.default * 3)[:3])
        fields = [(row.factor, FIXED_FACTORS), (f"{row.name}_map", FIXED_MAPS)]
        offsets = [
            f"offsetof(paw_material, {field})" if row.name in fixed else "0"
            for field, fixed in fields
        ]
        yield _filled("    {", [f"{{{default}}}", str(len(row.default)), *offsets], "},", 5)


def _literal(number: object) -> str:
    return "PAW_NONE" if number == NONE else f"{number!s}{'f' * isinstance(number, np.float32)}"


def _field_rules() -> Iterator[str]:
    for table in _TABLES:
        for field in table.fields:
            match field.kind:
                case Text() | Block():
                    kind, target = type(field.kind).__name__.upper(), "0"
                case Ref(name, optional):
                    kind, target = "OPTIONAL_REF" if optional else "REF", _id(name)
                case Span(name):
                    kind, target = "SPAN", _id(name)
                case Choice(values, growing=False):
                    kind, target = "CHOICE", f"{_prefix(values)}_COUNT"
                case _:
                    continue
            offset = "0" if table.packed else f"offsetof(paw_{table.record}, {field.name})"
            yield _filled("    {", [_id(table.name), f"PAWI_{kind}", offset, target], "},", 5)

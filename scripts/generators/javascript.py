"""The schema as the JavaScript module reads it, and its records as TypeScript declarations."""

import json
import math
from collections.abc import Iterator, Mapping
from enum import IntFlag

import numpy as np

from southpaw.paw import schema
from southpaw.paw.fields import Bits, Block, Choice, Field, Number, Ref, Span, Table, Text
from southpaw.paw.material_inputs import INPUTS

from .names import ENUMS

_CHOICES = [values for values in ENUMS if not issubclass(values, IntFlag)]
_ARRAYS = {"u1": "Uint8", "u2": "Uint16", "u4": "Uint32", "f4": "Float32", "f8": "Float64"}

_COMMON_TYPES = """\
/** Every input of a material, with the factor that it has if a material does not store it. */
export const MATERIAL_INPUTS: { name: InputName; defaultFactor: number[] }[];

export type Value = boolean | number | string | Reference | Value[] | Properties;
export interface Properties {
  [name: string]: Value;
}

/** A property that points at a data-block. `node` is set if that is an object of this file. */
export interface Reference {
  name: string;
  node: Node | null;
}

export interface Indexed {
  /** Its place in its table. */
  readonly index: number;
  /** The names of the attributes that the schema gives it. */
  readonly fieldNames: string[];
}
"""


def layouts() -> str:
    """Returns the source of schema.js: where each attribute lies, and how it is read."""
    lines = ["export const ENUMS = {"]
    for values in _CHOICES:
        lines.append(f"  {values.__name__}: {json.dumps(list(values.__members__))},")
    lines += ["};", "", "export const MATERIAL_INPUTS = ["]
    for row in INPUTS.values():
        lines.append(f"  {{ {_members({'name': row.name, 'defaultFactor': row.default})} }},")
    lines += ["];", "", "export const TABLES = {"]
    for table in schema.TABLES.values():
        growing = [_camel_case(name) for name in table.growing_choices]
        owner = table.parallel_to and _camel_case(table.parallel_to)
        traits = {"packed": table.packed, "parallelTo": owner, "growing": growing}
        lines += [f"  {_camel_case(table.name)}: {{", f"    {_members(traits)},", "    fields: {"]
        lines += [f"      {name}: {{ {_members(layout)} }}," for name, layout in _layouts(table)]
        lines += ["    },", "  },"]
    return "\n".join([*lines, "};", ""])


def declarations() -> str:
    """Returns the source of schema.d.ts. A parallel table adds to its owner's interface."""
    lines = [_COMMON_TYPES, f"export type InputName = {' | '.join(map(json.dumps, INPUTS))};", ""]
    for values in _CHOICES:
        names = " | ".join(map(json.dumps, values.__members__))
        lines += [f"/** {values.__doc__} */", f"export type {values.__name__} = {names};", ""]
    tables = [table for table in schema.TABLES.values() if not table.packed]
    for table in tables:
        name = _interface(table.parallel_to or table.name)
        lines += [f"/** {table.doc} */", f"export interface {name} extends Indexed {{"]
        for field in table.fields:
            for attribute in _attributes(field):
                lines += [
                    f"  /** {field.doc} */",
                    f"  readonly {attribute}: {_type(field, table)};",
                ]
        lines += ["}", ""]
    lines.append("export interface Tables {")
    for table in tables:
        if not table.parallel_to and table.name != "info":
            lines.append(f"  readonly {_camel_case(table.name)}: {_interface(table.name)}[];")
    return "\n".join([*lines, "}", ""])


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def _interface(table: str) -> str:
    return schema.TABLES[table].record.title().replace("_", "")


def _members(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}: {json.dumps(value)}" for name, value in values.items())


def _attributes(field: Field) -> list[str]:
    """Each flag is an attribute of its own."""
    names = field.kind.by_name if isinstance(field.kind, Bits) else [field.name]
    assert not {"table", "index", "address"} & set(names), "Every record has that name already."
    return [_camel_case(name) for name in names]


def _layouts(table: Table) -> Iterator[tuple[str, dict[str, object]]]:
    offset = 0
    for field in table.fields:
        for name, (layout, default) in zip(_attributes(field), _readings(field), strict=True):
            yield (
                name,
                layout | {"at": offset} | ({"default": default} if table.parallel_to else {}),
            )
        offset += field.dtype.itemsize


def _readings(field: Field) -> Iterator[tuple[dict[str, object], object]]:
    """Yields how each of a field's attributes is read, and its value if its table is absent."""
    match field.kind:
        case Number(code, ()):
            yield {"kind": "number", "type": code[1:]}, np.array(field.default, code).item()
        case Number(code, shape):
            default = np.broadcast_to(field.default, shape).ravel().tolist()
            yield {"kind": "number", "type": code[1:], "length": math.prod(shape)}, default
        case Text():
            yield {"kind": "text"}, ""
        case Ref(table) | Span(table):
            yield {"kind": type(field.kind).__name__.lower(), "table": _camel_case(table)}, None
        case Block():
            yield {"kind": "block"}, None
        case Choice(values):
            default = values(int(np.array(field.default))).name
            yield {"kind": "choice", "values": values.__name__}, default
        case Bits():
            for bit in field.kind.by_name.values():
                yield {"kind": "flag", "bit": bit}, bool(int(np.array(field.default)) & bit)


def _type(field: Field, owner: Table) -> str:
    match field.kind:
        case Number(code, shape):
            return f"{_ARRAYS[code[1:]]}Array" if shape or owner.packed else "number"
        case Ref(table, optional):
            return _interface(table) + ("[]" if owner.packed else " | null" * optional)
        case Span("properties"):
            return "Properties"
        case Span(name):
            items = schema.TABLES[name]
            return _type(items.fields[0], items) if items.packed else f"{_interface(name)}[]"
        case Choice(values):
            return values.__name__
    return {Text: "string", Block: "Uint8Array", Bits: "boolean"}[type(field.kind)]

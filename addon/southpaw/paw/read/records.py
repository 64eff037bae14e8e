"""Records as Python objects, whose attributes come from the schema."""

from typing import Any, ClassVar

import numpy as np

from ...arrays import Array
from ...errors import Error, not_found
from .. import schema
from ..enums import PropertyType
from ..fields import NONE, Bits, Block, Choice, Kind, Ref, Span, Text
from .tables import Tables

_VIEWS: dict[str, type["Record"]] = {}


class Record:
    """One record. Each field is an attribute, and so is each of its flags, in lower case.

    A reference gives a record or None, and a span a list. Blocks and spans of plain numbers are
    read-only arrays that point into the file; other arrays are copies.
    """

    table: ClassVar[str]
    _kinds: ClassVar[dict[str, Kind]]
    _flags: ClassVar[dict[str, int]]

    def __init_subclass__(cls, table: str) -> None:
        cls.table, _VIEWS[table] = table, cls
        cls._kinds = {field.name: field.kind for field in schema.TABLES[table].fields}
        bits = cls._kinds.get("flags")
        flags = bits.values.__members__ if isinstance(bits, Bits) else {}
        cls._flags = {name.lower(): int(flag) for name, flag in flags.items()}

    def __init__(self, tables: Tables, index: int) -> None:
        self.tables, self.index = tables, index

    def __getattr__(self, name: str) -> Any:
        if name in self._flags:
            return bool(self.raw["flags"] & self._flags[name])
        if name in self._kinds:
            return _resolve(self.tables, self._kinds[name], self.raw[name])
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._kinds, *self._flags})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (other.tables, other.index) == (
            self.tables,
            self.index,
        )

    def __hash__(self) -> int:
        return hash((self.table, self.index))

    def __repr__(self) -> str:
        name = f" {self.name!r}" if hasattr(self, "name") else ""
        return f"<{type(self).__name__} {self.index}{name}>"

    @property
    def raw(self) -> Any:
        """The record as it is stored: a numpy structured scalar."""
        return self.tables[self.table][self.index]


def view(tables: Tables, table: str, index: int) -> Any:
    """The record of a table at an index, or None for NONE."""
    return None if index == NONE else _VIEWS[table](tables, int(index))


def views(tables: Tables, table: str) -> list[Any]:
    """All records of a table."""
    return [_VIEWS[table](tables, index) for index in range(len(tables[table]))]


def named(tables: Tables, table: str, name: str) -> Any:
    """The first record of this name, or an error that suggests the nearest name."""
    names = tables.names(table)
    if name not in names:
        raise Error(not_found(schema.TABLES[table].record, name, names))
    return view(tables, table, names[name])


def _resolve(tables: Tables, kind: Kind, value: Any) -> Any:
    match kind:
        case Text():
            return tables.text(int(value))
        case Ref(table):
            return view(tables, table, value)
        case Span(table):
            return _span(tables, table, value)
        case Block():
            return tables.block(value)
        case Choice(values) | Bits(values):
            return values(int(value))
    return value.copy() if value.ndim else value.item()


def _span(tables: Tables, table: str, span: Any) -> Any:
    records = tables.span(table, span)
    if table == "properties":
        return _properties(tables, records)
    if not schema.TABLES[table].packed:
        return [view(tables, table, span["first"] + each) for each in range(len(records))]
    kind = schema.TABLES[table].fields[0].kind
    return (
        [view(tables, kind.table, each) for each in records] if isinstance(kind, Ref) else records
    )


def _properties(tables: Tables, records: Array) -> dict[str, Any]:
    root: dict[str, Any] = {}
    holders: list[Any] = [root]
    for record in records:
        del holders[int(record["depth"]) + 1 :]
        value = _property(tables, record)
        if isinstance(holders[-1], list):
            holders[-1].append(value)
        else:
            holders[-1][tables.text(int(record["name"]))] = value
        holders.append(value)
    return root


def _property(tables: Tables, record: Any) -> Any:
    kind = PropertyType(record["type"])
    if kind in (PropertyType.TEXT, PropertyType.REFERENCE):
        return tables.text(int(record["text"]))
    if kind in (PropertyType.GROUP, PropertyType.LIST):
        return {} if kind == PropertyType.GROUP else []
    number, _, array = kind.name.partition("_")
    with np.errstate(invalid="ignore"):
        stored = tables.span("numbers", record["numbers"])
        numbers = stored.astype({"BOOL": "?", "INT": "i8", "FLOAT": "f8"}[number]).tolist()
    return numbers if array else numbers[0]

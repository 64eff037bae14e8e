"""Records as Python objects, whose attributes come from the schema."""

from collections.abc import Iterable
from types import new_class
from typing import Any, ClassVar

import numpy as np

from ...arrays import Array
from ...errors import Error, not_found
from .. import schema
from ..enums import PropertyType
from ..fields import NONE, Bits, Block, Choice, Field, Kind, Ref, Span, Table, Text
from .tables import Tables

_CLASSES: dict[str, type["Record"]] = {}


class Reference(str):
    """A custom property that points at a data-block, as that block's name."""

    node: Any = None
    """The node of an object, in the same copy of a collection instance; or None."""


class Record:
    """One record. Each field is an attribute, and so is each of its flags, in lower case.

    That includes the fields of parallel tables, which have their defaults if the file lacks them.
    A reference gives a record or None, and a span a list. Blocks and spans of plain numbers are
    read-only arrays that point into the file; other arrays are copies.
    """

    table: ClassVar[str]
    _fields: ClassVar[dict[str, tuple[Table, Field]]]
    _flags: ClassVar[dict[str, tuple[Table, Field, int]]]

    def __init_subclass__(cls, table: str) -> None:
        cls.table, _CLASSES[table] = table, cls
        parts = [*schema.PARALLEL_TABLES[table], schema.TABLES[table]]
        fields = [(part, field) for part in parts for field in part.fields]
        cls._fields = {field.name: (part, field) for part, field in fields}
        cls._flags = {
            name: (part, field, bit)
            for part, field in fields
            if isinstance(field.kind, Bits)
            for name, bit in field.kind.by_name.items()
        }

    def __init__(self, tables: Tables, index: int) -> None:
        self.tables, self.index = tables, index

    def __getattr__(self, name: str) -> Any:
        if name in self._flags:
            table, field, bit = self._flags[name]
            return bool(self._stored(table)[field.name] & bit)
        if name in self._fields:
            table, field = self._fields[name]
            value = _resolve(self.tables, field.kind, self._stored(table)[name])
            # What a caller could change is made anew each time.
            if not isinstance(value, np.ndarray | dict | list):
                vars(self)[name] = value
            return value
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._fields, *self._flags})

    def _stored(self, table: Table) -> Any:
        if not table.parallel_to:
            return self.raw
        records = self.tables[table.name]
        present = len(records) and _is_known(self.tables, table.name, self.index)
        return records[self.index] if present else table.default_record[0]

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
    """Returns a table's record, or None for NONE and for a kind that this reader does not know."""
    if index == NONE or not _is_known(tables, table, index):
        return None
    return _class_of(table)(tables, int(index))


def views(tables: Tables, table: str, indices: Iterable[int] | None = None) -> list[Any]:
    """Returns these records of a table, or all of them, without those of unknown kinds."""
    indices = range(len(tables[table])) if indices is None else indices
    return [record for index in indices if (record := view(tables, table, index))]


def _class_of(table: str) -> type[Record]:
    """A table needs a class of its own only if its records offer more than their fields."""
    if table not in _CLASSES:
        name = schema.TABLES[table].record.title().replace("_", "")
        new_class(name, (Record,), {"table": table})
    return _CLASSES[table]


def _is_known(tables: Tables, table: str, index: int) -> bool:
    choices = schema.TABLES[table].growing_choices
    return not choices or all(tables[table][name][index] < known for name, known in choices.items())


def named(tables: Tables, table: str, name: str) -> Any:
    """Returns the first record of this name, or raises an error that suggests the nearest."""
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
        return _properties(tables, records, int(span["first"]))
    if not schema.TABLES[table].packed:
        return views(tables, table, range(span["first"], span["first"] + len(records)))
    kind = schema.TABLES[table].fields[0].kind
    return views(tables, kind.table, records) if isinstance(kind, Ref) else records


def _properties(tables: Tables, records: Array, first: int) -> dict[str, Any]:
    root: dict[str, Any] = {}
    holders: list[Any] = [root]
    for index, record in enumerate(records, first):
        del holders[int(record["depth"]) + 1 :]
        value = _property(tables, record, index)
        if isinstance(holders[-1], list):
            holders[-1].append(value)
        else:
            holders[-1][tables.text(int(record["name"]))] = value
        holders.append(value)
    return root


def _property(tables: Tables, record: Any, index: int) -> Any:
    kind = PropertyType(record["type"])
    if kind == PropertyType.REFERENCE:
        reference = Reference(tables.text(int(record["text"])))
        target = tables.with_defaults("property_targets")["node"][index]
        reference.node = view(tables, "nodes", target)
        return reference
    if kind == PropertyType.TEXT:
        return tables.text(int(record["text"]))
    if kind in (PropertyType.GROUP, PropertyType.LIST):
        return {} if kind == PropertyType.GROUP else []
    number, _, array = kind.name.partition("_")
    with np.errstate(invalid="ignore"):
        stored = tables.span("numbers", record["numbers"])
        numbers = stored.astype({"BOOL": "?", "INT": "i8", "FLOAT": "f8"}[number]).tolist()
    return numbers if array else numbers[0]

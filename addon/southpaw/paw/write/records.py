"""Fills the records of any table from the model, by the names of their fields."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import repeat
from operator import attrgetter, is_, mul
from typing import Any

import numpy as np

from ...arrays import Array
from .. import schema
from ..fields import NONE, Bits, Block, Field, Number, Ref, Span, Table, Text
from .container import NOTHING, Extent, FileBuilder
from .properties import flattened

Column = Sequence[Any] | Array
"""It has one value for each record."""

Columns = Mapping[str, Column]
"""The keys are the names of fields and flags."""

_FEW_RECORDS = 16
"""Up to this many records are quicker to store row by row than column by column."""

_INDEX = int | np.integer


class RecordWriter(FileBuilder):
    """Turns the model's values into stored ones, as the kind of each field asks.

    Text   takes a string.
    Ref    takes an index, None, or a record of the model, which is then written too.
    Span   takes records, numbers, custom properties, None, or an `Extent` or range of written ones.
    Block  takes an array, bytes or an `Extent`.
    Bits   takes the flags, or else one boolean for each, under the flag's name in lower case.
    """

    object_nodes: Mapping[int, int] = {}
    """The nodes that custom properties can point at; see `SceneGraph`."""

    def add(self, table: str, records: Sequence[object], /, **columns: Any) -> Extent:
        """Appends one record for each of `records`, also to the tables that are parallel to it.

        A field takes its values from the keyword of its name, or else from the records' attribute.
        """
        if not records:
            return NOTHING
        if unknown := columns.keys() - _names(table):
            raise TypeError(f"The table {table} has no field {', '.join(unknown)}.")
        own = schema.TABLES[table]
        span = self._add(own, [_values(field, records, columns) for field in own.fields])
        for parallel in schema.PARALLEL_TABLES[table]:
            values = [_values(field, records, columns) for field in parallel.fields]
            if any(map(_is_set, parallel.fields, values)):
                self._pad(parallel, span.start)
                self._add(parallel, values)
        return span

    def add_one(self, table: str, record: object, /, **values: object) -> int:
        """Does as `add` for one record, and returns its index."""
        return self.add(table, [record], **{name: [value] for name, value in values.items()}).start

    def finish(self) -> int:
        for name in list(self._counts):
            if owners := schema.TABLES[name].parallel_to:
                self._pad(schema.TABLES[name], self.count(owners))
        return super().finish()

    def _pad(self, parallel: Table, count: int) -> None:
        """Gives default records to the owners that have no values in a parallel table."""
        default = tuple(field.stored_default for field in parallel.fields)
        self.add_rows(parallel.name, [default] * (count - self.count(parallel.name)))

    def _add(self, table: Table, values: list[Column]) -> Extent:
        """Appends records from the model's values, of which each field has one column."""
        columns = list(map(self._stored, table.fields, values))
        if len(columns[0]) <= _FEW_RECORDS:
            return self.add_rows(table.name, list(zip(*columns, strict=True)))
        array = np.empty(len(columns[0]), table.dtype)
        for field, column in zip(table.fields, columns, strict=True):
            listed = isinstance(column, list)
            array[field.name] = np.fromiter(column, field.dtype) if listed else column
        return self.add_array(table.name, array)

    def _stored(self, field: Field, values: Column) -> Column:
        """Returns the stored form of a field's values, and writes what they refer to."""
        kind = field.kind
        if type(kind) is Text:
            return list(map(self.text, values))
        if type(kind) is Ref:
            return [NONE if value is None else self._index(kind.table, value) for value in values]
        if type(kind) is Span:
            table = schema.TABLES[kind.table]
            return [
                self._span(table, value) if value is not None and len(value) else NOTHING
                for value in values
            ]
        if type(kind) is Block:
            return [value if type(value) is Extent else self.block(value) for value in values]
        return values

    def _index(self, table: str, value: object) -> object:
        return value if isinstance(value, _INDEX) else self.add_one(table, value)

    def _span(self, table: Table, values: Any) -> tuple[int, int]:
        if isinstance(values, Extent):
            return values
        if isinstance(values, range) and not table.packed:
            return values.start, len(values)
        if not table.packed:
            if table.name == "properties":
                values = flattened(values, self.object_nodes)
            return self.add(table.name, values)
        if not table.shared:
            return self.add_array(table.name, np.ascontiguousarray(values, table.dtype[0].base))
        if isinstance(table.fields[0].kind, Ref):
            return self.share_indices(table.name, tuple(values))
        return self.share(table.name, values)


def _values(field: Field, records: Sequence[object], columns: Columns) -> Column:
    """Returns the model's value of one field for each record."""
    name, kind = field.name, field.kind
    if name in columns:
        return columns[name]
    if name == "reserved":
        return [0] * len(records)
    if type(kind) is not Bits or hasattr(records[0], name):
        return list(map(attrgetter(name), records))
    bits = (
        map(mul, columns[flag] if flag in columns else map(attrgetter(flag), records), repeat(bit))
        for flag, bit in kind.by_name.items()
    )
    return list(map(sum, zip(*bits, strict=True)))


def _is_set(field: Field, values: Column) -> bool:
    """Returns whether a field of a parallel table differs from its default in any record."""
    kind = field.kind
    if type(kind) is Ref:
        return not all(map(is_, values, repeat(None)))
    if type(kind) in (Text, Span, Block):
        return any(len(value) for value in values if value is not None and value is not NOTHING)
    if type(kind) is Number and (kind.shape or field.default):
        numbers = np.array(values, kind.code)
        return bool((numbers != np.array(field.default, kind.code)).any())
    return bool(set(values) - {field.default})


@cache
def _names(table: str) -> set[str]:
    """Returns the fields and flags of a table, and of those that are parallel to it."""
    parts = [schema.TABLES[table], *schema.PARALLEL_TABLES[table]]
    fields = [field for part in parts for field in part.fields]
    flags = [field.kind.by_name for field in fields if isinstance(field.kind, Bits)]
    return {field.name for field in fields}.union(*flags)

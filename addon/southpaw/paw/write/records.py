"""Fills the records of any table from the model, by the names of their fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import repeat
from operator import attrgetter, mul
from typing import Any

import numpy as np

from ...arrays import Array
from .. import schema
from ..fields import NONE, Bits, Block, Field, Kind, Number, Ref, Span, Table, Text
from .container import NOTHING, Extent, FileBuilder
from .properties import flattened

Columns = Mapping[str, Any]
"""Lists or arrays by the name of a field or flag, with one value for each record."""

_LONG_COLUMN = 16
"""An array with more rows than this is quicker to copy whole than row by row."""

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
        span = self._add(schema.TABLES[table], records, columns)
        for parallel in schema.PARALLEL_TABLES[table]:
            if any(_is_set(field, records, columns) for field in parallel.fields):
                self._pad(parallel, span.start)
                self._add(parallel, records, columns)
        return span

    def add_one(self, table: str, record: object, /, **values: object) -> int:
        """Does as `add` for one record, and returns its index."""
        return self.add(table, [record], **{name: [value] for name, value in values.items()}).start

    def finish(self) -> int:
        for table in schema.TABLES.values():
            if table.parallel_to and self.count(table.name):
                self._pad(table, self.count(table.parallel_to))
        return super().finish()

    def _pad(self, parallel: Table, count: int) -> None:
        """Gives default records to the owners that have no values in a parallel table."""
        default = tuple(field.stored_default for field in parallel.fields)
        self.add_rows(parallel.name, [default] * (count - self.count(parallel.name)))

    def _add(self, table: Table, records: Sequence[object], columns: Columns) -> Extent:
        by_row: dict[str, Iterable[Any]] = {}
        whole: dict[str, Array] = {}
        for field in table.fields:
            values, store = _values(field, records, columns), self._storing(field.kind)
            if not store and len(records) > _LONG_COLUMN and isinstance(values, np.ndarray):
                whole[field.name] = values
            else:
                by_row[field.name] = map(store, values) if store else values
        rows = list(zip(*by_row.values(), strict=True))
        if not whole:
            return self.add_rows(table.name, rows)
        array = np.zeros(len(records), table.dtype)
        if by_row:
            array[list(by_row)] = rows
        for name, values in whole.items():
            array[name] = values
        return self.add_array(table.name, array)

    def _storing(self, kind: Kind) -> Callable[[Any], object] | None:
        """Returns the function that makes a value's stored form, if that is not the value."""
        if type(kind) is Text:
            return self.text
        if type(kind) is Ref:
            return partial(self._reference, kind.table)
        if type(kind) is Span:
            return partial(self._span, schema.TABLES[kind.table])
        return self._block if type(kind) is Block else None

    def _reference(self, table: str, value: object) -> object:
        if value is None:
            return NONE
        return value if isinstance(value, _INDEX) else self.add_one(table, value)

    def _block(self, value: Any) -> Extent:
        return value if isinstance(value, Extent) else self.block(value)

    def _span(self, table: Table, values: Any) -> Extent:
        if values is None or not len(values):
            return NOTHING
        if isinstance(values, Extent):
            return values
        if isinstance(values, range) and not table.packed:
            return Extent(values.start, len(values))
        if not table.packed:
            if table.name == "properties":
                values = flattened(values, self.object_nodes)
            return self.add(table.name, values)
        if not table.shared:
            return self.add_array(table.name, np.ascontiguousarray(values, table.dtype[0].base))
        if isinstance(table.fields[0].kind, Ref):
            return self.share_indices(table.name, tuple(values))
        return self.share(table.name, values)


def _values(field: Field, records: Sequence[object], columns: Columns) -> Iterable[Any]:
    """Returns the model's value of one field for each record."""
    name, kind = field.name, field.kind
    if name in columns:
        return columns[name]
    if name == "reserved":
        return repeat(0, len(records))
    if type(kind) is not Bits or hasattr(records[0], name):
        return map(attrgetter(name), records)
    bits = (
        map(mul, columns[flag] if flag in columns else map(attrgetter(flag), records), repeat(bit))
        for flag, bit in kind.by_name.items()
    )
    return map(sum, zip(*bits, strict=True))


def _is_set(field: Field, records: Sequence[object], columns: Columns) -> bool:
    """Returns whether a field of a parallel table differs from its default in any record."""
    values = _values(field, records, columns)
    match field.kind:
        case Ref():
            return any(value is not None for value in values)
        case Text() | Span() | Block():
            return any(len(value) for value in values if value is not None and value is not NOTHING)
        case Number(_, shape) if shape or field.default:
            numbers = np.array(list(values), field.dtype.base)
            return bool((numbers != np.array(field.default, numbers.dtype)).any())
        case _:
            return bool(set(values) - {field.default})


@cache
def _names(table: str) -> set[str]:
    """Returns the fields and flags of a table, and of those that are parallel to it."""
    parts = [schema.TABLES[table], *schema.PARALLEL_TABLES[table]]
    fields = [field for part in parts for field in part.fields]
    flags = [field.kind.by_name for field in fields if isinstance(field.kind, Bits)]
    return {field.name for field in fields}.union(*flags)

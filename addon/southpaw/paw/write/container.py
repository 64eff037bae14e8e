"""Lays out a .paw file: blocks as they come, then the tables, then the directory at the front."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np

from ...arrays import Array
from ...errors import Error
from .. import schema
from ..fields import ALIGNMENT, NONE

Extent = tuple[int, int]
"""A span's first record and count, or a block's offset and size."""

NOTHING: Extent = (0, 0)

_END = 64
"""Numbers at each end of an array that tell it from most others."""
_FRONT = schema.HEADER.itemsize + len(schema.TABLES) * schema.ENTRY.itemsize
_EMPTY_ENTRIES = {name: (e.tag, e.dtype.itemsize, 0, 0) for name, e in schema.TABLES.items()}


class FileBuilder:
    """Takes records as tuples in the order of their table's fields, or as whole arrays."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._rows: dict[str, list[Any]] = defaultdict(list)
        self._arrays: dict[str, list[Array]] = defaultdict(list)
        self._counts: dict[str, int] = defaultdict(int)
        self._shared: dict[tuple[str, int, bytes], list[tuple[Array, Extent]]] = {}
        self._shared_indices: dict[tuple[str, tuple[int, ...]], Extent] = {}
        self._texts = bytearray(1)
        self._text_offsets = {"": 0}
        self._size = file.write(bytes(_FRONT))

    def text(self, text: str) -> int:
        """The offset of a string, which is stored once."""
        if (offset := self._text_offsets.get(text)) is None:
            offset = self._text_offsets[text] = len(self._texts)
            self._texts += text.encode("utf-8", "replace") + b"\0"
        return offset

    def block(self, *parts: Array | bytes) -> Extent:
        """Writes contiguous arrays end to end, at once, as one aligned block."""
        write: Any = self._file.write
        start = self._size + write(bytes(-self._size % ALIGNMENT))
        self._size = start + sum(map(write, parts))
        return (start, self._size - start) if self._size > start else NOTHING

    def add(self, table: str, rows: Sequence[Any]) -> Extent:
        """Appends records to a table."""
        if not rows:
            return NOTHING
        self._rows[table] += rows
        return self._counted(table, len(rows))

    def add_array(self, table: str, records: Array) -> Extent:
        """Appends an array that has the table's own layout. A table takes rows or arrays."""
        self._arrays[table].append(records)
        return self._counted(table, records.nbytes // schema.TABLES[table].dtype.itemsize)

    def share(self, table: str, values: Array) -> Extent:
        """The span of these values in a packed table, appended unless they were shared before."""
        array = np.ascontiguousarray(values, schema.TABLES[table].dtype[0].base).ravel()
        ends = array[:_END].tobytes() + array[-_END:].tobytes()
        alike = self._shared.setdefault((table, array.size, ends), [])
        for earlier, span in alike:
            if array.size <= 2 * _END or np.array_equal(earlier, array):
                return span
        alike.append((array, self.add_array(table, array)))
        return alike[-1][1]

    def share_indices(self, table: str, indices: tuple[int, ...]) -> Extent:
        """The same for the few references that one record has."""
        if (span := self._shared_indices.get((table, indices))) is None:
            span = self._shared_indices[table, indices] = self.add(table, indices)
        return span

    def finish(self) -> int:
        """Writes the tables and the directory. Returns the size of the file."""
        self.add_array("texts", np.frombuffer(self._texts, np.uint8))
        entries = _EMPTY_ENTRIES.copy()
        for name, count in self._counts.items():
            table = schema.TABLES[name]
            parts = self._arrays.get(name) or [np.array(self._rows[name], table.dtype)]
            entries[name] = (table.tag, table.dtype.itemsize, count, self.block(*parts)[0])
        refuse_past(schema.MAX_FILE_SIZE, self._size, "bytes")
        header = (schema.MAGIC, schema.VERSION, len(entries), self._size)
        self._file.seek(0)
        self._file.write(np.array(header, schema.HEADER).tobytes())
        self._file.write(np.array(list(entries.values()), schema.ENTRY).tobytes())
        return self._size

    def _counted(self, table: str, count: int) -> Extent:
        first = self._counts[table]
        self._counts[table] = first + count
        refuse_past(schema.MAX_RECORDS, first + count, table)
        return (first, count) if count else NOTHING


def optional(index: int | None) -> int:
    """An index as an optional reference."""
    return NONE if index is None else index


def refuse_past(limit: int, count: int, what: str) -> None:
    """Fails if a count is more than the format allows."""
    if count > limit:
        raise Error(f"A .paw file holds at most {limit:,} {what}; this would have {count:,}.")

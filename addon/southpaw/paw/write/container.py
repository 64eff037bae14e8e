"""Lays out a .paw file: blocks as they come, then the tables, then the directory at the front."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ...arrays import Array
from ...errors import Error
from .. import schema
from ..fields import ALIGNMENT


class Extent(NamedTuple):
    """A span's first record and count, or a block's offset and size."""

    start: int
    length: int


NOTHING = Extent(0, 0)

_COMPARED_ENDS = 64
"""This many numbers at each end of an array tell it from most others."""

_FRONT_SIZE = schema.HEADER.itemsize + len(schema.TABLES) * schema.ENTRY.itemsize
"""Blocks are written before it is known which tables the file has, so there is room for all."""


class FileBuilder:
    """Collects the stored form of records. `RecordWriter` makes that form from the model."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._rows: dict[str, list[object]] = defaultdict(list)
        self._arrays: dict[str, list[Array]] = defaultdict(list)
        self._counts: dict[str, int] = {}
        self._shared: dict[tuple[str, int, bytes], list[tuple[Array, Extent]]] = {}
        self._shared_indices: dict[tuple[str, tuple[int, ...]], Extent] = {}
        self._texts = bytearray(1)
        self._text_offsets = {"": 0}
        self._size = file.write(bytes(_FRONT_SIZE))

    def text(self, text: str) -> int:
        """Returns the offset of a string, which is stored only once."""
        if (offset := self._text_offsets.get(text)) is None:
            offset = self._text_offsets[text] = len(self._texts)
            self._texts += text.encode("utf-8", "replace") + b"\0"
        return offset

    def block(self, *parts: Array | bytes) -> Extent:
        """Writes contiguous arrays end to end, at once, as one aligned block."""
        write: Any = self._file.write
        start = self._size
        if padding := -start % ALIGNMENT:
            start += write(bytes(padding))
        self._size = start + sum(map(write, parts))
        return Extent(start, self._size - start) if self._size > start else NOTHING

    def count(self, table: str) -> int:
        """Returns how many records a table has so far."""
        return self._counts.get(table, 0)

    def add_rows(self, table: str, rows: Sequence[object]) -> Extent:
        """Appends records that are tuples in the order of the table's fields, or plain numbers."""
        if not rows:
            return NOTHING
        self._rows[table] += rows
        return self._counted(table, len(rows))

    def add_array(self, table: str, records: Array) -> Extent:
        """Appends an array that has the table's own layout."""
        self._pack_rows(table)
        self._arrays[table].append(records)
        return self._counted(table, records.nbytes // schema.TABLES[table].dtype.itemsize)

    def share(self, table: str, values: Array) -> Extent:
        """Returns the span of these numbers, and appends them unless they were shared before."""
        array = np.ascontiguousarray(values, schema.TABLES[table].dtype[0].base).ravel()
        ends = array[:_COMPARED_ENDS].tobytes() + array[-_COMPARED_ENDS:].tobytes()
        alike = self._shared.setdefault((table, array.size, ends), [])
        for earlier, span in alike:
            if array.size <= 2 * _COMPARED_ENDS or np.array_equal(earlier, array):
                return span
        alike.append((array, self.add_array(table, array)))
        return alike[-1][1]

    def share_indices(self, table: str, indices: tuple[int, ...]) -> Extent:
        """Does as `share` for the few references that one record has."""
        if (span := self._shared_indices.get((table, indices))) is None:
            span = self._shared_indices[table, indices] = self.add_rows(table, indices)
        return span

    def finish(self) -> int:
        """Writes the tables and the directory. Returns the size of the file."""
        self.add_array("texts", np.frombuffer(self._texts, np.uint8))
        places = dict.fromkeys(schema.FIRST_TABLES, 0)
        for name in self._counts:
            self._pack_rows(name)
            places[name] = self.block(*self._arrays[name]).start
        refuse_past(schema.MAX_FILE_SIZE, self._size, "bytes")

        tables = [schema.TABLES[name] for name in places]
        entries = [
            (table.tag, table.dtype.itemsize, self.count(table.name), places[table.name])
            for table in tables
        ]
        header = (schema.MAGIC, max(table.version for table in tables), len(tables), self._size)
        self._file.seek(0)
        self._file.write(np.array(header, schema.HEADER).tobytes())
        self._file.write(np.array(entries, schema.ENTRY).tobytes())
        return self._size

    def _pack_rows(self, table: str) -> None:
        """Makes one array of the rows that were appended since the table's last array."""
        if rows := self._rows.pop(table, None):
            self._arrays[table].append(np.array(rows, schema.TABLES[table].dtype))

    def _counted(self, table: str, count: int) -> Extent:
        first = self.count(table)
        self._counts[table] = first + count
        refuse_past(schema.MAX_RECORDS, first + count, table)
        return Extent(first, count) if count else NOTHING


def refuse_past(limit: int, count: int, what: str) -> None:
    """Fails if a count is more than the format allows."""
    if count > limit:
        raise Error(f"A .paw file holds at most {limit:,} {what}; this would have {count:,}.")

"""The bytes of a .paw file as arrays of records, without a copy."""

import mmap
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array, Ints, ranges
from ...errors import Error
from .. import schema
from ..enums import Interpolation
from ..fields import ALIGNMENT, NONE, Table

Buffer = bytes | bytearray | memoryview | mmap.mmap


def drafted(path: Path, drafts: Mapping[str, str] | None) -> Path:
    """Returns the file to read for `path`, which is its draft if it has one."""
    return Path(drafts.get(os.path.realpath(path), path)) if drafts else path


class Tables:
    """`tables["nodes"]` is a read-only structured array; a packed table is a plain one.

    `tables["file"]` is all the bytes.
    """

    def __init__(
        self, buffer: Buffer, path: Path | None = None, drafts: Mapping[str, str] | None = None
    ) -> None:
        self.path, self.drafts = path, drafts
        self._buffer: Buffer | None = buffer
        self._arrays: dict[str, Array] = {}
        self._texts: dict[int, str] = {}
        self._names: dict[str, dict[str, int]] = {}
        self._referrers: dict[tuple[str, str], dict[int, list[int]]] = {}

    def __getitem__(self, name: str) -> Array:
        if self._buffer is None:
            raise Error(f"{self.path or 'The scene'} is closed.")
        return self._arrays[name]

    def with_defaults(self, name: str) -> Array:
        """Returns a parallel table with a record for each owner, even if the file lacks it."""
        table = schema.TABLES[name]
        assert table.parallel_to
        if len(records := self[name]):
            return records
        return np.broadcast_to(table.default_record, len(self[table.parallel_to]))

    def read_directory(self) -> None:
        """Finds every table, and fails unless each lies inside the file."""
        assert self._buffer is not None
        data = np.frombuffer(memoryview(self._buffer).toreadonly(), np.uint8)
        entries, size = self._header(data)
        self._arrays["file"] = data[:size]
        for name, table in schema.TABLES.items():
            records = self._table(table, entries[entries["tag"] == table.tag].tolist())
            self._arrays[name] = records["value"] if table.packed else records

    def close(self) -> None:
        """Unmaps the file, at once or else when the last array that points into it is gone."""
        buffer, self._buffer, self._arrays = self._buffer, None, {}
        if isinstance(buffer, mmap.mmap):
            with suppress(BufferError):
                buffer.close()

    def text(self, offset: int) -> str:
        """Returns the string at an offset in the `texts` table."""
        if not self._texts:
            start = 0
            for text in self["texts"].tobytes().split(b"\0"):
                self._texts[start] = text.decode(errors="replace")
                start += len(text) + 1
        return self._texts[offset]

    def texts(self, offsets: Ints) -> list[str]:
        """Returns the strings at these offsets."""
        return [self.text(offset) for offset in offsets.tolist()]

    def names(self, table: str) -> dict[str, int]:
        """Returns the index of the first record of each name."""
        offsets = self[table]["name"]
        if table not in self._names:
            firsts: dict[str, int] = {}
            for index, name in enumerate(self.texts(offsets)):
                firsts.setdefault(name, index)
            self._names[table] = firsts
        return self._names[table]

    def referrers(self, table: str, field: str, index: int) -> list[int]:
        """Returns the records of a table whose `field` refers to an index."""
        references = self[table][field]
        if (table, field) not in self._referrers:
            groups: dict[int, list[int]] = {}
            for record, reference in enumerate(references.tolist()):
                groups.setdefault(reference, []).append(record)
            self._referrers[table, field] = groups
        return self._referrers[table, field].get(index, [])

    def block(self, block: Any) -> Array:
        """Returns the bytes of a block, as uint8."""
        offset, size = block.item()
        return self["file"][offset : offset + size]

    def span(self, table: str, span: Any) -> Array:
        """Returns the records of a span."""
        first, count = span.item()
        return self[table][first : first + count]

    def elements(self, stream: Any) -> Array:
        """Returns a stream's elements (vertices, components) as they are stored."""
        code, components = schema.FORMATS[stream["format"]]
        rows = self.block(stream["data"]).view(code)
        return rows.reshape(-1, int(stream["stride"]) // rows.itemsize)[:, :components]

    def refusal(self, reason: str) -> Error:
        """Makes the error for a file that cannot be read."""
        return Error(f"Cannot read {self.path or 'these bytes'}: {reason}.")

    def _header(self, data: Array) -> tuple[Array, int]:
        """Checks the header, and returns the directory's entries and the size of the file."""
        start = schema.HEADER.itemsize
        if not schema.MAGIC.startswith(data[: len(schema.MAGIC)].tobytes()):
            raise self.refusal("it is not a .paw file")
        if len(data) < start:
            raise self.refusal(f"it is truncated to {len(data)} bytes")
        _, version, count, size = data[:start].view(schema.HEADER).item()
        if not 1 <= version <= schema.VERSION:
            known = f"this reader knows only up to {schema.VERSION}"
            raise self.refusal(f"its format is version {version}, and {known}")
        self._refuse_past(schema.MAX_FILE_SIZE, size, "bytes")
        self._refuse_past(schema.MAX_TABLES, count, "tables")
        if len(data) < size:
            raise self.refusal(f"it is truncated to {len(data):,} of {size:,} bytes")
        end = start + count * schema.ENTRY.itemsize
        if end > size:
            raise self.refusal("its directory does not fit in it")
        return data[start:end].view(schema.ENTRY), size

    def _table(self, table: Table, entries: list[tuple[bytes, int, int, int]]) -> Array:
        known, data = table.dtype, self["file"]
        if len(entries) > 1:
            raise self.refusal(f"it lists the {table.name} table twice")
        _, size, count, offset = entries[0] if entries else (table.tag, known.itemsize, 0, 0)
        fits = size == known.itemsize or (size > known.itemsize and not table.packed)
        if not fits or size % table.alignment:
            raise self.refusal(f"the records of its {table.name} table cannot have {size} bytes")
        self._refuse_past(schema.MAX_RECORDS, count, table.name)
        if offset % ALIGNMENT or offset + count * size > len(data):
            raise self.refusal(f"its {table.name} table is misaligned or lies outside it")
        return np.ndarray(count, known, data[offset:], strides=(size,))

    def _refuse_past(self, limit: int, count: int, what: str) -> None:
        if count > limit:
            raise self.refusal(f"it has {count:,} {what}, past the limit of {limit:,}")


def indices(references: Ints) -> Ints:
    """Returns references as int64, with -1 for NONE."""
    return np.where(references == NONE, -1, references.astype(np.int64))


def row_counts(tracks: Array) -> Ints:
    """Counts each track's rows of values: its keys, and if CUBIC two between each pair."""
    keys = tracks["times"]["count"].astype(np.int64)
    return np.where(tracks["interpolation"] == Interpolation.CUBIC, 3 * keys - 2, keys)


def members(spans: Array) -> tuple[Ints, Ints]:
    """Returns, for every record in these spans, the index of its span and its own index."""
    counts = spans["count"].astype(np.int64)
    return np.repeat(np.arange(len(counts)), counts), ranges(spans["first"], counts)

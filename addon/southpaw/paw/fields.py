"""The vocabulary that the schema is written in: kinds of field, and tables of records."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cached_property
from typing import Any

import numpy as np

NONE = 0xFFFFFFFF
"""An optional reference to nothing."""

ALIGNMENT = 16
"""Every table and block starts at a multiple of this."""


@dataclass(frozen=True)
class Number:
    """A plain number, or an array of them in row-major order."""

    code: str
    shape: tuple[int, ...] = ()


@dataclass(frozen=True)
class Text:
    """The offset of a zero-terminated UTF-8 string in the `texts` table."""


@dataclass(frozen=True)
class Ref:
    """The index of a record in `table`; NONE if `optional` and there is none."""

    table: str
    optional: bool = False


@dataclass(frozen=True)
class Span:
    """`count` records of `table`, starting at `first`."""

    table: str


@dataclass(frozen=True)
class Block:
    """`size` bytes of bulk data at `offset` from the start of the file."""


@dataclass(frozen=True)
class Choice:
    """One of an enumeration's values, which count from 0."""

    values: type[IntEnum]


@dataclass(frozen=True)
class Bits:
    """Any of these flags. A reader ignores bits that it does not know."""

    values: type[IntFlag]


Kind = Number | Text | Ref | Span | Block | Choice | Bits

U32 = Number("<u4")
U64 = Number("<u8")
F32 = Number("<f4")
SPAN = np.dtype([("first", "<u4"), ("count", "<u4")])
BLOCK = np.dtype([("offset", "<u8"), ("size", "<u8")])


def floats(*shape: int) -> Number:
    """An array of float32."""
    return Number("<f4", shape)


@dataclass(frozen=True)
class Field:
    """One member of a record. `doc` goes into the C header and the format manual."""

    name: str
    kind: Kind
    doc: str

    @property
    def dtype(self) -> np.dtype[Any]:
        match self.kind:
            case Number(code, shape):
                return np.dtype((code, shape))
            case Span():
                return SPAN
            case Block():
                return BLOCK
            case _:
                return np.dtype("<u4")


@dataclass(frozen=True)
class Table:
    """An array of records, without padding between or after their fields."""

    name: str
    record: str
    tag: bytes
    doc: str
    fields: tuple[Field, ...]
    packed: bool = False
    """Its records are used as one plain array, so they can never grow."""

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype([(field.name, field.dtype) for field in self.fields])

    @cached_property
    def alignment(self) -> int:
        """The bytes in the widest number of a record."""
        parts = (each.dtype[0] if each.dtype.names else each.dtype.base for each in self.fields)
        return max(part.itemsize for part in parts)

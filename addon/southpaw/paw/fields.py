"""The vocabulary that the schema is written in: kinds of field, and tables of records."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array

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
    growing: bool = False
    """A later release may add values, and a reader then skips the records that have them."""


@dataclass(frozen=True)
class Bits:
    """Any of these flags. A reader ignores bits that it does not know."""

    values: type[IntFlag]

    @cached_property
    def by_name(self) -> dict[str, int]:
        """The flags by the names that they have as attributes, in the model and in the reader."""
        return {name.lower(): int(flag) for name, flag in self.values.__members__.items()}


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
    default: float | tuple[float, ...] = 0
    """The number or choice that a reader gives when this field's parallel table is absent."""

    @property
    def stored_default(self) -> float | tuple[float, ...]:
        """The default as a record holds it. A span, block or reference is empty by default."""
        match self.kind:
            case Span() | Block():
                return (0, 0)
            case Ref():
                return NONE
            case _:
                return self.default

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
    """Its records are used as one plain array of numbers."""
    shared: bool = False
    """Several spans may hold the same records."""
    parallel_to: str | None = None
    """The table that this one adds fields to. It has a record for each of that one's, or none."""
    version: int = 1
    """The version of a file that has this table. Raise it only if older readers would draw such
    a file wrongly."""

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype([(field.name, field.dtype) for field in self.fields])

    @cached_property
    def alignment(self) -> int:
        """The bytes in the widest number of a record."""
        types = (field.dtype for field in self.fields)
        return max((dtype[0] if dtype.names else dtype.base).itemsize for dtype in types)

    @cached_property
    def default_record(self) -> Array:
        """The one record that stands for all of them when a parallel table is absent."""
        return np.array([tuple(field.stored_default for field in self.fields)], self.dtype)

    @cached_property
    def growing_choices(self) -> dict[str, int]:
        """How many values this release knows, for each field that may hold later ones."""
        return {
            field.name: len(field.kind.values)
            for field in self.fields
            if isinstance(field.kind, Choice) and field.kind.growing
        }


def table(
    name: str,
    record: str,
    tag: bytes,
    doc: str,
    *fields: Field,
    parallel_to: str | None = None,
    version: int = 1,
) -> Table:
    """A table of records. `record` is the name of one of them, as the C header spells it."""
    return Table(name, record, tag, doc, fields, parallel_to=parallel_to, version=version)


def array(
    name: str, record: str, tag: bytes, doc: str, kind: Number | Ref, shared: bool = False
) -> Table:
    """A table of plain numbers or references."""
    return Table(name, record, tag, doc, (Field("value", kind, doc),), packed=True, shared=shared)


MATRIX = floats(4, 4)
BOX = floats(2, 3)
NAME = Field("name", Text(), "Its name in Blender.")
PROPERTIES = Field("properties", Span("properties"), "Custom properties.")

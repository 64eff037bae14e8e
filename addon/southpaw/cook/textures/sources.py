"""An image as Blender has it, read only when it is needed."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

from ...arrays import Array
from ...paw import enums as e


@dataclass(frozen=True, slots=True)
class Header:
    width: int
    height: int
    alpha: bool
    deep: bool = False
    """It has more than 8 bits a channel."""
    hdr: bool = False
    """Its values can leave the range from 0 to 1."""
    container: e.Container | None = None
    """Set if the file can be stored as it is."""


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    header: Header
    color_space: e.ColorSpace
    """That of its file, and of its pixels if they are bytes."""
    content: Callable[[], bytes]
    """Its file, or else any bytes that decide its pixels."""
    size: int
    """Bytes in its files, if it has any."""
    settings: str
    """All else that decides its pixels."""
    pixels: Callable[[], Array | None]
    """(height, width, 4) with straight alpha, top row first: uint8, or linear float32."""

    @cached_property
    def digest(self) -> str:
        return f"{hashlib.sha256(self.content()).hexdigest()} {self.settings}"


class Identities:
    """Tells sources apart by content. Only those of equal size have to be read for that."""

    def __init__(self) -> None:
        self._first: dict[int, Source] = {}

    def of(self, source: Source) -> Hashable:
        first = self._first.setdefault(source.size, source)
        return source.size if source is first or source.digest == first.digest else source.digest

"""The `ImageSource` that gather makes, from functions that read Blender's data later."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ...arrays import Array
from ...imaging.headers import Header
from ...paw.enums import ColorSpace


@dataclass(frozen=True, eq=False)
class LazyImage:
    name: str
    header: Header
    color_space: ColorSpace
    content: Callable[[], bytes]
    """Gives the image's file, or else any bytes that decide its pixels."""
    file_size: int
    settings: str
    """Says all else that decides the pixels."""
    pixels: Callable[[], Array | None]
    grid: tuple[int, int] = (1, 1)
    """The columns and rows of UDIM tiles that lie side by side in it."""

    @cached_property
    def digest(self) -> str:
        return f"{hashlib.sha256(self.content()).hexdigest()} {self.settings}"

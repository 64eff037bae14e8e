"""An image of Blender's, which is read only when the file is written."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ..arrays import Array
from ..imaging.headers import Header
from ..paw.enums import ColorSpace


@dataclass(frozen=True, eq=False)
class ImageSource:
    """Cook takes the images one at a time, so that only one is in memory."""

    name: str
    header: Header
    color_space: ColorSpace
    """The colour space of the file, and of the pixels if they are bytes."""
    content: Callable[[], bytes]
    """It gives the image's file if the header has a container, or else bytes that decide it."""
    file_size: int
    """The bytes in the image's files, or 0 if it has none."""
    settings: str
    """All that decides the pixels besides `content`."""
    pixels: Callable[[], Array | None]
    """It decodes (height, width, 4) pixels, or gives None if the file is damaged.

    They are uint8 or linear float32, with straight alpha and the top row first.
    """
    first_tile: tuple[int, int] = (0, 0)
    """The U and V at which its UDIM tiles start."""

    @cached_property
    def digest(self) -> str:
        """Two images with equal digests have equal pixels."""
        return f"{hashlib.sha256(self.content()).hexdigest()} {self.settings}"

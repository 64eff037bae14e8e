"""An image of Blender's, which is read only when the file is written."""

from typing import Protocol

from ..arrays import Array
from ..imaging.headers import Header
from ..paw.enums import ColorSpace


class ImageSource(Protocol):
    """Cook takes the images one at a time, so that only one is in memory."""

    @property
    def name(self) -> str:
        """The image's name in Blender."""

    @property
    def header(self) -> Header:
        """What is known of the image without decoding it."""

    @property
    def color_space(self) -> ColorSpace:
        """The colour space of the file, and of the pixels if they are bytes."""

    @property
    def file_size(self) -> int:
        """The bytes in the image's files, or 0 if it has none."""

    @property
    def digest(self) -> str:
        """Two images with equal digests have equal pixels."""

    def content(self) -> bytes:
        """Reads the image's file. Only an image whose header has a container has one."""

    def pixels(self) -> Array | None:
        """Decodes (height, width, 4) pixels, or returns None if the file is damaged.

        They are uint8 or linear float32, with straight alpha and the top row first.
        """

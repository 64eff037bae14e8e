"""The images that `Texture.image` and `World.environment` index until they are cooked."""

from dataclasses import dataclass

from ..paw.enums import ColorSpace
from .formulas import Value, samples
from .image_source import ImageSource

LARGEST_TILED = 16384
"""Desktop GPUs take this many pixels a side, so UDIM tiles shrink to fit."""


@dataclass(frozen=True)
class ComputedImage:
    """An image whose texels are a formula of the texels of Blender's images."""

    color: Value
    """Red, green and blue, or one channel."""
    color_space: ColorSpace
    hdr: bool = False
    """Values beyond 0 to 1 are kept, not clamped."""
    border: int = 0
    """Texels added all round, in which the sources count as transparent black."""

    @property
    def size(self) -> tuple[int, int]:
        """The width and height are the greatest among the sources, plus the border."""
        headers = [sample.source.header for sample in samples(self.color)]
        width = max(header.width for header in headers)
        height = max(header.height for header in headers)
        return width + 2 * self.border, height + 2 * self.border


@dataclass(frozen=True)
class PaddedTiles:
    """An image of UDIM tiles, with each tile's edge repeated all round it."""

    image: ImageSource | ComputedImage
    grid: tuple[int, int]
    """The columns and rows of tiles."""
    tile_size: tuple[int, int]
    gutter: tuple[int, int]
    """The texels that are added on each side of a tile, across and down."""


SnapshotImage = ImageSource | ComputedImage | PaddedTiles

"""The images that `Texture.image` and `World.environment` index until they are cooked."""

from dataclasses import dataclass

from ..paw.enums import ColorSpace
from .formulas import Value, samples
from .image_source import ImageSource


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


SnapshotImage = ImageSource | ComputedImage

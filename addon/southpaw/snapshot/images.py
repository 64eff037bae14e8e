"""The images that `Texture.image` and `World.environment` index until they are cooked."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from ..paw.enums import ColorSpace
from ..paw.model import Texture
from .formulas import Leaf, Sample, Value, fingerprint, is_scalar, samples
from .image_source import ImageSource

LARGEST_TILED = 16384
"""Desktop GPUs take this many pixels a side, so UDIM tiles shrink to fit."""

_ANYWHERE = Texture(0)


@dataclass(frozen=True)
class ImageRecipe:
    """A formula of the texels of Blender's images, and the rules for making smaller versions."""

    color: Value
    """Red, green and blue, or one channel."""
    alpha: Value | None
    color_space: ColorSpace
    hdr: bool = False
    """Values beyond 0 to 1 are kept, not clamped."""
    border: int = 0
    """Texels added all round, in which the sources count as transparent black."""
    gutter: tuple[int, int] = (0, 0)
    """Each UDIM tile repeats its edge for this many texels, across and down."""
    opacity: bool = False
    """Filtering weights colours by alpha."""
    normal: bool = False
    """Texels are directions, which have unit length again after filtering."""
    cutoff: float | None = None
    """Filtering keeps the share of texels whose last channel reaches this."""
    nearest: bool = False
    """Texels stay sharp if the image has to grow."""

    @classmethod
    def of(cls, source: ImageSource) -> "ImageRecipe":
        """Returns the recipe that leaves an image as it is."""
        alpha = Sample(source, _ANYWHERE, alpha=True) if source.header.alpha else None
        return cls(Sample(source, _ANYWHERE), alpha, source.color_space, source.header.hdr)

    @cached_property
    def sources(self) -> tuple[ImageSource, ...]:
        read = samples(self.color) + samples(self.alpha or ())
        return tuple({sample.source: None for sample in read})

    @property
    def name(self) -> str:
        return "+".join(source.name for source in self.sources)

    @property
    def grid(self) -> tuple[int, int]:
        return self.sources[0].header.grid

    @cached_property
    def inner_size(self) -> tuple[int, int]:
        """The width and height are the greatest among the sources."""
        width = max(source.header.width for source in self.sources)
        height = max(source.header.height for source in self.sources)
        return width, height

    @cached_property
    def size(self) -> tuple[int, int]:
        sides = zip(self.inner_size, self.grid, self.gutter, strict=True)
        width, height = (side + 2 * (self.border + tiles * gutter) for side, tiles, gutter in sides)
        return width, height

    @property
    def channels(self) -> int:
        return 4 if self.alpha else 1 if is_scalar(self.color) else 3

    @property
    def original(self) -> ImageSource | None:
        """The source that the recipe repeats unchanged, if there is one."""
        source = self.sources[0]
        return source if _CONTENT(ImageRecipe.of(source)) == _CONTENT(self) else None

    def key(self, identify: Callable[[ImageSource], Hashable]) -> tuple[Hashable, ...]:
        """Equal recipes have equal keys, given an `identify` that is equal for equal sources."""

        def of_sample(sample: Leaf) -> Hashable:
            assert isinstance(sample, Sample)
            return identify(sample.source), sample.alpha

        color, alpha = (fingerprint(part, of_sample) for part in (self.color, self.alpha or ()))
        return color, alpha, *_RULES(self)


class FixedPlace(NamedTuple):
    """A material of a node that is right only while the node stays where it is."""

    node: int
    material: str
    reference: int | None = None
    """The node that it must not move against. None stands for the world."""
    turns_only: bool = False
    """It may move in any way that does not turn it."""


_CONTENT = attrgetter("color", "alpha", "color_space", "gutter")
_RULES = attrgetter(*(field.name for field in fields(ImageRecipe)[2:]))

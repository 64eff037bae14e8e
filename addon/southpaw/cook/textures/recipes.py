"""How to make one image of the file from Blender's images."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from operator import attrgetter

from ...cache import digest
from ...paw.enums import ColorSpace
from ...paw.model import Texture
from ...snapshot.formulas import Constant, Formula, Leaf, Sample, Value, fold, is_scalar, samples
from ...snapshot.image_source import ImageSource
from ...snapshot.images import ComputedImage, PaddedTiles, SnapshotImage

_ANYWHERE = Texture(0)


@dataclass(frozen=True)
class Recipe:
    """A formula for the texels of an image, and the rules for making smaller versions of it."""

    color: Value
    """Red, green and blue, or one channel."""
    alpha: Value | None
    color_space: ColorSpace
    hdr: bool = False
    """Values beyond 0 to 1 are kept, not clamped."""
    border: int = 0
    """Texels added all round, in which the sources count as transparent black."""
    grid: tuple[int, int] = (1, 1)
    gutter: tuple[int, int] = (0, 0)
    """Each of the `grid` of tiles repeats its edge for this many texels."""
    opacity: bool = False
    """Filtering weights colours by alpha."""
    normal: bool = False
    """Texels are directions, which have unit length again after filtering."""
    cutoff: float | None = None
    """Filtering keeps the share of texels whose last channel reaches this."""
    nearest: bool = False
    """Texels stay sharp if the image has to grow."""

    @classmethod
    def of(cls, image: SnapshotImage) -> "Recipe":
        if isinstance(image, PaddedTiles):
            return replace(cls.of(image.image), grid=image.grid, gutter=image.gutter)
        if isinstance(image, ComputedImage):
            return cls(image.color, None, image.color_space, image.hdr, image.border)
        alpha = Sample(image, _ANYWHERE, alpha=True) if image.header.alpha else None
        return cls(Sample(image, _ANYWHERE), alpha, image.color_space, image.header.hdr)

    @cached_property
    def sources(self) -> tuple[ImageSource, ...]:
        read = samples(self.color) + samples(self.alpha or ())
        return tuple({sample.source: None for sample in read})

    @property
    def name(self) -> str:
        return "+".join(source.name for source in self.sources)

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
        if isinstance(self.color, Sample):
            whole = Recipe.of(self.color.source)
            if _CONTENT(whole) == _CONTENT(self):
                return self.color.source
        return None

    def key(self, identify: Callable[[ImageSource], Hashable]) -> tuple[Hashable, ...]:
        """Equal recipes have equal keys, given an `identify` that is equal for equal sources."""

        def of_end(end: Constant | Leaf) -> Hashable:
            return (identify(end.source), end.alpha) if isinstance(end, Sample) else end

        def of_formula(formula: Formula, arguments: list[Hashable]) -> Hashable:
            return digest(formula.function.__name__, formula.settings, arguments)

        color, alpha = (fold(part, of_end, of_formula) for part in (self.color, self.alpha or ()))
        return color, alpha, *_RULES(self)


_CONTENT = attrgetter("color", "alpha", "color_space", "gutter")
_RULES = attrgetter(*(field.name for field in fields(Recipe)[2:]))


class Identities:
    """Tells sources apart by content. Only those whose files have equal sizes are read for that."""

    def __init__(self) -> None:
        self._first_of_size: dict[int, ImageSource] = {}

    def of(self, source: ImageSource) -> Hashable:
        first = self._first_of_size.setdefault(source.file_size, source)
        same = source is first or source.digest == first.digest
        return source.file_size if same else source.digest

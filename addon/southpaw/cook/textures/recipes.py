"""One image of the file, as a formula of Blender's images."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields
from functools import cached_property
from operator import attrgetter
from typing import Any

from ...paw import enums as e
from .sources import Source
from .values import Formula, Sample, Value, fold, is_scalar, leaves


@dataclass(frozen=True)
class Recipe:
    color: Value
    """Red, green and blue, or one channel."""
    alpha: Value | None
    color_space: e.ColorSpace
    hdr: bool = False
    """Values beyond 0 to 1 are kept, not clamped."""
    border: int = 0
    """Texels all round the sources in which they count as transparent black."""
    opacity: bool = False
    """Filtering weights colours by alpha."""
    normal: bool = False
    """Texels are directions, which have unit length again after filtering."""
    cutoff: float | None = None
    """Filtering keeps the share of texels whose last channel reaches this."""
    nearest: bool = False
    """Texels stay sharp if the image has to grow."""

    @classmethod
    def whole(cls, sample: Sample) -> "Recipe":
        """The image that `sample` reads, unchanged."""
        source, sampler = sample.source, sample.sampler
        alpha = Sample(source, sampler, True) if source.header.alpha else None
        return cls(Sample(source, sampler), alpha, source.color_space, source.header.hdr)

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        found = leaves(self.color) + leaves(self.alpha or ())
        return tuple({leaf.source: None for leaf in found if isinstance(leaf, Sample)})

    @property
    def name(self) -> str:
        return "+".join(source.name for source in self.sources)

    @cached_property
    def size(self) -> tuple[int, int]:
        """Width and height: the greatest among its sources."""
        headers = [source.header for source in self.sources]
        width, height = max(each.width for each in headers), max(each.height for each in headers)
        return width + 2 * self.border, height + 2 * self.border

    @property
    def channels(self) -> int:
        return 4 if self.alpha else 1 if is_scalar(self.color) else 3

    @property
    def original(self) -> Source | None:
        """The source that it repeats unchanged, if any."""
        if isinstance(self.color, Sample) and not self.color.alpha:
            whole = Recipe.whole(self.color)
            if (whole.alpha, whole.color_space) == (self.alpha, self.color_space):
                return self.color.source
        return None

    def key(self, identify: Callable[[Source], Hashable]) -> tuple[Hashable, ...]:
        """Equal for equal texels, given an `identify` that is equal for equal sources."""

        def end(value: Any) -> Hashable:
            return (identify(value.source), value.alpha) if isinstance(value, Sample) else value

        def formula(value: Formula, arguments: list[Hashable]) -> Hashable:
            return digest(value.function.__name__, value.settings, arguments)

        return fold(self.color, end, formula), fold(self.alpha or (), end, formula), *_RULES(self)


_RULES = attrgetter(*(each.name for each in fields(Recipe)[2:]))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()

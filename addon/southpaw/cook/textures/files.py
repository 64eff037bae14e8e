"""Makes the file of each image, in the form that the options ask for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...options import Options
from ...paw.enums import Container
from ...paw.model import Image
from ...report import Code, Warnings
from ...snapshot.images import LARGEST_TILED, ImageRecipe
from . import plain
from .packing import BlockPacking, SourcePacking
from .texels import Pixels

_UNLIMITED = 1 << 30


class ImageFiles:
    """Yields the images that have been added to `packing`, and makes each only then."""

    def __init__(
        self,
        given: Sequence[ImageRecipe],
        options: Options,
        store: Callable[[str, str, bytes], str] | None,
        warnings: Warnings,
    ) -> None:
        self._store, self._warnings = store, warnings
        self._limit, self._compressor = options.max_texture_size or _UNLIMITED, None
        if options.textures != "source":
            from .compress import Compressor

            self._compressor = Compressor(options.textures, self._limit)
        self.packing = (BlockPacking if self._compressor else SourcePacking)(given, self._limit)

    def __iter__(self) -> Iterator[Image]:
        yield from map(self._stored, self.packing.recipes)
        if self._compressor:
            self._compressor.cache.trim()

    def _stored(self, recipe: ImageRecipe) -> Image:
        limit = min(self._limit, LARGEST_TILED) if any(recipe.gutter) else self._limit
        size, load = _shrunk(recipe.size, limit), partial(self._load, recipe)
        if self._compressor:
            image = self._compressor.image(recipe, size, load)
        else:
            image = plain.passed_through(recipe, size) or plain.encoded(recipe, size, load())
        if not self._store:
            return image
        suffix = "jpg" if image.container == Container.JPEG else image.container.name.lower()
        return replace(image, path=self._store(image.name, suffix, image.data))

    def _load(self, recipe: ImageRecipe) -> Pixels:
        pixels = {source: source.pixels() for source in recipe.sources}
        for source in recipe.sources:
            if pixels[source] is None:
                text = "the file is damaged, so a blank image takes its place."
                self._warnings.add(Code.UNSUPPORTED_IMAGE, source.name, text, "image")
        return pixels


def _shrunk(size: tuple[int, int], limit: int) -> tuple[int, int]:
    scale = min(limit / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)

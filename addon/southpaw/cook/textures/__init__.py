"""Turns the images that materials and the world read into the images of the file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...options import Options
from ...paw.enums import Container
from ...paw.model import Image, Material, World
from ...report import Code, Warnings
from ...snapshot.images import LARGEST_TILED, SnapshotImage
from . import plain
from .packing import BlockPacking, SourcePacking
from .recipes import Recipe
from .texels import Pixels

_UNLIMITED = 1 << 30


class CookedTextures:
    """`materials` and `world` index `images`, which are made one at a time as they are taken."""

    def __init__(
        self,
        materials: Sequence[Material],
        world: World,
        images: Sequence[SnapshotImage],
        options: Options,
        store: Callable[[str, str, bytes], str] | None,
        warnings: Warnings,
    ) -> None:
        """The given `materials` and `world` index `images`.

        `store` takes an image's name, suffix and bytes to `texture_dir`, and returns its path.
        """
        self._warnings, self._limit = warnings, options.max_texture_size or _UNLIMITED
        self._store = store
        compressed = options.textures in ("dds", "ktx2")
        self._compressor = None
        if compressed:
            from .compress import Compressor  # Importing it takes as long as a small export.

            self._compressor = Compressor(options.textures, self._limit)
        recipes = list(map(Recipe.of, images))
        packing = (BlockPacking if compressed else SourcePacking)(recipes, self._limit)
        kept = options.textures != "none"
        pack = packing.material if kept else partial(replace, maps={}, extra_maps={})
        self.materials = [pack(found) if found.textures else found for found in materials]
        if world.environment is not None:
            environment = packing.environment(world.environment) if kept else None
            world = replace(world, environment=environment)
        self.world = world
        self.images = self._images(packing.recipes)

    def _images(self, recipes: Sequence[Recipe]) -> Iterator[Image]:
        yield from map(self._stored, recipes)
        if self._compressor:
            self._compressor.cache.trim()

    def _stored(self, recipe: Recipe) -> Image:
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

    def _load(self, recipe: Recipe) -> Pixels:
        pixels = {source: source.pixels() for source in recipe.sources}
        for source in recipe.sources:
            if pixels[source] is None:
                text = "the file is damaged, so a blank image takes its place."
                self._warnings.add(Code.UNSUPPORTED_IMAGE, source.name, text, "image")
        return pixels


def _shrunk(size: tuple[int, int], limit: int) -> tuple[int, int]:
    scale = min(limit / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)

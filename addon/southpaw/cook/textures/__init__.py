"""Turns the images that materials and the world read into the images of the file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...options import Options
from ...paw.model import Image, Material, World
from ...report import Code, Warnings
from ...snapshot.images import SnapshotImage
from . import plain
from .folder import Folder
from .packing import BlockPlan, SourcePlan
from .recipes import Recipe
from .texels import Pixels

_UNLIMITED = 1 << 30


class CookedTextures:
    """`materials` and `world` index `images`, which are made one at a time as they are taken.

    Take them inside a `with` block. If that fails, `texture_dir` is left as it was.
    """

    def __init__(
        self,
        materials: Sequence[Material],
        world: World,
        images: Sequence[SnapshotImage],
        options: Options,
        path: Path,
        warnings: Warnings,
    ) -> None:
        """The given `materials` and `world` index `images`. `path` is that of the .paw."""
        self._warnings, self._limit = warnings, options.max_texture_size or _UNLIMITED
        self._folder = Folder(options.texture_dir, path) if options.texture_dir else None
        compressed = options.textures in ("dds", "ktx2")
        self._compressor = None
        if compressed:
            from .compress import Compressor  # Importing it takes as long as a small export.

            self._compressor = Compressor(options.textures, self._limit)
        plan = (BlockPlan if compressed else SourcePlan)(list(map(Recipe.of, images)), self._limit)
        kept = options.textures != "none"
        self.materials = [
            replace(each, maps=plan.maps(each) if kept else {}) if each.maps else each
            for each in materials
        ]
        if world.environment is not None:
            world = replace(
                world, environment=plan.environment(world.environment) if kept else None
            )
        self.world = world
        self.images = self._images(plan.recipes)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> None:
        if failure and self._folder:
            self._folder.undo()

    def publish(self) -> None:
        """Puts the files of `texture_dir` in place, which must precede the .paw that names them."""
        if self._folder:
            self._folder.publish()

    @property
    def files(self) -> tuple[Path, ...]:
        """Those in `texture_dir`, once all of `images` are taken."""
        return tuple(self._folder.files) if self._folder else ()

    def _images(self, recipes: Sequence[Recipe]) -> Iterator[Image]:
        yield from map(self._stored, recipes)
        if self._compressor:
            self._compressor.cache.trim()

    def _stored(self, recipe: Recipe) -> Image:
        size, load = _shrunk(recipe.size, self._limit), partial(self._load, recipe)
        if self._compressor:
            image = self._compressor.image(recipe, size, load)
        else:
            image = plain.passed_through(recipe, size) or plain.encoded(recipe, size, load())
        return replace(image, path=self._folder.store(image)) if self._folder else image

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

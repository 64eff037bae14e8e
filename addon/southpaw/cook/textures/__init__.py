"""Turns the images that materials and the world read into the images of the file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...options import Options
from ...paw.model import Image, Material, World
from ...report import Warnings
from ...snapshot.images import ImageRecipe


class CookedTextures:
    """`materials` and `world` index `images`, which are made one at a time as they are taken."""

    def __init__(
        self,
        materials: Sequence[Material],
        world: World,
        images: Sequence[ImageRecipe],
        options: Options,
        store: Callable[[str, str, bytes], str] | None,
        warnings: Warnings,
    ) -> None:
        """The given `materials` and `world` index the given `images`.

        `store` takes an image's name, suffix and bytes to `texture_dir`, and returns its path.
        """
        self.materials, self.world = materials, world
        self.images: Iterator[Image] = iter(())
        if options.textures == "none":
            self.materials = [replace(material, maps={}, extra_maps={}) for material in materials]
            self.world = replace(world, environment=None)
        elif images or options.textures != "source":
            from .files import ImageFiles  # Importing it takes as long as a small export.

            files = ImageFiles(images, options, store, warnings)
            self.materials = list(map(files.packing.material, materials))
            if world.environment is not None:
                environment = files.packing.environment(world.environment)
                self.world = replace(world, environment=environment)
            self.images = iter(files)

"""Images as block-compressed mip chains, through Intel's ISPC Texture Compressor."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...arrays import Array, Floats
from ...cache import Cache, digest
from ...errors import Error
from ...imaging.bands import map_bands
from ...imaging.raster import Raster, quantized
from ...paw.enums import Container
from ...paw.model import Image, Level
from ...snapshot.images import ImageRecipe
from . import containers, formats
from .filters import Filter
from .texels import Pixels, compute

_REVISION = 1
"""Part of every cache key. Raise it with any change to the texels that a recipe gives."""
_BLOCK = 4
_LARGEST_SHARP = 4096
_CONTAINERS = {
    "dds": (Container.DDS, containers.dds),
    "ktx2": (Container.KTX2, containers.ktx2),
}


class Compressor:
    def __init__(self, mode: str, limit: int) -> None:
        try:
            import ispc_texcomp
        except ImportError as error:
            raise Error(
                f"textures={mode!r} needs the ispc_texcomp package. Install the extension zip for "
                'your platform, or run pip install ".[cook]" in Southpaw\'s checkout.'
            ) from error
        self._library: Any = ispc_texcomp
        self.cache, self._limit = Cache("textures"), limit
        self._container, self._pack = _CONTAINERS[mode]

    def image(
        self, recipe: ImageRecipe, size: tuple[int, int], load: Callable[[], Pixels]
    ) -> Image:
        """Calls `load` only if the cache lacks the image."""
        form, size = formats.format_of(recipe), _whole_blocks(size, self._limit, recipe.nearest)
        levels = containers.mip_chain(*size, form)
        content = recipe.key(lambda source: source.digest)
        key = digest(_REVISION, self._library.__version__, content, size)
        if (blocks := self.cache.get(key)) is None:
            pixels = load()
            blocks = self._chain(recipe, Filter(recipe, compute(recipe, pixels)), levels)
            if all(decoded is not None for decoded in pixels.values()):
                self.cache.put(key, blocks)
        data, placed = self._pack(blocks, levels, form)
        return Image(
            recipe.name,
            self._container,
            *size,
            recipe.color_space,
            data,
            compression=form.compression,
            dxgi_format=form.dxgi,
            vulkan_format=form.vulkan,
            opengl_format=form.opengl,
            levels=placed,
        )

    def _chain(self, recipe: ImageRecipe, sizes: Filter, levels: Sequence[Level]) -> bytes:
        parts = []
        for level in levels:
            raster = sizes.at(level.width, level.height)
            parts += map_bands(
                partial(self._band, recipe, raster), raster.height, raster.cost, _BLOCK
            )
        return b"".join(parts)

    def _band(self, recipe: ImageRecipe, raster: Raster, band: slice) -> bytes:
        form, library = formats.format_of(recipe), self._library
        texels = _prepared(raster.rows(band), form)
        height, width = texels.shape[:2]
        surface = library.RGBASurface(texels, width, height, texels[0].nbytes)
        if form == formats.BC4:
            return library.compress_blocks_bc4(surface)
        if form == formats.BC5:
            return library.compress_blocks_bc5(surface)
        if form == formats.BC6H:
            return library.compress_blocks_bc6h(
                surface, library.BC6HEncSettings.from_profile("fast")
            )
        settings = library.BC7EncSettings.from_profile(_bc7_profile(form, texels))
        return library.compress_blocks_bc7(surface, settings)


def _bc7_profile(form: formats.BlockFormat, texels: Array) -> str:
    if not form.srgb:
        return "basic"  # The first with the modes that keep unrelated channels apart.
    return "veryfast" if texels[..., 3].min() == 255 else "alpha_veryfast"


def _prepared(rows: Floats, form: formats.BlockFormat) -> Array:
    """Gives `rows` as the encoder takes them: whole blocks, with the format's type and channels."""
    texels: Any
    if form == formats.BC6H:
        texels, full = np.clip(rows, 0, np.finfo(np.float16).max).astype(np.float16), 1
    else:
        texels, full = quantized(rows, form.srgb, np.uint8), 255
    if form == formats.BC5:
        texels = texels[..., :2]
    elif form != formats.BC4 and texels.shape[2] < 4:
        colors, texels = texels, np.full((*texels.shape[:2], 4), full, texels.dtype)
        texels[..., :3] = colors
    height, width = texels.shape[:2]
    padding = ((0, -height % _BLOCK), (0, -width % _BLOCK), (0, 0))
    return np.ascontiguousarray(np.pad(texels, padding, "edge"))


def _whole_blocks(size: tuple[int, int], limit: int, nearest: bool) -> tuple[int, int]:
    """Gives the size of the top level, which Direct3D 11 and WebGPU demand in whole blocks."""

    def side(length: int) -> int:
        # Sharp texels stay exact only if each becomes a whole number of new ones.
        grown = int(np.lcm(length, _BLOCK)) if nearest else length
        if grown > min(limit, _LARGEST_SHARP):
            grown = length
        return max(min(grown + -grown % _BLOCK, limit - limit % _BLOCK), _BLOCK)

    return side(size[0]), side(size[1])

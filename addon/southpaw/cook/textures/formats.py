"""The block-compressed formats, with their numbers in each API and container."""

from dataclasses import dataclass

from ...paw.enums import ColorSpace, Compression
from ...paw.schema import BLOCK_BYTES
from ...snapshot.images import ImageRecipe


@dataclass(frozen=True, slots=True)
class BlockFormat:
    compression: Compression
    dxgi: int
    vulkan: int
    opengl: int
    khronos_model: int
    srgb: bool = False

    @property
    def block_bytes(self) -> int:
        return BLOCK_BYTES[self.compression]


BC4 = BlockFormat(Compression.BC4, 80, 139, 0x8DBB, 131)
BC5 = BlockFormat(Compression.BC5, 83, 141, 0x8DBD, 132)
BC6H = BlockFormat(Compression.BC6H, 95, 143, 0x8E8F, 133)
BC7 = BlockFormat(Compression.BC7, 98, 145, 0x8E8C, 134)
BC7_SRGB = BlockFormat(Compression.BC7, 99, 146, 0x8E8D, 134, srgb=True)


def format_of(recipe: ImageRecipe) -> BlockFormat:
    if recipe.color_space == ColorSpace.LINEAR:
        return BC6H
    if recipe.color_space == ColorSpace.SRGB:
        return BC7_SRGB
    return BC5 if recipe.normal else BC4 if recipe.channels == 1 else BC7

"""DDS and KTX2 files around a chain of compressed mip levels."""

import struct
from collections.abc import Sequence
from dataclasses import replace

from ...paw.model import Level
from .formats import BC5, BC6H, BlockFormat

Packed = tuple[bytes, Sequence[Level]]
"""A file, and where its levels lie in it."""

_DDS_FLAGS = 0xA1007
"""Caps, height, width, pixel format, mip count and linear size are set."""
_DDS_CAPS = 0x401008
"""Complex, texture, mipmap."""
_KTX2_IDENTIFIER = b"\xabKTX 20\xbb\r\n\x1a\n"
_KTX2_KEYS = (b"KTXorientation\0rd\0", b"KTXwriter\0Southpaw\0")


def mip_chain(width: int, height: int, form: BlockFormat) -> list[Level]:
    """Lists every level down to one texel, largest first, end to end from offset 0."""
    levels, offset = [], 0
    for shift in range(max(width, height).bit_length()):
        across, down = max(width >> shift, 1), max(height >> shift, 1)
        levels.append(
            Level(offset, across, down, -(-across // 4) * form.block_bytes, -(-down // 4))
        )
        offset += size_of(levels[-1])
    return levels


def size_of(level: Level) -> int:
    return level.row_pitch * level.rows


def dds(blocks: bytes, levels: Sequence[Level], form: BlockFormat) -> Packed:
    top = levels[0]
    sizes = (top.height, top.width, size_of(top), 0, len(levels))
    header = struct.pack("<4s7I44x", b"DDS ", 124, _DDS_FLAGS, *sizes)
    header += struct.pack("<2I4s20xI16x", 32, 4, b"DX10", _DDS_CAPS)
    header += struct.pack("<5I", form.dxgi, 3, 0, 1, 0)  # One two-dimensional texture.
    return header + blocks, [replace(level, offset=level.offset + len(header)) for level in levels]


def ktx2(blocks: bytes, levels: Sequence[Level], form: BlockFormat) -> Packed:
    """The smallest level comes first, as the format demands."""
    descriptor = _descriptor(form)
    keys = b"".join(struct.pack("<I", len(key)) + key + bytes(-len(key) % 4) for key in _KTX2_KEYS)
    descriptor_at = 80 + 24 * len(levels)
    keys_at = descriptor_at + len(descriptor)
    padding = bytes(-(keys_at + len(keys)) % form.block_bytes)
    end = keys_at + len(keys) + len(padding) + len(blocks)
    placed = [replace(level, offset=end - level.offset - size_of(level)) for level in levels]
    shape = (levels[0].width, levels[0].height, 0, 0, 1, len(levels))
    parts: tuple[bytes | memoryview, ...] = (
        _KTX2_IDENTIFIER,
        struct.pack("<9I", form.vulkan, 1, *shape, 0),
        struct.pack("<4I16x", descriptor_at, len(descriptor), keys_at, len(keys)),
        *(struct.pack("<3Q", level.offset, size_of(level), size_of(level)) for level in placed),
        descriptor + keys + padding,
        *(memoryview(blocks)[level.offset :][: size_of(level)] for level in reversed(levels)),
    )
    return b"".join(parts), placed


def _descriptor(form: BlockFormat) -> bytes:
    """Makes the Khronos data format descriptor, for Rec. 709 primaries and straight alpha."""
    count = 2 if form == BC5 else 1
    bits = 8 * form.block_bytes // count
    kind, upper = (0x80, struct.pack("<f", 1)) if form == BC6H else (0, b"\xff" * 4)
    samples = b"".join(
        struct.pack("<HBB8x4s", bits * index, bits - 1, kind | index, upper)
        for index in range(count)
    )
    size, transfer = 24 + len(samples), 2 if form.srgb else 1
    block = struct.pack("<IHH4B", 0, 2, size, form.khronos_model, 1, transfer, 0)
    return (
        struct.pack("<I", 4 + size)
        + block
        + struct.pack("<BB2xB7x", 3, 3, form.block_bytes)
        + samples
    )

"""What the first bytes of an image file say, so that most files are never decoded."""

import os
import re
import struct
from dataclasses import dataclass
from typing import BinaryIO

from ..paw.enums import Container

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
EXR_MAGIC = b"\x76\x2f\x31\x01"
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)
"""Baseline, extended and progressive: the kinds that every decoder reads."""
_MOST_TEXELS = 1 << 30
"""A header that claims more is more likely damaged than true."""
_EXR_PIZ = 4
"""The last of the compression methods that small EXR readers know."""


@dataclass(frozen=True, slots=True)
class Header:
    width: int
    height: int
    alpha: bool
    deep: bool = False
    """The image has more than 8 bits a channel."""
    hdr: bool = False
    """Its values can leave the range from 0 to 1."""
    container: Container | None = None
    """This is set if the file can be stored as it is."""
    grid: tuple[int, int] = (1, 1)
    """The columns and rows of UDIM tiles that lie side by side in it."""


def read_header(file: BinaryIO) -> Header | None:
    """Returns None if only decoding can tell, as for a damaged file or another format."""
    start = file.read(8)
    try:
        if start == PNG_SIGNATURE:
            header = _png(file)
        elif start.startswith(b"\xff\xd8\xff"):
            header = _jpeg(file)
        elif start == EXR_MAGIC + b"\2\0\0\0":
            header = _exr(file.read(1 << 16))
        elif start.startswith(b"#?"):
            header = _radiance(file.read(1 << 12))
        else:
            return None
    except (struct.error, ValueError, KeyError, IndexError):
        return None
    return header if header and 0 < header.width * header.height <= _MOST_TEXELS else None


def _png(file: BinaryIO) -> Header | None:
    _, kind, width, height, bits, color_type = struct.unpack(">I4sIIBB7x", file.read(25))
    if kind != b"IHDR":
        return None
    alpha = bool(color_type & 4)
    while kind != b"IEND":  # A file that was cut short has none, and so fails to unpack.
        length, kind = struct.unpack(">I4s", file.read(8))
        alpha |= kind == b"tRNS"
        following = file.tell() + length + 4
        if kind == b"IDAT" and _ends_with(file, _PNG_END):
            break  # Thousands more can follow, and none of them matters.
        file.seek(following)
    return Header(width, height, alpha, deep=bits > 8, container=Container.PNG)


def _ends_with(file: BinaryIO, ending: bytes) -> bool:
    file.seek(-len(ending), os.SEEK_END)
    return file.read(len(ending)) == ending


def _jpeg(file: BinaryIO) -> Header | None:
    file.seek(2)
    while True:
        lead, marker, length = struct.unpack(">BBH", file.read(4))
        if lead != 0xFF or length < 2:
            return None
        if marker in _JPEG_FRAMES:
            _, height, width = struct.unpack(">BHH", file.read(5))
            return Header(width, height, alpha=False, container=Container.JPEG)
        file.seek(length - 2, 1)


def _exr(data: bytes) -> Header | None:
    attributes = {}
    while data[0]:
        name, _, rest = data.split(b"\0", 2)
        end = 4 + struct.unpack_from("<I", rest)[0]
        attributes[name], data = rest[4:end], rest[end:]
    channels = b"".join(re.findall(rb"([^\0]+)\0.{16}", attributes[b"channels"], re.DOTALL))
    if channels not in (b"BGR", b"ABGR"):
        return None
    left, top, right, bottom = struct.unpack("<4i", attributes[b"dataWindow"])
    # Blender 5.2 packs images with a table of zero offsets, which only OpenEXR itself repairs.
    plain = attributes[b"compression"][0] <= _EXR_PIZ and any(data[1:9])
    container = Container.EXR if plain else None
    return Header(right - left + 1, bottom - top + 1, b"A" in channels, True, True, container)


def _radiance(data: bytes) -> Header | None:
    found = re.search(rb"\n\n-Y (\d+) \+X (\d+)\n", data)
    return Header(int(found[2]), int(found[1]), False, True, True) if found else None

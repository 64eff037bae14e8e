"""PNG and EXR files from arrays. Blender's own writers depend on its version and view settings."""

import struct
import zlib

import numpy as np

from ..arrays import Array, Floats
from .bands import map_bands
from .headers import EXR_MAGIC, PNG_SIGNATURE

_PNG_COLOR_TYPES = {1: 0, 3: 2, 4: 6}
_PNG_FILTER_UP = 2
_EXR_ZIP, _EXR_ZIP_ROWS = 3, 16


def png(texels: Array) -> bytes:
    """Encodes `texels` (height, width, 1 or 3 or 4), uint8 or uint16."""
    height, width, channels = texels.shape

    def filtered(band: slice) -> Array:
        above = min(band.start, 1)
        rows = texels[band.start - above : band.stop]
        # numpy copies three channels out of four several times faster one by one.
        planes = [rows[..., index] for index in range(channels)]
        rows = np.stack(planes, axis=-1, dtype=f">u{texels.itemsize}").reshape(len(rows), -1)
        result = np.empty((len(rows), 1 + rows[0].nbytes), np.uint8)
        result[:, 0], result[:, 1:] = _PNG_FILTER_UP, rows.view(np.uint8)
        result[1:, 1:] -= rows.view(np.uint8)[:-1]
        return result[above:]

    def deflated(band: slice) -> tuple[Array, bytes]:
        rows = filtered(band)
        deflate = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
        ending = zlib.Z_FINISH if band.stop == height else zlib.Z_SYNC_FLUSH
        return rows, deflate.compress(rows.data) + deflate.flush(ending)

    stream, checksum = bytearray(b"\x78\x01"), 1
    for rows, part in map_bands(deflated, height, width):
        checksum = zlib.adler32(rows.data, checksum)
        stream += part
    stream += struct.pack(">I", checksum)
    header = struct.pack(">IIBB3x", width, height, 8 * texels.itemsize, _PNG_COLOR_TYPES[channels])
    chunks = (_chunk(b"IHDR", header), _chunk(b"IDAT", stream), _chunk(b"IEND", b""))
    return b"".join((PNG_SIGNATURE, *chunks))


def _chunk(kind: bytes, data: bytes | bytearray) -> bytes:
    checksum = zlib.crc32(data, zlib.crc32(kind))
    return b"".join((struct.pack(">I4s", len(data), kind), data, struct.pack(">I", checksum)))


def exr(texels: Floats) -> bytes:
    """Encodes `texels` (height, width, 3 or 4), as half floats if none is too large for that."""
    height, width, channels = texels.shape
    half = max(texels.max(), -texels.min()) <= np.finfo(np.float16).max
    dtype, pixel_type = ("<f2", 1) if half else ("<f4", 2)

    def blocks(band: slice) -> list[bytes]:
        planes = np.ascontiguousarray(texels[band, :, ::-1].swapaxes(1, 2), dtype)
        starts = range(0, len(planes), _EXR_ZIP_ROWS)
        return [_zipped(band.start + y, planes[y : y + _EXR_ZIP_ROWS]) for y in starts]

    names = "ABGR"[-channels:]
    listed = b"".join(struct.pack("<2si4xii", name.encode(), pixel_type, 1, 1) for name in names)
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    attributes = (
        (b"channels\0chlist", listed + b"\0"),
        (b"compression\0compression", bytes([_EXR_ZIP])),
        (b"dataWindow\0box2i", window),
        (b"displayWindow\0box2i", window),
        (b"lineOrder\0lineOrder", b"\0"),
        (b"pixelAspectRatio\0float", struct.pack("<f", 1)),
        (b"screenWindowCenter\0v2f", bytes(8)),
        (b"screenWindowWidth\0float", struct.pack("<f", 1)),
    )
    header = b"".join(name + struct.pack("<xI", len(data)) + data for name, data in attributes)
    header = EXR_MAGIC + b"\2\0\0\0" + header + b"\0"
    body = [block for band in map_bands(blocks, height, width, _EXR_ZIP_ROWS) for block in band]
    offsets = np.cumsum([len(header) + 8 * len(body), *map(len, body[:-1])], dtype="<u8")
    return b"".join((header, offsets.tobytes(), *body))


def _zipped(row: int, planes: Array) -> bytes:
    """Packs one EXR block: even bytes, then odd ones, as differences, deflated if that helps."""
    raw = planes.reshape(-1).view(np.uint8)
    shuffled = np.concatenate((raw[::2], raw[1::2]))
    shuffled[1:] = np.diff(shuffled) + np.uint8(128)
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    data = deflate.compress(shuffled.data) + deflate.flush()
    if len(data) >= len(raw):
        data = raw.tobytes()
    return struct.pack("<ii", row, len(data)) + data

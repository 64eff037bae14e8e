"""Tells whether a PNG is opaque, in a fraction of the time and memory that decoding it takes."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from .headers import PNG_SIGNATURE

_CHANNELS_WITH_ALPHA = {4: 2, 6: 4}
"""The number of channels of each colour type that has alpha."""

_OPAQUE_BYTES = np.array(
    [
        [(255, 255), (255, 0), (255, 255), (255, 128), (255, 0)],
        [(255, 255), (255, 0), (0, 0), (128, 0), (0, 0)],
    ],
    np.uint8,
)
"""What PNG's five row filters make of alpha bytes that are all 255.

It is indexed by whether there is a row above, the filter, and whether there is a pixel to the left.
"""

_BAND_BYTES = 1 << 20


def is_opaque_png(file: bytes) -> bool | None:
    """Returns None if only decoding can tell, as for a palette, interlacing or damage."""
    width, height, bits, color_type, interlaced = struct.unpack_from(">IIBBxxB", file, 16)
    if color_type not in _CHANNELS_WITH_ALPHA or bits not in (8, 16) or interlaced:
        return None
    pixel = (_CHANNELS_WITH_ALPHA[color_type], bits // 8)
    stride = 1 + width * pixel[0] * pixel[1]
    inflater, pieces, inflated = zlib.decompressobj(), _image_data(file), bytearray()
    try:
        for top in range(0, height, band := max(_BAND_BYTES // stride, 1)):
            size = min(band, height - top) * stride
            while len(inflated) < size:
                inflated += inflater.decompress(inflater.unconsumed_tail or next(pieces), size)
            rows = np.frombuffer(inflated[:size], np.uint8).reshape(-1, stride)
            del inflated[:size]
            has_row_above = (top + np.arange(len(rows))).clip(max=1)
            first, rest = _OPAQUE_BYTES[has_row_above, rows[:, 0]].T[..., None, None]
            alpha = rows[:, 1:].reshape(len(rows), width, *pixel)[:, :, -1]
            if (alpha[:, :1] != first).any() or (alpha[:, 1:] != rest).any():
                return False
    except (zlib.error, struct.error, StopIteration, IndexError):
        return None
    return True


def _image_data(file: bytes) -> Iterator[memoryview]:
    """Yields the compressed rows in pieces, since zlib copies what it leaves of one."""
    position, view = len(PNG_SIGNATURE), memoryview(file)
    while position < len(file):
        length, kind = struct.unpack_from(">I4s", file, position)
        if kind == b"IDAT":
            data = view[position + 8 : position + 8 + length]
            yield from (data[at : at + _BAND_BYTES] for at in range(0, len(data), _BAND_BYTES))
        position += length + 12

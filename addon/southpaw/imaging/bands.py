"""Works on bands of an image, on every core. numpy, zlib and the encoder release Python's lock."""

from collections.abc import Callable
from typing import TypeVar

from ..threads import chunks, in_parallel

Result = TypeVar("Result")

_BAND_TEXELS = 1 << 16
"""Small enough for a band of floats to stay in a core's cache."""
_FEWEST_BANDS = 3
"""For fewer, starting threads takes longer than it saves."""


def map_bands(
    work: Callable[[slice], Result], height: int, width: int, multiple: int = 1
) -> list[Result]:
    """Runs `work` on bands of a `multiple` of rows, which do not depend on the number of cores."""
    step = max(1, _BAND_TEXELS // (width * multiple)) * multiple
    bands = chunks(height, step)
    return in_parallel(work, bands, _FEWEST_BANDS, most_threads=len(bands))

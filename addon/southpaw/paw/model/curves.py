"""The curves of a file, all in one set of arrays, as hair comes in hundreds of thousands."""

from dataclasses import dataclass

from ...arrays import Floats, Ints, Mask


@dataclass(frozen=True, slots=True)
class Curves:
    """`controls` and `lines` hold the rows of all curves end to end, laid out as their tables."""

    kinds: Ints
    closed: Mask
    orders: Ints
    control_counts: Ints
    controls: Floats
    """(n, 12) float32."""
    line_counts: Ints
    lines: Floats
    """(n, 6) float32."""

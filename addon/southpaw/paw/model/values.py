"""The plain values that many records hold: colours and custom properties."""

from collections.abc import Mapping, Sequence

Color = tuple[float, float, float]


class Reference(str):
    """A custom property that points at a data-block, as that block's name."""

    __slots__ = ()


Property = bool | int | float | str | Sequence["Property"] | Mapping[str, "Property"]
Properties = Mapping[str, Property]

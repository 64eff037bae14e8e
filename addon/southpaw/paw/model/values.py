"""The plain values that many records hold: colours and custom properties."""

from collections.abc import Mapping, Sequence

Color = tuple[float, float, float]


class Reference(str):
    """A custom property that points at a data-block, as that block's name."""

    target: int | None = None
    """The key of an object in `SceneGraph.object_nodes`."""
    node: int | None = None
    """The node that it means, if that is not the object's first."""


Property = bool | int | float | str | Sequence["Property"] | Mapping[str, "Property"]
Properties = Mapping[str, Property]

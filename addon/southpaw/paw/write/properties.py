"""Flattens nested custom properties into the records of their table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..enums import PropertyType
from ..model import Properties, Property, Reference

_SCALARS = {bool: PropertyType.BOOL, int: PropertyType.INT, float: PropertyType.FLOAT}
_ARRAYS: dict[type, PropertyType] = {
    bool: PropertyType.BOOL_ARRAY,
    int: PropertyType.INT_ARRAY,
    float: PropertyType.FLOAT_ARRAY,
}


@dataclass(frozen=True, slots=True)
class FlatProperty:
    name: str
    type: PropertyType
    depth: int
    text: str = ""
    numbers: Sequence[Property] = ()
    node: int | None = None


def flattened(properties: Properties, object_nodes: Mapping[int, int]) -> list[FlatProperty]:
    """Lists an owner's properties, with the members of each group or list right after it."""
    named = properties.items()
    return [flat for name, value in named for flat in _flatten(name, value, 0, object_nodes)]


def _flatten(
    name: str, value: Property, depth: int, object_nodes: Mapping[int, int]
) -> Iterator[FlatProperty]:
    if isinstance(value, Reference):
        node = object_nodes.get(value.target or 0) if value.node is None else value.node
        yield FlatProperty(name, PropertyType.REFERENCE, depth, text=value, node=node)
    elif isinstance(value, str):
        yield FlatProperty(name, PropertyType.TEXT, depth, text=value)
    elif isinstance(value, int | float):
        yield FlatProperty(name, _SCALARS[type(value)], depth, numbers=[value])
    elif isinstance(value, Mapping):
        yield FlatProperty(name, PropertyType.GROUP, depth)
        for key, member in value.items():
            yield from _flatten(key, member, depth + 1, object_nodes)
    elif len(set(map(type, value))) == 1 and type(value[0]) in _ARRAYS:
        yield FlatProperty(name, _ARRAYS[type(value[0])], depth, numbers=value)
    else:
        yield FlatProperty(name, PropertyType.LIST, depth)
        for member in value:
            yield from _flatten("", member, depth + 1, object_nodes)

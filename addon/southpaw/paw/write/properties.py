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


def flattened(properties: Properties) -> list[FlatProperty]:
    """Lists an owner's properties, with the members of each group or list right after it."""
    return [flat for name, value in properties.items() for flat in _flatten(name, value, 0)]


def _flatten(name: str, value: Property, depth: int) -> Iterator[FlatProperty]:
    if isinstance(value, str):
        kind = PropertyType.REFERENCE if isinstance(value, Reference) else PropertyType.TEXT
        yield FlatProperty(name, kind, depth, text=value)
    elif isinstance(value, int | float):
        yield FlatProperty(name, _SCALARS[type(value)], depth, numbers=[value])
    elif isinstance(value, Mapping):
        yield FlatProperty(name, PropertyType.GROUP, depth)
        for key, member in value.items():
            yield from _flatten(key, member, depth + 1)
    elif len(set(map(type, value))) == 1 and type(value[0]) in _ARRAYS:
        yield FlatProperty(name, _ARRAYS[type(value[0])], depth, numbers=value)
    else:
        yield FlatProperty(name, PropertyType.LIST, depth)
        for member in value:
            yield from _flatten("", member, depth + 1)

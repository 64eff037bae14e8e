"""Writes custom properties."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..enums import PropertyType
from ..model import Properties, Reference
from .container import NOTHING, Extent, FileBuilder

_SCALARS = {bool: PropertyType.BOOL, int: PropertyType.INT, float: PropertyType.FLOAT}
_ARRAYS = {
    bool: PropertyType.BOOL_ARRAY,
    int: PropertyType.INT_ARRAY,
    float: PropertyType.FLOAT_ARRAY,
}


def write_properties(out: FileBuilder, properties: Properties) -> Extent:
    """The span of an owner's properties, with the members of each group or list after it."""
    if not properties:
        return NOTHING
    rows = [row for name, value in properties.items() for row in _rows(out, name, value, 0)]
    return out.add("properties", rows)


def _rows(out: FileBuilder, name: str, value: Any, depth: int) -> Iterator[tuple[Any, ...]]:
    text, numbers, members = "", [], []
    if isinstance(value, str):
        kind = PropertyType.REFERENCE if isinstance(value, Reference) else PropertyType.TEXT
        text = value
    elif type(value) in _SCALARS:
        kind, numbers = _SCALARS[type(value)], [value]
    elif isinstance(value, Mapping):
        kind, members = PropertyType.GROUP, list(value.items())
    elif len(set(map(type, value))) == 1 and type(value[0]) in _ARRAYS:
        kind, numbers = _ARRAYS[type(value[0])], value
    else:
        kind, members = PropertyType.LIST, [("", member) for member in value]
    yield out.text(name), kind, depth, out.text(text), out.add("numbers", numbers)
    for key, member in members:
        yield from _rows(out, key, member, depth + 1)

"""Animated values that are no part of a node's pose: material inputs and custom properties."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats
from ...errors import Error, not_found
from ..material_inputs import INPUTS
from .records import Record

_NO_TRANSFORM = ((1, 0), (0, 1), (0, 0))


class ValueKey(NamedTuple):
    """Names one value of one record."""

    owner: Record
    name: str
    custom: bool


Values = Mapping[ValueKey, Floats]
"""The numbers (width,) of the values that a pose has moved from their stored ones."""


def value_key(owner: Record, name: str, custom: bool) -> ValueKey:
    """A name means a built-in value if the owner has one, unless `custom` is set."""
    return ValueKey(owner, name, custom or _built_in(owner, name) is None)


def value_of(values: Values, key: ValueKey) -> Any:
    """Returns a value as a pose has it: one number, an array, or else whatever is stored."""
    stored = _stored(key)
    if key in values:
        numbers = values[key]
        if isinstance(stored, np.ndarray) and stored.size == numbers.size:
            return numbers.reshape(stored.shape)
        return numbers if len(numbers) > 1 or isinstance(stored, list) else float(numbers[0])
    if stored is None:
        known = [*getattr(key.owner, "properties", ())]
        raise Error(
            not_found("value", key.name, known + [*INPUTS] * (key.owner.table == "materials"))
        )
    return stored


def numbers_of(values: Values, key: ValueKey, like: Floats) -> Floats:
    """Returns a value's numbers to blend with, or `like` if it has none of that width."""
    if key in values:
        numbers = values[key]
    else:
        stored = _stored(key)
        parts = np.ravel(stored) if isinstance(stored, np.ndarray) else stored
        parts = parts if isinstance(parts, list | np.ndarray) else [parts]
        numbers = np.array([part for part in parts if isinstance(part, int | float | np.floating)])
    return numbers.astype(float) if numbers.shape == like.shape else like


def _stored(key: ValueKey) -> Any:
    if key.custom:
        return getattr(key.owner, "properties", {}).get(key.name)
    return _built_in(key.owner, key.name)


def _built_in(owner: Record, name: str) -> Any:
    if owner.table == "info" and name == "world_color":
        return owner.world_color
    if owner.table != "materials" or (row := INPUTS.get(name.removesuffix("_transform"))) is None:
        return None
    if name == row.name:
        return getattr(owner, row.factor)
    texture = getattr(owner, f"{row.name}_map")
    return texture.transform if texture else np.array(_NO_TRANSFORM, np.float32)

"""Blender's arrays as numpy arrays."""

import ctypes
from collections.abc import Iterable
from itertools import chain
from typing import Any, cast

import bpy
import numpy as np

from ..arrays import Array, Matrices

_FEW = 32


def read(items: Any, name: str, dtype: type[np.generic], *shape: int) -> Array:
    """Returns one property of all items. That is a plain copy for attributes, and else slow."""
    array = np.empty((len(items), *shape), dtype)
    items.foreach_get(name, array.ravel())
    return array


def read_values(
    attribute: bpy.types.Attribute, member: str, dtype: type[np.generic], *shape: int
) -> Array:
    """Returns the values of an attribute, whose items hold them in `member`."""
    return read(attribute_items(attribute), member, dtype, *shape)


def attribute_items(attribute: bpy.types.Attribute) -> "bpy.types.bpy_prop_collection[Any]":
    """Every kind of attribute has its items in `data`, though their common class does not."""
    return cast("bpy.types.FloatAttribute", attribute).data


def read_cache(items: Any, name: str, dtype: type[np.generic], *shape: int) -> Array:
    """Does as `read` for items that consist of that one property, such as normals and triangles.

    `foreach_get` visits those one at a time, ten times slower than copying their memory.
    """
    array = np.empty((len(items), *shape), dtype)
    if len(array) <= _FEW or not _copy_memory(items, array):
        items.foreach_get(name, array.ravel())
    return array


def read_byte_colors(items: Any) -> Array:
    """Returns the sRGB bytes (n, 4) of a byte colour attribute."""
    array = np.empty((len(items), 4), np.uint8)
    if len(array) <= _FEW or not _copy_memory(items, array):
        array[:] = np.rint(read(items, "color_srgb", np.float32, 4) * 255)
    return array


def stack_matrices(transposed: Iterable[Any]) -> Matrices:
    """Returns (n, 4, 4) float32 from the results of `Matrix.transposed()`."""
    numbers = chain.from_iterable(row[:] for matrix in transposed for row in matrix[:])
    return np.fromiter(numbers, np.float32).reshape(-1, 4, 4)


def _copy_memory(items: Any, array: Array) -> bool:
    """Fills `array` if the items' addresses show them to lie exactly as its rows do."""
    first, last = items[0].as_pointer(), items[len(array) - 1].as_pointer()
    if last - first != array.nbytes - array.strides[0]:
        return False
    ctypes.memmove(ctypes.byref(ctypes.c_char.from_buffer(array)), first, array.nbytes)
    return True

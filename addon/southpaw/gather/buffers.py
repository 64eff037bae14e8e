"""Blender's arrays as numpy arrays."""

import ctypes
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from ..arrays import Array, Matrices

_FEW = 32


def read(items: Any, name: str, dtype: type[np.generic], *shape: int) -> Array:
    """One property of all items. This is a plain copy for attributes, and slow for the rest."""
    array = np.empty((len(items), *shape), dtype)
    items.foreach_get(name, array.ravel())
    return array


def read_cache(items: Any, name: str, dtype: type[np.generic], *shape: int) -> Array:
    """The same for items that consist of that one property, such as normals and triangles.

    `foreach_get` visits those one at a time, ten times slower than copying their memory.
    """
    array = np.empty((len(items), *shape), dtype)
    if len(array) <= _FEW or not _copy_memory(items, array):
        items.foreach_get(name, array.ravel())
    return array


def read_byte_colors(items: Any) -> Array:
    """The sRGB bytes (n, 4) of a byte colour attribute."""
    array = np.empty((len(items), 4), np.uint8)
    if len(array) <= _FEW or not _copy_memory(items, array):
        array[:] = np.rint(read(items, "color_srgb", np.float32, 4) * 255)
    return array


def stack_matrices(transposed: Iterable[Any]) -> Matrices:
    """(n, 4, 4) float32 from the results of `Matrix.transposed()`."""
    numbers = chain.from_iterable(row[:] for matrix in transposed for row in matrix[:])
    return np.fromiter(numbers, np.float32).reshape(-1, 4, 4)


def _copy_memory(items: Any, array: Array) -> bool:
    """Fills `array` if the items' addresses show them to lie exactly as its rows do."""
    first, last = items[0].as_pointer(), items[len(array) - 1].as_pointer()
    if last - first != array.nbytes - array.strides[0]:
        return False
    ctypes.memmove(ctypes.byref(ctypes.c_char.from_buffer(array)), first, array.nbytes)
    return True

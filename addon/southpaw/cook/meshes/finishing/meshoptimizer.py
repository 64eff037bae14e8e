"""The meshoptimizer library: Blender's own copy from 5.2 on, or else the `almeshopt` package."""

import ctypes
from ctypes import c_float, c_size_t, c_uint, c_void_p
from importlib import import_module
from pathlib import Path
from typing import Protocol

import numpy as np

from ....arrays import Floats, Ints
from ....errors import Error

ERROR_ABSOLUTE = 1 << 2
"""The simplifier's option for errors in the units of the positions."""

_IN_BLENDER = (
    "lib/libmeshoptimizer.so",
    "lib/libmeshoptimizer.dylib",
    "blender.shared/meshoptimizer.dll",
    "meshoptimizer.dll",
)


class Meshoptimizer(Protocol):
    """Arrays are contiguous and not empty, and indices are flat uint32. Calls release the GIL."""

    def optimize_vertex_cache(self, indices: Ints, vertex_count: int) -> Ints:
        """The same triangles, ordered for the cache of transformed vertices."""

    def optimize_vertex_fetch_remap(self, indices: Ints, vertex_count: int) -> tuple[Ints, int]:
        """Each vertex's place in order of first use (2³² - 1 if unused), and how many are used."""

    def simplify_with_attributes(
        self,
        indices: Ints,
        positions: Floats,
        attributes: Floats,
        weights: Floats,
        *,
        target_count: int,
        target_error: float,
        options: int,
    ) -> tuple[Ints, float]:
        """Fewer triangles on the same vertices, and their error."""


def find_meshoptimizer(blender: Path, option: str) -> Meshoptimizer:
    """The library, or an Error that says how to get what `option` needs."""
    for name in _IN_BLENDER:
        if (blender / name).is_file():
            return _SharedLibrary(blender / name)
    try:
        return import_module("almeshopt")
    except ImportError as error:
        raise Error(
            f"The option {option} needs meshoptimizer. Use Blender 5.2 or newer, which has it. On "
            "Linux and Windows you can instead install Southpaw's zip for your platform, or run "
            "`pip install --no-deps almeshopt` with Blender's Python."
        ) from error


class _SharedLibrary:
    """The C interface behind the names that `almeshopt` gives it."""

    def __init__(self, path: Path) -> None:
        self._c = ctypes.CDLL(str(path))
        reorder = (c_void_p, c_void_p, c_size_t, c_size_t)
        self._c.meshopt_optimizeVertexCache.argtypes = reorder
        self._c.meshopt_optimizeVertexFetchRemap.argtypes = reorder
        self._c.meshopt_optimizeVertexFetchRemap.restype = c_size_t
        self._c.meshopt_simplifyWithAttributes.restype = c_size_t
        self._c.meshopt_simplifyWithAttributes.argtypes = [
            c_void_p, c_void_p, c_size_t,
            c_void_p, c_size_t, c_size_t,
            c_void_p, c_size_t, c_void_p, c_size_t,
            c_void_p, c_size_t, c_float, c_uint, c_void_p,
        ]  # fmt: skip

    def optimize_vertex_cache(self, indices: Ints, vertex_count: int) -> Ints:
        result = np.empty_like(indices)
        self._c.meshopt_optimizeVertexCache(
            result.ctypes.data, indices.ctypes.data, len(indices), vertex_count
        )
        return result

    def optimize_vertex_fetch_remap(self, indices: Ints, vertex_count: int) -> tuple[Ints, int]:
        places = np.empty(vertex_count, np.uint32)
        used = self._c.meshopt_optimizeVertexFetchRemap(
            places.ctypes.data, indices.ctypes.data, len(indices), vertex_count
        )
        return places, used

    def simplify_with_attributes(
        self,
        indices: Ints,
        positions: Floats,
        attributes: Floats,
        weights: Floats,
        *,
        target_count: int,
        target_error: float,
        options: int,
    ) -> tuple[Ints, float]:
        result, error = np.empty_like(indices), c_float()
        count = self._c.meshopt_simplifyWithAttributes(
            result.ctypes.data, indices.ctypes.data, len(indices),
            positions.ctypes.data, len(positions), positions.strides[0],
            attributes.ctypes.data, attributes.strides[0], weights.ctypes.data, len(weights),
            None, target_count, target_error, options, ctypes.byref(error),
        )  # fmt: skip
        return result[:count].copy(), error.value

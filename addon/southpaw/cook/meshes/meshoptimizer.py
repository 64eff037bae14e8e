"""The meshoptimizer library: Blender's own copy from 5.2 on, or else the `almeshopt` package."""

import ctypes
from ctypes import c_float, c_size_t, c_uint
from importlib import import_module
from pathlib import Path
from typing import cast

import numpy as np

from ...arrays import Floats, Ints
from ...errors import Error

ERROR_ABSOLUTE = 1 << 2
"""The simplifier's option for errors in the units of the positions."""

_IN_BLENDER = (
    "lib/libmeshoptimizer.so",
    "lib/libmeshoptimizer.dylib",
    "blender.shared/meshoptimizer.dll",
    "meshoptimizer.dll",
)


class Meshoptimizer:
    """Calls Blender's copy. The `almeshopt` module has functions with these same signatures.

    Arrays are contiguous and not empty, and indices are flat uint32. Calls release the GIL.
    """

    def __init__(self, path: Path) -> None:
        self._library = ctypes.CDLL(str(path))

    def optimize_vertex_cache(self, indices: Ints, vertex_count: int) -> Ints:
        """Returns the same triangles, ordered for the cache of transformed vertices."""
        result = np.empty_like(indices)
        self._call("optimizeVertexCache", result, indices, len(indices), vertex_count)
        return result

    def optimize_vertex_fetch_remap(self, indices: Ints, vertex_count: int) -> tuple[Ints, int]:
        """Returns each vertex's rank by first use (2³² - 1 if unused), and how many are used."""
        ranks = np.empty(vertex_count, np.uint32)
        used = self._call("optimizeVertexFetchRemap", ranks, indices, len(indices), vertex_count)
        return ranks, used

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
        """Returns fewer triangles on the same vertices, and their error."""
        result, error = np.empty_like(indices), c_float()
        count = self._call(
            "simplifyWithAttributes", result, indices, len(indices),
            positions, len(positions), positions.strides[0],
            attributes, attributes.strides[0], weights, len(weights),
            None, target_count, c_float(target_error), c_uint(options), ctypes.byref(error),
        )  # fmt: skip
        return result[:count].copy(), error.value

    def _call(self, name: str, *arguments: object) -> int:
        """Passes an array as its address, and an int as a `size_t`."""
        function = getattr(self._library, f"meshopt_{name}")
        function.restype = c_size_t
        values = (c_size_t(value) if isinstance(value, int) else value for value in arguments)
        return function(*(getattr(value, "ctypes", value) for value in values))


def find_meshoptimizer(blender: Path, option: str) -> Meshoptimizer:
    """Returns the library, or raises an Error that says how to get what `option` needs."""
    for name in _IN_BLENDER:
        if (blender / name).is_file():
            return Meshoptimizer(blender / name)
    try:
        return cast(Meshoptimizer, import_module("almeshopt"))
    except ImportError as error:
        raise Error(
            f"The option {option} needs meshoptimizer. Use Blender 5.2 or newer, which has it. On "
            "Linux and Windows you can instead install Southpaw's zip for your platform, or run "
            "`pip install --no-deps almeshopt` with Blender's Python."
        ) from error

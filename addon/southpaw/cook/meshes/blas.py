"""Keeps the OpenBLAS of numpy's wheels from using its own threads.

Those wait for each other after every product, which makes many small products several times slower
on a busy machine. The last bits of a product also depend on how many of them there are.
"""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np


@contextmanager
def without_blas_threads() -> Iterator[None]:
    """This does nothing to a numpy that was built in another way, such as Blender's own."""
    with ExitStack() as stack:
        for path in Path(np.__file__).parents[1].glob("numpy.libs/*openblas*"):
            library = ctypes.CDLL(str(path))
            prefix = "scipy_openblas" if "scipy" in path.name else "openblas"
            with suppress(AttributeError):
                set_threads = library[f"{prefix}_set_num_threads64_"]
                stack.callback(set_threads, library[f"{prefix}_get_num_threads64_"]())
                set_threads(1)
        yield

"""Keeps the unsaved pixels of images through a render or bake."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np


@contextmanager
def unsaved_paint_kept() -> Iterator[None]:
    """Puts back the pixels that Cycles in Blender 4 frees when it runs without a window."""
    kept = []
    for image in bpy.data.images:
        if image.is_dirty and image.source != "GENERATED" and not image.packed_file:
            pixels = np.empty(len(image.pixels), np.float32)
            image.pixels.foreach_get(pixels)
            kept.append((image, image.size[:], pixels))
    try:
        yield
    finally:
        for image, size, pixels in kept:
            if not image.is_dirty:
                if image.size[:] != size:
                    image.scale(*size)
                image.pixels.foreach_set(pixels.data)

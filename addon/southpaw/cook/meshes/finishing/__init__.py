"""Makes meshes ready for the GPU: levels of detail, then their order, then compact vertices."""

from dataclasses import replace
from pathlib import Path

from ....options import Options
from ....paw.model import Document
from ....report import Warnings
from ....threads import in_parallel
from .compact import compacted, position_limits
from .departure import Farthest
from .families import merge_families
from .meshoptimizer import find_meshoptimizer
from .order import optimized
from .simplify import with_levels

_THREADED_FROM = 4096
"""Vertices. Threads slow smaller meshes down, since their time is spent holding Python's lock."""


def cook_geometry(
    document: Document,
    options: Options,
    warnings: Warnings,
    blender: Path,
    farthest: Farthest,
) -> Document:
    """The document as `lods`, `optimize` and `compact` ask. `blender` is Blender's own folder."""
    if options.lods or options.optimize:
        library = find_meshoptimizer(blender, "lods" if options.lods else "optimize")
    if options.lods:
        document = merge_families(document, farthest, warnings)

    meshes, limits = list(document.meshes), position_limits(document, options.scale)

    def cook(index: int) -> None:
        mesh = meshes[index]
        if not any(len(triangles) for triangles in mesh.submeshes):
            return
        if options.lods and not mesh.lods:
            mesh = with_levels(mesh, options.lods, library, farthest)
        if options.optimize:
            mesh = optimized(mesh, library)
        meshes[index] = compacted(mesh, limits[index]) if options.compact else mesh

    sizes = [len(mesh.streams[0].data) for mesh in meshes]
    in_parallel(cook, [index for index, size in enumerate(sizes) if size >= _THREADED_FROM])
    for index, size in enumerate(sizes):
        if size < _THREADED_FROM:
            cook(index)
    return replace(document, meshes=meshes)

"""Makes meshes ready for the GPU: levels of detail, then compact vertices, then their order."""

from dataclasses import replace

from ...options import Options
from ...paw.model import Document
from ...report import Warnings
from ...snapshot.scene import Snapshot
from ...threads import in_parallel
from .compact import compacted, position_limits, welded_again
from .lods.families import merge_families
from .lods.simplify import with_levels
from .meshoptimizer import find_meshoptimizer
from .optimize import optimized

_THREADED_FROM = 4096
"""Threads slow down meshes with fewer vertices, whose time is spent holding Python's lock."""


def finish_meshes(
    document: Document, snapshot: Snapshot, options: Options, warnings: Warnings
) -> Document:
    """Applies the options `lods`, `optimize` and `compact`."""
    farthest = snapshot.farthest
    if options.lods or options.optimize:
        library = find_meshoptimizer(
            snapshot.blender_folder, "lods" if options.lods else "optimize"
        )
    if options.lods:
        document = merge_families(document, farthest, warnings)

    meshes, limits = list(document.meshes), position_limits(document, options.scale)

    def cook(index: int) -> None:
        mesh = meshes[index]
        if not any(len(triangles) for triangles in mesh.submeshes):
            return
        if options.lods and not mesh.lods:
            mesh = with_levels(mesh, options.lods, library, farthest)
        if options.compact:
            mesh = welded_again(compacted(mesh, limits[index]))
        meshes[index] = optimized(mesh, library) if options.optimize else mesh

    sizes = [len(mesh.positions) for mesh in meshes]
    in_parallel(cook, [index for index, size in enumerate(sizes) if size >= _THREADED_FROM])
    for index, size in enumerate(sizes):
        if size < _THREADED_FROM:
            cook(index)
    return replace(document, meshes=meshes)

"""Levels of detail, both simplified ones and those that an artist named Name_LOD1 and so on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...arrays import Floats, Ints
from ...paw.read.meshes import Mesh
from ...paw.read.views import Node
from ..comparison import Comparison
from ..findings import Fault
from ..matching.shapes import POSITIONS, blender_shape, file_shape
from ..matching.triangles import compare
from ..reference.drawn import Drawn
from ..reference.scope import Scope
from ..reference.space import ROUNDING

_LEVEL = re.compile(r"(.*_LOD)([0-9]+)(\.[0-9]+)?", re.IGNORECASE | re.DOTALL)
_SAMPLES = 500
_MEASURED_IN_FULL = 50_000
"""Vertices. The stated error of a larger mesh comes from a sample, and may be short by half."""


def folded_levels(stored: Comparison) -> dict[bpy.types.Object, list[Node]]:
    """Finds the objects that became levels, each with the nodes that now hold it."""
    holders, levels = defaultdict(list), {}
    for node, source in zip(stored.file.nodes, stored.objects, strict=True):
        if source and (match := _LEVEL.fullmatch(node.name)):
            family = match[1].casefold(), match[3]
            if int(match[2]) and not node.mesh:
                levels[source] = family
            elif not int(match[2]) and node.mesh and node.mesh.lods:
                holders[family].append(node)
    return {source: holders[family] for source, family in levels.items() if family in holders}


def check_folded(unposed: Comparison, folded: dict[bpy.types.Object, list[Node]]) -> None:
    """Each object is a level, where it stands or else with its origin on that of full detail."""
    for drawn in unposed.drawn:
        if drawn.source in folded and drawn.direct and drawn.has_faces:
            for fault in _folded_faults(drawn, folded[drawn.source], unposed.scope):
                unposed.report(drawn.name, fault)


def _folded_faults(drawn: Drawn, holders: list[Node], scope: Scope) -> list[Fault]:
    matrix = drawn.matrices[0]
    node = min(holders, key=lambda holder: np.abs(holder.world[3] - matrix[3]).max())
    shape = blender_shape(drawn, scope, node.mesh)
    relative = matrix @ np.linalg.pinv(node.world.astype(float))
    placed = shape.moved(relative), shape.moved(np.vstack([relative[:3], [0, 0, 0, 1]]))
    rounding = ROUNDING * (np.abs(node.world[3]).max() + np.abs(node.mesh.bounds).max())
    results = []
    for lod in range(1, len(node.mesh.lods) + 1):
        if len(node.mesh.triangles(lod=lod)) == len(shape.triangles):
            level = file_shape(node.mesh, node.materials, lod)
            positions = level.attributes[POSITIONS]
            level = level.replaced(POSITIONS, replace(positions, error=positions.error + rounding))
            results += [compare(expected, level, spare_streams=True).faults for expected in placed]
    absent = [Fault(f"it is not among the levels of {node.name}")]
    return min(results, key=_distance, default=absent)


def _distance(faults: list[Fault]) -> tuple[float, int]:
    return sum(fault.size for fault in faults if fault.unit == "m"), len(faults)


def check_lods(stored: Comparison) -> None:
    for mesh in stored.file.meshes if len(stored.file.tables["lods"]) else ():
        for fault in _level_faults(mesh):
            stored.report(mesh.name, fault)


def _level_faults(mesh: Mesh) -> Iterator[Fault]:
    """Each level keeps within its stated error of full detail, and faces as its normals do."""
    if not mesh.lods:
        return
    if any(fine.error > coarse.error for fine, coarse in pairwise(mesh.lods)):
        yield Fault("the errors of its levels do not rise")
    positions, normals = mesh.positions, mesh.normals
    used = np.unique(mesh.triangles())
    points = positions[used[:: len(used) // _SAMPLES + 1]].tolist()
    rounding = 4 * mesh.streams[0].error + ROUNDING * np.abs(positions).max()
    outward = normals is not None and _agreement(positions, normals, mesh.triangles()) > 0.5
    for number, lod in enumerate(mesh.lods, 1):
        triangles = mesh.triangles(lod=number)
        kept, renumbered = np.unique(triangles, return_inverse=True)
        tree = BVHTree.FromPolygons(positions[kept].tolist(), renumbered.reshape(-1, 3).tolist())
        size = max(tree.find_nearest(point)[3] or 0.0 for point in points) if len(kept) else np.inf
        if size > lod.error * (1 if len(used) <= _MEASURED_IN_FULL else 2) + rounding:
            detail = f"it states {lod.error * 1000:.3g} mm"
            yield Fault(f"level {number} departs from full detail", size, detail=detail)
        if normals is not None and outward and _agreement(positions, normals, triangles) < -0.25:
            yield Fault(f"level {number} faces the wrong way")


def _agreement(positions: Floats, normals: Floats, triangles: Ints) -> float:
    """Returns the mean cosine, by area, between the faces and their corners' normals."""
    a, b, c = positions[triangles.T]
    faces = np.cross(b - a, c - a)
    area = np.linalg.norm(faces, axis=1).sum()
    return float((faces * normals[triangles].mean(axis=1)).sum() / area) if area else 0.0

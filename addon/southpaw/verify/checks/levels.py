"""Levels of detail, both simplified ones and those that an artist named Name_LOD1 and so on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from mathutils.bvhtree import BVHTree

from ...arrays import Floats, Ints
from ...paw.read.meshes import Mesh
from ...paw.read.scene import Scene
from ...paw.read.views import Node
from ..findings import Fault
from ..matching.comparison import Comparison, compare
from ..matching.shapes import blender_shape, file_shape
from ..moment import Moment
from ..reference.space import ROUNDING, Space

_LEVEL = re.compile(r"(.*_LOD)([0-9]+)(\.[0-9]+)?", re.IGNORECASE | re.DOTALL)
_SAMPLES = 500
_MEASURED_IN_FULL = 50_000
"""Vertices. The stated error of a larger mesh comes from a sample, and may be short by half."""


def folded_levels(file: Scene) -> dict[str, list[Node]]:
    """The names of the objects that became levels, each with the nodes that now hold it."""
    holders, levels = defaultdict(list), {}
    for node in file.nodes:
        if match := _LEVEL.fullmatch(node.name):
            family = match[1].casefold(), match[3]
            if int(match[2]) and not node.mesh:
                levels[node.name] = family
            elif not int(match[2]) and node.mesh and node.mesh.lods:
                holders[family].append(node)
    return {name: holders[family] for name, family in levels.items() if family in holders}


def check_folded(moment: Moment, folded: dict[str, list[Node]], space: Space) -> None:
    """Each object is a level, where it stands or else with its origin on that of full detail."""
    for drawn in (each for each in moment.drawn if each.name in folded):
        matrix = drawn.matrices[0]
        node = min(folded[drawn.name], key=lambda node: np.abs(node.world[3] - matrix[3]).max())
        shape = blender_shape(drawn, space, node.mesh)
        relative = matrix @ np.linalg.pinv(node.world.astype(float))
        at_origin = np.vstack([relative[:3], [0, 0, 0, 1]])
        rounding = ROUNDING * (np.abs(node.world[3]).max() + np.abs(node.mesh.bounds).max())
        results = []
        for lod in range(1, len(node.mesh.lods) + 1):
            if len(node.mesh.triangles(lod=lod)) == len(shape.triangles):
                level = file_shape(node.mesh, node.materials, lod)
                errors = level.errors | {"positions": level.errors["positions"] + rounding}
                level = replace(level, errors=errors)
                results += [compare(shape.moved(m), level, True) for m in (relative, at_origin)]
        absent = [Fault(f"it is not among the levels of {node.name}")]
        nearest = min(results, key=_distance, default=Comparison(absent))
        for fault in nearest.faults:
            moment.report(drawn.name, fault)


def _distance(result: Comparison) -> tuple[float, int]:
    return sum(fault.size for fault in result.faults if fault.unit == "m"), len(result.faults)


def level_faults(mesh: Mesh) -> Iterator[Fault]:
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
    """From -1 to 1: the mean cosine, by area, between the faces and their corners' normals."""
    a, b, c = positions[triangles.T]
    faces = np.cross(b - a, c - a)
    area = np.linalg.norm(faces, axis=1).sum()
    return float((faces * normals[triangles].mean(axis=1)).sum() / area) if area else 0.0

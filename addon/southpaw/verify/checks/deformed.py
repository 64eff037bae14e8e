"""Meshes with a skin or morph targets.

Blender cuts a posed mesh into other triangles than the unposed one, and works out its normals
anew. So the whole mesh is compared unposed, and in each pose the places of its vertices.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Floats, Ints
from ...paw.enums import Semantic
from ...paw.read.draws import Draw
from ...paw.read.views import Node
from ...report import Code
from ..findings import Fault
from ..matching.comparison import compare
from ..matching.nearest import distance, find
from ..matching.shapes import blender_shape, corner_vertices, file_shape, read_positions
from ..moment import Moment
from ..reference.changes import Changes
from ..reference.drawn import Drawn
from ..reference.space import ROUNDING, Space, moved
from .morphs import Match, hold_keys
from .rigid import check_facing

_APPROXIMATE = (Code.APPROXIMATE_SKIN, Code.APPROXIMATE_MORPH)
_BLEND_TOLERANCE = 5e-5
"""Of its size: morphs that pass through modifiers may be off by this much without a warning."""


def is_deformed(node: Node) -> bool:
    return bool(node.skin or len(node.weights))


def unpose(changes: Changes, names: Collection[str]) -> None:
    """Turns off the armatures and the shape keys of these objects."""
    for each in (each for each in bpy.data.objects if each.name in names and each.type == "MESH"):
        if each.parent_type == "ARMATURE" and each.parent and each.parent.type == "ARMATURE":
            changes.set(each.parent.data, "pose_position", "REST")
        for modifier in each.modifiers:
            if modifier.type == "ARMATURE":
                changes.set(modifier, "show_render", False)
        hold_keys(changes, each)


class DeformedMeshes:
    def __init__(self, space: Space, spare_streams: bool) -> None:
        self._space, self._spare_streams = space, spare_streams
        self._sources: dict[tuple[bpy.types.Object, int], tuple[int, Ints]] = {}
        """For an object and a mesh of the file: Blender's vertex count, and its vertex for each."""

    def check_unposed(self, moment: Moment, nodes: Iterable[Node]) -> list[Match]:
        """Gives those that are equal."""
        matches = []
        meshes = defaultdict[str, dict[int, Node]](dict)
        for node in nodes:
            meshes[node.name].setdefault(node.mesh.index, node)
        for drawn in {each.source: each for each in moment.drawn}.values():
            faults: list[Fault] = []
            # Objects of different libraries can share a name.
            for index, node in meshes[drawn.name].items():
                found = file_shape(node.mesh, node.materials)
                expected = blender_shape(drawn, self._space, node.mesh)
                result = compare(expected, found, self._spare_streams)
                if result.corners is not None:
                    sources = np.zeros(node.mesh.vertex_count, int)
                    sources[found.triangles] = corner_vertices(drawn.data)[result.corners]
                    self._sources[drawn.source, index] = len(drawn.data.vertices), sources
                    count = len(drawn.data.loops)
                    matches.append(Match(drawn.source, node.mesh, result.corners, count))
                    break
                faults = result.faults
            else:
                for fault in faults:
                    # Only what moves vertices can be excused: a simulation, say.
                    shifted = fault.unit == "m" and fault.size
                    moment.report(drawn.name, fault, codes=_APPROXIMATE if shifted else ())
        return matches

    def check(self, moment: Moment, drawn: Iterable[Drawn], draws: Iterable[Draw]) -> list[Drawn]:
        """Each of `draws` against the nearest copy of the object of its name.

        Gives the copies that are left, which only a scatter can account for.
        """
        copies = defaultdict[str, list[tuple[Drawn, Floats]]](list)
        for each in drawn:
            copies[each.name] += [(each, matrix) for matrix in each.matrices]
        for draw in draws:
            name, world = draw.node.name, draw.matrices[0]
            if not (left := copies[name]):
                moment.report(name, Fault("the file draws what Blender does not"))
                continue
            gaps = np.abs(np.array([matrix for _, matrix in left]) - world).max(axis=(1, 2))
            strangers = [(each.source, draw.mesh.index) not in self._sources for each, _ in left]
            each, matrix = left.pop(np.lexsort((gaps, strangers))[0])
            moment.count("triangle", len(each.data.loop_triangles))
            check_facing(moment, each.label, matrix[None], np.array([draw.mirrored]))
            expected = moved(read_positions(each.data, self._space), matrix)
            if size := self._departure(moment, each, expected, draw):
                fault = Fault("its posed vertices are out of place", size)
                moment.report(each.label, fault, [name], _APPROXIMATE)
        return [replace(e, matrices=matrix[None]) for left in copies.values() for e, matrix in left]

    def _departure(self, moment: Moment, drawn: Drawn, expected: Floats, draw: Draw) -> float:
        """Metres, or 0 if every vertex is within its tolerance."""
        used = np.flatnonzero(np.bincount(draw.mesh.triangles().ravel()))
        found = draw.positions()[0, used]
        tolerance = _quantising(draw)[used, None] + moment.slack.get(drawn.name, 0)
        tolerance += ROUNDING * (np.abs(expected).max() + drawn.reach)
        if len(draw.weights) and drawn.source.modifiers:
            tolerance += _BLEND_TOLERANCE * np.ptp(expected, axis=0).max()
        count, sources = self._sources.get((drawn.source, draw.mesh.index), (0, used))
        if count == len(expected):
            gaps = np.linalg.norm(expected[sources[used]] - found, axis=1)
            wrong = ~(gaps <= tolerance[:, 0])
            # Triangles that coincide when unposed can have been taken for each other.
            if (find(found[wrong], expected, tolerance[wrong] / 2) >= 0).all() and (
                not wrong.any()
                or (find(expected[sources[used]], found, tolerance.max()) >= 0).all()
            ):
                return 0.0
            return float(np.nan_to_num(gaps, nan=np.inf).max())
        size = distance(expected[np.unique(corner_vertices(drawn.data))], found)
        return size if size > tolerance.max() else 0.0


def is_own_mesh(drawn: Drawn) -> bool:
    return drawn.direct and drawn.kind == "MESH" and len(drawn.data.polygons) > 0


def _quantising(draw: Draw) -> Floats:
    """(vertices,): the metres that the stated errors of positions and weights can come to."""
    mesh = draw.mesh
    matrices = draw.matrices if draw.skinning is None else draw.skinning
    stretch = np.linalg.norm(matrices[:, :3, :3], axis=(1, 2)).max()
    bound = np.full(mesh.vertex_count, mesh.streams[0].error * stretch * 3**0.5)
    error = max((s.error for s in mesh.streams if s.semantic == Semantic.WEIGHTS), default=0)
    if error and mesh.joints is not None:
        points = mesh.positions[:, None]
        places = np.array([moved(points, matrices[joints])[:, 0] for joints in mesh.joints.T])
        bound += error * np.linalg.norm(places - places[0], axis=2).sum(axis=0)
    return bound

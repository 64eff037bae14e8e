"""Meshes with a skin or morph targets.

Blender cuts a posed mesh into other triangles than the unposed one. So the whole mesh is compared
unposed, which tells the face corner behind each vertex of the file, and then those in each pose.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...arrays import Floats, Ints, Matrices
from ...paw.enums import Semantic
from ...paw.read.draws import Draw
from ...paw.read.meshes import Mesh
from ...paw.read.views import Node
from ...report import Code
from ..comparison import Comparison, Pair
from ..findings import Fault
from ..matching.nearest import distance, find
from ..matching.shapes import MATERIALS, POSITIONS, Attribute, Shape, blender_shape, file_shape
from ..matching.tolerances import MEASURED_TOLERANCE
from ..matching.triangles import Difference, compare
from ..reference.drawn import Drawn
from ..reference.meshes import corner_vertices, read_positions
from ..reference.scope import Scope
from ..reference.space import ROUNDING, moved
from .rigid import check_facing
from .surfaces import surface_faults

APPROXIMATE = (Code.APPROXIMATE_SKIN, Code.APPROXIMATE_MORPH)
_PROJECTING = ("UV_PROJECT", "DATA_TRANSFER")


@dataclass(frozen=True)
class Match:
    """How one mesh of the file lies on the evaluated mesh of an object."""

    source: bpy.types.Object
    mesh: Mesh
    corners: Ints
    """(t, 3): Blender's face corner at each corner of the file's triangles."""
    vertices: Ints
    """Blender's vertex for each vertex of the file, or -1 if only a coarser level uses that."""
    counts: tuple[int, int]
    """Blender's vertices and face corners."""
    depends_on_pose: bool
    """Whether a modifier works out UVs or normals from the pose, so they agree only in that."""


def is_deformed(node: Node) -> bool:
    return bool(node.mesh and (node.skin or len(node.weights)))


class DeformedMeshes:
    """Remembers how each mesh lies on Blender's, from one pose to the next."""

    def __init__(self, scope: Scope, spare_streams: bool) -> None:
        self._scope, self._space, self._spare_streams = scope, scope.space, spare_streams
        self._matches: dict[tuple[bpy.types.Object, Mesh], Match] = {}
        self.pairs: dict[Hashable, Pair] = {}

    def match(self, drawn: Drawn, draw: Draw, posed: bool) -> Match | list[Fault]:
        """Compares whole meshes: Blender's as it is now, and the file's unposed or `posed`."""
        expected = blender_shape(drawn, self._scope, draw.mesh)
        found = file_shape(draw.mesh, draw.materials)
        difference = Difference([])
        if posed:
            inverse = np.linalg.pinv(draw.matrices[0])
            points = draw.positions()[0]
            error = ROUNDING * np.abs(points).max() + _quantising(draw).max()
            error *= np.abs(inverse[:3]).max()
            positions = Attribute(moved(points, inverse), found.triangles, error)
            found = found.replaced(POSITIONS, positions)
        else:
            difference = compare(expected, found, self._spare_streams)
        is_from_pose = posed or bool(difference.faults and _may_depend_on_pose(drawn.source))
        if is_from_pose:
            # The rest may stem from the stored pose, and is compared there.
            difference = compare(_places_only(expected), found, spare_streams=True)
        if difference.faults:
            return difference.faults
        vertices = np.full(draw.mesh.vertex_count, -1)
        vertices[found.triangles] = difference.in_file_order(expected.attributes[POSITIONS].rows)
        corners = difference.in_file_order(expected.triangles)
        match = Match(drawn.source, draw.mesh, corners, vertices, _counts(drawn), is_from_pose)
        self._matches[drawn.source, draw.mesh] = match
        return match

    def check(
        self, comparison: Comparison, drawn: Iterable[Drawn], draws: Iterable[Draw], surfaces: bool
    ) -> list[Drawn]:
        """Compares each of `draws` with the nearest copy of its object, with `surfaces` in full.

        Returns the copies that are left, which only a scatter can account for.
        """
        copies = defaultdict[bpy.types.Object | None, list[tuple[Drawn, Matrices]]](list)
        for shown in drawn:
            copies[shown.source] += [(shown, matrix) for matrix in shown.matrices]
        places = {source: np.array([copy[1] for copy in found]) for source, found in copies.items()}
        taken = {source: np.zeros(len(found), bool) for source, found in copies.items()}
        for draw in draws:
            source, name = comparison.objects[draw.node.index], draw.node.name
            if source not in taken or taken[source].all():
                fault = Fault("the file draws what Blender does not")
                comparison.report(name, fault, [name], [*APPROXIMATE, *comparison.lost_animation])
                continue
            gaps = np.abs(places[source] - draw.matrices).max(axis=(1, 2))
            nearest = np.lexsort((gaps, taken[source]))[0]
            is_first, taken[source][nearest] = not taken[source].any(), True
            self._check_copy(comparison, *copies[source][nearest], draw, surfaces and is_first)
        return [
            replace(shown, matrices=matrix[None])
            for source, found in copies.items()
            for (shown, matrix), is_taken in zip(found, taken[source], strict=True)
            if not is_taken
        ]

    def _check_copy(
        self, comparison: Comparison, drawn: Drawn, matrix: Matrices, draw: Draw, surfaces: bool
    ) -> None:
        if comparison.clip is None:
            comparison.count("triangle", len(drawn.data.loop_triangles))
        check_facing(comparison, drawn, matrix[None], np.array([draw.mirrored]))
        if comparison.clip is None and (drawn.source, draw.mesh) not in self._matches:
            self.match(drawn, draw, posed=True)
        match = self._matches.get((drawn.source, draw.mesh))
        if match:
            pair = Pair(drawn, draw, matrix, match.depends_on_pose)
            self.pairs.setdefault((drawn.source, draw.mesh), pair)
        match = match if match and match.counts == _counts(drawn) else None
        expected = moved(read_positions(drawn.data, self._space), matrix)
        found = draw.positions()[0]
        tolerance = _quantising(draw) + comparison.slack.get(drawn.name, 0)
        tolerance += ROUNDING * (np.abs(expected).max() + drawn.reach)
        if not _is_plain(drawn.source, draw):
            tolerance += MEASURED_TOLERANCE * _size(draw)
        if match:
            used = match.vertices >= 0
            size = _departure(expected[match.vertices[used]], found[used], tolerance[used])
        else:
            points = expected[np.unique(corner_vertices(drawn.data))]
            size = distance(points, found[np.unique(draw.mesh.triangles())])
            size = size if size > tolerance.max() else 0
        if size:
            fault = Fault("its posed vertices are out of place", size)
            comparison.report_change(drawn, fault, APPROXIMATE)
        elif match and surfaces and (comparison.clip is None or not _is_plain(drawn.source, draw)):
            error = float(_quantising(draw).max()) + 1e-30
            for fault in surface_faults(drawn, matrix, draw, match.corners, self._scope, error):
                comparison.report_change(drawn, fault, APPROXIMATE)


def _counts(drawn: Drawn) -> tuple[int, int]:
    return len(drawn.data.vertices), len(drawn.data.loops)


def _places_only(shape: Shape) -> Shape:
    return Shape(shape.triangles, {name: shape.attributes[name] for name in (POSITIONS, MATERIALS)})


def _departure(expected: Floats, found: Floats, tolerance: Floats) -> float:
    """Returns the largest distance between equal rows, or 0 if each is within its tolerance."""
    gaps = np.sqrt(np.einsum("ij,ij->i", offsets := expected - found, offsets))
    if not (wrong := ~(gaps <= tolerance)).any():
        return 0.0
    # Triangles that coincide when unposed can have been taken for each other.
    if (find(found[wrong][:100], expected, tolerance[wrong][:100, None] / 2) >= 0).all() and all(
        (find(first[wrong], second, tolerance.max()) >= 0).all()
        for first, second in ((found, expected), (expected, found))
    ):
        return 0.0
    return float(np.nan_to_num(gaps, nan=np.inf).max())


def has_modifiers_after_armature(source: bpy.types.Object) -> bool:
    kinds = [modifier.type for modifier in source.modifiers]
    kinds = ["ARMATURE", *kinds] if source.parent_type == "ARMATURE" else kinds
    return "ARMATURE" in kinds[:-1]


def _may_depend_on_pose(source: bpy.types.Object) -> bool:
    """Whether a modifier can work out UVs or normals from the bent or morphed shape."""
    kinds = {modifier.type for modifier in source.modifiers}
    return has_modifiers_after_armature(source) or not kinds.isdisjoint(_PROJECTING)


def _is_plain(source: bpy.types.Object, draw: Draw) -> bool:
    """Whether Blender itself does no more than blend shape keys and then matrices."""
    modifiers = [modifier for modifier in source.modifiers if modifier.show_render]
    skins = [modifier for modifier in modifiers if isinstance(modifier, bpy.types.ArmatureModifier)]
    keys = getattr(source.data, "shape_keys", None)
    if len(draw.weights):
        relative = len(keys.key_blocks) - 1 if keys and keys.use_relative else 0
        if len(draw.weights) > relative or len(modifiers) > len(skins):
            return False
    rigs = [skin.object for skin in skins] + [source.parent] * (source.parent_type == "ARMATURE")
    bones = (bone for rig in rigs if rig and rig.pose for bone in rig.data.bones)
    return not (
        has_modifiers_after_armature(source)
        or any(skin.use_deform_preserve_volume or skin.use_bone_envelopes for skin in skins)
        or any(bone.use_deform and bone.bbone_segments > 1 for bone in bones)
    )


def _size(draw: Draw) -> float:
    """Returns the longest side of the box around the mesh, in the stored pose or in this one."""
    low, high = draw.mesh.bounds
    worlds = np.array([draw.node.world, draw.matrices[0]])
    return float(((high - low) @ np.abs(worlds[:, :3, :3])).max())


def _quantising(draw: Draw) -> Floats:
    """Returns how far the stated errors of positions and weights can move each vertex."""
    mesh = draw.mesh
    matrices = draw.matrices if draw.skinning is None else draw.skinning
    bound = np.zeros(mesh.vertex_count)
    if error := mesh.streams[0].error:
        bound += error * np.linalg.norm(matrices[:, :3, :3], axis=(1, 2)).max() * 3**0.5
    error = max((stream.error for stream in mesh.streams_of(Semantic.WEIGHTS)), default=0)
    if error and mesh.joints is not None:
        points = mesh.positions[:, None]
        places = np.array([moved(points, matrices[joints])[:, 0] for joints in mesh.joints.T])
        bound += error * np.linalg.norm(places - places[0], axis=2).sum(axis=0)
    return bound

"""Curves, hair, loose edges and points."""

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ...arrays import Floats
from ...paw.read.views import Node
from ...report import Code
from ..comparison import Comparison
from ..findings import Fault
from ..matching.nearest import tree_of
from ..reference.meshes import read_positions
from ..reference.space import array_of, moved

_SAMPLES = 256
_WRONG_LENGTH = "the length of a curve differs"
_LENGTH_TOLERANCE = {"NURBS": 0.02}
"""Blender's versions place the corners of a NURBS line differently."""


def check_curves(stored: Comparison) -> None:
    first_nodes = {source: node for node, source in reversed(stored.object_nodes)}
    for source, node in first_nodes.items():
        if not source.modifiers and not getattr(source.data, "shape_keys", None):
            evaluated = source.evaluated_get(stored.depsgraph)
            find_faults = _loose_faults if source.type == "MESH" else _spline_faults
            for fault in find_faults(stored, node, evaluated):
                # The warning for custom knots excuses only the length that they change.
                codes = [Code.UNSUPPORTED_GEOMETRY] if fault.text == _WRONG_LENGTH else []
                stored.report(node.name, fault, [node.name], codes)
    stored.count("curve", len(stored.file.tables["curves"]))
    _check_rendered(stored)


def _loose_faults(stored: Comparison, node: Node, source: bpy.types.Object) -> Iterator[Fault]:
    if source.is_instancer or node.skin or node.hidden or node.scatters:
        return
    mesh = source.to_mesh() if source.data.is_editmode else source.data
    assert isinstance(mesh, bpy.types.Mesh)
    edges = array_of(mesh.edges, "vertices", 2, np.int32)
    is_loose = np.ones(len(edges), bool)
    is_loose[array_of(mesh.loops, "edge_index", 1, np.int32)] = False
    wanted = 0.0
    if is_loose.any():
        first, second = read_positions(mesh, stored.scope.space)[edges[is_loose].T]
        wanted = np.linalg.norm(first - second, axis=1).sum()
    if abs(gap := sum(curve.length for curve in node.curves) - wanted) > 1e-4 * wanted:
        yield Fault("the length of its loose edges differs", abs(gap))
    if len(node.points) != len(mesh.vertices) - np.count_nonzero(np.bincount(edges.ravel())):
        yield Fault("it has the wrong number of loose vertices")


def _spline_faults(stored: Comparison, node: Node, source: bpy.types.Object) -> Iterator[Fault]:
    space, curves = stored.scope.space, node.curves
    if source.type != "CURVE" or (node.hidden and not curves):
        return
    splines = [spline for spline in source.data.splines if spline.points or spline.bezier_points]
    kinds = [(spline.type, spline.use_cyclic_u) for spline in splines]
    if kinds != [(curve.kind.name, curve.closed) for curve in curves]:
        yield Fault("its curves differ in number or kind")
        return
    for spline, curve in zip(splines, curves, strict=True):
        points = spline.bezier_points or spline.points
        wanted = space.vectors(array_of(points, "co", len(points[0].co))[:, :3])
        extras = np.column_stack([-array_of(points, "tilt", 1), array_of(points, "radius", 1)])
        controls = curve.controls
        found = np.column_stack([controls["position"], controls["tilt"], controls["radius"]])
        wanted = np.nan_to_num(np.hstack([wanted, extras]))
        if len(found) != len(wanted) or not np.allclose(found, wanted, atol=1e-6):
            yield Fault("its control points differ")
        level = source.data.render_resolution_u * (stored.options.modifiers == "render")
        length = spline.calc_length(resolution=level) * space.unit
        if abs(curve.length - length) > _LENGTH_TOLERANCE.get(spline.type, 1e-4) * length:
            yield Fault(_WRONG_LENGTH, abs(curve.length - length))


def _check_rendered(stored: Comparison) -> None:
    """Looks for a sample of the points of all hair and point clouds among the file's."""
    space, tree = stored.scope.space, None
    for drawn in stored.drawn:
        is_spline = drawn.kind == "CURVES" and drawn.source.type in {"CURVE", "FONT", "SURFACE"}
        if drawn.kind not in {"CURVES", "POINTCLOUD"} or is_spline or not len(drawn.data.points):
            continue
        positions = array_of(drawn.data.attributes["position"].data, "vector", 3)
        points = moved(space.vectors(_sample(positions)), _sample(drawn.matrices))
        points = _sample(points.reshape(-1, 3)[np.isfinite(points).all(axis=-1).ravel()])
        tree = tree or _shown_points(stored)
        gaps = [tree.find(point)[2] for point in points.tolist()]
        gap = max(filter(None, gaps), default=0.0)
        if None in gaps:
            stored.report(drawn.label, Fault("the file lacks its curves or points"))
        elif gap > 1e-4 * np.abs(points).max(initial=max(drawn.reach, 1)):
            stored.report(drawn.label, Fault("its curves or points are misplaced", gap))


def _sample(rows: Floats) -> Floats:
    return rows[:: len(rows) // _SAMPLES + 1]


def _shown_points(stored: Comparison) -> KDTree:
    parts: list[Floats] = [np.zeros((0, 3))]
    for node in (node for node in stored.file.nodes if not node.hidden):
        rows = [node.points["position"], *(curve.controls["position"] for curve in node.curves)]
        parts.append(moved(np.concatenate(rows), node.world))
    return tree_of(np.concatenate(parts))

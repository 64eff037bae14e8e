"""Reads splines, hair, loose edges and points, in Blender's space."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Array, Floats, Ints
from ...paw.enums import CurveKind
from ...snapshot.curves import (
    INTERPOLATIONS,
    LEFT,
    POSITION,
    RADIUS,
    RIGHT,
    SETTINGS,
    TILT,
    WEIGHT,
    Splines,
)
from ..buffers import read, read_values
from ..links import active_modifiers
from ..meshes.arrays import temporary_mesh
from .edges import chains

_VECTOR_HANDLE, _CUSTOM_KNOTS = 2, 4
_CONTROL_MODIFIERS = {"HOOK", "SOFT_BODY", "MESH_DEFORM"}
"""These always move a curve's control points, and not its evaluated line."""


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    """Geometry without a surface."""

    splines: Splines | None = None
    points: Floats | None = None
    """(n, 4) float32: position and radius."""
    is_loose: bool = False
    """It is made of a mesh's loose edges and vertices, which no render shows."""

    @property
    def size(self) -> int:
        """How many control points and other points it has."""
        controls = len(self.splines.controls) if self.splines else 0
        return controls + (0 if self.points is None else len(self.points))


def read_outline(
    owner: bpy.types.Object, depsgraph: bpy.types.Depsgraph, unit: float, has_faces: bool
) -> Outline | None:
    """Reads an evaluated object. `unit` is for the radii that are lengths."""
    data = owner.data
    if owner.type == "MESH":
        with evaluated_mesh(owner) as mesh:
            return read_loose(mesh) if mesh else None
    if owner.type != "CURVE" or not isinstance(data, bpy.types.Curve):
        return read_data(data, unit)
    modifiers = active_modifiers(owner)
    if not modifiers and not data.shape_keys:
        return _read_splines(data)
    if not has_faces and not all(map(_moves_controls, modifiers)):
        with evaluated_mesh(owner) as mesh:
            if outline := mesh and read_loose(mesh):
                return outline
    try:
        return _read_splines(owner.to_curve(depsgraph, apply_modifiers=True))
    finally:
        owner.to_curve_clear()


@contextmanager
def evaluated_mesh(owner: bpy.types.Object) -> Iterator[bpy.types.Mesh | None]:
    """Yields an evaluated object's mesh. In Edit Mode, its own data has no arrays."""
    if isinstance(data := owner.data, bpy.types.Mesh) and not data.is_editmode:
        yield data
    else:
        with temporary_mesh(owner) as mesh:
            yield mesh


def read_data(data: bpy.types.ID | None, unit: float) -> Outline | None:
    """Reads hair curves or a point cloud, which Geometry Nodes make too."""
    if not isinstance(data, bpy.types.Curves | bpy.types.PointCloud) or not len(data.points):
        return None
    if isinstance(data, bpy.types.Curves):
        return Outline(_read_hair(data, unit))
    points = np.empty((len(data.points), 4), np.float32)
    points[:, :3] = _attribute(data, "position", 0, np.float32, 3)
    points[:, 3] = _attribute(data, "radius", 0.01, np.float32) * unit
    return Outline(points=points)


def read_loose(mesh: bpy.types.Mesh) -> Outline | None:
    """Reads the edges that are in no face, and the vertices that are in no edge."""
    edges = _indices(mesh, ".edge_verts", 2)
    is_loose = np.bincount(_indices(mesh, ".corner_edge"), minlength=len(edges)) == 0
    is_alone = np.bincount(edges.ravel(), minlength=len(mesh.vertices)) == 0
    if not is_loose.any() and not is_alone.any():
        return None
    positions = read_values(mesh.attributes["position"], "vector", np.float32, 3)
    points = np.pad(positions[is_alone], ((0, 0), (0, 1))) if is_alone.any() else None
    if not is_loose.any():
        return Outline(points=points, is_loose=True)
    vertices, counts, closed = chains(edges[is_loose])
    settings = np.zeros(len(counts), SETTINGS)
    settings["count"], settings["kind"], settings["closed"] = counts, CurveKind.POLY, closed
    controls = _controls(positions[vertices])
    return Outline(Splines(settings, controls, np.zeros((len(controls), 2), bool)), points, True)


def has_custom_knots(owner: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> bool:
    """Returns whether an evaluated curve has imported knots, which Blender's API does not show."""
    if isinstance(data := owner.data, bpy.types.Curves):
        return bool((_attribute(data, "knots_mode", 0, np.int32) == _CUSTOM_KNOTS).any())
    if not any(spline.type == "NURBS" for spline in owner.data.splines):
        return False
    try:
        for spline in owner.to_curve(depsgraph).splines:
            length = spline.calc_length()
            spline.use_endpoint_u = spline.use_endpoint_u  # This gives the copy uniform knots.
            if abs(spline.calc_length() - length) > 1e-5 * length:
                return True
        return False
    finally:
        owner.to_curve_clear()


def _indices(mesh: bpy.types.Mesh, name: str, *shape: int) -> Ints:
    """Returns an attribute of the topology, which a mesh without edges or faces may lack."""
    if (attribute := mesh.attributes.get(name)) is None:
        return np.zeros((0, *shape), np.int32)
    return read_values(attribute, "value", np.int32, *shape)


def _moves_controls(modifier: bpy.types.Modifier) -> bool:
    return modifier.use_apply_on_spline or modifier.type in _CONTROL_MODIFIERS


def _controls(positions: Floats) -> Floats:
    controls = np.ones((len(positions), 12), np.float32)
    controls[:, POSITION] = controls[:, LEFT] = controls[:, RIGHT] = positions
    controls[:, TILT] = 0
    return controls


def _read_splines(curve: bpy.types.Curve) -> Outline | None:
    settings, parts, handles = [], [], []
    for spline in curve.splines:
        kind = CurveKind[spline.type]
        points = spline.bezier_points if kind is CurveKind.BEZIER else spline.points
        if not (count := len(points)):
            continue
        # Blender fills an array that has no gaps far sooner, so each column starts as a row.
        vectors, numbers = np.ones((3, count * 4), np.float32), np.ones((3, count), np.float32)
        types = np.zeros((2, count), np.int32)
        points.foreach_get("tilt", numbers[0])
        points.foreach_get("radius", numbers[1])
        if kind is CurveKind.BEZIER:
            vectors = vectors[:, : count * 3]
            for row, name in zip(vectors, ("co", "handle_left", "handle_right"), strict=True):
                points.foreach_get(name, row)
            points.foreach_get("handle_left_type", types[0])
            points.foreach_get("handle_right_type", types[1])
        else:
            points.foreach_get("co", vectors[0])
            vectors[1:] = vectors[0]
            if kind is CurveKind.NURBS:
                numbers[2] = vectors[0, 3::4]
        parts.append(np.concatenate([*vectors.reshape(3, count, -1)[..., :3], numbers.T], axis=1))
        handles.append(types.T)
        knots = spline.use_endpoint_u + 2 * spline.use_bezier_u
        modes = map(INTERPOLATIONS.index, (spline.tilt_interpolation, spline.radius_interpolation))
        settings.append(
            (count, kind, spline.use_cyclic_u, spline.resolution_u, spline.order_u, knots, *modes)
        )
    if not settings:
        return None
    is_vector = np.concatenate(handles) == _VECTOR_HANDLE
    return Outline(Splines(np.array(settings, SETTINGS), np.concatenate(parts), is_vector))


def _read_hair(curves: bpy.types.Curves, unit: float) -> Splines:
    offsets: Ints = read(curves.curve_offset_data, "value", np.int32)
    settings = np.zeros(len(offsets) - 1, SETTINGS)
    settings["count"] = np.diff(offsets)
    for field, name, default in (
        ("kind", "curve_type", CurveKind.CATMULL_ROM),
        ("closed", "cyclic", 0),
        ("resolution", "resolution", 12),
        ("order", "nurbs_order", 4),
        ("knots", "knots_mode", 0),
    ):
        settings[field] = _attribute(curves, name, default, np.int32)
    controls = _controls(_attribute(curves, "position", 0, np.float32, 3))
    is_bezier = (settings["kind"] == CurveKind.BEZIER).repeat(settings["count"])
    is_vector = np.zeros((len(controls), 2), bool)
    for side, (name, columns) in enumerate((("left", LEFT), ("right", RIGHT))):
        if f"handle_{name}" in curves.attributes:
            handles = _attribute(curves, f"handle_{name}", 0, np.float32, 3)
            controls[is_bezier, columns] = handles[is_bezier]
        is_vector[:, side] = (
            _attribute(curves, f"handle_type_{name}", 0, np.int32) == _VECTOR_HANDLE
        )
    controls[:, TILT] = _attribute(curves, "tilt", 0, np.float32)
    controls[:, RADIUS] = _attribute(curves, "radius", 0.01, np.float32) * unit
    controls[:, WEIGHT] = _attribute(curves, "nurbs_weight", 1, np.float32)
    return Splines(settings[settings["count"] > 0], controls, is_vector)


def _attribute(
    data: bpy.types.Curves | bpy.types.PointCloud,
    name: str,
    default: float,
    dtype: type[np.generic],
    *shape: int,
) -> Array:
    """Returns the values of a built-in attribute, which Blender leaves out while it is unset."""
    if (attribute := data.attributes.get(name)) is None:
        return np.array(default, dtype)
    return read_values(attribute, "vector" if shape else "value", dtype, *shape)

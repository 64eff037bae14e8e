"""Every light's place, direction, kind, size and radiant colour."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...arrays import Array, Floats, Matrices
from ...paw.read.views import Light
from ...report import Code
from ..comparison import Comparison
from ..findings import Fault
from ..matching.nearest import pair
from ..reference.drawn import Drawn
from ..reference.sockets import Input
from ..reference.space import ROUNDING, rec709

_PARTS = {"place": 3, "direction": 9, "colour times power": 3, "size": 2, "angle and blend": 2}
"""The columns of a light's row."""
_CUTS = np.cumsum(list(_PARTS.values()))[:-1]
_CLIP_TOLERANCE = 2e-3
"""The share by which a direction or a brightness may be off whose keys were reduced."""


@dataclass(frozen=True)
class _Lights:
    kind: str
    name: str
    rows: Floats


def check_lights(comparison: Comparison) -> None:
    if not comparison.options.meshes:
        return
    groups = defaultdict(list)
    for lights in _found(comparison):
        groups[lights.kind].append(lights)
    rows = {kind: np.concatenate([part.rows for part in group]) for kind, group in groups.items()}
    names = {
        kind: np.repeat([part.name for part in group], [len(part.rows) for part in group])
        for kind, group in groups.items()
    }
    unmatched = []
    for drawn in comparison.drawn:
        if drawn.kind == "LIGHT":
            comparison.count("light", len(drawn.matrices))
            expected = _expected(comparison, drawn)
            among = rows.get(expected.kind, expected.rows[:0])
            tolerance = _tolerance(comparison, drawn, expected.rows)
            # Only those that stand about where it does can be its partners.
            x, margin = expected.rows[:, 0], tolerance[:, 0]
            low, high = np.fmin.reduce(x - margin), np.fmax.reduce(x + margin)
            near = np.flatnonzero((low <= among[:, 0]) & (among[:, 0] <= high))
            partners = pair(expected.rows, among[near], tolerance)
            partners[partners >= 0] = near[partners[partners >= 0]]
            among[partners[partners >= 0]] = np.inf
            lost = np.flatnonzero(partners < 0)
            unmatched += [
                (drawn, expected.kind, expected.rows[row], tolerance[row]) for row in lost
            ]
    for drawn, kind, row, limits in unmatched:
        if kind in rows and np.isfinite(rows[kind][:, 0]).any():
            _explain(comparison, drawn, row, limits, rows[kind], names[kind])
        else:
            comparison.report_change(drawn, Fault("the file lacks its light"))
    for kind, left in rows.items():
        for name in names[kind][np.isfinite(left[:, 0])].tolist():
            fault = Fault(f"the file has a {kind.lower()} light that Blender does not")
            owner = name.removesuffix(" instances")
            comparison.report(name, fault, [owner], comparison.lost_animation)


def _explain(
    comparison: Comparison,
    drawn: Drawn,
    row: Floats,
    tolerance: Floats,
    among: Floats,
    names: Array,
) -> None:
    nearest = np.abs(among[:, :12] - np.nan_to_num(row[:12])).max(axis=1).argmin()
    gaps, among[nearest] = np.abs(among[nearest] - row), np.inf
    parts = zip(_PARTS, np.split(gaps, _CUTS), np.split(tolerance, _CUTS), strict=True)
    for part, gap, limit in parts:
        if not (gap <= limit).all():
            unit = "m" if part in ("place", "size") else ""
            fault = Fault(f"its light differs in {part}", np.nan_to_num(gap).max(), unit)
            codes = [Code.INVALID_NUMBER] if np.isnan(gap).any() else []
            holder = str(names[nearest]).removesuffix(" instances")
            if part in ("place", "direction") and holder == drawn.name:
                comparison.report_place(drawn, fault, codes)
            else:  # A scatter's warning names the object that made it.
                codes += comparison.lost_animation
                comparison.report(drawn.label, fault, [*drawn.names, holder], codes)


def _tolerance(comparison: Comparison, drawn: Drawn, rows: Floats) -> Floats:
    parts = np.split(np.abs(rows), _CUTS, axis=1)
    largest = np.array([part.max(axis=1) for part in parts]).T + 1e-30
    largest[:, 0] += drawn.reach
    tolerance = ROUNDING * largest
    if comparison.clip is not None:
        tolerance[:, 0] += max(comparison.slack.get(name, 0) for name in drawn.names)
        tolerance[:, 1:3] = _CLIP_TOLERANCE * largest[:, 1:3].clip(1)
    return tolerance.repeat(list(_PARTS.values()), axis=1)


def _rows(matrices: Matrices, *values: Any) -> Floats:
    settings = np.tile(np.hstack(values), (len(matrices), 1))
    return np.hstack([matrices[:, 3, :3], matrices[:, :3, :3].reshape(-1, 9), settings])


def _found(comparison: Comparison) -> Iterator[_Lights]:
    file, pose = comparison.file, comparison.pose
    for index in np.flatnonzero(file.tables["nodes"]["light"] < len(file.lights)).tolist():
        if not pose.hidden[index]:
            node, radiance = file.nodes[index], pose.color[index] * pose.power[index]
            yield _stored(node.light, node.name, pose.world[[index]], radiance)
    for scatter in file.scatters:
        if (light := scatter.light) and not pose.hidden[scatter.node.index]:
            matrices = scatter.instances @ pose.world[scatter.node.index]
            yield _stored(light, scatter.node.name, matrices, light.color * light.power)


def _stored(light: Light, name: str, matrices: Matrices, radiance: Floats) -> _Lights:
    size = light.size if light.kind.name in ("RECTANGLE", "ELLIPSE") else (light.radius, 0)
    return _Lights(light.kind.name, name, _rows(matrices, radiance, size, light.angle, light.blend))


def _expected(comparison: Comparison, drawn: Drawn) -> _Lights:
    light, kind, unit = drawn.data, drawn.data.type, comparison.scope.space.unit
    size, angles = (light.shadow_soft_size, 0), (0, 0)
    if kind == "SUN":
        size, angles = (0, 0), (light.angle, 0)
    elif kind == "SPOT":
        angles = light.spot_size, light.spot_blend
    elif kind == "AREA":
        kind = "RECTANGLE" if light.shape in ("SQUARE", "RECTANGLE") else "ELLIPSE"
        size = light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
        angles = light.spread, 0
    radiance = rec709(_radiance(comparison, drawn)) * (1 if kind == "SUN" else unit**2)
    return _Lights(
        kind, drawn.name, _rows(drawn.matrices, radiance, np.multiply(size, unit), angles)
    )


def _radiance(comparison: Comparison, drawn: Drawn) -> Floats:
    light = drawn.data
    radiance = np.array(light.color) * light.energy * 2 ** getattr(light, "exposure", 0)
    if getattr(light, "use_temperature", False):
        radiance *= light.temperature_color
    if not getattr(light, "normalize", True):
        radiance *= light.area(
            matrix_world=drawn.source.evaluated_get(comparison.depsgraph).matrix_world
        )
    cycles = comparison.scope.renderer == "CYCLES"
    if light.node_tree and (bpy.app.version >= (5, 1) or (cycles and light.use_nodes)):
        shader = Input.surface(light.node_tree, "CYCLES")
        if shader and shader.node.type == "EMISSION" and not shader.is_fed:
            radiance *= np.multiply(shader["Color"].constant, shader["Strength"].constant)
    return radiance

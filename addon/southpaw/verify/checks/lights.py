"""Every light's place, direction, kind, size and radiant colour."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...arrays import Floats, Matrices
from ...paw.read.scene import Scene
from ...report import Code
from ..findings import Fault
from ..matching.nearest import pair
from ..moment import Moment
from ..reference.drawn import Drawn
from ..reference.sockets import Input
from ..reference.space import ROUNDING, rec709

_PARTS = {"place": 3, "direction": 9, "colour times power": 3, "size": 2, "angle and blend": 2}
"""The columns of a light's row."""
_CLIP_TOLERANCE = 2e-3
"""Of a direction or a brightness whose keys were reduced."""


@dataclass(frozen=True)
class _Lights:
    kind: str
    name: str
    rows: Floats


def check_lights(moment: Moment, file: Scene, unit: float, cycles: bool) -> None:
    """`cycles` says whether the scene's own render engine is Cycles."""
    groups = defaultdict(list)
    for each in _found(moment, file):
        groups[each.kind].append(each)
    rows = {kind: np.concatenate([each.rows for each in group]) for kind, group in groups.items()}
    names = {k: np.repeat([e.name for e in g], [len(e.rows) for e in g]) for k, g in groups.items()}
    unmatched = []
    for drawn in (each for each in moment.drawn if each.kind == "LIGHT"):
        moment.count("light", len(drawn.matrices))
        ours = _expected(drawn, unit, cycles)
        among = rows.get(ours.kind, ours.rows[:0])
        tolerance = _tolerance(moment, drawn, ours.rows)
        pairs = pair(ours.rows, among, tolerance)
        among[pairs[pairs >= 0]] = np.inf
        unmatched += [
            (drawn, ours.kind, ours.rows[i], tolerance[i]) for i in np.flatnonzero(pairs < 0)
        ]
    for drawn, kind, row, tolerance in unmatched:
        _explain(moment, drawn, row, rows.get(kind, row[None][:0]), tolerance)
    for kind, left in rows.items():
        for name in names[kind][np.isfinite(left[:, 0])].tolist():
            fault = Fault(f"the file has a {kind.lower()} light that Blender does not")
            moment.report(name, fault, [name.removesuffix(" instances")])


def _explain(moment: Moment, drawn: Drawn, row: Floats, among: Floats, tolerance: Floats) -> None:
    names = [drawn.name, drawn.owner]
    if not np.isfinite(among[:, 0]).any():
        moment.report(drawn.label, Fault("the file lacks its light"), names)
        return
    nearest = np.abs(among[:, :12] - np.nan_to_num(row[:12])).max(axis=1).argmin()
    cuts = np.cumsum(list(_PARTS.values()))[:-1]
    gaps, among[nearest] = np.abs(among[nearest] - row), np.inf
    for part, gap, limit in zip(
        _PARTS, np.split(gaps, cuts), np.split(tolerance, cuts), strict=True
    ):
        if not (gap <= limit).all():
            unit = "m" if part in ("place", "size") else ""
            codes = [Code.INVALID_NUMBER] if np.isnan(gap).any() else []
            fault = Fault(f"its light differs in {part}", np.nan_to_num(gap).max(), unit)
            moment.report(drawn.label, fault, names, codes)


def _tolerance(moment: Moment, drawn: Drawn, rows: Floats) -> Floats:
    parts = np.split(np.abs(rows), np.cumsum(list(_PARTS.values()))[:-1], axis=1)
    largest = np.array([part.max(axis=1) for part in parts]).T + 1e-30
    largest[:, 0] += drawn.reach
    tolerance = ROUNDING * largest
    if moment.clip is not None:
        tolerance[:, 0] += max(moment.slack.get(name, 0) for name in (drawn.name, drawn.owner))
        tolerance[:, 1:3] = _CLIP_TOLERANCE * largest[:, 1:3].clip(1)
    return tolerance.repeat(list(_PARTS.values()), axis=1)


def _rows(matrices: Matrices, *values: Any) -> Floats:
    settings = np.tile(np.hstack(values), (len(matrices), 1))
    return np.hstack([matrices[:, 3, :3], matrices[:, :3, :3].reshape(-1, 9), settings])


def _found(moment: Moment, file: Scene) -> Iterator[_Lights]:
    pose = moment.pose
    for index in np.flatnonzero(file.tables["nodes"]["light"] < len(file.lights)).tolist():
        if not pose.hidden[index]:
            node, radiance = file.nodes[index], pose.color[index] * pose.power[index]
            yield _stored(node.light, node.name, pose.world[[index]], radiance)
    for scatter in file.scatters:
        if (light := scatter.light) and not pose.hidden[scatter.node.index]:
            matrices = scatter.instances @ pose.world[scatter.node.index]
            yield _stored(light, scatter.node.name, matrices, light.color * light.power)


def _stored(light: Any, name: str, matrices: Matrices, radiance: Floats) -> _Lights:
    size = light.size if light.kind.name in ("RECTANGLE", "ELLIPSE") else (light.radius, 0)
    return _Lights(light.kind.name, name, _rows(matrices, radiance, size, light.angle, light.blend))


def _expected(drawn: Drawn, unit: float, cycles: bool) -> _Lights:
    light, kind = drawn.data, drawn.data.type
    size, angles = (light.shadow_soft_size, 0), (0, 0)
    if kind == "SUN":
        size, angles = (0, 0), (light.angle, 0)
    elif kind == "SPOT":
        angles = light.spot_size, light.spot_blend
    elif kind == "AREA":
        kind = "RECTANGLE" if light.shape in ("SQUARE", "RECTANGLE") else "ELLIPSE"
        size = light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
        angles = light.spread, 0
    radiance = rec709(_radiance(drawn, cycles)) * (1 if kind == "SUN" else unit**2)
    return _Lights(
        kind, drawn.name, _rows(drawn.matrices, radiance, np.multiply(size, unit), angles)
    )


def _radiance(drawn: Drawn, cycles: bool) -> Floats:
    light = drawn.data
    radiance = np.array(light.color) * light.energy * 2 ** getattr(light, "exposure", 0)
    if getattr(light, "use_temperature", False):
        radiance *= light.temperature_color
    if not getattr(light, "normalize", True):
        radiance *= light.area(matrix_world=drawn.evaluated.matrix_world)
    if light.node_tree and (bpy.app.version >= (5, 1) or (cycles and light.use_nodes)):
        shader = Input.surface(light.node_tree, "CYCLES")
        if shader and shader.node.type == "EMISSION" and not shader.is_fed:
            radiance *= np.multiply(shader["Color"].constant, shader["Strength"].constant)
    return radiance

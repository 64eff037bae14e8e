"""Every camera's picture of test points, on every target."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector

from ...arrays import Matrices
from ...paw.read.scene import Scene
from ...paw.read.views import Camera
from ...report import Code
from ..findings import Fault, Findings
from ..moment import Moment
from ..reference.drawn import Drawn
from ..reference.space import ROUNDING, Space


@dataclass(frozen=True)
class _Rules:
    """What a graphics API demands."""

    near: int = 0
    y: int = 1
    transpose: bool = True


_TARGETS = {
    **dict.fromkeys(["d3d9", "d3d11", "d3d12"], _Rules(transpose=False)),
    **dict.fromkeys(["opengl", "gles"], _Rules(near=-1)),
    **dict.fromkeys(
        ["opengl_clip_control", "vulkan_flipped_viewport", "metal", "webgpu"], _Rules()
    ),
    "vulkan": _Rules(y=-1),
}
_CLIP_TOLERANCE = 1e-3
"""Of half the picture: about a pixel, for a camera whose keys were reduced."""


def check_targets(file: Scene, findings: Findings) -> None:
    stored = {target.name: target for target in file.targets}
    for name, rules in _TARGETS.items():
        wanted = ((rules.near, 1), rules.y < 0, rules.transpose, "clockwise")
        each = stored.get(name)
        found = each and (each.depth_range, each.flip_y, each.transpose, each.front_face)
        if found != wanted:
            detail = f"{found} for {wanted}"
            findings.add(
                name, Fault("its depth range, Y, transpose or front is wrong", detail=detail)
            )


def check_cameras(moment: Moment, file: Scene, scene: bpy.types.Scene, space: Space) -> None:
    """Where names repeat, each of the file's cameras is held against the nearest of Blender's."""
    copies, stored = defaultdict[str, list[tuple[Drawn, Matrices]]](list), defaultdict(list)
    for camera in file.cameras:
        stored[camera.name].append(camera)
    for drawn in (each for each in moment.drawn if each.kind == "CAMERA"):
        copies[drawn.name] += [(drawn, matrix) for matrix in drawn.matrices]
        if drawn.name == drawn.owner and drawn.name not in stored:
            fault = Fault("the file lacks its camera")
            moment.report(drawn.name, fault, codes=[Code.UNSUPPORTED_CAMERA])
    for name, ours in copies.items():
        for camera in stored[name]:
            alone = len(stored[name]) == 1 and any(drawn.owner == name for drawn, _ in ours)
            if moment.pose.hidden[camera.node.index] and not alone:
                continue  # It may be in an instance that is not rendered.
            moment.count("camera")
            world = moment.pose.world[camera.node.index]
            drawn, matrix = min(ours, key=lambda copy: np.abs(copy[1] - world).max())
            for fault in _faults(moment, camera, drawn.data, matrix, drawn.reach, scene, space):
                moment.report(drawn.label, fault, [name])


def _faults(
    moment: Moment,
    camera: Camera,
    lens: Any,
    matrix: Matrices,
    reach: float,
    scene: bpy.types.Scene,
    space: Space,
) -> Iterator[Fault]:
    if not abs(np.linalg.det(matrix)) > 1e-30:
        return  # It has no picture.
    # Blender works in float32, so its camera stands at the origin while it takes the picture.
    turn = space.axes @ matrix[:3, :3].T @ np.diag([1, 1, -1])
    stand_in = SimpleNamespace(matrix_world=Matrix(turn.tolist()).to_4x4(), data=lens)
    reach += float(np.abs(matrix[3, :3]).max())
    depth = max(reach / space.unit, lens.clip_start, 1.0)
    corners = np.array(lens.view_frame(scene=scene))
    corners[:, :2] *= 1 if lens.type == "ORTHO" else depth / -corners[:, 2:]
    corners[:, 2] = -depth
    width = np.ptp(corners[:, :2], axis=0).min() * space.unit
    axes = turn / np.linalg.norm(turn, axis=0)
    offsets = np.vstack([corners, 2 * corners[:1]]) @ axes.T
    picture = np.array([world_to_camera_view(scene, stand_in, Vector(p)) for p in offsets])
    points = np.c_[offsets @ space.axes * space.unit + matrix[3, :3], np.ones(len(offsets))]

    stored = moment.clip is None
    seen = points @ (camera.view if stored else moment.pose.view(camera))
    slack = ROUNDING * (reach + np.abs(offsets).max() * space.unit) * np.linalg.cond(axes)
    slack += 0 if stored else moment.slack.get(camera.name, 0) + _CLIP_TOLERANCE * width / 2
    if (gap := np.abs(seen[:, 2] - picture[:, 2] * space.unit).max()) > slack:
        yield Fault("its view misjudges depth", gap)
    ends = np.array([[0, 0, z * space.unit, 1] for z in (lens.clip_start, lens.clip_end)])
    for name, rules in _TARGETS.items():
        projection = camera.projection(name) if stored else moment.pose.projection(camera, name)
        clip = seen @ projection
        wanted = (2 * picture[:, :2] - 1) * (1, rules.y)
        if not (gap := np.abs(clip[:, :2] / clip[:, 3:] - wanted).max()) <= 4 * slack / width:
            yield Fault("its picture is off", gap * 50, "% of its size", f"on {name}")
        clip = ends @ projection
        tolerance = ROUNDING * (np.abs(ends) @ np.abs(projection))[:, 2] / np.abs(clip[:, 3])
        if not ((gaps := np.abs(clip[:, 2] / clip[:, 3] - (rules.near, 1))) <= tolerance).all():
            yield Fault("its clip depth is off", gaps.max(), "", f"on {name}")

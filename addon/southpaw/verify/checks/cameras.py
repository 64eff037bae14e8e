"""Every camera's picture of test points, on every target."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import cast

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector

from ...arrays import Matrices
from ...paw.read.views import Camera
from ...report import Code
from ..comparison import Comparison
from ..findings import Fault
from ..reference.drawn import Drawn
from ..reference.space import ROUNDING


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
"""A share of half the picture: about a pixel, for a camera whose keys were reduced."""


def check_targets(stored: Comparison) -> None:
    targets = {target.name: target for target in stored.file.targets}
    for name, rules in _TARGETS.items():
        wanted = ((rules.near, 1), rules.y < 0, rules.transpose, "clockwise")
        target = targets.get(name)
        found = target and (target.depth_range, target.flip_y, target.transpose, target.front_face)
        if found != wanted:
            text = "its depth range, Y, transpose or front is wrong"
            stored.report(name, Fault(text, detail=f"{found} for {wanted}"))


def check_cameras(comparison: Comparison) -> None:
    """Each camera of the file is compared with the nearest copy of its object."""
    copies = defaultdict[bpy.types.Object | None, list[tuple[Drawn, Matrices]]](list)
    for drawn in comparison.drawn:
        if drawn.kind == "CAMERA" and comparison.options.meshes:
            copies[drawn.source] += [(drawn, matrix) for matrix in drawn.matrices]
    cameras = defaultdict(list)
    for camera in comparison.file.cameras if copies else ():
        cameras[comparison.objects[camera.node.index]].append(camera)
    for source, places in copies.items():
        in_scene = [drawn for drawn, _ in places if drawn.owner == source]
        if in_scene and not cameras[source]:
            name, fault = in_scene[0].name, Fault("the file lacks its camera")
            comparison.report(name, fault, [name], [Code.UNSUPPORTED_CAMERA])
        for camera in cameras[source]:
            is_only = in_scene and len(cameras[source]) == 1
            if comparison.pose.hidden[camera.node.index] and not is_only:
                continue  # It may be in an instance that is not rendered.
            comparison.count("camera")
            world = comparison.pose.world[camera.node.index]
            drawn, matrix = min(places, key=lambda place: np.abs(place[1] - world).max())
            for fault in _faults(comparison, camera, drawn, matrix):
                comparison.report_change(drawn, fault)


def _faults(
    comparison: Comparison, camera: Camera, drawn: Drawn, matrix: Matrices
) -> Iterator[Fault]:
    if not abs(np.linalg.det(matrix)) > 1e-30:
        return  # It has no picture.
    scene, space, pose = comparison.scope.scene, comparison.scope.space, comparison.pose
    lens, reach = drawn.data, drawn.reach
    # Blender works in float32, so its camera stands at the origin while it takes the picture.
    turn = space.axes @ matrix[:3, :3].T @ np.diag([1, 1, -1])
    at_origin = Matrix(turn.tolist()).to_4x4()
    stand_in = cast(bpy.types.Object, SimpleNamespace(matrix_world=at_origin, data=lens))
    reach += float(np.abs(matrix[3, :3]).max())
    depth = max(reach / space.unit, lens.clip_start, 1.0)
    corners = np.array(lens.view_frame(scene=scene))
    corners[:, :2] *= 1 if lens.type == "ORTHO" else depth / -corners[:, 2:]
    corners[:, 2] = -depth
    width = np.ptp(corners[:, :2], axis=0).min() * space.unit
    axes = turn / np.linalg.norm(turn, axis=0)
    offsets = np.vstack([corners, 2 * corners[:1]]) @ axes.T
    picture = np.array([world_to_camera_view(scene, stand_in, Vector(point)) for point in offsets])
    points = np.c_[space.vectors(offsets) + matrix[3, :3], np.ones(len(offsets))]

    stored = comparison.clip is None
    seen = points @ (camera.view if stored else pose.view(camera))
    slack = ROUNDING * (reach + np.abs(offsets).max() * space.unit) * np.linalg.cond(axes)
    slack += 0 if stored else comparison.slack.get(camera.name, 0) + _CLIP_TOLERANCE * width / 2
    if (gap := np.abs(seen[:, 2] - picture[:, 2] * space.unit).max()) > slack:
        yield Fault("its view misjudges depth", gap)
    ends = np.array([[0, 0, z * space.unit, 1] for z in (lens.clip_start, lens.clip_end)])
    for name, rules in _TARGETS.items():
        projection = camera.projection(name) if stored else pose.projection(camera, name)
        clip = seen @ projection
        wanted = (2 * picture[:, :2] - 1) * (1, rules.y)
        if not (gap := np.abs(clip[:, :2] / clip[:, 3:] - wanted).max()) <= 4 * slack / width:
            yield Fault("its picture is off", gap * 50, "% of its size", f"on {name}")
        clip = ends @ projection
        tolerance = ROUNDING * (np.abs(ends) @ np.abs(projection))[:, 2] / np.abs(clip[:, 3])
        if not ((gaps := np.abs(clip[:, 2] / clip[:, 3] - (rules.near, 1))) <= tolerance).all():
            yield Fault("its clip depth is off", gaps.max(), "", f"on {name}")

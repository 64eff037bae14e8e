"""Cameras."""

import bpy

from ...report import Code
from ...space.projection import Optics
from ..job import Job


def read_optics(job: Job, owner: bpy.types.Object) -> Optics | None:
    """Of an evaluated camera object, or None where no matrix can do what it does."""
    camera, render, unit = owner.data, job.scene.render, job.basis.unit
    if camera.type not in {"PERSP", "ORTHO"}:
        fault = "no matrix projects like a panoramic or custom camera"
    elif not camera.clip_start < camera.clip_end:
        fault = "its Clip End does not lie beyond its Clip Start"
    elif camera.type == "ORTHO" and camera.ortho_scale == 0:
        fault = "its Orthographic Scale is 0"
    else:
        width = render.resolution_x * render.pixel_aspect_x
        return Optics(
            orthographic=camera.type == "ORTHO",
            fit=camera.sensor_fit.lower(),
            lens=lens(camera, unit),
            sensor=camera.sensor_height if camera.sensor_fit == "VERTICAL" else camera.sensor_width,
            shift=(camera.shift_x, camera.shift_y),
            aspect=width / (render.resolution_y * render.pixel_aspect_y),
            near=camera.clip_start * unit,
            far=camera.clip_end * unit,
        )
    job.warnings.add(Code.UNSUPPORTED_CAMERA, owner.name, f"{fault}, so only its node is exported.")
    return None


def lens(camera: bpy.types.Camera, unit: float) -> float:
    """The focal length in millimetres, or an orthographic camera's extent in metres."""
    return camera.ortho_scale * unit if camera.type == "ORTHO" else camera.lens

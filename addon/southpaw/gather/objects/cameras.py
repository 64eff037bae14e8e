"""Reads cameras."""

import bpy
from mathutils import Vector

from ...paw import model
from ...report import Code
from ...space.projection import Optics
from ..job import Job
from ..rna import data_of, original
from .properties import read_properties


def read_optics(job: Job, owner: bpy.types.Object) -> Optics | None:
    """Reads an evaluated camera object, or returns None if no matrix can do what it does."""
    camera, render, unit = data_of(owner, bpy.types.Camera), job.scene.render, job.basis.unit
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


def read_camera_settings(job: Job, owner: bpy.types.Object) -> model.CameraSettings:
    """Reads the focus and the custom properties of an evaluated camera object."""
    dof = owner.data.dof
    distance = dof.focus_distance
    if target := dof.focus_object:
        bone = target.pose.bones.get(dof.focus_subtarget) if target.pose else None
        point = target.matrix_world @ (bone.head if bone else Vector())
        backward = (owner.matrix_world.to_3x3() @ Vector((0, 0, 1))).normalized()
        distance = abs(backward.dot(owner.matrix_world.translation - point))
    properties = read_properties(original(data_of(owner, bpy.types.Camera)), job.warnings)
    return model.CameraSettings(
        dof.use_dof, distance * job.basis.unit, dof.aperture_fstop, properties
    )


def active_camera(job: Job) -> bpy.types.Object | None:
    """Returns the scene's camera, which markers switch on the way to a chosen frame."""
    markers = [
        cut for cut in job.scene.timeline_markers if cut.camera and not cut.camera.hide_render
    ]
    if job.options.frame is None or not markers:
        return job.scene.camera
    passed = [marker for marker in markers if marker.frame <= job.frame]
    return min(passed or markers, key=lambda marker: abs(marker.frame - job.frame)).camera


def lens(camera: bpy.types.Camera, unit: float) -> float:
    """Returns the focal length in millimetres, or an orthographic camera's extent in metres."""
    return camera.ortho_scale * unit if camera.type == "ORTHO" else camera.lens

"""Finds a graphics API that runs on this machine, and draws with it."""

import math
from importlib import import_module
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import Error
from ..output import replacing
from ..paw.read.pose import Pose
from ..paw.read.scene import Scene
from ..paw.read.views import Camera
from . import images
from .draw_calls import Shot, build_frame
from .frame import MAX_SIZE, Frame, Unavailable
from .shaders import FRAME_BLOCK

BACK_ENDS = {
    "opengl": ".opengl",
    "opengl_clip_control": ".opengl",
    "gles": ".opengl",
    "webgpu": ".webgpu",
}
"""The module that draws each target, in the order in which they are tried."""

_LONGER_SIDE = 1280
"""The pixels on the longer side of a picture whose size is not given."""


def write_picture(
    output: Path,
    scene: Scene,
    pose: Pose,
    camera: Camera | None,
    target: str | None,
    size: tuple[int, int] | None,
) -> str:
    """Returns the target that drew the picture. Edges are smoothed by drawing at twice the size."""
    width, height = size or _default_size(camera.aspect if camera else 4 / 3)
    samples = 2 if 2 * max(width, height) <= MAX_SIZE else 1
    reasons = {}
    for name in [target] if target else BACK_ENDS:
        try:
            drawn = pixels(scene, Shot(name, (width * samples, height * samples), pose, camera))
        except Unavailable as error:
            reasons[name] = " ".join(str(error).split()).rstrip(".")
            continue
        with replacing(output) as file:
            images.write_png(file, drawn, samples)
        return name
    failed = "; ".join(f"{name} ({reason})" for name, reason in reasons.items())
    working = ", ".join(name for name in BACK_ENDS if name not in reasons and runs(name))
    raise Error(f"Cannot draw with {failed}. Targets that run here: {working or 'none'}.")


def pixels(scene: Scene, shot: Shot) -> Array:
    """Draws a shot, and returns (height, width, 4) bytes with the top row first."""
    if shot.target not in BACK_ENDS:
        raise Unavailable("the preview does not have it")
    rows, target = _draw(build_frame(scene, shot)), scene.target(shot.target)
    # A render target's first row lies at v = 0, which can be the bottom of the picture.
    return rows if (target.texture_v_sign > 0) == target.flip_y else rows[::-1]


def _draw(frame: Frame) -> Array:
    try:
        return import_module(BACK_ENDS[frame.target], __package__).draw(frame)
    except (ImportError, OSError) as error:
        raise Unavailable("its system library is missing") from error


def runs(target: str) -> bool:
    """Whether this machine can draw with one of `BACK_ENDS`."""
    block, palette = np.zeros((), FRAME_BLOCK), images.palette(np.zeros((0, 4, 4)))
    try:
        _draw(Frame(target, 1, 1, np.zeros(3), block, palette, images.WHITE, []))
    except Unavailable:
        return False
    return True


def _default_size(aspect: float) -> tuple[int, int]:
    if not 0 < aspect < math.inf:
        raise Error(f"The camera has an aspect ratio of {aspect:g}.")
    shorter = max(round(_LONGER_SIDE * min(aspect, 1 / aspect)), 1)
    return (_LONGER_SIDE, shorter) if aspect >= 1 else (shorter, _LONGER_SIDE)

"""Draws a .paw file through a real graphics API. Needs the `preview` extra."""

import math
from importlib.util import find_spec
from pathlib import Path

from ..errors import Error, UsageError
from ..space.targets import find_target
from .frame import MAX_SIZE

_PACKAGES = ("OpenEXR", "OpenGL", "PIL", "wgpu")


def render(
    path: Path,
    output: Path,
    *,
    target: str | None = None,
    camera: str | None = None,
    size: tuple[int, int] | None = None,
    clip: str | None = None,
    time: float = 0.0,
) -> str:
    """Writes a PNG, and returns the target that drew it. By default, the first that runs draws."""
    path, output = Path(path), Path(output)
    target = None if target is None else find_target(target).name
    if output.suffix.lower() != ".png" or output.resolve() == path.resolve():
        raise UsageError(f"The picture must go to a .png file of its own, not {output}.")
    if size and not 1 <= min(size) <= max(size) <= MAX_SIZE:
        raise UsageError(f"A picture has 1 to {MAX_SIZE} pixels a side, not {size[0]}x{size[1]}.")
    if not math.isfinite(time):
        raise UsageError(f"The time must be a number of seconds, not {time}.")
    if missing := [name for name in _PACKAGES if not find_spec(name)]:
        raise Error(
            f"Drawing needs {', '.join(missing)}. Install Southpaw with its preview extra: "
            'run pip install ".[preview]" in its checkout.'
        )
    from ..paw.read.scene import load
    from .camera import chosen_camera
    from .picture import write_picture

    with load(path) as scene:
        pose = scene.pose(clip, time)
        return write_picture(output, scene, pose, chosen_camera(scene, camera), target, size)

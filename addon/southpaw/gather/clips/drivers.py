"""What drivers read, and the data paths by which they and F-curves name a property."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import bpy

GEOMETRY_PATHS = ("dimensions", "bound_box", "modifiers", "data.vertices", "data.splines")
"""The paths of an object whose values its data and modifiers make."""

Address = tuple[bpy.types.ID, str]
"""A data-block and a path in it."""

QUOTED_KEY = r'\["((?:[^"\\]|\\.)*)"\]'
"""The pattern of `["name"]` in a path. Its group is the name, still escaped."""

_PATH_STEP = re.compile(rf"{QUOTED_KEY}|\[\d+\]|\w+")

_SWITCHES = ("hide_viewport", "hide_render")


class DriverInput(NamedTuple):
    """One target of a driver's variable, and the data-block and path that it reads in the end."""

    variable: bpy.types.DriverVariable
    target: bpy.types.DriverTarget
    block: bpy.types.ID
    path: str
    """It is empty for a transform."""


def drivers(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    """Returns the curves of the drivers that are not muted."""
    animation = getattr(block, "animation_data", None)
    return [curve for curve in animation.drivers if not curve.mute] if animation else []


def driver_inputs(curve: bpy.types.FCurve, scene: bpy.types.Scene) -> Iterator[DriverInput]:
    for variable in curve.driver.variables:
        for target in variable.targets:
            block, path = target.id, target.data_path if variable.type.endswith("PROP") else ""
            if variable.type == "CONTEXT_PROP":
                block = scene
                if target.context_property == "ACTIVE_VIEW_LAYER":
                    path = "view_layers[0]" + (path if path.startswith("[") else f".{path}")
            if block:
                yield DriverInput(variable, target, *_last_block(block, path))


def _last_block(block: bpy.types.ID, path: str) -> tuple[bpy.types.ID, str]:
    """A path may lead on to another data-block, as `camera.data.lens` does from the scene."""
    if not path.startswith(("pose.", *GEOMETRY_PATHS)):
        for end in [step.end() for step in _PATH_STEP.finditer(path)][-2::-1]:
            with suppress(ValueError):
                found = block.path_resolve(path[:end])
                if isinstance(found, bpy.types.ID) and not found.is_embedded_data:
                    return found, path[end:].removeprefix(".")
    return block, path


def path_exists(block: bpy.types.ID, path: str) -> bool:
    """An action can name what is gone. Blender then skips that curve."""
    try:
        block.path_resolve(path)
    except ValueError:
        return False
    return True


def reads_the_frame(curve: bpy.types.FCurve) -> bool:
    driver = curve.driver
    paths = (target.data_path for variable in driver.variables for target in variable.targets)
    named = driver.type == "SCRIPTED" and "frame" in driver.expression
    return named or any(path.startswith("frame_") for path in paths)


def reads_own_state(block: bpy.types.ID) -> bool:
    """Tells whether a driver reads its own object's transform or visibility.

    Blender may then give it that of the frame before.
    """
    variables = (variable for curve in drivers(block) for variable in curve.driver.variables)
    return any(
        target.data_path in _SWITCHES if variable.type.endswith("PROP") else not target.bone_target
        for variable in variables
        for target in variable.targets
        if target.id == block
    )

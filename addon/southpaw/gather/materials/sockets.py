"""The values in sockets, and Blender's implicit conversions between their types."""

from typing import Any, NamedTuple

import bpy

from ...paw.enums import Channel
from ...snapshot.formulas import ZERO, Constant, Value, call, channel_of, is_scalar
from ..colors import rec709
from ..versions import FOLDS_CONSTANTS
from . import algebra, functions


class Signal(NamedTuple):
    """A value on its way along links."""

    value: Value
    kind: str
    """Its type, which need not be that of the last socket that it passed."""
    source: Any = None
    """The `Node` that worked it out; None if it was typed into a socket."""


def constant(socket: bpy.types.NodeSocket) -> Constant:
    """The value that is typed into a socket. Shaders, and some add-ons' sockets, have none."""
    kind = socket.type if hasattr(socket, "default_value") else None
    if kind == "RGBA":
        red, green, blue = color = socket.default_value[:3]
        return (red,) if red == green == blue else rec709(color)
    if kind == "VECTOR":
        return (*socket.default_value[:], 0.0)[:3]
    return (float(socket.default_value),) if kind in ("VALUE", "INT", "BOOLEAN") else ZERO


def converted(signal: Signal, wanted: str) -> Signal:
    """A shader socket takes any value as it is."""
    value, given, source = signal
    if wanted in (given, "SHADER"):
        return signal
    if wanted not in ("RGBA", "VECTOR"):
        value = _number(value, given, wanted)
    return Signal(value, wanted, source)


def _number(value: Value, given: str, wanted: str) -> Value:
    is_switch = wanted == "BOOLEAN" and FOLDS_CONSTANTS  # To Cycles itself, it is a whole number.
    if is_switch and given == "VECTOR":
        value = algebra.math("ABSOLUTE", value)
    if given == "RGBA":
        value = channel_of(value, Channel.LUMINANCE)
    elif not is_scalar(value):
        value = call(functions.average, value, scalar=True)
    if is_switch:
        return algebra.math("GREATER_THAN", value, ZERO)
    return value if wanted == "VALUE" else algebra.math("TRUNC", value)

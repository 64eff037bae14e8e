"""The values in sockets, and Blender's implicit conversions between their types."""

from dataclasses import dataclass
from typing import NamedTuple

from bpy.types import NodeSocket

from ...paw.enums import Channel
from ...snapshot.formulas import (
    ZERO,
    Animated,
    Constant,
    Procedural,
    Value,
    call,
    channel_of,
    is_scalar,
)
from ..colors import rec709
from ..versions import FOLDS_CONSTANTS
from . import algebra, functions
from .tree import Place, Scope


class Signal(NamedTuple):
    """A value on its way along links."""

    value: Value
    kind: str
    """The value's type, which need not be that of the last socket that it passed."""
    unconverted: "Signal | None" = None
    """A constant as it was before the sockets on the way converted it."""


@dataclass(frozen=True, eq=False)
class OutputValue(Procedural):
    """Whatever Cycles computes at one output of a node."""

    place: Place
    kind: str


def left_to_cycles(output: NodeSocket, scope: Scope, kind: str) -> Signal:
    return Signal(OutputValue(kind not in ("RGBA", "VECTOR"), Place(output, scope), kind), kind)


def constant(socket: NodeSocket, scope: Scope) -> Constant:
    """Reads the value that is typed into a socket. Shaders and some add-ons' sockets have none."""
    typed = getattr(socket, "default_value", None)
    if type(typed) is float:
        value: Constant = (typed,)
    elif typed is None:
        return ZERO
    elif (kind := socket.type) == "RGBA":
        red, green, blue = color = typed[:3]
        value = (red,) if red == green == blue and socket not in scope.animated else rec709(color)
    elif kind == "VECTOR":
        value = (*typed[:], 0.0)[:3]
    else:
        value = (float(typed),) if kind in ("INT", "BOOLEAN") else ZERO
    return Animated(value) if scope.animated and socket in scope.animated else value


def converted(signal: Signal, wanted: str) -> Signal:
    """Converts to a socket's type. A shader socket takes any value as it is."""
    value, given, _ = signal
    if wanted in (given, "SHADER"):
        return signal
    return Signal(value if wanted in ("RGBA", "VECTOR") else _number(value, given, wanted), wanted)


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

"""Reads the values that reach the inputs of one material's or world's nodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import bpy
from bpy.types import NodeSocket

from ...report import Code
from ...snapshot.formulas import ZERO, Animated, Constant, Value
from ..versions import FOLDS_CONSTANTS, converts_in_passing, loose_ends_give_zero
from .images import Images
from .object_inputs import ObjectInput, attribute_value
from .sockets import Signal, constant, converted, left_to_cycles
from .tree import AnimatedPaths, Renderer, Scope, Source, tree_of

Handler = Callable[["Node", NodeSocket], Value | None]
"""Gives the value at one output of a node, or None if the output counts as unplugged."""

_ADVICE = {
    Code.PROCEDURAL_INPUT: "Export with textures, and with Bake set to Auto.",
    Code.UNSUPPORTED_SHADER: "The file holds the nearest that it can.",
    Code.INVALID_NUMBER: "Correct the value.",
    Code.MISSING_IMAGE: "Choose an image.",
}
_HEAD_ON = "baked as seen head-on, since the file cannot change with the view."


class NeedsBake(Exception):
    """Only Cycles can compute the output that is being read."""


@dataclass(frozen=True, slots=True)
class Settings:
    """What is the same for every material of an export."""

    images: Images
    target: Renderer
    """The renderer whose output node counts."""
    unit: float
    """Metres in one Blender unit."""
    bakes: bool
    layer_attributes: Sequence[bpy.types.bpy_struct | None]
    """An Attribute node of the type View Layer looks in these, in order."""


@dataclass(slots=True)
class Reader:
    """Without baking, what the file cannot hold counts as unplugged and is noted for a warning."""

    settings: Settings
    kind: Literal["material", "world"]
    handlers: Mapping[str, Handler]
    """The functions that evaluate nodes, by `Node.type`."""
    animated_paths: AnimatedPaths | None
    object_values: dict[ObjectInput, Constant]
    """What the nodes read of the object. Whatever else they ask for is added, with a stand-in."""
    for_cycles: bool = False
    """Every varying output but a product is left to Cycles, so that the result can be baked."""
    backfacing: Constant = ZERO
    """This is 1 while the back of the faces is read."""
    reads_backfacing: bool = False
    known: dict[tuple[Scope, NodeSocket], Any] = field(default_factory=dict)
    """What each output gives, so that it is read once however many inputs it feeds."""
    losses: dict[Code, dict[str, None]] = field(default_factory=dict)

    def output(self, source: Source) -> "Node | None":
        found = Scope(tree_of(source), self.animated_paths).output(self.settings.target)
        return None if found is None else Node(self, *found)

    def lose(self, code: Code, what: str) -> None:
        self.losses.setdefault(code, {})[what] = None

    def texts(self) -> dict[Code, str]:
        """Words what was lost as one warning for each code."""
        texts = {}
        for code, (*others, last) in self.losses.items():
            lost = f"{', '.join(others)} and {last} are" if others else f"{last} is"
            is_view = code is Code.PROCEDURAL_INPUT and self.settings.bakes
            outcome = _HEAD_ON if is_view else f"not exported. {_ADVICE[code]}"
            texts[code] = f"{lost} {outcome}"
        return texts

    def object_value(self, wanted: ObjectInput) -> Constant:
        if wanted.source == "VIEW_LAYER":
            return attribute_value(wanted, self.settings.layer_attributes) or ZERO
        if self.kind == "world":
            return ZERO
        return self.object_values.setdefault(wanted, Animated((0.5,) * wanted.width))

    def linked(self, socket: NodeSocket, scope: Scope) -> Value | None:
        """Returns what arrives at an input through its link, in the input's type."""
        if (signal := self._arriving(socket, scope)) is None:
            return None
        value = converted(signal, socket.type).value
        # From 5.0, Blender converts some constants at every socket and others only at the last.
        if signal.unconverted and converted(signal.unconverted, socket.type).value != value:
            link = scope.links[socket]
            if self.settings.bakes:
                return left_to_cycles(link.from_socket, scope, socket.type).value
            Node(self, link.from_node, scope).lose(Code.PROCEDURAL_INPUT, "change of type")
        return value

    def _arriving(self, socket: NodeSocket, scope: Scope) -> Signal | None:
        if (link := scope.links.get(socket)) is None:
            return None
        output = link.from_socket
        if output.type == "SHADER" != socket.type and (
            not FOLDS_CONSTANTS or _is_shader(socket, scope)
        ):
            return None
        if (key := (scope, output)) not in self.known:
            self.known[key] = self._carried(link.from_node, output, scope)
        return self.known[key]

    def _carried(self, data: bpy.types.Node, output: NodeSocket, scope: Scope) -> Signal | None:
        if behind := scope.behind(data, output):
            socket, inner = behind
            return self._passed(Node(self, data, scope), output, socket, inner) if socket else None
        node, handler = Node(self, data, scope), self.handlers.get(data.type)
        try:
            value = handler(node, output) if handler else node.needs_bake()
        except NeedsBake:
            return left_to_cycles(output, scope, output.type)
        if self.for_cycles and value and not isinstance(value, tuple) and not _multiplies(data):
            return left_to_cycles(output, scope, output.type)
        return Signal(value, output.type) if value else None

    def _passed(
        self, node: "Node", output: NodeSocket, socket: NodeSocket, scope: Scope
    ) -> Signal | None:
        """Returns what a reroute, muted node or group's border hands from `socket` to `output`."""
        target = self.settings.target
        if (signal := self._arriving(socket, scope)) is None:
            if FOLDS_CONSTANTS and _is_shader(socket, scope):
                return None
            if node.data.mute or node.data.type == "REROUTE":
                is_zero = loose_ends_give_zero(target) and scope.origin(socket) is None
                return Signal(ZERO, "VALUE") if is_zero else None
            signal = Signal(constant(socket, scope), socket.type)
        if signal.kind == socket.type == output.type:
            return signal
        if FOLDS_CONSTANTS and isinstance(signal.value, tuple):
            result = converted(converted(signal, socket.type), output.type)
            computed = scope.origin(socket) and (signal.unconverted or signal)
            return result._replace(unconverted=computed)
        converts = converts_in_passing(target, node.data, output)
        return converted(signal, output.type) if converts else signal


def _is_shader(socket: NodeSocket, scope: Scope) -> bool:
    """Returns whether a real shader feeds an input, and not a colour in a Shader socket."""
    origin = scope.origin(socket)
    return origin is not None and origin.socket.type == "SHADER"


def _multiplies(node: bpy.types.Node) -> bool:
    """An animated side of such a node stays a factor, however the other side is made."""
    return getattr(node, "operation", getattr(node, "blend_type", "")) in ("MULTIPLY", "SCALE")


class Node:
    """One node in one scope. Its inputs go by name or by position."""

    __slots__ = ("data", "inputs", "reader", "scope")

    def __init__(self, reader: Reader, data: bpy.types.Node, scope: Scope) -> None:
        self.reader, self.scope, self.inputs = reader, scope, data.inputs
        self.data: Any = data
        """Blender's node, whose settings depend on its type."""

    def __getitem__(self, key: str | int) -> Value:
        return self.read(self.inputs[key])

    def read(self, socket: NodeSocket) -> Value:
        if socket in self.scope.links and (value := self.reader.linked(socket, self.scope)):
            return value
        return constant(socket, self.scope)

    def linked(self, key: str | int) -> Value | None:
        return self.reader.linked(self.inputs[key], self.scope)

    def origin(self, key: str | int) -> tuple["Node", NodeSocket] | None:
        """Finds the node and output that really feed an input."""
        if (found := self.scope.origin(self.inputs[key])) is None:
            return None
        return Node(self.reader, found.node, found.scope), found.socket

    def enabled(self) -> list[int]:
        """Lists the positions of the inputs that the node uses in its present mode."""
        return [index for index, socket in enumerate(self.inputs[:]) if socket.enabled]

    def needs_bake(self, part: str = "") -> Any:
        """Raises `NeedsBake`. Without baking it notes the loss, and returns None."""
        if self.reader.settings.bakes:
            raise NeedsBake
        self.lose(Code.PROCEDURAL_INPUT, part)

    def lose(self, code: Code, part: str = "") -> None:
        """Notes that the node, or a `part` of it, is not exported."""
        what = f"the node {self.data.label or self.data.name!r}"
        self.reader.lose(code, f"the {part} of {what}" if part else what)

"""Reads the values that reach the inputs of one material's or world's nodes."""

from collections.abc import Callable, Mapping
from typing import Any

import bpy

from ...report import Code, SubjectKind, Warnings
from ...snapshot.formulas import ZERO, Value
from ..versions import FOLDS_CONSTANTS, converts_in_passing, loose_ends_give_zero
from . import algebra
from .images import Images
from .sockets import Signal, constant, converted
from .tree import Scope

Handler = Callable[["Node", bpy.types.NodeSocket], Value | None]
"""Gives the value at one output of a node, or None if the file cannot hold it."""

_FOLDED = {
    *("VALUE", "MATH", "VECT_MATH", "CLAMP", "MAP_RANGE", "COMBXYZ", "SEPXYZ"),
    *("MIX", "MIX_RGB", "GAMMA", "VALTORGB", "CURVE_RGB", "CURVE_FLOAT"),
}


class Reader:
    """Whatever the file cannot hold counts as unplugged, and is noted for one warning."""

    __slots__ = ("_handlers", "_losses", "_target", "images", "kind", "known")

    def __init__(
        self, handlers: dict[str, Handler], images: Images, kind: SubjectKind, target: str
    ) -> None:
        """`target` names the renderer whose output node counts."""
        self._handlers, self.images, self.kind, self._target = handlers, images, kind, target
        self._losses: dict[Code, dict[str, None]] = {}
        self.known: dict[tuple[Scope, bpy.types.NodeSocket], Any] = {}
        """What each output gives, so that it is read once however many inputs it feeds."""

    def output(self, tree: bpy.types.NodeTree) -> "Node | None":
        found = Scope(tree).output(self._target)
        return None if found is None else Node(self, *found)

    def lose(self, code: Code, what: str) -> None:
        self._losses.setdefault(code, {})[what] = None

    def report(self, owner: bpy.types.ID, warnings: Warnings) -> None:
        for code, lost in self._losses.items():
            text = f"cannot export {'; '.join(lost)}. {_ADVICE[code]}"
            warnings.add(code, owner.name, text, self.kind)

    def linked(self, socket: bpy.types.NodeSocket, scope: Scope) -> Value | None:
        """What arrives at an input through its link, in the input's type."""
        signal = self._arriving(socket, scope)
        return signal and converted(signal, socket.type).value

    def _arriving(self, socket: bpy.types.NodeSocket, scope: Scope) -> Signal | None:
        if (link := scope.links.get(socket)) is None:
            return None
        output = link.from_socket
        if output.type == "SHADER" != socket.type:
            return None
        if (key := (scope, output)) not in self.known:
            self.known[key] = self._carried(link.from_node, output, scope)
        return self.known[key]

    def _carried(self, data: Any, output: bpy.types.NodeSocket, scope: Scope) -> Signal | None:
        if behind := scope.behind(data, output):
            return None if behind[0] is None else self._passed(data, output, *behind)
        node, handler = Node(self, data, scope), self._handlers.get(data.type)
        value = handler(node, output) if handler else node.unsupported()
        return Signal(value, output.type, node) if value else None

    def _passed(self, data: Any, output: Any, socket: Any, scope: Scope) -> Signal | None:
        """What a reroute, muted node or group's border hands from `socket` to `output`."""
        if (signal := self._arriving(socket, scope)) is None:
            if data.mute or data.type == "REROUTE":
                is_zero = loose_ends_give_zero(self._target) and scope.origin(socket) is None
                return Signal(ZERO, "VALUE") if is_zero else None
            signal = Signal(constant(socket), socket.type)
        if signal.kind == socket.type == output.type:
            return signal
        if FOLDS_CONSTANTS and (signal.source is None or signal.source.is_folded()):
            return converted(converted(signal, socket.type), output.type)
        converts = converts_in_passing(self._target, data, output)
        return converted(signal, output.type) if converts else signal


class Node:
    """One node in one scope. Inputs go by name or by position."""

    __slots__ = ("data", "inputs", "reader", "scope")

    def __init__(self, reader: Reader, data: bpy.types.Node, scope: Scope) -> None:
        self.reader, self.data, self.scope, self.inputs = reader, data, scope, data.inputs

    def __getitem__(self, key: str | int) -> Value:
        socket = self.inputs[key]
        if socket in self.scope.links and (value := self.reader.linked(socket, self.scope)):
            return value
        number = getattr(socket, "default_value", 0.0)
        return (number,) if type(number) is float else constant(socket)

    def departures(self, neutral: Mapping[str, float]) -> list[str]:
        """The inputs that the node has, among these, with any other value than the given one."""
        find, links = self.inputs.get, self.scope.links
        return [
            name
            for name, number in neutral.items()
            if (socket := find(name)) is not None
            and (socket in links or socket.default_value != number)
            and not algebra.equals(self[name], number)
        ]

    def linked(self, key: str | int) -> Value | None:
        return self.reader.linked(self.inputs[key], self.scope)

    def origin(self, key: str | int) -> tuple["Node", bpy.types.NodeSocket] | None:
        """The node and output that really feed an input."""
        if (found := self.scope.origin(self.inputs[key])) is None:
            return None
        node, output, scope = found
        return Node(self.reader, node, scope), output

    def is_folded(self) -> bool:
        """Whether Blender has its result before it hands the tree to a renderer."""
        pending, seen = [self], set()
        while pending:
            node = pending.pop()
            if node.data.type not in _FOLDED:
                return False
            if (place := (node.scope, node.data)) not in seen:
                seen.add(place)
                pending += [found[0] for index in node.enabled() if (found := node.origin(index))]
        return FOLDS_CONSTANTS

    def enabled(self) -> list[int]:
        """The positions of the inputs that the node uses in its present mode."""
        return [index for index, each in enumerate(self.inputs[:]) if each.enabled]

    def unsupported(self, part: str = "", code: Code = Code.PROCEDURAL_INPUT) -> Any:
        """Notes that the node, or a `part` of it, is lost, and returns None."""
        what = f"the node {self.data.label or self.data.name!r}"
        self.reader.lose(code, f"the {part} of {what}" if part else what)


_ADVICE = {
    Code.PROCEDURAL_INPUT: "Bake the result to an image.",
    Code.UNSUPPORTED_SHADER: "The file holds the nearest that it can.",
    Code.INVALID_NUMBER: "Correct the value.",
    Code.MISSING_IMAGE: "Choose an image.",
}

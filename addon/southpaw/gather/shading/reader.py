"""Reads the values that reach the inputs of one material's or world's nodes."""

from collections.abc import Callable, Mapping
from typing import Any

import bpy

from ...cook.textures.values import ZERO, Constant, Value, call, channel_of, is_scalar
from ...paw import enums as e
from ...report import Code, SubjectKind, Warnings
from . import algebra, functions
from .colors import rec709
from .images import Images
from .tree import Scope

Handler = Callable[["Node", bpy.types.NodeSocket], Value | None]
"""Gives the value at one output of a node, or None if the file cannot hold it."""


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
        if (link := scope.links.get(socket)) is None:
            return None
        output = link.from_socket
        if (given := output.type) == "SHADER":
            return None
        if (key := (scope, output)) not in self.known:
            self.known[key] = self._carried(link.from_node, output, scope)
        return self.known[key] and _converted(self.known[key], given, socket.type)

    def _carried(self, data: Any, output: bpy.types.NodeSocket, scope: Scope) -> Value | None:
        if behind := scope.behind(data, output):
            socket, scope = behind
            if socket is None:
                return None
            value = self.linked(socket, scope) or constant(socket)
            return _converted(value, socket.type, output.type)
        node, handler = Node(self, data, scope), self._handlers.get(data.type)
        return handler(node, output) if handler else node.unsupported()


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
        socket, scope = self.inputs[key], self.scope
        while link := scope.links.get(socket):
            node, output = link.from_node, link.from_socket
            if (behind := scope.behind(node, output)) is None:
                return Node(self.reader, node, scope), output
            socket, scope = behind
        return None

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


def constant(socket: bpy.types.NodeSocket) -> Constant:
    """The value that is typed into a socket. Shaders, and some add-ons' sockets, have none."""
    kind = socket.type if hasattr(socket, "default_value") else None
    if kind == "RGBA":
        red, green, blue = color = socket.default_value[:3]
        return (red,) if red == green == blue else rec709(color)
    if kind == "VECTOR":
        return (*socket.default_value[:], 0.0)[:3]
    return (float(socket.default_value),) if kind in ("VALUE", "INT", "BOOLEAN") else ZERO


def _converted(value: Value, given: str, wanted: str) -> Value:
    """Blender's implicit conversion between types of socket."""
    if given == wanted or wanted in ("RGBA", "VECTOR", "SHADER"):
        return value
    if given == "RGBA":
        value = channel_of(value, e.Channel.LUMINANCE)
    elif not is_scalar(value):
        value = call(functions.average, value, scalar=True)
    if wanted == "BOOLEAN":
        return algebra.math("GREATER_THAN", value, ZERO)
    return algebra.math("TRUNC", value) if wanted == "INT" else value

"""Follows links as the renderer does: through reroutes, muted nodes and node groups."""

from contextlib import suppress
from typing import Literal, NamedTuple, Protocol, cast

import bpy
from bpy.types import Node, NodeSocket, ShaderNodeTree

from ..borrow.animation import animated_properties
from ..versions import FOLDS_CONSTANTS

AnimatedPaths = dict[tuple[str, ...], list[str]]
"""The data paths of the keyed or driven sockets, by the `Scope.path` of their tree."""

Renderer = Literal["CYCLES", "EEVEE"]
Source = bpy.types.Material | bpy.types.World

_GROUPS = (bpy.types.ShaderNodeGroup, bpy.types.ShaderNodeCustomGroup)


class Link(Protocol):
    """A link in a finished tree has both of its ends."""

    from_node: Node
    from_socket: NodeSocket
    to_node: Node
    to_socket: NodeSocket
    is_valid: bool
    is_muted: bool


class Place(NamedTuple):
    """A socket in one use of its tree."""

    socket: NodeSocket
    scope: "Scope"

    @property
    def node(self) -> Node:
        return cast(Node, self.socket.node)


class Scope:
    """One use of a node tree: a material's own, or a group's inside `node` of `parent`."""

    __slots__ = ("_animated_paths", "_inner", "animated", "links", "node", "parent", "path", "tree")

    def __init__(
        self,
        tree: ShaderNodeTree,
        animated_paths: AnimatedPaths | None,
        node: Node | None = None,
        parent: "Scope | None" = None,
    ) -> None:
        """Trees that `animated_paths` lacks are added to it. Without it, nothing is animated."""
        self.tree, self.node, self.parent, self._animated_paths = tree, node, parent, animated_paths
        self.path: tuple[str, ...] = (*parent.path, node.name) if parent and node else ()
        self._inner: dict[Node, tuple[Node | None, Scope]] = {}
        links = cast("list[Link]", tree.links[:])
        self.links: dict[NodeSocket | None, Link] = {
            link.to_socket: link for link in links if _carries(link)
        }
        """The links by the input that they feed, as `NodeSocket.links` searches the whole tree."""
        self.animated: set[object] = set()
        """The sockets whose typed value is keyed or driven."""
        if animated_paths is not None:
            if self.path not in animated_paths:
                paths = (path.rpartition(".") for path in animated_properties(tree))
                animated_paths[self.path] = [
                    socket for socket, _, end in paths if end == "default_value"
                ]
            for path in animated_paths[self.path]:
                with suppress(ValueError):  # An action can name what is gone.
                    self.animated.add(tree.path_resolve(path))

    def output(self, target: Renderer) -> "tuple[Node, Scope] | None":
        """Finds the output node that the renderer `target` uses, which can lie in a group."""
        if node := self.tree.get_output_node(target):
            return node, self
        for group in filter(_is_group, self.tree.nodes):
            if found := self._enter(group)[1].output(target):
                return found
        return None

    def behind(self, node: Node, output: NodeSocket) -> "tuple[NodeSocket | None, Scope] | None":
        """Finds the input whose value `output` carries, if its `node` only passes one on.

        The input is None where nothing is passed on.
        """
        if node.mute:
            passed = (link.from_socket for link in node.internal_links if link.to_socket == output)
            return next(passed, None), self
        kind = node.type
        if kind == "REROUTE":
            return node.inputs[0], self
        if kind == "GROUP_INPUT":
            return _across_border(output, self.node), self.parent or self
        if _is_group(node):
            end, scope = self._enter(node)
            return _across_border(output, end), scope
        return None

    def origin(self, socket: NodeSocket | None) -> Place | None:
        """Finds the output that really feeds an input."""
        scope = self
        while link := scope.links.get(socket):
            if (behind := scope.behind(link.from_node, link.from_socket)) is None:
                return Place(link.from_socket, scope)
            socket, scope = behind
        return None

    def reaches_output(self, socket: NodeSocket, target: Renderer) -> bool:
        """Returns whether an output of one of its nodes feeds the renderer's output node."""
        if not socket.is_linked:
            return False
        root = self
        while root.parent:
            root = root.parent
        waiting, seen = list(filter(None, [root.output(target)])), set[Place]()
        for node, scope in waiting:
            origins = {scope.origin(inlet) for inlet in node.inputs if inlet.enabled}
            found = [place for place in origins if place and place not in seen]
            seen.update(found)
            waiting += [(place.node, place.scope) for place in found]
        return Place(socket, self) in seen

    def _enter(self, group: Node) -> "tuple[Node | None, Scope]":
        """Returns the Group Output node that counts, and the scope inside `group`."""
        if group not in self._inner:
            inside = Scope(tree_of(group), self._animated_paths, group, self)
            self._inner[group] = group_output(inside.tree), inside
        return self._inner[group]


def renderer(scene: bpy.types.Scene) -> Renderer:
    return "CYCLES" if scene.render.engine == "CYCLES" else "EEVEE"


def tree_of(owner: Node | Source) -> ShaderNodeTree:
    """Returns the tree of a group node, material or world that is known to have one."""
    return cast(ShaderNodeTree, cast("bpy.types.Material", owner).node_tree)


def group_output(tree: ShaderNodeTree) -> Node | None:
    ends = [node for node in tree.nodes if isinstance(node, bpy.types.NodeGroupOutput)]
    return max(ends, key=lambda end: end.is_active_output, default=None)


def _carries(link: Link) -> bool:
    """From 5.0 a colour goes on from a Shader socket, although the editor shows the link in red."""
    valid = link.is_valid or (
        FOLDS_CONSTANTS and link.from_socket.type == "SHADER" != link.to_socket.type
    )
    return valid and not link.is_muted and link.from_socket.enabled


def _is_group(node: Node) -> bool:
    return isinstance(node, _GROUPS) and node.node_tree is not None


def _across_border(output: NodeSocket, node: Node | None) -> NodeSocket | None:
    """Finds the input of `node` that stands for `output` on the other side of a group's border."""
    identifier, inputs = output.identifier, node.inputs if node else ()
    return next((socket for socket in inputs if socket.identifier == identifier), None)

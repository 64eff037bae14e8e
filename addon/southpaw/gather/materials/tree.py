"""Follows links as the renderer does: through reroutes, muted nodes and node groups."""

from typing import Any

import bpy

Links = dict[bpy.types.NodeSocket, bpy.types.NodeLink]

_GROUPS = (bpy.types.ShaderNodeGroup, bpy.types.ShaderNodeCustomGroup)


class Scope:
    """One use of a node tree: a material's own, or a group's inside `node` of `parent`."""

    __slots__ = ("_inner", "_tree", "links", "node", "parent")

    def __init__(self, tree: Any, node: Any = None, parent: "Scope | None" = None) -> None:
        self._tree, self.node, self.parent = tree, node, parent
        self._inner: dict[bpy.types.Node, tuple[Any, Scope]] = {}
        self.links: Links = {
            link.to_socket: link
            for link in tree.links[:]
            if link.is_valid and not link.is_muted and link.from_socket.enabled
        }
        """By the input that they feed, as `NodeSocket.links` searches the whole tree."""

    def output(self, target: str) -> "tuple[Any, Scope] | None":
        """The output node that the renderer `target` uses, which can lie in a group."""
        if node := self._tree.get_output_node(target):
            return node, self
        for group in filter(_is_group, self._tree.nodes):
            if found := self._enter(group)[1].output(target):
                return found
        return None

    def behind(self, node: Any, output: Any) -> "tuple[Any, Scope] | None":
        """The input whose value `output` carries, if its `node` only passes one on.

        The input is None where nothing is passed on.
        """
        if node.mute:
            passed = (each.from_socket for each in node.internal_links if each.to_socket == output)
            return next(passed, None), self
        kind = node.type
        if kind == "REROUTE":
            return node.inputs[0], self
        if kind == "GROUP_INPUT":
            return (_same(output, self.node), self.parent) if self.parent else (None, self)
        if _is_group(node):
            end, scope = self._enter(node)
            return end and _same(output, end), scope
        return None

    def origin(self, socket: Any) -> "tuple[Any, Any, Scope] | None":
        """The node and output that really feed an input, and their scope."""
        scope = self
        while link := scope.links.get(socket):
            node, output = link.from_node, link.from_socket
            if (behind := scope.behind(node, output)) is None:
                return node, output, scope
            socket, scope = behind
        return None

    def _enter(self, group: bpy.types.Node) -> "tuple[Any, Scope]":
        """The Group Output node that counts, if there is one, and the scope inside `group`."""
        if group not in self._inner:
            ends = [each for each in group.node_tree.nodes if each.type == "GROUP_OUTPUT"]
            end = max(ends, key=lambda each: each.is_active_output, default=None)
            self._inner[group] = end, Scope(group.node_tree, group, self)
        return self._inner[group]


def _is_group(node: bpy.types.Node) -> bool:
    return isinstance(node, _GROUPS) and node.node_tree is not None


def _same(output: bpy.types.NodeSocket, node: bpy.types.Node) -> Any:
    """The input of `node` that stands for `output` on the other side of a group's border."""
    identifier = output.identifier
    return next((each for each in node.inputs if each.identifier == identifier), None)

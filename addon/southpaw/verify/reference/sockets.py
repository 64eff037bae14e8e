"""Follows links through reroutes and node groups."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...arrays import Floats


@dataclass(frozen=True)
class Input:
    """Where a value comes from: a node's output, or a socket that nothing is plugged into."""

    socket: Any
    groups: tuple[bpy.types.Node, ...] = ()
    """The group nodes around it, outermost first."""

    @staticmethod
    def surface(tree: bpy.types.NodeTree, target: str) -> "Input | None":
        """The shader of a material, light or world, as this render engine sees it."""
        output = tree.get_output_node(target)
        found = output and _followed(output.inputs["Surface"], ())
        return found if found and found.kind else None

    def __getitem__(self, name: str | int) -> "Input":
        """An input of its node."""
        return _followed(self.node.inputs[name], self.groups)

    @property
    def node(self) -> Any:
        return self.socket.node

    @property
    def kind(self) -> str:
        """The type of the node that gives the value; empty if there is none."""
        if not self.socket.is_output:
            return ""
        return "MUTED" if self.node.mute else self.node.type

    @property
    def is_fed(self) -> bool:
        """Whether anything is plugged into its node."""
        return any(socket.is_linked for socket in self.node.inputs)

    @property
    def constant(self) -> Any:
        """One or three numbers, or None if the value is worked out by nodes."""
        if self.kind not in ("", "RGB", "VALUE") or not hasattr(self.socket, "default_value"):
            return None
        value: Floats = np.array(self.socket.default_value, float).ravel()[:3]
        return value


def _followed(socket: Any, groups: tuple[bpy.types.Node, ...]) -> Input:
    while links := [each for each in socket.links if each.is_valid and not each.is_muted]:
        node, output = links[0].from_node, links[0].from_socket
        inner = node.node_tree.nodes if node.type == "GROUP" and node.node_tree else ()
        exits = [each for each in inner if each.type == "GROUP_OUTPUT" and each.is_active_output]
        if node.type == "REROUTE":
            sockets, identifier = node.inputs, node.inputs[0].identifier
        elif exits and not node.mute:
            sockets, identifier, groups = exits[0].inputs, output.identifier, (*groups, node)
        elif node.type == "GROUP_INPUT" and groups:
            sockets, identifier, groups = groups[-1].inputs, output.identifier, groups[:-1]
        else:
            return Input(output, groups)
        following = next((each for each in sockets if each.identifier == identifier), None)
        if (
            following is None
            or following.type != socket.type
            or not (following.is_linked or node.type != "REROUTE")
        ):
            return Input(output, groups)  # What a conversion or a loose end gives is left open.
        socket = following
    return Input(socket, groups)

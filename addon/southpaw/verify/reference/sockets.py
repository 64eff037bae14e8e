"""Follows links through reroutes and node groups."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ...arrays import Floats
from .scope import Renderer


@dataclass(frozen=True)
class Input:
    """Where a value comes from: a node's output, or a socket that nothing is plugged into."""

    socket: Any
    groups: tuple[bpy.types.Node, ...] = ()
    """The group nodes around it, outermost first."""

    @staticmethod
    def surface(tree: bpy.types.ShaderNodeTree | None, target: Renderer) -> "Input | None":
        """Finds the shader of a material, light or world, as this render engine sees it."""
        output = tree.get_output_node(target) if tree else None
        found = _followed(output.inputs["Surface"], ()) if output else None
        return found if found and found.kind else None

    def __getitem__(self, name: str | int) -> "Input":
        """Follows an input of its node."""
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
    def is_animated(self) -> bool:
        """Whether anything in its node tree is, or was until it was stopped."""
        return self.socket.id_data.animation_data is not None

    @property
    def constant(self) -> Any:
        """One or three numbers, or None if the value is worked out by nodes."""
        if self.kind not in ("", "RGB", "VALUE") or not hasattr(self.socket, "default_value"):
            return None
        value: Floats = np.array(self.socket.default_value, float).ravel()[:3]
        return value


def linked_nodes(tree: bpy.types.NodeTree | None) -> list[bpy.types.Node]:
    """Lists the nodes that feed another, in this tree and in the groups that it uses."""
    trees, nodes = [tree] if tree else [], dict[bpy.types.Node, None]()
    for current in trees:
        feeding = [
            link.from_node for link in current.links if link.from_node and not link.from_node.mute
        ]
        nodes.update((node, None) for node in feeding)
        groups = dict.fromkeys(getattr(node, "node_tree", None) for node in feeding)
        trees += [group for group in groups if group and group not in trees]
    return list(nodes)


def _followed(socket: Any, groups: tuple[bpy.types.Node, ...]) -> Input:
    while links := [link for link in socket.links if link.is_valid and not link.is_muted]:
        node, output = links[0].from_node, links[0].from_socket
        inner = node.node_tree.nodes if node.type == "GROUP" and node.node_tree else ()
        exits = [end for end in inner if end.type == "GROUP_OUTPUT" and end.is_active_output]
        if node.type == "REROUTE":
            sockets, identifier = node.inputs, node.inputs[0].identifier
        elif exits and not node.mute:
            sockets, identifier, groups = exits[0].inputs, output.identifier, (*groups, node)
        elif node.type == "GROUP_INPUT" and groups:
            sockets, identifier, groups = groups[-1].inputs, output.identifier, groups[:-1]
        else:
            return Input(output, groups)
        following = next((other for other in sockets if other.identifier == identifier), None)
        if (
            following is None
            or following.type != socket.type
            or not (following.is_linked or node.type != "REROUTE")
        ):
            return Input(output, groups)  # What a conversion or a loose end gives is not followed.
        socket = following
    return Input(socket, groups)


def uv_mapping(vector: Input) -> tuple[str, Floats] | None:
    """Finds the UV map that feeds an image and the matrix on the way; None for anything else."""
    if vector.kind == "UVMAP":
        return vector.node.uv_map, np.identity(4)
    if vector.kind == "TEX_COORD" and vector.socket.name == "UV":
        return "", np.identity(4)
    if not vector.kind:
        plain = vector.node.type == "TEX_IMAGE" and _is_unmapped(vector.node.texture_mapping)
        return ("", np.identity(4)) if plain else None
    if vector.kind != "MAPPING" or vector.node.vector_type not in ("POINT", "TEXTURE"):
        return None
    parts = [vector[name].constant for name in ("Location", "Rotation", "Scale")]
    if any(part is None or len(part) < 3 for part in parts) or not parts[2].all():
        return None
    matrix = np.array(Matrix.LocRotScale(parts[0], Euler(parts[1]), parts[2]))
    matrix = matrix if vector.node.vector_type == "POINT" else np.linalg.inv(matrix)
    before = uv_mapping(vector["Vector"])
    return before and (before[0], matrix @ before[1])


def _is_unmapped(settings: bpy.types.TexMapping) -> bool:
    """An image node has a mapping of its own, in the sidebar."""
    return not any([*settings.translation, *settings.rotation]) and settings.scale[:] == (1, 1, 1)
